"""What the teachers leave for the shipped models. It holds public mail, so it stays beside the checkpoints."""

import json
from typing import Any

from training.settings import Settings


def save_lessons(model: str, lessons: list[Any], settings: Settings) -> None:
    (settings.checkpoints / f"{model}-lessons-{settings.seed}.json").write_text(json.dumps(lessons))


def load_lessons(model: str, settings: Settings) -> list[Any]:
    """Those of every teacher: one for each seed that was trained."""
    files = sorted(settings.checkpoints.glob(f"{model}-lessons-*.json"))
    return [lesson for file in files for lesson in json.loads(file.read_bytes())]
