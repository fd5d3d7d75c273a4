"""`show`: one item, with its evidence and its prepared actions."""

import shutil
import sys
import textwrap
from collections.abc import Iterator, Sequence
from datetime import date
from pathlib import Path
from typing import Annotated

import typer

from daemon.cli.completion import IdArgument
from daemon.cli.options import ConfigOption, DbOption, JsonOption, open_database
from daemon.cli.output import note, print_json, safe
from daemon.dates import describe_due, describe_sent, today
from daemon.item_json import item_json
from daemon.paths import expanded
from daemon.private_files import write_private
from daemon.views import wakes_label
from store.items import get_item
from store.models import Contact, Evidence, Item
lazy from daemon.actions.job import Action, load_job
lazy from daemon.actions.table import action_json, prepare_actions
lazy from daemon.config import load_config

SaveOption = Annotated[
    Path | None, typer.Option(metavar="FOLDER", help="Write its drafts (.eml) and events (.ics) there.")
]
ROLES = {
    "request": "asked",
    "commitment": "promised",
    "delivered": "apparently delivered it",
    "moved": "moved the date",
    "withdrawn": "called it off",
    "handed": "handed it over",
}


def show(
    item_id: IdArgument,
    save: SaveOption = None,
    config: ConfigOption = None,
    db: DbOption = None,
    json: JsonOption = False,
) -> None:
    """Show an item, the mail behind it, and the actions prepared for it."""
    settings = load_config(config)
    with open_database(db) as database, database.read() as session:
        item = get_item(session, item_id)
        actions = prepare_actions(load_job(session, item, settings))
        if json:
            print_json(item_json(item, evidence=True) | {"actions": [action_json(action) for action in actions]})
        else:
            typer.echo("\n".join(_lines(item, actions, today())))
    if save:
        files = [action.file for action in actions if action.file]
        for file in files:
            write_private(expanded(save) / file.name, file.content)
            note(f"Saved {save / file.name}")
        if not files:
            note("This item has no draft or event to save.")


def _lines(item: Item, actions: Sequence[Action], on: date) -> Iterator[str]:
    yield typer.style(safe(f"{item.id}  {item.title}"), bold=True)
    yield from _facts(_about(item, on), "  ")
    if item.evidence:
        yield typer.style("\nEvidence", bold=True)
    for row in item.evidence:
        yield from _evidence(row, on)
    if actions:
        yield typer.style("\nActions", bold=True)
    for action in actions:
        yield from _action(action, item)


def _about(item: Item, on: date) -> list[tuple[str, str | None]]:
    status = [
        item.status,
        item.dismiss_reason,
        item.looks_done and "looks done",
        wakes_label(item, on) and f"snoozed until {item.snoozed_until}",
        item.stranger and "from someone you have never written to",
    ]
    due = [item.due and describe_due(item.due, on), item.due_text and f'("{item.due_text}")']
    return [
        ("List", item.list),
        ("Status", ", ".join(part for part in status if isinstance(part, str))),
        ("Due", " ".join(filter(None, due))),
        ("People", ", ".join(map(_person, item.people))),
        ("Agent", item.agent),
        ("Arguments", "; ".join(f"{span['name']}: {span['text']}" for span in item.arguments)),
        ("Subject", item.subject),
        ("Confidence", item.sentence and f"{item.confidence:.0%}"),
    ]


def _person(person: Contact) -> str:
    return f"{person['name']} <{person['address']}>" if person["name"] else person["address"]


def _evidence(row: Evidence, on: date) -> Iterator[str]:
    message = row.message
    who = "You" if message.mine else message.sender["name"] or message.sender["address"]
    did = ROLES.get(row.kind or "" if row.role == "mention" else row.role, "mentioned it")
    yield safe(f"  {who} {did}, {describe_sent(message, on)}")
    if row.sentence:
        yield typer.style(_wrapped(row.sentence, "    > ", "    > "), fg="yellow")
    for sentence in row.helpful:
        yield typer.style(_wrapped(sentence, "    - ", "      "), dim=True)


def _action(action: Action, item: Item) -> Iterator[str]:
    yield typer.style(safe(f"  {action.label}"), fg="cyan")
    facts = [(name, text) for name, text in action.facts if text != action.url]
    facts += [("Source", action.text or "")] if not action.file else []
    facts += [("File", f"smart-todo show {item.id} --save FOLDER")] if action.file and not action.url else []
    yield from _facts([*facts, ("Note", action.warning)], "    ")
    if action.url:
        yield typer.style(f"    {safe(action.url)}", dim=True)  # Never wrapped, so that it can be clicked.


def _facts(facts: Sequence[tuple[str, str | None]], indent: str) -> Iterator[str]:
    width = max((len(name) for name, text in facts if text), default=0) + 2
    for name, text in facts:
        if text:
            yield _wrapped(text, f"{indent}{name:{width}}", indent + " " * width)


def _wrapped(text: str, first: str, rest: str) -> str:
    if not sys.stdout.isatty():
        return first + safe(text)
    return textwrap.fill(safe(text), shutil.get_terminal_size().columns, initial_indent=first, subsequent_indent=rest)
