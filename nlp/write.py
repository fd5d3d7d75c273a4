"""Stage two: writes the title, and shows only one that is faithful to the mail."""

import re
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Protocol

from safetensors import safe_open
from tokenizers import Tokenizer

from nlp.faithful import fault, known_words
from nlp.models.catalog import WEIGHTS, weights_file
from nlp.prompt import Disguise, other_party, writer_prompt
from nlp.rewrite import plain_title
from nlp.select import Candidate
from nlp.sentences import lower_words
from nlp.types import Finding, Mail

# A narrow search nearly always gives a sound title; the wide one runs only for the rest.
BEAMS = (3, 8)
# Added to a title's log-probability, since the likeliest ones are too short and too seldom say who waits for the work.
WORD_BONUS, NAME_BONUS = 0.6, 1.5


class TitleModel(Protocol):
    tokenizer: Tokenizer

    def __call__(self, prompts: Sequence[str], beams: int) -> list[list[tuple[str, float]]]:
        """For each prompt, `beams` texts with their log-probabilities."""


class Writer:
    def __init__(self, model: TitleModel, weights: Path = WEIGHTS) -> None:
        self._model = model
        with safe_open(weights_file("writer", weights), "numpy") as adapter:
            self._verbs = set(adapter.metadata()["verbs"].split())

    def titles(self, tasks: Sequence[tuple[Mail, Finding]], helpful: Sequence[Sequence[Candidate]]) -> list[str]:
        prompts = [writer_prompt(mail, finding, some) for (mail, finding), some in zip(tasks, helpful, strict=True)]
        disguises = [Disguise(self._model.tokenizer, prompt) for prompt in prompts]
        known = cache(known_words)
        titles: dict[int, str] = {}
        for beams in BEAMS:
            if not (waiting := [i for i in range(len(tasks)) if i not in titles]):
                break
            offers = self._model([disguises[i].hide(prompts[i]) for i in waiting], beams)
            for i, offered in zip(waiting, offers, strict=True):
                mail, finding = tasks[i]
                revealed = [(disguises[i].reveal(text).rstrip("."), chance) for text, chance in offered]
                for title in _best_first(revealed, other_party(mail, finding)):
                    if not fault(title, finding.sentence, known(mail), self._verbs):
                        titles[i] = title[0].upper() + title[1:]
                        break
        return [titles.get(i) or plain_title(*task) for i, task in enumerate(tasks)]


def _best_first(offers: Sequence[tuple[str, float]], owed_to: str) -> list[str]:
    names = {word.lower() for word in re.findall(r"\w+", owed_to) if not word.islower()}

    def appeal(title: str, log_chance: float) -> float:
        words = lower_words(title)
        return log_chance + WORD_BONUS * len(words) + NAME_BONUS * (not names.isdisjoint(words))

    return [title for title, _ in sorted(offers, key=lambda offer: -appeal(*offer))]
