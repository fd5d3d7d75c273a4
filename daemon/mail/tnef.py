"""Reads the body and the attachment names of Outlook's winmail.dat (MS-OXTNEF)."""

import struct
from collections.abc import Iterator
from dataclasses import dataclass, field
from io import BytesIO

import compressed_rtf
from striprtf.striprtf import rtf_to_text

from daemon.mail.limits import MAX_BODY_BYTES, MAX_PARTS, check_limit
from daemon.mail.message import UnreadableMessageError

SIGNATURE = b"\x78\x9f\x3e\x22"

# Attributes
_CLASS, _BODY, _ATTACHMENT_TITLE, _PROPERTIES, _ATTACHMENT_PROPERTIES = 0x8008, 0x800C, 0x8010, 0x9003, 0x9005
# MAPI properties
_PLAIN_BODY, _RTF_BODY, _HTML_BODY, _LONG_FILENAME, _CODE_PAGE = 0x1000, 0x1009, 0x1013, 0x3707, 0x3FDE
_FIRST_NAMED_PROPERTY = 0x8000
# MAPI types
_UNICODE, _MULTIPLE = 0x1F, 0x1000
_VARIABLE_TYPES = (0x0D, 0x1E, _UNICODE, 0x102)
_FIXED_SIZES = {0x05: 8, 0x06: 8, 0x07: 8, 0x14: 8, 0x40: 8, 0x48: 16}
_UTF8_CODE_PAGE = struct.pack("<I", 65001)
_MOST_ATTRIBUTES = 10 * MAX_PARTS


@dataclass(slots=True)
class Winmail:
    body: bytes = b""
    is_html: bool = False
    charset: str = "windows-1252"
    is_calendar: bool = False
    attachments: list[tuple[bytes, str]] = field(default_factory=list)  # names, each with its charset


def read_winmail(data: bytes) -> Winmail:
    """The body comes before the attachments, so a file that was cut short still gives it."""
    winmail = Winmail()
    for number, (attribute, value) in enumerate(_attributes(data)):
        check_limit(number, _MOST_ATTRIBUTES, "winmail.dat attributes")
        if attribute == _CLASS:
            winmail.is_calendar = b"Schedule" in value and b"Req" not in value
        elif attribute == _BODY:
            winmail.body = value
        elif attribute == _PROPERTIES:
            _take_body(winmail, _properties(value))
        elif attribute == _ATTACHMENT_TITLE:
            winmail.attachments.append((value, "windows-1252"))
        elif attribute == _ATTACHMENT_PROPERTIES and (name := _properties(value).get(_LONG_FILENAME)):
            winmail.attachments[-1:] = [name]
    return winmail


def _take_body(winmail: Winmail, properties: dict[int, tuple[bytes, str]]) -> None:
    if _HTML_BODY in properties:
        winmail.body, winmail.charset = properties[_HTML_BODY]
        winmail.is_html = True
        if _CODE_PAGE in properties and properties[_CODE_PAGE][0] == _UTF8_CODE_PAGE:
            winmail.charset = "utf-8"
    elif _PLAIN_BODY in properties:
        winmail.body, winmail.charset = properties[_PLAIN_BODY]
    elif _RTF_BODY in properties and not winmail.body:
        winmail.body, winmail.charset = _rtf_text(properties[_RTF_BODY][0]).encode(errors="replace"), "utf-8"


def _rtf_text(compressed: bytes) -> str:
    # It unpacks to at most eight times its size.
    check_limit(len(compressed), MAX_BODY_BYTES // 8, "bytes of compressed RTF")
    try:
        rtf = compressed_rtf.decompress(compressed).decode("latin-1")
        return str(rtf_to_text(rtf, errors="replace"))
    except Exception as error:  # compressed_rtf raises nothing narrower
        raise UnreadableMessageError("the RTF body in winmail.dat is damaged") from error


def _attributes(data: bytes) -> Iterator[tuple[int, bytes]]:
    header = struct.Struct("<BHHI")
    offset = len(SIGNATURE) + 2
    while offset + header.size <= len(data):
        _level, attribute, _type, size = header.unpack_from(data, offset)
        offset += header.size
        yield attribute, data[offset : offset + size]
        offset += size + 2  # and a checksum


def _properties(data: bytes) -> dict[int, tuple[bytes, str]]:
    """The value of each property, and the charset that its type implies."""
    stream = BytesIO(data)

    def number() -> int:
        return int.from_bytes(stream.read(4), "little")

    def padded(size: int) -> bytes:
        return stream.read(size + -size % 4)[:size]

    properties = {}
    for _ in range(min(number(), _MOST_ATTRIBUTES)):
        name, kind = divmod(number(), 1 << 16)
        if not name:
            break
        if name >= _FIRST_NAMED_PROPERTY:
            stream.read(16)  # the id of its property set
            padded(number() if number() else 4)
        is_variable = kind & ~_MULTIPLE in _VARIABLE_TYPES
        for _ in range(number() if is_variable or kind & _MULTIPLE else 1):
            if stream.tell() >= len(data):
                break
            value = padded(number() if is_variable else _FIXED_SIZES.get(kind & ~_MULTIPLE, 4))
            properties[name] = (value, "utf-16le" if kind == _UNICODE else "windows-1252")
    return properties
