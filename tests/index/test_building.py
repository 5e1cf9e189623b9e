"""`index build`"""

import bz2
import json
from pathlib import Path

import pytest
from support import mill_pages_and_claims, write_rows

from claimgraph import Index
from claimgraph.index import building
from claimgraph.index.stores.embedded import Writer


@pytest.fixture
def corpus(monkeypatch):
    monkeypatch.setattr(building, "_COMMIT_PASSAGES", 40)
    monkeypatch.setattr(building, "_PIECE_PAGES", 7)
    texts = [f"The '''[[river]] {n}''' is {n} km long." if n % 9 else "{{stub}}" for n in range(120)]
    pages = [
        f"<page><title>R{n}</title><revision><text>{text}</text></revision></page>" for n, text in enumerate(texts)
    ]
    Path("corpus").mkdir()
    Path("corpus/a.xml.bz2").write_bytes(bz2.compress(f"<mediawiki>{''.join(pages)}</mediawiki>".encode()))
    write_rows(Path("corpus/b.jsonl"), mill_pages_and_claims(70)[0])
    return "corpus"


def held(folder):
    return sorted(Index.open(folder).store.passages(), key=lambda passage: passage.document)


def build(cli, *paths):
    return cli("index", "build", "built", *paths, "--workers", 2, "--json")


def interrupt_at(patch, owner, name, count):
    real, calls = getattr(owner, name), iter(range(1, count + 1))

    def call(*arguments):
        real(*arguments)
        if next(calls) == count:
            raise KeyboardInterrupt

    patch.setattr(owner, name, call)


def test_a_build_that_is_stopped_again_and_again_holds_what_add_would(cli, corpus):
    cli("index", "add", "added", corpus)
    sizes = []
    for stop in [(Writer, "put", 60), (building, "write_atomically", 2), (Writer, "put", 85)]:
        with pytest.MonkeyPatch.context() as patch:
            interrupt_at(patch, *stop)
            assert build(cli, corpus).code == 130
        sizes.append(len(Index.open("built")))
    assert 0 < sizes[0] < sizes[1] < 106 < sizes[2] < 176
    assert build(cli, corpus).rows == build(cli, corpus).rows == [{"documents": 176}]
    assert held("built") == held("added")


def test_other_files_or_other_documents_are_refused(cli, corpus):
    build(cli, "corpus/b.jsonl")
    assert "Name a new folder" in build(cli, corpus).err
    Index.open("built").remove("Mill_3")
    assert build(cli, "corpus/b.jsonl").code == 2
    assert len(Index.open("built")) == 69


def test_a_dump_that_is_cut_short_keeps_its_pages_and_says_so(cli, corpus):
    Path("cut.xml").write_bytes(bz2.decompress(Path("corpus/a.xml.bz2").read_bytes())[:-30])
    run = build(cli, "cut.xml")
    assert "cut short" in run.err
    assert run.rows == [{"documents": 105}]


@pytest.mark.parametrize(("stop", "code"), [(60, 0), (170, 2)])
def test_a_build_by_older_readers_resumes_only_in_a_dump(cli, corpus, stop, code):
    with pytest.MonkeyPatch.context() as patch:
        interrupt_at(patch, Writer, "put", stop)
        build(cli, corpus)
    noted = json.loads((marks := Path("built/claimgraph-build.json")).read_text())
    del noted["readers"]
    marks.write_text(json.dumps(noted))
    Path("built/claimgraph-index.json").write_text('{"format": 1}')
    run, info = build(cli, corpus), Index.open("built").info()
    assert (run.code, "Finish it with that one" in run.err) == (code, bool(code))
    assert (info["format"], info["documents"] == 176) == ((1, False) if code else (2, True))
