"""Reads the words that a model marked as a deadline."""

from collections.abc import Callable, Sequence
from itertools import groupby

from nlp.sentences import word_spans
from nlp.tagging import Span, Tagged
from nlp.types import Kind

DEADLINE_REACH = 4  # sentences from a task
DATED_THRESHOLD = 0.4
CLEAR_MARK, FAINT_MARK = 0.5, 0.1


def deadline_words(
    tagged: Tagged, kind: Kind, sentences: Sequence[Span], date_of: Callable[[str], str | None]
) -> str | None:
    """`sentences` start with the task's own. Faint marks, and those in other sentences, must give a date."""
    head, own = f"{kind}_due", sentences[0]
    clear = marked_words(tagged, head, own, CLEAR_MARK)
    if not clear and tagged.chance(f"{kind}_dated", own) < DATED_THRESHOLD:
        return None
    places = [own] if clear else sentences
    marked = (marked_words(tagged, head, span, mark) for mark in (CLEAR_MARK, FAINT_MARK) for span in places)
    return next((words for words in marked if words and date_of(words)), clear)


def marked_words(tagged: Tagged, head: str, sentence: Span, threshold: float) -> str | None:
    """The run of marked words in a sentence that the model is surest of."""
    chances = [(span, tagged.chance(head, span)) for span in word_spans(tagged.tokens.text, sentence)]
    runs = [list(run) for marked, run in groupby(chances, key=lambda word: word[1] >= threshold) if marked]
    if not runs:
        return None
    best = max(runs, key=lambda run: max(chance for _, chance in run))
    return tagged.tokens.text[best[0][0][0] : best[-1][0][1]].strip(" ,;:-") or None
