"""Bringing a thread's stored items in line with its obligations, without undoing anything that the user did."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

from sqlalchemy.orm import Session

from daemon.pipeline.identity import contact, plain_address
from daemon.pipeline.learning import Taste
from daemon.pipeline.reconcile import Obligation
from daemon.pipeline.report import Report
from nlp.types import SUGGEST_THRESHOLD
from store import ledger
from store.feedback import Candidate
from store.models import SHOWN, Evidence, Item, Status, StoredMessage, now

type Mention = tuple[int, str | None, str | None]  # message, kind and sentence
_FOLLOWS = {"due_text": "due", "arguments": "title", "agent": "title"}  # kept when the user set that other field


def merge_items(
    session: Session,
    stored: list[Item],
    obligations: Sequence[Obligation],
    messages: Mapping[int, StoredMessage],
    taste: Taste,
    report: Report,
) -> bool:
    """`messages` are those that the obligations were worked out from. Says whether the thread now has items."""
    claims: dict[Obligation, list[Item]] = {obligation: [] for obligation in obligations}
    strays = []
    for item in stored:
        if obligation := _same_mention(item, obligations):
            claims[obligation].append(item)
        elif item.evidence and item.evidence[0].message_pk in messages:
            strays.append(item)
    for item in list(strays):
        if obligation := _same_message(item, [o for o in obligations if not claims[o]]):
            claims[obligation].append(item)
            strays.remove(item)
    strangers = _strangers(session, obligations, messages) if obligations else set()
    suspects = {_opener(o) for o in obligations if o.task.risky} & strangers
    for obligation, items in claims.items():
        items.sort(key=lambda item: ("status" not in item.touched, not item.touched, not item.synced, item.id))
        strays += items[1:]
        survivor = items[0] if items else None
        fields = _fields(obligation, _confidence(obligation, survivor, taste), messages, strangers, suspects)
        _write(session, survivor, fields, _evidence(obligation), report)
    for item in strays:
        if not item.touched and not item.synced:
            session.delete(item)
            stored.remove(item)
        elif not item.touched:
            item.status = "withdrawn"  # Its task list learns of it by that.
    return bool(obligations or stored)


def _mentions(obligation: Obligation) -> list[Mention]:
    return [(event.note.key, event.kind, event.sentence) for event in obligation.events if event.role == "mention"]


def _same_mention(item: Item, obligations: Sequence[Obligation]) -> Obligation | None:
    for row in item.evidence:
        mention = (row.message_pk, row.kind, row.sentence)
        if found := [o for o in obligations if mention in _mentions(o)]:
            return min(found, key=lambda obligation: _mentions(obligation).index(mention))
    return None


def _same_message(item: Item, obligations: Sequence[Obligation]) -> Obligation | None:
    """A message that was read again may give the same task in another sentence."""
    first = item.evidence[0]
    return next((o for o in obligations if (first.message_pk, first.kind) in [m[:2] for m in _mentions(o)]), None)


def _opener(obligation: Obligation) -> str | None:
    """Who brought the obligation up, unless that was the user."""
    note = obligation.events[0].note
    return None if note.mine else plain_address(note.sender.address)


def _strangers(session: Session, obligations: Sequence[Obligation], messages: Mapping[int, StoredMessage]) -> set[str]:
    openers = {address for obligation in obligations if (address := _opener(obligation)) is not None}
    # A reply counts wherever it went, be that a list or a Reply-To address.
    answered = {message.references[-1] for message in messages.values() if message.mine and message.references}
    written_to = {person["address"] for message in messages.values() if message.mine for person in message.to}
    for message in messages.values():
        returns = {person["address"] for person in (message.reply_to or message.to)}
        if message.message_id in answered and returns & written_to:
            openers.discard(plain_address(message.sender["address"]))
    return openers - ledger.correspondents_among(session, openers)


def _confidence(obligation: Obligation, item: Item | None, taste: Taste) -> float:
    """What is learned later never lowers an item that the user has been shown."""
    base, people = obligation.confidence, [contact(person) for person in obligation.stake.people]
    finding = obligation.task.finding
    learned = taste.confidence(Candidate(base, finding.kind, obligation.description.agent, finding.sentence, people))
    if item and item.status in SHOWN:
        return max(learned, item.confidence if base >= item.base_confidence else base)
    return learned


def _fields(
    obligation: Obligation,
    confidence: float,
    messages: Mapping[int, StoredMessage],
    strangers: Collection[str],
    suspects: Collection[Any],
) -> dict[str, Any]:
    first, description = messages[obligation.events[0].note.key], obligation.description
    cited = [messages[event.note.key] for event in obligation.events]
    opener = _opener(obligation)
    status: Status = "suggested" if confidence >= SUGGEST_THRESHOLD and opener not in suspects else "unsure"
    return {
        "thread_id": first.thread_id,
        "list": obligation.stake.list,
        "status": "withdrawn" if obligation.withdrawn else status,
        "title": description.title,
        "agent": description.agent,
        "arguments": [{"name": argument.name, "text": argument.text} for argument in description.arguments],
        "due": obligation.due,
        "due_text": obligation.due_text,
        "looks_done": obligation.looks_done,
        "kind": obligation.task.finding.kind,
        "base_confidence": obligation.confidence,
        "confidence": confidence,
        "sentence": obligation.work.sentence,
        "message_id": first.message_id,
        "subject": first.subject,
        "mentioned_at": first.sent_at,
        "people": [contact(person) for person in obligation.stake.people],
        "accounts": sorted({location.account for message in cited for location in message.locations}),
        "first_import": all(message.first_import for message in cited),
        "stranger": opener in suspects or (opener in strangers and obligation.task.finding.kind == "request"),
    }


def _evidence(obligation: Obligation) -> list[dict[str, Any]]:
    return [
        {
            "position": position,
            "message_pk": event.note.key,
            "role": event.role,
            "kind": event.kind,
            "sentence": event.sentence,
            "helpful": [] if position else list(obligation.description.helpful),
        }
        for position, event in enumerate(obligation.events)
    ]


def _write(
    session: Session, item: Item | None, fields: dict[str, Any], evidence: list[dict[str, Any]], report: Report
) -> None:
    before = item and item.status
    if item is None:
        item = Item(**fields, evidence=[Evidence(**row) for row in evidence])
        session.add(item)
        session.flush()
        report.unsure += item.status == "unsure"
    else:
        if fields["status"] == "unsure" and (item.status == "expired" or (item.status == "suggested" and item.synced)):
            del fields["status"]
        fields["accounts"] = fields["accounts"] or item.accounts
        for name, value in fields.items():
            if name not in item.touched and _FOLLOWS.get(name) not in item.touched:
                setattr(item, name, value)
        if evidence != [{name: getattr(row, name) for name in evidence[0]} for row in item.evidence]:
            item.evidence = [Evidence(**row) for row in evidence]
            item.changed_at = now()
        report.changed += session.is_modified(item)
    if item.status == "suggested" and before != "suggested":
        report.suggested.append(item.id)
