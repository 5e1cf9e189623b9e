"""An index of each released format must open whole. The folders beside this file are never regenerated."""

import shutil
from pathlib import Path

import pytest
from support import write_rows

from claimgraph import Checker, Index, InputError
from claimgraph.index.stores.opensearch.server import Server


@pytest.fixture
def mixed():
    """A PDF, a table, rows with ids and a zip, added by 0.2.0 from /tmp/venn."""
    return Index.open(shutil.copytree(Path(__file__).parent / "format_1_mixed", "mixed"))


def contents(folder):
    return {path.name: path.read_bytes() for path in Path(folder).iterdir() if path.suffix != ".lock"}


def test_an_index_of_format_1_is_searched_and_changed(tmp_path):
    index = Index.open(shutil.copytree(Path(__file__).parent / "format_1", tmp_path / "index"))
    checker = Checker.from_index(index)
    found = checker.search("Venn mill closing")[0]
    assert len(index) == 2
    assert (found.document, found.title, found.source, found.location) == (
        "mill.md",
        "Venn mill",
        "sources/mill.md",
        "History",
    )
    assert (found.sentence, found.text, found.start, found.end) == (1, "It closed in 1950.", 30, 48)
    assert [hit.passage.document for hit in index.store.search(["zoe"], 5, required=["4960"], title="brandt zoe")] == [
        "a-1_x"
    ]

    rows = write_rows(tmp_path / "new.jsonl", [{"id": "a-1_x", "text": "Ada Bell swam."}])
    assert index.add(rows, replace=True).replaced == 1
    assert checker.search("Brandt") == []


def test_format_1_gives_pages_and_rows_and_stays_as_it_is(mixed):
    checker = Checker.from_index(mixed)
    weir, town = checker.search("weir rebuilt")[0], checker.search("Orwell people")[0]
    assert (weir.text, weir.location, weir.page) == ("The weir was rebuilt in 1931.", "page 2", 2)
    assert (town.page, "520" in town.text) == (None, True)
    with pytest.raises(InputError):
        mixed.remove("gone.txt")
    assert (mixed.info()["format"], len(mixed)) == (1, 6)
    assert contents("mixed") == contents(Path(__file__).parent / "format_1_mixed")


@pytest.mark.models
def test_format_1_gives_verdicts(mixed):
    claims = ["The weir was rebuilt in 1931.", "The Venn mill opened in 1850."]
    assert [verdict.label for verdict in Checker.from_index(mixed).verify_many(claims)] == ["SUPPORTS", "REFUTES"]


def test_the_format_rises_before_a_write_that_is_killed(mixed, stalled_writer):
    before = mixed.store.passages()
    child = stalled_writer("index", "add", "mixed", write_rows(Path("new.jsonl"), [{"text": "It fell."}] * 600))
    child.kill()
    child.wait()
    index = Index.open("mixed")
    assert (index.info()["format"], index.store.passages()) == (2, before)
    assert (index.remove("/tmp/venn/rows.csv"), index.remove("p.zip"), index.add("new.jsonl").added) == (2, 2, 600)
    assert Checker.from_index(index).search("weir")[0].page == 2


@pytest.mark.opensearch
def test_format_1_on_a_server_opens_and_rises_with_a_write(opensearch_url):
    Index.opensearch(opensearch_url, create=True).add(write_rows(Path("old.jsonl"), [{"text": "The barge sank."}]))
    server = Server(opensearch_url)
    with server.asking() as client:
        client.indices.put_mapping(index=server.index, body={"_meta": {"claimgraph": {"format": 1}}})
    index = Index.opensearch(opensearch_url)
    assert (len(Checker.from_index(index).search("barge")), index.info()["format"]) == (1, 1)
    index.add(write_rows(Path("new.jsonl"), [{"text": "The ferry floats."}]))
    assert (len(index), index.info()["format"]) == (2, 2)
