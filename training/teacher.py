"""Trains a large detector, too slow to ship, and has it label more mail for the shipped one to learn from."""

import json
from collections.abc import Iterable, Sequence

from nlp.detect import HEADS, KINDS, mail_passages
from nlp.models.catalog import Base
from nlp.passage import EARLIER_SENTENCES, Passage, tagged_passages
from nlp.select import WordVectors
from nlp.tagging import Tagged
from training.answers import (
    LIKELY_TASK,
    Answers,
    Question,
    deadline_questions,
    examples,
    labelled_answers,
    lessons_file,
    placed,
    task_chance,
)
from training.corpus import Labelled, training_mails, unlabelled_mails
from training.detector import HEAD_WEIGHTS
from training.encoder import tagger_of, train_encoder
from training.lora import Recipe
from training.settings import Settings

BASE = Base("FacebookAI/roberta-large", "722cf37b1afa9454edce342e7895e588b6ff1d59")
RECIPE = Recipe(rank=16, rate=4e-4, epochs=3, batch_tokens=6144)


def answers_of(item: Labelled, windows: Sequence[tuple[Passage, Tagged]]) -> Answers:
    def ask(questions: Iterable[Question]) -> Answers:
        return {
            question: tagged.classes(question[0], span).astype(float).round(4).tolist()
            for passage, tagged in windows
            for question, span in placed(passage, questions)
        }

    positions = range(len(item.sentences))
    answers = ask([(kind, at, None) for kind in KINDS for at in positions])
    tasks = [(kind, at) for kind in KINDS for at in positions if task_chance(answers, at, [kind]) > LIKELY_TASK]
    further: set[Question] = {(f"{kind}_dated", at, None) for kind, at in tasks}
    further |= {question for kind, at in tasks for question in deadline_questions(item, kind, at)}
    further |= {("helpful", at, None) for at in range(-EARLIER_SENTENCES, len(item.sentences)) if tasks}
    return answers | ask(further)


def train(settings: Settings) -> None:
    vectors, mails = WordVectors(settings.out), settings.sample(training_mails(settings.data))
    laid_out = [
        example
        for item in mails
        for example in examples(item, labelled_answers(item, vectors), range(len(item.sentences)))
    ]
    model = train_encoder("teacher", BASE, laid_out, HEADS, HEAD_WEIGHTS, RECIPE, settings)
    unread = settings.sample(list(unlabelled_mails(settings.data)))
    passages = [mail_passages(item.mail, item.sentences, range(len(item.sentences))) for item in unread]
    read = zip(unread, tagged_passages(tagger_of(model, HEADS), passages), strict=True)
    lessons = {item.id: list(answers_of(item, windows).items()) for item, windows in read}
    lessons_file(settings).write_text(json.dumps(lessons))
