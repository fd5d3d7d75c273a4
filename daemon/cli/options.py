"""Options that many commands share."""

import re
from pathlib import Path
from typing import Annotated, Literal

import typer

from daemon import paths
from daemon.errors import UserError
from nlp.types import AGENTS
lazy from daemon.config import load_config
lazy from store.database import Database

ConfigOption = Annotated[
    Path | None, typer.Option("--config", metavar="FILE", help="The configuration file.", show_default=False)
]
DbOption = Annotated[Path | None, typer.Option("--db", metavar="FILE", help="The database.", show_default=False)]
JsonOption = Annotated[bool, typer.Option("--json", help="Print one JSON object a line.")]
DeviceCodeOption = Annotated[
    bool, typer.Option("--device-code", help="Sign in to Microsoft with a code, on a machine without a browser.")
]
ListOption = Annotated[
    Literal["mine", "waiting"] | None,
    typer.Option("--list", case_sensitive=False, help="What you owe, or what is owed to you.", show_default=False),
]
PathsArgument = Annotated[
    list[Path],
    typer.Argument(metavar="PATH...", help=".eml files, folders of them, mbox files or Maildirs.", show_default=False),
]


def open_database(db: Path | None) -> Database:
    """The database that `--db` names, or the default one."""
    return Database(paths.expanded(db) if db else paths.database_file())


def check_agent(name: str | None) -> str | None:
    if name is not None and name.lower() not in AGENTS:
        raise UserError(f"there is no agent {name[:40]!r}. Choose from: {', '.join(AGENTS)}")
    return name and name.lower()


def date_order(config: Path | None, words: str) -> str | None:
    """The `date_order` setting. The configuration is slow to load, so it is read only for a date such as 3/4."""
    if not re.search(r"\d[/.-]\d", words) or re.match(r"\s*\d{4}-", words):
        return None
    return load_config(config).date_order
