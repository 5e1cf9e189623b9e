"""Chooses the device, the precision and the number of threads."""

from dataclasses import dataclass

import torch

from claimgraph.core.cpu import usable_cores
from claimgraph.core.errors import InputError, UnavailableError
from claimgraph.models.quantised import weight_limit


@dataclass(frozen=True)
class Runtime:
    """With `int8`, a model that has a calibration multiplies in that, and any other in `dtype`."""

    device: torch.device
    dtype: torch.dtype
    int8: bool = False

    def describe(self) -> dict[str, str | int]:
        """What "auto" came to, under the names of the settings."""
        precision = "int8" if self.int8 else str(self.dtype).removeprefix("torch.")
        return {"device": str(self.device), "precision": precision, "threads": torch.get_num_threads()}


def choose_runtime(device: str = "auto", precision: str = "auto", threads: int | None = None) -> Runtime:
    """Resolve "auto", and set torch's threads, which are global to the process."""
    torch.set_num_threads(threads or min(torch.get_num_threads(), usable_cores()))
    chosen = _device(device)
    is_fastest = precision in ("auto", "int8")
    int8 = is_fastest and chosen.type == "cpu" and weight_limit() is not None
    if precision == "int8" and not int8:
        raise UnavailableError("int8 needs an x86 CPU with AVX2 as the device. Choose the precision auto.")
    bfloat16 = precision == "bfloat16" or (is_fastest and _has_bfloat16(chosen))
    return Runtime(chosen, torch.bfloat16 if bfloat16 else torch.float32, int8)


def _device(name: str) -> torch.device:
    counts = {"cuda": torch.cuda.device_count(), "mps": int(torch.backends.mps.is_available()), "cpu": 1}
    if name == "auto":
        return torch.device("cuda" if torch.cuda.is_available() else "mps" if counts["mps"] else "cpu")
    kind, _, number = name.partition(":")
    if kind not in counts or (number and not number.isdecimal()):
        raise InputError(f"Unknown device {name!r}. Choose auto, cpu, cuda, cuda:N or mps.")
    if int(number or 0) >= counts[kind]:
        raise UnavailableError(f"PyTorch finds no {name} device here. Choose the device cpu, or install a GPU build.")
    return torch.device(kind, int(number)) if number else torch.device(kind)


def _has_bfloat16(device: torch.device) -> bool:
    """Whether the hardware multiplies bfloat16 itself. Emulated, it is slower than float32."""
    if device.type == "cuda":
        return torch.cuda.get_device_capability(device)[0] >= 8
    if device.type != "cpu" or not torch.backends.mkldnn.is_available() or not torch.backends.mkldnn.enabled:
        return False
    try:
        return bool(torch.cpu._is_avx512_bf16_supported() and torch.ops.mkldnn._is_mkldnn_bf16_supported())
    except (AttributeError, RuntimeError):
        return False
