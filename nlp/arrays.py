"""NumPy pieces that several stages share."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load_file

type Floats = NDArray[np.float32]


def softmax(logits: Floats) -> Floats:
    powers = np.exp(logits - logits.max(axis=-1, keepdims=True))
    shares: Floats = powers / powers.sum(axis=-1, keepdims=True)
    return shares


def batches_by_length(lengths: Sequence[float], budget: int) -> Iterator[list[int]]:
    """Indexes in groups of like length, each at most `budget` tokens once padded."""
    batch: list[int] = []
    for index in sorted(range(len(lengths)), key=lengths.__getitem__):
        if batch and (len(batch) + 1) * lengths[index] > budget:
            yield batch
            batch = []
        batch.append(index)
    if batch:
        yield batch


class SmallNet:
    """One hidden layer that gives a score to each row of features."""

    def __init__(self, file: Path) -> None:
        self.weights = {name: array.astype(np.float32) for name, array in load_file(file).items()}

    def __call__(self, features: Floats) -> Floats:
        hidden = np.maximum(features @ self.weights["hidden.weight"].T + self.weights["hidden.bias"], 0)
        scores: Floats = hidden @ self.weights["out.weight"][0] + self.weights["out.bias"]
        return scores
