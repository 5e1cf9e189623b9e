import csv
import json

import pytest
from support import MILL, write_files, write_rows

pytestmark = pytest.mark.models

DRAFT = "# The mill\n\nThe Venn mill opened in 1902. It closed in 1975.\n"
SOUND = "The Venn mill closed in 1950."


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return write_files(tmp_path, {"draft.md": DRAFT, "mill.txt": MILL})


def test_the_report_as_json(cli, folder):
    (folder / "broken.pdf").write_bytes(b"%PDF-1.4 cut short")
    run = cli("check", "draft.md", "--source", ".", "--json")
    (report,) = run.rows
    assert (run.code, report["source"], report["format"]) == (0, "draft.md", 1)
    assert [(DRAFT[c["start"] : c["end"]], c["label"]) for c in report["claims"]] == [
        ("The Venn mill opened in 1902.", "SUPPORTS"),
        ("It closed in 1975.", "REFUTES"),
    ]
    assert [span["reason"] for span in report["skipped"]] == ["heading"]
    assert ["broken.pdf" in message for message in report["unread"]] == [True]
    assert report["models"]["verifier"]["revision"]


def test_the_terminal_shows_wording_and_differences_and_markup_as_typed(cli, folder):
    write_files(folder, {"draft.md": DRAFT + "\nIs it [red]<b>old</b>?\n"})
    out = cli("check", "draft.md", "--evidence", MILL).out
    assert "Checked as: The Venn mill closed in 1975." in out
    assert 'The text has "1975" where the source has "1950".' in out
    assert "SKIPPED (question)  Is it [red]<b>old</b>?" in out


def test_a_draft_and_its_earlier_reports_are_not_evidence(cli, folder):
    outputs = ["--html", "r.html", "--csv", "r.csv", "--claim-review", "review.json", "--output", "r.jsonl"]
    assert cli("check", "draft.md", "--source", ".", *outputs).code == 0
    for name, flags in (("shown.txt", []), ("shown.json", ["--json"])):
        (folder / name).write_text(cli("check", "draft.md", "--evidence", MILL, *flags).out)
    (report,) = cli("check", "draft.md", "--source", ".", "--source", "draft.md", "--json").rows
    assert {item["document"] for claim in report["claims"] for item in claim["evidence"]} == {"mill.txt"}
    assert report["warnings"] == []
    assert "cannot be evidence for itself" in cli("check", "draft.md", "--source", "draft.md").err


def test_a_near_copy_gets_a_warning(cli, folder):
    write_files(folder, {"draft v2.md": DRAFT.replace("opened", "first opened")})
    assert "draft v2.md is nearly a copy" in cli("check", "draft.md", "--source", ".").err


def test_only_an_earlier_html_report_is_replaced_without_asking(cli, folder):
    write_files(folder, {"mine.html": "<p>Mine</p>"})
    command = ["check", "draft.md", "--evidence", MILL, "--html"]
    assert [cli(*command, name).code for name in ("r.html", "r.html", "mine.html")] == [0, 0, 2]
    assert cli(*command, "draft.md", "--overwrite").code == 2
    assert (folder / "draft.md").read_text() == DRAFT


@pytest.mark.parametrize(
    ("text", "gate", "code"),
    [
        (DRAFT, ["--fail-on", "refuted"], 1),
        ("Penguins eat krill.", ["--fail-on", "refuted"], 0),
        ("Penguins eat krill.", ["--fail-on", "unsupported"], 1),
        (SOUND, ["--fail-on", "unsupported"], 0),
        (DRAFT, ["--min-supported", "0.5"], 0),
        (DRAFT, ["--min-supported", "0.6"], 1),
        ("Sorry, I can't tell.", ["--min-supported", "0.5"], 1),
        (SOUND, ["--min-supported", "80"], 2),
    ],
)
def test_gates(cli, folder, text, gate, code):
    write_files(folder, {"draft.md": text})
    assert cli("check", "draft.md", "--evidence", MILL, *gate).code == code


def test_the_summary_says_when_no_claim_was_checked(cli, folder):
    write_files(folder, {"draft.md": "Sorry, I can't tell."})
    assert "No claim was checked" in cli("check", "draft.md", "--evidence", MILL).err


@pytest.mark.parametrize(
    "row",
    [
        {"text": "1975.", "question": "When did the Venn mill close?", "evidence": MILL},
        {"response": "1975.", "user_input": "When did the Venn mill close?", "retrieved_contexts": [MILL]},
        {"answer": 1975, "question": "When did the Venn mill close?", "contexts": [MILL], "ground_truth": "1975"},
        {
            "actual_output": "1975",
            "input": "When did the Venn mill close?",
            "retrieval_context": None,
            "context": [MILL],
        },
    ],
)
@pytest.mark.parametrize("name", ["rows.jsonl", "rows.csv"])
def test_rows_in_the_columns_of_other_tools(cli, folder, row, name):
    if name.endswith("csv"):
        with (folder / name).open("w", newline="") as stream:
            csv.writer(stream).writerows([row, row.values()])
    else:
        write_rows(folder / name, [row])
    (report,) = cli("check", "--texts", name, "--json").rows
    assert (report["id"], report["flagged"], report["supported"], report["counts"]["REFUTES"]) == (1, True, 0, 1)


def test_a_broken_row_is_named_and_the_others_are_written(cli, folder):
    other = "The Venn mill closed in 1975."
    rows = [{"id": "a", "text": f"  {SOUND}", "evidence": MILL}, {"text": SOUND}, {"text": "", "evidence": []}]
    write_rows(folder / "rows.jsonl", [*rows, {"text": SOUND, "evidence": other}])
    run = cli("check", "--texts", "rows.jsonl", "--output", "out.jsonl")
    written = [json.loads(line) for line in (folder / "out.jsonl").read_text().splitlines()]
    assert (run.code, "rows.jsonl, line 2: the text has no evidence" in run.err) == (2, True)
    assert [(r["id"], r["supported"], r["flagged"]) for r in written] == [
        ("a", 1, False),
        (2, None, None),
        (3, None, False),
        (4, 0, True),
    ]
    assert written[0]["claims"][0]["start"] == 2


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["draft.md"], "There is no evidence"),
        (["--evidence", MILL], "Give one file"),
        (["gone.md", "--evidence", MILL], "gone.md does not exist"),
        ([".", "--evidence", MILL], "is a folder"),
        (["--texts", "mill.txt", "--docx", "r.docx"], "for one text"),
        (["draft.md", "--evidence", MILL, "--html", "r", "--csv", "r"], "the same file"),
    ],
)
def test_bad_input(cli, folder, arguments, message):
    run = cli("check", *arguments)
    assert (run.code, message in run.err) == (2, True)
