"""What the writer and its teacher share: prompts for tasks, and the training of a model that answers them."""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from tokenizers import Tokenizer
from torch import Tensor
from transformers import T5ForConditionalGeneration

from nlp.addressees import Addressees
from nlp.models.catalog import WRITER, Base, weights_file
from nlp.models.prepare import base_folder
from nlp.prompt import Disguise, writer_prompt
from nlp.select import Selector
from nlp.tagging import load_tokenizer
from nlp.types import Finding
from training.corpus import Labelled, Row
from training.lora import DROPOUT, Recipe, add_adapter, drop_layers, fit, load_adapter, padded
from training.settings import Settings

DISGUISED_SHARE = 0.06
IGNORED = -100


@dataclass(frozen=True)
class Exercise:
    prompt: str
    titles: dict[str, float]  # Each epoch draws one, by these weights.
    is_reference: bool = False


class Prompter:
    def __init__(self, weights: Path) -> None:
        self._selector, self._addressees = Selector(weights), Addressees(weights)

    def finding(self, item: Labelled, task: Row) -> Finding:
        people = tuple(task.get("asked") or self._addressees.of(item.mail, item.sentences, task["position"]))
        asked, promised_to = (people, ()) if task["kind"] == "request" else ((), people)
        return Finding(task["kind"], item.sentences[task["position"]], 1, asked, promised_to, None, None)

    def prompt(self, item: Labelled, finding: Finding) -> str:
        return writer_prompt(item.mail, finding, self._selector.rank(item.mail, finding))

    def exercise(self, item: Labelled, task: Row) -> Exercise:
        return Exercise(self.prompt(item, self.finding(item, task)), {task["titles"][0]: 1}, item.is_reference)


def title_model(base: Path, recipe: Recipe) -> Any:
    model = T5ForConditionalGeneration.from_pretrained(base, dropout_rate=DROPOUT)
    drop_layers(model.decoder.block, recipe.dropped_layers)
    add_adapter(model, recipe.rank)
    return model


def train_titles(name: str, base: Base, exercises: list[Exercise], recipe: Recipe, settings: Settings) -> Any:
    torch.manual_seed(settings.seed)
    shuffler = random.Random(settings.seed)
    folder = base_folder(base, settings.models_dir)
    tokenizer, model = load_tokenizer(folder), title_model(folder, recipe)
    sources, targets = zip(*(_encoded(exercise, tokenizer, shuffler) for exercise in exercises), strict=True)
    if settings.start_from and base == WRITER:
        load_adapter(model, weights_file(name, settings.start_from))

    def loss_of(batch: list[int]) -> Tensor:
        drawn = [shuffler.choices(targets[i], list(exercises[i].titles.values()))[0] for i in batch]
        ids = padded([sources[i] for i in batch], 0)
        loss: Tensor = model(ids, attention_mask=ids != 0, labels=padded(drawn, IGNORED), use_cache=False).loss
        return loss

    fit(name, model, list(map(len, sources)), [one.is_reference for one in exercises], loss_of, recipe, settings)
    return model


def title_text(tokenizer: Tokenizer, ids: Sequence[int]) -> str:
    """Only the padding and the end mark are dropped: other special tokens stand for disguised names."""
    return str(tokenizer.decode([one for one in ids if one > 1], skip_special_tokens=False)).strip()


def _encoded(exercise: Exercise, tokenizer: Tokenizer, shuffler: random.Random) -> tuple[list[int], list[list[int]]]:
    # Few names need a disguise, so some ordinary ones get one too, for the model to learn to copy them.
    words = next(iter(exercise.titles)).split()[1:]
    names = [word for word in words if word.isalnum() and not word.islower() and word in exercise.prompt]
    also = shuffler.sample(names, min(len(names), 2)) if shuffler.random() < DISGUISED_SHARE else []
    disguise = Disguise(tokenizer, exercise.prompt, also)
    source, *targets = (tokenizer.encode(disguise.hide(text)).ids for text in (exercise.prompt, *exercise.titles))
    return source, targets
