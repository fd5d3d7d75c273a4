"""Fine-tunes the encoder to classify spans: the torch side of nlp.tagging."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import load_file
from torch import Tensor, nn
from transformers import AutoModel

from nlp.arrays import Floats, batches_by_length
from nlp.models.catalog import ENCODER, Base, weights_file
from nlp.models.prepare import base_folder
from nlp.sentences import word_spans
from nlp.tagging import Heads, Span, Tagger, Tokens, head_slices, load_tokenizer
from training.lora import DEVICE, DROPOUT, IN_BFLOAT16, Recipe, add_adapter, fit, load_adapter, padded, save_adapter
from training.settings import Settings


@dataclass
class Example:
    text: str
    labels: list[tuple[str, Span, int | list[float]]] = field(default_factory=list)

    def label(self, head: str, span: Span, target: int | list[float]) -> None:
        """The target is a class, or the probability of each."""
        self.labels.append((head, span, target))

    def label_words(self, head: str, within: Span, marked: Sequence[Span]) -> None:
        for word in word_spans(self.text, within):
            self.label(head, word, any(start <= word[0] < end for start, end in marked))

    def find(self, words: str, within: Span) -> Span | None:
        pattern = re.compile(rf"(?<!\w){re.escape(' '.join(words.split()))}(?!\w)", re.IGNORECASE)
        match = pattern.search(self.text, *within)
        return match.span() if match else None


class SpanModel(nn.Module):
    def __init__(self, base: Path, heads: Heads, recipe: Recipe) -> None:
        super().__init__()
        self.tokenizer = load_tokenizer(base)
        self.encoder = AutoModel.from_pretrained(
            base, add_pooling_layer=False, hidden_dropout_prob=DROPOUT, attention_probs_dropout_prob=DROPOUT
        )
        add_adapter(self.encoder, recipe.rank)
        self.head = nn.Linear(self.encoder.config.hidden_size, sum(heads.values()))

    def forward(self, inputs: Sequence[list[int]]) -> Tensor:
        padding = self.encoder.config.pad_token_id
        ids = padded(inputs, padding)
        logits: Tensor = self.head(self.encoder(ids, attention_mask=ids != padding).last_hidden_state)
        return logits.float()


def train_encoder(
    name: str,
    base: Base,
    examples: list[Example],
    heads: Heads,
    head_weights: Mapping[str, float],
    recipe: Recipe,
    settings: Settings,
    borrow_from: str | None = None,
) -> SpanModel:
    torch.manual_seed(settings.seed)
    model = SpanModel(base_folder(base, settings.models_dir), heads, recipe)
    examples = settings.sample(examples)
    tokens = [Tokens(model.tokenizer, example.text) for example in examples]
    labels = [_label_table(example, own, heads) for example, own in zip(examples, tokens, strict=True)]
    if settings.start_from and base == ENCODER:
        file = weights_file(name, settings.start_from)
        load_adapter(model.encoder, file)
        model.head.load_state_dict({part: load_file(file)[f"head.{part}"] for part in ("weight", "bias")})
    elif borrow_from:
        load_adapter(model.encoder, weights_file(borrow_from, settings.out))

    slices = list(head_slices(heads).values())
    columns = torch.arange(slices[-1].stop)
    foreign = torch.stack([(columns < own.start) | (columns >= own.stop) for own in slices]).to(DEVICE)
    weights = torch.tensor([head_weights.get(head, 1.0) for head in heads], device=DEVICE)
    tokens_per_example = float(np.mean([len(own.ids) for own in tokens]))

    def loss_of(batch: list[int]) -> Tensor:
        table = np.concatenate([np.insert(labels[i], 0, row, axis=1) for row, i in enumerate(batch)])
        on_device = torch.from_numpy(table).to(DEVICE)
        row, head, start, stop, column = on_device[:, :5].long().T
        share = on_device[:, 5]
        sums = nn.functional.pad(model([tokens[i].ids for i in batch]).cumsum(1), (0, 0, 1, 0))
        means = (sums[row, stop] - sums[row, start]) / (stop - start)[:, None]
        losses = -means.masked_fill(foreign[head], -1e4).log_softmax(1).gather(1, column[:, None])[:, 0]
        loss: Tensor = (losses * share * weights[head]).sum() * tokens_per_example / recipe.batch_tokens
        return loss

    fit(name, model, [len(own.ids) for own in tokens], loss_of, recipe, settings)
    if base == ENCODER:
        head = {"head.weight": model.head.weight, "head.bias": model.head.bias}
        save_adapter(model.encoder, weights_file(name, settings.out), dict(head))
    return model


def tagger_of(model: SpanModel, heads: Heads) -> Tagger:
    def encode(inputs: Sequence[list[int]]) -> list[Floats]:
        logits: dict[int, Floats] = {}
        for batch in batches_by_length([len(ids) for ids in inputs], 16_384):
            with torch.no_grad(), torch.autocast(DEVICE, torch.bfloat16, enabled=IN_BFLOAT16):
                logits |= zip(batch, model([inputs[i] for i in batch]).cpu().numpy(), strict=True)
        return [logits[i] for i in range(len(inputs))]

    return Tagger(model.tokenizer, heads, encode)


def _label_table(example: Example, tokens: Tokens, heads: Heads) -> np.ndarray:
    """Rows of head, first token, end token, the class's column, and its share of the label."""
    places = {head: (index, own.start) for index, (head, own) in enumerate(head_slices(heads).items())}
    rows = []
    for head, span, target in example.labels:
        if positions := tokens.within(span):
            index, first_column = places[head]
            for label, share in [(target, 1.0)] if isinstance(target, int) else enumerate(target):
                rows.append((index, positions.start, positions.stop, first_column + label, share))
    return np.array(rows, dtype=np.float32).reshape(-1, 5)
