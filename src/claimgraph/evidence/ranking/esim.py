"""The ESIM ranker of Hanselowski et al. (2018), on an encoder's input embeddings in place of fastText's."""

import math
from collections.abc import Sequence

import torch
from tokenizers import Tokenizer
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from claimgraph.models.nodes import Node

_CLAIM_WORDS = 20
_SENTENCE_WORDS = 60
_PIECES_PER_WORD = 3
_UNITS = 128
_DENSE = 256
_DROPOUT = 0.1
_SHARPNESS = 2.0
_BATCH = 48


class BiLstm(nn.Module):
    """Two LSTMs, of which the second reads each sequence backwards from its own end, so padding reaches neither.

    Packed sequences would do the same, but have no oneDNN kernel.
    """

    def __init__(self, width: int, units: int) -> None:
        super().__init__()
        self.ahead, self.back = (nn.LSTM(width, units, batch_first=True) for _ in range(2))

    def forward(self, x: Tensor, mask: Tensor) -> Tensor:
        mirror = (mask.sum(1, keepdim=True) - 1 - torch.arange(x.shape[1], device=x.device)) % x.shape[1]
        rows = torch.arange(len(x), device=x.device)[:, None]
        return torch.cat([self.ahead(x)[0], self.back(x[rows, mirror])[0][rows, mirror]], dim=-1)


class Esim(nn.Module):
    """From [pairs, tokens, width] embeddings and [pairs, tokens] masks of the two sides to one score a pair."""

    def __init__(self, width: int, units: int = _UNITS) -> None:
        super().__init__()
        self.encode_claim, self.encode_sentence = (BiLstm(width, units) for _ in range(2))
        self.compose_claim, self.compose_sentence = (BiLstm(8 * units, units) for _ in range(2))
        self.score = nn.Sequential(nn.Linear(8 * units, _DENSE), nn.Tanh(), nn.Dropout(_DROPOUT), nn.Linear(_DENSE, 1))

    def forward(self, claim: Tensor, claim_mask: Tensor, sentence: Tensor, sentence_mask: Tensor) -> Tensor:
        a, b = self.encode_claim(claim, claim_mask), self.encode_sentence(sentence, sentence_mask)
        pooled = [
            *_pool(self.compose_claim(_enhance(a, b, sentence_mask), claim_mask), claim_mask),
            *_pool(self.compose_sentence(_enhance(b, a, claim_mask), sentence_mask), sentence_mask),
        ]
        scores: Tensor = self.score(torch.cat(pooled, dim=-1))
        return scores[:, 0]


def _enhance(a: Tensor, b: Tensor, b_mask: Tensor) -> Tensor:
    """`[a; a~; a - a~; a * a~]`, where `a~` is `b` aligned to `a`."""
    aligned = (a @ b.transpose(1, 2)).masked_fill(~b_mask[:, None], -math.inf).softmax(-1) @ b
    return torch.cat([a, aligned, a - aligned, a * aligned], dim=-1)


def _pool(x: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
    mask = mask[..., None]
    return (x * mask).sum(1) / mask.sum(1), x.masked_fill(~mask, -math.inf).amax(1)


class EsimScorer(nn.Module):
    """One member of the ensemble, with the frozen embeddings that all members share."""

    def __init__(self, tokenizer: Tokenizer, embeddings: Tensor) -> None:
        super().__init__()
        self._tokenizer = tokenizer
        self._embeddings = embeddings
        self.head = Esim(embeddings.shape[1]).to(embeddings.device)

    def forward(self, nodes: Sequence[Node], max_tokens: int | None = None) -> Tensor:
        claims = [self._ids(node.claim, _CLAIM_WORDS) for node in nodes]
        sentences = [self._ids(node.text or "", _SENTENCE_WORDS) for node in nodes]
        order = torch.tensor([len(ids) for ids in sentences]).argsort(stable=True)
        scores = [
            self.head(*self._embed([claims[n] for n in batch]), *self._embed([sentences[n] for n in batch]))
            for batch in order.split(_BATCH)
        ]
        return torch.cat(scores)[order.argsort()]

    def _ids(self, text: str, words: int) -> Tensor:
        ids = self._tokenizer.encode(" ".join(text.lower().split()[:words]), add_special_tokens=False).ids
        return torch.tensor(ids[: words * _PIECES_PER_WORD] or [0])

    def _embed(self, rows: Sequence[Tensor]) -> tuple[Tensor, Tensor]:
        ids = pad_sequence(list(rows), True, -1).to(self._embeddings.device)
        return self._embeddings[ids], ids >= 0


def word_vectors(table: Tensor) -> Tensor:
    """The table, centred and with rows of one length, since encoders differ widely in both."""
    table = table.detach().float()
    return nn.functional.normalize(table - table.mean(0), dim=-1) * math.sqrt(table.shape[1]) / 4


def ensemble(scores: Tensor) -> Tensor:
    """The logarithm of the members' mean `softmax(2 s)`, from [members, a claim's candidates] to [candidates]."""
    return (_SHARPNESS * scores).log_softmax(-1).logsumexp(0) - math.log(len(scores))
