"""Chooses the parts of a MIME message that are its sender's text, and names the rest."""

import re
from dataclasses import dataclass, field
from email import message_from_bytes
from email.message import Message as Part
from email.utils import collapse_rfc2231_value
from itertools import count

import fast_mail_parser
from mailparser.utils import RecoveringMessage, decode_header_part, mime_charset, mime_filename

from daemon.mail import limits, tnef
from daemon.mail.automatic import CALENDAR
from daemon.mail.flowed import unflow
from daemon.mail.headers import Headers
from daemon.mail.html_text import html_to_text
from daemon.mail.limits import check_limit, check_text
from daemon.mail.message import UnreadableMessageError
from daemon.mail.text_part import TextPart
from daemon.mail.tidy import tidy, tidy_field

ENCRYPTED = "encrypted"

_CONTENT_FIELDS = ("content-type", "content-transfer-encoding", "content-disposition")
_ENCRYPTED_TYPES = ("multipart/encrypted", "application/x-microsoft-rpmsg-message")
_SMIME_TYPES = ("application/pkcs7-mime", "application/x-pkcs7-mime")
# Exchange turns the text below an inline attachment into a file of this name.
_DISPLACED_TEXT = re.compile(r"ATT\d{5}\.(?:txt|html?)")
_PADDED_SOFT_BREAK = re.compile(r"=[ \t]+(?=[\r\n])")  # RFC 2045 lets a transport add the spaces.
_CALENDAR_RESPONSE = re.compile(rb"^METHOD:(?:REPLY|CANCEL|COUNTER)", re.I | re.M)


@dataclass(slots=True)
class Content:
    texts: list[TextPart] = field(default_factory=list)
    attachments: list[str] = field(default_factory=list)
    attached_mail: Part | None = None
    is_invitation: bool = False
    skip: str | None = None
    body_bytes: int = 0

    @property
    def text(self) -> str:
        return "\n".join(part.text for part in self.texts)


def parse_parts(headers: Headers, body: bytes) -> Part:
    """mail-parser's tree of parts, without its flat views: they mix an attached mail's text with the sender's."""
    check_limit(len(body), limits.MAX_MESSAGE_BYTES, "bytes")
    check_limit(body.count(b"\n"), limits.MAX_MESSAGE_LINES, "lines")
    parts = count(1)

    class BoundedPart(RecoveringMessage):  # type: ignore[misc]
        depth = 0

        def attach(self, payload: BoundedPart) -> None:
            payload.depth = self.depth + 1
            check_limit(payload.depth, limits.MAX_PART_DEPTH, "levels of MIME parts")
            check_limit(next(parts), limits.MAX_PARTS, "MIME parts")
            super().attach(payload)

        def set_raw(self, name: str, value: str) -> None:
            if name.lower().startswith("content-"):
                check_limit(len(value), limits.MAX_FIELD_BYTES, "bytes in a MIME header")
            super().set_raw(name, value.strip())  # With a space after its name, an encoding would go unrecognised.

        def set_payload(self, payload: str) -> None:
            is_quoted = str(self["content-transfer-encoding"]).lower() == "quoted-printable"
            super().set_payload(_PADDED_SOFT_BREAK.sub("=", payload) if is_quoted else payload)

    fields = (name.encode() + b": " + headers.raw(name) + b"\n" for name in _CONTENT_FIELDS if name in headers)
    root: Part = message_from_bytes(b"".join([*fields, b"\n", body]), _class=BoundedPart)
    return root


def read_content(root: Part) -> Content:
    content = Content()
    _read_part(root, content, is_root=True)
    return content


def _read_part(part: Part, content: Content, is_root: bool = False) -> None:
    kind = part.get_content_type()
    name = tidy_field(decode_header_part(mime_filename(part)))
    is_attached = part.get_content_disposition() == "attachment"
    if kind in _ENCRYPTED_TYPES:
        content.skip = ENCRYPTED
    elif kind in _SMIME_TYPES and not content.texts:
        content.skip = "opaque S/MIME signature" if _parameter(part, "smime-type") == "signed-data" else ENCRYPTED
    elif kind.startswith("message/"):
        if kind == "message/rfc822":
            content.attachments.append(name or "message.eml")
            if content.attached_mail is None:
                content.attached_mail = next(iter(_children(part)), None)
    elif kind.startswith("multipart/"):
        _read_multipart(part, content)
    elif kind == "text/calendar":
        content.is_invitation = True
        if _CALENDAR_RESPONSE.search(_bytes(part)) and (not is_attached or _parameter(part, "method")):
            content.skip = CALENDAR
    elif (kind.endswith("ms-tnef") or name.lower() == "winmail.dat") and _bytes(part).startswith(tnef.SIGNATURE):
        _read_winmail(tnef.read_winmail(_bytes(part)), content)
    elif kind in ("text/plain", "text/html") and (
        _DISPLACED_TEXT.fullmatch(name) or (not is_attached and (is_root or not name))
    ):
        _read_text(part, content)
    elif name and not kind.endswith("-signature") and (is_attached or not _is_decoration(part)):
        content.attachments.append(name)


def _read_multipart(part: Part, content: Content) -> None:
    children = _children(part)
    if not part.is_multipart():
        # Its boundary never came, so what there is may be plain text.
        if _bytes(part).lstrip().startswith(b"--"):
            raise UnreadableMessageError("the MIME parts do not have the boundary that the header names")
        _read_text(part, content)
    elif part.get_content_subtype() == "alternative":
        # The last version is the one that mail programs show, so its hidden text and links are the ones that count.
        texts_before = len(content.texts)
        for child in reversed(children):
            if not any(text.text.strip() for text in content.texts[texts_before:]):
                _read_part(child, content)
    else:
        for child in children:
            _read_part(child, content)


def _read_text(part: Part, content: Content) -> None:
    text = _decode(_bytes(part), mime_charset(part, "us-ascii"), content)
    if part.get_content_subtype() == "plain" and _parameter(part, "format") == "flowed":
        text = unflow(text, delete_space=_parameter(part, "delsp") == "yes")
    _add_text(text, part.get_content_subtype() == "html", content)


def _read_winmail(winmail: tnef.Winmail, content: Content) -> None:
    if winmail.is_calendar:
        content.skip = CALENDAR
    if not content.text.strip():
        _add_text(_decode(winmail.body, winmail.charset, content), winmail.is_html, content)
    content.attachments += [tidy_field(_decode(name, charset, content)) for name, charset in winmail.attachments]


def _add_text(text: str, is_html: bool, content: Content) -> None:
    content.texts.append(html_to_text(text) if is_html else TextPart(tidy(check_text(text))))


def _decode(data: bytes, charset: str, content: Content) -> str:
    content.body_bytes += len(data)
    check_limit(content.body_bytes, limits.MAX_BODY_BYTES, "bytes of body text")
    # mail-parser loses the apostrophe of "I’ll" when Windows text is labelled as ASCII or not at all.
    label = re.sub(r"[^\w.:-]", "", charset).encode()
    return "".join(
        fast_mail_parser.parse_email(b"Content-Type: text/plain; charset=%b\n\n%b" % (label, data)).text_plain
    )


def _is_decoration(part: Part) -> bool:
    """A picture shown within the text, such as a signature's logo, is not something that the sender attached."""
    return part.get_content_maintype() == "image" and "content-id" in part


def _children(part: Part) -> list[Part]:
    payload = part.get_payload() if part.is_multipart() else []
    return [child for child in payload if isinstance(child, Part)]


def _bytes(part: Part) -> bytes:
    payload = part.get_payload(decode=True)
    return payload if isinstance(payload, bytes) else b""


def _parameter(part: Part, name: str) -> str:
    return collapse_rfc2231_value(part.get_param(name, "")).lower()
