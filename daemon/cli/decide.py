"""The commands that change items."""

from pathlib import Path
from typing import Annotated

import typer

from daemon.cli.completion import AgentOption, IdArgument, IdsArgument
from daemon.cli.options import ConfigOption, DbOption, JsonOption, ListOption, date_order, open_database
from daemon.cli.output import print_json, say
from daemon.dates import describe_due, parse_due, parse_later_day, today
from daemon.errors import UserError
from daemon.item_json import item_json
from daemon.reviewing import Change, add_item, change_items
from store import decisions
from store.models import Item
lazy from daemon.config import load_config
lazy from daemon.typed import interpret_typed
lazy from daemon.worker import Worker

DueOption = Annotated[str | None, typer.Option(metavar="WHEN", help="2027-03-04, 'friday 3pm', or 'none'.")]


def accept(ids: IdsArgument, config: ConfigOption = None, db: DbOption = None, json: JsonOption = False) -> None:
    """Keep suggestions. Later mail can then no longer withdraw them."""
    _change(ids, decisions.accept, "Accepted", db, json)


def done(ids: IdsArgument, config: ConfigOption = None, db: DbOption = None, json: JsonOption = False) -> None:
    """Tick items off."""
    _change(ids, decisions.done, "Done", db, json)


def dismiss(
    ids: IdsArgument,
    reason: Annotated[str | None, typer.Option(metavar="TEXT", help="Why, for your own record.")] = None,
    not_a_task: Annotated[
        bool, typer.Option("--not-a-task", help="It never was a task: suggest fewer like it.")
    ] = False,
    config: ConfigOption = None,
    db: DbOption = None,
    json: JsonOption = False,
) -> None:
    """Drop items. No later mail or rescan brings them back."""
    if not_a_task or (reason or "").lower().replace("-", " ").strip() == decisions.NOT_A_TASK:
        reason = decisions.NOT_A_TASK
    _change(ids, lambda item: decisions.dismiss(item, reason), "Dismissed", db, json)


def reopen(ids: IdsArgument, config: ConfigOption = None, db: DbOption = None, json: JsonOption = False) -> None:
    """Put finished, dismissed or snoozed items back on the list."""
    _change(ids, decisions.reopen, "Reopened", db, json)


def snooze(
    item_id: IdArgument,
    when: Annotated[
        list[str] | None, typer.Argument(help="2027-03-04, 'monday', or 'none'. Default: tomorrow.")
    ] = None,
    until: Annotated[str | None, typer.Option(metavar="WHEN", help="The same as WHEN.")] = None,
    config: ConfigOption = None,
    db: DbOption = None,
    json: JsonOption = False,
) -> None:
    """Hide an item until a later day."""
    if when and until:
        raise UserError("name the day once: as WHEN or with --until")
    words = until or " ".join(when or ()) or "tomorrow"
    day = None if _is_none(words) else parse_later_day(words, date_order(config, words))
    verb = f"Snoozed until {describe_due(day.isoformat(), today())}" if day else "Awake"
    _change([item_id], lambda item: decisions.snooze(item, day), verb, db, json)


def edit(
    item_id: IdArgument,
    title: Annotated[str | None, typer.Option(metavar="TEXT", help="The new title.")] = None,
    due: DueOption = None,
    agent: AgentOption = None,
    list_name: ListOption = None,
    config: ConfigOption = None,
    db: DbOption = None,
    json: JsonOption = False,
) -> None:
    """Change an item. What you set is never overwritten."""
    changes = _due(due, config)
    if title is not None:
        changes["title"] = title
    if agent:
        changes["agent"] = agent
    if list_name:
        changes["list"] = list_name
    if not changes:
        raise UserError("say what to change, with --title, --due, --agent or --list")
    _change([item_id], lambda item: decisions.edit(item, **changes), "Edited", db, json)


def add(
    text: Annotated[list[str], typer.Argument(help="Such as: call dentist fri 3pm", show_default=False)],
    due: DueOption = None,
    list_name: ListOption = None,
    config: ConfigOption = None,
    db: DbOption = None,
    json: JsonOption = False,
) -> None:
    """Add a to-do of your own. Its agent, arguments and due date are read from the words."""
    settings = load_config(config)
    given = _due(due, config)
    given["list"] = list_name or "mine"
    with open_database(db) as database:
        fields = interpret_typed(" ".join(text), Worker(settings), settings.date_order)
        if "due" in given:
            fields.pop("due_text", None)
        item, _ = add_item(database, fields | given)
    _tell(item, "Added", json)


def _is_none(words: str) -> bool:
    return words.strip().lower() in ("", "none")


def _due(words: str | None, config: Path | None) -> decisions.Changes:
    if words is None:
        return {}
    return {"due": None if _is_none(words) else parse_due(words, date_order(config, words))}


def _change(ids: list[int], action: Change, verb: str, db: Path | None, json: bool) -> None:
    with open_database(db) as database:
        items, _ = change_items(database, ids, action)
    for item in items:
        _tell(item, verb, json)


def _tell(item: Item, verb: str, json: bool) -> None:
    if json:
        print_json(item_json(item))
    else:
        say(f"{verb}: {item.id} {item.title}" + (f" (due {describe_due(item.due, today())})" if item.due else ""))
