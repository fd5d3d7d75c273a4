"""Finding items."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date, timedelta
from heapq import merge
from itertools import islice, product
from typing import Any, Literal, get_args

from sqlalchemy import ColumnElement, LargeBinary, Select, case, cast, column, exists, func, or_, select, table
from sqlalchemy.orm import Session, selectinload

from store.database import fold
from store.errors import StoreError
from store.models import SHOWN, Item, ListName, Status, StoredMessage

# "due" is mine before waiting, soonest first. "newest" and "oldest" go by the first mention.
Order = Literal["due", "newest", "oldest", "changed"]

MAX_WORDS = 32  # of a search
_COUNTS = table("item_counts", column("status"), column("list"), column("total"))
_WORDS = table("item_words", column("rowid"), column("words"))
BATCH = 500
_ZONE_SPREAD = timedelta(days=2)  # the most by which one moment's day differs between two time zones


@dataclass(frozen=True, slots=True)
class ItemFilter:
    statuses: Sequence[Status] = SHOWN  # empty for all
    list: ListName | None = None
    awake_on: date | None = None  # hides what is snoozed past this day
    person: str | None = None  # part of a name or an address
    due_from: date | None = None  # both by `due_day`
    due_by: date | None = None
    agent: str | None = None
    text: str | None = None  # each word starts a word of the title, sentence, subject or people, in any case or accent

    def shelves(self) -> Iterator[tuple[Status, ListName]]:
        return product(
            dict.fromkeys(self.statuses or get_args(Status)), [self.list] if self.list else get_args(ListName)
        )


def get_item(session: Session, item_id: int) -> Item:
    if not 0 < item_id < 2**63 or not (item := session.get(Item, item_id)):
        raise StoreError(f"there is no item {item_id}. See `smart-todo list --all` for the ids")
    return item


def item_by_uid(session: Session, uid: str) -> Item | None:
    return session.scalar(select(Item).where(Item.uid == uid))


def find_items(
    session: Session,
    where: ItemFilter,
    *,
    order: Order = "due",
    limit: int | None = None,
    offset: int = 0,
    evidence: bool = False,
) -> Iterator[Item]:
    """The matching items, loaded in batches. With `evidence`, that and its messages are loaded too."""
    end = None if limit is None else offset + limit
    backwards = order in ("newest", "changed")
    column = {"due": Item.due_order, "changed": Item.changed_at}.get(order, Item.mentioned_at)
    keys: list[Any] = [Item.list, column, Item.id] if order == "due" else [column, Item.id]
    query = _filtered(select(*keys), where).order_by(*(k.desc() if backwards else k for k in keys)).limit(end)
    # Each status and list is one ordered run of an index, so a page costs the same however much is stored.
    shelves = [(Item.status == status) & (Item.list == name) for status, name in where.shelves()]
    runs = [session.execute(query.where(shelf)).all() for shelf in ([_on_shelves(where)] if where.text else shelves)]
    ids = (row[-1] for row in islice(merge(*runs, key=tuple, reverse=backwards), offset, end))
    load = select(Item).options(selectinload(Item.evidence)) if evidence else select(Item)
    while batch := list(islice(ids, BATCH)):
        items = {item.id: item for item in session.scalars(load.where(Item.id.in_(batch)))}
        yield from (items[item_id] for item_id in batch)


def count_items(session: Session, where: ItemFilter) -> int:
    statuses, names = zip(*where.shelves(), strict=True)
    count = select(func.count(Item.id)).where(_on_shelves(where))
    if where.text or _conditions(replace(where, awake_on=None)):
        return session.scalar(_filtered(count, where)) or 0
    # Triggers keep these totals, which spares counting every row for a heading.
    totals = select(func.sum(_COUNTS.c.total)).where(_COUNTS.c.status.in_(statuses), _COUNTS.c.list.in_(names))
    snoozed = session.scalar(count.where(Item.snoozed_until > where.awake_on)) if where.awake_on else 0
    return int(session.scalar(totals) or 0) - (snoozed or 0)


def conversation(session: Session, item: Item, limit: int = 200) -> list[StoredMessage]:
    """The messages of the item's thread in date order: the latest `limit`, and all that are evidence."""
    if item.thread_id is None:
        return []
    latest = select(StoredMessage).where(StoredMessage.thread_id == item.thread_id)
    messages = {*session.scalars(latest.order_by(StoredMessage.sent_at.desc()).limit(limit))}
    messages.update(evidence.message for evidence in item.evidence)
    return sorted(messages, key=lambda message: (message.sent_at, message.id))


def matching(query: Select[Any], where: ItemFilter) -> Select[Any]:
    return _filtered(query.where(_on_shelves(where)), where)


def _on_shelves(where: ItemFilter) -> ColumnElement[bool]:
    statuses, names = zip(*where.shelves(), strict=True)
    # A search must go by its matches, and the planner can use no index for an expression.
    status = Item.status.concat("") if where.text else Item.status
    return status.in_(set(statuses)) & Item.list.in_(set(names))


def _filtered(query: Select[Any], where: ItemFilter) -> Select[Any]:
    if words := (where.text or "").replace('"', '""').replace("\0", " ").split()[:MAX_WORDS]:
        starts = " ".join(f'"{word}"*' for word in words)  # Quoted, so that no word is taken for an operator.
        query = query.join_from(Item, _WORDS, _WORDS.c.rowid == Item.id).where(_WORDS.c.words.match(starts))
    return query.where(*_conditions(where))


def _conditions(where: ItemFilter) -> list[ColumnElement[bool]]:
    conditions: list[ColumnElement[bool]] = []
    if where.awake_on:
        conditions.append(awake(where.awake_on))
    if where.due_from or where.due_by:
        conditions.append(due_between(where.due_from or date.min, where.due_by or date.max))
    if where.agent:
        conditions.append(Item.agent == where.agent)
    if where.person:
        conditions.append(_among_people(where.person))
    return conditions


def awake(on: date) -> ColumnElement[bool]:
    return or_(Item.snoozed_until.is_(None), Item.snoozed_until <= on)


def due_between(first: date, last: date) -> ColumnElement[bool]:
    """The index goes by the sender's day, so it only narrows the search for the user's."""
    low, high = max(first, date.min + _ZONE_SPREAD) - _ZONE_SPREAD, min(last, date.max - _ZONE_SPREAD) + _ZONE_SPREAD
    near = Item.due_order.between(low.isoformat(), f"{high.isoformat()}U")  # "U" is after any "T" and time.
    day = case((func.instr(Item.due_order, "T") > 0, func.due_day(Item.due_order)), else_=Item.due_order)
    return near & day.between(first.isoformat(), last.isoformat())


def holds(field: Any, text: str) -> ColumnElement[bool]:
    return func.instr(func.fold(field), fold(text)) > 0


def _among_people(text: str) -> ColumnElement[bool]:
    # SQLite by itself rules out nearly all that is plain ASCII, which spares taking the JSON apart and folding it.
    accented = func.length(Item.people) < func.length(cast(Item.people, LargeBinary))
    likely = func.instr(func.lower(Item.people), json.dumps(fold(text))[1:-1]) > 0
    parts = func.json_tree(Item.people).table_valued("atom")
    return (likely | accented) & exists().select_from(parts).where(parts.c.atom.is_not(None), holds(parts.c.atom, text))
