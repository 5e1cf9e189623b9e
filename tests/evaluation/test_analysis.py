import random
from statistics import fmean

import pytest
from support import write_rows
from tiny import save_tiny

from claimgraph.evaluation.analysis import calibration_error, confusion, intervals

SUPPORTS, REFUTES, NEI = "SUPPORTS", "REFUTES", "NOT ENOUGH INFO"


def test_confusion_is_by_gold_then_predicted():
    counts = confusion([(REFUTES, SUPPORTS), (REFUTES, SUPPORTS), (NEI, NEI)])
    assert (counts[SUPPORTS][REFUTES], counts[REFUTES][SUPPORTS], counts[NEI][NEI]) == (2, 0, 1)


def test_calibration_error_weighs_each_bin_by_its_size():
    verdicts = [(1.0, True), (0.92, True), (0.96, False), (0.55, True)]
    assert calibration_error(verdicts) == pytest.approx(0.75 * (0.96 - 2 / 3) + 0.25 * 0.45)
    assert calibration_error([(0.75, True)] * 3 + [(0.75, False)]) == 0


def test_an_interval_is_as_wide_as_theory_says():
    items = random.Random(0).sample([1] * 320 + [0] * 80, 400)
    assert intervals(lambda sample: {"mean": fmean(sample)}, items)["mean"] == pytest.approx([0.761, 0.839], abs=0.006)


@pytest.fixture
def evaluate(cli, tmp_path):
    pages = [{"id": f"Mill_{n}", "lines": f"0\tMill {n} is old .\n1\tMill {n} shut ."} for n in range(20)]
    pages.append({"id": "Zoe\u0308", "lines": "0\tQuartz is hard .\n4\tSo is flint ."})
    claims = [
        {"id": 1, "claim": "Mill 1 shut.", "label": SUPPORTS, "evidence": [[[1, 1, "Mill_1", 1]]]},
        {"id": 2, "claim": "Mill 2 shut.", "label": REFUTES, "evidence": [[[1, 1, "Zoe\u0308", n] for n in (0, 4)]]},
        {"id": 3, "claim": "Mill 3 is red.", "label": NEI, "evidence": [[[1, None, None, None]]]},
    ]
    files = [write_rows(tmp_path / "claims.jsonl", claims), "--source", write_rows(tmp_path / "pages.jsonl", pages)]
    models = ["--verifier", save_tiny(tmp_path / "nli"), "--ranker", save_tiny(tmp_path / "ranker", labels=["score"])]
    output = tmp_path / "out.jsonl"

    def run(*options):
        result = cli(
            "evaluate", "fever", *files, *models, "--candidates", 3, "--output", output, "--overwrite", *options
        )
        return result, output.exists() and output.read_text()

    return run


def test_the_score_with_gold_evidence_stands_apart(evaluate):
    (plain, predictions), (both, same) = evaluate("--json"), evaluate("--json", "--gold-evidence")
    report = both.rows[0]
    assert (predictions, "with_gold_evidence" in plain.rows[0]) == (same, False)
    assert (report["recall"], report["with_gold_evidence"]["recall"]) == (0.5, 1)
    assert {kind: part["claims"] for kind, part in report["by_evidence"].items()} == {
        "single": 1,
        "multiple": 1,
        "none": 1,
    }
    assert [report["by_evidence"][kind]["recall"] for kind in ("single", "multiple")] == [1, 0]
    assert [sum(row.values()) for row in report["confusion"].values()] == [1, 1, 1]
    assert report["intervals"]["recall"] == [0, 1]
    assert 0 < report["calibration_error"] < 1
    assert "recall: 0 to 1" in evaluate()[0].out


def test_retrieved_evidence_replaces_the_search(evaluate, tmp_path):
    rows = [
        {"id": 3, "predicted_evidence": []},
        {"id": "2", "evidence": [["Zoë", 4, "So is flint.", 0.9], ["Zoë", 0, "Quartz is hard.", 0.2]]},
        {"id": 1, "evidence": {"Mill_7": {"label": "SUPPORT", "sentences": [0]}}},
        {"id": 99, "predicted_evidence": [["Elsewhere", 0]]},
    ]
    run, predictions = evaluate("--json", "--retrieved", write_rows(tmp_path / "found.jsonl", rows))
    assert [run.rows[0]["by_evidence"][kind]["recall"] for kind in ("single", "multiple")] == [0, 1]
    assert ("Mill_7" in predictions, "Mill_1" in predictions, "Mill_3" in predictions) == (True, False, False)


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ({"id": 4, "predicted_evidence": []}, "no row for the id 1"),
        ({"id": 1, "predicted_evidence": [["Gone", 0]]}, "line 1: the index has no document Gone"),
        ({"id": 1, "evidence": [[[1, 1, "Mill_1", 1]]]}, 'line 1: "predicted_evidence" must be'),
    ],
)
def test_a_bad_retrieved_file_is_refused(evaluate, tmp_path, row, message):
    run, predictions = evaluate("--retrieved", write_rows(tmp_path / "found.jsonl", [row]))
    assert (run.code, message in run.err, predictions) == (2, True, False)
