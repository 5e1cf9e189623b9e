"""The fast forward pass of a BERT-like classifier.

A batch is one matrix of all its tokens, so no sequence is padded to another's length. On a CPU, a sequence's output is
the same to the last bit whatever else is in its batch.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import chain

import torch
from torch import Tensor

from claimgraph.models.adapter import Tagger
from claimgraph.models.kernel.binding import KernelStack
from claimgraph.models.lanes import even_parts, in_lanes
from claimgraph.models.runtime import Runtime
from claimgraph.models.tokens import Classified, Tokens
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
    tagger: Tagger

    def __call__(self, batch: Sequence[Tokens]) -> list[Classified]:
        if self.runtime.device.type != "cpu":
            return self._read(batch)
        parts = even_parts([len(tokens.ids) for tokens in batch], _LANE_TOKENS)
        read = in_lanes(lambda part: self._read([batch[position] for position in part]), parts)
        outputs = dict(zip(chain(*parts), chain(*read), strict=True))
        return [outputs[position] for position in range(len(batch))]

    def _read(self, batch: Sequence[Tokens]) -> list[Classified]:
        lengths = [len(tokens.ids) for tokens in batch]
        ids = torch.tensor([token for tokens in batch for token in tokens.ids])
        types = torch.tensor([kind for tokens in batch for kind in tokens.types])
        positions = torch.cat([torch.arange(length) for length in lengths])
        cls, states = self.stack(self.embed(ids, types, positions), lengths)
        return [
            Classified(self.head(state[None])[0], state, self.tagger(own))
            for state, own in zip(cls, states.split(lengths), strict=True)
        ]
