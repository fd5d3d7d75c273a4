"""Rebuilding a large message from its structure, with the content of its attachments left out."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from daemon.mail.download import TEXT_BYTES, TOO_MUCH_TEXT, WHOLE_BYTES
from daemon.mail.limits import MAX_HEADER_BYTES, MAX_PART_DEPTH, MAX_PARTS, check_limit
from daemon.mail.message import UnreadableMessageError

_TNEF = (b"application/ms-tnef", b"application/vnd.ms-tnef")  # can hold the only body
_TNEF_BYTES = 8 * WHOLE_BYTES


@dataclass(frozen=True, slots=True)
class Section:
    name: str  # as in BODY[1.2.MIME]
    limit: int

    @property
    def request(self) -> str:
        return f"BODY.PEEK[{self.name}]<0.{self.limit}>"

    def within(self, answer: Mapping[bytes, Any]) -> bytes | None:
        key = f"BODY[{self.name}]".encode()
        content = answer.get(key + b"<0>", answer.get(key))
        return content if isinstance(content, bytes) else None


HEADER = Section("HEADER", MAX_HEADER_BYTES)
type Layout = list[bytes | Section]  # the pieces of a message: given, or to be fetched


def layout_of(structure: Any) -> Layout:
    """`structure` is a BODYSTRUCTURE as imapclient parses it."""
    sizes: list[int] = []
    try:
        layout = [HEADER, *_content(structure, (), sizes)]
    except IndexError, KeyError, TypeError, ValueError:
        raise UnreadableMessageError("the server's account of its parts makes no sense") from None
    if sum(sizes) > TEXT_BYTES:
        raise UnreadableMessageError(TOO_MUCH_TEXT)
    return layout


def _content(part: Any, place: tuple[int, ...], sizes: list[int]) -> Iterator[bytes | Section]:
    """Adds to `sizes` what is to be fetched of each part."""
    check_limit(len(place), MAX_PART_DEPTH, "levels of parts")
    check_limit(len(sizes), MAX_PARTS, "parts")
    if not part.is_multipart:
        wanted = _is_read(part, sum(sizes))
        sizes.append(int(part[6]) if wanted else 0)
        if wanted:
            yield Section(_number(place) or "TEXT", TEXT_BYTES)
        return
    sizes.append(0)
    boundary = b"--" + _parameters(part[2])[b"boundary"]
    for number, child in enumerate(part[0], 1):
        yield boundary + b"\r\n"
        yield Section(f"{_number((*place, number))}.MIME", MAX_HEADER_BYTES)
        yield from _content(child, (*place, number), sizes)
        yield b"\r\n"
    yield boundary + b"--\r\n"


def _is_read(part: Any, so_far: int) -> bool:
    kind, size = bytes(part[0] + b"/" + part[1]).lower(), int(part[6])
    if kind in _TNEF:
        return size <= _TNEF_BYTES
    if kind in (b"message/rfc822", b"text/calendar"):  # They tell what the sender's own words are about.
        return so_far + size <= WHOLE_BYTES
    if not kind.startswith(b"text/"):
        return False
    disposition = part[9] if len(part) > 9 and isinstance(part[9], tuple) else (b"", None)
    named = any(b"name" in key for key in _parameters(part[2]) | _parameters(disposition[1]))
    # Some programs give the body a name, and others attach a log as an inline part.
    return bytes(disposition[0]).lower() != b"attachment" and (not named or size <= WHOLE_BYTES)


def _parameters(flat: Any) -> dict[bytes, bytes]:
    words = [word if isinstance(word, bytes) else str(word).encode() for word in flat or ()]
    return {key.lower(): value for key, value in zip(words[::2], words[1::2], strict=False)}


def _number(place: tuple[int, ...]) -> str:
    return ".".join(map(str, place))
