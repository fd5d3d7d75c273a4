"""Trains the detector of commitments, requests and their deadlines."""

from nlp.detect import HEADS, KINDS
from nlp.models.catalog import ENCODER
from nlp.screen import Screen
from training.answers import LIKELY_TASK, answered_mails, examples, task_chance
from training.encoder import Example, train_encoder
from training.lora import Recipe
from training.settings import Settings

RECIPE = Recipe(rank=16, rate=8e-4, epochs=3, batch_tokens=8192)
HEAD_WEIGHTS = {f"{kind}{output}": 0.5 for kind in KINDS for output in ("_dated", "_due")} | {"helpful": 0.3}


def train(settings: Settings) -> None:
    """It learns from what the screen leaves of each mail, as in use, and from any task that the screen drops."""
    screen = Screen(settings.out)
    laid_out: list[Example] = []
    for item, answers in answered_mails(settings):
        tasks = (at for at in range(len(item.sentences)) if task_chance(answers, at) > LIKELY_TASK)
        laid_out += examples(item, answers, sorted({*screen.worth_reading(item.sentences), *tasks}))
    train_encoder("detector", ENCODER, laid_out, HEADS, HEAD_WEIGHTS, RECIPE, settings)
