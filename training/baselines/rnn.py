"""What the recurrent models share: embeddings, the encoder and the training loop."""

import random
import sys
import time
from collections.abc import Callable, Sequence
from copy import deepcopy
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from training.baselines.study import DIMENSIONS
from training.baselines.words import PAD, Vocabulary
from training.lora import CPU_HAS_BFLOAT16

UNITS = 256
BATCH = 64
DROPOUT = 0.5
PATIENCE = 5
GRADIENT_NORM = 2


def pad(rows: Sequence[list[int]]) -> Tensor:
    return nn.utils.rnn.pad_sequence([torch.tensor(row) for row in rows], batch_first=True, padding_value=PAD)


def embedding(vocabulary: Vocabulary, vectors: Any) -> nn.Module:
    start = torch.from_numpy(np.array([vectors.get_word_vector(word) for word in vocabulary.words]))
    table = nn.Embedding(*start.shape)
    table.weight.data = (start - start.mean(0)) / start.std()
    return table


class Encoder(nn.Module):
    """A two-way LSTM. Rows are reversed by hand, since packed sequences miss the processor's fast kernels."""

    def __init__(self) -> None:
        super().__init__()
        self.ahead, self.back = (nn.LSTM(DIMENSIONS, UNITS // 2, batch_first=True) for _ in range(2))

    def forward(self, embedded: Tensor, real: Tensor) -> Tensor:
        rows, width = torch.arange(len(real))[:, None], real.shape[1]
        mirror = (real.sum(1, keepdim=True) - 1 - torch.arange(width)) % width
        return torch.cat([self.ahead(embedded)[0], self.back(embedded[rows, mirror])[0][rows, mirror]], 2)


def batches[T](examples: list[T], size_of: Callable[[T], int], seed: int, size: int = BATCH) -> list[list[T]]:
    """Batches of like length, in random order."""
    shuffler = random.Random(seed)
    ordered = sorted(examples, key=lambda example: size_of(example) * shuffler.uniform(1, 1.2))
    groups = [ordered[start : start + size] for start in range(0, len(ordered), size)]
    shuffler.shuffle(groups)
    return groups


def fit[T](
    model: nn.Module,
    optimizer: torch.optim.Optimizer,
    split: tuple[list[T], list[T]],
    size_of: Callable[[T], int],
    epochs: int,
    checkpoint: Path,
) -> str:
    """Train a model that maps a batch to its loss, and keep its best epoch. A higher cap carries on from the last."""
    trained, held = split
    # More data means another vocabulary, so the old weights would not fit.
    checkpoint = checkpoint.with_stem(f"{checkpoint.stem}-{len(trained)}")
    losses: list[float] = []
    best, seconds = model.state_dict(), 0.0
    if checkpoint.exists():
        losses, seconds, best, weights, state = torch.load(checkpoint)
        model.load_state_dict(weights)
        optimizer.load_state_dict(state)
    while len(losses) < epochs and not _stalled(losses):
        started = time.process_time()
        model.train()
        for batch in batches(trained, size_of, seed=len(losses)):
            with torch.autocast("cpu", torch.bfloat16, enabled=CPU_HAS_BFLOAT16):
                loss = model(batch)
            loss.backward()
            nn.utils.clip_grad_norm_(model.parameters(), GRADIENT_NORM)
            optimizer.step()
            optimizer.zero_grad()
        model.eval()
        with torch.no_grad():
            losses.append(sum(float(model(batch)) * len(batch) for batch in batches(held, size_of, 0)) / len(held))
        if losses[-1] == min(losses):
            best = deepcopy(model.state_dict())
        seconds += time.process_time() - started
        torch.save((losses, seconds, best, model.state_dict(), optimizer.state_dict()), checkpoint.with_suffix(".part"))
        checkpoint.with_suffix(".part").replace(checkpoint)
        print(
            f"{checkpoint.stem}: epoch {len(losses)}, held-out loss {losses[-1]:.3f}, {seconds:.0f} s", file=sys.stderr
        )
    model.load_state_dict(best)
    model.eval()
    ending = "stopped early" if _stalled(losses) else "capped"
    return (
        f"{len(trained):,} examples; {ending} at {len(losses)} epochs, best at {np.argmin(losses) + 1}; "
        f"{seconds:.0f} CPU seconds"
    )


def _stalled(losses: list[float]) -> bool:
    return len(losses) > PATIENCE and min(losses[:-PATIENCE]) <= min(losses[-PATIENCE:])
