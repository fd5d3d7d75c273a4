"""Sentence vectors from BERT's second-last layer, as pretrained and after fine-tuning on task sentences."""

import random
import time
from typing import Any

import torch
from torch import Tensor
from transformers import AutoModelForSequenceClassification, AutoTokenizer

from nlp.arrays import Floats, batches_by_length
from nlp.detect import KINDS
from nlp.sentences import without_links
from training.baselines.classifier import sentence_targets
from training.baselines.measure import Result
from training.baselines.rnn import batches
from training.baselines.stage_one import measure_vectors
from training.baselines.study import Study
from training.lora import CPU_HAS_BFLOAT16

MAX_TOKENS = 128
BATCH_TOKENS = 256


class Bert:
    def __init__(self, name: str) -> None:
        self._tokenizer: Any = AutoTokenizer.from_pretrained(name)
        # No dropout: on a processor its random numbers take longer than the arithmetic.
        self._model: Any = AutoModelForSequenceClassification.from_pretrained(
            name, num_labels=len(KINDS), hidden_dropout_prob=0.0, attention_probs_dropout_prob=0.0
        )

    def tune(self, examples: list[tuple[str, Tensor]], seed: int) -> None:
        optimizer = torch.optim.AdamW(self._model.parameters(), lr=3e-5, fused=True)
        for batch in batches(examples, lambda example: len(example[0]), seed, size=32):
            with torch.autocast("cpu", torch.bfloat16, enabled=CPU_HAS_BFLOAT16):
                logits = self._model(**self._inputs([text for text, _ in batch])).logits
            targets = torch.stack([target for _, target in batch])
            torch.autograd.backward(torch.nn.functional.binary_cross_entropy_with_logits(logits.float(), targets))
            optimizer.step()
            optimizer.zero_grad()

    @torch.no_grad()
    def embed(self, texts: list[str]) -> Floats:
        model = self._model.bfloat16() if CPU_HAS_BFLOAT16 else self._model
        vectors = torch.zeros(len(texts), model.config.hidden_size)
        for batch in batches_by_length([len(text) / 4 for text in texts], BATCH_TOKENS):
            inputs = self._inputs([texts[at] for at in batch])
            states, real = (
                model(**inputs, output_hidden_states=True).hidden_states[-2],
                inputs.attention_mask[..., None],
            )
            vectors[batch] = (states.float() * real).sum(1) / real.sum(1)
        return vectors.numpy()

    def _inputs(self, texts: list[str]) -> Any:
        return self._tokenizer(texts, padding=True, truncation=True, max_length=MAX_TOKENS, return_tensors="pt")


def bert_pretrained(study: Study) -> Result:
    return Result([measure_vectors(study, "BERT, pretrained", Bert(study.bert).embed)])


def bert_tuned(study: Study) -> Result:
    sentences = [
        (without_links(sentence), target)
        for item in study.mails
        for sentence, target in zip(item.sentences, sentence_targets(item), strict=True)
    ]
    random.Random(study.settings.seed).shuffle(sentences)
    half = (study.caps.bert_sentences + 1) // 2
    tasks, others = ([one for one in sentences if bool(one[1].any()) == wanted][:half] for wanted in (True, False))
    bert = Bert(study.bert)
    started = time.process_time()
    bert.tune(tasks + others, study.settings.seed)
    training = (
        f"capped at one pass over {len(tasks + others):,} of {len(sentences):,} sentences; "
        f"{time.process_time() - started:.0f} CPU seconds"
    )
    return Result([measure_vectors(study, "BERT, fine-tuned", bert.embed)], training)
