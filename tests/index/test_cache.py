import json
import os
import shutil
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest
from support import MILL, write_files, write_rows

from claimgraph import Index
from claimgraph.cli.options import EvidenceOptions
from claimgraph.index import adding, cache
from claimgraph.index.stores.without import without_file
from claimgraph.readers.builder import text_document

CLAIM = "The Venn mill opened in 1902."
SECRET = "Qzxjv Wkfpy"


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
    names, read = [], adding.read_documents

    def noting(path, name, *arguments, **options):
        names.append(name)
        return read(path, name, *arguments, **options)

    monkeypatch.setattr(adding, "read_documents", noting)
    return names


def is_on_disk(folder):
    """Compression leaves words alone whose letters occur nowhere else. The search terms are in lower case."""
    contents = [path.read_bytes().lower() for path in Path(folder).rglob("*") if path.is_file()]
    return any(word in content for content in contents for word in SECRET.lower().encode().split())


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
    write_files(docs, {"cut.pdf": "%PDF-1.7 cut", "sound.mp3": "x"})
    first, second = (cli("search", "mill", "--source", docs) for _ in range(2))
    assert first == second
    assert "cut.pdf" in second.err
    assert "sound.mp3" in second.err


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


@pytest.mark.parametrize("spoil", [Path.unlink, lambda path: path.write_text("It is new.")])
def test_old_text_leaves_the_disk_and_nothing_else_is_read_again(docs, private_cache, found, reads, spoil):
    write_files(docs, {"secret.txt": SECRET})
    before = found("mill honey")
    assert is_on_disk(private_cache)
    spoil(docs / "secret.txt")
    assert sorted(found("mill honey")) == sorted(before)
    assert not is_on_disk(private_cache)
    assert set(reads[3:]) <= {"secret.txt"}


@pytest.mark.parametrize("cached", ["docs", "docs/sub", "docs/sub/secret.txt"])
@pytest.mark.parametrize("checked", ["docs", "docs/sub"])
@pytest.mark.parametrize("delete", [lambda: shutil.rmtree("docs/sub"), lambda: Path("docs/sub/secret.txt").unlink()])
def test_old_text_leaves_every_source_that_held_it(docs, private_cache, cli, cached, checked, delete):
    write_files(docs, {"sub/secret.txt": SECRET, "sub/other.txt": MILL})
    cli("search", "mill", "--source", cached)
    assert is_on_disk(private_cache)
    delete()
    cli("search", "mill", "--source", checked)
    assert not is_on_disk(private_cache)


def test_a_source_on_an_unplugged_drive_stays_cached(private_cache, cli, found):
    cli("search", "mill", "--source", write_files(Path("drive"), {"secret.txt": SECRET}))
    (manifest,) = private_cache.rglob(".manifest.json")
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | {"device": -1}))
    shutil.rmtree("drive")
    found("honey")
    assert is_on_disk(private_cache)


def test_text_that_is_removed_from_an_index_leaves_its_files(docs):
    index = Index.open("index", create=True)
    index.add(
        write_rows(docs / "rows.jsonl", [{"id": "x", "text": SECRET}, {"text": "It fell."}, {"text": MILL}]), docs
    )
    kept = {passage for passage in index.store.passages() if passage.document != "x"}
    assert is_on_disk("index")
    assert index.remove("x") == 1
    assert not is_on_disk("index")
    assert sorted(index.store.passages(), key=repr) == sorted(kept, key=repr)
    assert index.remove("rows.jsonl") == 2


def test_a_file_that_reaches_into_two_segments_is_moved_whole(docs):
    index = Index.open("index", create=True)
    for batch in (["a", "b"], ["b", "c"], ["d"]):
        with index.store.write() as writer:
            for file in batch:
                writer.add(text_document(SECRET if file == "a" else MILL, id=file), file=file)
    before = set(Path("index").glob("*.store"))
    index.remove("a")
    assert sorted(passage.document for passage in index.store.passages()) == list("bbcd")
    assert not is_on_disk("index")
    assert len(before & set(Path("index").glob("*.store"))) == 1


def test_what_was_read_before_a_stop_is_not_read_again(docs, cli, found, reads, monkeypatch):
    def stop_at_the_mill(done, total):
        if done == 1:
            raise KeyboardInterrupt

    monkeypatch.setattr(cache, "_COMMIT_SECONDS", -1)
    with pytest.raises(KeyboardInterrupt):
        cache.source_store(docs, cache.Listener(on_file=stop_at_the_mill))
    assert found("honey") == ["Bees make honey."]
    assert reads == ["bees.txt", "mill.txt"]


def test_installing_ocr_reads_the_files_again(found, reads, monkeypatch):
    for spec in (None, None, object()):
        monkeypatch.setattr(adding, "find_spec", lambda name, spec=spec: spec)
        found("honey")
    assert reads == ["bees.txt", "mill.txt"] * 2


def test_a_drive_without_inode_numbers_keeps_its_files_apart(docs, monkeypatch):
    def stat(path, real=Path.stat, **options):
        status = real(path, **options)
        return SimpleNamespace(**{name: getattr(status, name) for name in dir(status) if "st_" in name} | {"st_ino": 0})

    monkeypatch.setattr(Path, "stat", stat)
    write_files(docs, {"draft.txt": "Bees make wax."})
    left_out = cache.source_store(docs, cache.Listener(), leave_out=[Path("docs/../docs/draft.txt")])
    assert {passage.document for passage in left_out.passages()} == {"bees.txt", "mill.txt"}
    (hidden,) = without_file([cache.source_store(docs, cache.Listener())], docs / "draft.txt")
    assert {passage.document for passage in hidden.passages()} == {"bees.txt", "mill.txt"}


def test_many_bad_files_give_a_few_warnings_and_are_all_in_the_report(docs, cli, monkeypatch):
    write_files(docs, {f"bad{number}.txt": "" for number in range(300)})
    for _ in range(2):
        lines = cli("search", "honey", "--source", docs).err.splitlines()
        assert (len(lines), "289 more" in lines[-2]) == (12, True)
    assert len(EvidenceOptions(sources=[docs]).checker().corpus.unread) == 300
    monkeypatch.setenv("CLAIMGRAPH_ALL_WARNINGS", "1")
    assert len(cli("search", "honey", "--source", docs).err.splitlines()) == 300


@pytest.mark.parametrize("command", [["verify", "--claims"], ["check", "--texts"]])
def test_many_broken_rows_give_a_few_errors_and_a_row_each(cli, command):
    Path("rows.jsonl").write_text('{"claim": "", "text": ""}\n' + '{"claim": oops}\n' * 300)
    run = cli(*command, "rows.jsonl", "--evidence", MILL)
    assert (run.code, "more not shown" in run.err) == (2, True)
    assert len((run.out + run.err).splitlines()) < 50
    assert len(cli(*command, "rows.jsonl", "--evidence", MILL, "--json").rows) == 301
