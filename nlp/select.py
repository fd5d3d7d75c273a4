"""Stage one: ranks the other sentences of a mail, and of the one it answers, by how much they help to write a title."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import numpy as np
from safetensors import safe_open

from nlp.arrays import Floats, SmallNet
from nlp.models.catalog import WEIGHTS, weights_file
from nlp.passage import earlier_sentences
from nlp.people import name_parts
from nlp.sentences import lower_words, split_sentences, without_links
from nlp.types import Finding, Mail

NEARBY = 12
HINT_WEIGHT = 0.8
NO_HINT = 0.01
QUERY_WORDS = 10
STOP_WORDS = 120  # The vectors are stored by frequency, so the first words are the stop words.
_COURTESIES = {"hi", "hello", "hey", "dear", "all", "thanks", "thank", "you", "best", "kind", "regards", "cheers"}
_CUES = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        r"\?",
        r"\b(please|pls|could you|can you|would you|need)\b",
        r"\b(attach\w*|enclosed|here is|here are|here's|below|following)\b",
        r"\b(it|them|they|one|so)\b",
        r"\b(this|that|these|those)\b",
        r"\b(he|she|him|her|his)\b",
        r"\b(thanks?|regards|sorry|hope|questions)\b",
        r"\b(will|'ll|let me)\b",
        r"\d",
        r"[.?!]$",
        r":$",
    )
]


class WordVectors:
    """fastText vectors, trained on mail."""

    def __init__(self, weights: Path = WEIGHTS) -> None:
        with safe_open(weights_file("vectors", weights), "numpy") as file:
            self._vectors = file.get_tensor("vectors").astype(np.float32)
            self._rows = {word: row for row, word in enumerate(file.metadata()["words"].split())}

    def content_words(self, text: str) -> list[str]:
        return [word for word in lower_words(text) if self._rows.get(word, STOP_WORDS) >= STOP_WORDS]

    def of(self, words: Sequence[str]) -> Floats:
        rows = [self._rows[word] for word in words if word in self._rows]
        vectors: Floats = self._vectors[rows] if rows else np.zeros_like(self._vectors[:1])
        return vectors


@dataclass(frozen=True)
class Candidate:
    text: str
    position: int  # as in a Passage
    place: int  # from the task's sentence, or from the top of the earlier mail

    @property
    def quoted(self) -> bool:
        return self.position < 0


@lru_cache(maxsize=4)
def _sentences(text: str) -> list[str]:
    return split_sentences(text)


def candidates(mail: Mail, sentence: str) -> list[Candidate]:
    own = _sentences(mail.text)
    at = own.index(sentence) if sentence in own else 0
    near = sorted({*range(min(3, len(own))), *range(max(0, at - NEARBY), min(len(own), at + NEARBY))} - {at})
    earlier = earlier_sentences(mail.earlier)
    others = [
        *(Candidate(own[position], position, position - at) for position in near),
        *(Candidate(text, ~place, place) for place, text in enumerate(earlier) if text != sentence),
    ]
    names = {word for person in (mail.sender, *mail.to[:NEARBY]) for word in lower_words(" ".join(name_parts(person)))}
    return [other for other in others if set(lower_words(other.text)) - names - _COURTESIES]


def candidate_features(vectors: WordVectors, mail: Mail, sentence: str, others: Sequence[Candidate]) -> Floats:
    texts = [without_links(other.text) for other in others]
    words = [vectors.content_words(text) for text in texts]
    task, subject = vectors.content_words(sentence), vectors.content_words(mail.subject)
    frequent = [word for word, _ in Counter(word for some in words for word in some).most_common(QUERY_WORDS)]
    pooled = np.array([vectors.of(some).max(axis=0) for some in words])
    means = np.array([_unit(vectors.of(lower_words(text)).mean(axis=0)) for text in texts])
    # The published score: max-pooled vectors against a query of the task, the subject and the frequent words.
    published = pooled @ vectors.of([*task, *subject, *frequent]).max(axis=0)
    published = (published - published.mean()) / (published.std() + 1e-3)
    about_task = [*_cues(sentence), np.log1p(len(task)), np.log1p(len(subject)), np.log1p(len(others))]
    rows = []
    substantial = Counter[bool]()
    for other, text, some in zip(others, texts, words, strict=True):
        known = vectors.of(some)
        rank = substantial[other.quoted]
        substantial[other.quoted] += len(text.split()) > 4
        rows.append(
            [
                other.quoted,
                *(not other.quoted and other.place == place for place in (-3, -2, -1, 1, 2)),
                not other.quoted and other.place < 0,
                np.log1p(abs(other.place)),
                rank == 0,
                np.log1p(rank),
                np.log1p(len(some)),
                np.log1p(len(text.split())),
                np.log1p(sum(word[0].isupper() for word in text.split()[1:])),
                *(np.log1p(len(set(some) & set(query))) for query in (task, subject, frequent)),
                *((known @ vectors.of(query).T).max() for query in (task, subject)),
                *_cues(text),
                *about_task,
            ]
        )
    likeness = means @ _unit(vectors.of(lower_words(sentence)).mean(axis=0))
    return np.column_stack([np.array(rows, dtype=np.float32), published, likeness, means]).astype(np.float32)


class Selector:
    def __init__(self, weights: Path = WEIGHTS) -> None:
        self._vectors = WordVectors(weights)
        self._net = SmallNet(weights_file("selector", weights))

    def rank(self, mail: Mail, finding: Finding) -> list[Candidate]:
        others = candidates(mail, finding.sentence)
        if not others:
            return []
        scores = self._net(candidate_features(self._vectors, mail, finding.sentence, others))
        hints = dict(finding.hints)
        scores += HINT_WEIGHT * np.log([hints.get(other.position, NO_HINT) + 0.005 for other in others])
        return [others[index] for index in np.argsort(-scores, kind="stable")]


def _cues(text: str) -> list[bool]:
    return [bool(cue.search(text)) for cue in _CUES]


def _unit(vector: Floats) -> Floats:
    unit: Floats = vector / (np.linalg.norm(vector) + 1e-6)
    return unit
