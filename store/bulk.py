"""Reading many items at once. Plain rows load several times faster than the ORM's objects."""

from collections import defaultdict, namedtuple
from collections.abc import Iterator, Sequence
from typing import Any, cast

from sqlalchemy import select
from sqlalchemy.orm import Bundle, Session

from store.items import BATCH, ItemFilter, matching
from store.models import Evidence, Item, StoredMessage

_COLUMNS = [column for column in Item.__table__.c if column.name != "touched"]
_Copy = namedtuple("_Copy", [*(column.name for column in _COLUMNS), "evidence"])  # type: ignore[misc]


def item_copies(session: Session, where: ItemFilter, *, evidence: bool) -> Iterator[Item]:
    """Read-only stand-ins for the items, oldest first. Of a message they hold the id, sender, date and subject."""
    query = matching(select(*_COLUMNS), where).order_by(Item.mentioned_at, Item.id)
    for rows in session.connection().execute(query).partitions(BATCH):
        cited = _evidence(session, [row.id for row in rows] if evidence else [])
        yield from (cast(Item, _Copy._make((*row, cited[row.id]))) for row in rows)


def _evidence(session: Session, item_ids: Sequence[int]) -> dict[int, list[Any]]:
    heading = (StoredMessage.message_id, StoredMessage.sender, StoredMessage.date, StoredMessage.subject)
    message: Bundle[Any] = Bundle("message", *heading)
    query = select(Evidence.item_id, Evidence.role, Evidence.sentence, Evidence.helpful, message)
    query = query.join(Evidence.message).where(Evidence.item_id.in_(item_ids)).order_by(Evidence.position)
    found = defaultdict(list)
    for row in session.execute(query).all():
        found[row.item_id].append(row)
    return found
