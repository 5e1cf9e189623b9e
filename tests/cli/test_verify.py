import gzip
import io
import json
from pathlib import Path

import pytest
from support import MILL, write_files, write_rows

from claimgraph.batch.output import open_output

TRUE, FALSE = "The Venn mill opened in 1902.", "The Venn mill opened in 1920."
ITEM = [
    "document",
    "title",
    "source",
    "location",
    "page",
    "sentence",
    "text",
    "start",
    "end",
    "relevance",
    "weight",
    "label",
    "cells",
]


@pytest.mark.models
def test_json_has_a_line_for_each_claim_with_its_evidence(cli):
    run = cli("verify", TRUE, FALSE, "--source", "docs", "--json")
    assert run.code == 0
    assert [(row["id"], row["claim"], row["label"]) for row in run.rows] == [
        (1, TRUE, "SUPPORTS"),
        (2, FALSE, "REFUTES"),
    ]
    for row in run.rows:
        assert list(row) == [
            "id",
            "claim",
            "outcome",
            "label",
            "probabilities",
            "conflict",
            "evidence",
            "differences",
            "unbacked",
            "working",
            "risk",
            "format",
        ]
        assert sum(row["probabilities"].values()) == pytest.approx(1, abs=0.01)
        best = row["evidence"][0]
        assert list(best) == ITEM
        assert Path(best["source"]).read_text()[best["start"] : best["end"]] == best["text"] == TRUE
    assert run.err == "2 claims: 1 supported, 1 refuted\n"


@pytest.mark.models
def test_broken_rows_keep_their_place_and_the_rest_is_written(cli, monkeypatch):
    rows = [
        json.dumps({"id": "b", "claim": FALSE, "evidence": MILL}),
        '{"claim": "cut',
        json.dumps({"claim": "The mill turned. " * 200, "evidence": MILL}),
        json.dumps({"claim": TRUE, "evidence": [[[1, 2, "Venn_mill", 0]]]}),
        json.dumps({"id": 0, "claim": TRUE, "evidence": [MILL]}),
    ]
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO("\n".join(rows).encode())))
    run = cli("verify", "--claims", "-", "--output", "out.jsonl")
    written = [json.loads(line) for line in Path("out.jsonl").read_text().splitlines()]
    assert (run.code, run.out) == (2, "")
    assert [(row["id"], row["label"]) for row in written] == [
        ("b", "REFUTES"),
        (2, None),
        (3, None),
        (4, None),
        (0, "SUPPORTS"),
    ]
    for row, cause in zip(written[1:], ["not valid JSON", "past the limit of 2,000", "no evidence"], strict=False):
        assert f"line {row['id']}: " in row["error"]
        assert cause in row["error"]
        assert row["error"] in run.err


@pytest.mark.models
def test_markup_and_control_codes_are_shown_as_typed(cli):
    write_files(Path("odd"), {"[red]<b>\x1b[2J.txt": MILL})
    run = cli("verify", "The [bold]Venn[/] mill :smile: opened\x1b[2J in 1902.\udcff", "--source", "odd")
    assert "The [bold]Venn[/] mill :smile: opened\\x1b[2J in 1902.\\udcff" in run.out
    assert "odd/[red]<b>\\x1b[2J.txt" in run.out
    assert "\x1b" not in run.out + run.err


def test_a_claims_file_that_is_cut_short_gives_the_rows_before_the_damage(cli):
    rows = write_rows(Path("rows.jsonl"), [{"id": n, "claim": "?", "pad": "x" * 1000} for n in range(500)])
    Path("rows.jsonl.gz").write_bytes(gzip.compress(rows.read_bytes())[:-200])
    run = cli("verify", "--claims", "rows.jsonl.gz", "--evidence", MILL, "--output", "out.jsonl")
    *read, last = map(json.loads, Path("out.jsonl").read_text().splitlines())
    assert run.code == 2
    assert [row["id"] for row in read] == list(range(len(read)))
    assert f"after row {len(read)} are unread" in last["error"]


def test_an_output_is_replaced_only_with_overwrite(cli):
    Path("out.jsonl").write_text("mine")
    command = ["verify", "?", "--evidence", MILL, "--output", "out.jsonl"]
    assert "--overwrite" in cli(*command).err
    assert Path("out.jsonl").read_text() == "mine"
    cli(*command, "--overwrite")
    assert json.loads(Path("out.jsonl").read_text())["claim"] == "?"
    assert not Path("out.jsonl.partial").exists()


@pytest.mark.parametrize("name", ["out.jsonl", "out.jsonl.partial"])
def test_an_output_never_replaces_the_claims(cli, name):
    Path(name).write_text(TRUE)
    run = cli("verify", "--claims", name, "--evidence", MILL, "--output", "out.jsonl", "--overwrite")
    assert (run.code, "also an input" in run.err) == (2, True)
    assert Path(name).read_text() == TRUE


def test_an_interrupted_output_keeps_its_rows_and_the_older_file():
    Path("out.jsonl").write_text("older")
    with pytest.raises(KeyboardInterrupt), open_output(Path("out.jsonl")) as write:
        write({"id": 1})
        raise KeyboardInterrupt
    assert Path("out.jsonl").read_text() == "older"
    assert Path("out.jsonl.partial").read_text() == '{"id": 1}\n'


def test_an_output_that_is_a_link_stays_one():
    Path("link.jsonl").symlink_to("docs/real.jsonl")
    with open_output(Path("link.jsonl")) as write:
        write({"id": 1})
    assert Path("link.jsonl").is_symlink()
    assert Path("docs/real.jsonl").read_text() == '{"id": 1}\n'


def test_likely_slips_get_a_warning(cli):
    run = cli("verify", "?", "!", "--evidence", "docs/mill.txt")
    assert "Put a claim in quotes" in run.err
    assert "use --source" in run.err
