"""What the real models suggest for the project's own labelled mails."""

import json
import random
from pathlib import Path
from typing import Any

from daemon.config import Config
from daemon.worker import Worker
from training.corpus import OWN_DATA, read_rows, to_mail

type Suggestion = dict[str, Any]  # the fields of an item


def suggestions(count: int, cache: Path | None) -> list[list[Suggestion]]:
    """Those of each of `count` mails. `cache` saves running the models again."""
    if cache and cache.exists():
        cached: list[list[Suggestion]] = json.loads(cache.read_text())
        return cached
    rows = [row for path in sorted(OWN_DATA.glob("mails-*.jsonl")) for row in read_rows(path)]
    mails = [to_mail(row) for row in random.Random(0).sample(rows, min(count, len(rows)))]
    with Worker(Config()) as worker:
        found = [(at, finding) for at, findings in enumerate(worker.detect(mails)) for finding in findings or ()]
        descriptions = worker.describe([(mails[at], finding) for at, finding in found])
    by_mail: list[list[Suggestion]] = [[] for _ in mails]
    for (at, finding), description in zip(found, descriptions, strict=True):
        if description:
            sender = mails[at].sender
            by_mail[at].append(
                {
                    "title": description.title,
                    "agent": description.agent,
                    "kind": finding.kind,
                    "list": "mine" if finding.kind == "request" else "waiting",
                    "sentence": finding.sentence,
                    "base_confidence": finding.confidence,
                    "people": [{"name": sender.name, "address": sender.address}],
                }
            )
    if cache:
        cache.write_text(json.dumps(by_mail))
    return by_mail
