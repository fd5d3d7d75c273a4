"""The fields that are synced, and their three-way merge. Nothing here reads or writes."""

import re
from dataclasses import dataclass, replace
from datetime import date, datetime
from typing import Any, Literal, Self

from store.decisions import MAX_TITLE
from store.models import SHOWN, Item

State = Literal["open", "done", "cancelled"]

# Neither iCalendar nor the XML around it can carry these.
_UNWRITABLE = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


def writable(text: str) -> str:
    return " ".join(_UNWRITABLE.sub(" ", text).split())


def tidy_title(text: str, limit: int = MAX_TITLE) -> str:
    return writable(text)[:limit].rstrip()


@dataclass(frozen=True, slots=True)
class Task:
    title: str
    due: date | None = None  # a day, or a datetime with an offset, which equals the same instant in any zone
    state: State = "open"

    @classmethod
    def of(cls, item: Item) -> Self:
        state: State = "done" if item.status == "done" else "open" if item.status in SHOWN else "cancelled"
        return cls(tidy_title(item.title), _parse_due(item.due), state)

    @classmethod
    def load(cls, fields: dict[str, Any]) -> Self:
        return cls(fields["title"], _parse_due(fields["due"]), fields["state"])

    def dump(self) -> dict[str, Any]:
        return {"title": self.title, "due": self.due and self.due.isoformat(), "state": self.state}

    def closed(self) -> Self:
        """Cancelled, unless it was done: clearing finished tasks off a list does not unfinish them."""
        return self if self.state == "done" else replace(self, state="cancelled")


def day_of(due: date) -> date:
    return due.date() if isinstance(due, datetime) else due


def merge(base: Task, local: Task, remote: Task, sending: Task | None = None) -> Task:
    """Each field from the side that changed it. Where both did, a completion wins, and otherwise the list.

    `sending` is a write that may or may not have reached the list since `base` was seen there.
    """
    sending = sending or base
    # After such a write, a state that looks unchanged may have been changed twice.
    contested = sending.state != base.state or base.state not in (local.state, remote.state)
    if contested and "done" in (local.state, remote.state):
        state: State = "done"
    else:
        state = _newer(base.state, local.state, remote.state, sending.state)
    return Task(
        _newer(base.title, local.title, remote.title, sending.title) or local.title,
        _newer(base.due, local.due, remote.due, sending.due),
        state,
    )


def _newer[Field](base: Field, local: Field, remote: Field, sending: Field) -> Field:
    return local if remote in (base, sending) else remote


def _parse_due(text: str | None) -> date | None:
    if not text:
        return None
    return datetime.fromisoformat(text) if "T" in text else date.fromisoformat(text)
