"""Calendar events."""

import re
from collections.abc import Iterator
from datetime import UTC, date, datetime, timedelta

lazy from icalendar import Event

from daemon.actions.job import Action, File, Job, one_line
from daemon.dates import CLOCK, in_local_zone
from daemon.pipeline.undated import unless_guessed
from nlp.due import resolve
lazy from daemon.sync.vtodo import calendar_of, ics_text

DEFAULT_LENGTH = timedelta(minutes=30)
_LENGTH = re.compile(r"(?<![\d.])(half an|an?|one|two|three|\d{1,3}(?:\.\d\d?)?)[ -]?(h|m)(?:ours?|rs?|in\w*)?\b")
_AMOUNTS = {"half an": 0.5, "a": 1, "an": 1, "one": 1, "two": 2, "three": 3}


def event(job: Job) -> Iterator[Action]:
    """An event at the time that the title gives, or else when the item is due."""
    start = _start(job)
    if start is None:
        return
    item, place = job.item, ", ".join(job.arguments("location"))
    people = ", ".join(f"{party.name} <{party.address}>" if party.address else party.name for party in job.parties)
    entry = Event()
    entry.add("uid", f"event-{item.uid}")
    entry.add("dtstamp", item.changed_at)
    entry.add("summary", one_line(item.title))
    if isinstance(start, datetime):
        entry.add("dtstart", start.astimezone(UTC))
        entry.add("dtend", start.astimezone(UTC) + _length(job))
    else:
        entry.add("dtstart", start)
    # People are only described: given attendees, a calendar server would send invitations on import.
    for name, value in (("location", place), ("description", people and f"With {people}")):
        if value:
            entry.add(name, one_line(value))

    when = f"{start.astimezone():%a %-d %b %Y, %H:%M}" if isinstance(start, datetime) else f"{start:%a %-d %b %Y}"
    facts = tuple((name, value) for name, value in (("When", when), ("Where", place), ("With", people)) if value)
    file = File(f"todo-{item.id}.ics", "text/calendar", ics_text(calendar_of(entry)))
    yield Action("event", "Add to your calendar", facts=facts, file=file)


def _start(job: Job) -> date | None:
    """None where there is no date, or one so far off that it is a slip."""
    item = job.item
    times = job.arguments("when")
    if item.due and re.fullmatch(CLOCK, " ".join(times), re.IGNORECASE):
        # A title may keep only the "3pm" of "tomorrow at 3pm".
        times = [f"{item.due[:10]} {times[0]}"]
    # "Move the Tuesday review to Friday at 3" names two times, which only resolve apart.
    said = (
        unless_guessed(resolve(words, job.said_at, day_first=job.day_first), words, job.said_at)
        for words in filter(None, [" ".join(times), *times[-1:]])
    )
    stated = next(filter(None, said), None)
    if not job.origin:
        stated = in_local_zone(stated)
    later_news = "due" in item.touched or any(row.role == "moved" for row in item.evidence)
    when = (item.due or stated) if later_news else (stated or item.due)
    if not when or not "1900" < when < "3000":
        return None
    return datetime.fromisoformat(when) if "T" in when else date.fromisoformat(when)


def _length(job: Job) -> timedelta:
    parts = _LENGTH.findall(" ".join(job.arguments("duration")).lower())
    minutes = sum((_AMOUNTS.get(amount) or float(amount)) * (60 if unit == "h" else 1) for amount, unit in parts)
    return timedelta(minutes=minutes) or DEFAULT_LENGTH
