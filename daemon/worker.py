"""The models, in a child process that exists only while there is something to read."""

import subprocess
import threading
from collections.abc import Sequence
from datetime import UTC, datetime
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any, Protocol, Self

from daemon import paths
from daemon.dates import day_first
from daemon.errors import PassingError
from daemon.launch import launch
from nlp.types import Description, Finding, Interpretation, Mail, ModelError, Person, Verdict, Work

CRASHED = "it crashed the models"

# Harmless input for each call: if even this fails, the fault is in the models and no message is to blame.
_ANN, _BEN = Person("Ann", "ann@example.org"), Person("Ben", "ben@example.org")
_MAIL = Mail(_ANN, (_BEN,), (), datetime(2027, 1, 4, tzinfo=UTC), "Report", "I will send the report.")
_PROBES = {
    "detect": _MAIL,
    "describe": (_MAIL, Finding("commitment", _MAIL.text, 1.0, (), (_BEN.address,), None, None)),
    "follow": (Work("Send the report", _MAIL.text, (_ANN,), (_BEN,)), _MAIL),
    "interpret": "Send the report",
}


class StoppedError(PassingError):
    def __init__(self) -> None:
        super().__init__("stopped before all mail was read; the next run carries on")


class _CrashError(Exception):
    pass


class ModelSettings(Protocol):
    @property
    def models_dir(self) -> Path | None: ...

    @property
    def date_order(self) -> str | None: ...


class Worker:
    """The process starts on the first call, and ends with the outermost `with` block. Threads may share it.

    An input that keeps crashing the models gives None. Setting `stop` makes a call raise `StoppedError` at once.
    """

    def __init__(self, settings: ModelSettings, stop: threading.Event | None = None) -> None:
        self.stop = stop or threading.Event()
        self._options = (paths.cache_dir(), settings.models_dir, day_first(settings.date_order))
        self._child: tuple[subprocess.Popen[bytes], Connection] | None = None
        self._calling, self._counting = threading.Lock(), threading.Lock()
        self._users = 0

    def detect(self, mails: Sequence[Mail]) -> list[list[Finding] | None]:
        return self._contained("detect", mails)

    def describe(self, pairs: Sequence[tuple[Mail, Finding]]) -> list[Description | None]:
        return self._contained("describe", pairs)

    def follow(self, pairs: Sequence[tuple[Work, Mail]]) -> list[Verdict | None]:
        return self._contained("follow", pairs)

    def interpret(self, texts: Sequence[str]) -> list[Interpretation | None]:
        return self._contained("interpret", texts)

    def warm_up(self) -> None:
        """Start the process ahead of the first call. It loads its libraries meanwhile, but no model."""
        if self._calling.acquire(blocking=False):
            try:
                self._child = self._child or self._start()
            finally:
                self._calling.release()

    def check_stop(self) -> None:
        if self.stop.is_set():
            raise StoppedError

    def __enter__(self) -> Self:
        with self._counting:
            self._users += 1
        return self

    def __exit__(self, *_: object) -> None:
        with self._counting:
            self._users -= 1
            if not self._users:
                self._end()

    def _contained(self, method: str, inputs: Sequence[object]) -> list[Any]:
        if not inputs:
            return []
        with self._calling:
            try:
                return self._call(method, inputs)
            except _CrashError:
                try:
                    self._call(method, [_PROBES[method]])
                except _CrashError as crash:
                    raise ModelError(
                        f"the models cannot run ({crash}). Check that 2 GB of memory are free, "
                        f"or delete {paths.cache_dir()} to have them prepared again"
                    ) from None
                return [self._alone(method, one) for one in inputs]

    def _alone(self, method: str, one: object) -> Any:
        for _ in range(2):
            try:
                return self._call(method, [one])[0]
            except _CrashError:
                continue
        return None

    def _call(self, method: str, inputs: Sequence[object]) -> list[Any]:
        self.check_stop()
        process, connection = self._child or self._start()
        answer = None
        try:
            connection.send((self._options, method, list(inputs)))
            while not connection.poll(0.1):
                self.check_stop()
            answer = connection.recv()
        except EOFError, OSError:
            raise _CrashError(f"their process ended with status {process.wait()}") from None
        finally:
            if answer is None:  # A late answer would be taken for the next call's.
                self._end()
        if isinstance(answer, ModelError):
            raise answer
        if isinstance(answer, str):
            raise _CrashError(answer)
        return list(answer)

    def _start(self) -> tuple[subprocess.Popen[bytes], Connection]:
        self._child = launch("daemon.worker_process")
        return self._child

    def _end(self) -> None:
        if self._child:
            (process, connection), self._child = self._child, None
            with process, connection:
                process.kill()
