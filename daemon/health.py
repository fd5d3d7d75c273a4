"""The health of each account and task list, as `status`, `list` and the page show it."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Literal

from daemon.cli.output import plural
from store.database import Database
from store.health import HealthRecord, Kind, health_records
from store.models import now

State = Literal["ok", "new", "retrying", "broken", "stale"]

STALE_AFTER = timedelta(days=2)
NEVER_CHECKED = "not checked yet"


@dataclass(frozen=True, slots=True)
class Health:
    kind: Kind
    name: str
    state: State
    detail: str  # one line; for a fault, its cause and what to do
    checked_at: datetime | None = None
    ok_at: datetime | None = None

    @property
    def needs_user(self) -> bool:
        return self.state in ("broken", "stale")

    @property
    def warning(self) -> str | None:
        """The line to show above a list that may be out of date."""
        return None if self.state in ("ok", "new") else f"{self.kind} {self.name}: {self.detail}"


def current_health(database: Database) -> list[Health]:
    """Accounts first. Needs no config, and asks no server."""
    with database.read() as session:
        return [
            Health(record.kind, record.name, *_judge(record), record.checked_at, record.ok_at)
            for record in health_records(session)
        ]


def _judge(record: HealthRecord) -> tuple[State, str]:
    if record.fault and record.needs_user:
        return "broken", record.fault
    if record.checked_at and now() - record.checked_at > STALE_AFTER:
        return "stale", f"last checked {_ago(record.checked_at)}. Start the service, or run `smart-todo run --once`"
    if record.fault:
        return "retrying", record.fault
    if record.ok_at:
        return "ok", f"checked {_ago(record.ok_at)}"
    return "new", NEVER_CHECKED


def _ago(moment: datetime) -> str:
    minutes = int((now() - moment).total_seconds() // 60)
    for unit, size in (("day", 1440), ("hour", 60), ("minute", 1)):
        if (count := minutes // size) > 0:
            return f"{plural(count, unit)} ago"
    return "just now"
