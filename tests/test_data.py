"""Export, retention and purge."""

import csv
import json
import subprocess
from datetime import timedelta

import pytest
from icalendar import Calendar

from daemon.item_json import item_json
from daemon.pipeline.read import read_source
from store import task_lists
from store.items import get_item
from store.models import now
from tests.builders import ME, mail, reply, save, store_item
from tests.scripted import ARCHIVE, INBOX, SENT, Account, ScriptedWorker, items, summary
from tests.told import item_from

SECRET = "The vault is behind the aardvark."
ASK = "Please send the report."


def on_disk(database):
    """Read in another process: closing a file here would drop this process's locks on it."""
    files = database.path.parent.glob(f"{database.path.name}*")
    return subprocess.run(["cat", *files], capture_output=True, check=True).stdout


def poll(account, database, keep_days=90, worker=None):
    read_source(account, account, database, worker or ScriptedWorker(), keep_text_days=keep_days)


def age(database, days):
    with database.write() as session:
        for item in items(database):
            get_item(session, item.id).changed_at = now() - timedelta(days=days)


def test_each_format_is_read_back_and_is_private(cli, database, tmp_path):
    title = 'Send "Zoë", the C:\\Notes; plan'
    store_item(database, title, due="2027-03-04", people=[{"name": "李", "address": "li@example.org"}])
    store_item(database, "Hidden", status="unsure")
    for name in ("a.json", "a.CSV", "a.ics"):
        cli("export", tmp_path / name)
        assert (tmp_path / name).stat().st_mode & 0o777 == 0o600
    exported = json.loads((tmp_path / "a.json").read_text())
    assert [item["title"] for item in exported] == [title, "Hidden"]
    assert exported == json.loads(cli("export").stdout) == cli.json("export")
    with (tmp_path / "a.CSV").open(encoding="utf-8-sig", newline="") as file:
        row = next(csv.DictReader(file))
    assert (row["id"], row["title"], row["people"]) == ("1", title, "李 <li@example.org>")
    (todo,) = Calendar.from_ical((tmp_path / "a.ics").read_bytes()).walk("VTODO")
    assert (todo["DUE"].dt.isoformat(), str(todo["SUMMARY"]).startswith('Send "Zoë", the')) == ("2027-03-04", True)


def test_json_holds_all_that_an_item_shows(cli, database):
    ask = mail(f"{ASK} Please send the logo.")
    poll(Account().deliver(ask, reply(ask, "I will send the report.")), database)
    store_item(database, "Typed", snoozed_until=now().date())
    assert cli.json("export") == [item_json(item, evidence=True) for item in items(database)]
    assert cli.json("export", "--list", "waiting") == []


def test_no_cell_becomes_a_formula(cli, database):
    cells = {"=1+1": "'=1+1", "\t@A1": "' @A1", "-2": "'-2", "a;+1": "a;'+1", "a\n=1": "a =1", "a-b": "a-b"}
    for title in cells:
        store_item(database, title)
    rows = csv.DictReader(cli("export", "--format", "csv").stdout.splitlines())
    assert [row["title"] for row in rows] == list(cells.values())


def test_export_refuses_a_wrong_target(cli, database, tmp_path):
    store_item(database)
    assert "cannot tell the format" in cli.error("export", tmp_path / "a.txt")
    assert "not an ordinary file" in cli.error("export", tmp_path, "--format", "csv")
    assert "the database itself" in cli.error("export", database.path, "--format", "csv")
    assert "name the file once" in cli.error("export", tmp_path / "a.csv", "-o", tmp_path / "b.csv")
    assert len(cli.json("list")) == 1


@pytest.mark.parametrize("command", [["export"], ["purge", "--yes"]])
def test_a_mistyped_database_is_not_taken_for_an_empty_one(cli, tmp_path, command):
    assert "no database" in cli.error(*command, "--db", tmp_path / "typo.db")
    assert not (tmp_path / "typo.db").exists()


def test_erased_words_leave_the_search_index(cli, database):
    sentence = "Please send the zebrafish."
    item_from(database, [mail(sentence)], sentence, "Send it")
    assert len(cli.json("list", "zebrafish")) == 1
    cli("done", 1)
    poll(Account(), database, 0)
    assert b"ebrafish" not in on_disk(database)


def test_text_goes_only_when_every_item_has_long_been_closed(cli, database):
    account = Account().deliver(mail(f"{SECRET} {ASK} Please send the logo."))
    poll(account, database)
    for closed, days in ((1, 100), (2, 80)):
        cli("dismiss", closed)
        age(database, days)
        poll(account, database)
        assert b"aardvark" in on_disk(database)
    age(database, 100)
    before = [(item.title, item.status, item.changed_at) for item in items(database)]
    poll(account, database)
    assert b"aardvark" not in on_disk(database) and b"Please send" not in on_disk(database)
    assert [(item.title, item.status, item.changed_at) for item in items(database)] == before


@pytest.mark.parametrize("mail_is_kept", [True, False])
def test_a_dismissed_item_does_not_return_after_its_text_is_erased(cli, database, mail_is_kept):
    ask = mail(f"{ASK} Please send the logo.")
    yes = reply(ask, "I will send the report.")
    account = Account().deliver(ask, yes)
    poll(account, database)
    cli("dismiss", 1)
    cli("done", 2)
    poll(account, database, 0)
    before, worker = summary(database), ScriptedWorker()
    if mail_is_kept:
        account.deliver(ask, folder=ARCHIVE)
    else:
        account.mail[INBOX][0] = account.mail[SENT][0] = b""
    poll(account.deliver(reply(yes, ASK)), database, 0, worker)
    assert summary(database) == before
    assert [len(item.evidence) for item in items(database)] == [3, 1]
    assert [method for method, _ in worker.calls] == ["detect", "follow", "follow"]
    assert b"Please send" not in on_disk(database)


def test_scan_applies_the_setting(cli, database, tmp_path):
    poll(Account().deliver(mail(f"{SECRET} {ASK}")), database)
    cli("done", 1)
    (config := tmp_path / "config.toml").write_text("keep_text_days = 0")
    cli("scan", save(tmp_path / "mail", mail("Away.", auto_submitted="auto-replied")), "--me", ME, "--config", config)
    assert b"aardvark" not in on_disk(database)


def test_purge_asks_and_then_leaves_no_bytes(cli, database):
    ask = mail(f"{SECRET} {ASK}")
    account = Account().deliver(ask, reply(ask, "I will send the same."))
    poll(account, database)
    cli("mute", "noisy.example")
    with database.write() as session:
        task_lists.bind_list(session, "caldav/mine", "origin", "https://cloud.example/list")
    for answer in ("", "n\n"):
        cli("purge", stdin=answer, ok=False)
        assert len(items(database)) == 1
    assert "Erased 1 item and the records of 2 messages" in cli("purge", stdin="y\n").stdout
    assert not [word for word in (b"aardvark", b"report", b"Alice", b"example") if word in on_disk(database)]
    poll(account, database)
    assert [item.id for item in items(database)] == [2]


def test_a_purge_in_the_middle_of_a_poll_is_not_undone_by_it(cli, database):
    class Interrupted(ScriptedWorker):
        def _detect(self, mail):
            cli("purge", "--yes")
            return super()._detect(mail)

    account = Account().deliver(mail(f"{SECRET} {ASK}"))
    poll(account, database, worker=Interrupted())
    assert not items(database) and b"aardvark" not in on_disk(database)
    poll(account, database)
    assert len(items(database)) == 1
