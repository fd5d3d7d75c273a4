"""Repairs decoded text, so that the same words are the same characters."""

import re

lazy from ftfy import TextFixerConfig, fix_text

_NEEDS_CARE = re.compile(r"[^\t\n -~]")
_INVISIBLE = re.compile("[\u00ad\u034f\u200b\u200c\u200e\u200f\u202a-\u202e\u2060-\u2069\U000e0000-\U000e007f]")
_ODD_SPACE = re.compile("[\u00a0\u2000-\u200a\u202f]")


def tidy(text: str) -> str:
    lines = text.replace("\r\n", "\n").split("\n")
    # ftfy takes most of a mail's parsing time, and has nothing to do on a line of plain ASCII.
    return "\n".join(_tidy_line(line) if _NEEDS_CARE.search(line) else line for line in lines)


def tidy_field(text: str) -> str:
    """A subject or a name, on one line."""
    return " ".join(tidy(text).split())


def _tidy_line(line: str) -> str:
    fixed = fix_text(line, TextFixerConfig(unescape_html=False, explain=False))
    return _ODD_SPACE.sub(" ", _INVISIBLE.sub("", fixed))
