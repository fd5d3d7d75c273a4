"""The `list` command."""

from dataclasses import replace
from typing import Annotated

import typer

from daemon.cli.completion import AgentOption
from daemon.cli.options import ConfigOption, DbOption, JsonOption, ListOption, date_order, open_database
from daemon.cli.output import complain, note, plural, print_json
from daemon.cli.statuses import StatusOption, parse_statuses
from daemon.dates import parse_day, today
from daemon.health import current_health
from daemon.item_json import item_json
from store.items import ItemFilter, count_items, find_items
from store.ledger import known_accounts
from store.models import SHOWN
lazy from daemon.cli.table import print_lists


def list_items(
    words: Annotated[list[str] | None, typer.Argument(help="Only items that hold these words.")] = None,
    everything: Annotated[bool, typer.Option("--all", help="Every status, and snoozed items too.")] = False,
    list_name: ListOption = None,
    status: StatusOption = None,
    person: Annotated[str | None, typer.Option(metavar="TEXT", help="Part of a name or address.")] = None,
    due: Annotated[str | None, typer.Option(metavar="WHEN", help="Due by that day, such as 'friday'.")] = None,
    agent: AgentOption = None,
    text: Annotated[str | None, typer.Option("--text", metavar="TEXT", help="The same as WORDS.")] = None,
    page: Annotated[int, typer.Option(min=1, metavar="N", help="The page of the table.")] = 1,
    config: ConfigOption = None,
    db: DbOption = None,
    json: JsonOption = False,
) -> None:
    """Show what you owe and what you are waiting on."""
    where = ItemFilter(
        statuses=parse_statuses(status) if status else () if everything else SHOWN,
        list=list_name,
        awake_on=None if everything else today(),
        person=person,
        due_by=parse_day(due, date_order(config, due)) if due else None,
        agent=agent,
        text=" ".join([*(words or ()), text or ""]).strip() or None,
    )
    with open_database(db) as database, database.read() as session:
        healths = current_health(database)
        for health in healths:
            if health.warning:
                complain(health.warning)
        if json:
            for item in find_items(session, where):
                print_json(item_json(item))
            return
        if not print_lists(session, where, page):
            note("Nothing here." if page == 1 else f"There is no page {page}.")
            if not (any(health.ok_at for health in healths) or known_accounts(session)):
                note(f"No mail has been read into {database.path} yet. See `smart-todo status`.")
        if where.statuses is SHOWN and (unsure := count_items(session, replace(where, statuses=["unsure"]))):
            note(f"{plural(unsure, 'unsure item')} hidden: see `smart-todo list --status unsure`.")
