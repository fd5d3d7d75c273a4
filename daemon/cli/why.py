"""`why`: what became of a message."""

import os
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import Annotated, Any
from urllib.parse import unquote

import typer
from sqlalchemy.orm import Session

from daemon.cli.options import ConfigOption, DbOption, JsonOption, open_database
from daemon.cli.output import note, print_json, say
from daemon.dates import describe_due, today
from daemon.errors import UserError
from daemon.explain import explain, explain_unseen
from daemon.paths import expanded
from daemon.pipeline.learning import learn
from store import ledger
from store.models import StoredMessage
lazy from daemon.mail.files import FileSource
lazy from daemon.mail.threads import fingerprint
lazy from daemon.pipeline.intake import read_envelope

MOST = 10  # messages


def why(
    message: Annotated[
        list[str], typer.Argument(help="A Message-ID, an .eml file, or words of the subject.", show_default=False)
    ],
    config: ConfigOption = None,
    db: DbOption = None,
    json: JsonOption = False,
) -> None:
    """Say why a mail did or did not give an item."""
    words = " ".join(message).strip()
    with open_database(db) as database, database.read() as session:
        found = _find(session, words)
        taste = learn(session)
        for one in found[:MOST]:
            (print_json if json else _print)(explain(session, one, taste) if isinstance(one, StoredMessage) else one)
    if len(found) > MOST:
        note(f"More than {MOST} messages match. Give more words, a Message-ID or one file.")


def _find(session: Session, words: str) -> list[StoredMessage | dict[str, Any]]:
    """Stored messages, or the explanations for those of a file that were never seen."""
    if not words:
        raise UserError("name a message: by its Message-ID, its .eml file or words of its subject")
    path = expanded(words)
    if os.path.isfile(path) and (path.suffix.lower() in (".eml", ".emlx", ".mbox") or os.sep in words):  # noqa: PTH113
        return list(_in_file(session, path))
    message_id = unquote(words[4:]) if words.startswith("mid:") else words.strip("<>")
    if found := ledger.by_message_id(session, message_id, MOST + 1) or ledger.by_subject(session, words, MOST + 1):
        return list(found)
    if words.lower().endswith(".eml"):
        raise UserError(f"{words} does not exist: check the path")
    raise UserError(
        f"no message that was seen has the Message-ID or subject {words[:80]!r}. "
        "It may be older than history_days, in a folder that is not read, or newer than the last poll"
    )


def _in_file(session: Session, path: Path) -> Iterator[StoredMessage | dict[str, Any]]:
    with closing(FileSource([path])) as source:
        for folder in source.folders():
            for fetched in source.headers(folder, source.list_new(folder, None, None).refs[: MOST + 1]):
                if isinstance(envelope := read_envelope(fetched), str):
                    raise UserError(f"{path} cannot be read as mail: {envelope}")
                key = fingerprint(envelope, fetched.raw)
                yield ledger.by_fingerprint(session, [key]).get(key) or explain_unseen(envelope)


def _print(one: dict[str, Any]) -> None:
    say(one["subject"] or "(no subject)")
    sent = one["date"] and describe_due(one["date"], today())
    say("  " + ", ".join(filter(None, [f"From {one['from']['address'] or 'no one'}", sent, one["message_id"]])))
    if one["list_id"]:
        say(f"  List {one['list_id']}")
    for place in one["places"][:MOST]:
        say(f"  In {place['folder']} ({place['account']})")
    say(f"  {one['reason']}")
    for item in one["items"]:
        say(f"  Item {item['id']}, {item['list']}: {item['title']}")
        if item["sentence"]:
            say(f"    “{item['sentence']}”")
        say(f"    {item['reason']}")
