"""What each key does in a review. They are the keys of the page."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from rich.console import Console

from daemon.cli.options import date_order
from daemon.cli.output import safe
from daemon.cli.show import show
from daemon.dates import parse_due, parse_later_day
from daemon.errors import UserError
from daemon.reviewing import Change, not_a_task, wake
from daemon.terminal.keyboard import Keyboard
from daemon.terminal.screen import draw
from daemon.terminal.state import Review
from nlp.types import ModelError
from store import decisions
from store.errors import StoreError
from store.models import CLOSED, OPEN, Status
lazy from daemon.config import load_config
lazy from daemon.typed import interpret_typed
lazy from daemon.worker import Worker

_RESIZE_SECONDS = 0.3


class Flow:
    def __init__(self, review: Review, config: Path | None) -> None:
        self._review, self._config = review, config
        self._console, self._keyboard = Console(highlight=False), Keyboard()
        self._keys: dict[str, tuple[str, Callable[[], object]]] = {
            "j": ("Next item (or ↓)", lambda: review.move(1)),
            "k": ("Previous item (or ↑)", lambda: review.move(-1)),
            "enter": ("Show the mail and the prepared actions", self._show),
            "a": ("Accept", lambda: self._decide(("unsure", "suggested"), "Accepted", decisions.accept)),
            "d": ("Done", lambda: self._decide(OPEN, "Finished", decisions.done)),
            "x": ("Dismiss", lambda: self._decide(OPEN, "Dismissed", decisions.dismiss)),
            "t": ("Not a task: suggest fewer like it", lambda: self._decide(OPEN, "Not a task:", not_a_task)),
            "s": ("Snooze", self._snooze),
            "w": ("Wake", lambda: self._decide(OPEN, "Woke", wake)),
            "r": ("Reopen", lambda: self._decide(CLOSED, "Reopened", decisions.reopen)),
            "e": ("Edit the title and due date", self._edit),
            "u": ("Undo", review.undo),
            "space": ("Select", self._pick),
            "*": ("Select all that are loaded", lambda: review.picked.update(item.id for item in review.items)),
            "escape": ("Select none, and leave the search", self._back),
            "n": ("Add a to-do", self._add),
            "/": ("Search", lambda: review.go_to(review.view, self._ask("Search"))),
            "?": ("These keys", self._help),
        }

    def run(self) -> None:
        self._review.load()
        with self._keyboard.single_keys(), self._console.screen():
            while (key := self._next_key()) != "q":
                self._review.message = self._review.fault = ""
                try:
                    self._press(key)
                except (UserError, StoreError, ModelError) as error:
                    self._review.fault = str(error)
                except KeyboardInterrupt, EOFError:
                    self._review.message = "Cancelled"

    def _next_key(self) -> str:
        drawn = None
        while not self._keyboard.waiting(_RESIZE_SECONDS if drawn else 0):
            if drawn != self._console.size:
                drawn = self._console.size
                draw(self._console, self._review)
        return self._keyboard.key()

    def _press(self, key: str) -> None:
        views = {str(number): name for number, name in enumerate(self._review.counts, 1)}
        if key in views:
            self._review.go_to(views[key])
        elif key in self._keys:
            self._keys[key][1]()

    def _decide(self, fits: tuple[Status, ...], past: str, change: Change) -> None:
        if items := [item for item in self._review.targets if item.status in fits]:
            self._review.decide(items, change, past)

    def _snooze(self) -> None:
        if any(item.status in OPEN for item in self._review.targets):
            words = self._ask("Snooze until (Enter for tomorrow)") or "tomorrow"
            day = parse_later_day(words, date_order(self._config, words))
            self._decide(OPEN, "Snoozed", partial(decisions.snooze, until=day))

    def _edit(self) -> None:
        if not (item := self._review.current):
            return
        changes = decisions.Changes()
        if (title := self._ask("Title", item.title)) != safe(item.title):
            changes["title"] = title
        if (due := self._ask_due(item.due)) != item.due:
            changes["due"] = due
        if changes:
            self._review.decide([item], partial(decisions.edit, **changes), "Edited")

    def _ask_due(self, due: str | None) -> str | None:
        """Asks until it is a date, so that a slip does not cost the title that was just typed."""
        words = due or ""
        while (words := self._ask("Due (empty for none)", words)) and words != due:
            try:
                return parse_due(words, date_order(self._config, words))
            except UserError as error:
                self._review.fault = str(error)
        return words or None

    def _add(self) -> None:
        if text := self._ask("New to-do"):
            settings = load_config(self._config)
            self._review.add(interpret_typed(text, Worker(settings), settings.date_order))

    def _pick(self) -> None:
        if item := self._review.current:
            self._review.picked ^= {item.id}

    def _back(self) -> None:
        self._review.picked.clear()
        if self._review.search:
            self._review.go_to(self._review.view)

    def _ask(self, question: str, answer: str = "") -> str:
        draw(self._console, self._review)
        self._console.show_cursor(True)
        try:
            return self._keyboard.ask(question, safe(answer))
        finally:
            self._console.show_cursor(False)
            self._review.fault = ""

    def _show(self) -> None:
        if item := self._review.current:
            self._console.set_alt_screen(False)  # Only the ordinary screen can be scrolled back.
            try:
                show(item.id, config=self._config, db=self._review.database.path)
                self._pause()
            finally:
                self._console.set_alt_screen(True)

    def _help(self) -> None:
        self._console.clear()
        labels = {key: label for key, (label, _) in self._keys.items()} | {"1–6": "Go to a view", "q": "Quit"}
        for key, label in labels.items():
            self._console.print(f"[cyan]{key:>8}[/]  {label}")
        self._pause()

    def _pause(self) -> None:
        self._console.print("\nPress any key to go back.", style="dim")
        self._keyboard.key()
