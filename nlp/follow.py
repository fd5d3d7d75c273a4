"""Decides what a later mail does to a piece of work."""

from collections.abc import Sequence
from typing import get_args

import numpy as np

from nlp.deadlines import marked_words
from nlp.due import resolve
from nlp.passage import Passage, passages, tagged_passages
from nlp.people import first_name, first_names
from nlp.sentences import opening, split_sentences
from nlp.tagging import Tagged, Tagger
from nlp.types import Effect, Mail, Person, Verdict, Work

EFFECTS: tuple[Effect, ...] = get_args(Effect)
# The mail's effect; whether a sentence is about this work; and whether a word is part of its new deadline.
HEADS = {"effect": len(EFFECTS), "same": 2, "due": 2}
EARLIER_WORDS = 24
MOST_SENTENCES = 40  # A mail says early what has become of the work.
# Calling unfinished work done, or withdrawing live work, costs the user more than the opposite mistake.
EFFECT_THRESHOLD = 0.6
DELIVERED_THRESHOLD = 0.85


def case_passages(work: Work, mail: Mail, sentences: Sequence[str]) -> list[Passage]:
    def among(people: Sequence[Person]) -> bool:
        return any(person.address == mail.sender.address for person in people)

    role = "who must do it" if among(work.doers) else "who waits for it" if among(work.owed_to) else "someone else"
    heading = (
        f"Task for {first_names(work.doers)}: {opening(work.title, 24)}\n{opening(work.sentence, 40)}</s>"
        f" {first_name(mail.sender)}, {role}, to {first_names(mail.to)}"
    )
    if mail.cc:
        heading += f", copying {first_names(mail.cc)}"
    if mail.attachments:
        heading += f", attaches {opening(', '.join(mail.attachments).replace('_', ' '), 12)}"
    return passages(f"{heading}:", dict(enumerate(sentences[:MOST_SENTENCES])), mail.earlier, EARLIER_WORDS)


def follow(cases: Sequence[tuple[Work, Mail]], tagger: Tagger, day_first: bool) -> list[Verdict]:
    sentences = [split_sentences(mail.text) for _, mail in cases]
    laid_out = [case_passages(work, mail, own) for (work, mail), own in zip(cases, sentences, strict=True)]
    return [
        _verdict(mail, own, windows, day_first)
        for (_, mail), own, windows in zip(cases, sentences, tagged_passages(tagger, laid_out), strict=True)
    ]


def _verdict(mail: Mail, sentences: list[str], windows: list[tuple[Passage, Tagged]], day_first: bool) -> Verdict:
    same_work = {
        sentences[position]: round(tagged.chance("same", span), 3)
        for passage, tagged in windows
        for position, span in passage.spans.items()
    }
    by_window = [tagged.classes("effect", (0, len(passage.text))) for passage, tagged in windows]
    telling = int(np.argmin([chances[0] for chances in by_window]))
    chances, (passage, tagged) = by_window[telling], windows[telling]
    effect = EFFECTS[int(chances[1:].argmax()) + 1]
    # Cancelled, declined and handed over all withdraw the work, so doubt among them is no doubt about that.
    alike = ("cancelled", "declined", "handed") if effect not in ("delivered", "moved") else (effect,)
    confidence = round(float(sum(chances[EFFECTS.index(one)] for one in alike)), 3)
    due_text = None
    if effect == "moved" and passage.spans:
        spans = list(passage.spans.values())
        due_text = marked_words(tagged, "due", (spans[0][0], spans[-1][1]), 0.3)
    threshold = DELIVERED_THRESHOLD if effect == "delivered" else EFFECT_THRESHOLD
    if confidence < threshold or (effect == "moved" and not due_text):
        return Verdict("none", round(1 - confidence, 3), same_work, None, None)
    due = resolve(due_text, mail.date, day_first=day_first) if due_text else None
    return Verdict(effect, confidence, same_work, due, due_text)
