"""Trains a large writer, and has it offer titles for every task that is labelled or that a teacher found."""

from collections.abc import Sequence
from typing import Any

from tokenizers import Tokenizer

from nlp.arrays import batches_by_length
from nlp.detect import KINDS
from nlp.faithful import fault, known_words
from nlp.models.prepare import base_folder
from nlp.prompt import Disguise, other_party
from nlp.sentences import lower_words
from nlp.tagging import load_tokenizer
from training.answers import answered_mails, task_chance
from training.corpus import training_mails
from training.lessons import save_lessons
from training.lora import Recipe, merge_adapter, mixed_precision, padded
from training.settings import Settings
from training.teachers import LARGE_WRITER
from training.titles import Prompter, title_text, train_titles

RECIPE = Recipe(rank=32, rate=7e-4, epochs=2, batch_tokens=4096, finishing_epochs=2)
POSSIBLE_TASK = 0.15
BEAMS = 4
MOST_TOKENS = 26
SEARCH_BATCH_TOKENS = 40_960


def offers(model: Any, tokenizer: Tokenizer, prompts: Sequence[str]) -> list[dict[str, float]]:
    """For each prompt, the likeliest titles, with their log-probabilities."""
    disguises = [Disguise(tokenizer, prompt) for prompt in prompts]
    inputs = [tokenizer.encode(one.hide(prompt)).ids for one, prompt in zip(disguises, prompts, strict=True)]
    search = {"num_beams": BEAMS, "num_return_sequences": BEAMS, "max_new_tokens": MOST_TOKENS, "length_penalty": 0.0}
    results: list[dict[str, float]] = [{} for _ in prompts]
    for batch in batches_by_length(list(map(len, inputs)), SEARCH_BATCH_TOKENS):
        ids = padded([inputs[i] for i in batch], 0)
        with mixed_precision():
            found = model.generate(
                ids, attention_mask=ids != 0, output_scores=True, return_dict_in_generate=True, **search
            )
        for row, (title, score) in enumerate(
            zip(found.sequences.tolist(), found.sequences_scores.tolist(), strict=True)
        ):
            i = batch[row // BEAMS]
            results[i].setdefault(disguises[i].reveal(title_text(tokenizer, title)), score)
    return results


def train(settings: Settings) -> None:
    prompter = Prompter(settings.out)
    labelled = settings.sample([(item, task) for item in training_mails(settings.data) for task in item.tasks])
    model = train_titles(
        "teachers.writer", LARGE_WRITER, [prompter.exercise(*one) for one in labelled], RECIPE, settings
    )
    merge_adapter(model)
    tasks = [
        (item, prompter.finding(item, {"kind": kind, "position": at}))
        for item, answers in answered_mails(settings)
        for kind in KINDS
        for at in range(len(item.sentences))
        if task_chance(answers, at, [kind]) > POSSIBLE_TASK
    ]
    tasks = settings.sample(tasks)
    prompts = [prompter.prompt(*task) for task in tasks]
    tokenizer = load_tokenizer(base_folder(LARGE_WRITER, settings.models_dir))
    verbs = {lower_words(task["titles"][0])[0] for _, task in labelled}
    lessons = []
    for (item, finding), prompt, offered in zip(tasks, prompts, offers(model, tokenizer, prompts), strict=True):
        known = known_words(item.mail)
        if sound := {
            title: score for title, score in offered.items() if not fault(title, finding.sentence, known, verbs)
        }:
            lessons.append((prompt, other_party(item.mail, finding), sound))
    save_lessons("writer", lessons, settings)
