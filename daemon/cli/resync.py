"""`resync`: the way on after a task list was emptied or deleted."""

from daemon.cli.options import ConfigOption, DbOption, open_database
from daemon.cli.output import say
lazy from daemon.service.instance import ask_to_poll
lazy from store.task_lists import forget_lists


def resync(config: ConfigOption = None, db: DbOption = None) -> None:
    """Find or create the task lists again at the next sync, and send the open items that they lack."""
    with open_database(db) as database, database.write() as session:
        forget_lists(session)
    ask_to_poll(database.path)
    say("The next sync sends the open items that the task lists lack. Nothing is dismissed or doubled.")
