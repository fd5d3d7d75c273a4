"""The `run` command."""

import os
import sys
from pathlib import Path
from typing import Annotated

import typer

from daemon.cli.options import ConfigOption, DbOption, open_database
from daemon.cli.output import complain, plural, progress, say
from daemon.errors import UserError
lazy from daemon.config import Config, config_path, load_config
lazy from daemon.service.desktop import notify
lazy from daemon.service.instance import only_instance
lazy from daemon.service.logs import start_logging
lazy from daemon.service.loop import catch_signals, serve
lazy from daemon.service.news import News
lazy from daemon.service.once import run_once
lazy from daemon.service.work import targets
lazy from store.database import Database
lazy from store.health import Target, track

BAD_CONFIG = 78  # as in sysexits.h; the unit does not restart after it


def run(
    once: Annotated[bool, typer.Option("--once", help="Poll and sync once, then exit.")] = False,
    verbose: Annotated[bool, typer.Option("--verbose", "-v", help="Log every poll and sync.")] = False,
    config: ConfigOption = None,
    db: DbOption = None,
) -> None:
    """Poll the accounts, sync the task lists and serve the review page, until stopped."""
    settings = _settings(config)
    start_logging(verbose)
    if not once:
        signals = catch_signals()
    with open_database(db) as database, only_instance(database.path, as_daemon=not once):
        work = targets(settings, database)
        with database.write() as session:
            track(session, work)
        if once:
            _run_once(work, settings, database)
        else:
            serve(work, settings, database, signals, verbose)


def _settings(config: Path | None) -> Config:
    try:
        settings = load_config(config)
        if not settings.accounts and not settings.caldav:
            raise UserError(f"no account is set up in {config_path(config)}. Run `smart-todo init`")
    except UserError as error:
        if "NOTIFY_SOCKET" not in os.environ:
            raise
        # Under systemd nobody sees the error, and a service that never starts looks like an empty inbox.
        complain(str(error))
        advice = "Then run: systemctl --user restart smart-todo"
        notify("Smart To-Do cannot start", [str(error), advice], quiet=False)
        raise typer.Exit(BAD_CONFIG) from None
    return settings


def _run_once(work: list[Target], settings: Config, database: Database) -> None:
    unattended = not sys.stderr.isatty()
    news = News(database, of_faults=unattended, of_items=unattended and settings.notify)
    with progress() as show:
        outcomes = run_once(work, settings, database, news, show)
    for target, outcome in outcomes.items():
        report = outcome.report
        if outcome.fault:
            complain(f"{target}: {outcome.fault}")
        elif target.kind == "account":
            say(f"{target}: {plural(report.new, 'new message')}, {plural(len(report.suggested), 'new suggestion')}")
        else:
            say(f"{target}: synced")
    if any(outcome.fault for outcome in outcomes.values()):
        raise typer.Exit(1)
