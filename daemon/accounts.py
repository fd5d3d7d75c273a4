"""The mail source of an account."""

from contextlib import closing

from daemon.config import Account
from daemon.dates import today
from daemon.mail.source import Folder, MailSource
lazy from daemon.mail.graph import GraphSource
lazy from daemon.mail.imap import ImapSource
lazy from daemon.mail.local import LocalSource


def open_source(account: Account, password: str | None = None) -> MailSource:
    """Nothing connects before the first call. Without `password`, the stored one is used."""
    if account.path:
        return LocalSource(account, account.path)
    if account.provider == "outlook-graph":
        return GraphSource(account)
    return ImapSource(account, password)


def check_account(account: Account, password: str | None = None) -> list[Folder]:
    """The folders that will be read. One is opened, because Exchange can take a login and still refuse the mail."""
    with closing(open_source(account, password)) as source:
        folders = source.folders()
        if folders:
            source.list_new(next((f for f in folders if f.name.upper() == "INBOX"), folders[0]), None, today())
        return folders
