"""Times our own models in plain transformers, one message at a time: `python -m benchmarks.plain FOLDER`."""

import json
import sys
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
from peft.tuners.lora import LoraLayer
from safetensors.torch import load_file
from transformers import T5ForConditionalGeneration

from benchmarks.processes import CORES
from daemon import paths
from daemon.mail.parse import parse_message
from nlp.models.catalog import BASES, weights_file
from nlp.models.prepare import base_folder
from nlp.models.runtime import TITLE_TOKENS
from nlp.reader import Reader
from nlp.tagging import Heads, Tagger, load_tokenizer
from nlp.write import TitleModel
from training import detector, interpreter, writer
from training.encoder import SpanModel
from training.lora import add_adapter, load_adapter, padded

RECIPES = {"detector": detector.RECIPE, "interpreter": interpreter.RECIPE}
WARM_UP = b"From: ann@example.org\nTo: ben@example.org\nSubject: Report\n\nI will send you the report tomorrow.\n"


class PlainReader(Reader):
    """The product's stages, with float32 torch models in place of the prepared ones."""

    def _load_tagger(self, model: str, heads: Heads) -> Tagger:
        network = SpanModel(base_folder(BASES[model], None), heads, RECIPES[model])
        _restore(network.encoder, model)
        stored = load_file(weights_file(model))
        network.head.load_state_dict({"weight": stored["head.weight"], "bias": stored["head.bias"]})
        return Tagger(network.tokenizer, heads, lambda inputs: [network([ids])[0].numpy() for ids in inputs])

    def _load_generator(self) -> TitleModel:
        return PlainGenerator()


class PlainGenerator:
    def __init__(self) -> None:
        base = base_folder(BASES["writer"], None)
        self.tokenizer = load_tokenizer(base)
        self._model: Any = T5ForConditionalGeneration.from_pretrained(base)
        add_adapter(self._model, writer.RECIPE.rank)
        _restore(self._model, "writer")

    def __call__(self, prompts: Sequence[str], beams: int) -> list[list[tuple[str, float]]]:
        ids = padded([self.tokenizer.encode(prompt).ids for prompt in prompts], 0)
        search = {"num_beams": beams, "num_return_sequences": beams, "max_new_tokens": TITLE_TOKENS}
        found = self._model.generate(
            ids, attention_mask=ids != 0, output_scores=True, return_dict_in_generate=True, **search
        )
        offers = list(map(self._offer, found.sequences.tolist(), found.sequences_scores.tolist(), strict=True))
        return [offers[start : start + beams] for start in range(0, len(offers), beams)]

    def _offer(self, ids: list[int], mean_score: float) -> tuple[str, float]:
        """Only the padding and the end mark are dropped: other special tokens stand for disguised names."""
        kept = [one for one in ids if one > 1]
        return str(self.tokenizer.decode(kept, skip_special_tokens=False)).strip(), mean_score * (len(kept) + 1)


def _restore(network: Any, model: str) -> None:
    """The adapter is merged, so that it costs this side no time."""
    network.float().eval()
    load_adapter(network, weights_file(model))
    for layer in network.modules():
        if isinstance(layer, LoraLayer):
            layer.merge()


def main() -> None:
    torch.set_num_threads(CORES)
    reader = PlainReader(paths.cache_dir(), None, day_first=False)

    def tasks_in(raw: bytes) -> int:
        mail = parse_message(raw).mail
        (findings,) = reader.detect([mail])
        return len(reader.describe([(mail, finding) for finding in findings]))

    mails = [file.read_bytes() for file in Path(sys.argv[1]).iterdir()]
    with torch.no_grad():
        tasks_in(WARM_UP)
        start = time.perf_counter()
        tasks = sum(map(tasks_in, mails))
    print(json.dumps({"seconds": time.perf_counter() - start, "tasks": tasks}))


if __name__ == "__main__":
    main()
