"""A linear layer whose weights are packed once for oneDNN, where torch has it."""

from collections.abc import Callable

import torch
from torch import Tensor
from torch.nn import functional

from claimgraph.models.runtime import Runtime

_TYPICAL_ROWS = 512
BLOCK_ROWS = 64


class Linear:
    """`x @ weight.T + bias`, with GELU or a residual fused in."""

    def __init__(self, weight: Tensor, bias: Tensor, runtime: Runtime, *, packed: bool) -> None:
        self._weight = weight.to(runtime.device, runtime.dtype)
        self._bias = bias.to(runtime.device, runtime.dtype)
        self._packed = packed
        if packed:
            self._weight = torch.ops.mkldnn._reorder_linear_weight(self._weight, _TYPICAL_ROWS)

    def __call__(self, x: Tensor) -> Tensor:
        if self._packed:
            return self._fused(x, "none", "")
        return functional.linear(x, self._weight, self._bias)

    def then_gelu(self, x: Tensor) -> Tensor:
        return self._fused(x, "gelu", "none") if self._packed else functional.gelu(self(x))

    def then_add(self, x: Tensor, residual: Tensor) -> Tensor:
        if not self._packed:
            return self(x).add_(residual)
        result: Tensor = torch.ops.mkldnn._linear_pointwise.binary(x, residual, self._weight, self._bias, "add")
        return result

    def _fused(self, x: Tensor, activation: str, algorithm: str) -> Tensor:
        result: Tensor = torch.ops.mkldnn._linear_pointwise(x, self._weight, self._bias, activation, [], algorithm)
        return result


class BlockLinear:
    """A `Linear` that takes rows `BLOCK_ROWS` at a time, of which they must be a multiple.

    With AMX, the order in which a row's bfloat16 products are summed depends on how many rows there are.
    """

    def __init__(self, linear: Linear) -> None:
        self._linear = linear

    def __call__(self, x: Tensor) -> Tensor:
        return _in_blocks(self._linear, x)

    def then_gelu(self, x: Tensor) -> Tensor:
        return _in_blocks(self._linear.then_gelu, x)

    def then_add(self, x: Tensor, residual: Tensor) -> Tensor:
        return _in_blocks(self._linear.then_add, x, residual)


def _in_blocks(function: Callable[..., Tensor], *matrices: Tensor) -> Tensor:
    return torch.cat([*map(function, *(matrix.split(BLOCK_ROWS) for matrix in matrices))])


def needs_blocks(runtime: Runtime) -> bool:
    return runtime.device.type == "cpu" and runtime.dtype == torch.bfloat16


def can_pack(runtime: Runtime) -> bool:
    """Whether torch's private oneDNN operators exist here and give the plain result."""
    if runtime.device.type != "cpu" or not torch.backends.mkldnn.is_available() or not torch.backends.mkldnn.enabled:
        return False
    weight = torch.linspace(-0.2, 0.2, 32 * 32).view(32, 32)
    x = weight[:4].to(runtime.dtype)

    def outputs(*, packed: bool) -> Tensor:
        layer = Linear(weight, weight[0], runtime, packed=packed)
        return torch.stack([layer(x), layer.then_gelu(x), layer.then_add(x, x)])

    try:
        return torch.allclose(outputs(packed=True), outputs(packed=False), atol=0.02, rtol=0.02)
    except (AttributeError, RuntimeError, TypeError):
        return False
