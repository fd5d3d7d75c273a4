"""Which mail is muted. It still enters the ledger, so that unmuting can have it read."""

import re
from collections.abc import Collection, Iterable
from typing import get_args
from unicodedata import normalize

from sqlalchemy.orm import Session

from daemon.pipeline.identity import plain_address
from store import mutes
from store.models import StoredMessage
from store.mutes import Mute, MuteKind, Origin

CAUSES = {kind: f"its {kind} is muted" for kind in get_args(MuteKind)}


def mute_of(kind: MuteKind, name: str) -> Mute:
    name = normalize("NFC", name).strip().lower()
    return Mute(kind, plain_address(name) if kind == "sender" else name)


def covers_folder(mute: Mute, folder: str) -> bool:
    """A folder goes by its whole name or by its last parts, and its subfolders go with it."""
    return mute.kind == "folder" and _parts(mute.name) in _parts(mute_of("folder", folder).name)


def _parts(folder: str) -> str:
    return re.sub(r"[/.]+", "/", f"/{folder}/")  # Servers and Maildirs nest folders with either sign.


def silencer(message: StoredMessage, muted: Collection[Mute]) -> Mute | None:
    """The mute that keeps the message from being read. What the user wrote is muted only by its folder."""
    if not muted:
        return None
    folders = tuple(place.folder for place in message.locations)
    return _silencer(Origin(message.sender["address"], message.list_id, message.mine, folders), muted)


def muted_suggestions(session: Session, muted: Collection[Mute]) -> list[int]:
    """The ids of suggestions that came from such mail before it was muted."""
    by_origin = mutes.suggestions_by_origin(session)
    return sorted(item_id for origin, ids in by_origin.items() if _silencer(origin, muted) for item_id in ids)


def _silencer(origin: Origin, muted: Collection[Mute]) -> Mute | None:
    if not origin.mine:
        sender = mute_of("sender", origin.sender)
        domain = sender.name.rpartition("@")[2]
        if found := {sender, mute_of("list", origin.list_id or "")}.intersection(muted):
            return max(found)
        for mute in muted:
            if mute.kind == "domain" and f".{domain}".endswith(f".{mute.name}"):
                return mute
    copies = [next((m for m in muted if covers_folder(m, folder)), None) for folder in origin.folders]
    return copies[0] if copies and all(copies) else None


def mute_cause(message: StoredMessage, muted: Collection[Mute]) -> str | None:
    mute = silencer(message, muted)
    return CAUSES[mute.kind] if mute else None


def start_muting(session: Session, mute: Mute) -> None:
    mutes.add_mute(session, mute)
    _weigh_again(session, mutes.unread_messages(session, "pending"))


def stop_muting(session: Session, mute: Mute) -> int:
    """Returns how many skipped messages will now be read."""
    mutes.remove_mute(session, mute)
    return _weigh_again(session, mutes.unread_messages(session, "skipped", CAUSES.values()))


def _weigh_again(session: Session, messages: Iterable[StoredMessage]) -> int:
    muted, pending = mutes.all_mutes(session), 0
    for message in messages:
        message.cause = mute_cause(message, muted)
        message.state = "skipped" if message.cause else "pending"
        pending += not message.cause
    return pending
