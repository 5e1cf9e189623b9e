"""The fast forward pass of a BERT-like classifier.

A batch is one matrix of all its tokens, so no sequence is padded to another's length. On a CPU, a sequence's output is
the same to the last bit whatever else is in its batch.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import torch
from torch import Tensor

from claimgraph.models.kernel.binding import KernelStack
from claimgraph.models.lanes import even_parts, in_lanes
from claimgraph.models.runtime import Runtime
from claimgraph.models.tokens import Tokens
from claimgraph.models.torch_stack import TensorFunction, TorchStack

# A lane's states should stay in its core's cache.
_LANE_TOKENS = 400


@dataclass(frozen=True)
class FastClassifier:
    """`embed` takes token ids, token types and positions; `head` takes [CLS] states. Both work in float32."""

    embed: Callable[[Tensor, Tensor, Tensor], Tensor]
    stack: KernelStack | TorchStack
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
        return self.stack(self.embed(ids, types, positions), lengths)
