"""Mail for the user to finish and send: replies, and nudges for what is owed to them."""

import re
from collections.abc import Iterator, Sequence
from email.header import Header
from email.mime.text import MIMEText
from urllib.parse import quote, urlencode

from daemon.actions.contacts import ADDRESS, Party, usable
from daemon.actions.job import Action, File, Job, one_line
from daemon.dates import today
from nlp.people import first_name, first_names
from nlp.types import Person
from store.models import StoredMessage, due_day

MAX_QUOTED = 500  # Some mail programs refuse long mailto links.
MAX_REFERENCES = 10
_MESSAGE_ID = re.compile(r"[!-;=?-~]{1,250}")


def reply(job: Job) -> Iterator[Action]:
    """An answer to the other side of the conversation."""
    if parties := _other_side(job):
        yield _draft(job, "reply", "Reply to", parties, "")


def write(job: Job) -> Iterator[Action]:
    """Mail to the title's contacts. If they are not part of the thread, a reply in it is offered too."""
    typed = ADDRESS.findall(job.item.title) if "title" in job.item.touched else []
    parties = [Party(address, address, ()) for address in typed] or job.parties
    documents = " and ".join(job.arguments("document")) if job.item.agent == "email" else ""
    words, in_thread = f"Here is the {documents}." if documents else "", _parent(job, parties)
    yield _draft(job, "reply", "Reply to" if in_thread else "Write to", parties, words, attach=documents)
    if not in_thread and job.messages:
        yield from reply(job)


def nudge(job: Job) -> Iterator[Action]:
    """A reminder to whoever owes the work, who need not be the contact in its title."""
    item = job.item
    lines = ["I am following up on this:" if item.sentence else f"I am following up on this: {item.title}"]
    if item.sentence:
        lines.append(f"> {one_line(item.sentence)[:MAX_QUOTED]}")
    if item.due and (day := due_day(item.due)) < today():
        lines.append(f"I was expecting it by {day.day} {day:%B}. Could you tell me where it stands?")
    else:
        lines.append("Could you tell me where it stands?")
    yield _draft(job, "nudge", "Nudge", _other_side(job) or job.parties, "\n\n".join(lines))


def _other_side(job: Job) -> list[Party]:
    return [Party(person["name"] or person["address"], usable(person["address"]), ()) for person in job.item.people]


def _parent(job: Job, parties: Sequence[Party]) -> StoredMessage | None:
    """The latest message that one of them has seen."""
    addresses = {party.address for party in parties}
    seen = (m for m in reversed(job.messages) if any(p["address"] in addresses for p in (m.sender, *m.to, *m.cc)))
    return next(seen, None)


def _recipients(parties: Sequence[Party], parent: StoredMessage | None) -> list[str]:
    addresses = [party.address for party in parties if party.address]
    # A discussion list sets Reply-To to itself, which would make a private answer public.
    if parent and not parent.list_id and parent.sender["address"] in addresses:
        at = addresses.index(parent.sender["address"])
        addresses[at : at + 1] = [p["address"] for p in parent.reply_to if usable(p["address"])] or [addresses[at]]
    return list(dict.fromkeys(addresses))


def _draft(job: Job, kind: str, verb: str, parties: Sequence[Party], words: str, attach: str = "") -> Action:
    parent = _parent(job, parties)
    to = _recipients(parties, parent)
    headers = {"Subject": one_line(_subject(job, parent))[:MAX_QUOTED]}
    if parent and _MESSAGE_ID.fullmatch(parent.message_id or ""):
        ids = [f"<{name}>" for name in (*parent.references, parent.message_id or "") if _MESSAGE_ID.fullmatch(name)]
        headers |= {"In-Reply-To": ids[-1], "References": " ".join(ids[-MAX_REFERENCES:])}

    # Without an address, a contact may be no person at all, as with "the legal team".
    known = first_names([Person(party.name, party.address) for party in parties if party.address])
    body = f"{one_line(f'Hi {known}')},\n\n{words}\n\nThanks,\n{one_line(_my_name(job))}".rstrip() + "\n"

    fields = {name.lower(): value for name, value in headers.items()} | {"body": body.replace("\n", "\r\n")}
    facts = {"To": ", ".join(to), "Subject": headers["Subject"], "Attach": attach}
    unknown = ", ".join(party.name for party in parties if not party.address)
    return Action(
        kind,
        f"{verb} {known or unknown}" if parties else "Write a message",
        f"mailto:{','.join(quote(address, safe='@') for address in to)}?{urlencode(fields, quote_via=quote)}",
        facts=tuple((name, value) for name, value in facts.items() if value),
        text=body,
        warning=f"No address is known for {unknown}." if unknown else None,
        file=File(f"todo-{job.item.id}.eml", "message/rfc822", _eml(to, headers, body)),
    )


def _my_name(job: Job) -> str:
    """As the user signs their own mail in the thread, or else as others address it."""
    own = [m.sender for m in job.messages if m.mine]
    addressed = [person for m in job.messages for person in (*m.to, *m.cc) if person["address"] in m.me]
    return next((first_name(Person(**person)) for person in (*own, *addressed) if person["name"]), "")


def _subject(job: Job, parent: StoredMessage | None) -> str:
    if parent:
        return parent.subject if parent.subject.lower().startswith("re:") else f"Re: {parent.subject}"
    about = " ".join(job.arguments("document", "topic", "event", "item")) or job.item.title
    return about[:1].upper() + about[1:]


def _eml(to: Sequence[str], headers: dict[str, str], body: str) -> str:
    """For programs that ignore a mailto link's thread. X-Unsent makes them open it as a draft."""
    draft = MIMEText(body, "plain", "utf-8")
    for name, value in (headers | {"X-Unsent": "1"}).items():
        # Text that looks like an encoded word is encoded itself, or it would be decoded on reading.
        draft[name] = Header(value, "utf-8").encode() if name == "Subject" and "=?" in value else value
    # Addresses were checked, and go in as they are: an accented one must not become an encoded word.
    return f"To: {', '.join(to)}\n{draft.as_string(maxheaderlen=998)}".replace("\n", "\r\n")
