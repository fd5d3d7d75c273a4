"""What the encoder models share: a text with marked spans goes in, and class probabilities for any span come out."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from tokenizers import Tokenizer

from nlp.arrays import Floats, softmax

type Span = tuple[int, int]
type Heads = Mapping[str, int]  # each output of a model, with its number of classes
MAX_TOKENS = 512


def load_tokenizer(folder: Path) -> Tokenizer:
    return Tokenizer.from_file(str(folder / "tokenizer.json"))


def head_slices(heads: Heads) -> dict[str, slice]:
    ends = np.cumsum(list(heads.values()))
    return {name: slice(int(end) - size, int(end)) for (name, size), end in zip(heads.items(), ends, strict=True)}


class Tokens:
    def __init__(self, tokenizer: Tokenizer, text: str) -> None:
        encoding = tokenizer.encode(text)
        self.text = text
        self.ids: list[int] = encoding.ids[: min(len(encoding.ids), MAX_TOKENS) - 1] + encoding.ids[-1:]
        self._offsets: list[Span] = encoding.offsets[1 : len(self.ids) - 1]

    def within(self, span: Span) -> range:
        """The positions of the tokens that touch a span of the text."""
        first = bisect_right(self._offsets, span[0], key=lambda offset: offset[1])
        last = bisect_left(self._offsets, span[1], key=lambda offset: offset[0])
        return range(first + 1, max(first, last) + 1)


@dataclass(frozen=True)
class Tagged:
    tokens: Tokens
    logits: Mapping[str, Floats]

    def classes(self, head: str, span: Span) -> Floats:
        """The probability of each class for a span. One that was cut off is of the first class."""
        positions = self.tokens.within(span)
        logits = self.logits[head]
        if not positions:
            return np.array([1.0] + [0.0] * (logits.shape[1] - 1), dtype=np.float32)
        return softmax(logits[positions.start : positions.stop].mean(axis=0))

    def chance(self, head: str, span: Span) -> float:
        return float(self.classes(head, span)[1])


class Tagger:
    def __init__(
        self, tokenizer: Tokenizer, heads: Heads, encoder: Callable[[Sequence[list[int]]], list[Floats]]
    ) -> None:
        self._tokenizer = tokenizer
        self._slices = head_slices(heads)
        self._encoder = encoder

    def __call__(self, texts: Sequence[str]) -> list[Tagged]:
        inputs = [Tokens(self._tokenizer, text) for text in texts]
        return [
            Tagged(tokens, {head: logits[:, columns] for head, columns in self._slices.items()})
            for tokens, logits in zip(inputs, self._encoder([tokens.ids for tokens in inputs]), strict=True)
        ]
