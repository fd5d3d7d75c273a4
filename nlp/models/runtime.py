"""Runs prepared models with CTranslate2."""

import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import ctranslate2
import numpy as np
from safetensors import safe_open

from nlp.arrays import Floats, batches_by_length
from nlp.tagging import load_tokenizer

# Batches side by side use the cores better than threads inside one batch. More would crowd out the user's own work.
LANES = min(os.process_cpu_count() or 1, 4)
# Larger batches are hardly quicker, and take hundreds of megabytes more. The lanes share them, to bound the memory.
BATCH_TOKENS = 768 // LANES
BATCH_PROMPT_TOKENS = 1152 // LANES
TITLE_TOKENS = 40


class Encoder:
    """Token ids in; each token's logits out."""

    def __init__(self, folder: Path, adapter_file: Path) -> None:
        self._model = ctranslate2.Encoder(str(folder), compute_type="int8", inter_threads=LANES, intra_threads=1)
        with safe_open(adapter_file, "numpy") as adapter:
            self._weight = adapter.get_tensor("head.weight").astype(np.float32).T
            self._bias = adapter.get_tensor("head.bias").astype(np.float32)

    def __call__(self, inputs: Sequence[list[int]]) -> list[Floats]:
        def run(batch: list[int]) -> dict[int, Floats]:
            states = np.asarray(self._model.forward_batch([inputs[i] for i in batch]).last_hidden_state)
            return {i: row[: len(inputs[i])] @ self._weight + self._bias for i, row in zip(batch, states, strict=True)}

        logits: dict[int, Floats] = {}
        with ThreadPoolExecutor(LANES) as pool:
            for part in pool.map(run, batches_by_length([len(ids) for ids in inputs], BATCH_TOKENS)):
                logits |= part
        return [logits[i] for i in range(len(inputs))]


class Generator:
    """Prompts in; for each, `beams` texts out, with their log-probabilities."""

    def __init__(self, folder: Path) -> None:
        self._model = ctranslate2.Translator(str(folder), compute_type="int8", inter_threads=LANES, intra_threads=1)
        self.tokenizer = load_tokenizer(folder)

    def __call__(self, prompts: Sequence[str], beams: int) -> list[list[tuple[str, float]]]:
        inputs = [self.tokenizer.encode(prompt).tokens for prompt in prompts]
        results = self._model.translate_batch(
            inputs,
            batch_type="tokens",  # The memory goes by the length of the prompts.
            max_batch_size=min(BATCH_PROMPT_TOKENS, -(-sum(map(len, inputs)) // LANES)),
            beam_size=beams,
            num_hypotheses=beams,
            max_decoding_length=TITLE_TOKENS,
            disable_unk=True,
            return_scores=True,
        )
        # A score is the mean over the tokens and the end mark.
        return [
            [
                ("".join(tokens).replace("▁", " ").strip(), score * (len(tokens) + 1))
                for tokens, score in zip(result.hypotheses, result.scores, strict=True)
            ]
            for result in results
        ]
