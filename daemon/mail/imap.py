"""Mail from an IMAP server. Folders are opened with EXAMINE and mail is fetched with PEEK, so nothing changes."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import date
from typing import Any

from imapclient.util import chunk

from daemon.config import Account
from daemon.errors import PassingError
from daemon.mail.choose import choose_folders
from daemon.mail.download import WHOLE_BYTES, WITHHELD
from daemon.mail.folders import UNREAD_ROLES, Role, folder_role
from daemon.mail.imap_parts import HEADER, Section, layout_of
from daemon.mail.imap_session import ImapSession, RefusedError
from daemon.mail.limits import MAX_MESSAGE_BYTES
from daemon.mail.message import UnreadableMessageError
from daemon.mail.source import Fetched, Folder, Listing
from daemon.mail.threads import digest
from daemon.mail.unopened import put_off

SEARCH_SPAN = 50_000  # messages; the answer must fit in imaplib's longest line
UIDS_AT_ONCE = 200
BODIES_AT_ONCE = 50
EXCHANGE_FOLDERS = 4  # of calendar, contacts, tasks, notes, journal and outbox, which give Exchange away

_WHOLE = Section("", MAX_MESSAGE_BYTES)  # Exchange only estimates sizes.
_SAMPLE = Section("", 100)
_SAMPLES = 3
type Answers = dict[int, dict[bytes, Any]]  # by UID


class ImapSource:
    """A ref, like a cursor, is "EPOCH:UID". The epoch changes with the server, the user and UIDVALIDITY."""

    def __init__(self, account: Account, password: str | None = None) -> None:
        self._account = account
        self._session = ImapSession(account, password)
        self._unwanted_labels = {"\\Draft"}

    def folders(self) -> list[Folder]:
        roles: dict[str, Role | None] = {}
        flagged: dict[str, Role] = {}
        for raw_flags, delimiter, name in sorted(self._session.run(lambda c: c.list_folders()), key=lambda f: f[2]):
            flags = {flag.decode().lower() for flag in raw_flags}
            if flags & {"\\noselect", "\\nonexistent"}:
                continue
            inherited = flagged.get(name.rpartition(delimiter.decode())[0]) if delimiter else None
            if role := folder_role("", flags) or (inherited if inherited in UNREAD_ROLES else None):
                flagged[name] = role
            roles[name] = role or folder_role(name)
        # On any other server, a folder named "Tasks" or "Notes" is one that the user files mail in.
        non_mail = [name for name, role in roles.items() if role == "other-non-mail"]
        if not self._account.is_microsoft and len({name.partition("/")[0] for name in non_mail}) < EXCHANGE_FOLDERS:
            roles |= dict.fromkeys(non_mail)
        gatherers = [name for name, role in flagged.items() if role == "all"]  # They show the mail of all others.
        chosen = choose_folders(self._account, roles)
        if self._account.folders:
            return chosen
        if gatherers and self._is_gmail():
            # Labels repeat what All Mail holds, and archived mail is nowhere else.
            if any(folder.sent for folder in chosen):
                self._unwanted_labels.add("\\Sent")
            return [folder for folder in chosen if folder.sent or folder.name in gatherers]
        return [folder for folder in chosen if folder.name not in gatherers]  # Elsewhere they include the trash.

    def list_new(self, folder: Folder, cursor: str | None, since: date | None) -> Listing:
        self._session.examined = None  # An open folder's facts are out of date.
        try:
            epoch, facts = self._session.run(lambda client: self._examine(client, folder))
        except RefusedError as refusal:
            return put_off(self._account, folder, cursor, refusal)
        last = max(_uids(epoch, [cursor or ""]), default=0)
        newest = facts.get(b"UIDNEXT", 0) - 1
        if not facts[b"EXISTS"] or 0 <= newest <= last:
            return Listing([], f"{epoch}:{last}")
        criteria = ["UID", f"{last + 1}:*", "UNDRAFT", "UNDELETED", *(("SINCE", since) if since else ())]
        spans = [[]] if 0 < newest - last <= SEARCH_SPAN else _spans(facts[b"EXISTS"])
        # "n:*" matches the newest message even when that is below n.
        uids = sorted({uid for span in spans for uid in self._search(folder, epoch, span + criteria) if uid > last})
        refs = [f"{epoch}:{uid}" for uid in self._wanted(folder, epoch, uids)]
        return Listing(refs, f"{epoch}:{max(last, newest, *uids[-1:])}")

    def headers(self, folder: Folder, refs: Sequence[str]) -> Iterator[Fetched]:
        epoch = self._epoch(folder)
        for uids in chunk(_uids(epoch, refs), UIDS_AT_ONCE):
            yield from self._sections(folder, epoch, uids, HEADER)

    def messages(self, folder: Folder, refs: Sequence[str]) -> Iterator[Fetched]:
        epoch = self._epoch(folder)
        for uids in chunk(_uids(epoch, refs), BODIES_AT_ONCE):
            answers = self._fetch(folder, epoch, uids, ["RFC822.SIZE"])
            large = [uid for uid in uids if answers.get(uid, {}).get(b"RFC822.SIZE", 0) > WHOLE_BYTES]
            yield from self._sections(folder, epoch, [uid for uid in uids if uid not in large], _WHOLE)
            for uid in large:
                yield from self._without_attachments(folder, epoch, uid)

    def close(self) -> None:
        self._session.close()

    def _is_gmail(self) -> bool:
        return bool(self._session.run(lambda client: client.has_capability("X-GM-EXT-1")))

    def _wanted(self, folder: Folder, epoch: str, uids: Sequence[int]) -> Iterator[int]:
        """Gmail tells drafts and sent mail only by their labels."""
        for some in chunk(uids, UIDS_AT_ONCE):
            by_label = self._is_gmail() and not folder.sent
            answers = self._fetch(folder, epoch, some, ["X-GM-LABELS"]) if by_label else {}
            for uid in some:
                labels = answers.get(uid, {}).get(b"X-GM-LABELS", ())
                if not any(label.encode() in labels for label in self._unwanted_labels):
                    yield uid

    def _sections(self, folder: Folder, epoch: str, uids: Sequence[int], section: Section) -> Iterator[Fetched]:
        answers = self._fetch(folder, epoch, uids, [section.request, *["X-GM-THRID"] * self._is_gmail()])
        missing = []
        for uid in uids:
            if raw := section.within(answers.get(uid, {})):
                thread = answers[uid].get(b"X-GM-THRID")
                yield Fetched(f"{epoch}:{uid}", raw, thread and str(thread))
            else:
                missing.append(uid)
        yield from self._withheld(folder, epoch, missing)

    def _without_attachments(self, folder: Folder, epoch: str, uid: int) -> Iterator[Fetched]:
        ref = f"{epoch}:{uid}"
        try:
            described = self._fetch(folder, epoch, [uid], ["BODYSTRUCTURE"]).get(uid, {})
            layout = layout_of(described[b"BODYSTRUCTURE"]) if b"BODYSTRUCTURE" in described else []
        except (UnreadableMessageError, RecursionError) as error:
            yield Fetched(ref, b"", refused="nested too deeply" if isinstance(error, RecursionError) else str(error))
            return
        answer: dict[bytes, Any] = {}
        for sections in chunk([piece for piece in layout if isinstance(piece, Section)], BODIES_AT_ONCE):
            answer |= self._fetch(folder, epoch, [uid], [section.request for section in sections]).get(uid, {})
        pieces = [piece.within(answer) if isinstance(piece, Section) else piece for piece in layout]
        if pieces and pieces[0] and None not in pieces:
            yield Fetched(ref, b"".join(filter(None, pieces)))
        else:
            yield from self._withheld(folder, epoch, [uid])

    def _withheld(self, folder: Folder, epoch: str, uids: Sequence[int]) -> Iterator[Fetched]:
        """Of the messages that did not come, those that were not just expunged."""
        if not uids:
            return
        self._session.run(lambda client: client.noop())
        withheld = set(uids) & set(self._search(folder, epoch, ["UID", ",".join(map(str, uids))]))
        if withheld and not self._gives_others(folder, epoch, withheld):
            raise PassingError("the server hands over no mail for now. Try again later")
        for uid in sorted(withheld):
            yield Fetched(f"{epoch}:{uid}", b"", refused=WITHHELD)

    def _gives_others(self, folder: Folder, epoch: str, withheld: set[int]) -> bool:
        """Tells damaged messages, which are given up, from a failing server."""
        count = self._session.run(lambda client: self._examine(client, folder))[1][b"EXISTS"]
        enough = len(withheld) + _SAMPLES
        first = self._search(folder, epoch, [f"1:{enough}" if count > enough else "ALL"])
        if not (others := sorted(set(first) - withheld)[:_SAMPLES]):
            return len(withheld) == 1
        return any(map(_SAMPLE.within, self._fetch(folder, epoch, others, [_SAMPLE.request]).values()))

    def _fetch(self, folder: Folder, epoch: str, uids: Sequence[int], items: list[str]) -> Answers:
        """One damaged or expunged message can fail a whole batch, so a refused batch is asked for one by one."""

        def fetch(some: Sequence[int]) -> Answers:
            return dict(self._session.run(lambda client: self._open(client, folder, epoch).fetch(some, items)))

        with suppress(RefusedError):
            return fetch(uids)
        answers: Answers = {}
        for uid in uids:
            with suppress(RefusedError):
                answers |= fetch([uid])
        return answers

    def _search(self, folder: Folder, epoch: str, criteria: Sequence[object]) -> list[int]:
        return list(self._session.run(lambda client: self._open(client, folder, epoch).search(criteria)))

    def _epoch(self, folder: Folder) -> str:
        return self._session.run(lambda client: self._examine(client, folder))[0]

    def _open(self, client: Any, folder: Folder, epoch: str) -> Any:
        """After a new connection, the same UIDs could name other messages."""
        if self._examine(client, folder)[0] != epoch:
            raise PassingError("the server renumbered a folder while it was being read; the next poll carries on")
        return client

    def _examine(self, client: Any, folder: Folder) -> tuple[str, dict[bytes, Any]]:
        session, account = self._session, self._account
        if not session.examined or session.examined[0] != folder.name:
            session.examined = None  # A refused EXAMINE leaves no folder open.
            session.examined = folder.name, client.select_folder(folder.name, readonly=True)
        facts = session.examined[1]
        owner = account.shared_mailbox or account.login_name
        return digest(f"{account.imap_server[0]} {owner} {facts.get(b'UIDVALIDITY')}")[:10], facts


def _uids(epoch: str, refs: Sequence[str]) -> list[int]:
    """A ref of another epoch names a message that is gone."""
    return [int(uid) for its_epoch, _, uid in (ref.partition(":") for ref in refs) if its_epoch == epoch]


def _spans(count: int) -> list[list[str]]:
    """Search keys for all of a folder. Last first, because an expunge moves messages down and none may slip by."""
    starts = range(1, count + 1, SEARCH_SPAN)
    return [[f"{start}:{'*' if start == starts[-1] else start + SEARCH_SPAN - 1}"] for start in reversed(starts)]
