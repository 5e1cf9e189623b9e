"""A stopped run, repeated."""

import io
import json
import random
import sys
from pathlib import Path

import pytest
from filelock import FileLock

from claimgraph import Checker
from claimgraph.batch.output import journal_path

COMMANDS = {
    "verify": "verify --claims rows.jsonl --source pages.jsonl --output out.jsonl",
    "check": "check --texts rows.jsonl --source pages.jsonl --output out.jsonl --csv out.csv --min-supported 1",
    "evaluate": "evaluate fever rows.jsonl --source pages.jsonl --output out.jsonl --json",
}
JOURNAL = Path(".out.jsonl.journal")


@pytest.fixture
def run(cli, models, monkeypatch):
    """Runs a command, perhaps with Ctrl-C after some batches, and also gives the claims that the models read."""
    real = Checker._run

    def start(command, *more, batches=None):
        read, sizes = [], []

        def counted(self, jobs):
            if jobs and batches is not None and len(sizes) >= batches:
                raise KeyboardInterrupt
            read.extend(job.claim for job in jobs)
            sizes.extend([len(jobs)] if jobs else [])
            return real(self, jobs)

        monkeypatch.setattr(Checker, "_run", counted)
        return cli(*command.split(), *models, *more), read

    return start


def taken_outputs():
    return {path.name: (path.read_bytes(), path.unlink())[0] for path in Path().glob("out.*")}


def scores(result):
    timings = ("claims_per_second", "seconds", "resumed")
    return [{name: value for name, value in row.items() if name not in timings} for row in result.rows]


def pipe(monkeypatch, lines):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BufferedReader(io.BytesIO(b"".join(lines)))))


@pytest.mark.parametrize("name", COMMANDS)
def test_a_resumed_run_reads_only_the_rest_and_ends_as_a_whole_one(run, name):
    whole, claims = run(COMMANDS[name])
    outputs = taken_outputs()
    stopped, done = run(COMMANDS[name], batches=1)
    resumed, read = run(COMMANDS[name])
    assert (stopped.code, done + read) == (130, claims)
    assert (resumed.code, scores(resumed)) == (whole.code, scores(whole))
    assert resumed.err == f"Resuming out.jsonl after row {len(done)}.\n{whole.err}"
    assert taken_outputs() == outputs
    assert sorted(path.name for path in Path().iterdir()) == ["pages.jsonl", "rows.jsonl"]


@pytest.mark.parametrize("seed", range(4))
def test_wherever_a_kill_cuts_the_files_each_row_is_written_once(run, seed):
    draw = random.Random(seed)
    run(COMMANDS["verify"], batches=1)
    for path in (JOURNAL, Path("out.jsonl.partial")):
        data = path.read_bytes()
        path.write_bytes(data[: draw.randrange(len(data) if seed else 100)] + b"\0" * draw.randrange(3))
    run(COMMANDS["verify"], batches=1)
    assert run(COMMANDS["verify"])[0].code == 0
    assert [json.loads(line)["id"] for line in Path("out.jsonl").read_text().splitlines()] == list(range(150))


@pytest.mark.parametrize(
    ("edited", "options", "named"),
    [
        ("rows.jsonl", [], "the input"),
        ("pages.jsonl", [], "the evidence"),
        (None, ["--evidence", "It rained."], "the evidence"),
        (None, ["--min-confidence", 0.9], "--min-confidence"),
    ],
)
def test_another_run_is_refused_and_spoils_nothing(run, edited, options, named):
    run(COMMANDS["verify"], batches=1)
    left = JOURNAL.read_bytes(), Path("out.jsonl.partial").read_bytes()
    if edited:
        Path(edited).write_text(Path(edited).read_text().replace("Mill 49", "Mill 94"))
    refused, read = run(COMMANDS["verify"], *options)
    assert (refused.code, read) == (2, [])
    assert f"differs in: {named}." in refused.err
    assert (JOURNAL.read_bytes(), Path("out.jsonl.partial").read_bytes()) == left
    assert len(run(COMMANDS["verify"], *options, "--overwrite")[1]) == 150


def test_other_built_in_weights_are_refused(run, monkeypatch, tmp_path):
    head = tmp_path / "package" / "heads" / "head.safetensors"
    head.parent.mkdir(parents=True)
    head.write_bytes(b"old")
    monkeypatch.setattr("claimgraph.batch.description._PACKAGE", tmp_path / "package")
    run(COMMANDS["verify"], batches=1)
    head.write_bytes(b"new")
    assert "differs in: the models." in run(COMMANDS["verify"])[0].err


def test_overwrite_resumes_the_same_run_and_keeps_the_older_file_until_it_ends(run):
    Path("out.jsonl").write_text("older")
    run(COMMANDS["verify"], "--overwrite", batches=1)
    assert Path("out.jsonl").read_text() == "older"
    assert len(run(COMMANDS["verify"], "--overwrite")[1]) == 86


def test_deleting_the_partial_file_starts_again(run):
    run(COMMANDS["verify"], batches=1)
    Path("out.jsonl.partial").unlink()
    assert len(run(COMMANDS["verify"], "--min-confidence", 0.9)[1]) == 150


def test_a_pipe_is_compared_row_by_row(run, monkeypatch):
    command = COMMANDS["verify"].replace("rows.jsonl", "-")
    lines = Path("rows.jsonl").read_bytes().splitlines(keepends=True)
    pipe(monkeypatch, lines)
    run(command, batches=1)
    for other, row in ((lines[1:], 1), (lines[:10], 11)):
        pipe(monkeypatch, other)
        assert f"differs in: row {row} of the input" in run(command)[0].err
    pipe(monkeypatch, lines)
    assert len(run(command)[1]) == 86


def test_two_runs_never_share_an_output(run):
    with FileLock(journal_path(Path("out.jsonl")).with_suffix(".lock")):
        result, _ = run(COMMANDS["verify"])
    assert (result.code, "Another run is writing" in result.err) == (3, True)
