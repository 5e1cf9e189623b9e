"""An encoder's layers in torch's operators, on any device and in any precision."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import accumulate, groupby

import torch
from torch import Tensor
from torch.nn import functional

from claimgraph.models.attention import DisentangledAttention, plain_attention
from claimgraph.models.linear import BLOCK_ROWS, BlockLinear, Linear, needs_blocks
from claimgraph.models.quantised import QuantisedLinear
from claimgraph.models.runtime import Runtime
from claimgraph.models.weights import Affine, LayerWeights

# oneDNN compiles and keeps a kernel for each shape, so the number of rows comes in steps.
_ROW_STEP = 16

TensorFunction = Callable[[Tensor], Tensor]
AnyLinear = Linear | BlockLinear | QuantisedLinear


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
class TorchStack:
    layers: Sequence[Layer]
    runtime: Runtime

    def __call__(self, embeddings: Tensor, lengths: Sequence[int]) -> tuple[Tensor, Tensor]:
        """Of sequences that lie end to end: the last [CLS] states, and every token's state before the last layer."""
        step = BLOCK_ROWS if needs_blocks(self.runtime) else _ROW_STEP
        states = functional.pad(embeddings, (0, 0, 0, -len(embeddings) % step))
        states = states.to(self.runtime.device, self.runtime.dtype)
        starts = [0, *accumulate(lengths[:-1])] + [0] * (-len(lengths) % step)
        cls_rows = torch.tensor(starts, device=states.device)
        for layer in self.layers[:-1]:
            states = layer(states, lengths, cls_rows)
        cls = self.layers[-1](states, lengths, cls_rows)
        return cls[: len(lengths)].cpu().float(), states[: len(embeddings)].cpu().float()


def torch_layer(runtime: Runtime, limit: int | None, weights: LayerWeights, *, packed: bool) -> Layer:
    """In int8 if there is a `limit`, which is from `weight_limit`."""

    def linear(role: str) -> AnyLinear:
        weight, bias = weights.linears[role]
        if limit:
            return QuantisedLinear(weight, bias, weights.channels[role], limit)
        whole = Linear(weight.to(runtime.dtype, copy=True), bias.to(runtime.dtype, copy=True), runtime, packed=packed)
        return BlockLinear(whole) if needs_blocks(runtime) else whole

    attention: Callable[[Tensor, Tensor, Tensor], Tensor] = plain_attention
    if weights.positions:
        queries, keys, buckets = weights.positions
        by_head = (part.to(runtime.dtype).unflatten(1, (weights.heads, -1)).transpose(0, 1) for part in (queries, keys))
        attention = DisentangledAttention(*(table.index_select(1, buckets) for table in by_head))
    return Layer(
        heads=weights.heads,
        project=linear("project"),
        cls_query=linear("cls_query") if "cls_query" in weights.linears else None,
        attention=attention,
        attention_output=linear("attention_output"),
        attention_norm=layer_norm(weights.norms["attention_norm"], weights.epsilon, runtime),
        expand=linear("expand"),
        contract=linear("contract"),
        output_norm=layer_norm(weights.norms["output_norm"], weights.epsilon, runtime),
    )


def layer_norm(affine: Affine, epsilon: float, runtime: Runtime) -> TensorFunction:
    weight, bias = (part.to(runtime.device, runtime.dtype, copy=True) for part in affine)
    return partial(functional.layer_norm, normalized_shape=weight.shape, weight=weight, bias=bias, eps=epsilon)
