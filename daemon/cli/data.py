"""`export` and `purge`."""

import sys
from pathlib import Path
from typing import Annotated, Literal

import typer

from daemon.cli.options import ConfigOption, DbOption, JsonOption, ListOption, open_database
from daemon.cli.output import note, plural, say
from daemon.cli.statuses import StatusOption, parse_statuses
from daemon.errors import UserError
from daemon.export import FORMATS
from daemon.paths import expanded
from daemon.private_files import write_private
from store import erase
from store.bulk import item_copies
from store.items import ItemFilter, count_items
from store.models import SHOWN, Status
lazy from daemon.service.instance import daemon_pid

_TASKS: tuple[Status, ...] = (*SHOWN, "done")  # what another task program should be given


def export(
    file: Annotated[Path | None, typer.Argument(help="Without it, standard output.", show_default=False)] = None,
    format_name: Annotated[
        Literal["json", "jsonl", "csv", "ics"] | None,
        typer.Option("--format", case_sensitive=False, help="Default: the file's ending, or json.", show_default=False),
    ] = None,
    output: Annotated[Path | None, typer.Option("--output", "-o", metavar="FILE", help="The same as FILE.")] = None,
    list_name: ListOption = None,
    status: StatusOption = None,
    config: ConfigOption = None,
    db: DbOption = None,
    json: JsonOption = False,
) -> None:
    """Write your items as JSON, CSV or ICS."""
    if file and output:
        raise UserError("name the file once: as FILE or with --output")
    _check_exists(db)
    file = file or output
    file = None if file is None or str(file) == "-" else expanded(file)
    name = format_name or ("jsonl" if json else file.suffix.lower()[1:] if file else "json")
    if name not in FORMATS:
        raise UserError(f"cannot tell the format of {file}. End its name in .json, .csv or .ics, or give --format")
    where = ItemFilter(parse_statuses(status) if status else _TASKS if name == "ics" else (), list_name)
    with open_database(db) as database, database.read() as session:
        if file:
            _check_target(file, database.path)
        text = FORMATS[name](item_copies(session, where, evidence=name.startswith("json")))
        count = count_items(session, where)
    if not file:
        sys.stdout.buffer.write(text.encode())
        return
    write_private(file, "\ufeff" + text if name == "csv" else text)  # Excel needs the mark to read UTF-8.
    note(f"Wrote {plural(count, 'item')} to {file}.")


def purge(
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Do not ask first.")] = False,
    config: ConfigOption = None,
    db: DbOption = None,
) -> None:
    """Erase all that the database holds: items, mail text, mutes and what was learned."""
    _check_exists(db)
    with open_database(db) as database:
        with database.read() as session:
            items, messages = count_items(session, ItemFilter(statuses=())), erase.count_messages(session)
        contents = f"{plural(items, 'item')} and the records of {plural(messages, 'message')}"
        if daemon_pid(database.path):
            note("The daemon is running, and its next poll reads your recent mail afresh. Stop it to prevent that.")
        if not yes:
            note(f"{database.path} holds {contents}. Your mailbox and the tasks on your task lists stay as they are.")
            typer.confirm("Erase it for good?", abort=True, err=True)
        with database.write() as session:
            erase.erase_everything(session)
        database.compact()
    say(f"Erased {contents} from {database.path}.")


def _check_target(file: Path, database: Path) -> None:
    if file.exists() and not file.is_file():
        raise UserError(f"{file} is not an ordinary file. Name one, or leave it out for standard output")
    if file.resolve() in [Path(f"{database.resolve()}{ending}") for ending in ("", "-wal", "-shm")]:
        raise UserError(f"{file} is the database itself. Name another file")


def _check_exists(db: Path | None) -> None:
    """A slip in the name must not pass for an erased store, nor replace a good export with an empty one."""
    if db and not expanded(db).exists():
        raise UserError(f"there is no database {db}: check the path")
