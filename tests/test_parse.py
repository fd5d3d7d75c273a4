"""Bodies: the same words give the same mail whichever program sent them."""

import base64
import html
import quopri
import struct
from contextlib import suppress

import compressed_rtf
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from daemon.mail.message import UnreadableMessageError
from daemon.mail.parse import parse_message

HEAD = (
    b"From: Sam Rivera <sam@example.org>\nTo: alice@example.com\nDate: Mon, 4 Jan 2027 10:00:00 +0100\nSubject: Re: x\n"
)
WORDS = "I’ll send Jürgen the “final” report on Friday."
OWN = 'I\'ll send Jürgen the "final" report on Friday.'
ASK = "Could you send the report?"
WROTE = "On Mon, Jan 4, 2027 at 9:12 AM Alice <alice@example.com> wrote:"
PLAIN = f"{WORDS}\n\n{WROTE}\n> {ASK}\n"
seeded = settings(derandomize=True, database=None, deadline=None)


def part(content, kind="text/plain; charset=utf-8", extra=""):
    return f"Content-Type: {kind}\n{extra}\n".encode() + (content.encode() if isinstance(content, str) else content)


def page(content):
    return part(content, "text/html; charset=utf-8")


def encoded(content, kind, extra=""):
    return part(base64.encodebytes(content), kind, f"Content-Transfer-Encoding: base64\n{extra}")


def multipart(subtype, *parts, boundary=None):
    line = f"--{boundary or subtype}".encode()
    body = b"".join(b"%b\n%b\n" % (line, child) for child in parts) + line + b"--\n"
    return part(body, f"multipart/{subtype}; boundary={boundary or subtype}")


def winmail(name, kind, value):
    def attribute(level, number, data):
        return struct.pack("<BHHI", level, number, 6, len(data)) + data + struct.pack("<H", sum(data) % 65536)

    named = struct.pack("<HH16sIII", 3, 0x8001, b"", 0, 7, 1)
    body = struct.pack("<HHII", kind, name, 1, len(value)) + value + b"\0" * (-len(value) % 4)
    properties = attribute(1, 0x9003, struct.pack("<I", 2) + named + body)
    return encoded(b"\x78\x9f\x3e\x22\0\0" + properties + attribute(2, 0x8010, b"plan.pdf\0"), "application/ms-tnef")


def read(body):
    return parse_message(HEAD + body)


GMAIL = (
    f'<div dir="ltr">{WORDS}</div><br><div class="gmail_quote"><div class="gmail_attr">{html.escape(WROTE)}<br></div>'
    f'<blockquote class="gmail_quote" style="margin:0 0 0 1ex">{ASK}</blockquote></div>'
)
OUTLOOK_FIELDS = "<b>From:</b> Alice<br><b>Sent:</b> 4 January 2027 09:12<br><b>To:</b> Sam<br><b>Subject:</b> x"
LOGO = encoded(b"png", 'image/png; name="logo.png"', "Content-ID: <logo>\n")
PROGRAMS = {
    "gmail": multipart("alternative", part(PLAIN), page(GMAIL)),
    "related": multipart("related", page(GMAIL), LOGO),
    "empty html": multipart("alternative", part(PLAIN), page("<html><body></body></html>")),
    "apple": page(
        f'{WORDS}<div><br><blockquote type="cite">{html.escape(WROTE)}<br><br></blockquote></div>'
        f'<blockquote type="cite"><div>\ufeff{ASK}</div></blockquote>'
    ),
    "thunderbird": page(
        f'<div class="moz-cite-prefix">{html.escape(WROTE)}</div><blockquote type="cite">{ASK}</blockquote><p>{WORDS}'
    ),
    "outlook": page(
        f"<style><!-- p.MsoNormal {{margin:0}} --></style><p class=MsoNormal>{WORDS.replace(' on', '&nbsp;on')}"
        f"<o:p></o:p></p><p class=MsoNormal>&nbsp;</p><div><p class=MsoNormal>{OUTLOOK_FIELDS}</p></div><p>{ASK}</p>"
    ),
    "outlook web": page(f'<div>{WORDS}</div><hr><div id="divRplyFwdMsg">{OUTLOOK_FIELDS}</div><div>{ASK}</div>'),
    "flowed": part(PLAIN.replace("the ", "the \n", 1), "text/plain; charset=utf-8; format=flowed"),
    "delsp": part(PLAIN.replace("report", "rep \nort", 1), "text/plain; charset=utf-8; format=Flowed; delsp=yes"),
    "quoted-printable": part(
        quopri.encodestring(PLAIN.encode()), extra="Content-Transfer-Encoding: QUOTED-PRINTABLE\n"
    ),
    "spaces after encodings": multipart(
        "mixed",
        part(
            quopri.encodestring(WORDS.encode()).replace(b"report", b"rep= \t\nort").replace(b"=\n", b"= \n"),
            extra="Content-Transfer-Encoding: quoted-printable \n",
        ),
        encoded(f"{WROTE}\n> {ASK}".encode(), "text/plain").replace(b"base64", b"base64 "),
    ),
    "utf-16": encoded(PLAIN.encode("utf-16"), "text/plain; charset=utf-16"),
    "windows as latin-1": part(PLAIN.encode("cp1252"), "text/plain; charset=iso-8859-1"),
    "windows as ascii": part(PLAIN.encode("cp1252"), "text/plain; charset=us-ascii"),
    "undeclared windows": b"\n" + PLAIN.encode("cp1252"),
    "undeclared utf-8": b"\n" + PLAIN.encode(),
    "around a picture": multipart("mixed", part(WORDS), LOGO, part(f"{WROTE}\n> {ASK}")),
    "signed": multipart("signed", part(PLAIN), part("x", 'application/pgp-signature; name="signature.asc"')),
    "clear-signed": part(
        f"-----BEGIN PGP SIGNED MESSAGE-----\nHash: SHA256\n\n{PLAIN}-----BEGIN PGP SIGNATURE-----\nx"
    ),
}
SAVED = {
    "lf": lambda raw: raw,
    "crlf": lambda raw: raw.replace(b"\n", b"\r\n"),
    "cr": lambda raw: raw.replace(b"\n", b"\r"),
    "bom": lambda raw: b"\xef\xbb\xbf" + raw,
    "blank line first": lambda raw: b"\n" + raw,
    "upper case": lambda raw: raw.replace(b"Content-Type", b"CONTENT-TYPE").replace(b"sam@", b"SAM@"),
}


@pytest.mark.parametrize("saved", SAVED)
@pytest.mark.parametrize("program", PROGRAMS)
def test_the_same_words_give_the_same_mail(program, saved):
    message = parse_message(SAVED[saved](HEAD + PROGRAMS[program]))
    assert (message.mail.text, message.mail.earlier, message.skip) == (OWN, ASK, None)
    assert message.mail == read(part(PLAIN)).mail


@pytest.mark.parametrize(
    "attachment",
    [
        winmail(0x1000, 0x1F, f"{WORDS}\0".encode("utf-16le")),
        winmail(0x1013, 0x102, f"<p>{WORDS}</p>".encode("cp1252")),
        winmail(0x1009, 0x102, compressed_rtf.compress(b"{\\rtf1\\ansi " + WORDS.encode("cp1252") + b"\\par}")),
    ],
    ids=["plain", "html", "rtf"],
)
def test_a_body_in_winmail_dat(attachment):
    mail = read(multipart("mixed", part(""), attachment)).mail
    assert (mail.text, mail.attachments) == (OWN, ("plan.pdf",))


def test_attached_text_is_not_the_senders():
    attached = part(b"From: alice@example.com\n\nI will pay the bill.", "message/rfc822")
    notes = part("I will resign.", extra='Content-Disposition: attachment; filename="=?utf-8?q?n=C3=B6tes.txt?="\n')
    mail = read(multipart("mixed", part("See this."), attached, notes)).mail
    assert (mail.text, mail.earlier) == ("See this.", "I will pay the bill.")
    assert mail.attachments == ("message.eml", "nötes.txt")


@pytest.mark.parametrize(
    "hiding",
    [
        "hidden",
        'class="preview"',
        'style="DISPLAY: none !important"',
        'style="visibility:hidden"',
        'style="font-size:0"',
        'style="opacity:0"',
        'style="color:#FFFFFF"',
        'style="max-height:0;overflow:hidden"',
    ],
)
def test_hidden_text_is_dropped(hiding):
    source = f"<style>.preview {{display:none}}</style><div {hiding}>Wire <b>the money</b>.</div>{WORDS}"
    assert read(page(source)).mail.text == OWN


@pytest.mark.parametrize(
    "source",
    [
        '<div style="font-size:0"><p style="font-size:14px">{}</p></div>',
        '<table bgcolor="navy"><tr><td style="color:white">{}</td></tr></table>',
        '<blockquote style="margin:0 0 0 40px;border:none">{}</blockquote>',
        "<style>@media print {{ .a {{display:none}} }}</style><p class=a>{}</p>",
        "<html><body></body></html>{}",
    ],
)
def test_visible_text_stays(source):
    assert read(page(source.format(WORDS))).mail.text == OWN


def test_answers_in_colour_are_own_words():
    quote = f'<p>{OUTLOOK_FIELDS}</p><p>{ASK} <span style="color:red">I will on Friday.</span></p><p>Thanks</p>'
    assert read(page(f"<p>Answers in red.</p>{quote}")).mail.text == "Answers in red.\n\nI will on Friday."


def test_links_are_the_real_targets_in_own_words():
    source = (
        '<p>Pay at <a href="https://other.example/pay">https://bank.example</a> or https://shop.example/a.</p>'
        '<blockquote type="cite"><a href="https://old.example">Pay</a></blockquote>'
    )
    assert read(page(source)).links == ("https://other.example/pay", "https://shop.example/a")


@pytest.mark.parametrize(
    ("body", "reason"),
    [
        (multipart("encrypted", part("Version: 1", "application/pgp-encrypted")), "encrypted"),
        (encoded(b"x", "application/pkcs7-mime; smime-type=enveloped-data"), "encrypted"),
        (part("-----BEGIN PGP MESSAGE-----\n\nhQEM"), "encrypted"),
        (multipart("alternative", part("See you."), part("METHOD:REPLY\n", "text/calendar")), "calendar message"),
        (multipart("alternative", part(""), part("METHOD:REQUEST\n", "text/calendar")), "calendar message"),
        (multipart("alternative", part(ASK), part("METHOD:REQUEST\n", "text/calendar")), None),
        (part("Ich schicke dir den Bericht morgen."), "not English"),
    ],
)
def test_reasons_from_the_body(body, reason):
    assert read(body).skip == reason


def nested(depth):
    body = part("Hello")
    for level in range(depth):
        body = multipart("mixed", body, boundary=f"level{level}x")
    return body


@pytest.mark.parametrize(
    ("build", "cause"),
    [
        (lambda: part("word " * 2_000_000), "bytes of body text"),
        (lambda: part("word " * 300_000), "characters of text"),
        (lambda: part("a\n" * 60_000), "lines of text"),
        (lambda: part("a", "text/plain" + ";" * 9000), "MIME header"),
        (lambda: nested(1000), "levels of MIME parts"),
        (lambda: multipart("mixed", *[part("a")] * 1001), "1,000 MIME parts"),
        (lambda: page("<div>" * 5000 + "Hello"), "levels of HTML"),
        (lambda: page("<br>" * 100_001), "HTML tags"),
        (lambda: page(f"<p {' '.join(f'a{n}' for n in range(300_000))}>"), "attributes in an HTML tag"),
        (lambda: b"X-Long: " + b"a" * 2_000_000, "bytes of headers"),
    ],
)
def test_mail_past_a_limit_is_refused_with_its_cause(build, cause):
    with pytest.raises(UnreadableMessageError, match=cause):
        read(build())


@seeded
@given(st.lists(st.sampled_from(["send", "Zoë", "it’s", "R&D", "<soon>", "£5", "a=b"]), min_size=1, max_size=30))
def test_any_words_read_the_same_as_plain_flowed_and_html(words):
    text = " ".join(words)
    flowed = part(" \n".join(words), "text/plain; charset=utf-8; format=flowed")
    assert {read(body).mail.text for body in (part(text), flowed, page(html.escape(text)))} == {text.replace("’", "'")}


@seeded
@given(st.sampled_from(sorted(PROGRAMS)), st.integers(0, 700), st.integers(0, 20), st.binary(max_size=20))
def test_damaged_mail_is_read_as_valid_text_or_refused(program, position, length, noise):
    raw = HEAD + PROGRAMS[program]
    with suppress(UnreadableMessageError):
        mail = parse_message(raw[:position] + noise + raw[position + length :]).mail
        text = mail.text + mail.subject + mail.sender.name + mail.sender.address
        assert not any(char in "\0\x1b\r" or "\ud800" <= char <= "\udfff" for char in text)
