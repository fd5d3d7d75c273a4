"""The tasks of each message by itself, with nothing stored."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from daemon.cli.output import Progress
from daemon.mail.message import Envelope, Message
from daemon.mail.source import Folder, MailSource
from daemon.pipeline.bodies import read_message
from daemon.pipeline.intake import chunks, read_envelope
from daemon.pipeline.thread import with_parent
from daemon.pipeline.undated import without_guessed_due
from daemon.worker import CRASHED, Worker
from nlp.types import Description, Finding, Mail

type Place = tuple[Folder, str]
BATCH = 128


@dataclass(slots=True)
class Extract:
    place: Place
    envelope: Envelope | None
    mail: Mail | None = None
    state: str = "read"
    cause: str | None = None
    tasks: list[tuple[Finding, Description]] = field(default_factory=list)


def extract_tasks(source: MailSource, worker: Worker, progress: Progress) -> Iterator[Extract]:
    listed = {folder: source.list_new(folder, None, None).refs for folder in source.folders()}
    places: list[Place] = [(folder, ref) for folder, refs in listed.items() for ref in refs]
    by_id: dict[str | None, Place] = {}
    for folder, refs in listed.items():
        for chunk in chunks(refs):
            for fetched in source.headers(folder, chunk):
                if isinstance(envelope := read_envelope(fetched), Envelope):
                    by_id.setdefault(envelope.message_id, (folder, fetched.ref))
    for start in range(0, len(places), BATCH):
        progress("Reading mail", start, len(places))
        batch = list(_load(source, places[start : start + BATCH]))
        _add_parents(source, batch, by_id)
        _find_tasks(batch, worker)
        yield from batch


def _load(source: MailSource, places: Sequence[Place]) -> Iterator[Extract]:
    by_folder = defaultdict(list)
    for folder, ref in places:
        by_folder[folder].append(ref)
    for folder, refs in by_folder.items():
        for fetched in source.messages(folder, refs):
            if isinstance(result := read_message(fetched), Message):
                yield Extract((folder, fetched.ref), result.envelope, result.mail)
            else:
                envelope = read_envelope(fetched)
                yield Extract((folder, fetched.ref), None if isinstance(envelope, str) else envelope, None, *result)


def _add_parents(source: MailSource, batch: Sequence[Extract], by_id: dict[str | None, Place]) -> None:
    parents = {}
    for one in batch:
        if one.mail and one.envelope and not one.mail.earlier:
            ancestors = [by_id[reference] for reference in one.envelope.references if reference in by_id]
            if ancestors and ancestors[-1] != one.place:
                parents[one.place] = ancestors[-1]
    texts = {one.place: one.mail.text for one in _load(source, list(dict.fromkeys(parents.values()))) if one.mail}
    for one in batch:
        if one.mail and one.place in parents:
            one.mail = with_parent(one.mail, texts.get(parents[one.place]))


def _find_tasks(batch: Sequence[Extract], worker: Worker) -> None:
    readable = [(one, one.mail) for one in batch if one.mail]
    found = []
    for (one, mail), findings in zip(readable, worker.detect([mail for _, mail in readable]), strict=True):
        if findings is None:
            one.state, one.cause = "failed", CRASHED
        found += [(one, mail, without_guessed_due(finding, mail)) for finding in findings or ()]
    descriptions = worker.describe([(mail, finding) for _, mail, finding in found])
    for (one, _, finding), description in zip(found, descriptions, strict=True):
        if description:
            one.tasks.append((finding, description))
        else:
            one.state, one.cause = "failed", CRASHED
