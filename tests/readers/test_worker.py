import os
import sys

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
