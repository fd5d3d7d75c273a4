"""The views of a review: which items each holds, and in what sections."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import date, timedelta
from typing import Literal

from sqlalchemy.orm import Session

from daemon.dates import describe_due
from store.items import ItemFilter, Order, count_items, find_items
from store.models import CLOSED, OPEN, Item, due_day
from store.shelves import snoozed_items, undated_items

type Loader = Callable[[Session, int], list[Item]]  # gives at most that many items
_DAY = timedelta(days=1)


@dataclass(frozen=True, slots=True)
class View:
    sections: dict[str, Loader]
    count: Callable[[Session], int] | None = None


def views(on: date) -> dict[str, View]:
    """Every view, as it stands on that day."""
    review = ItemFilter(("suggested",), awake_on=on)
    mine = ItemFilter(list="mine", awake_on=on)
    waiting = ItemFilter(list="waiting", awake_on=on)
    unsure = ItemFilter(("unsure",), awake_on=on)
    return {
        "review": View(
            {name: _loader(replace(review, list=name), "newest") for name in ("mine", "waiting")}, _counter(review)
        ),
        "mine": View(
            {
                "overdue": _loader(replace(mine, due_by=on - _DAY), "due"),
                "today": _loader(replace(mine, due_from=on, due_by=on), "due"),
                "later": _loader(replace(mine, due_from=on + _DAY), "due"),
                "undated": lambda session, limit: undated_items(session, on, limit),
            },
            _counter(mine),
        ),
        "waiting": View({"people": _loader(waiting, "oldest")}, _counter(waiting)),
        "unsure": View({"all": _loader(unsure, "newest")}, _counter(unsure)),
        "snoozed": View(
            {"all": lambda session, limit: snoozed_items(session, on, limit)},
            lambda s: count_items(s, ItemFilter(OPEN)) - count_items(s, ItemFilter(OPEN, awake_on=on)),
        ),
        "done": View({"all": _loader(ItemFilter(CLOSED), "changed")}),
    }


def search_view(words: str) -> View:
    """Matches among all items, whether snoozed, unsure or closed."""
    statuses = {"open": OPEN, "closed": CLOSED}
    return View({name: _loader(ItemFilter(among, text=words), "newest") for name, among in statuses.items()})


def urgency(item: Item, on: date) -> Literal["overdue", "today"] | None:
    if item.status not in OPEN or not item.due or (day := due_day(item.due)) > on:
        return None
    return "today" if day == on else "overdue"


def wakes_label(item: Item, on: date) -> str | None:
    """The day on which the item comes back, if it is still snoozed."""
    until = item.snoozed_until
    return describe_due(until.isoformat(), on) if until and until > on else None


def _loader(where: ItemFilter, order: Order) -> Loader:
    return lambda session, limit: list(find_items(session, where, order=order, limit=limit))


def _counter(where: ItemFilter) -> Callable[[Session], int]:
    return lambda session: count_items(session, where)
