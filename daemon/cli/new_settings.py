"""What `init` adds to the configuration file."""

import re
from pathlib import Path
from typing import Any

import tomlkit

from daemon.config import RESERVED_NAMES, Config
from daemon.errors import UserError
from daemon.paths import expanded
from daemon.providers import provider_of

type Table = dict[str, Any]


def microsoft_account(before: Config, name: str | None) -> str:
    names = [account.name for account in before.accounts if account.is_microsoft]
    if not name and len(names) != 1:
        advice = f"Give one of {', '.join(names)} as --name" if names else "Add one with --address and --client-id"
        raise UserError(f"--microsoft-todo needs one Microsoft account. {advice}")
    return name or names[0]


def completed(account: Table, before: Config) -> Table:
    """With the provider and the name that its address suggests."""
    if "addresses" not in account:
        raise UserError("an account needs --address")
    first = account["addresses"][0].strip().lower()
    if not {"provider", "host", "path"} & account.keys():
        account["provider"] = provider_of(first) or ("outlook" if "client_id" in account else None)
        if not account["provider"]:
            raise UserError(f"the provider of {first} is not known. Give --provider, --host or --path")
    if "name" in account:
        return account
    if same := next((other.name for other in before.accounts if first in other.addresses), None):
        raise UserError(f'{first} is already the account "{same}". Use `smart-todo login`, or give another --name')
    stem = re.sub(r"\W", "", first.rpartition("@")[2].partition(".")[0]) or "mail"
    taken = {other.name.casefold() for other in before.accounts} | RESERVED_NAMES
    names = (stem, *(f"{stem}{number + 2}" for number in range(len(taken))))
    return {"name": next(name for name in names if name not in taken)} | account


def extended(text: str, account: Table, sections: dict[str, Table], file: Path) -> str:
    """The file's text with new tables, and with the user's own comments and order kept."""

    def table(values: Table) -> Table:
        # A path that was typed starts at the working directory, and one in the file at the file.
        paths = {key: str(expanded(values[key]).absolute()) for key in {"path", "ca_file"} & values.keys()}
        return values | paths

    document = tomlkit.parse(text)
    if account:
        accounts = document.setdefault("accounts", tomlkit.aot())
        # As a dict, it becomes an inline table where the user wrote `accounts = [...]`.
        accounts.append(table(account))
    for key, values in sections.items():
        if values and key in document:
            raise UserError(f"{file} already has a [{key}] section. Change it there")
        if values:
            document[key] = table(values)
    return tomlkit.dumps(document)
