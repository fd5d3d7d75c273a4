"""What `init` asks. Each function fills in the settings that no flag gave."""

import re
from typing import get_args

import typer
from pydantic import TypeAdapter, ValidationError

from daemon.cli.new_settings import Table
from daemon.cli.output import note
from daemon.config import first_problem
from daemon.config_values import Address
from daemon.errors import UserError
from daemon.providers import ProviderName, provider_of
from daemon.secrets import require_keyring

_KINDS = (*get_args(ProviderName), "imap", "local")


def ask_account(account: Table, optional: bool) -> None:
    if not (addresses := _ask_addresses(optional)):
        return
    account["addresses"] = addresses
    if not {"provider", "host", "path"} & account.keys():
        _ask_server(account)
    if account.get("provider", "").startswith("outlook"):
        if "client_id" not in account:
            note("Microsoft needs an app that you or your organisation registered; docs/setup.md has the steps.")
            account["client_id"] = _ask("Its application (client) id")
            if "tenant" not in account:
                note('If the app is for one organisation, give its domain; if for personal accounts only, "consumers".')
                account["tenant"] = _ask("Tenant", "common")
    elif "path" not in account:
        _ask_for_command_without_keyring(account)


def ask_caldav(caldav: Table, username: str | None) -> None:
    if "url" not in caldav and not (url := _ask("Address of a CalDAV server for the to-dos (empty for none)", "")):
        return
    caldav["url"] = caldav.get("url") or url
    caldav["username"] = caldav.get("username") or _ask("CalDAV user name", username)
    _ask_for_command_without_keyring(caldav)


def confirm(question: str, default: bool) -> bool:
    return typer.confirm(question, default=default, err=True)


def _ask_addresses(optional: bool) -> list[str]:
    """Asks until they are addresses, so that a slip does not cost the later answers."""
    skip = " (empty to add no account)" if optional else ""
    while True:
        typed = _ask(f"Your mail address, then any aliases{skip}", "" if optional else None)
        try:
            return [TypeAdapter(Address).validate_python(word) for word in re.findall(r"[^\s,;]+", typed)]
        except ValidationError as error:
            note(f"Each {first_problem(error)}.")


def _ask_server(account: Table) -> None:
    note("outlook-graph is for Microsoft 365 with IMAP switched off; local is a Maildir or mbox on this machine.")
    guess = provider_of(account["addresses"][0]) or "imap"
    while (kind := _ask(f"Provider ({', '.join(_KINDS)})", guess).lower()) not in _KINDS:
        note("Type one of those names.")
    if kind == "local":
        account["path"] = _ask("Path of the Maildir or mbox")
    elif kind == "imap":
        host, _, port = _ask("IMAP server, as HOST or HOST:PORT").partition(":")
        account["host"] = host
        if port:
            account["port"] = int(port) if port.isdecimal() else port
        if port not in ("", "993") and "security" not in account:
            account["security"] = _ask("Security (tls, starttls)", "starttls")
        account["username"] = account.get("username") or _ask("User name", account["addresses"][0])
    else:
        account["provider"] = kind


def _ask_for_command_without_keyring(table: Table) -> None:
    if "password_command" not in table:
        try:
            require_keyring()
        except UserError:
            note("There is no unlocked keyring here to keep a password in.")
            table["password_command"] = _ask("A command that prints the password, such as `pass show mail`")


def _ask(question: str, default: str | None = None) -> str:
    return str(typer.prompt(question, default=default, show_default=bool(default), err=True)).strip()
