"""Trains the agent classifier and the argument tagger, on typed to-dos and on titles."""

from nlp.interpret import HEADS, todo_text
from nlp.models.catalog import ENCODER
from nlp.sentences import word_spans
from nlp.tagging import Span
from nlp.types import AGENTS, ARGUMENTS
from training.corpus import Row, training_rows, typed_todos
from training.encoder import Example, train_encoder
from training.lessons import load_lessons
from training.lora import Recipe
from training.settings import Settings

RECIPE = Recipe(rank=16, rate=8e-4, epochs=3, batch_tokens=3072, finishing_epochs=1)
HEAD_WEIGHTS = {"argument": 0.3, "starts": 0.1}
RUNNER_UP_SHARE = 0.15  # Where a general agent is right, a specific one may still be next best.


def example(text: str, labels: Row) -> Example:
    result = Example(todo_text(text), is_reference=labels.get("is_reference", False))
    whole = (0, len(result.text))
    shares = {labels["runner_up"]: RUNNER_UP_SHARE} if "runner_up" in labels else {}
    shares[labels["agent"]] = 1 - sum(shares.values())
    result.label("agent", whole, [shares.get(agent, 0.0) for agent in AGENTS])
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


def labelled_examples(settings: Settings) -> list[Example]:
    examples = [example(task["titles"][0], row | task) for row in training_rows(settings.data) for task in row["tasks"]]
    for todo in typed_todos(settings.data):
        # People type in any case, and the encoder tells cases apart.
        text = todo["text"]
        recased = text.lower() if text != text.lower() else text.title() if len(text) % 3 == 0 else text.capitalize()
        examples += [example(text, todo), example(recased, todo)]
    return examples


def train(settings: Settings) -> None:
    examples = labelled_examples(settings) + [Example(*fields) for fields in load_lessons("interpreter", settings)]
    train_encoder("interpreter", ENCODER, examples, HEADS, HEAD_WEIGHTS, RECIPE, settings)
