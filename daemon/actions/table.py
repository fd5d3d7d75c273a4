"""Which actions each agent prepares, best first. An action that lacks what it needs is left out."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict
from typing import Any

from daemon.actions.dial import call, number_search, text_message
from daemon.actions.drafts import nudge, reply, write
from daemon.actions.events import event
from daemon.actions.job import Action, Job
from daemon.actions.links import attachments, delivery, links, message, search, travel_search
from daemon.actions.payments import payment
from store.models import OPEN

type Preparer = Callable[[Job], Iterable[Action]]

ACTIONS: dict[str, Sequence[Preparer]] = {
    "email": (write,),
    "contact": (write, call),
    "call": (call, number_search, reply),
    "text-sms": (text_message, reply),
    "calendar": (event, write),
    "review": (attachments, links, reply),
    "prepare": (attachments, links, reply),
    "approve": (attachments, links, reply),
    "search": (search("Search the web", "topic", "item", "brand", "location"), links, reply),
    "buy": (search("Search the shops", "item", "attribute", "brand", "retailer", ia="shopping"), links, reply),
    "pay-bill-online": (payment, attachments, links, reply),
    "find-travel": (travel_search, links, reply),
    "find-service": (search("Search nearby", iaxm="maps"), call, reply),
    "postal": (search("Find a post office", words="post office", iaxm="maps"), attachments, reply),
    "print": (attachments, links, reply),
    "plan-meal": (search("Find recipes", "meal", "item", "attribute", "occasion", words="{} recipes"), event, reply),
    "service": (search("Find out how", words="how to {}"), event, reply),
    "school-work": (event, attachments, links, search("Search the web", "topic"), reply),
    "self-improve": (event, search("Search the web", "topic"), reply),
    "other": (links, reply),
}
WAITING: Sequence[Preparer] = (nudge,)


def prepare_actions(job: Job) -> list[Action]:
    """A closed item keeps only the link to its message."""
    preparers = WAITING if job.item.list == "waiting" else ACTIONS.get(job.item.agent, ())
    preparers = (delivery, *preparers, message) if job.item.status in OPEN else (message,)
    return [action for prepare in preparers for action in prepare(job)]


def action_json(action: Action) -> dict[str, Any]:
    return asdict(action) | {"facts": [{"name": name, "text": text} for name, text in action.facts]}
