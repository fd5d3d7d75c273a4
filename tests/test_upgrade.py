"""A store as the release with migration 0005 wrote it.

Item 1 is done and synced, and holds a reminder dated 2040. Item 2 is retitled and synced, 3 is snoozed and 4 was typed.
"""

import shutil
import sqlite3
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path

import pytest

from store.database import Database
from tests.builders import mail
from tests.scripted import Account, items


@pytest.fixture
def released(tmp_path):
    return shutil.copyfile(Path(__file__).with_name("store-0005.db"), tmp_path / "todo.db")


def contents(file):
    """Each column of each table."""
    with closing(sqlite3.connect(file)) as connection:
        columns = connection.execute(
            "SELECT t.name, c.name FROM sqlite_master t, pragma_table_info(t.name) c WHERE t.type = 'table'"
        )
        return {key: connection.execute('SELECT "{1}" FROM {0}'.format(*key)).fetchall() for key in columns.fetchall()}


def test_an_upgrade_changes_no_stored_value(cli, released):
    before = contents(released)
    assert all(before[key] for key in [("task_links", "seen"), ("cursors", "cursor"), ("mutes", "name")])
    exported = sorted(cli.json("export", "--db", released), key=lambda item: item["id"])
    assert [(item["status"], item["title"], len(item["evidence"])) for item in exported] == [
        ("done", "Send the report", 2),
        ("suggested", "Send Zoë the new logo", 2),
        ("suggested", "Send the lease", 1),
        ("accepted", "Water the plants", 0),
    ]
    after = contents(released)
    assert [key for key in before if before[key] != after[key]] == [("alembic_version", "version_num")]
    assert [item["id"] for item in cli.json("list", "zoe", "--db", released)] == [2]


def test_later_mail_joins_the_old_items_or_asks_anew(released):
    def again(thing, year):
        sent = datetime(year, 6, 1, tzinfo=UTC)
        return mail(f"Please send the {thing}.", date=sent, in_reply_to=f"<{thing}@example.com>")

    with Database(released) as database:
        Account(name="home").deliver(again("logo", 2039), again("report", 2039), again("report", 2040)).read(database)
        assert sorted((item.id, item.status, item.title, len(item.evidence)) for item in items(database)) == [
            (1, "done", "Send the report", 3),
            (2, "suggested", "Send Zoë the new logo", 3),
            (3, "suggested", "Send the lease", 1),
            (4, "accepted", "Water the plants", 0),
            (5, "suggested", "Send the report", 1),
        ]
