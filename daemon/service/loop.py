"""The resting daemon: signals, systemd's watchdog, and noticing a suspend or a changed item."""

import logging
import os
import signal
import socket
import time
from contextlib import ExitStack, suppress
from datetime import datetime
from queue import Empty, SimpleQueue

from daemon.config import Config
from daemon.service.instance import POLL_NOW
from daemon.service.news import News
from daemon.service.schedule import Schedule
from daemon.web.server import Page
from store.database import Database
from store.errors import StoreError
from store.health import Target
from store.items import ItemFilter, find_items

TICK_SECONDS = 10
CLOCK_JUMP_SECONDS = 30

log = logging.getLogger(__name__)


def catch_signals() -> SimpleQueue[int]:
    caught: SimpleQueue[int] = SimpleQueue()  # Unlike an Event, it is safe to use in a signal handler.
    for number in (signal.SIGTERM, signal.SIGINT, POLL_NOW):
        signal.signal(number, lambda number, frame: caught.put(number))
    return caught


def serve(targets: list[Target], config: Config, database: Database, signals: SimpleQueue[int], verbose: bool) -> None:
    """Returns after SIGTERM or SIGINT."""
    news = News(database, of_faults=True, of_items=config.notify)
    schedule = Schedule(targets, config, database, news, verbose)
    watchdog = int(os.environ.get("WATCHDOG_USEC", 0)) / 1e6
    tick = min(TICK_SECONDS, config.poll_minutes * 60, watchdog / 3 or TICK_SECONDS)
    with ExitStack() as stack:
        stack.callback(Page(config, database).close)
        clock, changed = _clock_offset(), _last_change(database)
        schedule.start()
        stack.callback(schedule.stop)
        stack.callback(_tell_systemd, "STOPPING=1")
        _tell_systemd("READY=1")
        log.info("running, with a poll every %g minutes", config.poll_minutes)
        while (caught := _next(signals, tick)) in (None, POLL_NOW):
            _tell_systemd("WATCHDOG=1")
            clock, earlier = _clock_offset(), clock
            if caught == POLL_NOW or abs(clock - earlier) > CLOCK_JUMP_SECONDS:
                schedule.run_all()
            with suppress(StoreError):  # The next poll reports it.
                news.announce_items()
                changed, before = _last_change(database), changed
                if changed != before:
                    schedule.sync_soon()
    log.info("stopped")


def _next(signals: SimpleQueue[int], seconds: float) -> int | None:
    try:
        return signals.get(timeout=seconds)
    except Empty:
        return None


def _clock_offset() -> float:
    """Jumps when the machine wakes or its clock is set. The scheduler's own timer stands still during a suspend."""
    return time.time() - time.monotonic()


def _last_change(database: Database) -> datetime | None:
    with database.read() as session:
        latest = find_items(session, ItemFilter(statuses=()), order="changed", limit=1)
        return next((item.changed_at for item in latest), None)


def _tell_systemd(state: str) -> None:
    if address := os.environ.get("NOTIFY_SOCKET"):
        with suppress(OSError), socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as channel:
            channel.settimeout(1)
            channel.sendto(state.encode(), f"\0{address[1:]}" if address.startswith("@") else address)
