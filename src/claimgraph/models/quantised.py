"""A linear layer that multiplies in int8 and keeps the verdicts.

Plain int8 fails because a few channels are far larger than the rest, and most have a mean far from zero. So each
channel is centred, which keeps its mean out of the rounding, and shares its size with the weights (SmoothQuant, Xiao et
al. 2023). Each token then gets a scale of its own, so that no token depends on another. The compiled kernel does the
same arithmetic, and this stands in where there is none.
"""

from functools import cache
from pathlib import Path

import torch
from torch import Tensor

CALIBRATIONS = Path(__file__).with_name("calibrations")
"""A file for each model's revision, made by `benchmarks/calibrate.py`. It has `channels` for each linear layer."""

_SHARED = 0.45
_LARGEST = 127
_ZERO = 128
_TYPICAL_ROWS = 512


def channels(weight: Tensor, mean: Tensor, deviation: Tensor, reach: Tensor) -> Tensor:
    """[2, inputs]: each input's centre, and the size that it is divided by. `reach` is its furthest from the mean."""
    spread = (deviation * reach).sqrt().clamp(min=1e-3)
    size = spread**_SHARED / weight.square().mean(0).sqrt().clamp(min=1e-4) ** (1 - _SHARED)
    return torch.stack([mean, size])


class QuantisedLinear:
    """As `Linear`, in float32 outside. `limit` is from `weight_limit`."""

    def __init__(self, weight: Tensor, bias: Tensor, channels: Tensor, limit: int) -> None:
        self._centre, size = channels.float()
        self._shrink = 1 / size
        weight = weight.to(torch.float32, copy=True)
        self._bias = bias.float() + weight @ self._centre
        pairs = weight.mul_(size)[:, ::2] + weight[:, 1::2]
        self._steps = torch.maximum(_peaks(weight) / _LARGEST, _peaks(pairs) / limit)[:, 0]
        rounded = weight.mul_(1 / self._steps[:, None]).round_().to(torch.int8)
        self._weight = torch.ops.onednn.qlinear_prepack(rounded, [_TYPICAL_ROWS, len(size)])
        self._zeros = torch.zeros(len(bias), dtype=torch.int64)

    def __call__(self, x: Tensor) -> Tensor:
        return self._centred(x - self._centre)

    def then_gelu(self, x: Tensor) -> Tensor:
        result: Tensor = torch.ops.aten.gelu_.default(self(x))
        return result

    def then_add(self, x: Tensor, residual: Tensor) -> Tensor:
        """It uses `x` up."""
        return self._centred(x.sub_(self._centre)).add_(residual)

    def _centred(self, x: Tensor) -> Tensor:
        steps = _peaks(x.mul_(self._shrink)).div_(_LARGEST)
        # oneDNN is fast only on unsigned inputs, and torch converts fast only to signed ones.
        rounded = x.mul_(steps.reciprocal()).round_().to(torch.int8).view(torch.uint8).bitwise_xor_(_ZERO)
        product: Tensor = torch.ops.onednn.qlinear_pointwise.default(
            rounded, 1.0, _ZERO, self._weight, self._steps, self._zeros, None, 1.0, 0, torch.float32, "none", [], ""
        )
        return torch.addcmul(self._bias, product, steps, out=product)


def weight_limit() -> int | None:
    """The largest sum of a pair of neighbouring weights that this CPU takes, or None if it has no fast int8."""
    has_onednn = torch.backends.mkldnn.is_available() and torch.backends.mkldnn.enabled
    if not has_onednn or torch.backends.cpu.get_cpu_capability() not in ("AVX2", "AVX512"):
        return None
    # Without VNNI a pair's products are summed in 16 bits, which hold 255 times 128. Rounding may add one to a pair.
    return next(filter(_is_exact, (2 * _LARGEST, _LARGEST)), None)


@cache
def _is_exact(limit: int) -> bool:
    """The operators are private to torch, so they may also be missing or changed."""
    ones, unchanged = torch.ones(64, 64), torch.stack([torch.zeros(64), torch.ones(64)])
    weight = torch.tensor([[1.0, 1, 1, 1], [1, 0, 1, 0], [1, 0, 0, 1], [0, 1, 1, 0]]).repeat(16, 16)
    try:
        product = QuantisedLinear(weight, ones[0], unchanged, limit)(ones)
        return torch.allclose(product, ones @ weight.T + 1, rtol=0.01)
    except (AttributeError, RuntimeError, TypeError):
        return False


def _peaks(x: Tensor) -> Tensor:
    return torch.maximum(x.amax(1, keepdim=True), x.amin(1, keepdim=True).neg_()).clamp_(min=1e-12)
