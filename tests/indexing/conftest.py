import subprocess
import sys

import pytest

# The command line, stalled after its 500th document until a signal comes.
STALLED = """
import itertools, signal, sys
from claimgraph._cli import main
from claimgraph._stores.embedded import Writer

signal.signal(signal.SIGINT, signal.default_int_handler)
add, count = Writer.add, itertools.count(1)

def add_then_stall(*arguments, **options):
    add(*arguments, **options)
    if next(count) == 500:
        print("writing", flush=True)
        sys.stdin.read()

Writer.add = add_then_stall
main(sys.argv[1:])
"""


@pytest.fixture
def stalled_writer():
    """Starts a command, and returns its process once that is in the middle of a write."""
    children = []

    def start(*arguments):
        pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
        children.append(subprocess.Popen([sys.executable, "-c", STALLED, *map(str, arguments)], text=True, **pipes))
        assert children[-1].stdout.readline() == "writing\n"
        return children[-1]

    yield start
    for child in children:
        child.kill()
        child.communicate()


@pytest.fixture(autouse=True)
def work_in_tmp_path(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
