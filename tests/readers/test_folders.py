import os
import subprocess
import sys
from pathlib import Path

import pytest
from readers.saved_files import read_all, save

from claimgraph.core.errors import InputError
from claimgraph.readers.folders import find_files
from claimgraph.readers.formats import read_documents

MILL = "The Venn mill opened in 1902."
IMAGE = b"\x89PNG\r\n\x1a\n\x00\x00\x00\rIHDR\x00\x00\x00\x01\x00\x00\x00\x01\x08\x02"
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="needs links, pipes and names of any bytes")


def names(path):
    warnings = []
    return [name for _, name in find_files(path, warnings.append)], warnings


def test_one_bad_file_does_not_stop_the_folder(tmp_path):
    for number in range(10):
        save(tmp_path, f"note{number}.txt", f"Mill {number} opened in 190{number}.")
    save(tmp_path, "damaged.pdf", b"%PDF-1.7\n\x00\x01\x02 cut short")
    save(tmp_path, "photo.png", IMAGE)
    save(tmp_path, "~$report.docx", b"\x04Ames\x00\x00\x00")
    documents, warnings = read_all(tmp_path)
    assert [document.id for document in documents] == [f"note{number}.txt" for number in range(10)]
    assert len(warnings) == 2
    assert "damaged.pdf" in warnings[0]
    assert "photo.png" in warnings[1]


def test_names_are_sorted_paths_from_the_folder(tmp_path):
    for name in ("b.TXT", "a/z.md", "a/README", "c.csv.gz", "Minutes 3.5.2020"):
        save(tmp_path, name, MILL)
    assert names(tmp_path) == (["Minutes 3.5.2020", "a/README", "a/z.md", "b.TXT", "c.csv.gz"], [])


def test_clutter_is_skipped_silently(tmp_path):
    clutter = [".hidden.txt", ".git/log.txt", "__MACOSX/a.txt", "node_modules/a.md", "env/pyvenv.cfg", "env/a.txt"]
    for name in [*clutter, "wiki/claimgraph-index.json", "wiki/meta.json", "mill.txt"]:
        save(tmp_path, name, MILL)
    assert names(tmp_path) == (["mill.txt"], [])


def test_an_index_given_as_a_folder_is_named(tmp_path):
    save(tmp_path, "claimgraph-index.json", "{}")
    found, [warning] = names(tmp_path)
    assert found == []
    assert "--index" in warning


def test_other_kinds_share_one_warning_and_old_formats_get_a_cure(tmp_path):
    for name in ("a.mp3", "b.psd", "program", "budget.xlsb"):
        save(tmp_path, name, IMAGE)
    found, (old, summary) = names(tmp_path)
    assert found == []
    assert "budget.xlsb" in old and "XLSX" in old
    assert "3 files" in summary


def test_a_file_given_directly_is_always_yielded(tmp_path):
    assert names(save(tmp_path, ".notes.xyz", MILL)) == ([".notes.xyz"], [])


def test_a_missing_path_is_an_error_for_finding_and_a_warning_for_reading(tmp_path):
    with pytest.raises(InputError, match="gone does not exist"):
        names(tmp_path / "gone")
    warnings = []
    assert list(read_documents(tmp_path / "gone", "gone", warnings.append)) == []
    assert "gone does not exist" in warnings[0]


@linux_only
def test_loops_dangling_links_and_pipes_are_survived(tmp_path):
    root = save(tmp_path, "root/a/mill.txt", MILL).parent.parent
    save(tmp_path, "shelf/bridge.txt", MILL)
    (root / "a/up").symlink_to(tmp_path)
    (root / "alias").symlink_to(root / "a")
    (root / "shelf").symlink_to(tmp_path / "shelf")
    (root / "dangling.txt").symlink_to(root / "gone.txt")
    (root / "self.txt").symlink_to(root / "self.txt")
    os.mkfifo(root / "pipe.txt")
    found, warnings = names(root)
    assert found == ["a/mill.txt", "shelf/bridge.txt"]
    assert ["dangling.txt" in warnings[0], "self.txt" in warnings[1]] == [True, True]
    assert "not a regular file" in read_all(root / "pipe.txt")[1][0]


@linux_only
def test_a_name_that_is_not_utf8_can_be_stored(tmp_path):
    save(tmp_path, os.fsdecode(b"caf\xe9.txt"), MILL)
    [document], _ = read_all(tmp_path)
    assert document.id == "caf\\xe9.txt"
    assert document.source.endswith(document.id)


def test_an_unreadable_folder_is_named(tmp_path, monkeypatch):
    save(tmp_path, "locked/a.txt", MILL)
    save(tmp_path, "mill.txt", MILL)
    iterdir = Path.iterdir

    def refuse(folder):
        if folder.name == "locked":
            raise PermissionError(13, "Permission denied")
        return iterdir(folder)

    monkeypatch.setattr(Path, "iterdir", refuse)
    found, [warning] = names(tmp_path)
    assert found == ["mill.txt"]
    assert "locked cannot be opened (Permission denied)" in warning


def test_parsers_are_not_imported_until_needed():
    script = "import sys, claimgraph.readers.formats, claimgraph.readers.claims; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    assert not {"trafilatura", "pypdfium2", "lxml", "mwparserfromhell", "charset_normalizer", "torch"} & set(loaded)


@pytest.mark.parametrize("name", ["a.pdf", "a.docx"])
def test_an_empty_document_is_named(tmp_path, name):
    documents, (warning,) = read_all(save(tmp_path, name, b""))
    assert documents == []
    assert f"{name} is empty" in warning
