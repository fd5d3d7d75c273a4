"""Where a review stands, and the steps that can be taken back."""

from dataclasses import dataclass, field

from daemon.cli.output import plural
from daemon.dates import today
from daemon.health import current_health
from daemon.reviewing import Change, add_item, change_items
from daemon.views import search_view, views
from store import decisions
from store.database import Database
from store.models import Item
from store.undo import Step, undo

_PAGE = 100  # items of each section that are loaded at a time


@dataclass(slots=True)
class Review:
    database: Database
    view: str = "review"
    search: str = ""
    items: list[Item] = field(default_factory=list)
    counts: dict[str, int | None] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)
    position: int = 0
    picked: set[int] = field(default_factory=set)
    message: str = ""
    fault: str = ""
    _limit: int = _PAGE
    _steps: list[tuple[Step, str]] = field(default_factory=list)

    @property
    def current(self) -> Item | None:
        return self.items[self.position] if self.items else None

    @property
    def targets(self) -> list[Item]:
        return [item for item in self.items if item.id in self.picked] or self.items[self.position : self.position + 1]

    def load(self, focus: int | None = None) -> None:
        """The cursor stays on its item, or else in its place."""
        focus = focus or (self.current.id if self.current else None)
        every = views(today())
        sections = (search_view(self.search) if self.search else every[self.view]).sections.values()
        with self.database.read() as session:
            self.items = [item for load in sections for item in load(session, self._limit)]
            self.counts = {name: view.count(session) if view.count else None for name, view in every.items()}
        self.warnings = [health.warning for health in current_health(self.database) if health.warning]
        ids = [item.id for item in self.items]
        self.position = ids.index(focus) if focus in ids else max(0, min(self.position, len(ids) - 1))
        self.picked &= set(ids)

    def go_to(self, view: str, search: str = "") -> None:
        self.view, self.search, self._limit = view, search, _PAGE
        self.items, self.position, self.picked = [], 0, set()
        self.load()

    def move(self, by: int) -> None:
        if self.position + by >= self._limit:
            self._limit += _PAGE
            self.load()
        self.position = max(0, min(self.position + by, len(self.items) - 1))

    def decide(self, targets: list[Item], change: Change, past: str) -> None:
        items, step = change_items(self.database, [target.id for target in targets], change)
        self.picked = set()
        self._took(step, f"{past} {plural(len(items), 'item') if len(items) > 1 else f'“{items[0].title}”'}")

    def add(self, fields: decisions.Changes) -> None:
        item, step = add_item(self.database, fields)
        self._took(step, f"Added “{item.title}”")

    def undo(self) -> None:
        if not self._steps:
            self.message = "Nothing to undo"
            return
        step, message = self._steps.pop()
        with self.database.write() as session:
            ids = undo(session, step)
        self.message = f"Undone: {message}"
        self.load(ids[0])

    def _took(self, step: Step, message: str) -> None:
        self._steps.append((step, message))
        self.message = message
        self.load(next(iter(step.added), None))
