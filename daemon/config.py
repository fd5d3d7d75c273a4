"""The configuration file."""

import re
import tomllib
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from daemon import paths
from daemon.config_values import (
    Address,
    AnyCase,
    Days,
    Host,
    HttpsRoot,
    Identifier,
    LocalPath,
    Name,
    Number,
    OneOrMore,
    Port,
    Text,
    Url,
)
from daemon.errors import UserError
from daemon.providers import PROVIDERS, ProviderName

MAX_BYTES = 1_000_000
CALDAV = "caldav"  # names the CalDAV password, as an account's name does its own
MICROSOFT_TODO = "microsoft_todo"
RESERVED_NAMES = {CALDAV, "files"}  # `scan` files its mail under the latter.

_SECRET_KEY = re.compile(r"(^|[_-])(pass|passwd|password|passphrase|pwd|secret|token)$", re.IGNORECASE)
_OTHER_NAMES = {"server": "host", "user": "username", "login": "username", "email": "addresses", "ssl": "security"}


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, hide_input_in_errors=True)

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, given: object) -> object:
        for key in given if isinstance(given, dict) else ():
            if key not in cls.model_fields:
                raise ValueError(cls._explain(key))
        return given

    @classmethod
    def _explain(cls, key: str) -> str:
        plain = key.lower()
        if _SECRET_KEY.search(key):
            return f'"{key}" is refused: secrets stay out of this file. Use password_command or `smart-todo login`'
        if plain in Config.model_fields and plain not in cls.model_fields:
            return f'"{key}" belongs at the top of the file, before the first [section]'
        if close := get_close_matches(_OTHER_NAMES.get(plain, plain), cls.model_fields, n=1):
            return f'unknown key "{key}". Did you mean "{close[0]}"?'
        if plain in Account.model_fields:
            return f'"{key}" belongs under [[accounts]]'
        return f'unknown key "{key}". The keys here are {", ".join(cls.model_fields)}'


class Account(Section):
    name: Name
    addresses: Annotated[list[Address], Field(min_length=1), OneOrMore]
    provider: Annotated[ProviderName | None, AnyCase] = None
    host: Host | None = None
    port: Port | None = None
    security: Annotated[Literal["tls", "starttls"], AnyCase] = "tls"
    ca_file: LocalPath | None = None
    username: Text | None = None
    password_command: Text | None = None
    client_id: Identifier | None = None
    tenant: Identifier = "common"
    shared_mailbox: Address | None = None
    authority: HttpsRoot = "https://login.microsoftonline.com"
    graph_url: HttpsRoot = "https://graph.microsoft.com"
    path: LocalPath | None = None
    folders: Annotated[list[Text], Field(min_length=1), OneOrMore] | None = None
    sent_folder: Text | None = None
    history_days: Days = 14

    @property
    def is_microsoft(self) -> bool:
        return self.provider in ("outlook", "outlook-graph")

    @property
    def login_name(self) -> str:
        return self.username or self.addresses[0]

    @property
    def imap_server(self) -> tuple[str, int]:
        host = self.host or (self.provider and PROVIDERS[self.provider].host) or ""
        return host, self.port or (993 if self.security == "tls" else 143)

    @model_validator(mode="after")
    def _one_kind(self) -> Self:
        imap = {"host", "port", "security"}
        microsoft = {"client_id", "tenant", "shared_mailbox", "authority", "graph_url"}
        if self.path:
            kind = "an account with a path"
            unused = {"provider", "ca_file", "username", "password_command"} | imap | microsoft
        elif self.is_microsoft:
            kind = f'provider "{self.provider}"'
            unused = {"password_command"} | (imap if self.provider == "outlook-graph" else set())
        elif self.provider or self.host:
            kind, unused = 'an account whose provider is not "outlook" or "outlook-graph"', microsoft
        else:
            raise ValueError('give one of "provider", "host" and "path"')
        if stray := sorted(key for key in unused & self.model_fields_set if getattr(self, key) is not None):
            raise ValueError(f'"{stray[0]}" does not apply to {kind}. Remove it')
        if self.is_microsoft and not self.client_id:
            raise ValueError('"client_id" is missing. Register an app with Microsoft, as docs/setup.md describes')
        return self


class TaskListSettings(Section):
    list: Text = "Smart To-Do"
    waiting_list: Text | None = None
    only_accepted: bool = False
    accounts: Annotated[tuple[Text, ...] | None, OneOrMore] = None
    quote_mail: bool = False

    @model_validator(mode="after")
    def _two_lists(self) -> Self:
        if self.waiting_list and self.waiting_list.casefold() == self.list.casefold():
            raise ValueError('"waiting_list" and "list" should name different lists')
        return self


class CalDav(TaskListSettings):
    url: Url
    username: Text
    password_command: Text | None = None
    ca_file: LocalPath | None = None


class MicrosoftToDo(TaskListSettings):
    account: Text


class Config(Section):
    poll_minutes: Annotated[float, Field(gt=0, le=1440), Number] = 5
    notify: bool = True
    page_port: Annotated[int, Field(ge=0, le=65535), Number] = 8417
    models_dir: LocalPath | None = None
    date_order: Annotated[Literal["day-first", "month-first"] | None, AnyCase] = None
    keep_text_days: Days = 90
    accounts: list[Account] = []
    caldav: CalDav | None = None
    microsoft_todo: MicrosoftToDo | None = None

    def account(self, name: str) -> Account:
        for account in self.accounts:
            if account.name == name:
                return account
        known = ", ".join(account.name for account in self.accounts) or "none yet"
        raise UserError(f'there is no account "{name}". The accounts are: {known}')

    @model_validator(mode="after")
    def _names_agree(self) -> Self:
        taken = set(RESERVED_NAMES)
        for account in self.accounts:
            if account.name.casefold() in taken:
                raise ValueError(f'the account name "{account.name}" is taken. Give each account a name of its own')
            taken.add(account.name.casefold())
        try:
            for settings in (self.caldav, self.microsoft_todo):
                for name in (settings and settings.accounts) or ():
                    self.account(name)
            if self.microsoft_todo and not self.account(self.microsoft_todo.account).is_microsoft:
                raise ValueError('[microsoft_todo] needs an account whose provider is "outlook" or "outlook-graph"')
        except UserError as error:
            raise ValueError(f"in a task list's settings, {error}") from None
        return self


def config_path(path: Path | None) -> Path:
    """The file that `--config` names, or the default one."""
    return (paths.expanded(path) if path else paths.config_file()).absolute()


def load_config(path: Path | None) -> Config:
    """Read `path`, or the default file. Only the default file may be missing."""
    file = config_path(path)
    return parse_config(read_config_text(file), file) if path or file.exists() else Config()


def read_config_text(file: Path) -> str:
    try:
        with file.open("rb") as stream:
            data = stream.read(MAX_BYTES + 1)
        if len(data) > MAX_BYTES:
            raise UserError(f"{file} is over {MAX_BYTES:,} bytes, so it is no configuration file")
        return data.decode("utf-8-sig")
    except OSError as error:
        raise UserError(f"cannot read {file}: {error.strerror}. Check the path, or run `smart-todo init`") from None
    except UnicodeDecodeError:
        raise UserError(f"{file} is not UTF-8 text. Save it as UTF-8") from None


def parse_config(text: str, file: Path) -> Config:
    try:
        table = tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        cause = "it is nested too deeply" if isinstance(error, RecursionError) else error
        advice = 'Text goes in straight quotes, as in name = "work"'
        if "\xa0" in text:
            advice += ". The file also holds a no-break space, as pasted text may: type that line afresh"
        raise UserError(f"{file} is not valid TOML: {cause}. {advice}") from None
    try:
        return Config.model_validate(table, context={"folder": file.parent})
    except ValidationError as error:
        raise UserError(f"{file}: {first_problem(error)}") from None


def first_problem(error: ValidationError) -> str:
    """The place and the cause, as in `accounts #2, port: should be a valid integer`."""
    problem = error.errors(include_input=False)[0]
    place = "".join(f" #{step + 1}" if isinstance(step, int) else f", {step}" for step in problem["loc"])[2:]
    plainer: dict[str, Any] = {
        "value_error": problem.get("ctx", {}).get("error"),
        "missing": "is missing",
        "too_short": "should not be empty",
        "path_type": "should be a path in quotes",
        "model_type": "should be a section with keys, as in config.example.toml",
    }
    cause = plainer.get(problem["type"]) or problem["msg"].removeprefix("Input ")
    if problem["loc"] == ("accounts",):
        cause = "start each account with [[accounts]], in double brackets"
    return f"{place}: {cause}" if place else str(cause)
