"""Jensen-Shannon distances between all pairs of heads (Clark et al. 2019, section 6).

BERT-base needs 170 million logarithms for one segment. NumPy and torch spend most of that time on temporary arrays,
so the loop is compiled. The C library's logarithm would keep it from being vectorised, so it has one of its own.
"""

import math
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from numba import njit
from numpy.polynomial import Chebyshev, Polynomial
from numpy.typing import NDArray

SMOOTHING = 0.001

_BLOCK = 512  # Weights of each head at a time: few enough for the cache, and for a float32 sum.
_ROOT_HALF = np.float32(math.sqrt(0.5))
_ROOT_HALF_BITS = _ROOT_HALF.view(np.int32)
_MANTISSA = np.int32(2**23 - 1)
_LN2_PER_BIT = np.float32(math.log(2) / 2**23)
_FIT = Chebyshev.interpolate(np.log1p, 7, domain=[_ROOT_HALF - 1, 2 * _ROOT_HALF - 1])
_COEFFICIENTS = tuple(np.float32(value) for value in _FIT.convert(kind=Polynomial).coef[::-1])


def js_distances(maps: NDArray[np.float32], threads: int = 1) -> NDArray[np.float64]:
    """[heads, heads] from `maps` [heads, T, T]: JS = H(m) - (H(p) + H(q)) / 2 in nats, summed over the T rows."""
    heads, length = maps.shape[:2]
    weights = maps.reshape(heads, -1)
    floor = np.float32(SMOOTHING / length)
    with ThreadPoolExecutor(threads) as pool:
        sums = sum(pool.map(lambda part: _mixtures(weights, floor, part, threads), range(threads)))
    sums = np.tril(sums) + np.tril(sums, -1).T
    own = np.diag(sums)
    distances: NDArray[np.float64] = np.maximum((own[:, None] + own) / 2 - sums, 0)
    return distances


@njit(fastmath=True, inline="always")
def _log(x: np.float32) -> np.float32:
    """ln x to 3e-7, for x = 2^e f with f between √½ and √2, as e ln 2 plus a polynomial in f - 1."""
    bits = np.int32(np.float32(x).view(np.int32) - _ROOT_HALF_BITS)
    low = np.int32(bits & _MANTISSA)
    rest = np.int32(low + _ROOT_HALF_BITS).view(np.float32) - np.float32(1)
    value = _COEFFICIENTS[0]
    for coefficient in _COEFFICIENTS[1:]:
        value = value * rest + coefficient
    return np.float32(value + np.float32(np.int32(bits - low)) * _LN2_PER_BIT)


@njit(fastmath=True, nogil=True)
def _mixtures(weights: NDArray[np.float32], floor: np.float32, part: int, parts: int) -> NDArray[np.float64]:
    """Σ m ln m for each pair a ≥ b, where m is the mean of their smoothed weights, over one thread's blocks."""
    heads, size = weights.shape
    sums = np.zeros((heads, heads))
    for start in range(part * _BLOCK, size, parts * _BLOCK):
        halves = (weights[:, start : start + _BLOCK] * np.float32(1 - SMOOTHING) + floor) * np.float32(0.5)
        for a in range(heads):
            for b in range(a + 1):
                total = np.float32(0)
                for place in range(halves.shape[1]):
                    mixture = halves[a, place] + halves[b, place]
                    total += mixture * _log(mixture)
                sums[a, b] += total
    return sums
