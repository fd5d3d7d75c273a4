"""The entry point: loads only the command that was asked for, and turns faults into one line."""

import sys
from importlib import import_module
from io import TextIOWrapper
from typing import Annotated
lazy from importlib.metadata import version

import typer

from daemon.cli.completion import words_being_completed
from daemon.cli.output import complain
from daemon.errors import PassingError, UserError
from nlp.types import ModelError
from store.errors import StoreError

# Help panel -> command -> "module:function" in this package.
COMMANDS = {
    "Set up and run": {
        "demo": "demo:demo",
        "init": "setup:init",
        "login": "login:login",
        "status": "status:status",
        "run": "run:run",
        "resync": "resync:resync",
    },
    "Review": {
        "list": "listing:list_items",
        "show": "show:show",
        "review": "review:review",
        "open": "page:open_page",
        "accept": "decide:accept",
        "done": "decide:done",
        "dismiss": "decide:dismiss",
        "reopen": "decide:reopen",
        "snooze": "decide:snooze",
        "edit": "decide:edit",
        "add": "decide:add",
        "mute": "mute:mute",
        "unmute": "mute:unmute",
        "why": "why:why",
    },
    "Files and text": {
        "scan": "scan:scan",
        "extract": "extract:extract",
        "interpret": "extract:interpret",
    },
    "Your data": {
        "export": "data:export",
        "purge": "data:purge",
    },
}


def build(only: str | None = None, names_only: bool = False) -> typer.Typer:
    """With `names_only`, enough to complete the name of a command, for which none need be loaded."""
    app = typer.Typer(
        no_args_is_help=True, pretty_exceptions_enable=False, context_settings={"help_option_names": ["--help", "-h"]}
    )

    @app.callback()
    def root(
        version: Annotated[bool, typer.Option("--version", callback=_print_version, help="Show the version.")] = False,
    ) -> None:
        """Find what you promised, were asked for and are waiting on, in your own mail."""

    known = any(only in commands for commands in COMMANDS.values())
    for panel, commands in COMMANDS.items():
        for name, target in commands.items():
            if names_only:
                app.command(name)(lambda: None)
            elif name == only or not known:
                module, function = target.split(":")
                app.command(name, rich_help_panel=panel)(getattr(import_module(f"daemon.cli.{module}"), function))
    return app


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"smart-todo {version('smart-todo')}")
        raise typer.Exit


def main() -> None:
    if isinstance(sys.stdout, TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # A terminal may lack some letters of a name.
    try:
        completing = words_being_completed()
        words = completing or sys.argv
        names_only = completing is not None and len(words) <= 2
        build(words[1] if len(words) > 1 else None, names_only)(prog_name="smart-todo")
    except (UserError, PassingError, ModelError, StoreError) as error:
        complain(str(error))
        sys.exit(1)
    except OSError as error:  # Such as a full disk behind standard output.
        if not error.strerror:
            raise
        complain(f"{error.filename}: {error.strerror}" if error.filename else error.strerror)
        sys.exit(1)
    except UnicodeEncodeError as error:
        if not any("\udc80" <= letter <= "\udcff" for letter in "".join(sys.argv)):
            raise
        complain(f"an argument is not valid {error.encoding.upper()} text. Check your terminal's encoding")
        sys.exit(1)
