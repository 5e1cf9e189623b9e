"""The fast forward pass of a BERT-like classifier.

A batch is one matrix of all its tokens, so no sequence is padded to another's length. On a CPU, a sequence's output is
the same to the last bit whatever else is in its batch.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import groupby

import torch
from torch import Tensor
from torch.nn import functional

from claimgraph._encoders.lanes import even_parts, in_lanes
from claimgraph._encoders.linear import Linear
from claimgraph._encoders.quantised import QuantisedLinear
from claimgraph._encoders.runtime import Runtime
from claimgraph._encoders.tokens import Tokens

# oneDNN compiles and keeps a kernel for each shape, so the number of rows comes in steps.
_ROW_STEP = 16
# A lane's states should stay in its core's cache.
_LANE_TOKENS = 400

TensorFunction = Callable[[Tensor], Tensor]
AnyLinear = Linear | QuantisedLinear


@dataclass(frozen=True)
class Layer:
    """`project` gives queries, keys and values. In the last layer only [CLS] asks, so `cls_query` is apart."""

    heads: int
    project: AnyLinear
    cls_query: AnyLinear | None
    attention: Callable[[Tensor, Tensor, Tensor], Tensor]
    attention_output: AnyLinear
    attention_norm: TensorFunction
    expand: AnyLinear
    contract: AnyLinear
    output_norm: TensorFunction

    def __call__(self, states: Tensor, lengths: Sequence[int], cls_rows: Tensor) -> Tensor:
        """The next [rows, width] states of every token, or in the last layer only those of the [CLS] tokens."""
        projected, cls_queries = self.project(states), None
        if self.cls_query is not None:
            states = states[cls_rows]
            cls_queries = self.cls_query(states)
        mixed = torch.zeros_like(states)
        read = written = 0
        for length, count in _runs(lengths, singly=states.is_cpu):
            asking = length if cls_queries is None else 1
            rows, by_head = slice(written, written + count * asking), (self.heads, states.shape[1] // self.heads)
            parts = [*projected[read : read + count * length].view(count, length, -1, *by_head).permute(2, 0, 3, 1, 4)]
            if cls_queries is not None:
                parts.insert(0, cls_queries[rows].view(count, self.heads, 1, -1))
            mixed[rows].view(count, asking, *by_head).copy_(self.attention(*parts).transpose(1, 2))
            read += count * length
            written += count * asking
        states = self.attention_norm(self.attention_output.then_add(mixed, states))
        return self.output_norm(self.contract.then_add(self.expand.then_gelu(states), states))


def _runs(lengths: Sequence[int], *, singly: bool) -> list[tuple[int, int]]:
    """Each length, and how many sequences attend together. The order of a product's sums may depend on its shape."""
    return [(length, 1) for length in lengths] if singly else [(n, len(list(run))) for n, run in groupby(lengths)]


@dataclass(frozen=True)
class FastClassifier:
    """`embed` takes token ids, token types and positions; `head` takes [CLS] states. Both work in float32."""

    embed: Callable[[Tensor, Tensor, Tensor], Tensor]
    layers: Sequence[Layer]
    head: TensorFunction
    runtime: Runtime

    def __call__(self, batch: Sequence[Tokens]) -> tuple[Tensor, Tensor]:
        """Logits and last [CLS] states, a row for each sequence."""
        if self.runtime.device.type != "cpu":
            states = self._states(batch)
            return self.head(states), states
        parts = even_parts([len(tokens.ids) for tokens in batch], _LANE_TOKENS)

        def read(part: Sequence[int]) -> tuple[Tensor, Tensor]:
            states = self._states([batch[position] for position in part])
            return torch.cat([self.head(state[None]) for state in states]), states

        logits, states = map(torch.cat, zip(*in_lanes(read, parts), strict=True))
        order = torch.tensor([position for part in parts for position in part]).argsort()
        return logits[order], states[order]

    def _states(self, batch: Sequence[Tokens]) -> Tensor:
        lengths = [len(tokens.ids) for tokens in batch]
        ids = torch.tensor([token for tokens in batch for token in tokens.ids])
        types = torch.tensor([kind for tokens in batch for kind in tokens.types])
        positions = torch.cat([torch.arange(length) for length in lengths])
        states = functional.pad(self.embed(ids, types, positions), (0, 0, 0, -len(ids) % _ROW_STEP))
        states = states.to(self.runtime.device, self.runtime.dtype)
        cls_rows = functional.pad((positions == 0).nonzero()[:, 0], (0, -len(batch) % _ROW_STEP)).to(states.device)
        for layer in self.layers:
            states = layer(states, lengths, cls_rows)
        return states[: len(batch)].cpu().float()
