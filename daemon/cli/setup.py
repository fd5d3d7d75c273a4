"""The `init` command."""

from pathlib import Path
from typing import Annotated, Any

import typer

from daemon.cli.options import ConfigOption, DbOption, DeviceCodeOption, open_database
from daemon.cli.output import say
lazy from daemon.cli import new_settings, questions, signing_in
lazy from daemon.cli.new_settings import Table
lazy from daemon.config import config_path, parse_config, read_config_text
lazy from daemon.private_files import write_private
lazy from daemon.service.instance import daemon_pid
lazy from daemon.service.unit import install_unit

_ACCOUNT, _MICROSOFT, _LISTS = "Account", "Microsoft", "Task lists"


def _flag(panel: str, text: str) -> Any:
    return typer.Option(help=text, rich_help_panel=panel, show_default=False)


def init(
    address: Annotated[list[str] | None, _flag(_ACCOUNT, "Your address; repeat it for aliases.")] = None,
    name: Annotated[str | None, _flag(_ACCOUNT, "A short name for the account.")] = None,
    provider: Annotated[str | None, _flag(_ACCOUNT, "outlook, outlook-graph, gmail, icloud or fastmail.")] = None,
    host: Annotated[str | None, _flag(_ACCOUNT, "The IMAP server.")] = None,
    port: Annotated[int | None, _flag(_ACCOUNT, "Its port.")] = None,
    security: Annotated[str | None, _flag(_ACCOUNT, "tls or starttls.")] = None,
    ca_file: Annotated[Path | None, _flag(_ACCOUNT, "The certificate to trust.")] = None,
    username: Annotated[str | None, _flag(_ACCOUNT, "The login name, if it is not the address.")] = None,
    password_command: Annotated[str | None, _flag(_ACCOUNT, "A command that prints the password.")] = None,
    path: Annotated[Path | None, _flag(_ACCOUNT, "A local Maildir or mbox, in place of a server.")] = None,
    sent_folder: Annotated[str | None, _flag(_ACCOUNT, "The folder of sent mail, if it is not found.")] = None,
    history_days: Annotated[int | None, _flag(_ACCOUNT, "How many days back the first import reads.")] = None,
    client_id: Annotated[str | None, _flag(_MICROSOFT, "The id of the app that you registered.")] = None,
    tenant: Annotated[str | None, _flag(_MICROSOFT, "Your organisation's domain or id.")] = None,
    shared_mailbox: Annotated[str | None, _flag(_MICROSOFT, "The address of a shared mailbox to read.")] = None,
    authority: Annotated[str | None, _flag(_MICROSOFT, "The sign-in address of a national cloud.")] = None,
    graph_url: Annotated[str | None, _flag(_MICROSOFT, "The Graph address of a national cloud.")] = None,
    caldav_url: Annotated[str | None, _flag(_LISTS, "A CalDAV server for the to-dos.")] = None,
    caldav_username: Annotated[str | None, _flag(_LISTS, "Its login name.")] = None,
    caldav_password_command: Annotated[str | None, _flag(_LISTS, "A command that prints its password.")] = None,
    caldav_ca_file: Annotated[Path | None, _flag(_LISTS, "Its certificate to trust.")] = None,
    microsoft_todo: Annotated[bool | None, _flag(_LISTS, "Send the to-dos to this account's To Do.")] = None,
    install_service: Annotated[bool | None, typer.Option(help="Install and start the systemd user unit.")] = None,
    device_code: DeviceCodeOption = False,
    config: ConfigOption = None,
    db: DbOption = None,
) -> None:
    """Add an account or a task list. Asks what it needs, unless --address or a task list's flag is given."""
    file = config_path(config)
    text = read_config_text(file) if file.exists() else ""
    before = parse_config(text, file)
    account = _given(
        name=name,
        addresses=address,
        provider=provider and provider.lower(),
        host=host,
        port=port,
        security=security,
        ca_file=ca_file,
        username=username,
        password_command=password_command,
        path=path,
        sent_folder=sent_folder,
        history_days=history_days,
        client_id=client_id,
        tenant=tenant,
        shared_mailbox=shared_mailbox,
        authority=authority,
        graph_url=graph_url,
    )
    caldav = _given(
        url=caldav_url, username=caldav_username, password_command=caldav_password_command, ca_file=caldav_ca_file
    )
    if guided := not (address or caldav_url or (microsoft_todo and before.accounts)):
        questions.ask_account(account, optional=bool(before.accounts))
        if microsoft_todo is None and "client_id" in account and not before.microsoft_todo:
            microsoft_todo = questions.confirm("Send the to-dos to Microsoft To Do?", default=False)
        if not before.caldav and not microsoft_todo:
            questions.ask_caldav(caldav, next(iter(account.get("addresses", ())), None))
    if microsoft_todo and account.keys() <= {"name"}:
        account, todo = {}, {"account": new_settings.microsoft_account(before, name)}
    else:
        account = account and new_settings.completed(account, before)
        todo = {"account": account["name"]} if microsoft_todo else {}

    text = new_settings.extended(text, account, {"caldav": caldav, "microsoft_todo": todo}, file)
    settings = parse_config(text, file)
    if account or todo:
        whose = settings.accounts[-1] if account else settings.account(todo["account"])
        with signing_in.before_saving(whose):
            signing_in.sign_in_account(settings, whose, device_code)
    if caldav and settings.caldav:
        with signing_in.before_saving(settings.caldav):
            signing_in.sign_in_caldav(settings.caldav)
    write_private(file, text)
    say(f"Saved {file}")
    if install_service is None and guided:
        install_service = questions.confirm("Start the service now, and at each login?", default=True)
    _finish(file, db, bool(install_service))


def _given(**values: object) -> Table:
    return {key: value for key, value in values.items() if value is not None}


def _finish(file: Path, db: Path | None, install_service: bool) -> None:
    with open_database(db) as database:
        path = database.path.absolute()
    if install_service:
        install_unit(file, path)
        say("The service is reading your mail. See `smart-todo status`, and review with `smart-todo open`.")
        say("The first to-dos can take a while: unless `demo` has done so, it has 1.5 GB of models to download.")
    elif daemon_pid(path):
        say("Restart the running service to use the new settings: systemctl --user restart smart-todo")
    else:
        say("Next, `smart-todo run --once` reads your mail, and `smart-todo run` keeps doing so.")
