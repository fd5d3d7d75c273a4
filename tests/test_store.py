"""The database file, and the commands that need no models."""

import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import date, timedelta

import pytest

from daemon.dates import day_first, today
from store import database as database_module
from store.database import Database
from store.errors import StoreError
from store.health import Target, record_fault
from store.items import ItemFilter, count_items, find_items, get_item
from store.models import Item, due_day
from store.task_lists import unsent_ids
from tests import task_lists
from tests.builders import store_item

live_in = task_lists.live_in

JOSE = [{"name": "José Ñúñez", "address": "jn@example.com"}]


def sql(path, statement):
    with closing(sqlite3.connect(path, isolation_level=None)) as connection:
        return connection.execute(statement).fetchall()


def test_the_file_is_private_and_has_a_view(database):
    store_item(database, people=JOSE)
    assert {file.stat().st_mode & 0o777 for file in database.path.parent.iterdir()} == {0o600}
    assert sql(database.path, "PRAGMA journal_mode") == [("wal",)]
    assert sql(database.path, "SELECT id, list, people FROM todos") == [(1, "mine", "José Ñúñez")]


def test_ids_are_never_reused_and_counts_follow_every_change(database):
    store_item(database), store_item(database)
    with database.write() as session:
        session.delete(get_item(session, 2))
        get_item(session, 1).list = "waiting"
    assert store_item(database, snoozed_until=today() + timedelta(1)).id == 3
    with database.read() as session:
        filters = ItemFilter(), ItemFilter(list="mine"), ItemFilter(list="mine", awake_on=today())
        assert [count_items(session, where) for where in filters] == [2, 1, 0]


def test_unusable_files_are_explained_and_left_alone(cli, database, tmp_path):
    (tmp_path / "notes.txt").write_text("Not a database. " * 100)
    assert "no SQLite file" in cli.error("list", "--db", tmp_path / "notes.txt")
    assert "cannot create" in cli.error("list", "--db", tmp_path)
    sql(tmp_path / "other.db", "CREATE TABLE recipes (name)")
    assert "another program" in cli.error("list", "--db", tmp_path / "other.db")
    assert sql(tmp_path / "other.db", "SELECT name FROM sqlite_master") == [("recipes",)]
    sql(database.path, "UPDATE alembic_version SET version_num = '9999'")
    assert "newer smart-todo" in cli.error("list")


def test_a_locked_or_full_database_is_explained(database, monkeypatch):
    monkeypatch.setattr(database_module, "BUSY_SECONDS", 0.05)
    with Database(database.path) as other, database.write(), pytest.raises(StoreError, match="locked"):
        store_item(other)
    with pytest.raises(StoreError, match="disk is full"), database.write() as session:
        session.connection().exec_driver_sql("PRAGMA max_page_count = 1")
        session.connection().exec_driver_sql("INSERT INTO own_names VALUES (hex(zeroblob(100000)))")


def test_processes_may_create_the_database_at_once(cli):
    with ThreadPoolExecutor() as pool:
        assert list(pool.map(cli.json, ["list"] * 3)) == [[], [], []]


def test_review_commands(cli, database):
    store_item(database), store_item(database)
    assert [item["status"] for item in cli.json("accept", 1, 2)] == ["accepted", "accepted"]
    assert "no item 9" in cli.error("done", 1, 9)
    assert cli.json("dismiss", 2, "--not-a-task")[0]["dismiss_reason"] == "not a task"
    assert cli.json("snooze", 1, "tomorrow")[0]["snoozed_until"] == str(today() + timedelta(1))
    assert cli.json("list") == []
    assert [item["status"] for item in cli.json("list", "--all")] == ["accepted", "dismissed"]
    assert "after today" in cli.error("snooze", 1, "2020-01-01")
    assert "Reopen it first" in cli.error("snooze", 2)
    cli("reopen", 1, 2)
    assert cli.json("done", 2)[0]["status"] == "done"
    assert [item["id"] for item in cli.json("list")] == [1]


def test_edit(cli, database):
    store_item(database, due="2027-01-08", due_text="Friday")
    (item,) = cli.json("edit", 1, "--title", " Ring\nZoë ", "--due", "2027-03-04", "--agent", "CALL")
    assert (item["title"], item["due"], item["due_text"], item["agent"]) == ("Ring Zoë", "2027-03-04", None, "call")
    berlin = {"TZ": "CET-1CEST,M3.5.0,M10.5.0/3"}
    assert cli.json("edit", 1, "--due", "2027-07-01 15:00", env=berlin)[0]["due"] == "2027-07-01T15:00:00+02:00"
    assert cli.json("edit", 1, "--due", "none")[0]["due"] is None
    assert "not a date" in cli.error("edit", 1, "--due", "2027-02-30")
    assert "not a date" in cli.error("edit", 1, "--due", "9999-12-31T23:59-12:00")
    assert "a title needs" in cli.error("edit", 1, "--title", " ")
    assert "no agent" in cli.error("edit", 1, "--agent", "butler")


@pytest.mark.parametrize(
    ("options", "ids"),
    [
        ([], [3, 1, 2]),
        (["--list", "waiting"], [2]),
        (["--status", "unsure,done"], [4]),
        (["--person", "NUNEZ"], [2]),
        (["--due", "2027-03-04"], [3]),
        (["--agent", "call"], [3]),
        (["100%", "cafe"], [1]),
        (["sal", "JOSE", "jn@example.com"], [2]),
        (["address"], []),
        (['bill" OR "sales'], []),
    ],
)
def test_list_filters(cli, database, options, ids):
    store_item(database, "Pay 100% of the Café bill", due="2027-03-05")
    store_item(database, list="waiting", people=JOSE)
    store_item(database, agent="call", due="2027-03-04T23:00:00-08:00")
    store_item(database, status="unsure")
    assert [item["id"] for item in cli.json("list", *options, env={"TZ": "PST8"})] == ids


@pytest.mark.parametrize(
    ("name", "due", "day"),
    [
        ("CET-1", "2027-03-04T17:00:00-08:00", "2027-03-05"),
        ("PST8", "2027-03-04T08:00:00+09:00", "2027-03-03"),
        ("KIR-14", "2027-03-04T23:30:00-12:00", "2027-03-06"),
        ("PST8", "2027-03-04", "2027-03-04"),
    ],
)
def test_a_deadline_with_a_time_falls_on_the_users_own_day(database, live_in, name, due, day):
    live_in(name)
    store_item(database, due=due, first_import=True), store_item(database, first_import=True)
    day = date.fromisoformat(day)
    assert due_day(due) == day
    with database.read() as session:
        for on, expected in ((day - timedelta(1), [0, 1, 1]), (day, [1, 1, 1]), (day + timedelta(1), [1, 0, 0])):
            counts = [count_items(session, where) for where in (ItemFilter(due_by=on), ItemFilter(due_from=on))]
            assert [*counts, len(unsent_ids(session, "caldav/mine", "mine", on, False, None))] == expected
        assert count_items(session, ItemFilter(due_from=date.min, due_by=date.max)) == 1


@pytest.mark.parametrize(
    ("text", "ids"), [("NUNEZ", [1]), ("ölaf", [2]), ('"o" b\\', [2]), ("@EXAMPLE", [1, 2]), ("name", []), ("李", [])]
)
def test_a_person_is_found_by_any_part_of_a_name_or_address(database, text, ids):
    store_item(database, people=JOSE)
    store_item(database, people=[{"name": 'Olaf "O" B\\c', "address": "ob@example.com"}])
    with database.read() as session:
        assert [item.id for item in find_items(session, ItemFilter(person=text))] == ids


def test_a_search_follows_edits_and_covers_a_database_from_before_its_index(cli, database):
    store_item(database, "Feed the heron"), store_item(database, "Feed the otter")
    for statement in (
        *(f"DROP TRIGGER index_{change}_item" for change in ("new", "changed", "deleted")),
        "DROP TABLE item_words",
        "ALTER TABLE items DROP COLUMN words",
        "ALTER TABLE items DROP COLUMN done_at",
        "UPDATE alembic_version SET version_num = '0004'",
    ):
        sql(database.path, statement)
    cli("edit", 1, "--title", "Wash the heron")
    assert [[item["id"] for item in cli.json("list", word)] for word in ("feed", "wash")] == [[2], [1]]


def test_a_search_does_no_work_for_items_that_do_not_match(database):
    def steps():
        taken = []
        with database.read() as session:
            session.connection().connection.set_progress_handler(lambda: taken.append(1), 1)
            assert len(list(find_items(session, ItemFilter(text="heron"), order="newest", limit=25))) == 1
            assert count_items(session, ItemFilter(text="heron")) == 1
        return len(taken)

    store_item(database, "Feed the heron")
    few = steps()
    with database.write() as session:
        session.add_all(Item(title="Feed the otter", list="mine", status="suggested") for _ in range(1000))
    assert steps() < few + 1000


def test_odd_paths_give_one_line(cli, database, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    cli("export", "~no-such-user.csv")
    assert cli.json("list", "--db", "~no-such-user.db") == []
    assert {"~no-such-user.csv", "~no-such-user.db"} <= {file.name for file in tmp_path.iterdir()}
    assert "too long" in cli.error("export", "x" * 300 + ".csv")


def test_words_that_gave_no_date_do_not_pass_for_one(cli, database):
    store_item(database, due_text="tomorrow")
    assert "“tomorrow”" in cli("list").stdout


def test_the_table_is_paged_and_shows_mail_as_text(cli, database):
    for n in range(30):
        store_item(database, f"Job {n} [bold]:smile: \x1b[2J")
    first, second = cli("list").stdout, cli("list", "--page", 2).stdout
    assert "Job 24 [bold]:smile: \ufffd[2J" in first
    assert ("Job 25" in first, "Job 25" in second, "--page 2" in first) == (False, True, True)
    assert len(cli.json("list")) == 30


@pytest.mark.parametrize(
    ("locale", "setting", "expected"),
    [("en_GB.UTF-8", None, True), ("en_US.UTF-8", None, False), ("C", None, False), ("C", "day-first", True)],
)
def test_the_order_of_day_and_month(monkeypatch, locale, setting, expected):
    monkeypatch.setenv("LC_ALL", locale)
    assert day_first(setting) is expected


def test_a_terminal_in_another_encoding_gets_no_traceback(cli, database):
    store_item(database, "Ring Zoë")
    assert "Ring Zo?" in cli("list", env={"PYTHONIOENCODING": "ascii"}).stdout
    assert "encoding" in cli.error("dismiss", 1, "--reason", "caf\udce9")


def test_a_broken_account_shows_above_the_list(cli, database):
    with database.write() as session:
        record_fault(session, Target("account", "work"), "the password was refused", needs_user=True)
    assert "account work: the password was refused" in cli("list").stderr
