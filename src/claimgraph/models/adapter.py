"""What fine-tuning adds to a model: low-rank changes to its weights (Hu et al. 2022), and a tagger of its tokens.

The changes are added to the weights at loading, so reading costs no more than without them.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from safetensors.torch import load_file
from torch import Tensor
from torch.nn import functional

from claimgraph.models.saved import reading

Tagger = Callable[[Tensor], Tensor]
"""From [tokens, width] states, as the last layer is given them, to [tokens, tags] logits."""


@dataclass(frozen=True)
class Adapter:
    """`tensors` has `NAME.up` and `NAME.down` for each weight that changes, and the tagger's two layers."""

    tensors: Mapping[str, Tensor] = field(default_factory=dict)

    @classmethod
    def load(cls, path: Path | None) -> "Adapter":
        """With no file, one that changes nothing."""
        if path is None:
            return cls()
        with reading(path.parent.parent):
            return cls({name: tensor.float() for name, tensor in load_file(path).items()})

    def adapted(self, name: str, weight: Tensor) -> Tensor:
        if f"{name}.up" not in self.tensors:
            return weight
        return weight.float().addmm(self.tensors[f"{name}.up"], self.tensors[f"{name}.down"])

    def tagger(self, states: Tensor) -> Tensor:
        if not self.tensors:
            return states.new_empty(len(states), 0)
        inner, outer = ([self.tensors[f"tagger.{n}.{part}"] for part in ("weight", "bias")] for n in (0, 1))
        # A copy starts at an aligned address, so that its sums do not depend on its place in a batch.
        return functional.linear(functional.gelu(functional.linear(states.clone(), *inner)), *outer)
