"""Loads the labelled data: the public files under --data, and the project's own in training/data."""

import gzip
import json
import mailbox
import shutil
import tempfile
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from email.utils import getaddresses, parsedate_to_datetime
from pathlib import Path
from typing import Any

from nlp.quotes import split_body
from nlp.sentences import lower_words, split_sentences
from nlp.types import Mail, Person

type Row = dict[str, Any]
OWN_DATA = Path(__file__).parent / "data"
OPENING_WORDS = 8  # Two mails that start with the same words are taken for one.
MOST_UNLABELLED_SENTENCES = 40
# The daemon straightens quotes before the models see them.
_STRAIGHT = str.maketrans("‘’“”", "''\"\"")


@dataclass(frozen=True)
class Labelled:
    """A mail as the models see it, with its tasks. Each task has the `position` of its sentence."""

    id: str
    mail: Mail
    sentences: list[str]
    tasks: list[Row]


def read_rows(path: Path) -> list[Row]:
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8") as lines:
        return [json.loads(line.translate({0x2018: "'", 0x2019: "'"})) for line in lines]


def training_rows(data: Path | None) -> list[Row]:
    """Every labelled mail that may be trained on. Without `data`, only the project's own."""
    rows = [row for path in sorted(OWN_DATA.glob("mails-*.jsonl")) for row in read_rows(path)]
    rows += [message for conversation in conversations() for message in conversation["messages"]]
    if data:
        rows += [row for path in sorted(data.glob("tasks/*-train.jsonl*")) for row in read_rows(path)]
        rows += list(_with_our_labels([*rows, *inbox_rows(data)]))
    return rows


def training_mails(data: Path | None) -> list[Labelled]:
    return [labelled(row) for row in training_rows(data)]


def conversations() -> list[Row]:
    return [row for path in sorted(OWN_DATA.glob("conversations*.jsonl")) for row in read_rows(path)]


def typed_todos(data: Path | None) -> list[Row]:
    return read_rows(OWN_DATA / "typed.jsonl") + (read_rows(data / "todos/typed-train.jsonl") if data else [])


def to_mail(row: Row) -> Mail:
    body = split_body(row["body"].translate(_STRAIGHT), row["subject"])
    to, cc = (tuple(Person(**person) for person in row[field]) for field in ("to", "cc"))
    date = datetime.fromisoformat(row["date"])
    attachments = tuple(row.get("attachments", ()))
    return Mail(Person(**row["from"]), to, cc, date, row["subject"], body.own, body.earlier, attachments)


def labelled(row: Row) -> Labelled:
    mail = to_mail(row)
    sentences = split_sentences(mail.text)
    placed = ({**task, "position": best_match(task["sentence"], sentences)} for task in row["tasks"])
    tasks = [task for task in placed if task["position"] is not None]
    return Labelled(row["id"], mail, sentences, tasks)


def best_match(wanted: str, sentences: Sequence[str]) -> int | None:
    """The position of the labelled sentence, whose ends may have been cut elsewhere than ours."""
    words = Counter(lower_words(wanted))
    best, position = 0.0, None
    for index, sentence in enumerate(sentences):
        others = Counter(lower_words(sentence))
        common = (words & others).total()
        if common and common >= 0.7 * min(words.total(), others.total()):
            score = 2 * common / (words.total() + others.total())
            if score > max(best, 0.2):
                best, position = score, index
    return position


def inbox_rows(data: Path) -> Iterator[Row]:
    """The unlabelled Enron inboxes."""
    with gzip.open(data / "mail/enron-inboxes.mbox.gz") as packed, tempfile.NamedTemporaryFile() as unpacked:
        shutil.copyfileobj(packed, unpacked)
        unpacked.flush()
        for message in mailbox.mbox(unpacked.name):
            sender, to, cc = (
                [{"name": "", "address": one.lower()} for _, one in getaddresses([message.get(field, "")]) if one]
                for field in ("From", "To", "Cc")
            )
            if sender and isinstance(body := message.get_payload(decode=True), bytes):
                yield {
                    "id": message["Message-ID"].strip("<> "),
                    "from": sender[0],
                    "to": to,
                    "cc": cc,
                    "date": parsedate_to_datetime(message["Date"]).isoformat(),
                    "subject": " ".join(message.get("Subject", "").split()),
                    "body": body.decode(errors="replace"),
                }


def answered_row(row: Row) -> Row:
    """The mail that a reply quotes, taken to be from the reply's first recipient."""
    subject = row["subject"][3:].strip() if row["subject"].lower().startswith("re:") else row["subject"]
    people = {"from": row["to"][0], "to": [row["from"]], "cc": []}
    return {
        "id": f"{row['id']}/answered",
        **people,
        "date": row["date"],
        "subject": subject,
        "body": to_mail(row).earlier,
    }


def unlabelled_mails(data: Path | None) -> Iterator[Labelled]:
    """The inboxes, and the mails that other mails quote. Anything that a dev file holds, or quotes, is left out."""

    def opening(text: str) -> tuple[str, ...]:
        return tuple(lower_words(text)[:OPENING_WORDS])

    known = training_rows(data)
    dev = [to_mail(row) for path in data.glob("tasks/*-dev.jsonl*") for row in read_rows(path)] if data else []
    held_out = {opening(text) for mail in dev for text in (mail.text, mail.earlier)} - {()}
    dev_senders = {mail.sender.address for mail in dev}
    inboxes = [row for row in inbox_rows(data) if row["from"]["address"] not in dev_senders] if data else []
    quoted = [answered_row(row) for row in known + inboxes if row["to"]]
    seen = held_out | {opening(to_mail(row).text) for row in known}
    for row in inboxes + quoted:
        mail = to_mail(row)
        if opening(mail.text) not in seen and opening(mail.earlier) not in held_out:
            seen.add(opening(mail.text))
            yield Labelled(row["id"], mail, split_sentences(mail.text)[:MOST_UNLABELLED_SENTENCES], [])


def _with_our_labels(public: Iterable[Row]) -> Iterator[Row]:
    """Our labels point into the public mail, by offsets in its body with white space collapsed."""
    labels = {row["id"]: row["tasks"] for row in read_rows(OWN_DATA / "enron-labels.jsonl")}
    for row in public:
        flat = " ".join(row["body"].split())
        for one in [row, answered_row(row)] if f"{row['id']}/answered" in labels else [row]:
            if one["id"] in labels:
                tasks = [
                    {
                        **task,
                        "sentence": flat[slice(*task["sentence"])],
                        "helpful": [flat[slice(*span)] for span in task["helpful"]],
                        "asked": [(one["to"] + one["cc"])[index]["address"] for index in task["asked"]],
                    }
                    for task in labels[one["id"]]
                ]
                yield {**one, "tasks": tasks}
