"""Writing to the terminal. Results go to standard output, and all else to standard error."""

import json
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

lazy from rich import progress as bars
lazy from rich.console import Console

# Control characters could drive the terminal, and bidirectional overrides could reorder what is shown.
_UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")

type Progress = Callable[[str, int, int], None]  # what is being done, how much of it is done, and the total


def safe(text: str) -> str:
    """Mail text as one line that a terminal only displays. Give it to Rich as `Text`, never as markup."""
    return _UNSAFE.sub(lambda found: " " if found[0].isspace() else "\ufffd", text)


def say(message: str) -> None:
    print(safe(message))


def note(message: str) -> None:
    print(safe(message), file=sys.stderr)


def complain(message: str) -> None:
    note(f"smart-todo: {message}")


def print_json(value: object) -> None:
    print(json.dumps(value))


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


@contextmanager
def progress() -> Iterator[Progress]:
    """One bar for each kind of work, shown only on a terminal."""
    if not sys.stderr.isatty():
        yield lambda label, done, total: None
        return
    columns = (bars.TextColumn("{task.description}"), bars.BarColumn(), bars.MofNCompleteColumn())
    display = bars.Progress(
        *columns,
        bars.TimeRemainingColumn(),
        console=Console(stderr=True),
        transient=True,
        auto_refresh=False,
        redirect_stdout=sys.stdout.isatty(),
    )
    tasks: dict[str, bars.TaskID] = {}

    def update(label: str, done: int, total: int) -> None:
        if label not in tasks:
            tasks[label] = display.add_task(label)
        # Redrawn only on news, which leaves the line to the bar of a model download in between.
        display.update(tasks[label], completed=done, total=total, refresh=True)

    with display:
        yield update
