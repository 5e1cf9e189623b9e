"""How many cores this process may really use."""

import math
import os
from pathlib import Path


def usable_cores(cgroup: Path = Path("/sys/fs/cgroup"), membership: Path = Path("/proc/self/cgroup")) -> int:
    """The cores that the process may run on, or its container's CPU quota if that is smaller."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    own = next((line[4:] for line in _words(membership) if line.startswith("0::/")), "")
    limits = [_words(cgroup / group / "cpu.max") for group in (Path(own), *Path(own).parents)]
    limits.append(_words(cgroup / "cpu/cpu.cfs_quota_us") + _words(cgroup / "cpu/cpu.cfs_period_us"))
    for limit in limits:
        if len(limit) == 2 and all(value.isdecimal() and int(value) for value in limit):
            cores = min(cores, math.ceil(int(limit[0]) / int(limit[1])))
    return cores


def _words(path: Path) -> list[str]:
    try:
        return path.read_text().split()
    except OSError:
        return []
