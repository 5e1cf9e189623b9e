import csv
import io
from dataclasses import replace

import pytest

from claimgraph.core.results import Report, Skipped
from claimgraph.reports.table import render_csv


def rows(*reports):
    data = "".join(render_csv(replace(report, id=id) for id, report in reports)).encode()
    return list(csv.DictReader(io.StringIO(data.decode("utf-8-sig"), newline="")))


def holding(text):
    return Report(source="", text=text, claims=(), skipped=(Skipped(start=0, end=len(text), text=text, reason="code"),))


def test_the_header_comes_first_and_reports_are_read_as_they_are_needed(report):
    reports = iter([replace(report, id=1), replace(report, id=2)])
    lines = render_csv(reports)
    assert next(lines).startswith("\ufeffid,start,end,text,claim,label,confidence,conflict,")
    assert next(lines).startswith("1,0,")
    assert next(reports).id == 2


def test_a_text_with_no_span_keeps_its_row_and_error():
    empty = Report(source="", text="", claims=())
    found = csv.DictReader(list(render_csv([replace(empty, id=1, error="No evidence."), replace(empty, id=2)])))
    assert [(row["\ufeffid"], row["error"]) for row in found] == [("1", "No evidence."), ("2", "")]


def test_each_span_has_a_row_in_the_order_of_the_text(report):
    found = rows((None, report))
    assert [row["label"] or row["skipped"] or row["error"] for row in found] == [
        *("heading", "SUPPORTS", "REFUTES", "question", "NOT ENOUGH INFO", "SUPPORTS"),
        "The claim does not seem to be in English.",
    ]
    assert all(report.text[int(row["start"]) : int(row["end"])] == row["text"] for row in found)
    assert found[-1]["id"] == found[-1]["confidence"] == ""


def test_a_refuted_row_holds_the_words_that_differ_and_their_source(report):
    expected = {
        "claim": "The Venn mill closed in 1975.",
        "confidence": "0.9000",
        "conflict": "false",
        "claim_words": "1975",
        "source_words": "1950",
        "evidence": "It closed 🌊 in 1950.",
        "source": "sources/mill.md",
        "location": "Decline",
        "p_supports": "0.0500",
    }
    assert rows(("a", report))[2].items() >= expected.items()


def test_a_conflict_cites_the_side_of_its_label_and_the_other(report):
    row = rows((1, report))[5]
    assert (row["conflict"], row["evidence"]) == ("true", "The museum dates from 1931.")
    assert (row["opposing_evidence"], row["opposing_source"]) == ("It was founded in 1964.", "sources/guide.txt")


def test_a_source_below_the_working_folder_is_named_from_there(report, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    claim = report.claims[0]
    claim = replace(claim, evidence=(replace(claim.evidence[0], source=str(tmp_path / "mill.md")),))
    assert rows((1, replace(report, claims=(claim,), skipped=())))[0]["source"] == "mill.md"


@pytest.mark.parametrize("text", ["=1+1", "+1", "-1+1", "@SUM(A1)", "\tx", "\rx", "  =1+1", "＝1+1"])
def test_a_leading_sign_cannot_start_a_formula(text):
    (row,) = rows((text, holding(text)))
    assert row["id"] == row["text"] == "'" + text


def test_no_column_can_hold_a_formula(markup_report, markup):
    found = rows((markup, markup_report))
    assert not [cell for row in found for cell in row.values() if cell.startswith("=")]
    assert found[0]["evidence"] == found[0]["location"] == found[1]["error"] == "'" + markup


def test_no_formula_appears_where_semicolons_divide_the_cells():
    data = "".join(render_csv([holding('a;=1+1;"=2;b\n=3')]))
    cells = [cell for row in csv.reader(io.StringIO(data, newline=""), delimiter=";") for cell in row]
    assert [cell for cell in cells if "=" in cell]
    assert not [cell for cell in cells if cell.startswith("=")]


@pytest.mark.parametrize("text", ['He said, "a = b - c"; then left.', "one\r\ntwo"])
def test_other_text_is_kept(text):
    assert rows((1, holding(text)))[0]["text"] == text


def test_a_cell_fits_excel_and_can_be_encoded():
    cell = rows((1, holding("\x00\ud800x" + "🙂" * 20_000)))[0]["text"]
    assert cell.startswith("␀\ufffdx🙂")
    assert cell.endswith("🙂…")
    assert len(cell.encode("utf-16-le")) <= 2 * 32_767
