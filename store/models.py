"""The tables of items and mail. Each change here needs a numbered file in `migrations/versions`."""

import builtins
from datetime import UTC, date, datetime
from typing import Any, ClassVar, Literal, TypedDict
from uuid import uuid4

from sqlalchemy import JSON, Computed, DateTime, Dialect, ForeignKey, String, TypeDecorator, select
from sqlalchemy.orm import DeclarativeBase, Mapped, column_property, mapped_column, relationship

ListName = Literal["mine", "waiting"]
Status = Literal["unsure", "suggested", "accepted", "done", "dismissed", "withdrawn", "expired"]
Role = Literal["mention", "delivered", "moved", "withdrawn", "handed"]
State = Literal["pending", "read", "skipped", "failed"]

SHOWN: tuple[Status, ...] = ("suggested", "accepted")
OPEN: tuple[Status, ...] = ("unsure", *SHOWN)
CLOSED: tuple[Status, ...] = ("done", "dismissed", "withdrawn", "expired")


class Contact(TypedDict):
    name: str
    address: str


class Span(TypedDict):
    name: str
    text: str


def now() -> datetime:
    return datetime.now(UTC)


def local_due(due: str) -> datetime:
    """A time of day is moved into the user's own zone. A bare day is the same everywhere, and gives its midnight."""
    moment = datetime.fromisoformat(due)
    # In the very first and last years, it might not exist in another zone.
    return moment.astimezone() if moment.tzinfo and 1 < moment.year < 9999 else moment


def due_day(due: str) -> date:
    return local_due(due).date()


class Moment(TypeDecorator[datetime]):
    """Stored in UTC, because SQLite keeps no zone."""

    impl = DateTime
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.astimezone(UTC).replace(tzinfo=None)

    def process_result_value(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.replace(tzinfo=UTC)


class Base(DeclarativeBase):
    type_annotation_map: ClassVar[dict[Any, Any]] = {
        datetime: Moment,
        list[str]: JSON,
        list[Contact]: JSON,
        list[Span]: JSON,
        dict[str, Any]: JSON(none_as_null=True),
    }


class StoredMessage(Base):
    """The ledger: one row for each message, however many folders and accounts hold it."""

    __tablename__ = "messages"

    id: Mapped[int] = mapped_column(primary_key=True)
    fingerprint: Mapped[str]
    message_id: Mapped[str | None]
    thread_id: Mapped[int]
    sender: Mapped[Contact] = mapped_column(JSON)
    to: Mapped[list[Contact]] = mapped_column("recipients", default=list)
    cc: Mapped[list[Contact]] = mapped_column(default=list)
    reply_to: Mapped[list[Contact]] = mapped_column(default=list)
    date: Mapped[str]  # ISO, with the sender's offset
    sent_at: Mapped[datetime]
    subject: Mapped[str]
    references: Mapped[list[str]] = mapped_column("ancestors", default=list)  # oldest first
    list_id: Mapped[str | None]
    mine: Mapped[bool] = mapped_column(default=False)  # the user really sent it
    me: Mapped[list[str]] = mapped_column(default=list)  # the user's addresses, as they apply to this message
    first_import: Mapped[bool] = mapped_column(default=False)
    state: Mapped[State] = mapped_column(String, default="pending")
    cause: Mapped[str | None]  # why it was skipped, failed or gave no item
    # These are kept only while the thread has items.
    text: Mapped[str | None]  # the sender's own words
    signature: Mapped[str] = mapped_column(default="")
    links: Mapped[list[str]] = mapped_column(default=list)
    attachments: Mapped[list[str]] = mapped_column(default=list)
    reading: Mapped[dict[str, Any] | None]  # what the models said

    locations: Mapped[list[Location]] = relationship(cascade="all, delete-orphan", passive_deletes=True)
    evidence: Mapped[list[Evidence]] = relationship(viewonly=True)

    @property
    def undated(self) -> bool:
        """It was read and has no date of its own, so `date` is only when it was stored."""
        return bool(self.reading and self.reading.get("undated"))

    def forget_text(self) -> None:
        self.text, self.signature, self.links, self.attachments = None, "", [], []


class Location(Base):
    __tablename__ = "locations"

    account: Mapped[str] = mapped_column(primary_key=True)
    folder: Mapped[str] = mapped_column(primary_key=True)
    ref: Mapped[str] = mapped_column(primary_key=True)
    message_pk: Mapped[int] = mapped_column(ForeignKey("messages.id"))

    @property
    def key(self) -> tuple[str, str, str]:
        return self.account, self.folder, self.ref


class Item(Base):
    """One obligation, however many messages mention it."""

    __tablename__ = "items"

    id: Mapped[int] = mapped_column(primary_key=True)  # never reused
    uid: Mapped[str] = mapped_column(default=lambda: str(uuid4()))
    thread_id: Mapped[int | None]  # None for a typed to-do
    title: Mapped[str]
    status: Mapped[Status] = mapped_column(String)
    dismiss_reason: Mapped[str | None]
    snoozed_until: Mapped[date | None]
    done_at: Mapped[datetime | None]  # while it is closed, mail from after this moment can start the same work anew
    looks_done: Mapped[bool] = mapped_column(default=False)
    due: Mapped[str | None]  # an ISO day, or a date and time with an offset
    due_text: Mapped[str | None]
    due_order: Mapped[str] = mapped_column(Computed("coalesce(due, 'never')"), deferred=True)
    agent: Mapped[str] = mapped_column(default="other")
    arguments: Mapped[builtins.list[Span]] = mapped_column(default=list)
    kind: Mapped[str | None]  # of the first mention: "commitment" or "request"
    base_confidence: Mapped[float] = mapped_column(default=1.0)  # the model's
    confidence: Mapped[float] = mapped_column(default=1.0)  # after what was learned from the user
    sentence: Mapped[str | None]
    message_id: Mapped[str | None]
    subject: Mapped[str | None]
    mentioned_at: Mapped[datetime] = mapped_column(default=now)
    people: Mapped[builtins.list[Contact]] = mapped_column(default=list)  # the other side
    accounts: Mapped[builtins.list[str]] = mapped_column(default=list)
    first_import: Mapped[bool] = mapped_column(default=False)
    stranger: Mapped[bool] = mapped_column(default=False)  # asked by someone whom the user never wrote to
    synced: Mapped[bool] = mapped_column(default=False)  # on a task list, so never deleted by a merge
    touched: Mapped[builtins.list[str]] = mapped_column(default=list)  # fields that the user set; mail leaves them
    created_at: Mapped[datetime] = mapped_column(default=now)
    changed_at: Mapped[datetime] = mapped_column(default=now, onupdate=now)
    evidence: Mapped[builtins.list[Evidence]] = relationship(
        cascade="all, delete-orphan", passive_deletes=True, order_by="Evidence.position"
    )
    # This name hides the built-in from every annotation of the class.
    list: Mapped[ListName] = mapped_column(String)


class Evidence(Base):
    """What one message says about one item."""

    __tablename__ = "evidence"

    id: Mapped[int] = mapped_column(primary_key=True)
    item_id: Mapped[int] = mapped_column(ForeignKey("items.id"))
    message_pk: Mapped[int] = mapped_column(ForeignKey("messages.id"))
    position: Mapped[int]  # in the order of the conversation
    role: Mapped[Role] = mapped_column(String)
    kind: Mapped[str | None]  # of a mention
    sentence: Mapped[str | None]
    helpful: Mapped[list[str]] = mapped_column(default=list)
    done_at: Mapped[datetime | None] = column_property(
        select(Item.done_at).where(Item.id == item_id, Item.status.in_(CLOSED)).scalar_subquery(), deferred=True
    )

    message: Mapped[StoredMessage] = relationship(lazy="joined")
