"""A thread while it is being read: its messages in order, and what is known of each."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from daemon.mail.message import Message
from daemon.mail.threads import base_subject
from daemon.pipeline.identity import persons
from daemon.pipeline.reading import Reading
from daemon.pipeline.reconcile import Note, Outcome
from daemon.pipeline.undated import written_at
from nlp.types import Mail, Person
from store.models import Location, State, StoredMessage

MAX_THREAD = 200


@dataclass(slots=True, eq=False)
class Entry:
    row: StoredMessage
    reading: Reading | None
    parent: Entry | None = None
    message: Message | None = None  # fetched in this run
    sought: bool = False  # the source was asked for it
    refusal: tuple[State, str] | None = None  # why it cannot be read
    gone: list[Location] = field(default_factory=list)
    cause: str | None = None  # why it gave no item, if it was read in this run

    @property
    def needs_reading(self) -> bool:
        if self.refusal or not self.reading:
            return not self.refusal
        return self.reading.leans_on_parent and self.reading.parent != self.parent_key

    @property
    def parent_key(self) -> str | None:
        return self.parent.row.fingerprint if self.parent else None

    @property
    def text(self) -> str | None:
        return self.message.mail.text if self.message else self.row.text

    def mail(self) -> Mail:
        """What the models see: the fetched message, or failing that its stored text."""
        mail = self.message.mail if self.message else _stored_mail(self.row)
        return with_parent(mail, self.parent.text if self.parent else None)

    def note(self) -> Note:
        assert self.reading
        row = self.row
        has_text = self.text is not None or not self.sought
        sender, recipients = Person(**row.sender), persons(row.to + row.cc)
        done = {(one.kind, one.sentence): one.done_at for one in row.evidence if one.role == "mention" and one.done_at}
        return Note(row.id, row.sent_at, sender, recipients, tuple(row.me), row.mine, self.reading, has_text, done)


@dataclass(slots=True)
class Thread:
    id: int
    entries: list[Entry]
    outcome: Outcome = field(default_factory=Outcome)

    def notes(self) -> list[Note]:
        return [entry.note() for entry in self.entries if entry.reading and not entry.refusal]


def _stored_mail(row: StoredMessage) -> Mail:
    sender, sent = Person(**row.sender), written_at(row)
    return Mail(sender, persons(row.to), persons(row.cc), sent, row.subject, row.text or "", "", tuple(row.attachments))


def with_parent(mail: Mail, parent_text: str | None) -> Mail:
    """A reply that quotes nothing is read beside the words that it answers."""
    return replace(mail, earlier=parent_text) if parent_text and not mail.earlier else mail


def build_thread(thread_id: int, rows: Sequence[StoredMessage]) -> Thread:
    """In date order, except that a reply never precedes what it answers, whatever the senders' clocks say."""
    rows = sorted(rows, key=lambda row: (row.sent_at, len(row.references), row.fingerprint))
    entries = [Entry(row, Reading.from_json(row.reading) if row.reading else None) for row in rows]
    by_id: dict[str | None, Entry] = {}
    for entry in entries:
        by_id.setdefault(entry.row.message_id, entry)
    previous = None
    for entry in entries:
        ancestors = (by_id.get(reference) for reference in reversed(entry.row.references))
        entry.parent = next((ancestor for ancestor in ancestors if ancestor and ancestor is not entry), None)
        if not entry.row.references and base_subject(entry.row.subject)[1]:
            entry.parent = previous
        previous = entry
    ordered: dict[Entry, None] = {}
    for entry in entries:
        line: dict[Entry, None] = {}
        link: Entry | None = entry
        while link and link not in ordered and link not in line:  # References can run in a circle.
            line[link], link = None, link.parent
        ordered.update(dict.fromkeys(reversed(line)))
    return Thread(thread_id, list(ordered))
