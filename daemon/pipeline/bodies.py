"""Fetching and parsing the messages that the models need."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass

from daemon.mail.message import Message, UnreadableMessageError
from daemon.mail.source import Fetched, Folder, MailSource
from daemon.pipeline.intake import chunks
from daemon.pipeline.thread import Entry, Thread
from store.models import Location, State
lazy from daemon.mail.parse import parse_message


def read_message(fetched: Fetched) -> Message | tuple[State, str]:
    """The message, or else why the models are not to read it."""
    if fetched.refused:
        return "failed", fetched.refused
    try:
        message = parse_message(fetched.raw)
    except UnreadableMessageError as error:
        return "failed", str(error)
    return ("skipped", message.skip) if message.skip else message


@dataclass(frozen=True, slots=True)
class Bodies:
    source: MailSource
    account: str
    folders: Mapping[str, Folder]
    check_stop: Callable[[], None]

    def prepare(self, threads: Iterable[Thread]) -> None:
        """Fetch what has yet to be read, and the parents of those replies that quote nothing."""
        unread = [entry for thread in threads for entry in thread.entries if entry.needs_reading]
        self.load(unread)
        bare = [entry for entry in unread if entry.message and not entry.message.mail.earlier]
        self.load(entry.parent for entry in bare if entry.parent and entry.parent.text is None)

    def load(self, entries: Iterable[Entry]) -> None:
        """Try each entry's copies in this account, until one of them can be read."""
        untried = {
            entry: [place for place in entry.row.locations if place.account == self.account]
            for entry in entries
            if not entry.sought
        }
        for entry in untried:
            entry.sought = True
        while untried := {entry: places for entry, places in untried.items() if places and not entry.message}:
            by_folder: dict[str, dict[str, tuple[Entry, Location]]] = defaultdict(dict)
            for entry, places in untried.items():
                place = places.pop()
                by_folder[place.folder][place.ref] = entry, place
            for name, wanted in by_folder.items():
                if folder := self.folders.get(name):
                    self._fetch(folder, wanted)
                for entry, place in wanted.values():
                    entry.gone.append(place)

    def _fetch(self, folder: Folder, wanted: dict[str, tuple[Entry, Location]]) -> None:
        """Takes from `wanted` all that the folder still holds."""
        for refs in chunks(list(wanted)):
            for fetched in self.source.messages(folder, refs):
                self.check_stop()
                entry, _ = wanted.pop(fetched.ref)
                result = read_message(fetched)
                if isinstance(result, Message):
                    entry.message, entry.refusal = result, None
                elif not entry.reading:
                    entry.refusal = result
