"""Loads the compiled layers and hands them their weights. Python's lock is free while they run."""

import ctypes
import os
from collections.abc import Sequence
from ctypes import Structure, byref, c_float, c_int32, c_long, c_void_p
from functools import cache
from pathlib import Path
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

from claimgraph.models.weights import Affine, LayerWeights

# For each answer of `weight_limit`, the builds of hatch_build.py, fastest first.
BUILDS = {254: ("amx", "avx512vnni", "avxvnni"), 127: ("avx512", "avx2")}
_AVX2_BUILDS = ("avxvnni", "avx2")

_TILE_COLUMNS = 64
_VECTOR = 16
# A tile may read this far past either end of the distances that it needs.
_MARGIN = 32


class _Linear(Structure):
    _fields_ = (
        *((name, c_long) for name in ("inputs", "outputs")),
        *((name, c_void_p) for name in ("centre", "shrink", "steps", "bias", "offsets", "weights")),
    )


class _Norm(Structure):
    _fields_ = (("weight", c_void_p), ("bias", c_void_p), ("epsilon", c_float))


class _Matrix(Structure):
    _fields_ = (("values", c_void_p), ("stride", c_long))


class _Layer(Structure):
    _fields_ = (
        ("heads", c_long),
        *((name, _Linear) for name in ("project", "cls_query", "attention_output", "expand", "contract")),
        *((name, _Norm) for name in ("attention_norm", "output_norm")),
        *((name, _Matrix) for name in ("position_queries", "position_keys")),
    )


class Kernel(NamedTuple):
    """One build. `limit` is as from `weight_limit`."""

    name: str
    limit: int
    library: ctypes.CDLL


@cache
def load_build(name: str) -> ctypes.CDLL | None:
    """None if it was not compiled, if this CPU lacks its instructions, or if it is beyond a limit to AVX2."""
    if name not in _AVX2_BUILDS and os.environ.get("ONEDNN_MAX_CPU_ISA", "").upper().startswith("AVX2"):
        return None
    try:
        library = ctypes.CDLL(str(Path(__file__).with_name(f"lib{name}.so")))
    except OSError:
        return None
    library.pack.argtypes = (c_void_p, c_void_p, c_void_p, c_long)
    library.run_layers.argtypes = (c_void_p, c_long, c_void_p, c_void_p, c_void_p, c_long)
    return library if library.is_supported() else None


def fills_tiles(width: int, inner_width: int, head_width: int) -> bool:
    return not (width % _TILE_COLUMNS or inner_width % _TILE_COLUMNS or head_width % _VECTOR)


def find_kernel(limit: int) -> Kernel | None:
    """The fastest build for `weight_limit`'s answer."""
    return next((Kernel(name, limit, library) for name in BUILDS[limit] if (library := load_build(name))), None)


class KernelLayer:
    """A layer as the kernel sees it, and the tensors that this points into."""

    def __init__(self, kernel: Kernel, weights: LayerWeights) -> None:
        self._kept: list[Tensor] = []
        parts: dict[str, Structure] = {}
        for role, affine in weights.linears.items():
            parts[role] = self._packed(kernel, affine, weights.channels[role])
        for role, affine in weights.norms.items():
            if any(part.shape != (parts["project"].inputs,) for part in affine):
                raise ValueError("a norm does not have the shape of its layer")
            parts[role] = _Norm(*(self._keep(_copied(part)) for part in affine), weights.epsilon)
        if weights.positions:
            queries, keys, buckets = weights.positions
            parts["position_queries"] = self._table(queries, buckets)
            parts["position_keys"] = self._table(keys, buckets.flip(0))
        self.structure = _Layer(weights.heads, **parts)

    def _keep(self, tensor: Tensor) -> int:
        self._kept.append(tensor)
        return tensor.data_ptr()

    def _packed(self, kernel: Kernel, affine: Affine, channels: Tensor) -> _Linear:
        weight, bias, (centre, size) = affine[0].float().contiguous(), _copied(affine[1]), _copied(channels)
        if weight.shape != (len(bias), len(size)):
            raise ValueError("the weights do not have the shape of their calibration")
        steps, offsets = torch.empty_like(bias), torch.empty_like(bias, dtype=torch.int32)
        parts = (centre, 1 / size, steps, bias, offsets, torch.empty_like(weight, dtype=torch.int8))
        linear = _Linear(len(size), len(bias), *map(self._keep, parts))
        kernel.library.pack(byref(linear), weight.data_ptr(), size.data_ptr(), kernel.limit)
        return linear

    def _table(self, vectors: Tensor, buckets: Tensor) -> _Matrix:
        table = _copied(vectors.T).index_select(1, functional.pad(buckets, (_MARGIN, _MARGIN)))
        distances = table.shape[1]
        return _Matrix(self._keep(table[:, distances // 2 :]), distances)


class KernelStack:
    """As `TorchStack`."""

    def __init__(self, kernel: Kernel, layers: Sequence[KernelLayer]) -> None:
        self.kernel = kernel
        self.layers = layers  # They keep alive what the structures point to.
        self._structures = (_Layer * len(layers))(*(layer.structure for layer in layers))

    def __call__(self, embeddings: Tensor, lengths: Sequence[int]) -> tuple[Tensor, Tensor]:
        states, counts = _copied(embeddings), (c_int32 * len(lengths))(*lengths)
        if states.shape != (sum(lengths), self._structures[0].project.inputs):
            raise ValueError("the embeddings do not have the shape of the layers")
        cls = states.new_empty(len(lengths), states.shape[1])
        arguments = (self._structures, len(self.layers), states.data_ptr(), cls.data_ptr(), counts, len(lengths))
        if not self.kernel.library.run_layers(*arguments):
            raise MemoryError
        return cls, states


def _copied(tensor: Tensor) -> Tensor:
    return tensor.to(torch.float32, memory_format=torch.contiguous_format, copy=True)
