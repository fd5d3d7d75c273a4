"""The due date of a typed to-do, whichever of its words the models take for a time."""

from datetime import datetime

import pytest

from daemon import dates, typed
from nlp.types import AGENTS, Argument, Interpretation
from tests.scripted import ScriptedWorker
from tests.told import marked


class Tagging(ScriptedWorker):
    def __init__(self, spans):
        super().__init__()
        self.arguments = tuple(Argument(**span) for span in spans)

    def _interpret(self, text):
        return Interpretation("other", dict.fromkeys(AGENTS, 0.05), self.arguments)


@pytest.mark.parametrize(
    ("words", "due"),
    [
        ("meet Bob at [when 3pm] [when tomorrow]", "2027-03-03T15:00"),
        ("meet Bob tomorrow at [when 15:30]", "2027-03-03T15:30"),
        ("on [when friday] drop by the bank at [when 3pm]", "2027-03-05T15:00"),
        ("book the table for [when Saturday] by Thursday", "2027-03-04"),
        ("pay rent on the 1st", "2027-04-01"),
        ("renew the passport in 2 weeks", "2027-03-16"),
        ("clean the office on the 1st floor", ""),
        ("read poems by May Sarton", ""),
        ("read the art of war by sun tzu", ""),
        ("read poems by May Sarton by Friday", "2027-03-05"),
        ("file the return by May at the latest", "2027-05-31"),
        ("mow the lawn by Sun evening", "2027-03-07"),
        ("open the capsule by December 31, 9999", "9999-12-31"),
    ],
)
def test_the_due_date(monkeypatch, words, due):
    monkeypatch.setattr(dates, "local_now", lambda: datetime(2027, 3, 2, 9).astimezone())
    text, spans = marked(words)
    assert typed.interpret_typed(text, Tagging(spans), None).get("due", "")[:16] == due
