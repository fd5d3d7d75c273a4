"""What the detector should say of a mail, by its labels and by its teacher, however the mail is laid out."""

import json
from collections.abc import Iterable, Iterator
from itertools import compress
from pathlib import Path

from nlp.deadlines import DEADLINE_REACH
from nlp.detect import BORDERLINE, CLEAR, HEADS, KINDS, NO_TASK, mail_passages
from nlp.passage import EARLIER_SENTENCES, Passage
from nlp.select import WordVectors, candidates
from nlp.sentences import without_links, word_spans
from nlp.tagging import Span
from training.corpus import Labelled, Row, training_mails, unlabelled_mails
from training.encoder import Example
from training.helpful import helpful_ones
from training.settings import Settings

type Question = tuple[str, int, int | None]  # a head, a sentence's position, and a word's place in it or None for all
type Answers = dict[Question, list[float]]  # the probability of each class
LIKELY_TASK = 0.3


def labelled_answers(item: Labelled, vectors: WordVectors) -> Answers:
    labels: dict[Question, int] = {}
    positions = range(len(item.sentences))
    for kind in KINDS:
        labels |= {(kind, at, None): NO_TASK for at in positions}
    helpful = set()
    for task in sorted(item.tasks, key=lambda task: not task["borderline"]):
        kind, position, deadline = task["kind"], task["position"], _deadline(item, task)
        labels[kind, position, None] = BORDERLINE if task["borderline"] else CLEAR
        labels[f"{kind}_dated", position, None] = bool(deadline)
        labels = dict.fromkeys(deadline_questions(item, kind, position), 0) | labels | dict.fromkeys(deadline, 1)
        others = candidates(item.mail, item.sentences[position])
        helpful |= {other.position for other in compress(others, helpful_ones(item, task, others, vectors))}
    if helpful:
        labels |= {("helpful", at, None): at in helpful for at in range(-EARLIER_SENTENCES, len(item.sentences))}
    return {key: [float(one == label) for one in range(HEADS[key[0]])] for key, label in labels.items()}


def deadline_questions(item: Labelled, kind: str, position: int) -> Iterator[Question]:
    for at in range(max(0, position - DEADLINE_REACH), min(len(item.sentences), position + DEADLINE_REACH + 1)):
        text = without_links(item.sentences[at])
        yield from ((f"{kind}_due", at, place) for place in range(len(word_spans(text, (0, len(text))))))


def lessons_file(settings: Settings) -> Path:
    """Where the teacher leaves its answers."""
    return settings.checkpoints / "answers.json"


def answered_mails(settings: Settings) -> list[tuple[Labelled, Answers]]:
    """The labelled mails, and any others that the teacher has read."""
    lessons = json.loads(lessons_file(settings).read_bytes()) if lessons_file(settings).exists() else {}
    vectors = WordVectors(settings.out)
    mails = [(item, labelled_answers(item, vectors)) for item in settings.sample(training_mails(settings.data))]
    for item in settings.sample(list(unlabelled_mails(settings.data))) if lessons else ():
        mails.append((item, {tuple(question): chances for question, chances in lessons.get(item.id, ())}))
    return [(item, answers) for item, answers in mails if answers]


def task_chance(answers: Answers, position: int, kinds: Iterable[str] = KINDS) -> float:
    """That the sentence is a task, be it a borderline one."""
    return max(1 - answers.get((kind, position, None), [1])[NO_TASK] for kind in kinds)


def examples(item: Labelled, answers: Answers, positions: Iterable[int]) -> Iterator[Example]:
    for passage in mail_passages(item.mail, item.sentences, positions):
        labels = [(key[0], span, answers[key]) for key, span in placed(passage, answers)]
        yield Example(passage.text, list(labels))


def placed(passage: Passage, questions: Iterable[Question]) -> Iterator[tuple[Question, Span]]:
    """The questions that are about this passage, each with the text that it asks about."""
    sentences = passage.spans | passage.earlier_spans
    words = {position: word_spans(passage.text, span) for position, span in passage.spans.items()}
    for head, position, place in questions:
        if position in sentences and (place is None or place < len(words[position])):
            yield (head, position, place), sentences[position] if place is None else words[position][place]


def _deadline(item: Labelled, task: Row) -> list[Question]:
    nearest_first = sorted(range(len(item.sentences)), key=lambda at: abs(at - task["position"]))
    for at in nearest_first[: 2 * DEADLINE_REACH + 1] if task["due_text"] else ():
        text = without_links(item.sentences[at])
        if span := Example(text).find(task["due_text"], (0, len(text))):
            words = enumerate(word_spans(text, (0, len(text))))
            return [(f"{task['kind']}_due", at, place) for place, word in words if span[0] <= word[0] < span[1]]
    return []
