"""`open`: the review page in a browser."""

import signal
import threading
import webbrowser
from contextlib import closing, suppress
from typing import Annotated

import typer

from daemon.cli.options import ConfigOption, DbOption, open_database
from daemon.cli.output import note
lazy from daemon.config import load_config
lazy from daemon.web.launcher import Launcher, find_launcher
lazy from daemon.web.server import Page

PrintOption = Annotated[
    bool, typer.Option("--print", help="Print the page's secret address instead of opening a browser.")
]


def open_page(print_address: PrintOption = False, config: ConfigOption = None, db: DbOption = None) -> None:
    """Open the review page. When no daemon is running, serve it until Ctrl-C."""
    settings = load_config(config)
    with open_database(db) as database:
        if launcher := find_launcher(database.path):
            _show(launcher, print_address)
            return
        for stop in (signal.SIGTERM, signal.SIGHUP):
            signal.signal(stop, signal.default_int_handler)
        with closing(Page(settings, database)) as page, suppress(KeyboardInterrupt):
            note("No daemon is running, so this command serves the page. Press Ctrl-C to stop.")
            _show(page.launcher, print_address)
            threading.Event().wait()


def _show(launcher: Launcher, print_address: bool) -> None:
    if print_address:
        print(launcher.url, flush=True)
    elif webbrowser.open(launcher.path.as_uri()):
        note("Opened the page. If the browser shows an error, paste in the address from `smart-todo open --print`.")
    else:
        note("No browser was found. `smart-todo open --print` gives an address to paste into one.")
