import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from support import MILL, write_files, write_rows

from claimgraph.index import cache

CLAIM = "The Venn mill opened in 1902."


@pytest.fixture(autouse=True)
def docs(work_in_tmp_path):
    return write_files(Path("docs"), {"mill.txt": MILL, "bees.txt": "Bees make honey."})


@pytest.fixture
def found(cli):
    def search(query, *options):
        run = cli("search", query, "--source", "docs", "--json", *options)
        assert run.code == 0, run.err
        return [row["text"] for row in run.rows]

    return search


@pytest.fixture
def reads(monkeypatch):
    names, read = [], cache.read_documents

    def noting(path, name, *arguments, **options):
        names.append(name)
        return read(path, name, *arguments, **options)

    monkeypatch.setattr(cache, "read_documents", noting)
    return names


def test_only_changed_files_are_read_again(docs, found, reads):
    assert found("honey") == found("honey") == ["Bees make honey."]
    assert reads == ["bees.txt", "mill.txt"]
    before = (docs / "bees.txt").stat()
    write_files(docs, {"bees.txt": "Bees hide honey.", "new.txt": "It is new."})
    os.utime(docs / "bees.txt", ns=(before.st_atime_ns, before.st_mtime_ns))
    assert found("honey") == ["Bees hide honey."]
    assert reads[2:] == ["bees.txt", "new.txt"]


@pytest.mark.parametrize("spoil", [Path.unlink, lambda path: path.write_bytes(b"%PDF-1.7 cut")])
def test_a_deleted_or_damaged_file_is_forgotten(docs, found, spoil):
    assert found("employed")
    spoil(docs / "mill.txt")
    assert found("employed") == []


@pytest.mark.models
def test_a_deleted_file_no_longer_supports_a_claim(docs, cli):
    assert cli("verify", CLAIM, "--source", docs, "--json").rows[0]["label"] == "SUPPORTS"
    (docs / "mill.txt").unlink()
    assert cli("verify", CLAIM, "--source", docs, "--json").rows[0]["label"] == "NOT ENOUGH INFO"


def test_warnings_repeat_on_a_cached_run(docs, cli):
    write_files(docs, {"cut.pdf": "%PDF-1.7 cut", "photo.png": "x"})
    first, second = (cli("search", "mill", "--source", docs) for _ in range(2))
    assert first == second
    assert "cut.pdf" in second.err
    assert "photo.png" in second.err


def test_another_encoding_reads_the_files_again(docs, found):
    (docs / "town.txt").write_bytes("The town is Łódź.".encode("cp1250"))
    assert found("town", "--encoding", "cp1252") != found("town", "--encoding", "cp1250") == ["The town is Łódź."]


def test_parallel_runs_share_the_cache(found, reads):
    command = [sys.executable, "-m", "claimgraph", "search", "honey", "--source", "docs", "--json"]
    children = [subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT) for _ in range(3)]
    assert [json.loads(child.communicate()[0])["text"] for child in children] == ["Bees make honey."] * 3
    assert found("honey") == ["Bees make honey."]
    assert reads == []


def test_a_kill_midway_loses_nothing(docs, found, stalled_writer):
    found("honey")
    (docs / "bees.txt").unlink()
    write_rows(docs / "rows.jsonl", [{"text": f"Barge {number} sank."} for number in range(600)])
    child = stalled_writer("search", "barge", "--source", docs)
    child.kill()
    child.wait()
    assert len(found("barge", "-k", 2000)) == 600
    assert found("honey") == []
    assert found("employed") == ["It employed 40 people."]


@pytest.mark.parametrize(
    ("pattern", "content"),
    [
        ("*manifest.json", "{"),
        ("*manifest.json", "[]"),
        ("*manifest.json", '{"files": 3}'),
        ("*manifest.json", None),
        ("meta.json", ""),
        ("meta.json", None),
        ("claimgraph-index.json", None),
        ("*.store", None),
        ("*.term", "x"),
    ],
)
def test_a_damaged_cache_heals(private_cache, cli, found, pattern, content):
    found("honey")
    paths = list(private_cache.rglob(pattern))
    for path in paths:
        path.unlink()
        if content is not None:
            path.write_text(content)
    assert paths
    assert cli("cache", "info").code == 0
    assert found("honey") == ["Bees make honey."]


def test_damage_that_only_a_search_finds_names_the_cure(private_cache, cli, found):
    found("honey")
    for path in private_cache.rglob("*.store"):
        path.write_bytes(b"\xff" * 20 + path.read_bytes()[20:])
    run = cli("search", "honey", "--source", "docs")
    assert (run.code, "claimgraph cache clear" in run.err) == (2, True)
    cli("cache", "clear")
    assert found("honey")


def test_an_unwritable_cache_is_done_without(cli, monkeypatch):
    monkeypatch.setenv("CLAIMGRAPH_CACHE", "docs/mill.txt")
    run = cli("search", "honey", "--source", "docs", "--json")
    assert (run.code, len(run.rows), "CLAIMGRAPH_CACHE" in run.err) == (0, 1, True)


def test_a_cached_index_that_cannot_be_written_is_done_without(docs, found):
    with cache.source_store(docs, cache.Listener()).write():
        write_files(docs, {"bees.txt": "Bees hide honey."})
        assert found("honey") == ["Bees hide honey."]


def test_a_cache_inside_the_source_is_not_evidence(cli, monkeypatch):
    monkeypatch.setenv("CLAIMGRAPH_CACHE", "docs/cache")
    for _ in range(2):
        run = cli("search", "stamp format", "--source", "docs")
        assert (run.out, "Warning" in run.err) == ("", False)


def test_info_shows_the_cache_and_clear_empties_only_that(docs, private_cache, cli, found):
    assert cli("cache", "info", "--json").rows[0]["sources"] == []
    found("honey")
    (source,) = cli("cache", "info", "--json").rows[0]["sources"]
    assert (source["source"], source["files"]) == (str(docs.absolute()), 2)
    assert (private_cache / "sources").stat().st_mode & 0o077 == 0
    write_files(private_cache, {"sources/mine/a.txt": "It is mine."})
    assert cli("cache", "clear").out == "Cleared 1 cached source(s).\n"
    assert [path.name for path in private_cache.rglob("*") if path.is_file() and path.stat().st_size] == ["a.txt"]


def test_a_shell_redirection_into_the_source_is_not_read(docs):
    command = [sys.executable, "-m", "claimgraph", "search", "honey", "--source", "docs"]
    with (docs / "out.txt").open("w") as out:
        run = subprocess.run(command, stdout=out, stderr=subprocess.PIPE)
    assert (run.returncode, run.stderr) == (0, b"")


@pytest.mark.models
def test_claims_and_verdicts_inside_a_source_are_not_evidence(docs, cli):
    write_files(docs, {"claims.txt": "The Orwell bridge opened in 1982."})
    (docs / "link.txt").symlink_to("claims.txt")
    for name in ("first.jsonl", "first.jsonl", "second.jsonl"):
        run = cli("verify", "--claims", docs / "claims.txt", "--source", docs, "--output", docs / name, "--overwrite")
        verdict = json.loads((docs / name).read_text())
        assert verdict["label"] == "NOT ENOUGH INFO"
        assert {item["document"] for item in verdict["evidence"]} <= {"mill.txt", "bees.txt"}
    assert "first.jsonl holds claimgraph's own verdicts" in run.err
