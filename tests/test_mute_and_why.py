"""Muting, and the explanation of what became of a message."""

import pytest

from daemon.mail.source import Folder
from tests.builders import BOB, SAM, mail, reply, save
from tests.scripted import INBOX, Account, items, summary

ASK = "Please send the report."
NEWS = Folder("INBOX.Lists.Café")


def mailbox():
    account = Account(mail={INBOX: [], NEWS: [], Folder("Sent", sent=True): []})
    noisy = mail(ASK, sender="Ann <Ann+x@mail.noisy.example>", list_id="Dev <dev.lists.example>", subject="Noise")
    account.deliver(noisy, folder=NEWS)
    return account.deliver(mail("Please send the logo.", sender="ann@unnoisy.example"), folder=INBOX)


@pytest.mark.parametrize(
    "words",
    [
        ["Ann <ANN@mail.noisy.example>"],
        ["@Noisy.example"],
        ["--domain", "noisy.example"],
        ["--list", "<Dev.lists.example>"],
        ["--folder", "lists/CAFE\u0301"],
        ["--folder", "Lists"],
    ],
)
def test_muted_mail_is_not_fetched_until_it_is_unmuted(cli, database, words):
    cli("mute", *words)
    account = mailbox()
    account.read(database)
    assert [item.title for item in items(database)] == ["Send the logo"]
    assert len(account.fetched) == 1
    assert "you muted the" in cli("why", "noise").stdout
    assert "1 skipped message" in cli("unmute", *words).stderr
    account.read(database)
    assert {item.title for item in items(database)} == {"Send the logo", "Send the report"}
    assert "`smart-todo dismiss 2`" in cli("mute", *words).stderr


def test_mail_under_two_mutes_waits_for_both(cli, database):
    cli("mute", "noisy.example", "--list", "dev.lists.example")
    assert cli.json("mute") == [
        {"kind": "domain", "name": "noisy.example"},
        {"kind": "list", "name": "dev.lists.example"},
    ]
    account = mailbox()
    account.read(database)
    for name, count in (("dev.lists.example", 1), ("noisy.example", 2)):
        cli("unmute", name)
        account.read(database)
        assert len(items(database)) == count


def test_muting_by_item_leaves_items_and_my_own_promises(cli, database):
    account = Account().deliver(mail(ASK))
    account.read(database)
    done = cli("mute", 1)
    assert "alice@example.com" in done.stdout and "smart-todo dismiss 1" in done.stderr
    cli("mute", "example.org")
    account.deliver(mail("Please send the map.", subject="Map"), mail("I will send the logo.", sender=SAM, to=BOB))
    account.read(database)
    assert {title for _, _, title in summary(database)} == {"Send the report", "Send the logo"}


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["mute", "bob"], "is no domain"),
        (["mute", "--sender", "bob"], "is no address"),
        (["mute", "--folder", "/"], "is no folder"),
        (["mute", "7"], "no item 7"),
        (["unmute", "bob@example.com"], "is not muted"),
        (["unmute"], "say what"),
        (["why", "~5 nothing like it"], "no message"),
        (["why", "x" * 5000], "no message"),
        (["why", "gone.eml"], "does not exist"),
    ],
)
def test_mistakes_are_named(cli, words, cause):
    assert cause in cli.error(*words)


def test_why_finds_a_message_by_id_file_or_subject(cli, database, tmp_path):
    ask = mail(ASK, subject="Résumé \x1b[2J review", message_id="a1@example.org")
    Account().deliver(ask, reply(ask, "The report is delivered.", message_id="a2@example.org")).read(database)
    (file,) = save(tmp_path, ask).iterdir()
    for name in ("<a1@example.org>", "mid:a1%40example.org", file):
        (answer,) = cli.json("why", name)
        assert answer["items"][0]["reason"] == "The models took this for a request, 90% sure. It is on your list."
    text = cli("why", "REVIEW", "resume").stdout
    assert "seems to deliver it" in text and ASK in text and "\x1b" not in text


def test_why_names_each_reason_for_no_suggestion(cli, database, tmp_path):
    cases = {
        "no task was found": mail("Lovely day.", subject="A"),
        "between other people": mail(ASK, subject="B", to=BOB, cc=SAM),
        "skipped: automatic": mail(ASK, subject="C", auto_submitted="auto-replied"),
        "being under 50%": mail("Maybe send the map.", subject="D"),
        "someone you never wrote to": mail("Please wire the money.", subject="E", sender="x@scam.example"),
    }
    Account().deliver(*cases.values()).read(database)
    for reason, message in cases.items():
        assert reason in cli("why", message["Message-ID"].strip()).stdout
    (unseen,) = save(tmp_path, mail(ASK)).iterdir()
    assert cli.json("why", unseen)[0]["state"] == "unseen"
