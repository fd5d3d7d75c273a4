"""The syncs that a configuration asks for."""

from collections.abc import Callable
from contextlib import closing
from functools import partial

from daemon.config import CALDAV, MICROSOFT_TODO, Account, CalDav, Config, TaskListSettings
from daemon.sync.contract import TaskLists
from daemon.sync.engine import ListError, ListSync
from store.database import Database
from store.models import ListName
lazy from daemon.sync.caldav import CalDavLists
lazy from daemon.sync.microsoft_todo import ToDoLists

type Connect = Callable[[], TaskLists]


def sync_targets(config: Config, database: Database) -> dict[str, Callable[[], object]]:
    """By name. Each call is one sync, which raises `UserError` or `PassingError`; nothing connects before that."""
    targets: dict[str, tuple[TaskListSettings, Connect]] = {}
    if config.caldav:
        targets[CALDAV] = config.caldav, partial(_caldav, config.caldav)
    if config.microsoft_todo:
        account = config.account(config.microsoft_todo.account)
        targets[MICROSOFT_TODO] = config.microsoft_todo, partial(_microsoft_todo, account)
    return {name: partial(sync, database, name, *target) for name, target in targets.items()}


def sync(database: Database, target: str, settings: TaskListSettings, connect: Connect) -> None:
    titles: dict[ListName, str | None] = {"mine": settings.list, "waiting": settings.waiting_list}
    faults = []
    with closing(connect()) as server:
        for which, title in titles.items():
            try:
                if title:
                    ListSync(database, server, settings, target, which, title).run()
            except ListError as fault:
                faults.append(fault)
    if faults:
        raise faults[0]


def _caldav(settings: CalDav) -> TaskLists:
    return CalDavLists(settings)


def _microsoft_todo(account: Account) -> TaskLists:
    return ToDoLists(account)
