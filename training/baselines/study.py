"""The data that every method is trained and measured on."""

from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import fasttext

from nlp.types import Mail
from training.corpus import Labelled, Row, labelled, read_rows, training_mails, training_rows, typed_todos
from training.settings import Settings
from training.vectors import train_fasttext

DIMENSIONS = 100
ONE_IN = 20
DEV_FILES = {"enron-dev": "tasks/enron-dev.jsonl.gz", "modern-dev": "tasks/modern-dev.jsonl"}


@dataclass(frozen=True)
class Case:
    """A labelled task in its mail."""

    item: Labelled
    task: Row

    @property
    def mail(self) -> Mail:
        return self.item.mail

    @property
    def sentence(self) -> str:
        position: int = self.task["position"]
        return self.item.sentences[position]


@dataclass(frozen=True)
class Caps:
    """Limits on training, for a small processor. Raise them for a fairer comparison."""

    writer_epochs: int = 30
    classifier_epochs: int = 15
    bert_sentences: int = 2400
    stumps: int = 300


def cases(items: list[Labelled]) -> list[Case]:
    return [Case(item, task) for item in items for task in item.tasks]


def hold_out[T](examples: list[T]) -> tuple[list[T], list[T]]:
    """What is trained on, and the slice that decides when to stop and where thresholds lie."""
    return [example for at, example in enumerate(examples) if at % ONE_IN], examples[::ONE_IN]


@dataclass(frozen=True)
class Study:
    """Without public data it is a trial run, measured on examples that it may have trained on."""

    settings: Settings
    caps: Caps
    bert: str

    @cached_property
    def mails(self) -> list[Labelled]:
        return self.settings.sample(training_mails(self.settings.data))

    @cached_property
    def todos(self) -> list[Row]:
        rows = training_rows(self.settings.data)
        titles = [{**task, "text": task["titles"][0]} for row in rows for task in row["tasks"]]
        return self.settings.sample(titles + typed_todos(self.settings.data))

    @cached_property
    def dev_mails(self) -> dict[str, list[Labelled]]:
        if self.settings.data:
            return dev_mails(self.settings.data)
        # Our own mail has no labels of helpful sentences, so the first sentence stands in.
        return {
            "trial": [
                replace(item, tasks=[{"helpful": item.sentences[:1], **task} for task in item.tasks])
                for item in self.mails[::5]
            ]
        }

    @cached_property
    def dev_todos(self) -> dict[str, list[Row]]:
        if data := self.settings.data:
            return {
                "todos/dev": read_rows(data / "todos/dev.jsonl"),
                "corpus-b": read_rows(data / "todos/corpus-b.jsonl"),
            }
        return {"trial": self.todos}

    @cached_property
    def vectors(self) -> Any:
        file = self.settings.out / "fasttext.bin"
        if not file.exists():
            train_fasttext(self.settings, DIMENSIONS).save_model(str(file.with_suffix(".part")))
            file.with_suffix(".part").replace(file)
        return fasttext.load_model(str(file))


def dev_mails(data: Path) -> dict[str, list[Labelled]]:
    return {name: [labelled(row) for row in read_rows(data / file)] for name, file in DEV_FILES.items()}
