"""Finds the sentences that promise or ask, with their deadlines and addressees."""

from collections.abc import Iterable, Iterator, Sequence

from nlp.addressees import Addressees
from nlp.deadlines import marked_words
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
DATED_THRESHOLD = 0.5
FAINT_MARK = 0.2  # enough for a deadline's words, once the task is known to have one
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
    laid_out = [mail_passages(mail, own, screen.worth_reading(own)) for mail, own in zip(mails, sentences, strict=True)]
    results = []
    for mail, own, windows in zip(mails, sentences, tagged_passages(tagger, laid_out), strict=True):
        findings: dict[tuple[Kind, str], Finding] = {}
        for passage, tagged in windows:
            tasks = list(_tasks(passage, tagged))
            likely_helpful = hints(passage, tagged) if tasks else ()
            for position, kind, sureness, due_text in tasks:
                people = addressees.of(mail, own, position)
                finding = Finding(
                    kind=kind,
                    sentence=own[position],
                    confidence=round(sureness, 3),
                    asked=people if kind == "request" else (),
                    promised_to=people if kind == "commitment" else (),
                    due=resolve(due_text, mail.date, day_first=day_first) if due_text else None,
                    due_text=due_text,
                    hints=likely_helpful,
                )
                findings.setdefault((kind, finding.sentence), finding)
        results.append(list(findings.values()))
    return results


def hints(passage: Passage, tagged: Tagged) -> tuple[tuple[int, float], ...]:
    spans = passage.spans | passage.earlier_spans
    chances = [(position, round(tagged.chance("helpful", span), 3)) for position, span in spans.items()]
    return tuple(sorted(chances, key=lambda hint: -hint[1])[:MOST_HINTS])


def confidence(tagged: Tagged, kind: Kind, sentence: Span) -> float:
    """Finding a borderline task is neither right nor wrong, so that class only draws the answer towards a half."""
    chances = tagged.classes(kind, sentence)
    doubt = chances[BORDERLINE] * BORDERLINE_WEIGHT
    return float((chances[CLEAR] + doubt / 2) / (chances[CLEAR] + chances[NO_TASK] + doubt))


def _tasks(passage: Passage, tagged: Tagged) -> Iterator[tuple[int, Kind, float, str | None]]:
    sureness = {(at, kind): confidence(tagged, kind, span) for at, span in passage.spans.items() for kind in KINDS}
    # A deadline in the sentence of another task is that task's own.
    taken = {position for (position, _), sure in sureness.items() if sure >= SUGGEST_THRESHOLD}
    for (position, kind), sure in sureness.items():
        if sure >= UNSURE_THRESHOLD:
            nearest_first = sorted(passage.spans.keys() - taken | {position}, key=lambda at: (abs(at - position), at))
            yield position, kind, sure, _deadline(tagged, kind, [passage.spans[at] for at in nearest_first])


def _deadline(tagged: Tagged, kind: Kind, sentences: Sequence[Span]) -> str | None:
    """`sentences` start with the task's own."""
    if words := marked_words(tagged, f"{kind}_due", sentences[0]):
        return words
    if tagged.chance(f"{kind}_dated", sentences[0]) < DATED_THRESHOLD:
        return None
    return next(filter(None, (marked_words(tagged, f"{kind}_due", span, FAINT_MARK) for span in sentences)), None)
