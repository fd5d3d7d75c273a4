"""Senders, domains, lists and folders whose mail is not read."""

import json
from collections import defaultdict
from collections.abc import Collection
from typing import Literal, NamedTuple

from sqlalchemy import String, delete, func, select
from sqlalchemy.orm import Mapped, Session, mapped_column, selectinload

from store.models import Base, Evidence, Item, Location, State, StoredMessage

MuteKind = Literal["sender", "domain", "list", "folder"]


class Mute(NamedTuple):
    kind: MuteKind
    name: str  # in lower case

    def __str__(self) -> str:
        return f"{self.kind} {self.name}"


class Origin(NamedTuple):
    """As much of a message as a mute looks at."""

    sender: str
    list_id: str | None
    mine: bool
    folders: tuple[str, ...]


class _Row(Base):
    __tablename__ = "mutes"

    kind: Mapped[MuteKind] = mapped_column(String, primary_key=True)
    name: Mapped[str] = mapped_column(primary_key=True)


def all_mutes(session: Session) -> set[Mute]:
    return {Mute(kind, name) for kind, name in session.execute(select(_Row.kind, _Row.name))}


def add_mute(session: Session, mute: Mute) -> None:
    session.merge(_Row(kind=mute.kind, name=mute.name))


def remove_mute(session: Session, mute: Mute) -> None:
    session.execute(delete(_Row).where(_Row.kind == mute.kind, _Row.name == mute.name))


def suggestions_by_origin(session: Session) -> dict[Origin, list[int]]:
    """The ids of suggested items, by the message that first mentions them."""
    folders = select(func.json_group_array(Location.folder)).where(Location.message_pk == StoredMessage.id)
    origin = (StoredMessage.sender["address"].as_string(), StoredMessage.list_id, StoredMessage.mine)
    query = select(Item.id, *origin, folders.scalar_subquery()).join(Item.evidence).join(Evidence.message)
    rows = session.connection().execute(query.where(Item.status == "suggested", Evidence.position == 0))
    found = defaultdict(list)
    for item_id, sender, list_id, mine, names in rows.all():
        found[Origin(sender, list_id, mine, tuple(json.loads(names)))].append(item_id)
    return found


def unread_messages(session: Session, state: State, causes: Collection[str] = ()) -> list[StoredMessage]:
    """Those in that state, for one of the causes if any are given, that the models have not read."""
    query = select(StoredMessage).where(StoredMessage.state == state, StoredMessage.reading.is_(None))
    if causes:
        query = query.where(StoredMessage.cause.in_(causes))
    return list(session.scalars(query.options(selectinload(StoredMessage.locations))))
