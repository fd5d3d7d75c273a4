"""Trains the title writer."""

from math import exp

from nlp.models.catalog import WRITER, weights_file
from nlp.sentences import lower_words
from training.corpus import training_mails
from training.lessons import load_lessons
from training.lora import Recipe, save_adapter
from training.settings import Settings
from training.titles import Exercise, Prompter, train_titles

RECIPE = Recipe(rank=24, rate=1.5e-3, epochs=6, batch_tokens=8192, dropped_layers=())
# Added to the teacher's log-probability of a title, whose likeliest ones are too short and name too few people.
WORD_BONUS, NAME_BONUS = 0.2, 1.0
SHARPNESS = 2


def appeal(title: str, log_chance: float, other_party: str) -> float:
    words = lower_words(title)
    return log_chance + WORD_BONUS * len(words) + NAME_BONUS * (not set(lower_words(other_party)).isdisjoint(words))


def taught(prompt: str, other_party: str, offers: dict[str, float]) -> Exercise:
    scores = {title: appeal(title, log_chance, other_party) for title, log_chance in offers.items()}
    return Exercise(prompt, {title: exp(SHARPNESS * (score - max(scores.values()))) for title, score in scores.items()})


def train(settings: Settings) -> None:
    prompter = Prompter(settings.out)
    tasks = [(item, task) for item in training_mails(settings.data) for task in item.tasks]
    lessons = [taught(*lesson) for lesson in load_lessons("writer", settings)]
    # The teacher has written our own tasks' titles again, in the style of the reference.
    labelled = [prompter.exercise(*one) for one in settings.sample(tasks) if one[0].is_reference or not lessons]
    model = train_titles("writer", WRITER, labelled + lessons, RECIPE, settings)
    verbs = {lower_words(task["titles"][0])[0] for _, task in tasks}
    save_adapter(model, weights_file("writer", settings.out), {}, verbs=" ".join(sorted(verbs)))
