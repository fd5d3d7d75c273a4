"""`mute` and `unmute`."""

import re
from typing import Annotated

import typer
from sqlalchemy.orm import Session

from daemon.cli.options import ConfigOption, DbOption, JsonOption, open_database
from daemon.cli.output import note, plural, print_json, say
from daemon.errors import UserError
from daemon.pipeline.mutes import covers_folder, mute_of, muted_suggestions, start_muting, stop_muting
from store import ledger
from store.items import get_item
from store.mutes import Mute, MuteKind, all_mutes
lazy from daemon.service.instance import ask_to_poll

Who = Annotated[
    str | None, typer.Argument(help="An address, a domain, or the id of an item for its sender.", show_default=False)
]
Sender = Annotated[str | None, typer.Option(metavar="ADDRESS", help="One sender, with any +tag.")]
Domain = Annotated[str | None, typer.Option(metavar="NAME", help="All senders there and in its subdomains.")]
MailingList = Annotated[str | None, typer.Option("--list", metavar="ID", help="A mailing list, by its List-Id.")]
Folder = Annotated[str | None, typer.Option(metavar="NAME", help="A folder and its subfolders, in every account.")]

_SHAPES = {
    "sender": (r"[^@\s]+@[^@\s]+", "address, such as ann@example.com"),
    "domain": (r"[\w-]+(\.[\w-]+)+", "domain, such as example.com"),
    "list": (r"[^<>\s]+", "List-Id, such as dev.lists.example.org. `smart-todo why` shows that of a message"),
    "folder": (r"[/.]*[^/.].*", "folder name"),
}
_MAX_NAME = 1000
_IDS_SHOWN = 30


def mute(
    who: Who = None,
    sender: Sender = None,
    domain: Domain = None,
    mailing_list: MailingList = None,
    folder: Folder = None,
    config: ConfigOption = None,
    db: DbOption = None,
    json: JsonOption = False,
) -> None:
    """Stop reading the mail of a sender, domain, list or folder. With none, show what is muted."""
    with open_database(db) as database:
        with database.write() as session:
            wanted = _named(session, who, sender, domain, mailing_list, folder)
            for one in wanted:
                start_muting(session, one)
        with database.read() as session:
            for one in (shown := wanted or sorted(all_mutes(session))):
                _tell(one, "Muted", json)
            if wanted:
                _advise(session, wanted)
            elif not shown:
                note("Nothing is muted.")


def unmute(
    who: Who = None,
    sender: Sender = None,
    domain: Domain = None,
    mailing_list: MailingList = None,
    folder: Folder = None,
    config: ConfigOption = None,
    db: DbOption = None,
    json: JsonOption = False,
) -> None:
    """Read that mail again, including what was skipped meanwhile."""
    with open_database(db) as database, database.write() as session:
        wanted, muted = _named(session, who, sender, domain, mailing_list, folder), all_mutes(session)
        if who:  # A list's id looks like a domain, and here there is no doubt which is meant.
            wanted = [next((m for m in muted if m.name == w.name), w) if w not in muted else w for w in wanted]
        if not wanted:
            raise UserError("say what to unmute. `smart-todo mute` shows what is muted")
        if unknown := [one for one in wanted if one not in muted]:
            raise UserError(f"the {unknown[0]} is not muted. `smart-todo mute` shows what is")
        waiting = sum(stop_muting(session, one) for one in wanted)
    for one in wanted:
        _tell(one, "Unmuted", json)
    if waiting:
        note(f"The next poll or scan reads {plural(waiting, 'skipped message')}.")
        ask_to_poll(database.path)


def _named(session: Session, who: str | None, *names: str | None) -> list[Mute]:
    kinds: tuple[MuteKind, ...] = ("sender", "domain", "list", "folder")
    given = [(kind, name) for kind, name in zip(kinds, names, strict=True) if name is not None]
    if who and who.isdecimal() and len(who) < _MAX_NAME:
        received = [row.message for row in get_item(session, int(who)).evidence if not row.message.mine]
        if not received:
            raise UserError(f"item {who} comes from no mail that you received. Name an address instead")
        given.append(("sender", received[0].sender["address"]))
    elif who is not None:
        given.append(("sender" if "@" in who.strip().lstrip("*@") else "domain", who))
    return [_checked(kind, name) for kind, name in given]


def _checked(kind: MuteKind, typed: str) -> Mute:
    shape, advice = _SHAPES[kind]
    name = typed.strip()[:_MAX_NAME]
    if kind == "domain":
        name = name.lstrip("*@.")
    elif kind != "folder":
        name = name.rpartition("<")[2].rstrip(">")  # As pasted from a header, after a display name.
    if len(typed) > _MAX_NAME or not re.fullmatch(shape, name):
        raise UserError(f"{typed[:40]!r} is no {advice}")
    return mute_of(kind, name)


def _tell(one: Mute, verb: str, json: bool) -> None:
    if json:
        print_json(one._asdict())
    else:
        say(f"{verb}: {one}")


def _advise(session: Session, wanted: list[Mute]) -> None:
    for one in wanted:
        if one.kind == "folder" and not any(covers_folder(one, name) for name in ledger.known_folders(session)):
            note(f"No mail has come from a {one} so far. Check its spelling.")
    if ids := muted_suggestions(session, wanted):
        command = f"smart-todo dismiss {' '.join(map(str, ids[:_IDS_SHOWN]))}"
        note(f"That leaves {plural(len(ids), 'earlier suggestion')} on your lists. To drop them: `{command}`.")
