"""What the commands, the terminal review and the page all do to items."""

from collections.abc import Callable, Iterable
from functools import partial

from store import decisions
from store.database import Database
from store.items import get_item
from store.models import Item
from store.undo import Step, addition, recording

type Change = Callable[[Item], None]

not_a_task: Change = partial(decisions.dismiss, reason=decisions.NOT_A_TASK)
wake: Change = partial(decisions.snooze, until=None)


def change_items(database: Database, ids: Iterable[int], change: Change) -> tuple[list[Item], Step]:
    """All of the items change, or none does. The step can undo it."""
    with database.write() as session:
        items = [get_item(session, item_id) for item_id in dict.fromkeys(ids)]
        with recording(items) as step:
            for item in items:
                change(item)
    return items, step


def add_item(database: Database, fields: decisions.Changes) -> tuple[Item, Step]:
    with database.write() as session:
        item = decisions.add(session, **fields)
    return item, addition(item)
