"""The `demo` command."""

import shlex
import shutil
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from daemon import paths
from daemon.cli.listing import list_items
from daemon.cli.options import ConfigOption, DbOption, JsonOption, open_database
from daemon.cli.output import note, progress
from daemon.cli.scan import summarise
from daemon.dates import today
from daemon.errors import UserError
from store.items import ItemFilter, count_items
from store.ledger import by_message_id, known_accounts
lazy from daemon.config import load_config
lazy from daemon.demo import FIRST_MESSAGE_ID, OWNER, write_mailbox
lazy from daemon.pipeline.files import Files, read_files
lazy from daemon.worker import Worker

ACCOUNT = "demo"


def demo(config: ConfigOption = None, db: DbOption = None, json: JsonOption = False) -> None:
    """Try it on a sample mailbox, in a database of its own."""
    settings = load_config(config)
    path = db or paths.data_dir() / "demo.db"
    _start_afresh(path)
    note("Reading the mail of Sam, who runs a small bakery.")
    with TemporaryDirectory() as folder, open_database(path) as database, progress() as show:
        write_mailbox(Path(folder), today())
        report = read_files([Path(folder)], Files([OWNER], ACCOUNT), database, Worker(settings), show)
    summarise(report)
    note("")
    list_items(config=config, db=path, json=json)
    program = "smart-todo" if shutil.which("smart-todo") else shlex.quote(sys.argv[0])  # as after `make demo`
    note(f"Next, try `{program} open --db {shlex.quote(str(path))}`, or `review` or `show 1` in place of `open`.")
    note(f"For your own mail, run `{program} init`.")


def _start_afresh(path: Path) -> None:
    with open_database(path) as database, database.read() as session:
        accounts = known_accounts(session)
        # The name alone proves nothing, as an account of the user's may have it too.
        is_sample = accounts == [ACCOUNT] and by_message_id(session, FIRST_MESSAGE_ID, 1)
        if not is_sample and (accounts or count_items(session, ItemFilter(statuses=()))):
            raise UserError(f"{path} holds your own mail or to-dos. Name a new file with --db, or leave it out")
    for suffix in ("", "-wal", "-shm"):
        Path(f"{database.path}{suffix}").unlink(missing_ok=True)
