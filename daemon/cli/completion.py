"""Shell completion of values."""

import os
from contextlib import suppress
from typing import Annotated

import typer

from daemon import paths
from daemon.cli.options import check_agent, open_database
from nlp.types import AGENTS
from store.errors import StoreError
lazy from store.items import ItemFilter, find_items
lazy from store.models import CLOSED, OPEN

_MOST_IDS = 200


def words_being_completed() -> list[str] | None:
    """The command line so far, if the shell is asking for completions. The last word may be empty."""
    if "_SMART_TODO_COMPLETE" not in os.environ:
        return None
    if "COMP_WORDS" in os.environ:
        return [*os.environ["COMP_WORDS"].split(), ""][: int(os.environ.get("COMP_CWORD", 0)) + 1]
    line = os.environ.get("_TYPER_COMPLETE_ARGS", "")
    return line.split() + [""] * line.endswith(" ")


def _ids(ctx: typer.Context, incomplete: str) -> list[tuple[str, str]]:
    db = paths.expanded(ctx.params.get("db") or paths.database_file())
    if db.is_file():  # Pressing Tab must not create one.
        where = ItemFilter(CLOSED if ctx.info_name == "reopen" else OPEN)
        with suppress(StoreError), open_database(db) as database, database.read() as session:
            items = find_items(session, where, order="changed", limit=_MOST_IDS)
            return [(str(item.id), _plain(item.title)) for item in items if str(item.id).startswith(incomplete)]
    return []


def _plain(title: str) -> str:
    """Zsh evaluates the descriptions that it is given, so mail text keeps only its letters and digits."""
    return "".join(letter for letter in title if letter.isalnum() or letter == " ")


IdArgument = Annotated[int, typer.Argument(metavar="ID", help="As shown by `list`.", autocompletion=_ids)]
IdsArgument = Annotated[list[int], typer.Argument(metavar="ID...", help="As shown by `list`.", autocompletion=_ids)]
AgentOption = Annotated[
    str | None,
    typer.Option(metavar="NAME", help="Such as 'call'.", callback=check_agent, autocompletion=lambda: list(AGENTS)),
]
