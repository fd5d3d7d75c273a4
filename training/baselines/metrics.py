"""The figures by which methods are compared."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from math import exp
from statistics import geometric_mean

from training.corpus import Row, best_match

type Words = list[str]
type Found = tuple[str, str]  # a kind and a sentence


@dataclass
class Tally:
    right: int = 0
    given: int = 0
    wanted: int = 0

    def add(self, right: int, given: int, wanted: int) -> None:
        self.right += right
        self.given += given
        self.wanted += wanted

    @property
    def precision(self) -> float:
        return self.right / max(self.given, 1)

    @property
    def recall(self) -> float:
        return self.right / max(self.wanted, 1)

    @property
    def f1(self) -> float:
        return 2 * self.right / max(self.given + self.wanted, 1)


def among(sentence: str, labelled: Sequence[str]) -> bool:
    return best_match(sentence, labelled) is not None


def matched_tasks(found: Sequence[Found], tasks: Sequence[Row]) -> list[Row | None]:
    """The labelled task behind each finding, one to one: by its sentence, failing that by a helpful one."""
    left = sorted(tasks, key=lambda task: task["borderline"])
    matches: list[Row | None] = [None] * len(found)
    for by_helpful in (False, True):
        for at, (kind, sentence) in enumerate(found):
            offers = [
                (task, text)
                for task in left
                if task["kind"] == kind and matches[at] is None
                for text in (task.get("helpful", []) if by_helpful else (task["sentence"], task.get("other_sentence")))
                if text
            ]
            if (best := best_match(sentence, [text for _, text in offers])) is not None:
                matches[at] = offers[best][0]
                left.remove(offers[best][0])
    return matches


def detection(mails: Iterable[tuple[Sequence[Found], Sequence[Row]]], kind: str) -> Tally:
    """Borderline tasks count neither way."""
    tally = Tally()
    for found, tasks in mails:
        matches = matched_tasks([one for one in found if one[0] == kind], tasks)
        right = sum(task is not None and not task["borderline"] for task in matches)
        tally.add(right, right + matches.count(None), sum(t["kind"] == kind and not t["borderline"] for t in tasks))
    return tally


def _shared_grams(pairs: Iterable[tuple[Words, Words]], size: int) -> Tally:
    tally = Tally()
    for pair in pairs:
        given, wanted = (Counter(tuple(text[at : at + size]) for at in range(len(text) - size + 1)) for text in pair)
        tally.add((given & wanted).total(), given.total(), wanted.total())
    return tally


def bleu(pairs: Sequence[tuple[Words, Words]]) -> float:
    """BLEU-4 of all the titles together, unsmoothed."""
    orders = [_shared_grams(pairs, size) for size in (1, 2, 3, 4)]
    if not orders[-1].right:
        return 0.0
    return geometric_mean(order.precision for order in orders) * min(1, exp(1 - orders[0].wanted / orders[0].given))


def rouge_n(title: Words, reference: Words, size: int) -> float:
    return _shared_grams([(title, reference)], size).f1


def rouge_l(title: Words, reference: Words) -> float:
    longest = Counter[tuple[int, int]]()
    for i, word in enumerate(title, 1):
        for j, wanted in enumerate(reference, 1):
            longest[i, j] = max(longest[i - 1, j], longest[i, j - 1], longest[i - 1, j - 1] + (word == wanted))
    return Tally(longest[len(title), len(reference)], len(title), len(reference)).f1
