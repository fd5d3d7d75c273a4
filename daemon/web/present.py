"""Items as the page shows them."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import date
from typing import Any

from daemon.actions.job import Job
from daemon.actions.links import mail_link
from daemon.actions.table import action_json, prepare_actions
from daemon.dates import describe_due, describe_sent
from daemon.health import Health
from daemon.item_json import item_json
from daemon.views import urgency, wakes_label
from daemon.web.highlights import highlight, squeeze
from store.models import OPEN, Evidence, Item, StoredMessage


def row(item: Item, on: date) -> dict[str, Any]:
    return item_json(item) | {
        "open": item.status in OPEN,
        "due_label": item.due and describe_due(item.due, on),
        "overdue": urgency(item, on) == "overdue",
        "due_today": urgency(item, on) == "today",
        "wakes_label": wakes_label(item, on),
        "age_days": max(0, (on - item.mentioned_at.astimezone().date()).days),
    }


def detail(job: Job, on: date) -> dict[str, Any]:
    return row(job.item, on) | {
        "actions": [action_json(action) for action in prepare_actions(job)],
        "conversation": list(_conversation(job, on)),
    }


def health(part: Health) -> dict[str, Any]:
    return {"kind": part.kind, "name": part.name, "state": part.state, "detail": part.detail, "warning": part.warning}


def _conversation(job: Job, on: date) -> Iterator[dict[str, Any]]:
    evidence, answers = defaultdict[int, list[Evidence]](list), defaultdict[str | None, list[Evidence]](list)
    for entry in job.item.evidence:
        evidence[entry.message_pk].append(entry)
        for parent in entry.message.references[-1:]:
            answers[parent].append(entry)
    for message in job.messages:
        # A helpful sentence may stand in the message that the evidence answers.
        helpful = [line for entry in (*evidence[message.id], *answers[message.message_id]) for line in entry.helpful]
        yield _message(message, evidence[message.id], helpful, job.provider, on)


def _message(
    message: StoredMessage, evidence: list[Evidence], helpful: list[str], provider: str | None, on: date
) -> dict[str, Any]:
    own = {entry.sentence: "task" if entry.role == "mention" else "news" for entry in evidence if entry.sentence}
    marks = {line: "helpful" for line in helpful if line not in own} | own
    parts = highlight(message.text or "", marks)
    # The sentences outlive the text, which is erased after a while and shown only in part when very long.
    shown = squeeze("".join(part["text"] or "" for part in parts))
    for sentence, mark in own.items():
        if squeeze(sentence) not in shown:
            parts += [{"text": "\n\n" if parts else "", "mark": None}, {"text": sentence, "mark": mark}]
    link = mail_link(message, provider)
    return {
        "from": message.sender,
        "to": [*message.to, *message.cc],
        "mine": message.mine,
        "date": message.date,
        "date_label": describe_sent(message, on),
        "roles": list(dict.fromkeys(entry.kind if entry.role == "mention" else entry.role for entry in evidence)),
        "parts": parts,
        "text_kept": message.text is not None,
        "attachments": message.attachments,
        "url": link and link.url,
    }
