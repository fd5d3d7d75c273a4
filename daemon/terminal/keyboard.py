"""Single keys and short answers from the terminal."""

import os
import select
import sys
import termios
import tty
from collections.abc import Iterator
from contextlib import contextmanager

lazy from prompt_toolkit import PromptSession
lazy from prompt_toolkit.input.typeahead import clear_typeahead
lazy from prompt_toolkit.output.vt100 import Vt100_Output

_ESCAPE_SECONDS = 0.05  # the rest of an arrow key's code follows its Escape sooner than this
_NAMES = {"\x1b": "escape", "\n": "enter", "\r": "enter", " ": "space", "": "q", "\x04": "q"}
_ARROWS = {"A": "k", "B": "j"}


class Keyboard:
    def __init__(self) -> None:
        self._input = sys.stdin.fileno()
        self._normal = termios.tcgetattr(self._input)

    @contextmanager
    def single_keys(self) -> Iterator[None]:
        tty.setcbreak(self._input, termios.TCSANOW)
        try:
            yield
        finally:
            termios.tcsetattr(self._input, termios.TCSANOW, self._normal)

    def waiting(self, seconds: float) -> bool:
        return bool(select.select([self._input], [], [], seconds)[0])

    def key(self) -> str:
        """One letter, or a name. The whole code of a special key is consumed, so that no part of it decides an item."""
        key = self._byte()
        if key != "\x1b" or not self.waiting(_ESCAPE_SECONDS):
            return _NAMES.get(key, key.lower())
        if self._byte() not in ("[", "O"):
            return "other"
        while (last := self._byte()) and not (last.isalpha() or last == "~"):
            continue
        return _ARROWS.get(last, "other")

    def ask(self, question: str, answer: str = "") -> str:
        """A line that starts out as `answer`, for the user to change."""
        # Not readline: many builds of Python have libedit behind it, which drops the starting text.
        output = Vt100_Output.from_pty(sys.stdout)
        output.enable_cpr = False  # A late report of the cursor's place would be read as keys.
        session = PromptSession[str](output=output)
        clear_typeahead(session.input)  # Keys that followed an earlier answer were not meant for this one.
        return session.prompt(f"{question}: ", default=answer).strip()

    def _byte(self) -> str:
        return os.read(self._input, 1).decode("latin-1")
