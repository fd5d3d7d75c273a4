"""What a training run is told on the command line."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Settings:
    data: Path | None
    out: Path
    checkpoints: Path
    models_dir: Path | None = None
    limit: int | None = None
    epochs: int | None = None
    seed: int = 1
    start_from: Path | None = None
    rate: float | None = None

    def sample[T](self, examples: list[T]) -> list[T]:
        """Everything, or an even spread of `limit` for a trial run."""
        return examples[:: max(1, len(examples) // self.limit)][: self.limit] if self.limit else examples
