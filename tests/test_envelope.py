import pytest

from daemon.mail.message import UNDATED, UnreadableMessageError
from daemon.mail.parse import parse_envelope, parse_message
from nlp.types import Person

LIST = "List-Id: <dev.example.org>\nList-Unsubscribe: <mailto:off@example.org>\nPrecedence: bulk\n"
DISCUSSION = f"{LIST}List-Post: <mailto:dev@example.org>"


def envelope(fields):
    sender = "" if fields.startswith("From:") else "From: Kim Lee <kim@example.com>\n"
    return parse_envelope(f"{sender}{fields}\n\n".encode())


@pytest.mark.parametrize(
    ("field", "people"),
    [
        ("a@x.example; B@X.example", [("", "a@x.example"), ("", "b@x.example")]),
        ('Lee, Kim <k@x.example>, "Roy, Jo" <j@x.example>', [("Lee, Kim", "k@x.example"), ("Roy, Jo", "j@x.example")]),
        ("=?utf-8?q?Lee=2C_J=C3=BC?= <k@x.example>", [("Lee, Jü", "k@x.example")]),
        ("k..lee@x.example (Kim Lee)", [("Kim Lee", "k..lee@x.example")]),
        ("Lee,,, Kim <k@x.example>", [("Lee, Kim", "k@x.example")]),
        ("Team: a@x.example;", [("", "a@x.example")]),
        ("undisclosed-recipients:;", []),
        ('"<sam@example.org>" <k@x.example>', [("<sam@example.org>", "k@x.example")]),
        ("=?utf-8?q?=3Csam=40example.org=3E?= <k@x.example>", [("<sam@example.org>", "k@x.example")]),
    ],
)
def test_addresses_as_people_type_them(field, people):
    assert envelope(f"To: {field}").to == tuple(Person(*person) for person in people)


def test_a_list_that_rewrites_from_does_not_hide_the_author():
    fields = f"From: Jo Roy via Dev <dev@example.org>\nReply-To: jo@example.com\n{DISCUSSION}\n\n"
    found = parse_envelope(fields.encode())
    assert (found.sender, found.list_id, found.skip) == (Person("Jo Roy", "jo@example.com"), "dev.example.org", None)


def test_the_first_subject_counts_whatever_its_bytes():
    assert parse_envelope(b"Subject: Kim\x92s\n plan\nSubject: other\n\n").subject == "Kim's plan"


@pytest.mark.parametrize(
    ("fields", "date"),
    [
        ("Date: Mon, 4 Jan 2027 23:30:00 -0800", "2027-01-04T23:30:00-08:00"),
        ("Date: 4 jan 2027 23:30 -0000", "2027-01-04T23:30:00+00:00"),
        ("Date: 2027-01-04T23:30:00+01:00", "2027-01-04T23:30:00+01:00"),
        ("Date: soon\nReceived: by a; 5 Jan 2027 08:00:00 +0100", "2027-01-05T08:00:00+01:00"),
        ("Date: 1 Jan 1970 00:00:00 +0000\nReceived: by a; 5 Jan 2027 08:00:00 +0100", "2027-01-05T08:00:00+01:00"),
    ],
)
def test_dates_keep_the_senders_offset(fields, date):
    assert envelope(fields).date.isoformat() == date


def test_mail_without_a_date_is_read_and_marked():
    message = parse_message(b"From: kim@example.com\nDate: 31 Feb 2027 10:00 +0000\n\nI'll call tomorrow.")
    assert (message.envelope.date, message.mail.date, message.mail.text) == (None, UNDATED, "I'll call tomorrow.")


@pytest.mark.parametrize("junk", ["", "null", "<null>", "<>", "<@>", "<undefined@example.org>"])
def test_junk_ids_are_left_out(junk):
    found = envelope(f"Message-ID: {junk}\nReferences: {junk}\nIn-Reply-To: {junk}")
    assert (found.message_id, found.references) == (None, ())


def test_references_end_with_the_parent():
    found = envelope("Message-ID: <Me@x>\nReferences: <a@x> <c@x>\n <b@x> <Me@x>\nIn-Reply-To: <c@x> (Kim's mail)")
    assert (found.message_id, found.references) == ("Me@x", ("a@x", "b@x", "c@x"))


def test_a_reply_shares_the_root_of_the_thread_index():
    fields = ("AQHb0123456789abcdefghijklmnoA==", "AQHb0123456789abcdefghijklmnoKqqqqqq", "AQHbZ" + "1" * 25, "junk")
    first, reply, other, junk = (envelope(f"Thread-Index: {field}").thread_index for field in fields)
    assert first == reply != other
    assert junk is None


@pytest.mark.parametrize(
    ("fields", "reason"),
    [
        (DISCUSSION, None),
        ("Auto-Submitted: no", None),
        ("Subject: Out of office next week, please cover", None),
        ("Subject: Accepted: our paper", None),
        ("From: juno.replyn@example.com", None),
        ("X-Mozilla-Status: 0001", None),
        (LIST, "bulk mail"),
        (f"{LIST}List-Post: NO", "bulk mail"),
        (f"From: dev@example.org\n{DISCUSSION}", "bulk mail"),
        (f"From: notifications@example.org\n{DISCUSSION}", "automatic mail"),
        ("From: No-Reply@example.com", "automatic mail"),
        ("Auto-Submitted: auto-generated", "automatic mail"),
        ("AUTO-SUBMITTED: Auto-Replied", "automatic reply"),
        ("Subject: Automatic reply: Report", "automatic reply"),
        ("From: MAILER-DAEMON", "bounce"),
        ("Content-Type: multipart/report; report-type=disposition-notification", "read receipt"),
        ("Subject: Accepted: Review\nIn-Reply-To: <a@x>", "calendar message"),
        ("Subject: Retrieval using the IMAP4 protocol failed for the following message: 7", "calendar message"),
        ("X-Unsent: 1", "draft"),
        ("X-Gmail-Labels: Unread,Spam", "junk"),
        ("X-Mozilla-Status: 0009", "deleted"),
    ],
)
def test_reasons_from_the_headers(fields, reason):
    assert envelope(fields).skip == reason


@pytest.mark.parametrize(
    ("raw", "cause"), [(b"\n", "empty"), (b"Dear Sam,\n\nhello", "not a mail"), ("To: a@x".encode("utf-16"), "UTF-16")]
)
def test_what_is_not_mail_is_refused(raw, cause):
    with pytest.raises(UnreadableMessageError, match=cause):
        parse_envelope(raw)
