"""The first pass over a source: headers only. It enters new mail in the ledger, and decides what is worth reading."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from typing import Protocol

from sqlalchemy.orm import Session

from daemon.cli.output import Progress
from daemon.dates import today
from daemon.mail.message import Envelope, UnreadableMessageError
from daemon.mail.source import Fetched, Folder, MailSource
from daemon.mail.threads import digest, fingerprint, thread_keys
from daemon.pipeline.identity import contact, plain_address
from daemon.pipeline.mutes import CAUSES, mute_cause
from daemon.pipeline.report import Report
from nlp.people import first_name
from store import ledger, threads
from store.database import Database
from store.models import Location, StoredMessage, now
from store.mutes import Mute, all_mutes
from store.threads import Joiner
lazy from daemon.mail.parse import parse_envelope

CHUNK = 200
FORGED = "it claims to be from you, but is not in your sent mail"
_MAX_REFERENCES = 20


class Mailbox(Protocol):
    """What the pipeline needs to know of an account."""

    @property
    def name(self) -> str: ...

    @property
    def addresses(self) -> Sequence[str]: ...

    @property
    def history_days(self) -> int | None:
        """None for files that the user handed over: they are read whatever their age, and From is believed."""


def chunks(values: Sequence[str], size: int = CHUNK) -> Iterator[Sequence[str]]:
    return (values[start : start + size] for start in range(0, len(values), size))


def read_envelope(fetched: Fetched) -> Envelope | str:
    """The envelope, or the reason why there is none."""
    try:
        return parse_envelope(fetched.raw)
    except UnreadableMessageError as error:
        return fetched.refused or str(error)


@dataclass(slots=True)
class Intake:
    source: MailSource
    account: Mailbox
    me: Collection[str]  # plain addresses
    database: Database
    report: Report
    progress: Progress
    first_import: bool = True
    muted: Collection[Mute] = ()

    def take(self, folders: Sequence[Folder]) -> None:
        since = self._start()
        with self.database.read() as session:
            cursors = ledger.cursors(session, self.account.name) if since else {}
        for folder in sorted(folders, key=lambda folder: not folder.sent):
            cursor = cursors.get(folder.name)
            listing = self.source.list_new(folder, cursor, since)
            if since and folder.sent and cursor is None:
                self._learn_from_old_mail(folder, set(listing.refs))
            for refs in self._counted("Listing mail", listing.refs):
                self._enter(folder, refs)
            if since and listing.cursor != cursor:
                with self.database.write() as session:
                    ledger.save_cursor(session, self.account.name, folder.name, listing.cursor)
        if since and self.first_import:
            with self.database.write() as session:
                ledger.finish_import(session, self.account.name)

    def _start(self) -> date | None:
        """The day on which the account's history starts. It stays put, so that no outage can leave a gap."""
        if self.account.history_days is None:
            return None
        wanted = today() - timedelta(days=self.account.history_days)
        with self.database.read() as session:
            record = ledger.get_import(session, self.account.name)
        if record is None or wanted < record.since - timedelta(days=1):  # Travel can turn the date back by one.
            with self.database.write() as session:
                record = ledger.start_import(session, self.account.name, wanted)
        self.first_import = not record.finished
        return record.since

    def _counted(self, label: str, refs: Sequence[str]) -> Iterator[Sequence[str]]:
        for number, chunk in enumerate(chunks(refs)):
            self.progress(label, number * CHUNK, len(refs))
            yield chunk
            self.progress(label, number * CHUNK + len(chunk), len(refs))

    def _learn_from_old_mail(self, folder: Folder, recent: set[str]) -> None:
        old = [ref for ref in self.source.list_new(folder, None, None).refs if ref not in recent]
        for refs in self._counted("Learning whom you write to", old):
            envelopes = [read_envelope(fetched) for fetched in self.source.headers(folder, refs)]
            with self.database.write() as session:
                self._learn(session, folder, envelopes)

    def _enter(self, folder: Folder, refs: Sequence[str]) -> None:
        with self.database.read() as session:
            known = self._known(session, folder, refs)
        self.report.known += len(known)
        if not (unseen := [ref for ref in refs if ref not in known]):
            return
        found = [(fetched, read_envelope(fetched)) for fetched in self.source.headers(folder, unseen)]
        prints = [digest(f.raw or f.ref) if isinstance(e, str) else fingerprint(e, f.raw) for f, e in found]
        with self.database.write() as session:
            known = self._known(session, folder, unseen)  # Again, under the lock.
            ledger.forget_refs(session, self.account.name, folder.name, set(unseen) - known)
            stored = ledger.by_fingerprint(session, prints)
            joiner = Joiner(session)
            self.muted = all_mutes(session)  # Under the lock, so that an `unmute` can miss no message.
            for (fetched, envelope), key in zip(found, prints, strict=True):
                if fetched.refused and not fetched.raw and self.account.history_days is None:
                    self.report.count(
                        "failed", fetched.refused
                    )  # Left out of the ledger, so the next scan tries again.
                elif fetched.ref not in known:
                    known.add(fetched.ref)
                    stored[key] = self._record(joiner, folder, fetched, envelope, stored.get(key) or key)
            self._learn(session, folder, [envelope for _, envelope in found])

    def _known(self, session: Session, folder: Folder, refs: Sequence[str]) -> set[str]:
        """Mail that was seen before the user named one of their addresses is looked at again."""
        seen = ledger.known_refs(session, self.account.name, folder.name, refs)
        return {ref for ref, me in seen.items() if not me or set(self.me) <= set(me)}

    def _record(
        self, joiner: Joiner, folder: Folder, fetched: Fetched, envelope: Envelope | str, earlier: StoredMessage | str
    ) -> StoredMessage:
        """`earlier` is the row of another copy, or else the fingerprint for a new row."""
        new = isinstance(earlier, str)
        message = _new_row(earlier, envelope, self.first_import) if isinstance(earlier, str) else earlier
        message.locations.append(Location(account=self.account.name, folder=folder.name, ref=fetched.ref))
        if isinstance(envelope, str):
            message.state, message.cause = "failed", envelope
            joiner.join(message)
        else:
            self._weigh(joiner, folder, fetched, envelope, message, new)
        self.report.new += new
        self.report.known += not new
        if new:
            self.report.count(message.state, message.cause)
        return message

    def _weigh(
        self, joiner: Joiner, folder: Folder, fetched: Fetched, envelope: Envelope, message: StoredMessage, new: bool
    ) -> None:
        """Copies can differ: the message is the user's if any copy is, and is read if any copy is worth it."""
        mine = message.mine or self._is_mine(folder, envelope)
        me = sorted({*message.me, *self.me, *([plain_address(envelope.sender.address)] if mine else [])})
        if (mine, me) != (message.mine, message.me):
            message.mine, message.me, message.reading = mine, me, None
        server_thread = fetched.thread_id and f"{self.account.name} {fetched.thread_id}"
        keys = thread_keys(envelope, server_thread, lambda address: plain_address(address) in me)
        cause = self._skip_cause(envelope, message)
        if not cause and not fetched.refused:
            # A copy of a message that was read costs no fetch, but its items may gain an account.
            message.state, message.cause = "pending", message.cause if message.reading else None
        elif new or (message.state == "skipped" and cause in CAUSES.values()):
            message.state, message.cause = ("skipped", cause) if cause else ("failed", fetched.refused)
        joiner.join(message, keys.offers, keys.seeks)

    def _skip_cause(self, envelope: Envelope, message: StoredMessage) -> str | None:
        """Why this copy's body need not be fetched."""
        if not message.mine and plain_address(envelope.sender.address) in message.me:
            return envelope.skip or FORGED
        return envelope.skip or mute_cause(message, self.muted)

    def _is_mine(self, folder: Folder, envelope: Envelope) -> bool:
        from_me = plain_address(envelope.sender.address) in self.me
        if self.account.history_days is None:
            return from_me
        # Anyone can write a From, but only the user files mail as sent, under an unlisted alias too.
        return from_me + folder.sent + (not envelope.delivered) >= 2

    def _learn(self, session: Session, folder: Folder, envelopes: Sequence[Envelope | str]) -> None:
        sent = [e for e in envelopes if isinstance(e, Envelope) and not e.skip and self._is_mine(folder, e)]
        ledger.add_own_names(session, {first_name(envelope.sender) for envelope in sent if envelope.sender.name})
        addresses = {plain_address(person.address) for e in sent for person in (*e.to, *e.cc, *e.bcc)}
        if new := ledger.add_correspondents(session, addresses):
            for item in threads.items_from_strangers(session):
                if any(plain_address(person["address"]) in new for person in item.people):
                    threads.reconsider(session, item)


def _new_row(key: str, envelope: Envelope | str, first_import: bool) -> StoredMessage:
    sent = (None if isinstance(envelope, str) else envelope.date) or now()
    message = StoredMessage(fingerprint=key, date=sent.isoformat(), sent_at=sent, mine=False, me=[])
    message.first_import = first_import
    if isinstance(envelope, str):
        message.sender, message.subject = {"name": "", "address": ""}, ""
        return message
    message.message_id, message.subject, message.list_id = envelope.message_id, envelope.subject, envelope.list_id
    message.sender = contact(envelope.sender)
    message.to = [contact(person) for person in envelope.to]
    message.cc = [contact(person) for person in envelope.cc]
    message.reply_to = [contact(person) for person in envelope.reply_to]
    message.references = list(envelope.references[-_MAX_REFERENCES:])
    return message
