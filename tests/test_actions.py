"""Prepared actions, as `show` gives them."""

import email
import email.policy
from datetime import UTC, date, datetime, timedelta, timezone
from urllib.parse import parse_qs, unquote, urlsplit

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from icalendar import Calendar

from daemon.actions.job import Job
from daemon.actions.links import real_target
from daemon.actions.phones import find_phones
from daemon.actions.table import ACTIONS, prepare_actions
from nlp.types import AGENTS
from store.models import Evidence, Item, StoredMessage, now
from tests.builders import ALICE, BOB, ME, SAM, mail, reply, store_item
from tests.told import item_from, marked

SIGNATURE = "\n\n-- \nAlice Okafor\nTel: +44 (0)20 7946 0100 ext. 12\nFax: +44 20 7946 0199\nM: +44 7700 900123\n"
MONDAY = datetime(2027, 3, 1, 9, tzinfo=timezone(timedelta(hours=-5)))


@pytest.fixture
def actions(cli, database):
    """The actions of the item that one sentence gives: from Alice, unless other messages are given."""

    def prepare(sentence, title, agent, messages=None, **options):
        item = item_from(database, messages or [mail(sentence + SIGNATURE)], sentence, title, agent, **options)
        return cli.json("show", item.id)[0]["actions"]

    return prepare


def of_kind(actions, kind):
    return [action for action in actions if action["kind"] == kind]


def query(url):
    return {name: value for name, (value,) in parse_qs(urlsplit(url).query, keep_blank_values=True).items()}


def facts(action):
    return {fact["name"]: fact["text"] for fact in action["facts"]}


def read_draft(content):
    return email.message_from_string(content, policy=email.policy.default)


def test_every_agent_has_a_row():
    assert set(ACTIONS) == set(AGENTS)


def test_a_draft_answers_the_latest_message_of_the_thread(actions):
    ask = mail("Could you send me the report?", message_id="a1@example.com")
    yes = reply(ask, "Sure.", message_id="a2@example.org")
    more = reply(yes, "The March one.", message_id="a3@example.com", reply_to="desk@example.com")
    title = "Send the [document sales report] to [contact Alice]"
    draft, link = actions("Could you send me the report?", title, "email", [ask, yes, more])

    assert urlsplit(draft["url"]).path == "desk@example.com"
    assert query(draft["url"]) == {
        "subject": "Re: Sales report",
        "in-reply-to": "<a3@example.com>",
        "references": "<a1@example.com> <a2@example.org> <a3@example.com>",
        "body": "Hi Alice,\r\n\r\nHere is the sales report.\r\n\r\nThanks,\r\nSam\r\n",
    }
    saved = read_draft(draft["file"]["content"])
    assert (saved["To"], saved["In-Reply-To"], saved["X-Unsent"]) == ("desk@example.com", "<a3@example.com>", "1")
    assert "a1@example.com" in link["url"]


@pytest.mark.parametrize(
    ("name", "to", "threaded"),
    [("Bob", "bob@example.com", True), ("Lee", "lee@example.net", False), ("Kim", "", False)],
)
def test_a_draft_goes_to_the_contact_and_never_to_someone_else(actions, name, to, threaded):
    sentence = f"Please send the deck to {name}."
    message = mail(f"{sentence} Lee is at lee@example.net now.", cc=BOB)
    draft = actions(sentence, f"Send the [document deck] to [contact {name}]", "email", [message])[0]
    assert urlsplit(draft["url"]).path == to
    assert ("in-reply-to" in query(draft["url"])) == threaded
    assert bool(draft["warning"]) == (not to)


def test_a_contact_who_is_no_person_is_not_greeted_as_one(actions):
    draft, answer, _ = actions("Please tell our legal team.", "Tell [contact Alice's legal team]", "contact")
    assert (draft["label"], draft["text"].split()[0]) == ("Write to Alice's legal team", "Hi,")
    assert answer["label"] == "Reply to Alice"


def test_a_name_that_fits_two_people_gets_no_address(actions):
    message = mail("Please tell Bob.", cc=f"{BOB}, Bob Marsh <marsh@example.com>")
    assert urlsplit(actions("Please tell Bob.", "Tell [contact Bob]", "contact", [message])[0]["url"]).path == ""


def test_calls_and_texts_use_the_signature(actions):
    calls = of_kind(actions("Please call me.", "Call [contact Alice]", "call"), "call")
    assert [call["url"] for call in calls] == ["tel:+442079460100;ext=12", "tel:+447700900123"]
    texts = of_kind(actions("Please text me.", "Text [contact Alice]", "text-sms"), "sms")
    assert [text["url"] for text in texts] == ["sms:+447700900123"]


def test_a_number_in_the_request_comes_first(actions):
    assert actions("Call me on 555-010-0199.", "Call [contact Alice]", "call")[0]["url"] == "tel:5550100199"
    calls = of_kind(actions("Please ring Dr. Lee on 555-010-0142.", "Ring [contact Dr. Lee]", "call"), "call")
    assert [call["url"] for call in calls] == ["tel:5550100142"]


def test_calling_an_outsider_does_not_ring_the_sender(actions):
    prepared = actions("Please call the dentist.", "Call the [contact dentist]", "call")
    assert not of_kind(prepared, "call")
    assert query(prepared[0]["url"])["q"] == "dentist phone number"


def test_actions_follow_an_edited_title(cli, database):
    message = mail("Please send me the deck.", cc=BOB)
    item = item_from(database, [message], "Please send me the deck.", "Send the [document deck] to [contact Alice]")
    cli("edit", item.id, "--title", "Send the deck to Bob")
    assert urlsplit(cli.json("show", item.id)[0]["actions"][0]["url"]).path == "bob@example.com"
    cli("edit", item.id, "--title", "Send the deck to kim@example.net.")
    assert urlsplit(cli.json("show", item.id)[0]["actions"][0]["url"]).path == "kim@example.net"


@pytest.mark.parametrize(
    ("text", "digits"),
    [
        ("(713) 555-0142 (office) | 713.555.0143 (fax)", ["7135550142"]),
        ("T 020 7946 0100 F 020 7946 0101 M 07700 900123", ["02079460100", "07700900123"]),
        ("713-555-0142 phone\n713-555-0143 fax", ["7135550142"]),
        ("Tél. +33 1 99 00 12 34", ["+33199001234"]),
        ("Houston, TX 77002-1234", []),
        ("Houston, TX 77002 713-555-0142", ["7135550142"]),
        ("713-555-0142 713-555-0143", ["7135550142", "7135550143"]),
        ("Registered in England no. 01234567, VAT 123 4567 89", []),
        ("Since 2027-01-04, © 2019-2027", []),
        ("https://meet.example.com/j/5550100142", []),
    ],
)
def test_phone_numbers_in_signatures(text, digits):
    assert [phone.digits for phone in find_phones(text, need_label=False)] == digits


def test_an_event_is_at_the_time_that_the_sender_meant(actions):
    sentence = "Please book us a review."
    title = "Book a [duration 90 minute] [event review] with [contact Alice] [when Friday at 3pm] in [location Room 4]"
    event = actions(sentence, title, "calendar", [mail(sentence, date=MONDAY)], due="2027-03-02")[0]
    (entry,) = Calendar.from_ical(event["file"]["content"]).events
    assert (entry.start, entry.duration) == (datetime(2027, 3, 5, 20, tzinfo=UTC), timedelta(minutes=90))
    assert entry["LOCATION"] == "Room 4"
    assert "ATTENDEE" not in entry


def test_a_backslash_in_an_event_is_no_line_break(actions):
    event = actions("Please set up a review.", r"Review C:\Notes", "calendar", due="2027-03-02")[0]
    assert r"SUMMARY:Review C:\\Notes" in event["file"]["content"]


def test_an_event_falls_back_on_the_due_day_and_invents_none(actions):
    event = actions("Please set up a demo.", "Set up a [event demo]", "calendar", due="2027-03-02")[0]
    assert Calendar.from_ical(event["file"]["content"]).events[0].start == date(2027, 3, 2)
    assert not of_kind(actions("Please set up a call.", "Set up a [event call]", "calendar"), "event")


@pytest.mark.parametrize(
    ("agent", "title", "words"),
    [
        ("buy", "Buy a [attribute blue] [item sweater] for [contact John]", "blue sweater"),
        ("buy", "Buy [item !evil \\socks&x=1]", "evil socks&x=1"),
        ("find-travel", "Book a train to [destination Leeds] for [contact Priya]", "Book a train to Leeds"),
        ("find-service", "Find a plumber in [location Leeds]", "Find a plumber in Leeds"),
        ("plan-meal", "Cook [meal risotto]", "risotto recipes"),
    ],
)
def test_searches(cli, database, agent, title, words):
    title, arguments = marked(title)
    search = cli.json("show", store_item(database, title, agent=agent, arguments=arguments).id)[0]["actions"][0]
    assert (query(search["url"])["q"], search["host"]) == (words, "duckduckgo.com")


def test_a_promise_to_review_leads_to_what_came_with_the_ask(actions):
    ask = mail("Also at https://docs.example.com@files.example.net/nda", attachments=["image001.png", "NDA.pdf"])
    messages = [ask, reply(ask, "I will read it.")]
    prepared = actions("I will read it.", "Read the [document NDA]", "review", messages, kind="commitment")
    assert [action["label"] for action in prepared[:2]] == [
        "Open the mail with NDA.pdf",
        "Open the link to files.example.net",
    ]
    assert prepared[1]["url"] == "https://files.example.net/nda"


@pytest.mark.parametrize(
    ("url", "target"),
    [
        ("HTTPS://Example.COM:8443/a b?c#d", ("https://example.com:8443/a%20b?c#d", "example.com")),
        ("https://evil.example\\@bank.example/", ("https://evil.example/@bank.example/", "evil.example")),
        ("https://bаnk.example/", ("https://xn--bnk-6cd.example/", "xn--bnk-6cd.example")),
        ("https://bank%2eexample/", None),
        ("javascript:alert(1)", None),
        ("https://[broken/", None),
    ],
)
def test_a_link_shows_its_real_host(url, target):
    assert real_target(url) == target


def test_a_payment_is_summed_up_with_its_source(actions):
    source = "The total is £1,240.50."
    sentence = "Please pay invoice 4471."
    title = "Pay [contact Alice] for [document invoice] [number 4471]"
    payment = actions(sentence, title, "pay-bill-online", [mail(f"{sentence} {source}")], helpful=(source,))[0]
    assert facts(payment).items() >= {"Pay": "Alice", "Amount": "£1,240.50", "Reference": "4471"}.items()
    assert (payment["text"], payment["url"]) == (source, None)
    assert "never written" in payment["warning"]


def test_a_nudge_goes_to_whoever_owes_the_work(actions):
    sentence = "Please send Bob the deck."
    message = mail(sentence, sender=SAM, to=ALICE, cc=BOB, message_id="ask@example.org")
    nudge = actions(sentence, "Send [contact Bob] the deck", "email", [message], due="2020-03-02")[0]
    assert (nudge["kind"], urlsplit(nudge["url"]).path) == ("nudge", "alice@example.com")
    assert query(nudge["url"])["in-reply-to"] == "<ask@example.org>"
    assert sentence in nudge["text"]
    assert "2 March" in nudge["text"]


def test_work_that_looks_done_leads_first_to_the_delivery(actions):
    ask = mail("Please send the deck.", sender=SAM, to=ALICE)
    messages = [ask, reply(ask, "The deck is delivered.", message_id="deck@example.com")]
    prepared = actions("Please send the deck.", "Send the deck", "email", messages)
    assert [action["kind"] for action in prepared] == ["delivery", "nudge", "message"]
    assert "deck@example.com" in prepared[0]["url"]


def test_webmail_users_get_a_link_to_their_provider(cli, database, tmp_path):
    item = item_from(database, [mail("Please call.", message_id="a+b@example.com")], "Please call.", "Call", "call")
    config = tmp_path / "config.toml"
    config.write_text(f'[[accounts]]\nname = "{item.accounts[0]}"\naddresses = ["{ME}"]\nprovider = "gmail"\n')
    link = cli.json("show", item.id, "--config", config)[0]["actions"][-1]
    assert (link["host"], urlsplit(link["url"]).fragment) == ("mail.google.com", "search/rfc822msgid:a%2Bb@example.com")


def test_show_prints_evidence_and_actions_as_plain_text(cli, database, tmp_path):
    sentence = "Please send the report."
    item = item_from(database, [mail(sentence)], sentence, "Send \x1b[2Jthe report", helpful=("It is for March.",))
    shown = cli("show", item.id, "--save", tmp_path / "out").stdout
    for part in ("Alice Okafor asked", sentence, "It is for March.", "Reply to Alice", "mailto:alice@example.com?"):
        assert part in shown
    assert "\x1b" not in shown
    assert read_draft((tmp_path / "out" / f"todo-{item.id}.eml").read_text())["To"] == "alice@example.com"
    assert "there is no item 99" in cli.error("show", 99)


PIECES = ["\r\nBcc: x@evil.example", "&bcc=x", "?", "#", "%0A", ",x@evil.example", "=?utf-8?q?=0Aa?=", "\nEND:VEVENT"]
HOSTILE = st.lists(st.sampled_from([*PIECES, "é李", " ", "\u2028", "\x00", ";", "\\", "a"]), max_size=6).map("".join)


@settings(max_examples=150, derandomize=True, deadline=None, database=None)
@given(text=HOSTILE, agent=st.sampled_from(AGENTS), list_name=st.sampled_from(["mine", "waiting"]))
def test_mail_text_stays_text(text, agent, list_name):
    alice = {"name": f"Alice{text}", "address": "alice@example.com"}
    other = {"name": "", "address": f"x{text}@"}
    message = StoredMessage(
        id=1, message_id=f"a{text}@x", sender=alice, to=[other], cc=[], reply_to=[other], references=[text], me=[],
        subject=f"Plan {text}", date=MONDAY.isoformat(), text=text, signature=text, links=[text], attachments=[text],
    )  # fmt: skip
    item = Item(
        id=1, uid="u", list=list_name, status="suggested", agent=agent, title=f"Do {text}", sentence=text,
        due="2027-03-04", people=[alice, other], touched=[], changed_at=now(),
        arguments=[{"name": name, "text": text} for name in ("document", "location", "item", "when", "duration")],
        evidence=[Evidence(message=message, message_pk=1, role="mention", sentence=text, helpful=[])],
    )  # fmt: skip
    for action in prepare_actions(Job(item, [message], False, None)):
        assert not action.url or (action.url.isascii() and action.url.isprintable() and " " not in action.url)
        if action.kind in ("reply", "nudge"):
            fields, draft = query(action.url), read_draft(action.file.content)
            assert unquote(urlsplit(action.url).path) == draft["To"] == "alice@example.com"
            assert set(fields) <= {"subject", "body", "in-reply-to", "references"}
            assert fields["subject"].isprintable()
            assert (draft["Subject"], draft["Bcc"]) == (fields["subject"], None)
        elif action.kind == "event":
            (entry,) = Calendar.from_ical(action.file.content).events
            assert set(entry) <= {"UID", "DTSTAMP", "SUMMARY", "DTSTART", "DTEND", "LOCATION", "DESCRIPTION"}


@pytest.mark.parametrize("clock", ["3pm", "at 3 p.m.", "15:00"])
def test_a_time_without_a_day_falls_on_the_due_day(actions, clock):
    sentence = "Please set up a review on Thursday at 3pm."
    title, messages = f"Set up a review [when {clock}]", [mail(sentence, date=MONDAY)]
    (event,) = of_kind(actions(sentence, title, "calendar", messages, due="2027-03-04"), "event")
    assert "DTSTART:20270304T200000Z" in event["file"]["content"]
