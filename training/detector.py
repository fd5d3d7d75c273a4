"""Trains the detector of commitments, requests and their deadlines."""

import random
from collections.abc import Iterator

from nlp.detect import HEADS, KINDS
from nlp.models.catalog import ENCODER
from training.answers import Answers, answered_mails, examples, task_chance
from training.corpus import Labelled
from training.encoder import Example, train_encoder
from training.lora import Recipe
from training.settings import Settings

RECIPE = Recipe(rank=24, rate=8e-4, epochs=3, batch_tokens=8192, finishing_epochs=1)
HEAD_WEIGHTS = {f"{kind}{output}": 0.5 for kind in KINDS for output in ("_dated", "_due")} | {"helpful": 0.3}
POSSIBLE_TASK = 0.05
NEIGHBOUR_KEPT, OTHER_KEPT = 0.7, 0.35


def layouts(item: Labelled, answers: Answers, shuffler: random.Random) -> Iterator[Example]:
    """The whole mail, and a part of it, as the screen might leave."""
    positions = range(len(item.sentences))
    yield from examples(item, answers, positions)
    tasks = {at for at in positions if task_chance(answers, at) > POSSIBLE_TASK}
    chances = [1 if at in tasks else NEIGHBOUR_KEPT if tasks & {at - 1, at + 1} else OTHER_KEPT for at in positions]
    kept = [at for at in positions if shuffler.random() < chances[at]]
    if tasks and len(kept) < len(positions):
        yield from examples(item, answers, kept)


def train(settings: Settings) -> None:
    shuffler = random.Random(settings.seed)
    laid_out = [example for item, answers in answered_mails(settings) for example in layouts(item, answers, shuffler)]
    train_encoder("detector", ENCODER, laid_out, HEADS, HEAD_WEIGHTS, RECIPE, settings)
