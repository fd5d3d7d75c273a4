"""The `status` command."""

import platform
import sqlite3
import time
from dataclasses import asdict
from importlib.metadata import version
from urllib.parse import urlsplit

import typer

from daemon.cli.options import ConfigOption, DbOption, JsonOption, open_database
from daemon.cli.output import plural, print_json, say
lazy from daemon.config import CALDAV, MICROSOFT_TODO, Account, Config, config_path, load_config
lazy from daemon.health import NEVER_CHECKED, Health, current_health
lazy from daemon.service.instance import daemon_pid
lazy from daemon.service.work import targets
lazy from store.database import Database
lazy from store.health import count_mail

_LIBRARIES = ("smart-todo", "imapclient", "msal", "caldav", "ctranslate2")
_STATES = {"read": "read", "pending": "waiting to be read", "skipped": "skipped", "failed": "unreadable"}
_CAUSES_SHOWN = 8


def status(config: ConfigOption = None, db: DbOption = None, json: JsonOption = False) -> None:
    """Show the health of each account and task list. Exits with 1 when something needs you."""
    settings = load_config(config)
    with open_database(db) as database:
        healths = _healths(settings, database)
        mail = _mail(database)
        pid = daemon_pid(database.path)
    connections = _connections(settings)
    versions = {name: version(name) for name in _LIBRARIES}
    versions |= {"Python": platform.python_version(), "SQLite": sqlite3.sqlite_version, "system": platform.platform()}
    versions["time zone"] = time.strftime("%Z %z")
    if json:
        for health in healths:
            times = {
                key: at and at.isoformat() for key, at in (("checked_at", health.checked_at), ("ok_at", health.ok_at))
            }
            connection = connections[health.kind, health.name]
            print_json(asdict(health) | times | {"needs_user": health.needs_user, "connection": connection})
        print_json({"kind": "service", "running": pid is not None, "pid": pid, "mail": mail, "versions": versions})
    else:
        say(f"Service: running (process {pid})" if pid else "Service: not running")
        for health in healths:
            say(f"{health.kind.capitalize()} {health.name}: {health.state}, {health.detail}")
        if not healths:
            say("No account is set up. Run `smart-todo init`.")
        _show_mail(mail)
        say("")
        say("For a bug report:")
        say(f"  {', '.join(f'{name} {number}' for name, number in versions.items())}")
        say(f"  config {config_path(config)}, database {database.path}")
        for (_, name), connection in connections.items():
            say(f"  {name}: {connection}")
    if not healths or any(health.needs_user for health in healths):
        raise typer.Exit(1)


def _healths(settings: Config, database: Database) -> list[Health]:
    """Of what is configured now, whether or not it has ever run."""
    known = {(health.kind, health.name): health for health in current_health(database)}
    return [known.get(t) or Health(t.kind, t.name, "new", NEVER_CHECKED) for t in targets(settings, database)]


def _mail(database: Database) -> dict[str, dict[str, int]]:
    """By state, then by cause."""
    mail: dict[str, dict[str, int]] = {state: {} for state in _STATES}
    with database.read() as session:
        for state, cause, count in count_mail(session):
            key = (cause or "unknown") if state in ("skipped", "failed") else "all"
            mail[state][key] = mail[state].get(key, 0) + count
    return mail


def _show_mail(mail: dict[str, dict[str, int]]) -> None:
    totals = {state: sum(causes.values()) for state, causes in mail.items()}
    counts = ", ".join(f"{totals[state]:,} {label}" for state, label in _STATES.items())
    say(f"Mail: {plural(sum(totals.values()), 'message')}; {counts}")
    for state in ("skipped", "failed"):
        for cause, count in list(mail[state].items())[:_CAUSES_SHOWN]:
            say(f"  {count:>6,} {_STATES[state]}: {cause}")


def _connections(settings: Config) -> dict[tuple[str, str], str]:
    """By kind and name."""
    connections = {("account", account.name): _connection(account) for account in settings.accounts}
    if settings.caldav:
        url = urlsplit(settings.caldav.url)  # Its path may name the user.
        connections["task list", CALDAV] = f"CalDAV {url.scheme}://{url.netloc}"
    if settings.microsoft_todo:
        account = settings.account(settings.microsoft_todo.account)
        connections["task list", MICROSOFT_TODO] = f"Graph {account.graph_url}, sign-in of {account.name}"
    return connections


def _connection(account: Account) -> str:
    """How the account is reached, without its addresses."""
    if account.path:
        return "local files"
    host, port = account.imap_server
    facts = [
        f"Graph {account.graph_url}"
        if account.provider == "outlook-graph"
        else f"IMAP {host}:{port} {account.security}"
    ]
    if account.is_microsoft:
        facts += [f"sign-in {account.authority}/{account.tenant}", *["shared mailbox"] * bool(account.shared_mailbox)]
    return ", ".join(facts)
