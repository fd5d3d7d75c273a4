"""The routes that change items. Each answers with a step that the page can ask to undo."""

import builtins
from collections import deque
from functools import partial
from typing import Annotated, Any
from uuid import uuid4

from flask import Blueprint, abort, request
from pydantic import AfterValidator, BaseModel, Field

from daemon.cli.options import check_agent
from daemon.config import Config
from daemon.dates import parse_due, parse_later_day, today
from daemon.reviewing import Change, add_item, change_items, not_a_task, wake
from daemon.typed import interpret_typed
from daemon.web import present
from daemon.worker import Worker
from store import decisions
from store.database import Database
from store.errors import StoreError
from store.models import ListName
from store.undo import Step, undo

KEPT_STEPS = 200
PLAIN: dict[str, Change] = {
    "accept": decisions.accept,
    "done": decisions.done,
    "reopen": decisions.reopen,
    "dismiss": decisions.dismiss,
    "not-a-task": not_a_task,
    "wake": wake,
}


class Decision(BaseModel, extra="forbid"):
    ids: Annotated[builtins.list[int], Field(min_length=1, max_length=10_000)]
    until: str = "tomorrow"
    title: str | None = None
    due: str | None = None  # empty to remove the date
    agent: Annotated[str | None, AfterValidator(check_agent)] = None
    list: ListName | None = None


class Typed(BaseModel):
    text: str


class Undo(BaseModel):
    step: str


def change_routes(config: Config, database: Database) -> Blueprint:
    routes = Blueprint("changes", __name__)
    worker = Worker(config)
    steps: deque[tuple[str, Step]] = deque(maxlen=KEPT_STEPS)

    def keep(step: Step) -> dict[str, Any]:
        name = uuid4().hex
        steps.append((name, step))
        return {"step": name}

    @routes.post("/decisions/<name>")
    def decide(name: str) -> dict[str, Any]:
        decision = Decision.model_validate_json(request.data)
        _, step = change_items(database, decision.ids, _change(name, decision, config.date_order))
        return keep(step)

    @routes.post("/items")
    def add() -> dict[str, Any]:
        fields = interpret_typed(Typed.model_validate_json(request.data).text, worker, config.date_order)
        item, step = add_item(database, fields)
        return keep(step) | {"item": present.row(item, today())}

    @routes.post("/undo")
    def take_back() -> dict[str, Any]:
        step = dict(steps).get(Undo.model_validate_json(request.data).step)
        if not step:
            abort(410, "that is too long ago to undo")
        with database.write() as session:
            try:
                return {"ids": undo(session, step)}
            except StoreError as error:  # Unlike a locked database, this is not worth trying again.
                abort(410, str(error))

    return routes


def _change(name: str, decision: Decision, date_order: str | None) -> Change:
    if name == "snooze":
        return partial(decisions.snooze, until=parse_later_day(decision.until, date_order))
    if name == "edit":
        changes = decision.model_dump(include={"title", "agent", "list"}, exclude_none=True)
        if decision.due is not None:
            changes["due"] = parse_due(decision.due, date_order) if decision.due.strip() else None
        return partial(decisions.edit, **changes)
    return PLAIN.get(name) or abort(404, "there is no such decision")
