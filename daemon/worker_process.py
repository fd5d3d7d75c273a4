"""The child's side of `daemon.worker`."""

import os
import signal
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from importlib import import_module
from multiprocessing.connection import Connection
from pathlib import Path

from nlp.types import ModelError
lazy from nlp.reader import Reader

_AVX512 = {"avx512f", "avx512cd", "avx512vl", "avx512bw", "avx512dq"}


def main(parent: Connection) -> None:
    signal.signal(signal.SIGTERM, signal.SIG_IGN)  # The parent gets it too, and ends this process.
    _tune_libraries()
    with suppress(ImportError):  # The first call reports it.
        import_module("nlp.reader")
    with suppress(EOFError, OSError):
        _serve(parent)


def _tune_libraries() -> None:
    """They read these settings once, as they load."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # NumPy's idle threads spin, on the cores that the models need.
    with suppress(OSError):
        if _AVX512.issubset(Path("/proc/cpuinfo").read_text().split()):
            os.environ.setdefault("CT2_FORCE_CPU_ISA", "AVX512")  # CTranslate2 stops at AVX2 unless it is told.


def _serve(parent: Connection) -> None:
    reader = None
    while True:
        options, method, inputs = parent.recv()
        try:
            if not reader:
                reader = Reader(*options)
                if method == "detect":
                    _load_ahead(reader)
            answer = getattr(reader, method)(inputs)
        except ModelError as error:
            answer = error
        except Exception as error:  # noqa: BLE001 - Contained here: only its type goes on, as its text may quote mail.
            answer = type(error).__name__
        parent.send(answer)


def _load_ahead(reader: Reader) -> None:
    """The models for titles load while the detector runs. A fault is left for the call that needs them to report."""
    pool = ThreadPoolExecutor(1)  # In the order of their use, so that the detector keeps a core.
    pool.submit(lambda: (reader.writer, reader.selector))
    pool.submit(reader.interpret, [""])
