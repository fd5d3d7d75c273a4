"""Items that an `ItemFilter` cannot pick out. Each query reads only as much of an index as it returns."""

from datetime import date
from typing import get_args

from sqlalchemy import select
from sqlalchemy.orm import Session

from store.items import awake
from store.models import OPEN, SHOWN, Item, ListName


def undated_items(session: Session, awake_on: date, limit: int) -> list[Item]:
    """What the user owes with no due date, newest first."""
    ids = select(Item.id).where(Item.status.in_(SHOWN), Item.list == "mine", Item.due_order == "never", awake(awake_on))
    newest = Item.id.desc()
    return list(session.scalars(select(Item).where(Item.id.in_(ids.order_by(newest).limit(limit))).order_by(newest)))


def snoozed_items(session: Session, on: date, limit: int) -> list[Item]:
    """Open items that are hidden on that day, the first to wake first."""
    hidden = select(Item).where(Item.status.in_(OPEN), Item.list.in_(get_args(ListName)), Item.snoozed_until > on)
    return list(session.scalars(hidden.order_by(Item.snoozed_until, Item.id).limit(limit)))
