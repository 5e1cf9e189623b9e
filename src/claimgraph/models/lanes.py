"""Runs a model on several cores, each with sequences of its own.

That is faster than splitting every product between the cores, which then wait for each other. It also makes sums add
up in one order, however many cores there are.
"""

import math
import os
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextvars import copy_context
from functools import cache
from heapq import heapreplace
from itertools import chain
from typing import TypeVar

import torch

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")

_PARTS_A_LANE = 2
_SMALLEST_PART = 2

_lane = threading.local()


def in_lanes(work: Callable[[_Item], _Result], items: Sequence[_Item]) -> list[_Result]:
    """Each item's result, on as many lanes as torch has threads.

    Work in a lane may call this too. It then stays in its lane, and stops early once nobody waits for it.
    """
    lanes = torch.get_num_threads()
    if lanes == 1 or not threading.main_thread().is_alive():  # A pool takes no work once Python begins to exit.
        return [_unless_over(work, item) for item in items]
    over, context = threading.Event(), copy_context()

    @torch.inference_mode()
    def in_lane(item: _Item) -> _Result:
        _lane.over = over
        return context.copy().run(work, item)

    try:
        return list(_pool(lanes, os.getpid()).map(in_lane, items))
    finally:
        over.set()


def even_parts(sizes: Sequence[int], budget: int) -> list[list[int]]:
    """Positions in `sizes`, in parts of about `budget` or less that let the lanes end together."""
    lanes = torch.get_num_threads()
    count = min(len(sizes), lanes * math.ceil(sum(sizes) / budget / lanes))
    parts: list[tuple[int, list[int]]] = [(0, []) for _ in range(count)]
    for position in sorted(range(len(sizes)), key=lambda position: -sizes[position]):
        size, part = parts[0]
        heapreplace(parts, (size + sizes[position], [*part, position]))
    return [part for _, part in sorted(parts, reverse=True)]


def in_parts(work: Callable[[Sequence[_Item]], list[_Result]], items: Sequence[_Item]) -> list[_Result]:
    """Each lane takes items of its own. Where a model leaves Python free, one prepares while another reads."""
    parts = shrinking_parts(items)
    return list(chain(*in_lanes(work, parts))) if len(parts) > 1 else work(items)


def shrinking_parts(items: Sequence[_Item]) -> list[Sequence[_Item]]:
    """The items in order, for work of unknown length. Large parts are efficient; small ones let lanes end together.

    Too few items for that stay in one part.
    """
    lanes = torch.get_num_threads()
    if lanes == 1 or len(items) < _PARTS_A_LANE * _SMALLEST_PART * lanes:
        return [items]
    parts = []
    while items:
        size = max(_SMALLEST_PART, len(items) // (_PARTS_A_LANE * lanes))
        parts.append(items[:size])
        items = items[size:]
    return parts


def _unless_over(work: Callable[[_Item], _Result], item: _Item) -> _Result:
    if hasattr(_lane, "over") and _lane.over.is_set():
        raise CancelledError
    return work(item)


@cache
def _pool(lanes: int, process: int) -> ThreadPoolExecutor:
    """A forked process has none of its parent's threads, and so needs a pool of its own."""
    started = threading.Barrier(lanes)

    def start(_: int) -> None:
        torch.get_num_threads()  # Or the thread's first operation would set the number back.
        torch.set_num_threads(1)
        started.wait()

    pool = ThreadPoolExecutor(lanes, "claimgraph-lane")
    try:
        list(pool.map(start, range(lanes)))
    finally:
        started.abort()  # After Ctrl-C, no thread may be left waiting.
        torch.set_num_threads(lanes)  # Threads that start later take the number that was set last.
    return pool
