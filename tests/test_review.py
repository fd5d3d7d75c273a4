"""The review in a terminal, `list`'s filters, and shell completion."""

import os
import pty
import select
import subprocess
import termios
from datetime import date, datetime, timedelta, timezone

import pytest

from daemon import paths
from tests.builders import store_item
from tests.conftest import COMMAND
from tests.mail_servers import write_config
from tests.scripted import items


def review(*exchanges):
    """Each exchange is a text to wait for and the keys to press then. Returns all that was drawn."""
    ours, theirs = pty.openpty()
    before, drawn = termios.tcgetattr(theirs), b""
    env = os.environ | {"TERM": "xterm", "LINES": "24"}
    process = subprocess.Popen([*COMMAND, "review"], stdin=theirs, stdout=theirs, stderr=theirs, env=env)
    try:
        for awaited, keys in (*exchanges, ("\x1b[?1049l", "")):
            start = len(drawn)
            while awaited.encode() not in drawn[start:]:
                assert select.select([ours], [], [], 60)[0], drawn[start:]
                drawn += os.read(ours, 1 << 16)
            os.write(ours, keys.encode())
        assert process.wait(60) == 0
        assert termios.tcgetattr(theirs) == before
    finally:
        process.kill()
        os.close(ours)
        os.close(theirs)
    return drawn.decode()


def by_title(database):
    return {item.title: item for item in items(database)}


def test_keys_decide_in_order_and_undo_leaves_no_trace(database):
    for title in "EDCBA":
        store_item(database, title)
    review(("To review 5", "adtx\x1b[3~\x1b[Duq"))
    assert {title: (item.status, item.dismiss_reason, item.touched) for title, item in by_title(database).items()} == {
        "A": ("accepted", None, ["status"]),
        "B": ("done", None, ["status"]),
        "C": ("dismissed", "not a task", ["status"]),
        "D": ("suggested", None, []),
        "E": ("suggested", None, []),
    }


def test_a_selection_is_decided_and_undone_as_one(database):
    for title in "CBA":
        store_item(database, title)
    review(("To review 3", "*xu \x1b[Bj d"), ("Finished 2 items", "q"))
    assert {title: item.status for title, item in by_title(database).items()} == {
        "A": "done",
        "B": "suggested",
        "C": "done",
    }


def test_editing_and_snoozing_and_mail_text_stays_text(database):
    store_item(database, "Call", subject="\x1b]0;owned\x07 [red]x")
    drawn = review(
        ("To review 1", "e"),
        ("Title: Call", " Zoë\r"),
        ("Due (", "blah\r"),
        ("Due (empty for none): blah", "\x152031-03-04\rjj"),
        ("Edited", "s"),
        ("Snooze until", "2031-03-01\r"),
        ("Snoozed 1", "q"),
    )
    (item,) = items(database)
    assert (item.title, item.due, item.snoozed_until) == ("Call Zoë", "2031-03-04", date(2031, 3, 1))
    assert "\x1b]0;" not in drawn and "[red]x" in drawn


def test_review_needs_a_terminal(cli):
    assert "needs a terminal" in cli.error("review")


@pytest.mark.parametrize(
    ("words", "ids"),
    [
        ([], [1, 2]),
        (["--all"], [1, 2, 3, 4]),
        (["--list", "Waiting"], [2]),
        (["--status", "Unsure,suggested"], [1, 2, 3]),
        (["--person", "ZOE"], [1]),
        (["--due", "2031-03-04"], [1]),
        (["--due", "2031-03-03"], []),
        (["--agent", "Call"], [2]),
        (["100%", "resume"], [1]),
        (["--text", "%", "--list", "waiting"], []),
    ],
)
def test_list_filters(cli, database, words, ids):
    zoe = {"name": "Zoë", "address": "z@example.com"}
    store_item(database, "Send the résumé", due="2031-03-04T23:00:00+01:00", people=[zoe], subject="100% final")
    store_item(database, "Ring back", list="waiting", agent="call")
    store_item(database, status="unsure")
    store_item(database, snoozed_until=date.max - timedelta(days=1))
    assert sorted(item["id"] for item in cli.json("list", *words)) == ids


def complete(cli, line):
    words = line.split(" ")
    env = {"_SMART_TODO_COMPLETE": "complete_bash", "COMP_WORDS": line, "COMP_CWORD": str(len(words) - 1)}
    return sorted(cli(env=env).stdout.split())


def test_an_empty_list_says_why(cli, database, maildir):
    assert f"No mail has been read into {database.path}" in cli("list").stderr
    write_config(maildir.settings())
    cli("run", "--once")
    assert cli("list").stderr == "Nothing here.\n"
    store_item(database)
    assert cli("list", "--page", 2).stderr == "There is no page 2.\n"


def test_overdue_goes_by_the_users_day_and_not_the_senders(cli, database):
    soon = datetime.now(timezone(timedelta(hours=-12))) + timedelta(minutes=30)
    store_item(database, "Send the logo", due=soon.isoformat(timespec="seconds"))
    listed = cli("list", env={"TZ": "KIR-14"}).stdout
    assert "Send the logo" in listed and "overdue" not in listed


def test_two_days_to_snooze_until_are_refused(cli, database):
    assert "name the day once" in cli.error("snooze", store_item(database).id, "friday", "--until", "monday")


def test_completion_of_commands_options_and_values(cli):
    assert complete(cli, "smart-todo re") == ["reopen", "resync", "review"]
    assert complete(cli, "smart-todo list --st") == ["--status"]
    assert complete(cli, "smart-todo list --status d") == ["dismissed", "done"]
    assert complete(cli, "smart-todo edit 1 --agent pa") == ["pay-bill-online"]
    assert complete(cli, "smart-todo done ") == []
    assert not paths.database_file().exists()


def test_completion_of_ids_hands_the_shell_no_code(cli, database):
    store_item(database, "Pay $(now) `x` \\\" 'y'")
    store_item(database, status="done")
    assert (complete(cli, "smart-todo done "), complete(cli, "smart-todo reopen ")) == (["1"], ["2"])
    env = {"_SMART_TODO_COMPLETE": "complete_zsh", "_TYPER_COMPLETE_ARGS": "smart-todo done "}
    assert '"1":"Pay now x  y"' in cli(env=env).stdout
