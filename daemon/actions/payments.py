"""A payment's facts, beside the sentence that they come from."""

import re
from collections.abc import Iterator

from daemon.actions.job import Action, Job
from store.models import due_day

_FIGURE = r"\d(?:[\d,.]{0,14}\d)?"
_CODE = "USD|EUR|GBP|CAD|AUD|CHF"
_AMOUNT = re.compile(rf"(?:[$€£¥₹]|\b(?:{_CODE})) ?{_FIGURE}|(?<![\d,.]){_FIGURE} ?(?:€|(?:{_CODE}|dollars|euros)\b)")


def payment(job: Job) -> Iterator[Action]:
    item = job.item
    source = next((sentence for sentence in job.sentences if _AMOUNT.search(sentence)), item.sentence)
    amounts = job.arguments("amount") or _AMOUNT.findall(source or item.title)
    facts = {
        "Pay": ", ".join(job.arguments("contact", "retailer")),
        "Amount": " or ".join(dict.fromkeys(amounts)),
        "For": ", ".join(job.arguments("document", "item", "topic", "event")),
        "Reference": ", ".join(job.arguments("number")),
        "Due": item.due and due_day(item.due).isoformat(),
        "Asked by": job.origin.sender["address"] if job.origin and not job.origin.mine else "",
    }
    yield Action(
        "payment",
        "Payment summary",
        facts=tuple((name, value) for name, value in facts.items() if value),
        text=source,
        warning="You have never written to this sender. Confirm it another way first." if item.stranger else None,
    )
