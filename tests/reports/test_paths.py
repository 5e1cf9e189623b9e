import zipfile
from dataclasses import replace
from pathlib import Path

import pytest
from support import MILL, write_files

from claimgraph import Checker, Index
from claimgraph.cli.options import EvidenceOptions
from claimgraph.reports.claim_review import render_claim_review
from claimgraph.reports.html import render_claim, render_report
from claimgraph.reports.paths import ShortPaths
from claimgraph.reports.table import render_csv


@pytest.fixture
def docs(tmp_path, monkeypatch):
    files = {"old/mill.txt": MILL, "rows.csv": "id,text\n7,The mill is red.\n", "old/empty.txt": "", "a.mp3": "x"}
    docs = write_files(tmp_path / "Private person/docs", files)
    with zipfile.ZipFile(docs / "p.zip", "w") as archive:
        archive.writestr("in/b.txt", "The mill has a wheel.")
        archive.writestr("in/c.txt", "")
    monkeypatch.chdir(write_files(tmp_path / "work", {"here/a.txt": MILL}))
    return docs


def citing(report, checker, **fields):
    claim = replace(report.claims[0], evidence=tuple(replace(own, weight=1.0) for own in checker.search("mill")))
    return replace(report, claims=(claim,), unread=tuple(checker.corpus.unread), **fields)


def sources(report):
    return {item.source for item in report.claims[0].evidence}


@pytest.mark.parametrize("way", ["absolute", "upwards", "index"])
def test_no_export_names_a_folder_above_the_source(report, docs, way):
    named = {"absolute": [docs], "upwards": [Path("../Private person/docs")], "index": []}[way]
    if way == "index":
        with pytest.warns(Warning, match="docs"):
            Index.open("index", create=True).add(docs)
    checker = EvidenceOptions(sources=named, folders=None if named else [Path("index")]).checker()
    model, draft = str(docs.parent / "my-model"), str(docs.parent / "draft.md")
    made_with = {"models": {"verifier": {"name": model}}, "settings": {"verifier": model}}
    report = citing(report, checker, source=draft, made_with=made_with, warnings=(f"{docs}/old/mill.txt is a copy.",))
    report = replace(report, unread=(*report.unread, f"{draft}, page 2 was not read."))
    exports = [render(report, named=named) for render in (render_report, render_claim_review)]
    exports += [render_claim(report.claims[0], named), *render_csv([report], named)]
    assert not any("Private" in export for export in exports)
    short = ShortPaths(named).report(report)
    assert sources(short) == {"old/mill.txt", "rows.csv", "p.zip/in/b.txt"}
    assert (short.source, short.warnings) == ("draft.md", ("old/mill.txt is a copy.",))
    assert not named or {"docs:", "old/empty.txt", "p.zip/in/c.txt"} < {message.split()[0] for message in short.unread}
    assert report.to_dict()["claims"][0]["evidence"][0]["source"].startswith(str(docs))


@pytest.mark.parametrize(
    ("source", "shown"), [("here", "here/a.txt"), (".", "here/a.txt"), ("here/a.txt", "here/a.txt")]
)
def test_a_source_below_the_working_folder_keeps_the_path_that_was_typed(report, docs, source, shown):
    assert sources(ShortPaths([Path(source)]).report(citing(report, Checker.from_sources(source)))) == {shown}


def test_files_of_one_name_are_told_apart(report, docs):
    write_files(docs, {"x/a.txt": "The mill is old.", "y/a.txt": "The mill is new."})
    named = [docs / "x", docs / "y/a.txt"]
    assert sources(ShortPaths(named).report(citing(report, Checker.from_sources(*named)))) == {"x/a.txt", "y/a.txt"}


def test_an_index_from_windows_shows_no_drive(report):
    item = replace(report.claims[0].evidence[0], source=r"C:\Users\Ann\docs\old\mill.md", document="old/mill.md")
    assert ShortPaths().claim(replace(report.claims[0], evidence=(item,))).evidence[0].source == "old/mill.md"


def test_the_error_of_a_row_names_its_file_alone(cli, docs):
    write_files(docs, {"texts.jsonl": '{"text": ""}\n{"text": oops}\n'})
    cli("check", "--texts", docs / "texts.jsonl", "--evidence", MILL, "--csv", "out.csv")
    assert '"texts.jsonl, line 2' in Path("out.csv").read_text()
    assert "Private" not in Path("out.csv").read_text()


def test_a_long_list_of_unread_files_is_folded_but_whole(report):
    page = render_report(replace(report, unread=tuple(f"file{number}.pdf" for number in range(500))))
    assert "490 more" in page
    assert all(f"file{number}.pdf" in page for number in range(500))
