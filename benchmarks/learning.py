"""Does it learn? A simulated user calls one kind of suggestion "not a task", 20 times.

Mail arrives ten messages a day, and the user reviews each day's suggestions. After the 20th dismissal they stop, and
the rest of the mail is counted: what the models alone would show, against what is shown now.
"""

import argparse
import random
import re
import sys
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.suggestions import Suggestion, suggestions
from daemon.pipeline.learning import learn
from nlp.types import SUGGEST_THRESHOLD
from store import decisions
from store.database import Database
from store.models import Item

DISMISSALS = 20
MAILS_A_DAY = 10
LEAST_FALL, MOST_LOSS = 0.5, 0.02
FEWEST = 28  # suggestions of a kind, so that some are left to count after the dismissals
PEST = {"name": "Pat Doyle", "address": "pat@pest.example"}
PEST_SHARE = 0.12
WORDINGS = ("can you", "could you", "let me know", "please", "I'll", "I will", "(can|could|will) you")

NO_PATTERN = "a random share"  # there is nothing to learn, so only the loss counts

type Mails = list[list[Suggestion]]
type Kind = Callable[[Suggestion], bool]


@dataclass(frozen=True)
class User:
    name: str
    accepts: float  # the share of other suggestions that they accept; they leave the rest alone
    slips: float  # the share of other suggestions that they also call not a task


USERS = (User("accepts the rest", 1, 0), User("only dismisses", 0, 0), User("erratic", 0.5, 0.05))


def kinds(mails: Mails) -> Iterator[tuple[str, Mails, Kind]]:
    """The sample's senders write once or twice each, so a random share of the mails is put down to one sender."""
    chance = random.Random(0)
    pestered = [[one | {"people": [PEST]} for one in mail] if chance.random() < PEST_SHARE else mail for mail in mails]
    yield "one sender", pestered, lambda one: PEST in one["people"]
    yield "their requests", pestered, lambda one: PEST in one["people"] and one["kind"] == "request"
    sure = _sure(mails)
    drawn = {id(one) for one in sure if chance.random() < PEST_SHARE}
    yield NO_PATTERN, mails, lambda one: id(one) in drawn
    candidates = {f"agent {agent}": _has_agent(agent) for agent in sorted({one["agent"] for one in sure})}
    candidates |= {f"“{words}”": _says(words) for words in WORDINGS}
    yield from ((name, mails, kind) for name, kind in candidates.items() if sum(map(kind, sure)) >= FEWEST)


def _has_agent(agent: str) -> Kind:
    return lambda one: one["agent"] == agent


def _says(words: str) -> Kind:
    return lambda one: bool(re.search(rf"\b{words}\b", one["sentence"], re.IGNORECASE))


def simulate(mails: Mails, disliked: Kind, user: User, seed: int) -> Counter[tuple[bool, bool]]:
    """Counts the later suggestions by whether they are of the disliked kind, and whether they are still shown."""
    chance = random.Random(seed)
    mails = chance.sample(mails, len(mails))
    later: Counter[tuple[bool, bool]] = Counter()
    dismissed, day = 0, 0
    with TemporaryDirectory() as folder, Database(Path(folder, "todo.db")) as database, database.write() as session:
        while dismissed < DISMISSALS and day < len(mails):
            for one in _sure(mails[day : day + MAILS_A_DAY]):
                item = Item(**one, status="suggested", touched=[])
                session.add(item)
                # Once it has learned, the user finds this kind under Unsure, and dismisses it there.
                if disliked(one) and dismissed < DISMISSALS:
                    decisions.dismiss(item, decisions.NOT_A_TASK)
                    dismissed += 1
                elif not disliked(one) and chance.random() < user.slips:
                    decisions.dismiss(item, decisions.NOT_A_TASK)
                elif not disliked(one) and chance.random() < user.accepts:
                    decisions.accept(item)
            day += MAILS_A_DAY
        taste = learn(session)
    later.update((disliked(one), taste.confidence(Item(**one)) >= SUGGEST_THRESHOLD) for one in _sure(mails[day:]))
    return later


def _sure(mails: Mails) -> list[Suggestion]:
    return [one for mail in mails for one in mail if one["base_confidence"] >= SUGGEST_THRESHOLD]


def _hidden(counts: Counter[tuple[bool, bool]], disliked: bool) -> tuple[float, int]:
    total = counts[disliked, True] + counts[disliked, False]
    return counts[disliked, False] / max(total, 1), total


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--mails", type=int, default=1100)
    parser.add_argument("--orders", type=int, default=10, help="how many orders of arrival to try")
    parser.add_argument("--cache", type=Path, help="a file that keeps the models' answers between runs")
    options = parser.parse_args()
    mails = suggestions(options.mails, options.cache)
    print(f"{len(mails)} mails, {len(_sure(mails))} suggestions, {options.orders} orders of arrival")
    print(f"{'disliked':24}{'user':18}{'that kind falls':>22}{'other kinds lose':>28}")
    missed = 0
    for name, mailbox, disliked in kinds(mails):
        for user in USERS:
            counts = sum((simulate(mailbox, disliked, user, seed) for seed in range(options.orders)), Counter())
            (fall, alike), (loss, others) = _hidden(counts, True), _hidden(counts, False)
            met = (fall >= LEAST_FALL or name == NO_PATTERN) and loss <= MOST_LOSS
            missed += not met
            figures = f"{f'{fall:.0%} of {alike}':>22}{f'{100 * loss:.1f} points of {others}':>28}"
            print(f"{name:24}{user.name:18}{figures}{'' if met else '  missed'}")
    sys.exit(bool(missed))


if __name__ == "__main__":
    main()
