"""Items as tables in the terminal."""

import sys
from collections.abc import Sequence
from dataclasses import replace
from datetime import date

from rich import box
from rich.console import Console
from rich.table import Column, Table
from rich.text import Text
from sqlalchemy.orm import Session

from daemon.cli.output import safe
from daemon.dates import describe_due, today
from daemon.views import urgency, wakes_label
from nlp.people import first_names
from nlp.types import Person
from store.items import ItemFilter, count_items, find_items
from store.models import OPEN, Item, ListName

PAGE = 25  # rows of each list
HEADINGS: dict[ListName, str] = {"mine": "Mine", "waiting": "Waiting on"}
_DUE_STYLES = {"overdue": "red", "today": "yellow", None: ""}


def print_lists(session: Session, where: ItemFilter, page: int = 1) -> bool:
    """Print one page of each list, and say whether there was anything on it."""
    # A pipe has no width, and whatever reads it wants one line for each item.
    console = Console(highlight=False, width=None if sys.stdout.isatty() else 1000)
    start, shown, more = (page - 1) * PAGE, False, False
    for name in [where.list] if where.list else HEADINGS:
        one = replace(where, list=name)
        total = count_items(session, one)
        if start < total:
            items = list(find_items(session, one, limit=PAGE, offset=start))
            part = f"{start + 1:,} to {start + len(items):,} of " if len(items) < total else ""
            console.print(Text.assemble("\n" * shown, (f" {HEADINGS[name]}", "bold"), (f"  {part}{total:,}", "dim")))
            console.print(_table(items, today()))
            shown, more = True, more or start + PAGE < total
    if more:
        console.print(f"\n See more with --page {page + 1}, or all with --json.", style="dim")
    return shown


def _table(items: Sequence[Item], day: date) -> Table:
    table = Table(
        Column("ID", justify="right", style="cyan", no_wrap=True),
        Column("To-do", overflow="fold"),
        Column("Who", max_width=20, overflow="fold"),
        Column("Due", max_width=18),
        Column("Notes", style="dim", max_width=40),
        box=box.SIMPLE_HEAD,
        show_edge=False,
        collapse_padding=True,
        header_style="dim",
    )
    for item in items:
        table.add_row(str(item.id), Text(safe(item.title)), who_cell(item), due_cell(item, day), notes_cell(item, day))
    return table


def who_cell(item: Item) -> Text:
    return Text(safe(first_names([Person(**person) for person in item.people])))


def due_cell(item: Item, day: date) -> Text:
    if not item.due:
        return Text(safe(f"“{item.due_text}”" if item.due_text else ""), "dim")  # Its "tomorrow" is not ours.
    return Text(describe_due(item.due, day), "" if item.looks_done else _DUE_STYLES[urgency(item, day)])


def notes_cell(item: Item, day: date) -> Text:
    notes = [Text(item.status)] if item.status != "suggested" else []
    if item.status in OPEN:
        if item.looks_done:
            notes.append(Text("looks done", "green"))
        elif urgency(item, day) == "overdue":
            notes.append(Text("overdue", "red"))
        if item.stranger:
            notes.append(Text("stranger", "yellow"))
        if wakes := wakes_label(item, day):
            notes.append(Text(f"snoozed until {wakes}"))
    return Text(", ").join(notes)
