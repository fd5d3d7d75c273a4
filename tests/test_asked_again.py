"""Work that is asked for again after the user marked it done."""

from datetime import timedelta

import pytest

from daemon.pipeline.retention import erase_old_text
from store import decisions, undo
from store.items import get_item
from store.models import now
from tests.builders import mail, reply
from tests.scripted import ARCHIVE, Account, ScriptedWorker, items

ASK = "Please send the report."
HOUR = timedelta(hours=1)


def decide(database, action, item_id=1):
    with database.write() as session:
        action(get_item(session, item_id))


def outline(database):
    return sorted((item.id, item.status, len(item.evidence)) for item in items(database))


def again(ask, words=ASK, hours=1):
    """From the same sender, that many hours from now."""
    return reply(ask, words, sender=str(ask["From"]), to=str(ask["To"]), date=now() + hours * HOUR)


@pytest.fixture
def ask():
    return mail(ASK)


@pytest.fixture
def account(database, ask):
    """Its one request is item 1, which is done."""
    account = Account().deliver(ask)
    account.read(database)
    decide(database, decisions.done)
    return account


def test_a_later_ask_is_a_new_item_that_later_mail_follows(database, account, ask):
    anew = again(ask, "Please send the report by 2027-03-04.")
    assert account.deliver(anew).read(database).suggested == [2]
    yes = reply(anew, "I will send the report.")
    account.deliver(yes, again(yes, "The report is delivered.", 3)).read(database)
    assert outline(database) == [(1, "done", 1), (2, "suggested", 3)]
    assert [(item.id, item.due, item.looks_done) for item in items(database)] == [
        (2, "2027-03-04", True),
        (1, None, False),
    ]


def test_it_is_a_new_item_after_the_old_text_is_erased_too(database, account, ask):
    erase_old_text(database, 0)
    account.deliver(again(ask)).read(database)
    assert outline(database) == [(1, "done", 1), (2, "suggested", 1)]


def test_a_later_promise_is_a_new_item(database, account, ask):
    account.deliver(reply(ask, "I will send the report.", date=now() + HOUR)).read(database)
    assert outline(database) == [(1, "done", 1), (2, "suggested", 1)]


@pytest.mark.parametrize(
    ("words", "hours"), [(ASK, -1), ("Maybe send the report.", 1), (f"The report is delivered. {ASK}", 1)]
)
def test_an_older_reminder_a_doubtful_ask_and_a_delivery_join_the_done_item(database, account, ask, words, hours):
    account.deliver(again(ask, words, hours)).read(database)
    assert [item.status for item in items(database)] == ["done"]


def test_undated_mail_is_not_taken_for_later(database, account, ask):
    reminder = again(ask)
    del reminder["Date"]
    account.deliver(reminder).read(database)
    assert outline(database) == [(1, "done", 2)]


def test_a_reminder_from_a_fast_clock_stays_with_the_item_that_it_joined(database, ask):
    account = Account().deliver(ask, again(ask, hours=48))
    account.read(database)
    decide(database, decisions.done)
    account.deliver(again(ask, hours=24)).read(database)
    assert outline(database) == [(1, "done", 3)]


@pytest.mark.parametrize("actions", [[], [decisions.done], [decisions.reopen, decisions.done]])
def test_neither_a_rescan_nor_marking_it_done_again_changes_the_two(database, account, ask, actions):
    with database.write() as session:
        get_item(session, 1).done_at -= 2 * HOUR
    anew, worker = again(ask, hours=-1), ScriptedWorker()
    account.deliver(anew).read(database)
    for action in actions:
        decide(database, action)
    account.deliver(ask, anew, folder=ARCHIVE).read(database, worker)
    assert (outline(database), worker.calls) == ([(1, "done", 1), (2, "suggested", 1)], [])


def test_a_new_item_that_was_dismissed_does_not_return(database, account, ask):
    account.deliver(again(ask)).read(database)
    decide(database, decisions.dismiss, 2)
    account.deliver(again(ask, hours=2)).read(database)
    assert outline(database) == [(1, "done", 1), (2, "dismissed", 2)]


def test_a_reopened_item_takes_the_ask_itself(database, account, ask):
    decide(database, decisions.reopen)
    account.deliver(again(ask)).read(database)
    assert outline(database) == [(1, "accepted", 2)]


@pytest.mark.parametrize(
    ("action", "expected"),
    [(decisions.dismiss, [(1, "dismissed", 1), (2, "suggested", 2)]), (decisions.reopen, [(1, "accepted", 3)])],
)
def test_the_new_ask_stays_open_whatever_becomes_of_the_old_item(database, account, ask, action, expected):
    account.deliver(again(ask)).read(database)
    decide(database, action)
    account.deliver(again(ask, hours=2)).read(database)
    assert outline(database) == expected


def test_a_done_item_that_was_then_dismissed_does_not_return(database, account, ask):
    decide(database, decisions.dismiss)
    account.deliver(again(ask)).read(database)
    assert outline(database) == [(1, "dismissed", 2)]


def test_undo_brings_back_the_moment(database, account):
    (before,) = items(database)
    with database.write() as session:
        item = get_item(session, 1)
        with undo.recording([item]) as step:
            decisions.reopen(item)
            decisions.done(item)
        undo.undo(session, step)
    assert [item.done_at for item in items(database)] == [before.done_at]
