"""Finds the sentences that promise or ask, with their deadlines and addressees."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from math import exp

from nlp.addressees import Addressees
from nlp.deadlines import DEADLINE_REACH, deadline_words
from nlp.due import resolve
from nlp.passage import Passage, passages, tagged_passages
from nlp.people import first_name, first_names
from nlp.screen import Screen
from nlp.sentences import opening, split_sentences
from nlp.tagging import Span, Tagged, Tagger
from nlp.types import SUGGEST_THRESHOLD, UNSURE_THRESHOLD, Finding, Kind, Mail

KINDS: tuple[Kind, ...] = ("commitment", "request")
# For each kind: is this sentence such a task, has that task a deadline, and is this word part of one.
HEADS = {f"{kind}{output}": size for kind in KINDS for output, size in (("", 3), ("_dated", 2), ("_due", 2))}
HEADS["helpful"] = 2
NO_TASK, BORDERLINE, CLEAR = range(3)
BORDERLINE_WEIGHT = 0.5
# The screen errs differently from the detector, so its log-odds count too, up to a cap.
SCREEN_WEIGHT, SCREEN_CAP = 0.3, 3
EARLIER_WORDS = 48
MOST_HINTS = 12


def mail_passages(mail: Mail, sentences: Sequence[str], positions: Iterable[int]) -> list[Passage]:
    heading = f"{first_name(mail.sender)} to {first_names(mail.to)}: {opening(mail.subject, 16)}"
    kept = {position: sentences[position] for position in positions}
    return passages(heading, kept, mail.earlier, EARLIER_WORDS) if kept else []


def detect(
    mails: Sequence[Mail], screen: Screen, tagger: Tagger, addressees: Addressees, day_first: bool
) -> list[list[Finding]]:
    sentences = [split_sentences(mail.text) for mail in mails]
    screened = [screen.worth_reading(own) for own in sentences]
    read = tagged_passages(tagger, list(map(mail_passages, mails, sentences, screened, strict=True)))
    results = []
    for mail, own, log_odds, windows in zip(mails, sentences, screened, read, strict=True):
        findings: dict[tuple[Kind, str], Finding] = {}
        date_of = partial(resolve, sent=mail.date, day_first=day_first)
        for passage, tagged in windows:
            tasks = list(_tasks(passage, tagged, log_odds))
            likely_helpful = _hints(passage, tagged) if tasks else ()
            for position, kind, sureness, nearby in tasks:
                due_text = deadline_words(tagged, kind, nearby, date_of)
                people = addressees.of(mail, own, position)
                finding = Finding(
                    kind=kind,
                    sentence=own[position],
                    confidence=round(sureness, 3),
                    asked=people if kind == "request" else (),
                    promised_to=people if kind == "commitment" else (),
                    due=date_of(due_text) if due_text else None,
                    due_text=due_text,
                    hints=likely_helpful,
                )
                findings.setdefault((kind, finding.sentence), finding)
        results.append(list(findings.values()))
    return results


def _hints(passage: Passage, tagged: Tagged) -> tuple[tuple[int, float], ...]:
    spans = passage.spans | passage.earlier_spans
    chances = [(position, round(tagged.chance("helpful", span), 3)) for position, span in spans.items()]
    return tuple(sorted(chances, key=lambda hint: -hint[1])[:MOST_HINTS])


def _confidence(tagged: Tagged, kind: Kind, sentence: Span, screen_log_odds: float) -> float:
    """Finding a borderline task is neither right nor wrong, so that class only draws the answer towards a half."""
    chances = tagged.classes(kind, sentence)
    doubt = chances[BORDERLINE] * BORDERLINE_WEIGHT
    for_it = (chances[CLEAR] + doubt / 2) * exp(SCREEN_WEIGHT * min(screen_log_odds, SCREEN_CAP))
    return float(for_it / (for_it + chances[NO_TASK] + doubt / 2))


def _tasks(
    passage: Passage, tagged: Tagged, log_odds: Mapping[int, float]
) -> Iterator[tuple[int, Kind, float, list[Span]]]:
    """Each comes with the sentences in which its deadline may stand, the nearest first."""
    sureness = {
        (at, kind): _confidence(tagged, kind, span, log_odds[at])
        for at, span in passage.spans.items()
        for kind in KINDS
    }
    # A deadline in the sentence of another task is that task's own.
    taken = {position for (position, _), sure in sureness.items() if sure >= SUGGEST_THRESHOLD}
    for (position, kind), sure in sureness.items():
        if sure >= UNSURE_THRESHOLD:
            near = (at for at in passage.spans.keys() - taken | {position} if abs(at - position) <= DEADLINE_REACH)
            nearest_first = sorted(near, key=lambda at: (abs(at - position), at))
            yield position, kind, sure, [passage.spans[at] for at in nearest_first]
