"""Threads: joining them, and loading those that have mail to read."""

from collections.abc import Collection, Sequence
from datetime import timedelta
from itertools import count

from sqlalchemy import ColumnElement, delete, func, select, true, update
from sqlalchemy.orm import Mapped, Session, mapped_column, selectinload

from store.models import Base, Evidence, Item, Location, StoredMessage, now

UNSURE_LIFE = timedelta(days=14)


class ThreadKey(Base):
    """A hash by which later messages find a thread."""

    __tablename__ = "thread_keys"

    key: Mapped[int] = mapped_column(primary_key=True)
    thread_id: Mapped[int] = mapped_column(primary_key=True)


class Joiner:
    """Puts messages into threads, within one write transaction."""

    def __init__(self, session: Session) -> None:
        self._session = session
        highest = (session.scalar(select(func.max(table.thread_id))) or 0 for table in (StoredMessage, Item))
        self._new_ids = count(max(highest) + 1)

    def join(self, message: StoredMessage, offers: Collection[int] = (), seeks: Collection[int] = ()) -> None:
        """Put the message in one thread with all that offered a key that it seeks."""
        # Plain SQL, since this runs for every message, and building the statements would cost more than running them.
        run = self._session.connection().exec_driver_sql
        marks = ", ".join("?" * len(seeks))
        found = set(run(f"SELECT thread_id FROM thread_keys WHERE key IN ({marks})", tuple(seeks)).scalars())
        kept, *others = sorted((found | {message.thread_id}) - {None}) or [next(self._new_ids)]
        message.thread_id = kept
        self._session.add(message)
        if offers:
            run("INSERT OR IGNORE INTO thread_keys VALUES (?, ?)", [(key, kept) for key in offers])
        if others:
            self._merge(kept, others)

    def _merge(self, kept: int, others: list[int]) -> None:
        session = self._session
        for table in (StoredMessage, Item):
            session.execute(update(table).where(table.thread_id.in_(others)).values(thread_id=kept))
        stale = ThreadKey.thread_id.in_(others)
        session.connection().execute(update(ThreadKey).prefix_with("OR IGNORE").where(stale).values(thread_id=kept))
        session.connection().execute(delete(ThreadKey).where(stale))
        for item in thread_items(session, [kept])[kept]:
            reconsider(session, item)


def pending_threads(session: Session, account: str) -> list[tuple[int, int]]:
    """Each thread in which the account has mail to read, with the number of such messages, most recent first."""
    query = select(StoredMessage.thread_id, func.count()).where(
        StoredMessage.state == "pending", StoredMessage.locations.any(Location.account == account)
    )
    rows = session.execute(query.group_by(StoredMessage.thread_id).order_by(func.max(StoredMessage.sent_at).desc()))
    return [(thread_id, size) for thread_id, size in rows]


def thread_messages(session: Session, thread_ids: Collection[int], limit: int) -> dict[int, list[StoredMessage]]:
    """Of each thread, the latest `limit` messages that can give items, and as many older ones that items rest on."""
    latest_first = (StoredMessage.sent_at.desc(), StoredMessage.fingerprint)
    place = func.row_number().over(partition_by=StoredMessage.thread_id, order_by=latest_first).label("place")
    ranked = select(StoredMessage.id, place).where(_readable(thread_ids)).subquery()
    evidence = selectinload(StoredMessage.evidence).undefer(Evidence.done_at).lazyload(Evidence.message)
    query = select(StoredMessage).options(selectinload(StoredMessage.locations), evidence)
    found: dict[int, list[StoredMessage]] = {thread_id: [] for thread_id in thread_ids}
    for message in session.scalars(
        query.where(StoredMessage.id.in_(select(ranked.c.id).where(ranked.c.place <= limit)))
    ):
        found[message.thread_id].append(message)
    for thread_id, messages in found.items():
        if len(messages) == limit:
            cited = StoredMessage.id.in_(select(Evidence.message_pk).join(Item).where(Item.thread_id == thread_id))
            older = query.where(_readable([thread_id]), cited, StoredMessage.id.not_in([m.id for m in messages]))
            messages += session.scalars(older.order_by(*latest_first).limit(limit))
    return found


def skip_all_but(session: Session, thread_id: int, kept: Sequence[StoredMessage], cause: str) -> int:
    """Give up on the thread's other pending messages, and return how many they were."""
    rest = (_readable([thread_id]), StoredMessage.state == "pending", StoredMessage.id.not_in([m.id for m in kept]))
    query = update(StoredMessage).where(*rest).values(state="skipped", cause=cause)
    return session.connection().execute(query).rowcount


def thread_items(session: Session, thread_ids: Collection[int]) -> dict[int | None, list[Item]]:
    query = select(Item).where(Item.thread_id.in_(thread_ids)).order_by(Item.id)
    found: dict[int | None, list[Item]] = {thread_id: [] for thread_id in thread_ids}
    for item in session.scalars(query.options(selectinload(Item.evidence))):
        found[item.thread_id].append(item)
    return found


def items_from_strangers(session: Session) -> list[Item]:
    return list(session.scalars(select(Item).where(Item.stranger == true())))


def reconsider(session: Session, item: Item) -> None:
    """Have the next poll work out the item's thread again, from what the models already said."""
    cited = StoredMessage.id.in_(select(Evidence.message_pk).where(Evidence.item_id == item.id))
    session.execute(update(StoredMessage).where(cited, StoredMessage.state == "read").values(state="pending"))


def stale_unsure_items(session: Session) -> list[Item]:
    """Unsure items that the user has left alone for too long."""
    query = select(Item).where(Item.status == "unsure", Item.created_at < now() - UNSURE_LIFE)
    return [item for item in session.scalars(query) if not item.touched]


def _readable(thread_ids: Collection[int]) -> ColumnElement[bool]:
    # Written so that the planner goes by the thread, which is small, and never by the state, which is not.
    return StoredMessage.thread_id.in_(thread_ids) & StoredMessage.state.not_in(("skipped", "failed"))
