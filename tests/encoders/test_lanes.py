import random
import subprocess
import sys
import threading

import pytest
import torch

from claimgraph._encoders.lanes import even_parts, in_lanes


@pytest.fixture(autouse=True)
def three_threads():
    before = torch.get_num_threads()
    torch.set_num_threads(3)
    yield
    torch.set_num_threads(before)


def test_each_lane_has_one_thread_and_others_keep_theirs():
    together, later = threading.Barrier(3, timeout=60), []

    def work(item):
        together.wait()
        return item, torch.get_num_threads()

    assert in_lanes(work, "abc") == [("a", 1), ("b", 1), ("c", 1)]
    thread = threading.Thread(target=lambda: later.append(torch.get_num_threads()))
    thread.start()
    thread.join()
    assert [torch.get_num_threads(), *later] == [3, 3]


def test_a_thread_that_outlives_the_main_one_still_gets_its_results():
    program = """
import threading, torch
from claimgraph._encoders.lanes import in_lanes
torch.set_num_threads(2)
def late():
    threading.main_thread().join()
    torch.set_num_threads(2)
    print(in_lanes(abs, [-1, -2]))
threading.Thread(target=late).start()
"""
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "[1, 2]\n"


def test_a_failure_reaches_the_caller():
    with pytest.raises(ZeroDivisionError):
        in_lanes(lambda item: 1 / item, [1, 0, 2])


@pytest.mark.parametrize("seed", range(20))
def test_parts_hold_each_item_once_and_are_even(seed):
    draw = random.Random(seed)
    sizes = [draw.randint(1, 500) for _ in range(draw.randint(1, 60))]
    parts = even_parts(sizes, 400)
    totals = [sum(sizes[position] for position in part) for part in parts]
    assert sorted(position for part in parts for position in part) == list(range(len(sizes)))
    assert len(parts) % 3 == 0 or len(parts) == len(sizes)
    assert max(totals) - max(sizes) <= min(totals) > 0
