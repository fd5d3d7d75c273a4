"""An LSTM encoder and decoder with attention. It may copy words, and may read its input in several parts."""

from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor, nn

from training.baselines.rnn import DROPOUT, UNITS, Encoder, embedding, pad
from training.baselines.study import DIMENSIONS
from training.baselines.words import END, PAD, START, UNKNOWN, Vocabulary

BEAM = 5
TITLE_TOKENS = 25
type State = tuple[Tensor, Tensor]


@dataclass(frozen=True)
class Pair:
    parts: list[list[str]]  # one for each encoder
    title: list[str]

    def size(self) -> int:
        return sum(map(len, self.parts))


@dataclass(frozen=True)
class Memory:
    states: Tensor
    keys: Tensor
    copies: Tensor  # the output that each token gives when it is copied


class Seq2Seq(nn.Module):
    def __init__(self, pairs: list[Pair], vectors: Any, copying: bool) -> None:
        super().__init__()
        parts = len(pairs[0].parts)
        self.copying = copying
        self.source = Vocabulary(part for pair in pairs for part in pair.parts)
        self.target = Vocabulary(pair.title for pair in pairs)
        self.embed_source, self.embed_target = embedding(self.source, vectors), embedding(self.target, vectors)
        self.encoders = nn.ModuleList(Encoder() for _ in range(parts))
        self.keys = nn.ModuleList(nn.Linear(UNITS, UNITS, bias=False) for _ in range(parts))
        self.bridge = nn.Linear(parts * UNITS, 2 * UNITS)
        self.decoder = nn.LSTM(DIMENSIONS, UNITS, batch_first=True)
        self.combine = nn.Linear((parts + 1) * UNITS, UNITS)
        self.generate = nn.Linear(UNITS, len(self.target.words))
        self.switch = nn.Linear((parts + 1) * UNITS, parts + 1)
        self.dropout = nn.Dropout(DROPOUT)

    def forward(self, batch: list[Pair]) -> Tensor:
        """The loss of a title, on average."""
        spares = [self._spare_words(pair) for pair in batch]
        titles = pad([[START, *self._outputs(p.title, spare), END] for p, spare in zip(batch, spares, strict=True)])
        chances, _ = self._decode(titles[:, :-1], *self._encode(batch, spares), max(map(len, spares)))
        wanted = titles[:, 1:]
        return -(chances.gather(2, wanted[..., None])[..., 0] + 1e-9).log()[wanted != PAD].sum() / len(batch)

    @torch.no_grad()
    def write(self, pair: Pair) -> str:
        """Beam search, for the title whose words are likeliest on average."""
        spare = self._spare_words(pair)
        words = [*self.target.words, *spare]
        memories, state = self._encode([pair], [spare])
        paths, scores = torch.tensor([[START]]), torch.zeros(1)
        finished: list[tuple[float, list[int]]] = []
        while len(paths):
            chances, state = self._decode(paths[:, -1:], memories, state, len(spare))
            chances[..., :END] = 0
            scores, best = (scores[:, None] + chances[:, 0].log()).flatten().topk(BEAM - len(finished))
            beams = best // len(words)
            paths = torch.cat([paths[beams], best[:, None] % len(words)], 1)
            over = (paths[:, -1] == END) | (paths.shape[1] > TITLE_TOKENS)
            finished += zip((scores[over] / (paths.shape[1] - 1)).tolist(), paths[over].tolist(), strict=True)
            paths, scores, state = paths[~over], scores[~over], (state[0][:, beams[~over]], state[1][:, beams[~over]])
        return " ".join(words[output] for output in max(finished)[1] if output > END)

    def _spare_words(self, pair: Pair) -> dict[str, int]:
        """Outputs beyond the vocabulary, for the words that can only be copied."""
        rare = dict.fromkeys(word for part in pair.parts for word in part if word not in self.target.index)
        return {word: at for at, word in enumerate(rare, len(self.target.words))} if self.copying else {}

    def _outputs(self, words: list[str], spare: dict[str, int]) -> list[int]:
        return [spare.get(word, known) for word, known in zip(words, self.target.ids(words), strict=True)]

    def _encode(self, batch: list[Pair], spares: list[dict[str, int]]) -> tuple[list[Memory], State]:
        memories, means = [], []
        for at, (encoder, key) in enumerate(zip(self.encoders, self.keys, strict=True)):
            ids = pad([self.source.ids(pair.parts[at]) for pair in batch])
            real = ids != PAD
            states = encoder(self.dropout(self.embed_source(ids)), real)
            copies = pad([self._outputs(pair.parts[at], spare) for pair, spare in zip(batch, spares, strict=True)])
            memories.append(Memory(states, key(states), copies))
            means.append((states * real[..., None]).sum(1) / real.sum(1, keepdim=True))
        hidden, cell = self.bridge(torch.cat(means, 1)).float().tanh()[None].chunk(2, 2)
        return memories, (hidden.contiguous(), cell.contiguous())

    def _decode(self, before: Tensor, memories: list[Memory], state: State, spare: int) -> tuple[Tensor, State]:
        """The chance of each output after each of `before`."""
        known = before.masked_fill(before >= len(self.target.words), UNKNOWN)
        queries, state = self.decoder(self.embed_target(known), state)
        attentions = [
            (queries @ memory.keys.mT).float().masked_fill(memory.copies[:, None] == PAD, -torch.inf).softmax(2)
            for memory in memories
        ]
        contexts = [attention @ memory.states for attention, memory in zip(attentions, memories, strict=True)]
        seen = torch.cat([queries, *contexts], 2)
        chances: Tensor = self.generate(self.dropout(self.combine(seen).tanh())).float().softmax(2)
        if self.copying:
            generated, *copied = self.switch(seen).float().softmax(2).split(1, 2)
            chances = nn.functional.pad(chances * generated, (0, spare))
            for share, attention, memory in zip(copied, attentions, memories, strict=True):
                chances.scatter_add_(2, memory.copies[:, None].expand_as(attention), share * attention)
        return chances, state
