"""Deadlines in mail that has no date."""

from dataclasses import replace
from datetime import datetime

from daemon.mail.message import UNDATED
from nlp.types import Finding, Mail, Verdict
from store.models import StoredMessage


def written_at(message: StoredMessage) -> datetime:
    """In the sender's zone, or `UNDATED`."""
    return UNDATED if message.undated else datetime.fromisoformat(message.date)


def unless_guessed(due: str | None, words: str | None, written: datetime) -> str | None:
    """Without a day to count "Friday" from, only a date that names its year stands."""
    return None if written == UNDATED and due and due[:4] not in (words or "") else due


def without_guessed_due[Dated: (Finding, Verdict)](found: Dated, mail: Mail) -> Dated:
    return replace(found, due=unless_guessed(found.due, found.due_text, mail.date))
