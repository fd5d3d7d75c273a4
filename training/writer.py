"""Trains the title writer."""

import random
from collections import Counter
from typing import Any

import torch
from torch import Tensor
from transformers import T5ForConditionalGeneration

from nlp.addressees import Addressees
from nlp.models.catalog import BASES, weights_file
from nlp.models.prepare import base_folder
from nlp.prompt import Disguise, writer_prompt
from nlp.select import Selector
from nlp.sentences import lower_words
from nlp.tagging import load_tokenizer
from nlp.types import Finding
from training.corpus import Labelled, Row, training_mails
from training.lora import DROPOUT, Recipe, add_adapter, fit, load_adapter, padded, save_adapter
from training.settings import Settings

RECIPE = Recipe(rank=16, rate=1e-3, epochs=5, batch_tokens=6144)
DISGUISED_SHARE = 0.06
IGNORED = -100


def finding_of(item: Labelled, task: Row, addressees: Addressees) -> Finding:
    promised_to = addressees.of(item.mail, item.sentences, task["position"]) if task["kind"] == "commitment" else ()
    return Finding(task["kind"], item.sentences[task["position"]], 1, tuple(task["asked"]), promised_to, None, None)


def train(settings: Settings) -> Any:
    torch.manual_seed(settings.seed)
    shuffler = random.Random(settings.seed)
    base = base_folder(BASES["writer"], settings.models_dir)
    tokenizer = load_tokenizer(base)
    selector, addressees = Selector(settings.out), Addressees(settings.out)
    tasks = [(item, task) for item in training_mails(settings.data) for task in item.tasks]
    sources, targets = [], []
    for item, task in settings.sample(tasks):
        finding, title = finding_of(item, task, addressees), task["titles"][0]
        prompt = writer_prompt(item.mail, finding, selector.rank(item.mail, finding))
        # Few names need a disguise, so some ordinary ones get one too, for the model to learn to copy them.
        names = [word for word in title.split()[1:] if word.isalnum() and not word.islower() and word in prompt]
        also = shuffler.sample(names, min(len(names), 2)) if shuffler.random() < DISGUISED_SHARE else []
        disguise = Disguise(tokenizer, prompt, also)
        sources.append(tokenizer.encode(disguise.hide(prompt)).ids)
        targets.append(tokenizer.encode(disguise.hide(title)).ids)

    model = T5ForConditionalGeneration.from_pretrained(base, dropout_rate=DROPOUT)
    add_adapter(model, RECIPE.rank)
    if settings.start_from:
        load_adapter(model, weights_file("writer", settings.start_from))

    def loss_of(batch: list[int]) -> Tensor:
        ids, labels = padded([sources[i] for i in batch], 0), padded([targets[i] for i in batch], IGNORED)
        loss: Tensor = model(ids, attention_mask=ids != 0, labels=labels, use_cache=False).loss
        return loss

    fit("writer", model, [len(source) for source in sources], loss_of, RECIPE, settings)
    verbs = Counter(lower_words(task["titles"][0])[0] for _, task in tasks)
    save_adapter(model, weights_file("writer", settings.out), {}, verbs=" ".join(sorted(verbs)))
    return model
