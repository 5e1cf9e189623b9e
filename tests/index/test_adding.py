import os
import zipfile
from pathlib import Path

import pytest
from support import MILL, write_files, write_rows

from claimgraph import Checker, Index, InputError, SourceWarning

pytestmark = pytest.mark.filterwarnings("error::claimgraph.SourceWarning")
HERE = Path()


@pytest.fixture
def index(any_index):
    return any_index


def reopened(index):
    return Index.open(index.path) if isinstance(index.path, Path) else Index.opensearch(index.path)


def held(index):
    passages = reopened(index).store.passages()
    return sorted((passage.document, passage.sentences[0].text) for passage in passages)


def write_zip(path, members):
    Path(path).parent.mkdir(exist_ok=True)
    with zipfile.ZipFile(path, "w") as archive:
        for name, text in members.items():
            archive.writestr(name, text)
    return path


@pytest.mark.parametrize("id", ["a-1_x", "A b:(c)*", "Zoë/東京", "x" * 500])
def test_an_id_is_added_replaced_and_removed(index, id):
    index.add(write_rows(Path("old.jsonl"), [{"id": id, "text": "It is old."}, {"id": "a", "text": "It stays."}]))
    update = index.add(write_rows(Path("new.jsonl"), [{"id": id, "text": "It is new."}]), replace=True)
    assert (update.added, update.replaced) == (1, 1)
    assert held(index) == sorted([(id, "It is new."), ("a", "It stays.")])
    assert index.remove(id, id) == 1
    assert held(index) == [("a", "It stays.")]


def test_an_unknown_id_removes_nothing(index):
    index.add(write_files(Path("docs"), {"a.txt": MILL}))
    with pytest.raises(InputError, match=r"no document 'b\.txt'"):
        index.remove("a.txt", "b.txt")
    assert len(reopened(index)) == 1


def test_a_shorter_file_leaves_none_of_its_old_passages(index):
    index.add(write_files(Path("docs"), {"a.txt": "The wheel turned all day. " * 500}))
    assert index.info()["passages"] > 1
    index.add(write_files(Path("docs"), {"a.txt": "The wheel stopped."}))
    assert held(index) == [("a.txt", "The wheel stopped.")]


@pytest.mark.parametrize(("row", "id"), [({}, "rows.jsonl#1"), ({"id": "own"}, "own")])
def test_rows_without_ids_are_replaced_together(index, row, id):
    index.add(write_rows(Path("rows.jsonl"), [{"text": "One fell."}, {"text": "Two fell."}]))
    index.add(write_rows(Path("rows.jsonl"), [{**row, "text": "Three fell."}]))
    assert held(index) == [(id, "Three fell.")]


def test_a_row_that_has_left_its_file_is_gone(index):
    index.add(write_files(Path("docs"), {"a.csv": "id,text\n1,One fell.\n2,Two fell.\n"}))
    update = index.add(write_files(Path("docs"), {"a.csv": "id,text\n2,Two fell.\n"}))
    assert (update.replaced, held(index)) == (2, [("2", "Two fell.")])


@pytest.mark.parametrize("content", [b"", b"%PDF-1.7 cut", b"\x00\x01\x02\xff" * 50])
def test_a_file_that_became_unreadable_keeps_its_document(index, content):
    index.add(write_files(Path("docs"), {"a.txt": "It is whole."}))
    Path("docs/a.txt").write_bytes(content)
    with pytest.warns(SourceWarning, match=r"a\.txt") as caught:
        assert index.add("docs").added == 0
    assert "keeps the older documents" in str(caught[-1].message)
    assert held(index) == [("a.txt", "It is whole.")]


def test_a_file_added_from_another_folder_replaces_itself(index):
    index.add(write_files(Path("docs"), {"1902/a.txt": "It is old."}))
    write_files(Path("docs"), {"1902/a.txt": "It is new."})
    index.add("docs/1902/a.txt")
    assert held(index) == [("a.txt", "It is new.")]
    index.add("docs")
    assert held(index) == [("1902/a.txt", "It is new.")]


def test_files_of_one_call_with_the_same_id_are_both_kept(index):
    write_files(HERE, {"x/a.txt": "It is x.", "y/a.txt": "It is y."})
    for folders in ("xy", "yx"):
        with pytest.warns(SourceWarning, match="the same id"):
            index.add(*folders)
        assert held(index) == [("a.txt", "It is x."), ("a.txt", "It is y.")]
    index.add(write_files(Path("x"), {"a.txt": "It is new."}))
    assert held(index) == [("a.txt", "It is new."), ("a.txt", "It is y.")]
    assert index.remove("a.txt") == 2


@pytest.mark.parametrize("name", ["a.txt", "a.jsonl", "a.zip", "a.csv"])
def test_another_file_with_the_same_ids_replaces_only_on_request(index, name):
    for folder in "xy":
        write_files(Path(folder), {"a.txt": f"It is {folder}.", "a.csv": f"id,text\n1,It is {folder}.\n"})
        write_rows(Path(folder, "a.jsonl"), [{"text": f"It is {folder}."}] * 2)
        write_zip(f"{folder}/a.zip", dict.fromkeys(["b.txt", "c.txt"], f"It is {folder}."))
    index.add(f"x/{name}")
    with pytest.warns(SourceWarning, match="All are kept.*--replace") as caught:
        assert index.add(f"y/{name}").replaced == 0
    assert len(caught) == 1
    index.add(f"x/{name}")
    assert {text for _, text in held(index)} == {"It is x.", "It is y."}
    index.add(f"y/{name}", replace=True)
    assert {text for _, text in held(index)} == {"It is y."}


def test_replacing_spares_the_documents_of_the_same_call(index):
    index.add(write_files(Path("x"), {"a.txt": "It is old."}))
    write_files(HERE, {"x/a.txt": "It is x.", "y/a.txt": "It is y."})
    for folders in ("xy", "yx"):
        with pytest.warns(SourceWarning, match="the same id"):
            index.add(*folders, replace=True)
        assert held(index) == [("a.txt", "It is x."), ("a.txt", "It is y.")]


def test_a_file_reached_through_a_link_replaces_itself(index):
    index.add(write_files(Path("docs"), {"a.txt": "It is old."}))
    Path("link").symlink_to("docs")
    index.add(write_files(Path("link"), {"a.txt": "It is new."}))
    assert held(index) == [("a.txt", "It is new.")]


def test_a_moved_folder_is_removed_by_its_old_path(index):
    index.add(write_files(Path("docs"), {"a.txt": "It is a.", "sub/b.csv": "id,text\n1,It is b.\n2,It is c.\n"}))
    Path("docs").rename("docs-2")
    with pytest.warns(SourceWarning, match="after a move"):
        index.add("docs-2")
    assert (index.remove("docs"), len(index)) == (3, 3)
    for unknown in ("docs", "", "doc", Path("a.txt")):
        with pytest.raises(InputError, match="no document"):
            index.remove(unknown)
    assert index.remove("docs-2/sub/b.csv") == 2
    assert held(index) == [("a.txt", "It is a.")]


def test_the_command_replaces_on_request(cli):
    write_files(HERE, {"x/a.txt": "It is x.", "y/a.txt": "It is y."})
    counts = [cli("index", "add", "i", *more, "--json").rows[0]["documents"] for more in ("x", "y", ["y", "--replace"])]
    assert counts == [1, 2, 1]


def test_zip_members_are_replaced_together_and_removed_singly_or_together(index):
    index.add(write_zip("p.zip", dict.fromkeys(["a.txt", "b.txt", "c.txt", "d.txt"], "It is old.")))
    index.add(write_zip("p.zip", dict.fromkeys(["a.txt", "b.txt", "c.txt"], "It is new.")))
    assert index.remove("p.zip/a.txt") == 1
    assert held(index) == [("p.zip/b.txt", "It is new."), ("p.zip/c.txt", "It is new.")]
    assert index.remove("p.zip") == 2


def test_relative_paths_hold_from_another_folder(tmp_path, monkeypatch):
    index = Index.open("index", create=True)
    index.add(write_files(Path("docs"), {"a.txt": MILL}))
    monkeypatch.chdir("docs")
    index = Index.open("../index")
    assert index.add("../docs/a.txt").replaced == 1
    (found,) = Checker.from_index(index).search("employed")
    assert found.source == str(tmp_path / "docs/a.txt")
    assert MILL[found.start : found.end] == "It employed 40 people."


def test_a_name_that_is_not_utf8_is_added_and_removed(index):
    name = os.fsdecode(b"caf\xe9.txt")
    try:
        write_files(Path("docs"), {name: MILL})
    except OSError:
        pytest.skip("This file system takes only UTF-8 names.")
    index.add("docs")
    assert index.remove(name) == 1


def test_a_missing_path_adds_nothing(index):
    with pytest.raises(InputError, match="gone does not exist"):
        index.add(write_files(Path("docs"), {"a.txt": MILL}), "gone")
    assert len(index) == 0


def test_a_page_deep_in_a_long_document_is_found(index):
    pages = [f"Bed {number} of the garden was dug over in spring and sown with beans. " * 10 for number in range(400)]
    pages[300] += MILL
    text = "\n\n".join(pages)
    index.add(write_files(Path("docs"), {"report.txt": text}))
    best = Checker.from_index(index).search("When was the Venn mill opened?")[0]
    assert text[best.start : best.end] == "The Venn mill opened in 1902."
    assert len(index) == 1


def test_a_checker_sees_what_is_added_through_its_index(index):
    checker = Checker.from_index(index)
    assert checker.search("mill") == []
    index.add(write_files(Path("docs"), {"a.txt": MILL}))
    assert checker.search("mill")[0].document == "a.txt"


def test_the_same_files_give_the_same_results_when_scores_tie():
    rows = write_rows(Path("rows.jsonl"), [{"id": number, "text": "The barge sank."} for number in range(500)])
    results = set()
    for name in "abc":
        Index.open(name, create=True).add(rows)
        results.add(tuple(Checker.from_index(Index.open(name)).search("barge")))
    assert len(results) == 1


@pytest.mark.parametrize("other", [{"b.txt": ""}, {"a.txt": "It has the same id."}])
def test_a_warning_made_an_error_adds_nothing(index, other):
    with pytest.raises(SourceWarning):
        index.add(write_files(Path("x"), {"a.txt": MILL}), write_files(Path("y"), other))
    assert held(index) == []
