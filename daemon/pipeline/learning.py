"""What the user's decisions say about later suggestions.

The model is a short list of rules, each about one trait: a person, a domain, an agent or a phrase. The trait that
best explains the decisions is taken first, and those decisions then count for no other trait. So dismissing one
sender's requests teaches nothing about the words that they happened to use. It is learned afresh from the stored
items, so an undone decision leaves no trace.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from heapq import heapify, heappop, heappush
from itertools import pairwise

from sqlalchemy.orm import Session

from daemon.pipeline.identity import plain_address
from daemon.pipeline.retention import is_erased
from nlp.types import SUGGEST_THRESHOLD
from store.feedback import Candidate, judged_items
from store.models import Item

MODEL_WEIGHT = 4  # the models' own confidence counts as this many decisions
MIN_SUPPORT = 3  # decisions that a rule needs, net of those against it
AGAINST = 2  # what a decision against a rule costs it
LEFT_ALONE = 0.1  # a suggestion that the user has not reviewed counts as this much of an acceptance
_MAX_WORDS = 60
_MAX_PEOPLE = 3

# Of traits that explain equally much, the narrowest wins.
_TRAITS = ("with {}", "that say “{}”", "that hold the word “{}”", "with people at {}", "for the agent {}")
_PERSON, _PHRASE, _WORD, _DOMAIN, _AGENT = range(len(_TRAITS))
_ANY_KIND = "task"  # sorts after "commitment" and "request"
type Trait = tuple[int, str, str]  # which of these, its value, and the kind of task


@dataclass(frozen=True, slots=True)
class Rule:
    trait: Trait
    kept: float
    dismissed: float

    def __str__(self) -> str:
        which, value, kind = self.trait
        among = f"{kind}s {_TRAITS[which].format(value)}"
        return f"of {among}, you kept {self.kept:.0f} and called {self.dismissed:.0f} not a task"


@dataclass(frozen=True, slots=True)
class Taste:
    """Sure and unsure findings have rules of their own: accepting the first says nothing for the second."""

    sure: Sequence[Rule] = ()
    unsure: Sequence[Rule] = ()

    def rule_for(self, item: Candidate | Item) -> Rule | None:
        traits = _traits(item)
        return next((rule for rule in (self.sure if _is_sure(item) else self.unsure) if rule.trait in traits), None)

    def confidence(self, item: Candidate | Item) -> float:
        if not (rule := self.rule_for(item)):
            return item.base_confidence
        return (rule.kept + MODEL_WEIGHT * item.base_confidence) / (rule.kept + rule.dismissed + MODEL_WEIGHT)


@dataclass(slots=True)
class _Example:
    traits: set[Trait]
    kept: float
    dismissed: float
    explained: bool = False


def learn(session: Session) -> Taste:
    kept, dismissed, left_alone = judged_items(session)
    examples: dict[bool, list[_Example]] = {True: [], False: []}
    for items, votes in ((kept, (1, 0)), (dismissed, (0, 1)), (left_alone if dismissed else [], (LEFT_ALONE, 0))):
        for item in items:
            # What is shown only thanks to a rule must not go on to vote for that rule.
            if items is not left_alone or _is_sure(item):
                examples[_is_sure(item)].append(_Example(_traits(item), *votes))
    return Taste(_rules(examples[True]), _rules(examples[False]))


def _is_sure(item: Candidate | Item) -> bool:
    return item.base_confidence >= SUGGEST_THRESHOLD


def _traits(item: Candidate | Item) -> set[Trait]:
    sentence = "" if not item.sentence or is_erased(item.sentence) else item.sentence
    words = re.findall(r"[\w']+", sentence.casefold())[:_MAX_WORDS]
    addresses = [plain_address(person["address"]) for person in item.people[:_MAX_PEOPLE]]
    facts = [(_AGENT, item.agent), *((_PERSON, address) for address in addresses)]
    facts += [(_DOMAIN, address.rpartition("@")[2]) for address in addresses]
    return {
        *((which, value, kind) for which, value in facts for kind in (item.kind or _ANY_KIND, _ANY_KIND)),
        *((_WORD, word, _ANY_KIND) for word in words if len(word) > 3),
        *((_PHRASE, " ".join(pair), _ANY_KIND) for pair in pairwise(words)),
    }


def _rules(examples: list[_Example]) -> list[Rule]:
    having: dict[Trait, list[_Example]] = defaultdict(list)
    for example in examples:
        for trait in example.traits:
            having[trait].append(example)
    common = {trait: group for trait, group in having.items() if len(group) >= MIN_SUPPORT}
    return [*_cover(common, lowering=True), *_cover(common, lowering=False)]


def _cover(having: dict[Trait, list[_Example]], lowering: bool) -> Iterator[Rule]:
    """Take the best trait again and again. Support is counted anew only when a trait comes to the top."""

    def tally(trait: Trait) -> tuple[float, Rule]:
        rest = [example for example in having[trait] if not example.explained]
        rule = Rule(trait, sum(one.kept for one in rest), sum(one.dismissed for one in rest))
        return rule.dismissed - AGAINST * rule.kept if lowering else rule.kept - AGAINST * rule.dismissed, rule

    queue = [(-support, trait) for trait in having if (support := tally(trait)[0]) >= MIN_SUPPORT]
    heapify(queue)
    while queue:
        promised, trait = heappop(queue)
        support, rule = tally(trait)
        if support >= -promised:
            yield rule
            for example in having[trait]:
                example.explained = True
        elif support >= MIN_SUPPORT:
            heappush(queue, (-support, trait))
