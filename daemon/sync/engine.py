"""Keeps one list of items and one task list in step.

A round takes the list's changes in one transaction, and then sends each item that differs from its task. Every write
is recorded before it is sent, so the next round can tell what became of it, wherever this one stopped. No
transaction is open during a request.
"""

from dataclasses import dataclass
from secrets import token_hex
from typing import Any

from sqlalchemy.orm import Session

from daemon.config import TaskListSettings
from daemon.dates import today
from daemon.errors import PassingError, UserError
from daemon.sync.contract import Changes, Conflict, ListGone, Refused, Remote, TaskLists
from daemon.sync.source import source_of
from daemon.sync.task import Task, merge
from store import decisions, task_lists
from store.database import Database
from store.items import item_by_uid
from store.models import Item, ListName
from store.task_lists import Link, ListState

ROUNDS = 4
RESEND = "run `smart-todo resync` to send its tasks again"


class ListError(UserError):
    """A fault of one list, which need not hold up another."""


@dataclass(frozen=True)
class ListSync:
    database: Database
    server: TaskLists
    settings: TaskListSettings
    target: str
    which: ListName
    title: str  # the list's name on the server

    @property
    def name(self) -> str:
        return f"{self.target}/{self.which}"

    def run(self) -> None:
        refused: dict[int, Refused] = {}
        for _ in range(ROUNDS):
            address, conflicts = self._pull(), 0
            pending = [item_id for item_id in self._pending() if item_id not in refused]
            for item_id in pending:
                try:
                    self._push(address, item_id)
                except Conflict, ListGone:
                    conflicts += 1  # The next round deals with it.
                except Refused as refusal:
                    refused[item_id] = refusal
            if not pending:
                break
        if conflicts:
            raise PassingError(f'tasks on "{self.title}" keep changing while they are being written')
        if refused:
            item_id, reason = next(iter(refused.items()))
            raise ListError(f'the list "{self.title}" refuses item {item_id}: {reason}. Check that task on both sides')

    def _state(self) -> ListState:
        origin = f"{self.server.origin} {self.title}"
        with self.database.read() as session:
            state = task_lists.list_state(session, self.name)
        if state and state.origin == origin:
            return state
        address = self.server.locate(self.title)
        with self.database.write() as session:
            return task_lists.bind_list(session, self.name, origin, address)

    def _pull(self) -> str:
        state = self._state()
        with self.database.read() as session:
            known = task_lists.versions(session, self.name)
        try:
            changes = self.server.changes(state.address, state.cursor, known)
        except ListGone:
            raise ListError(f'the list "{self.title}" is gone, so sync has stopped. Restore it, or {RESEND}') from None
        if changes.changed or changes.removed or changes.cursor != state.cursor:
            with self.database.write() as session:
                self._require_state(session)
                self._take_changes(session, changes)
                task_lists.move_cursor(session, self.name, changes.cursor)
        return state.address

    def _take_changes(self, session: Session, changes: Changes) -> None:
        links = {link.item.uid: link for link in task_lists.links(session, self.name)}
        placed = {link.ref: link for link in links.values() if link.ref}
        for remote in changes.changed:
            link = placed.get(remote.ref) or self._recognise(session, links, remote, changes.removed)
            if link and (link.ref, link.version) != (remote.ref, remote.version):
                self._take(link, remote.task)
                link.ref, link.version = remote.ref, remote.version
        gone = [link for link in placed.values() if link.ref in changes.removed]
        if 1 < len(gone) == len(placed) and any(self._local(link.item).state == "open" for link in gone):
            raise ListError(
                f'the list "{self.title}" is suddenly empty, so sync has stopped and nothing was dismissed. '
                f"If you meant that, finish or dismiss its open items here; if not, {RESEND}"
            )
        for link in gone:
            self._take(link, Task.load(link.seen).closed())
            link.ref = link.version = None

    def _recognise(self, session: Session, links: dict[str, Link], remote: Remote, removed: set[str]) -> Link | None:
        """The link for a task under a new ref: one that was just created, restored from a bin, or sent long ago."""
        item_uid = (remote.uid or "").partition(".")[0]
        if link := links.get(item_uid):
            return link if link.ref is None or link.ref in removed else None  # Otherwise it is the user's copy.
        item = item_by_uid(session, item_uid)
        if not (remote.uid and item and item.list == self.which):
            return None
        # Nothing says which side is newer. Against this base, whatever is closed stays so, and edits made here win.
        local = self._local(item)
        base = Task(
            remote.task.title if "title" in item.touched else local.title,
            remote.task.due if "due" in item.touched else local.due,
        )
        links[item_uid] = task_lists.add_link(session, self.name, item, remote.uid, base.dump())
        return links[item_uid]

    def _take(self, link: Link, remote: Task) -> None:
        item, local = link.item, self._local(link.item)
        merged = merge(Task.load(link.seen), local, remote, Task.load(link.sending) if link.sending else None)
        if merged.title != local.title:
            decisions.edit(item, title=merged.title)
        if merged.due != local.due:
            decisions.edit(item, due=merged.dump()["due"])
        if merged.state != local.state:
            {"open": decisions.reopen, "done": decisions.done, "cancelled": decisions.dismiss}[merged.state](item)
            if merged.state == "open" and item.list != self.which:
                decisions.edit(item, list=self.which)
        link.seen, link.sending = remote.dump(), None

    def _local(self, item: Item) -> Task:
        task = self.server.fit(Task.of(item))
        return task if item.list == self.which else task.closed()

    def _differs(self, link: Link) -> bool:
        local = self._local(link.item)
        return local != Task.load(link.seen) if link.ref else local.state == "open"

    def _pending(self) -> list[int]:
        with self.database.read() as session:
            links = task_lists.links(session, self.name)
            changed = [link.item_id for link in links if self._differs(link) or (link.ref and link.sending)]
            return changed + task_lists.unsent_ids(
                session, self.name, self.which, today(), self.settings.only_accepted, self.settings.accounts
            )

    def _push(self, address: str, item_id: int) -> None:
        with self.database.write() as session:
            self._require_state(session)
            link = self._announce(session, item_id)
        if not (link and link.sending):
            return
        task, ref = Task.load(link.sending), link.ref
        if ref:
            try:
                self.server.update(address, ref, Task.load(link.seen), task)
            except Conflict, Refused:
                self._settle(item_id, ref, link.seen)
                raise
        else:
            ref = self.server.create(address, link.uid, task, source_of(link.item, self.settings.quote_mail))
        self._settle(item_id, ref, link.sending)

    def _settle(self, item_id: int, ref: str, seen: dict[str, Any]) -> None:
        """Record a write's outcome. With no version, the task is read again in the next round."""
        with self.database.write() as session:
            if link := task_lists.link_of(session, self.name, item_id):
                link.ref, link.version, link.seen, link.sending = ref, None, seen, None

    def _announce(self, session: Session, item_id: int) -> Link | None:
        """Record the write that the item needs now. A review command may have changed it since the round began."""
        link = task_lists.link_of(session, self.name, item_id)
        if link and not self._differs(link):
            if link.ref:
                link.sending = None  # The task is unchanged, so that write never arrived.
            return None
        item = session.get(Item, item_id)
        if not item:
            return None
        task = self._local(item)
        if not (link and (link.ref or link.sending)):
            if task.state != "open":
                return None
            # A server's bin may still hold an earlier task of this item, and then refuses its UID.
            uid = f"{item.uid}.{token_hex(4)}" if item.synced else item.uid
            link = link or task_lists.add_link(session, self.name, item, uid, task.dump())
            link.uid = uid
        if not link.ref:
            link.seen = task.dump()
        link.sending = task.dump()
        return link

    def _require_state(self, session: Session) -> None:
        if not task_lists.list_state(session, self.name):
            raise PassingError(f'the sync of "{self.title}" was reset while it ran')
