"""The stages behind one object, which loads each model when it is first needed."""

from collections.abc import Callable, Sequence
from functools import cached_property
from pathlib import Path
from threading import Lock
from typing import Any, cast

from nlp import detect, follow, interpret
from nlp.addressees import Addressees
from nlp.models.catalog import WEIGHTS, weights_file
from nlp.models.prepare import prepared
from nlp.models.runtime import Encoder, Generator
from nlp.screen import Screen
from nlp.select import Selector
from nlp.tagging import Heads, Tagger, load_tokenizer
from nlp.types import Description, Finding, Interpretation, Mail, Verdict, Work
from nlp.write import TitleModel, Writer

HELPFUL_SHOWN = 3


class Reader:
    def __init__(self, cache_dir: Path, models_dir: Path | None, day_first: bool, weights: Path = WEIGHTS) -> None:
        self._cache_dir = cache_dir
        self._models_dir = models_dir
        self._day_first = day_first
        self._weights = weights
        self._loaded: dict[str, Any] = {}
        self._locks: dict[str, Lock] = {}

    def detect(self, mails: Sequence[Mail]) -> list[list[Finding]]:
        if not mails:
            return []
        tagger = self.tagger("detector", detect.HEADS)
        return detect.detect(mails, self._screen, tagger, self._addressees, self._day_first)

    def describe(self, tasks: Sequence[tuple[Mail, Finding]]) -> list[Description]:
        if not tasks:
            return []
        helpful = [self.selector.rank(mail, finding) for mail, finding in tasks]
        titles = self.writer.titles(tasks, helpful)
        return [
            Description(title, tuple(one.text for one in ranked[:HELPFUL_SHOWN]), meaning.agent, meaning.arguments)
            for title, ranked, meaning in zip(titles, helpful, self.interpret(titles), strict=True)
        ]

    def interpret(self, texts: Sequence[str]) -> list[Interpretation]:
        return interpret.interpret(texts, self.tagger("interpreter", interpret.HEADS)) if texts else []

    def follow(self, cases: Sequence[tuple[Work, Mail]]) -> list[Verdict]:
        return follow.follow(cases, self.tagger("follower", follow.HEADS), self._day_first) if cases else []

    def tagger(self, model: str, heads: Heads) -> Tagger:
        return self._once(model, lambda: self._load_tagger(model, heads))

    @property
    def selector(self) -> Selector:
        return self._once("selector", lambda: Selector(self._weights))

    @property
    def writer(self) -> Writer:
        return self._once("writer", lambda: Writer(self._load_generator(), self._weights))

    @cached_property
    def _screen(self) -> Screen:
        return Screen(self._weights)

    @cached_property
    def _addressees(self) -> Addressees:
        return Addressees(self._weights)

    def _once[T](self, name: str, load: Callable[[], T]) -> T:
        """Threads may load different models side by side."""
        with self._locks.setdefault(name, Lock()):
            if name not in self._loaded:
                self._loaded[name] = load()
        return cast(T, self._loaded[name])

    def _load_tagger(self, model: str, heads: Heads) -> Tagger:
        folder = self._prepared(model)
        tokenizer = self._once("tokenizer", lambda: load_tokenizer(folder))  # The encoders have one base.
        return Tagger(tokenizer, heads, Encoder(folder, weights_file(model, self._weights)))

    def _load_generator(self) -> TitleModel:
        return Generator(self._prepared("writer"))

    def _prepared(self, model: str) -> Path:
        return prepared(model, weights_file(model, self._weights), self._cache_dir, self._models_dir)
