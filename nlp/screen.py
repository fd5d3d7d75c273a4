"""A cheap first filter: the detector reads only the sentences in or beside a possible task."""

import re
from collections.abc import Mapping, Sequence
from itertools import batched, pairwise
from pathlib import Path
from zlib import crc32

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from safetensors import safe_open

from nlp.arrays import Floats, SmallNet
from nlp.models.catalog import WEIGHTS, weights_file
from nlp.sentences import without_links

PADDING, UNKNOWN = 0, 1  # rows of the word vectors
REACH = 2  # words on each side that the network sees at once
BUCKETS = 2**17
NETWORK_SHARE = 0.6  # The network and the word pairs err differently.
POSSIBLE, LIKELY = -5.7, -1.5  # log-odds that a sentence is a task
CONTEXT = 2  # sentences on each side of a likely task
MOST_SENTENCES = 200  # the likeliest, before their context is added; this bounds the work on a huge mail
_SENTENCES_AT_ONCE = 256  # A longer mail is scored in parts, to bound the memory.


def screen_words(sentence: str) -> list[str]:
    return re.findall(r"[a-z']+|[?!:.,0]", re.sub(r"\d+", "0", without_links(sentence).lower()))


def word_rows(words: Sequence[str], vocabulary: Mapping[str, int]) -> list[int]:
    return [*[PADDING] * REACH, *([vocabulary.get(word, UNKNOWN) for word in words] or [UNKNOWN]), *[PADDING] * REACH]


def pair_features(words: Sequence[str]) -> tuple[list[int], float]:
    """The buckets of the words and word pairs, and the value that each of them takes."""
    buckets = {crc32(gram.encode()) % BUCKETS for gram in (*words, *map(" ".join, pairwise(["^", *words, "$"])))}
    return list(buckets), len(buckets) ** -0.25


def place_features(count: int) -> Floats:
    before = np.arange(count, dtype=np.float32)
    places: Floats = np.log1p(np.column_stack([before, before[::-1]]).clip(max=40)) / 2
    return places


class Screen:
    def __init__(self, weights: Path = WEIGHTS) -> None:
        self._judge = SmallNet(weights_file("screen", weights))
        self._weights = self._judge.weights
        with safe_open(weights_file("screen", weights), "numpy") as file:
            self._vocabulary = {word: row for row, word in enumerate(file.metadata()["words"].split(), UNKNOWN + 1)}

    def worth_reading(self, sentences: Sequence[str]) -> dict[int, float]:
        """Their positions, in order, each with the log-odds that it is a task."""
        parts = batched(sentences, _SENTENCES_AT_ONCE, strict=False)
        scores = np.array([score for part in parts for score in self._scores(part)])
        possible = [int(at) for at in np.argsort(-scores, kind="stable")[:MOST_SENTENCES] if scores[at] >= POSSIBLE]
        beside = {near for at in possible if scores[at] >= LIKELY for near in range(at - CONTEXT, at + CONTEXT + 1)}
        # The opening tells a newsletter from a letter.
        kept = {0, *possible, *beside}.intersection(range(len(sentences))) if possible else set()
        return {at: float(scores[at]) for at in sorted(kept)}

    def _scores(self, sentences: Sequence[str]) -> Floats:
        words = [screen_words(sentence) for sentence in sentences]
        own = self._pooled(words)
        around = np.pad(own, ((1, 1), (0, 0)))
        mail = np.broadcast_to(own.mean(axis=0), own.shape)
        by_network = self._judge(np.hstack([own, around[:-2], around[2:], mail, place_features(len(own))]))
        by_pairs = np.array([self._weights["pairs"][some].sum() * value for some, value in map(pair_features, words)])
        scores: Floats = NETWORK_SHARE * by_network + (1 - NETWORK_SHARE) * (by_pairs + self._weights["pairs.bias"])
        return scores

    def _pooled(self, sentences: Sequence[Sequence[str]]) -> Floats:
        """For each sentence, how strongly each filter matches some run of its words."""
        rows = [word_rows(words, self._vocabulary) for words in sentences]
        runs = np.concatenate([sliding_window_view(some, 2 * REACH + 1) for some in rows])
        matches = self._weights["vectors.weight"][runs].reshape(len(runs), -1) @ self._weights["filters.weight"].T
        starts = np.cumsum([0, *(len(some) - 2 * REACH for some in rows[:-1])])
        pooled: Floats = np.maximum(np.maximum.reduceat(matches, starts) + self._weights["filters.bias"], 0)
        return pooled
