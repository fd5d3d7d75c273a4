"""Dates as the user types and reads them."""

import os
import re
from datetime import date, datetime

from daemon.errors import UserError
lazy from nlp.due import resolve
lazy from store.models import StoredMessage, local_due

CLOCK = r"(?:at )?(?:noon|\d\d?(?:[:.]\d\d)? ?[ap]\.?m\.?|\d\d?:\d\d)"  # a pattern for a time of day
# Regions that write the month before the day, whether the year comes first or last.
_MONTH_FIRST = {"US", "CA", "PH", "PR", "CN", "TW", "JP", "KR", "HU", "LT", "MN", "IR"}


def day_first(date_order: str | None) -> bool:
    """Whether 3/4 is the third of April: by the `date_order` setting, or else by the locale's region."""
    if date_order:
        return date_order == "day-first"
    locale = os.environ.get("LC_ALL") or os.environ.get("LC_TIME") or os.environ.get("LANG", "")
    region = re.match(r"[a-z]+[_-]([A-Z]{2})", locale)
    return region is not None and region[1] not in _MONTH_FIRST


def local_now() -> datetime:
    return datetime.now().astimezone()


def today() -> date:
    return local_now().date()


def parse_due(words: str, date_order: str | None = None) -> str:
    """An ISO day or moment from what the user typed: ISO itself, or words such as "fri 3pm"."""
    words = words.strip()
    due = None
    try:
        if re.fullmatch(r"\d{4}-\d\d-\d\d", words):
            due = date.fromisoformat(words).isoformat()
        elif re.fullmatch(r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d[\d:.+Z-]*", words):
            moment = datetime.fromisoformat(words)
            if 1 < moment.year < 9999:  # Beyond these, it might not exist in another zone.
                due = (moment if moment.tzinfo else moment.astimezone()).isoformat(timespec="seconds")
        else:
            due = resolve_typed(words, date_order)
    except ValueError, OverflowError:
        pass  # Such as 30 February.
    if not due:
        raise UserError(f"{words[:40]!r} is not a date. Write it as 2027-03-04, or in words such as 'friday 3pm'")
    return due


def resolve_typed(words: str, date_order: str | None) -> str | None:
    """What the words mean here and now, if they name a date."""
    return in_local_zone(resolve(words, local_now(), day_first=day_first(date_order)))


def parse_day(words: str, date_order: str | None = None) -> date:
    return date.fromisoformat(parse_due(words, date_order)[:10])


def parse_later_day(words: str, date_order: str | None = None) -> date:
    if (day := parse_day(words, date_order)) <= today():
        raise UserError("choose a day after today")
    return day


def in_local_zone(due: str | None) -> str | None:
    """Give a typed time the offset of its own day, which differs from today's across a change of the clocks."""
    if not due or "T" not in due:
        return due
    return datetime.fromisoformat(due).replace(tzinfo=None).astimezone().isoformat()


def describe_sent(message: StoredMessage, on: date) -> str:
    return "undated" if message.undated else describe_due(message.sent_at.isoformat(), on)


def describe_due(due: str, on: date) -> str:
    """Such as "today 15:00", "Fri 8 Jan" or "8 Jan 2031", in the user's own zone."""
    moment = local_due(due)
    day = {-1: "yesterday", 0: "today", 1: "tomorrow"}.get((moment.date() - on).days)
    if not day:
        near = abs((moment.date() - on).days) < 180
        day = f"{moment:%a} {moment.day} {moment:%b}" if near else f"{moment.day} {moment:%b} {moment.year}"
    return f"{day} {moment:%H:%M}" if "T" in due else day
