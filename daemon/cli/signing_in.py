"""Signing in at the terminal, for `init` and `login`."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import typer

from daemon.accounts import check_account
from daemon.cli.output import note, plural, say
from daemon.config import Account, CalDav, Config
from daemon.errors import UserError
from daemon.providers import PROVIDERS
from daemon.secrets import credential_file, login_command, require_keyring, save_password
lazy from daemon.microsoft.signin import needed_scopes, sign_in
lazy from daemon.sync.caldav import check_caldav


def sign_in_account(config: Config, account: Account, device_code: bool) -> None:
    if account.is_microsoft:
        sign_in(account, needed_scopes(config, account), device_code, note)
    if account.is_microsoft or account.path:
        _check_mail(account, None)
    else:
        _with_password(account, lambda password: _check_mail(account, password))


def sign_in_caldav(settings: CalDav) -> None:
    _with_password(settings, lambda password: check_caldav(settings, password))
    say(f'CalDAV works. To-dos will go to the list "{settings.list}".')


@contextmanager
def before_saving(settings: Account | CalDav) -> Iterator[None]:
    """Advice speaks of `login` and of keys in the file, but neither knows these settings until `init` has worked."""
    try:
        yield
    except UserError as error:
        fault = str(error).replace(login_command(settings), "`smart-todo init`")
        example = "--ca-file" if isinstance(settings, Account) else "--caldav-ca-file"
        raise UserError(f"{fault} (nothing was saved; `init` takes settings as flags, such as {example})") from None


def _with_password(settings: Account | CalDav, check: Callable[[str | None], None]) -> None:
    """A typed password is saved only once the server has taken it."""
    if settings.password_command or credential_file(settings):
        check(None)
        return
    require_keyring()
    if isinstance(settings, Account) and settings.provider:
        note(f"This provider needs an app password. Make one at {PROVIDERS[settings.provider].app_passwords}")
    password = _ask_password(settings.login_name if isinstance(settings, Account) else f"{settings.username} on CalDAV")
    check(password)
    save_password(settings, password)


def _ask_password(whose: str) -> str:
    if sys.stdin.isatty():
        return str(typer.prompt(f"Password of {whose}", hide_input=True, err=True))
    if not (password := sys.stdin.readline().rstrip("\r\n").removeprefix("\ufeff")):
        raise UserError(f"the password of {whose} is needed. Give it on standard input, or set a password command")
    return password


def _check_mail(account: Account, password: str | None) -> None:
    folders = check_account(account, password)
    sent = ", ".join(Path(folder.name).name if account.path else folder.name for folder in folders if folder.sent)
    say(f"Account {account.name} works: {plural(len(folders), 'folder')} to read.")
    if sent:
        say(f"Your sent mail is in {sent}.")
    else:
        say("No folder of sent mail was found. Name it as sent_folder, or your own promises may be missed.")
