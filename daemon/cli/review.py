"""`review`: the review page's flow, in the terminal."""

import signal
import sys
from contextlib import suppress

from daemon.cli.options import ConfigOption, DbOption, open_database
from daemon.errors import UserError
lazy from daemon.terminal.flow import Flow
lazy from daemon.terminal.state import Review


def review(config: ConfigOption = None, db: DbOption = None) -> None:
    """Go through your items with single keys. Press ? to see them."""
    if not (sys.stdin.isatty() and sys.stdout.isatty()):
        raise UserError("review needs a terminal. In a script, use `list --json` with `accept`, `done` and `dismiss`")
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))  # Unwinding restores the terminal.
    with open_database(db) as database, suppress(KeyboardInterrupt):
        Flow(Review(database), config).run()
