"""Trains the first filter: a small convolutional network, and logistic regression on hashed words and word pairs."""

import random
from collections import Counter
from collections.abc import Sequence

import numpy as np
import torch
from safetensors.torch import save_file
from scipy.sparse import csr_matrix, vstack
from sklearn.linear_model import LogisticRegression
from torch import Tensor, nn

from nlp.models.catalog import weights_file
from nlp.screen import BUCKETS, PADDING, REACH, UNKNOWN, pair_features, place_features, screen_words, word_rows
from nlp.select import WordVectors
from training.answers import answered_mails, task_chance
from training.settings import Settings
from training.vectors import DIMENSIONS

type Words = list[str]
KEPT_WORDS = 12_000
FILTERS = 128
EPOCHS = 4
MAILS_AT_ONCE = 24
RATE = 1.5e-3
WORD_DROPOUT = 0.2


class Network(nn.Module):
    """The torch side of nlp.screen."""

    def __init__(self, words: int) -> None:
        super().__init__()
        self.vectors = nn.Embedding(words, DIMENSIONS)
        self.filters = nn.Linear((2 * REACH + 1) * DIMENSIONS, FILTERS)
        self.hidden, self.out = nn.Linear(4 * FILTERS + 2, FILTERS), nn.Linear(FILTERS, 1)
        self.dropout = nn.Dropout(0.2)

    def forward(self, mails: Sequence[Sequence[Tensor]]) -> Tensor:
        """Each mail is its sentences, each as the runs of its words."""
        sentences = [sentence for mail in mails for sentence in mail]
        runs = torch.cat(sentences)
        runs = runs.masked_fill((torch.rand(runs.shape) < WORD_DROPOUT) & (runs != PADDING), UNKNOWN)
        lengths = torch.tensor([len(sentence) for sentence in sentences])
        pooled = torch.segment_reduce(self.filters(self.vectors(runs).flatten(1)), "max", lengths=lengths).relu()
        rows = []
        for own in self.dropout(pooled).split([len(mail) for mail in mails]):
            around, places = nn.functional.pad(own, (0, 0, 1, 1)), torch.from_numpy(place_features(len(own)))
            rows.append(torch.cat([own, around[:-2], around[2:], own.mean(0).expand_as(own), places], 1))
        scores: Tensor = self.out(self.dropout(self.hidden(torch.cat(rows)).relu()))[:, 0]
        return scores


def train(settings: Settings) -> None:
    torch.manual_seed(settings.seed)
    answered = [(item, answers) for item, answers in answered_mails(settings) if item.sentences]
    mails = [[screen_words(sentence) for sentence in item.sentences] for item, _ in answered]
    chances = [[task_chance(answers, at) for at in range(len(item.sentences))] for item, answers in answered]
    counts = Counter(word for mail in mails for word in {word for sentence in mail for word in sentence})
    words = sorted(counts, key=lambda word: (-counts[word], word))[:KEPT_WORDS]
    tensors = _network(mails, chances, words, settings) | _pairs(mails, chances)
    halves = {name: tensor.half() for name, tensor in tensors.items()}
    save_file(halves, weights_file("screen", settings.out), {"words": " ".join(words)})


def _network(
    mails: list[list[Words]], chances: list[list[float]], words: Words, settings: Settings
) -> dict[str, Tensor]:
    vocabulary = {word: row for row, word in enumerate(words, UNKNOWN + 1)}
    inputs = [[torch.tensor(word_rows(one, vocabulary)).unfold(0, 2 * REACH + 1, 1) for one in mail] for mail in mails]
    network, known = Network(len(words) + 2), WordVectors(settings.out)
    with torch.no_grad():
        start = torch.from_numpy(np.concatenate([known.of([word]) for word in ("", "", *words)]))
        network.vectors.weight.mul_(0.1).add_(3 * start)
    optimizer = torch.optim.AdamW(network.parameters(), weight_decay=0.05, fused=True)
    shuffler = random.Random(settings.seed)
    order = [i for _ in range(settings.epochs or EPOCHS) for i in shuffler.sample(range(len(mails)), len(mails))]
    for done in range(0, len(order), MAILS_AT_ONCE):
        batch = order[done : done + MAILS_AT_ONCE]
        optimizer.param_groups[0]["lr"] = RATE * (1 - done / len(order))
        targets = torch.tensor([chance for i in batch for chance in chances[i]])
        scores = network([inputs[i] for i in batch])
        torch.autograd.backward(nn.functional.binary_cross_entropy_with_logits(scores, targets, reduction="sum"))
        optimizer.step()
        optimizer.zero_grad()
    return dict(network.state_dict())


def _pairs(mails: list[list[Words]], chances: list[list[float]]) -> dict[str, Tensor]:
    rows = [pair_features(sentence) for mail in mails for sentence in mail]
    values = [value for buckets, value in rows for _ in buckets]
    columns = [bucket for buckets, _ in rows for bucket in buckets]
    starts = np.cumsum([0, *(len(buckets) for buckets, _ in rows)])
    model = LogisticRegression(tol=1e-6, max_iter=500)
    features, shares = csr_matrix((values, columns, starts), shape=(len(rows), BUCKETS)), np.concatenate(chances)
    # Each sentence counts as a task and as none, by its chance of either.
    model.fit(vstack([features] * 2), np.repeat([1, 0], len(rows)), np.concatenate([shares, 1 - shares]).clip(0))
    return {"pairs": torch.from_numpy(model.coef_[0]), "pairs.bias": torch.from_numpy(model.intercept_)}
