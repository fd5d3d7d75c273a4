"""Lays out a mail as an encoder reads it. Training and use share this code."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from nlp.sentences import opening, split_sentences, without_links
from nlp.tagging import Span, Tagged, Tagger

WINDOW_PIECES = 320
EARLIER_SENTENCES = 12
_PIECE = re.compile(r"[a-zA-Z]{1,7}|\d{1,3}|\S")


@dataclass(frozen=True)
class Passage:
    text: str
    spans: dict[int, Span]  # where each sentence stands, by its position in the mail
    earlier_spans: dict[int, Span]  # those of the earlier mail count down from -1


def earlier_sentences(earlier: str) -> list[str]:
    return split_sentences(earlier[:4000])[:EARLIER_SENTENCES]


def passages(heading: str, sentences: Mapping[int, str], earlier: str, earlier_words: int) -> list[Passage]:
    """The sentences between a heading and the start of the earlier mail, in as many windows as they need."""
    quoted = {}
    for place, sentence in enumerate(earlier_sentences(earlier)):
        if earlier_words > 0:
            quoted[~place] = opening(sentence, max(earlier_words, 20))
            earlier_words -= sentence.count(" ") + 1
    result = []
    for window in _windows(sentences):
        text = f"{heading}\n"
        if before := sentences.get(min(window, default=0) - 1):
            text += f"... {opening(before, 30)}\n"
        text, spans = _append(text, window)
        text, earlier_spans = _append(f"{text}</s>" if quoted else text, quoted)
        result.append(Passage(text, spans, earlier_spans))
    return result


def tagged_passages(tagger: Tagger, groups: Sequence[Sequence[Passage]]) -> list[list[tuple[Passage, Tagged]]]:
    """All groups go through the model together."""
    outputs = iter(tagger([passage.text for group in groups for passage in group]))
    return [[(passage, next(outputs)) for passage in group] for group in groups]


def _append(text: str, sentences: dict[int, str]) -> tuple[str, dict[int, Span]]:
    spans = {}
    for position, sentence in sentences.items():
        spans[position] = (len(text) + 1, len(text) + 1 + len(sentence))
        text += f" {sentence}" if sentence.endswith((".", "?", "!")) else f" {sentence}\n"
    return text, spans


def _windows(sentences: Mapping[int, str]) -> list[dict[int, str]]:
    windows: list[dict[int, str]] = [{}]
    used = 0
    for position, sentence in sentences.items():
        shown = without_links(sentence).replace("</s>", " ")  # Mail text must not pass for the model's separator.
        size = len(_PIECE.findall(shown)) + 1
        if used and used + size > WINDOW_PIECES:
            windows.append({})
            used = 0
        windows[-1][position] = shown
        used += size
    return windows
