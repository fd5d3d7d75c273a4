"""What the user does to items, here or on a task list. Call these inside `Database.write()`.

Each records the fields that it set in `Item.touched`, and mail never changes those again.
"""

from datetime import date, datetime
from typing import TypedDict, Unpack

from sqlalchemy import select
from sqlalchemy.orm import Session, object_session

from store.errors import StoreError
from store.models import OPEN, Item, ListName, Span, Status, now

NOT_A_TASK = "not a task"
MAX_TITLE = 1000


class Changes(TypedDict, total=False):
    title: str
    due: str | None
    due_text: str | None
    agent: str
    arguments: list[Span]
    list: ListName


def accept(item: Item) -> None:
    _decide(item, "accepted")


def reopen(item: Item) -> None:
    _decide(item, "accepted")
    item.snoozed_until = None


def done(item: Item) -> None:
    if item.status != "done" and not _has_successor(item):
        item.done_at = max([now(), *_mention_times(item)])  # A sender's clock may be fast.
    _decide(item, "done")
    item.snoozed_until = None


def dismiss(item: Item, reason: str | None = None) -> None:
    if not _has_successor(item):
        item.done_at = None
    _decide(item, "dismissed", reason)
    item.snoozed_until = None


def snooze(item: Item, until: date | None) -> None:
    """Hide the item until that day. None wakes it."""
    if until and item.status not in OPEN:
        raise StoreError(f"item {item.id} is {item.status}, so there is nothing to snooze. Reopen it first")
    item.snoozed_until = until
    _touch(item, "snoozed_until")


def edit(item: Item, **changes: Unpack[Changes]) -> None:
    if "title" in changes:
        changes["title"] = clean_title(changes["title"])
        item.arguments = [span for span in item.arguments or [] if span["text"] in changes["title"]]
    if "due" in changes:
        changes.setdefault("due_text", None)  # The mail's words no longer describe the date.
    for field, value in changes.items():
        setattr(item, field, value)
    _touch(item, *changes)


def add(session: Session, **fields: Unpack[Changes]) -> Item:
    """A to-do that the user typed."""
    item = Item(list="mine", touched=[])
    accept(item)
    edit(item, **fields)
    session.add(item)
    session.flush()
    return item


def clean_title(text: str) -> str:
    title = " ".join(text.encode(errors="replace").decode().split())
    if not 0 < len(title) <= MAX_TITLE:
        raise StoreError(f"a title needs between 1 and {MAX_TITLE:,} characters")
    return title


def _mention_times(item: Item) -> list[datetime]:
    return [row.message.sent_at for row in item.evidence if row.role == "mention"]


def _has_successor(item: Item) -> bool:
    """Whether a newer item may have taken over since this one was done. Only `done_at` keeps the two apart."""
    session = object_session(item)
    if not (session and item.thread_id and item.done_at) or any(sent > item.done_at for sent in _mention_times(item)):
        return False
    newer = select(Item.id).where(Item.thread_id == item.thread_id, Item.mentioned_at > item.done_at)
    return session.scalar(newer) is not None


def _decide(item: Item, status: Status, reason: str | None = None) -> None:
    item.status, item.dismiss_reason = status, reason
    _touch(item, "status")


def _touch(item: Item, *fields: str) -> None:
    item.touched = sorted({*item.touched, *fields})
