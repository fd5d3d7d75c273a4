"""The largest mail that is read. Anything past a limit is refused with its cause."""

from daemon.mail.message import UnreadableMessageError

MEGABYTE = 1 << 20

MAX_MESSAGE_BYTES = 40 * MEGABYTE  # once the source has left out large attachments
MAX_MESSAGE_LINES = 1_000_000
MAX_HEADER_BYTES = MEGABYTE
MAX_FIELD_BYTES = 8_000  # the libraries take quadratic time over encoded words and MIME parameters
MAX_PARTS = 1_000
MAX_PART_DEPTH = 50
MAX_BODY_BYTES = 4 * MEGABYTE  # HTML may carry pictures
MAX_TEXT_CHARACTERS = 1_000_000
MAX_TEXT_LINES = 50_000
MAX_HTML_TAGS = 100_000
MAX_HTML_DEPTH = 400
MAX_HTML_ATTRIBUTES = 1_000  # of one tag


def check_limit(amount: int, limit: int, unit: str) -> None:
    if amount > limit:
        raise UnreadableMessageError(f"too large: more than {limit:,} {unit}")


def check_text(text: str) -> str:
    check_limit(len(text), MAX_TEXT_CHARACTERS, "characters of text")
    check_limit(text.count("\n"), MAX_TEXT_LINES, "lines of text")
    return text
