"""Timing a command, and watching it and its children through /proc."""

import os
import re
import resource
import subprocess
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from benchmarks.results import BenchmarkError
from tests.desktop import children

CORES = 2


@dataclass(frozen=True)
class Timed:
    seconds: float
    cpu_seconds: float
    output: str


def timed(command: Sequence[object], environment: Mapping[str, str] | None = None) -> Timed:
    words = [str(word) for word in command]
    cpu, start = _children_cpu(), time.perf_counter()
    done = subprocess.run(words, env=environment, input="", capture_output=True, text=True, check=False)
    seconds = time.perf_counter() - start
    if done.returncode:
        cause = done.stderr.strip().rpartition("\n")[2]
        raise BenchmarkError(f"`{Path(words[0]).name} {words[1]}` ended with status {done.returncode}: {cause}")
    return Timed(seconds, _children_cpu() - cpu, done.stdout)


def in_turn(sides: Sequence[Callable[[], float]], rounds: int) -> list[float]:
    """The median milliseconds of each side, after a round of warming up. Taking turns spreads the noise evenly."""
    table = [[side() for side in sides] for _ in range(rounds + 1)]
    return [1000 * median(column) for column in zip(*table[1:], strict=True)]


def family(pid: int) -> list[int]:
    """A process and its descendants."""
    try:
        return [pid, *(member for child in children(pid) for member in family(child))]
    except FileNotFoundError, ProcessLookupError:
        return []


def memory(pids: Sequence[int], field: str) -> int:
    """Bytes, summed: "VmRSS" is what is resident, and "VmHWM" the most that ever was."""
    sizes = (re.search(rf"{field}:\s+(\d+) kB", _read(Path(f"/proc/{pid}/status"))) for pid in pids)
    return sum(1024 * int(size[1]) for size in sizes if size)


def cpu_seconds(pid: int) -> float:
    """Of a process and of its children that have ended."""
    ticks = _read(Path(f"/proc/{pid}/stat")).rpartition(")")[2].split()[11:15]
    return sum(map(int, ticks)) / os.sysconf("SC_CLK_TCK")


def runs_models(pid: int) -> bool:
    return "ctranslate2" in _read(Path(f"/proc/{pid}/maps"))


@contextmanager
def sampling(measure: Callable[[], int], seconds: float) -> Iterator[list[int]]:
    samples: list[int] = []
    over = threading.Event()

    def sample() -> None:
        while not over.wait(seconds):
            samples.append(measure())

    thread = threading.Thread(target=sample)
    thread.start()
    try:
        yield samples
    finally:
        over.set()
        thread.join()


def _read(file: Path) -> str:
    try:
        return file.read_text()
    except FileNotFoundError, ProcessLookupError:  # The process has just ended.
        return ""


def _children_cpu() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime
