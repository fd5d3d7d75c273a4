"""`extract` and `interpret`: the models' answers, with nothing stored."""

import io
import sys
from collections.abc import Iterator
from contextlib import closing
from dataclasses import asdict
from itertools import islice
from typing import Annotated, Any

import typer

from daemon.cli.options import ConfigOption, DbOption, JsonOption, PathsArgument
from daemon.cli.output import print_json, progress, say
from daemon.errors import UserError
from nlp.types import SUGGEST_THRESHOLD
lazy from daemon.config import load_config
lazy from daemon.mail.files import FileSource
lazy from daemon.pipeline.extract import Extract, extract_tasks
lazy from daemon.worker import Worker

MAX_LINE = 10_000
_BATCH = 256


def extract(paths: PathsArgument, config: ConfigOption = None, db: DbOption = None, json: JsonOption = False) -> None:
    """Show the tasks of each message, storing nothing."""
    with closing(FileSource(paths)) as source, Worker(load_config(config)) as worker, progress() as show:
        for one in extract_tasks(source, worker, show):
            (print_json if json else _print_message)(_message_json(one))


def interpret(
    text: Annotated[list[str] | None, typer.Argument(help="Without it, each line of standard input.")] = None,
    config: ConfigOption = None,
    db: DbOption = None,
    json: JsonOption = False,
) -> None:
    """Show the agent and the arguments of a typed to-do."""
    lines = iter([" ".join(text)]) if text else _input_lines()
    batch_size = 1 if text or sys.stdin.isatty() else _BATCH
    with Worker(load_config(config)) as worker:
        while batch := list(islice(lines, batch_size)):
            if max(map(len, batch)) > MAX_LINE:
                raise UserError(f"a to-do can have at most {MAX_LINE:,} characters")
            for line, meaning in zip(batch, worker.interpret(batch), strict=True):
                if meaning is None:
                    raise UserError("the models crashed on one of these to-dos. Try it in other words")
                if json:
                    print_json({"text": line, **asdict(meaning)})
                else:
                    say(f"{meaning.agent} ({meaning.scores[meaning.agent]:.0%}): {line}")
                    for argument in meaning.arguments:
                        say(f"  {argument.name}: {argument.text}")


def _input_lines() -> Iterator[str]:
    lines = io.TextIOWrapper(sys.stdin.buffer, encoding="utf-8-sig")
    try:
        while line := lines.readline(MAX_LINE + 2):
            yield line.rstrip("\n")
    except UnicodeDecodeError:
        raise UserError("standard input is not UTF-8 text. Save it as UTF-8") from None


def _message_json(one: Extract) -> dict[str, Any]:
    folder, ref = one.place
    return {
        "message_id": (one.envelope and one.envelope.message_id) or "",
        "subject": one.envelope and one.envelope.subject,
        "folder": folder.name,
        "ref": ref,
        "state": one.state,
        "cause": one.cause,
        "tasks": [
            {name: value for name, value in asdict(finding).items() if name != "hints"}
            | {"suggested": finding.confidence >= SUGGEST_THRESHOLD, **asdict(description)}
            for finding, description in one.tasks
        ],
    }


def _print_message(message: dict[str, Any]) -> None:
    say(message["subject"] or message["message_id"] or f"{message['folder']} {message['ref']}")
    if message["cause"]:
        say(f"  {message['state']}: {message['cause']}")
    elif not message["tasks"]:
        say("  no tasks")
    for task in message["tasks"]:
        due = f", due {task['due'] or task['due_text']}" if task["due_text"] else ""
        unsure = "" if task["suggested"] else ", unsure"
        say(f"  {task['kind']}: {task['title']} ({task['confidence']:.0%}{unsure}{due})")
        say(f"    “{task['sentence']}”")
