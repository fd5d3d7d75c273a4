"""Trains a large interpreter, and has it read the to-dos, cut-down and mixed versions of them, and more titles."""

import random
from collections.abc import Iterator
from dataclasses import astuple

from nlp.interpret import HEADS, todo_text
from nlp.sentences import word_spans
from nlp.tagging import Tagged
from training.corpus import Row, typed_todos
from training.encoder import Example, tagger_of, train_encoder
from training.interpreter import HEAD_WEIGHTS, labelled_examples
from training.lessons import load_lessons, save_lessons
from training.lora import Recipe
from training.settings import Settings
from training.teachers import LARGE_ENCODER

RECIPE = Recipe(rank=16, rate=4e-4, epochs=3, batch_tokens=2048, finishing_epochs=1)


def variants(todos: list[Row], shuffler: random.Random) -> Iterator[str]:
    """The shipped model reads verbs well. What it lacks is the teacher's knowledge of things."""
    spans = [(argument["name"], argument["text"]) for todo in todos for argument in todo["arguments"]]
    by_name = {name: [text for other, text in spans if other == name] for name in {name for name, _ in spans}}
    for todo in todos:
        yield todo["text"].partition(" ")[2]
        for argument in todo["arguments"]:
            yield todo["text"].replace(argument["text"], shuffler.choice(by_name[argument["name"]]))


def taught(tagged: Tagged) -> Example:
    whole = (0, len(tagged.tokens.text))
    words = word_spans(tagged.tokens.text, whole)
    questions = [("agent", whole), *(("argument", word) for word in words)]
    questions += [("starts", word) for word in words if tagged.classes("argument", word).argmax()]
    answers = ((head, span, tagged.classes(head, span).astype(float).round(4).tolist()) for head, span in questions)
    return Example(tagged.tokens.text, list(answers))


def train(settings: Settings) -> None:
    examples = labelled_examples(settings)
    model = train_encoder("teachers.interpreter", LARGE_ENCODER, examples, HEADS, HEAD_WEIGHTS, RECIPE, settings)
    texts = [example.text for example in examples]
    texts += variants(typed_todos(settings.data), random.Random(settings.seed))
    texts += [next(iter(titles)) for _, _, titles in load_lessons("writer", settings)]
    distinct = settings.sample(list(dict.fromkeys(todo_text(text) for text in texts if text.strip())))
    save_lessons("interpreter", [astuple(taught(one)) for one in tagger_of(model, HEADS)(distinct)], settings)
