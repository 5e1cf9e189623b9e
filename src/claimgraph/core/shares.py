"""Shares and their differences, with 95% intervals that hold for small counts too."""

import math
from typing import NamedTuple

_Z = 1.96


class Estimate(NamedTuple):
    value: float
    low: float
    high: float


def share(hits: int, total: int) -> Estimate:
    """With Wilson's interval. Of nothing, it is 0 and could be anything."""
    if not total:
        return Estimate(0.0, 0.0, 1.0)
    middle = (hits + _Z**2 / 2) / (total + _Z**2)
    reach = _Z * math.sqrt(hits * (total - hits) / total + _Z**2 / 4) / (total + _Z**2)
    return Estimate(hits / total, max(0.0, middle - reach), min(1.0, middle + reach))


def paired_difference(gained: int, lost: int, pairs: int) -> Estimate:
    """How a share changes within pairs. The interval adds one pair of each kind of change (Bonett and Price 2012)."""
    up, down = (gained + 1) / (pairs + 2), (lost + 1) / (pairs + 2)
    reach = _Z * math.sqrt((up + down - (up - down) ** 2) / (pairs + 2))
    return Estimate((gained - lost) / pairs, max(-1.0, up - down - reach), min(1.0, up - down + reach))
