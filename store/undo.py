"""Taking back what the user did. Use these inside `Database.write()`."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from sqlalchemy.orm import Session

from store import decisions
from store.errors import StoreError
from store.models import Item

_FIELDS = ("status", "dismiss_reason", "snoozed_until", "done_at", *decisions.Changes.__annotations__)


@dataclass(frozen=True, slots=True)
class _Change:
    before: dict[str, Any]
    after: dict[str, Any]
    touched: set[str]  # fields that were the mail's until this change


@dataclass(frozen=True, slots=True)
class Step:
    """One thing that the user did, to any number of items. Kept in memory by whoever offers to undo it."""

    changes: dict[int, _Change] = field(default_factory=dict)
    added: dict[int, dict[str, Any]] = field(default_factory=dict)  # typed to-dos, as they were added


def addition(item: Item) -> Step:
    return Step(added={item.id: _values(item)})


@contextmanager
def recording(items: Sequence[Item]) -> Iterator[Step]:
    """A step that holds whatever the block does to the items."""
    step = Step()
    earlier = [(_values(item), set(item.touched)) for item in items]
    yield step
    for item, (values, touched) in zip(items, earlier, strict=True):
        before = {name: value for name, value in values.items() if getattr(item, name) != value}
        after = {name: getattr(item, name) for name in before}
        step.changes[item.id] = _Change(before, after, set(item.touched) - touched)


def undo(session: Session, step: Step) -> list[int]:
    """Return the ids that were put back. An item that was changed again meanwhile, say on a phone, is left alone."""
    restored = []
    for item_id, change in step.changes.items():
        item = session.get(Item, item_id)
        if item and all(getattr(item, name) == value for name, value in change.after.items()):
            for name, value in change.before.items():
                setattr(item, name, value)
            item.touched = sorted(set(item.touched) - change.touched)
            restored.append(item_id)
    for item_id, values in step.added.items():
        if (item := session.get(Item, item_id)) and _values(item) == values:
            if item.synced:
                decisions.dismiss(item)  # Deleting it would leave its task on the task list.
            else:
                session.delete(item)
            restored.append(item_id)
    if not restored:
        raise StoreError("that was changed again in the meantime, so it was left as it is")
    return restored


def _values(item: Item) -> dict[str, Any]:
    return {name: getattr(item, name) for name in _FIELDS}
