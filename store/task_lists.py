"""What was last seen on each task list, and which items belong there."""

from collections.abc import Collection
from datetime import date
from typing import Any

from sqlalchemy import ForeignKey, delete, exists, func, or_, select, update
from sqlalchemy.orm import Mapped, Session, mapped_column, relationship

from store.items import due_between
from store.models import SHOWN, Base, Item, ListName


class ListState(Base):
    __tablename__ = "task_lists"

    name: Mapped[str] = mapped_column(primary_key=True)  # such as "caldav/mine"
    origin: Mapped[str]  # the settings that led to `address`
    address: Mapped[str]
    cursor: Mapped[str | None]


class Link(Base):
    """An item's task on one list."""

    __tablename__ = "task_links"

    list_name: Mapped[str] = mapped_column(ForeignKey("task_lists.name"), primary_key=True)
    item_id: Mapped[int] = mapped_column(ForeignKey("items.id"), primary_key=True)
    uid: Mapped[str]  # written into the task, which is recognised by it if the reply to its creation is lost
    ref: Mapped[str | None]  # the server's name for the task; None while the task does not exist
    version: Mapped[str | None]
    seen: Mapped[dict[str, Any]]  # the task's fields, which are the base of the next merge
    sending: Mapped[dict[str, Any] | None]  # a write whose outcome is not known

    item: Mapped[Item] = relationship(lazy="joined", innerjoin=True)


def list_state(session: Session, name: str) -> ListState | None:
    return session.get(ListState, name)


def bind_list(session: Session, name: str, origin: str, address: str) -> ListState:
    """Record where a list is. What was seen at another address says nothing about this one."""
    session.execute(delete(ListState).where(ListState.name == name, ListState.address != address))
    return session.merge(ListState(name=name, origin=origin, address=address))


def move_cursor(session: Session, name: str, cursor: str | None) -> None:
    session.execute(update(ListState).where(ListState.name == name).values(cursor=cursor))


def forget_lists(session: Session) -> None:
    session.execute(delete(ListState))


def links(session: Session, name: str) -> list[Link]:
    return list(session.scalars(select(Link).where(Link.list_name == name)))


def versions(session: Session, name: str) -> dict[str, str | None]:
    """The version last seen of each task that exists, by ref."""
    rows = session.execute(select(Link.ref, Link.version).where(Link.list_name == name))
    return {ref: version for ref, version in rows if ref}


def link_of(session: Session, name: str, item_id: int) -> Link | None:
    return session.get(Link, (name, item_id))


def add_link(session: Session, name: str, item: Item, uid: str, seen: dict[str, Any]) -> Link:
    link = Link(list_name=name, item=item, uid=uid, seen=seen)
    session.add(link)
    # Being synced is no change to the item, so it keeps its place among the recently changed.
    session.execute(update(Item).where(Item.id == item.id).values(synced=True, changed_at=Item.changed_at))
    return link


def unsent_ids(
    session: Session, name: str, which: ListName, today: date, only_accepted: bool, accounts: Collection[str] | None
) -> list[int]:
    """The items that belong on the list and were never sent there."""
    query = select(Item.id).where(
        Item.status.in_(["accepted"] if only_accepted else SHOWN),
        Item.list == which,
        or_(~Item.first_import, Item.status == "accepted", Item.synced, due_between(today, date.max)),
        ~exists().where(Link.list_name == name, Link.item_id == Item.id),
    )
    if accounts is not None:
        names = func.json_each(Item.accounts).table_valued("value")
        typed = Item.kind.is_(None) & (func.json_array_length(Item.accounts) == 0)
        query = query.where(typed | exists().select_from(names).where(names.c.value.in_(accounts)))
    return list(session.scalars(query.order_by(Item.id)))
