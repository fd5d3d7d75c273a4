"""Child processes that start and end quickly, and never outlive their parent."""

import gc
import os
import signal
import subprocess
import sys
import threading
from importlib import import_module
from multiprocessing.connection import Connection, Pipe

# Otherwise glibc hands every model buffer back to the kernel, which clears its pages anew for the next batch.
# With one arena, what a thread of one model frees serves the threads of the next.
_KEEP_FREED_MEMORY = {
    "MALLOC_MMAP_THRESHOLD_": str(32 << 20),
    "MALLOC_TRIM_THRESHOLD_": str(32 << 20),
    "MALLOC_ARENA_MAX": "1",
}


def launch(module: str) -> tuple[subprocess.Popen[bytes], Connection]:
    """Runs the module's `main` with the other end of the connection."""
    ours, theirs = Pipe()
    with theirs:
        # -P keeps a folder named "nlp" or "daemon" in the working directory from being imported.
        command = [sys.executable, "-P", "-m", "daemon.launch", module, str(theirs.fileno())]
        environment = _KEEP_FREED_MEMORY | os.environ
        return subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=2, pass_fds=[theirs.fileno()], env=environment
        ), ours


def _run(module: str, connection: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent gets it too, and ends this process.
    threading.Thread(target=_end_with_parent, daemon=True).start()
    gc.disable()  # Imports make many objects and next to no garbage.
    main = import_module(module).main
    gc.freeze()
    gc.enable()
    main(connection)
    os._exit(0)  # Taking the interpreter apart takes longer than a poll that finds nothing.


def _end_with_parent() -> None:
    os.read(0, 1)
    os._exit(0)


if __name__ == "__main__":
    _run(sys.argv[1], Connection(int(sys.argv[2])))
