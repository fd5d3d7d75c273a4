"""Items in formats that other programs read."""

import csv
import io
import json
import re
from collections.abc import Callable, Iterable

from daemon.cli.output import safe
from daemon.item_json import item_json
from store.models import Item
lazy from daemon.sync.vtodo import calendar_of, ics_text, item_vtodo

COLUMNS = (
    "id", "list", "status", "title", "due", "due_text", "looks_done", "snoozed_until", "dismiss_reason", "agent",
    "people", "confidence", "sentence", "subject", "message_id", "mentioned_at", "changed_at",
)  # fmt: skip

# A spreadsheet runs a cell that starts with one of these signs, and in many locales a semicolon starts a cell.
_FORMULA = re.compile(r"(^|;)(?=[\s\"]*[=+\-@＝＋－＠])")


def as_json(items: Iterable[Item]) -> str:
    return "[" + ",".join(f"\n{json.dumps(item_json(item, evidence=True))}" for item in items) + "\n]\n"


def as_json_lines(items: Iterable[Item]) -> str:
    return "".join(f"{json.dumps(item_json(item, evidence=True))}\n" for item in items)


def as_csv(items: Iterable[Item]) -> str:
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(COLUMNS)
    for item in items:
        people = ", ".join(f"{person['name']} <{person['address']}>".lstrip() for person in item.people)
        fields = item_json(item) | {"people": people}
        writer.writerow(_cell(fields[column]) for column in COLUMNS)
    return text.getvalue()


def _cell(value: object) -> object:
    if not isinstance(value, str) or (value[:1].isalnum() and value.isprintable() and ";" not in value):
        return value  # Nearly every cell, and the patterns would take a third of the export's time.
    return _FORMULA.sub(r"\1'", safe(value))


def as_ics(items: Iterable[Item]) -> str:
    # One task at a time, since a whole calendar of objects takes many times the memory of its text.
    start, end, line_end = ics_text(calendar_of()).rpartition("END:VCALENDAR")
    return "".join([start, *(ics_text(item_vtodo(item)) for item in items), end, line_end])


FORMATS: dict[str, Callable[[Iterable[Item]], str]] = {
    "json": as_json,
    "jsonl": as_json_lines,
    "csv": as_csv,
    "ics": as_ics,
}
