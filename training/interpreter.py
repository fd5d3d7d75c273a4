"""Trains the agent classifier and the argument tagger, on typed to-dos and on titles."""

from nlp.interpret import HEADS, todo_text
from nlp.models.catalog import ENCODER
from nlp.sentences import word_spans
from nlp.tagging import Span
from nlp.types import AGENTS, ARGUMENTS
from training.corpus import Row, training_rows, typed_todos
from training.encoder import Example, train_encoder
from training.lora import Recipe
from training.settings import Settings

RECIPE = Recipe(rank=16, rate=6e-4, epochs=4, batch_tokens=1536)
HEAD_WEIGHTS = {"argument": 0.3, "starts": 0.1}


def example(text: str, labels: Row) -> Example:
    result = Example(todo_text(text))
    whole = (0, len(result.text))
    result.label("agent", whole, AGENTS.index(labels["agent"]))
    arguments: dict[Span, int] = {}
    for argument in labels["arguments"]:
        after_last = (max((end for _, end in arguments), default=0), whole[1])
        if span := result.find(argument["text"], after_last) or result.find(argument["text"], whole):
            arguments[span] = ARGUMENTS.index(argument["name"]) + 1
    for word in word_spans(result.text, whole):
        inside = next((span for span in arguments if span[0] <= word[0] < span[1]), None)
        result.label("argument", word, arguments[inside] if inside else 0)
        if inside:
            result.label("starts", word, word[0] == inside[0])
    return result


def train(settings: Settings) -> None:
    examples = [example(task["titles"][0], task) for row in training_rows(settings.data) for task in row["tasks"]]
    for todo in typed_todos(settings.data):
        # People type in any case, and the encoder tells cases apart.
        text = todo["text"]
        recased = text.lower() if text != text.lower() else text.title() if len(text) % 3 == 0 else text.capitalize()
        examples += [example(text, todo), example(recased, todo)]
    train_encoder("interpreter", ENCODER, examples, HEADS, HEAD_WEIGHTS, RECIPE, settings)
