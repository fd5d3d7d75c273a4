"""The `login` command."""

from typing import Annotated

import typer

from daemon.cli.options import ConfigOption, DbOption, DeviceCodeOption, open_database
from daemon.errors import UserError
lazy from daemon.cli import signing_in
lazy from daemon.config import CALDAV, MICROSOFT_TODO, load_config
lazy from daemon.service.instance import ask_to_poll
lazy from store.health import Target, clear_fault


def login(
    name: Annotated[str | None, typer.Argument(help='An account, or "caldav". Needed when there are several.')] = None,
    device_code: DeviceCodeOption = False,
    config: ConfigOption = None,
    db: DbOption = None,
) -> None:
    """Sign in again, or save a new password in the keyring."""
    settings = load_config(config)
    names = [account.name for account in settings.accounts]
    if not name and not names and settings.caldav:
        name = CALDAV
    if not name and len(names) != 1:
        raise UserError(f"say which account: {', '.join(names)}" if names else "no account yet. Run `smart-todo init`")
    if name == CALDAV and settings.caldav:
        signing_in.sign_in_caldav(settings.caldav)
        mended = [Target("task list", CALDAV)]
    else:
        account = settings.account(name or names[0])
        signing_in.sign_in_account(settings, account, device_code)
        mended = [Target("account", account.name)]
        if settings.microsoft_todo and settings.microsoft_todo.account == account.name:
            mended.append(Target("task list", MICROSOFT_TODO))
    with open_database(db) as database, database.write() as session:
        for target in mended:
            clear_fault(session, target)
    ask_to_poll(database.path)
