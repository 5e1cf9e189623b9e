import os
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from claimgraph.core.errors import InputError
from claimgraph.readers import worker

READER = """
import os
from claimgraph.readers.builder import text_document

def read(file):
    print("A library's chatter.")
    file.warn("One warning.")
    if file.name == "abort":
        os.abort()
    if file.name == "raise":
        raise KeyError("part")
    yield text_document(f"Read by {os.getpid()}.", id=file.name)
"""


@pytest.fixture
def read(tmp_path, monkeypatch, make_file):
    (tmp_path / "fragile.py").write_text(READER)
    monkeypatch.setattr(sys, "path", [*sys.path, str(tmp_path)])
    monkeypatch.setattr(worker, "_workers", {})
    monkeypatch.chdir(tmp_path)
    return lambda name: worker.read_apart("fragile", make_file(name, "x"))[0].sentences[0].text


def test_a_library_that_aborts_costs_one_file(read, warned):
    first = read("a")
    assert first != f"Read by {os.getpid()}."
    with pytest.raises(InputError, match=r"sources/raise could not be read \(KeyError"):
        read("raise")
    assert read("b") == first
    with pytest.raises(InputError, match="sources/abort made its reader crash"):
        read("abort")
    assert read("c") != first
    assert warned == ["One warning."] * 5


def test_threads_get_their_own_documents(read, make_file):
    with ThreadPoolExecutor(4) as pool:
        found = pool.map(lambda name: worker.read_apart("fragile", make_file(name, "x"))[0].id, "abcdefgh")
    assert "".join(found) == "abcdefgh"


def test_an_interrupted_file_does_not_answer_for_the_next(read, make_file):
    def interrupt(message):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        worker.read_apart("fragile", replace(make_file("a", "x"), warn=interrupt))
    assert worker.read_apart("fragile", make_file("b", "x"))[0].id == "b"
