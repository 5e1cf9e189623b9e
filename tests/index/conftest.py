import os
import subprocess
import sys
import uuid

import pytest

from claimgraph import Index

# The command line, stalled after its 500th document until a signal comes.
STALLED = """
import itertools, signal, sys
from claimgraph.cli import main
from claimgraph.index.stores.embedded import Writer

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


@pytest.fixture
def opensearch_url():
    """A new index's URL on the real server. The index is deleted afterwards."""
    if not (server := os.environ.get("CLAIMGRAPH_TEST_OPENSEARCH")):
        pytest.skip("needs `make opensearch` and `make test-opensearch`")
    from opensearchpy import OpenSearch

    name = f"test-{uuid.uuid4().hex}"
    yield f"{server}/{name}"
    OpenSearch(server).indices.delete(index=name, ignore_unavailable=True)


@pytest.fixture(params=["embedded", pytest.param("opensearch", marks=pytest.mark.opensearch)])
def any_index(request):
    if request.param == "embedded":
        return Index.open("index", create=True)
    return Index.opensearch(request.getfixturevalue("opensearch_url"), create=True)


@pytest.fixture(autouse=True)
def work_in_tmp_path(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
