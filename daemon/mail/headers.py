"""Reads a message's header block.

fast-mail-parser decodes the fields, since mail-parser turns a Windows apostrophe in a subject into an escape code.
"""

import codecs
import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime

import fast_mail_parser

from daemon.mail.limits import MAX_FIELD_BYTES, MAX_HEADER_BYTES, check_limit
from daemon.mail.message import UnreadableMessageError
from daemon.mail.tidy import tidy_field
from nlp.types import Person

_LONGEST_FIELD_TEXT = 2_000
_PLAUSIBLE_YEARS = range(1980, 2200)

# A line of spaces ends the block too, unless more fields follow it.
_BLOCK_END = re.compile(rb"\n(?:\r*\n|[ \t]+\r*\n(?![ \t]|[\w-]+:))")
_FIELD = re.compile(rb"^([A-Za-z0-9][\w.-]*)[ \t]*:(.*(?:\n[ \t].*)*)", re.M)
_MAIL_FIELDS = {"from", "to", "subject", "date", "message-id", "received", "content-type"}
_MAILBOX_TOKEN = re.compile(r'"(?:[^"\\]|\\.)*"?|\([^()]*\)|<[^<>]*>|=\?[^?\s]+\?\w\?[^?]*\?=|[,;:]|[^\s"(<,;:]+', re.S)
_COMMENT_OR_SPACE = re.compile(r"\([^()]*\)| ")
_ADDRESS = re.compile(r"[^\s@<>]+@[^\s@<>]+")


class Headers:
    """The fields of a message, by lower-case name. Each is decoded only when asked for."""

    def __init__(self, block: bytes) -> None:
        self._fields: dict[str, list[bytes]] = {}
        self.end = 0
        for field in _FIELD.finditer(block):
            self._fields.setdefault(field[1].decode().lower(), []).append(b" ".join(field[2].split()))
            self.end = field.end()
        if _MAIL_FIELDS.isdisjoint(self._fields):
            raise UnreadableMessageError("not a mail: it begins with no mail headers")

    def __contains__(self, name: str) -> bool:
        return name in self._fields

    def raw(self, name: str) -> bytes:
        return self._fields.get(name, [b""])[0]

    def get(self, name: str) -> str:
        """The first field of that name, or an empty text."""
        return _decode(self.raw(name))

    def text(self, name: str) -> str:
        """The same, for a field that people read."""
        return tidy_field(self.get(name)[:_LONGEST_FIELD_TEXT])

    def people(self, name: str) -> tuple[Person, ...]:
        people: dict[str, Person] = {}
        for field in self._fields.get(name, []):
            for person in _mailboxes(field):
                people.setdefault(person.address, person)
        return tuple(people.values())

    def date(self) -> datetime | None:
        """When it was written or, failing that, when the first server took it."""
        stamps = [field.rpartition(b";")[2] for field in reversed(self._fields.get("received", []))]
        dates = map(_parse_date, (self.raw("date"), *stamps, self.raw("delivery-date")))
        return next((date for date in dates if date), None)


def split_message(raw: bytes) -> tuple[Headers, bytes]:
    """The headers and the body of a message as it was sent or saved."""
    raw = raw.removeprefix(codecs.BOM_UTF8).lstrip()
    if not raw:
        raise UnreadableMessageError("the message is empty")
    if b"\0" in raw[:4]:
        raise UnreadableMessageError("saved as UTF-16 or not a mail: save it again from the mail program")
    if b"\n" not in raw:
        raw = raw.replace(b"\r", b"\n")
    separator = _BLOCK_END.search(raw, 0, MAX_HEADER_BYTES)
    block = raw[: separator.start()] if separator else raw
    check_limit(len(block), MAX_HEADER_BYTES, "bytes of headers")
    headers = Headers(block)
    if separator and not block[headers.end :].strip():
        return headers, raw[separator.end() :]
    return headers, raw[headers.end + 1 :]


def _decode(value: bytes) -> str:
    if value.isascii() and b"=?" not in value:
        return value.decode()
    return fast_mail_parser.parse_email(b"Subject: " + value[:MAX_FIELD_BYTES] + b"\n\n", mode="metadata").subject


def _mailboxes(field: bytes) -> Iterator[Person]:
    """The mailboxes of an address list as people type it. mail-parser drops some, as in "a@x; b@y".

    Names are decoded only after the split, so nothing inside a name can pass for an address.
    """
    words: list[str] = []
    bare = bracketed = ""
    for token in [*_MAILBOX_TOKEN.findall(field.decode(errors="surrogateescape")), ";"]:
        if token == "," and words and not (bare or bracketed):
            words[-1] += "" if words[-1].endswith(",") else ","  # an unquoted "Lee, Kim"
        elif token in ",;" or (token == ":" and not bracketed):
            if address := bracketed or bare:
                yield _person(" ".join(words), address)
            words, bare, bracketed = [], "", ""
        elif token.startswith("<"):
            inner = _COMMENT_OR_SPACE.sub("", token[1:-1]).rpartition(":")[2]
            bracketed = inner if _ADDRESS.fullmatch(inner) else bracketed
        elif token.startswith(('"', "(")):
            words.append(token.strip('"').replace("\\", ""))
        elif _ADDRESS.fullmatch(token) and not token.startswith("=?"):
            bare = token
        else:
            words.append(token)


def _person(name: str, address: str) -> Person:
    name, address = (_decode(text.encode(errors="surrogateescape")) for text in (name, address.replace("=?", "=")))
    name, address = tidy_field(name[:_LONGEST_FIELD_TEXT]).strip("'\" "), tidy_field(address).strip("'").lower()
    if name.startswith("(") and name.endswith(")"):
        name = name[1:-1]
    return Person("" if name.lower() == address else name, address)


def _parse_date(field: bytes) -> datetime | None:
    text = field[:200].decode("ascii", "ignore").strip()
    for parse in (parsedate_to_datetime, datetime.fromisoformat):
        with suppress(ValueError, OverflowError, IndexError):
            date = parse(text)
            if date.year in _PLAUSIBLE_YEARS:
                return date if date.tzinfo else date.replace(tzinfo=UTC)
    return None
