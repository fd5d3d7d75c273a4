"""Which mail has been seen, how far each folder is read, and whom the user has written to."""

from collections.abc import Collection, Iterable
from datetime import date

from sqlalchemy import ColumnElement, delete, select, update
from sqlalchemy.dialects.sqlite import insert
from sqlalchemy.orm import Mapped, Session, mapped_column, selectinload

from store.items import MAX_WORDS, holds
from store.models import Base, Location, StoredMessage


class Import(Base):
    __tablename__ = "imports"

    account: Mapped[str] = mapped_column(primary_key=True)
    since: Mapped[date]  # where the account's history starts
    finished: Mapped[bool]


class Cursor(Base):
    __tablename__ = "cursors"

    account: Mapped[str] = mapped_column(primary_key=True)
    folder: Mapped[str] = mapped_column(primary_key=True)
    cursor: Mapped[str]


class Correspondent(Base):
    __tablename__ = "correspondents"

    address: Mapped[str] = mapped_column(primary_key=True)


class OwnName(Base):
    __tablename__ = "own_names"

    name: Mapped[str] = mapped_column(primary_key=True)


def get_import(session: Session, account: str) -> Import | None:
    return session.get(Import, account)


def start_import(session: Session, account: str, since: date) -> Import:
    """Have every folder of the account listed afresh from that day."""
    session.execute(delete(Cursor).where(Cursor.account == account))
    return session.merge(Import(account=account, since=since, finished=False))


def finish_import(session: Session, account: str) -> None:
    session.execute(update(Import).where(Import.account == account).values(finished=True))


def cursors(session: Session, account: str) -> dict[str, str]:
    return {row.folder: row.cursor for row in session.scalars(select(Cursor).where(Cursor.account == account))}


def save_cursor(session: Session, account: str, folder: str, cursor: str) -> None:
    session.merge(Cursor(account=account, folder=folder, cursor=cursor))


def known_refs(session: Session, account: str, folder: str, refs: Collection[str]) -> dict[str, list[str]]:
    """Those of the refs that were seen before, each with the addresses that then counted as the user's."""
    query = select(Location.ref, StoredMessage.me).join_from(Location, StoredMessage).where(_at(account, folder, refs))
    return {row.ref: row.me for row in session.execute(query)}


def forget_refs(session: Session, account: str, folder: str, refs: Collection[str]) -> None:
    session.execute(delete(Location).where(_at(account, folder, refs)))


def _at(account: str, folder: str, refs: Collection[str]) -> ColumnElement[bool]:
    return (Location.account == account) & (Location.folder == folder) & Location.ref.in_(refs)


def known_accounts(session: Session) -> list[str]:
    return list(session.scalars(select(Location.account).distinct()))


def known_folders(session: Session, account: str | None = None) -> list[str]:
    """Of that account, or of all."""
    query = select(Location.folder).distinct()
    return list(session.scalars(query if account is None else query.where(Location.account == account)))


def by_fingerprint(session: Session, fingerprints: Collection[str]) -> dict[str, StoredMessage]:
    query = select(StoredMessage).where(StoredMessage.fingerprint.in_(fingerprints))
    return {row.fingerprint: row for row in session.scalars(query.options(selectinload(StoredMessage.locations)))}


def by_message_id(session: Session, message_id: str, limit: int) -> list[StoredMessage]:
    return _latest(session, [StoredMessage.message_id == message_id], limit)


def by_subject(session: Session, words: str, limit: int) -> list[StoredMessage]:
    """The latest messages whose subject holds each word, whatever the case and accents."""
    return _latest(session, [holds(StoredMessage.subject, word) for word in words.split()[:MAX_WORDS]], limit)


def _latest(session: Session, conditions: list[ColumnElement[bool]], limit: int) -> list[StoredMessage]:
    return list(
        session.scalars(select(StoredMessage).where(*conditions).order_by(StoredMessage.sent_at.desc()).limit(limit))
    )


def add_correspondents(session: Session, addresses: Collection[str]) -> set[str]:
    """Record the addresses, and return those that are new."""
    if not addresses:
        return set()
    rows = [{"address": address} for address in addresses]
    return set(session.scalars(insert(Correspondent).on_conflict_do_nothing().returning(Correspondent.address), rows))


def correspondents_among(session: Session, addresses: Collection[str]) -> set[str]:
    return set(session.scalars(select(Correspondent.address).where(Correspondent.address.in_(addresses))))


def add_own_names(session: Session, names: Iterable[str]) -> None:
    for name in names:
        session.merge(OwnName(name=name))


def own_names(session: Session) -> set[str]:
    return set(session.scalars(select(OwnName.name)))
