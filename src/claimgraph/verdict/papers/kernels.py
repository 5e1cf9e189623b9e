"""KGAT's Gaussian kernels (Liu et al. 2020, after Xiong et al. 2017), and the plain scores that they are compared with.

All of it needs float32: the floor is zero in float16, and bfloat16 has no value close enough to 1 for the exact match.
"""

import math

import torch
from torch import Tensor
from torch.nn import functional

KERNELS = 21
_MEANS = torch.tensor([1.0] + [1 - (2 * k - 1) / (KERNELS - 1) for k in range(1, KERNELS)])
_SIGMAS = torch.tensor([0.001] + [0.1] * (KERNELS - 1))
_FLOOR = 1e-10
# exp is slow where it underflows, and this is already far below the floor.
_LOWEST_EXPONENT = -60.0


def kernel_features(similarities: Tensor) -> Tensor:
    """`ln max(1e-10, sum_j exp(-(M_ij - mu_k)^2 / 2 sigma_k^2))`, from [rows, columns] to [rows, KERNELS]."""
    means, sigmas = (values.to(similarities.device)[:, None] for values in (_MEANS, _SIGMAS))
    exponents = (similarities[:, None] - means).square() * (-0.5 / sigmas.square())
    return exponents.clamp(min=_LOWEST_EXPONENT).exp().sum(-1).clamp(min=_FLOOR).log()


def match(rows: Tensor, columns: Tensor, attention: str) -> Tensor:
    """How each token of `rows` [tokens, width] matches all of `columns`: [rows, KERNELS] by kernels, else [rows, 1]."""
    if attention == "kernel":
        return kernel_features(functional.normalize(rows, dim=-1) @ functional.normalize(columns, dim=-1).T)
    if attention in ("dot", "scaled"):
        return rows @ columns.mean(0)[:, None] / math.sqrt(rows.shape[1])
    return rows.new_zeros(len(rows), 1)
