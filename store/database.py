"""Opening the database, and its transactions."""

import json
import os
import sqlite3
import time
import unicodedata
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import partial
from pathlib import Path
from typing import Self

from sqlalchemy import URL, Connection, create_engine
from sqlalchemy.exc import DBAPIError
from sqlalchemy.orm import Session
lazy from alembic import command
lazy from alembic.config import Config

from store.errors import StoreError
from store.models import due_day

BUSY_SECONDS = 30
MIGRATIONS = Path(__file__).with_name("migrations")
ADVICE = {
    sqlite3.SQLITE_FULL: "cannot grow, because the disk is full. Free some space and try again; nothing was lost",
    sqlite3.SQLITE_IOERR: "cannot be read or written. Check that its disk is working and not full",
    sqlite3.SQLITE_BUSY: "is locked by another program. Close that program and try again",
    sqlite3.SQLITE_CORRUPT: "is damaged. Restore it from a backup, or move it away to start afresh",
    sqlite3.SQLITE_NOTADB: "is damaged or is no SQLite file. Name another with --db, or move it away to start afresh",
    sqlite3.SQLITE_READONLY: "is read-only. Check the permissions of the file and its folder",
    sqlite3.SQLITE_CANTOPEN: "cannot be opened. Check the permissions of the file and its folder",
}


def fold(text: str | None) -> str:
    """Text without case or accents, for searching."""
    text = text or ""
    if text.isascii():
        return text.lower()
    return "".join(c for c in unicodedata.normalize("NFKD", text) if not unicodedata.combining(c)).casefold()


class Database:
    """A database file, created or upgraded on opening. Threads may share it, but not its sessions."""

    def __init__(self, path: Path) -> None:
        self.path = path
        try:
            path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            # Closing any descriptor of an open database would drop this process's locks on it.
            if not path.is_file():
                os.close(os.open(path, os.O_CREAT | os.O_WRONLY, 0o600))
        except OSError as error:
            raise StoreError(f"cannot create the database {path}: {error.strerror}. Name another with --db") from None
        self._engine = create_engine(
            URL.create("sqlite", database=str(path)),
            creator=self._connect,
            json_serializer=partial(json.dumps, ensure_ascii=False),
            hide_parameters=True,  # They hold mail text, and would end up in error texts.
            max_overflow=-1,
        )
        with self.read() as session:
            current = self._is_current(session.connection())
        if not current:
            self._upgrade()

    def read(self) -> AbstractContextManager[Session]:
        """A snapshot, which blocks no writer. Objects that were loaded stay readable afterwards."""
        return self._transaction(write=False)

    def write(self) -> AbstractContextManager[Session]:
        """Commits all or nothing. Takes the write lock at once, so writers queue and cannot deadlock."""
        return self._transaction(write=True)

    def compact(self) -> None:
        """Rewrite the file and empty its log, so that nothing deleted lingers in either."""
        with self._explained(), self._engine.connect() as connection:
            connection.exec_driver_sql("VACUUM")
        self.empty_log()

    def empty_log(self) -> None:
        """The write-ahead log keeps earlier versions of pages, and so text that was deleted since."""
        with self._explained(), self._engine.connect() as connection:
            if connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").scalar():
                raise StoreError(f"the database {self.path} {ADVICE[sqlite3.SQLITE_BUSY]}")

    def close(self) -> None:
        self._engine.dispose()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _connect(self) -> sqlite3.Connection:
        connection = sqlite3.connect(self.path, timeout=BUSY_SECONDS, isolation_level=None, check_same_thread=False)
        connection.executescript("PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON;")
        connection.create_function("fold", 1, fold, deterministic=True)
        connection.create_function("due_day", 1, lambda due: due_day(due).isoformat())
        return connection

    @contextmanager
    def _transaction(self, write: bool) -> Iterator[Session]:
        with self._explained(), Session(self._engine, expire_on_commit=False) as session:
            session.connection().exec_driver_sql("BEGIN IMMEDIATE" if write else "BEGIN")
            yield session
            if write:
                session.commit()

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except DBAPIError as error:
            if advice := ADVICE.get(_code(error)):
                raise StoreError(f"the database {self.path} {advice}") from None
            raise

    def _is_current(self, connection: Connection) -> bool:
        tables = connection.exec_driver_sql("SELECT name FROM sqlite_master WHERE type = 'table'").scalars().all()
        if not tables:
            return False
        if not {"alembic_version", "thread_keys"} <= set(tables):
            raise StoreError(f"the database {self.path} belongs to another program. Name another with --db")
        version: str = connection.exec_driver_sql("SELECT version_num FROM alembic_version").scalar() or ""
        head = max(file.name[:4] for file in (MIGRATIONS / "versions").glob("[0-9]*.py"))
        if version > head:
            raise StoreError(f"the database {self.path} was written by a newer smart-todo. Upgrade this one")
        return version == head

    def _upgrade(self) -> None:
        self._use_wal()
        with self.write() as session:  # Alembic looks at the version again, now under the lock.
            config = Config(attributes={"connection": session.connection()})
            config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
            command.upgrade(config, "head")

    def _use_wal(self) -> None:
        deadline = time.monotonic() + BUSY_SECONDS
        with self._explained(), self._engine.connect() as connection:
            while True:
                try:
                    connection.exec_driver_sql("PRAGMA journal_mode = WAL").close()
                    return
                except DBAPIError as error:  # This one statement does not wait for a lock by itself.
                    if _code(error) != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                        raise
                    time.sleep(0.05)


def _code(error: DBAPIError) -> int:
    """SQLite's primary result code."""
    return getattr(error.orig, "sqlite_errorcode", 0) & 0xFF
