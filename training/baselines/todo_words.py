"""The interpreter's two models of single words: the first verb, and the arguments."""

import re
from collections.abc import Iterator
from itertools import groupby
from typing import Any

from sklearn.feature_extraction import FeatureHasher
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

from nlp.interpret import todo_text
from nlp.sentences import lower_words, word_spans
from nlp.types import ARGUMENTS, Argument
from training.baselines.word_lists import entity
from training.baselines.words import lemma
from training.corpus import Row
from training.interpreter import example

type Features = dict[str, str]


def _classifier(features: list[Features], labels: list[Any]) -> Any:
    return make_pipeline(FeatureHasher(2**18), LinearSVC(C=0.2, random_state=0)).fit(features, labels)


def _labelled_words(todo: Row) -> Iterator[tuple[str, object]]:
    """Each word with its argument, where 0 is none."""
    marked = example(todo["text"], todo)
    return ((marked.text[slice(*span)], label) for head, span, label in marked.labels if head == "argument")


def _about(words: list[str], at: int, reach: int) -> Features:
    features = {"ending": words[at][-3:].lower()}
    for offset in range(-reach, reach + 1):
        word = words[at + offset] if 0 <= at + offset < len(words) else ""
        features[f"word {offset}"] = word.lower()
        if abs(offset) < 2:
            features[f"entity {offset}"] = entity(word.lower())
            features[f"shape {offset}"] = re.sub(r"\d+", "0", re.sub("[A-Z]+", "A", re.sub("[a-z]+", "a", word)))
    return features


class FirstVerb:
    """Whether a to-do opens with a verb. No one labelled that, so titles stand for yes and arguments for no."""

    def __init__(self, todos: list[Row]) -> None:
        with_verb = [todo["text"] for todo in todos if "titles" in todo]
        without = [argument["text"] for todo in todos for argument in todo["arguments"]]
        openings = [(words, yes) for yes in (True, False) for words in map(lower_words, with_verb if yes else without)]
        # Typed entries leave out articles, so a verb must be known without one after it.
        openings += [([word for word in words if word != "the"], yes) for words, yes in openings if "the" in words]
        openings = [(words, yes) for words, yes in openings if words]
        self._model = _classifier([_about(words, 0, 1) for words, _ in openings], [yes for _, yes in openings])

    def __call__(self, texts: list[str]) -> list[str]:
        """The lemma of each text's main verb; empty where it has none."""
        openings = [lower_words(text) or [""] for text in texts]
        verbs = self._model.predict([_about(words, 0, 1) for words in openings])
        return [lemma(words[0]) if verb else "" for words, verb in zip(openings, verbs, strict=True)]


class ArgumentTagger:
    def __init__(self, todos: list[Row], verbs: list[str]) -> None:
        features, labels = [], []
        for todo, verb in zip(todos, verbs, strict=True):
            labelled = list(_labelled_words(todo))
            features += self._features([word for word, _ in labelled], todo["agent"], verb)
            labels += [label for _, label in labelled]
        self._model = _classifier(features, labels)

    def __call__(self, text: str, agent: str, verb: str) -> tuple[Argument, ...]:
        text = todo_text(text)
        spans = word_spans(text, (0, len(text)))
        labels = self._model.predict(self._features([text[slice(*span)] for span in spans], agent, verb))
        runs = ((label, list(run)) for label, run in groupby(range(len(spans)), labels.__getitem__) if label)
        return tuple(Argument(ARGUMENTS[label - 1], text[spans[run[0]][0] : spans[run[-1]][1]]) for label, run in runs)

    @staticmethod
    def _features(words: list[str], agent: str, verb: str) -> list[Features]:
        rows, link = [], ""
        for at, word in enumerate(words):
            about = _about(words, at, 2) | {"link": link, "place": str(min(at, 3))}
            paired = {f"agent, {key}": f"{agent} {about[key]}" for key in ("link", "place", "shape 0", "entity 0")}
            rows.append(about | paired | {"agent": agent, "verb, link": f"{verb} {link}"})
            if word.lower() in ("to", "for", "from", "with", "about", "on", "at", "in", "of", "by", "re"):
                link = word.lower()
        return rows
