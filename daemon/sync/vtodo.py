"""Tasks as iCalendar. A rewrite changes only the properties that stand for a changed field."""

from datetime import UTC, date, datetime, time, timezone

from icalendar import Calendar, Component, Todo, vText

from daemon.sync.source import Source, source_of
from daemon.sync.task import State, Task, day_of, tidy_title
from store.models import Item, now

STATUS = {"open": "NEEDS-ACTION", "done": "COMPLETED", "cancelled": "CANCELLED"}


class _ExactText(vText):
    """icalendar would write the backslash and N of "C:\\Notes" as a line break."""

    def to_ical(self) -> bytes:
        return rb"\\".join(vText(part).to_ical() for part in self.split("\\"))


def item_vtodo(item: Item, *, quote_mail: bool = False) -> Todo:
    return new_vtodo(item.uid, Task.of(item), source_of(item, quote_mail), item.changed_at)


def new_vtodo(uid: str, task: Task, source: Source, stamp: datetime) -> Todo:
    todo = Todo()
    _set(todo, uid=uid, summary=task.title, url=source.link, description=source.quotation)
    _set(todo, dtstamp=stamp, last_modified=stamp)
    _set_due(todo, task.due)
    _set_state(todo, task.state, stamp)
    return todo


def calendar_of(*entries: Component) -> Calendar:
    calendar = Calendar()
    _set(calendar, version="2.0", prodid="-//smart-todo//EN")
    calendar.subcomponents.extend(entries)
    return calendar


def ics_text(calendar: Component) -> str:
    for component in calendar.walk():
        for name, value in list(component.items()):
            if type(value) is vText:
                component[name] = _ExactText(value, params=value.params)
    return str(calendar.to_ical(sorted=False), "utf-8")


def main_vtodo(calendar: Component) -> Component:
    """The task itself, and not one occurrence of it."""
    for todo in calendar.walk("VTODO"):
        if "RECURRENCE-ID" not in todo:
            return todo
    raise ValueError("no task")


def read_task(todo: Component) -> Task:
    """Raises ValueError where the due date makes no sense."""
    status = str(todo.get("STATUS", "")).upper()
    # Clients disagree on how to say "done", so any one way counts.
    done = status == "COMPLETED" or "COMPLETED" in todo or todo.get("PERCENT-COMPLETE") == 100
    state: State = "cancelled" if status == "CANCELLED" else "done" if done else "open"
    try:
        return Task(tidy_title(str(todo.get("SUMMARY", ""))), _read_due(todo), state)
    except TypeError, OverflowError:
        raise ValueError("no due date") from None


def rewrite(todo: Component, seen: Task, task: Task) -> None:
    stamp = now()
    if task.title != seen.title:
        _set(todo, summary=task.title)
    if task.due != seen.due:
        _set_due(todo, task.due)
    if task.state != seen.state:
        _set_state(todo, task.state, stamp)
    sequence = todo.get("SEQUENCE")
    _set(todo, dtstamp=stamp, last_modified=stamp, sequence=sequence + 1 if isinstance(sequence, int) else 1)


def _read_due(todo: Component) -> date | None:
    if "DUE" in todo:
        due = todo.decoded("DUE")
    elif "DTSTART" in todo and "DURATION" in todo:
        due = todo.decoded("DTSTART") + todo.decoded("DURATION")
    else:
        return None
    if not isinstance(due, date):
        raise ValueError("no due date")
    if not isinstance(due, datetime):
        return due
    # UTC is how many clients store a time, and says nothing about the user's day.
    offset = due.utcoffset()
    return due.astimezone() if offset is None or due.tzname() == "UTC" else due.replace(tzinfo=timezone(offset))


def _set_due(todo: Component, due: date | None) -> None:
    _set(todo, due=due.astimezone(UTC) if isinstance(due, datetime) else due, duration=None)
    start = getattr(todo.get("DTSTART"), "dt", None)
    if due is None or not isinstance(start, date):
        return
    # Servers refuse a start that another client set if it is later than the due date, or of another type.
    if not isinstance(due, datetime):
        fitting = min(day_of(start), due)
    elif isinstance(start, datetime):
        fitting = min(start.astimezone(UTC), due.astimezone(UTC))
    else:
        fitting = min(datetime.combine(start, time()).astimezone(UTC), due.astimezone(UTC))
    if fitting != start:
        _set(todo, dtstart=fitting)


def _set_state(todo: Component, state: State, stamp: datetime) -> None:
    done = state == "done"
    _set(todo, status=STATUS[state], completed=stamp if done else None, percent_complete=100 if done else None)


def _set(component: Component, **properties: object) -> None:
    for keyword, value in properties.items():
        name = keyword.replace("_", "-")
        component.pop(name, None)
        if value is not None:
            component.add(name, value)
