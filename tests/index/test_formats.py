"""An index of each released format must open whole. The folders beside this file are never regenerated."""

import shutil
from pathlib import Path

from support import write_rows

from claimgraph import Checker, Index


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

    assert index.add(write_rows(tmp_path / "new.jsonl", [{"id": "a-1_x", "text": "Ada Bell swam."}])).replaced == 1
    assert checker.search("Brandt") == []
