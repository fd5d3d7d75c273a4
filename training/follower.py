"""Trains the model that follows a piece of work through later mail."""

import random
from collections.abc import Iterator
from dataclasses import dataclass, replace

from nlp.addressees import recipients
from nlp.follow import EFFECTS, HEADS, case_passages
from nlp.models.catalog import ENCODER
from nlp.sentences import lower_words, split_sentences
from nlp.types import Work
from training import detector
from training.corpus import Labelled, Row, conversations, labelled
from training.encoder import Example, train_encoder
from training.lora import Recipe
from training.settings import Settings

RECIPE = Recipe(rank=detector.RECIPE.rank, rate=6e-4, epochs=4, batch_tokens=2048)
HEAD_WEIGHTS = {"due": 0.3}
DELIVERIES = (
    "Here is the {}.", "Here's the {}, attached.", "Attached is the {}.", "Please find the {} attached.",
    "Hi, here are the {}. Shout if anything is off.", "I've attached the {}.", "The {} is attached.",
    "Sending over the {}.", "Enclosed: the {}.", "Here is the {}, see the file.",
)  # fmt: skip


def work_of(item: Labelled, task: Row) -> Work:
    sender = (item.mail.sender,)
    asked = tuple(person for person in recipients(item.mail) if person.address in task["asked"])
    doers, owed_to = (asked, sender) if task["kind"] == "request" else (sender, item.mail.to)
    return Work(task["titles"][0], item.sentences[task["position"]], doers, owed_to)


@dataclass(frozen=True)
class Case:
    work: Work
    number: int  # of the work in its conversation; 0 for work from another
    later: Labelled
    effect: Row

    @property
    def names_the_work(self) -> bool:
        """Whether the mail's own words say which work it is about."""
        title = {word for word in lower_words(self.work.title)[1:] if len(word) > 3}
        people = lower_words(" ".join(person.name for person in (*self.work.doers, *self.work.owed_to)))
        return not (title - set(people)).isdisjoint(lower_words(self.later.mail.text))


def cases(conversation: Row) -> Iterator[Case]:
    open_work: dict[int, Work] = {}
    for message in conversation["messages"]:
        later = labelled(message)
        effects = {effect["work"]: effect for effect in message.get("effects", ())}
        yield from (Case(work, number, later, effects.get(number, {})) for number, work in open_work.items())
        for task in later.tasks:
            open_work.setdefault(task["work"], work_of(later, task))
        for number, effect in effects.items():
            if effect["effect"] != "moved":
                open_work.pop(number, None)


def mixed(case: Case, foreign: Case, foreign_first: bool) -> Case:
    """The same case, in a mail that also gives news of unrelated work: the model must tell the two apart."""
    own, other = case.later, foreign.later
    others = [{**task, "work": None} for task in other.tasks]
    (head, head_tasks), (tail, tail_tasks) = [(own, own.tasks), (other, others)][:: -1 if foreign_first else 1]
    moved_down = [{**task, "position": task["position"] + len(head.sentences)} for task in tail_tasks]
    return replace(case, later=replace(own, sentences=head.sentences + tail.sentences, tasks=head_tasks + moved_down))


def examples(case: Case) -> Iterator[Example]:
    later, effect = case.later, case.effect
    for passage in case_passages(case.work, later.mail, later.sentences):
        example = Example(passage.text)
        example.label("effect", (0, len(passage.text)), EFFECTS.index(effect.get("effect", "none")))
        for position, span in passage.spans.items():
            if numbers := [task["work"] for task in later.tasks if task["position"] == position]:
                example.label("same", span, case.number in numbers)
            if words := effect.get("due_text"):
                example.label_words("due", span, list(filter(None, [example.find(words, span)])))
        yield example


def plain_deliveries(conversation: Row, documents: list[str], shuffler: random.Random) -> Iterator[Case]:
    """The written conversations favour subtle deliveries, so plain ones are made: of the work, or of something else."""
    first = labelled(conversation["messages"][0])
    for task in first.tasks:
        work = work_of(first, task)
        if task["agent"] in ("email", "prepare") and work.doers and (wanted := _documents(task)):
            for document, effect in ((wanted[0], "delivered"), (shuffler.choice(documents), "none")):
                text = shuffler.choice(DELIVERIES).format(document)
                files = shuffler.choice([(), *[(f"{'-'.join(lower_words(document))}.pdf",)] * 2])
                mail = replace(first.mail, sender=work.doers[0], to=work.owed_to, cc=(), text=text, attachments=files)
                earlier = shuffler.choice(["", work.sentence, f"Yes, I'll send you the {wanted[0]}."])
                later = Labelled(first.id, replace(mail, earlier=earlier), split_sentences(text), [])
                yield Case(work, task["work"], later, {"effect": effect})


def _documents(task: Row) -> list[str]:
    return [argument["text"] for argument in task["arguments"] if argument["name"] == "document"]


def train(settings: Settings) -> None:
    shuffler = random.Random(settings.seed)
    written = [case for conversation in conversations() for case in cases(conversation)]
    explicit = [case for case in written if case.names_the_work]
    made = [mixed(case, shuffler.choice(explicit), shuffler.random() < 0.5) for case in explicit]
    # A mail that says what it is about says nothing of other work between the same people.
    for case in explicit[::3]:
        other = replace(shuffler.choice(written).work, doers=case.work.doers, owed_to=case.work.owed_to)
        made.append(Case(other, 0, case.later, {}))
    documents = [name for case in written for task in case.later.tasks for name in _documents(task)]
    made += [case for conversation in conversations() for case in plain_deliveries(conversation, documents, shuffler)]
    laid_out = [example for case in written + made for example in examples(case)]
    train_encoder("follower", ENCODER, laid_out, HEADS, HEAD_WEIGHTS, RECIPE, settings, borrow_from="detector")
