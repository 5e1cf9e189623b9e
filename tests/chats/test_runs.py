"""What is made of a run: JUnit, the summary page, a calibration and a comparison."""

import json
from xml.etree import ElementTree

import pytest
from axe_playwright_python.sync_playwright import Axe
from browser import PHONE, browser, open_page, scrolls_sideways  # noqa: F401
from support import MILL, write_rows

from claimgraph.batch.texts import revive_report

pytestmark = pytest.mark.models

SOUND, WRONG, ADDED = "The Venn mill opened in 1902.", "The Venn mill closed in 1975.", "The Venn mill made paper."
ODD = "<b>\x1b\uffff&"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    texts = {"sound": SOUND, "added": ADDED, ODD: f"{SOUND} {WRONG}", "refusal": "Sorry, I can't tell."}
    rows = [{"id": id, "text": text, "evidence": MILL, "question": ODD} for id, text in texts.items()]
    write_rows(tmp_path / "rows.jsonl", [*rows, {"id": "broken", "messages": 7}])
    return tmp_path


@pytest.mark.parametrize(("gate", "failures"), [([], 2), (["--fail-on", "refuted"], 1)])
def test_junit_and_the_failures_follow_the_gate(cli, folder, gate, failures):
    for _ in range(2):  # The second run replaces the first one's file.
        run = cli("check", "--texts", folder / "rows.jsonl", "--junit", "junit.xml", "--failures-only", *gate)
    assert (run.code, run.out.count("Asked: "), "SUPPORTED" in run.out, "\x1b" in run.out) == (
        2,
        failures,
        False,
        False,
    )
    suite = ElementTree.parse("junit.xml").find("testsuite")
    assert [suite.get(name) for name in ("tests", "failures", "errors")] == ["5", str(failures), "1"]
    assert suite.findall(".//failure")[-1].get("message") == f"Refuted by these sources: {WRONG}"
    assert suite.find(".//error").get("message").startswith("rows.jsonl, line 5: the messages must be a list")


def test_the_summary_has_the_rates_the_kinds_and_the_worst_first(cli, folder, open_page):  # noqa: F811
    rows = cli("check", "--texts", folder / "rows.jsonl", "--html", "run.html", "--json").rows
    page = open_page(**PHONE)
    page.goto((folder / "run.html").as_uri())
    assert page.locator(".rates b").all_inner_texts() == ["50%", "50%", "1", "1"]
    kinds = page.locator(".bars").first.locator("[scope=row]").all_inner_texts()
    assert (len(kinds), "Contradicts a source" in kinds) == (2, True)
    risks = sorted((f"{row['risk']:.2f}" for row in rows if row["flagged"]), reverse=True)
    assert page.locator(".flagged > summary b").all_inner_texts() == risks
    assert ("Text <b>" in page.inner_text("main"), str(folder) in page.content()) == (True, False)
    assert (len(page.requested), scrolls_sideways(page)) == (1, False)
    assert [own["id"] for own in Axe().run(page).response["violations"]] == []


def test_a_report_comes_back_whole_from_its_json(checker):
    report = checker.check(f"{WRONG} {ADDED} [1] Why?", MILL, question="What of it?")
    assert revive_report(json.loads(json.dumps(report.to_dict()))) == report


def labelled(folder, **more):
    rows = [{"text": text, "evidence": MILL, "supported": text != WRONG} for text in (SOUND, WRONG) * 3]
    return write_rows(folder / "labelled.jsonl", [*rows, *([more] if more else [])])


def test_a_calibration_is_fitted_warned_of_and_used(cli, folder):
    run = cli("calibrate", labelled(folder, text=SOUND, evidence=MILL, label=1), "--output", "cut.json", "--json")
    saved = json.loads((folder / "cut.json").read_text())
    assert (run.code, run.rows, "line 7: the label '1'" in run.err, "Too few labels" in run.err) == (
        2,
        [saved],
        True,
        True,
    )
    assert (saved["recall"], saved["sound"], saved["format"]) == (1, 3, 1)
    assert saved["intervals"]["recall"] == pytest.approx([0.4385, 1], abs=1e-3)
    command = ["check", "--texts", "labelled.jsonl", "--calibration", "cut.json", "--fail-on", "unsupported", "--json"]
    assert [row["flagged"] for row in cli(*command).rows[:2]] == [False, True]
    (folder / "cut.json").write_text(json.dumps({**saved, "max_risk": 1, "version": "0.1"}))
    run = cli(*command)
    assert (run.code, "Calibrate again" in run.err) == (0, True)
    assert "fitted with --quality balanced" in cli(*command, "--quality", "best").err


@pytest.mark.parametrize(
    ("content", "words"),
    [(None, "cannot be read"), ("{", "not valid JSON"), ("[]", "not a calibration"), ('{"format": 9}', "newer")],
)
def test_a_bad_calibration_is_refused(cli, folder, content, words):
    if content:
        (folder / "cut.json").write_text(content)
    run = cli("check", "--texts", "rows.jsonl", "--calibration", "cut.json")
    assert (run.code, words in run.err) == (2, True)


def test_labels_of_one_kind_are_refused_and_leave_nothing(cli, folder):
    write_rows(folder / "rows.jsonl", [{"text": SOUND, "evidence": MILL, "supported": True}] * 5)
    run = cli("calibrate", "rows.jsonl", "--output", "cut.json")
    assert (run.code, "5 sound and 0 faulty" in run.err, len(list(folder.iterdir()))) == (2, True, 1)


@pytest.fixture
def runs(checker, folder):
    """Twelve texts go wrong, and one comes right. Each run has a text of its own."""
    sound, wrong = (checker.check(text, MILL).to_dict() for text in (SOUND, WRONG))
    before = [{**(wrong if n == 20 else sound), "id": n} for n in range(41)]
    after = [{**(wrong if n <= 12 else sound), "id": str(n)} for n in range(41, 0, -1)]
    return write_rows(folder / "a.jsonl", before), write_rows(folder / "b.jsonl", after)


def test_compare_pairs_by_id(cli, runs):
    run = cli("compare", *runs, "--json", "--fail-if-worse")
    (found,) = run.rows
    assert (run.code, found["outcome"], found["pairs"], found["only_in_a"], found["only_in_b"]) == (
        1,
        "worse",
        40,
        1,
        1,
    )
    assert found["flagged"]["difference"] == 11 / 40
    assert 0 < found["risk"]["interval"][0] < found["risk"]["difference"] < found["risk"]["interval"][1]
    assert (len(found["newly_flagged"]), [own["id"] for own in found["no_longer_flagged"]]) == (12, ["20"])
    back = cli("compare", *runs[::-1], "--fail-if-worse")
    assert (back.code, "B is better" in back.out, "2 more" in back.out, 'source has "1950"' in back.out) == (
        0,
        *[True] * 3,
    )
    assert cli("compare", runs[0], runs[0], "--json").rows[0]["outcome"] == "unclear"


def test_compare_names_what_it_cannot_use_and_goes_on(cli, runs):
    first = json.loads(runs[0].read_text().splitlines()[1])
    with runs[0].open("a") as stream:
        stream.write(f'{{"id": 99}}\n{{\n{json.dumps(first)}\n{json.dumps({**first, "id": 77, "version": "9"})}\n')
    run = cli("compare", *runs)
    assert (run.code, "B is worse" in run.out) == (2, True)
    assert all(
        words in run.err for words in ("line 42: not a report", "line 43", "id 1 is used twice", "differ in version")
    )
    write_rows(runs[0], [{**first, "id": 2}, {**first, "claims": [], "error": "Broken."}])
    assert (cli("compare", runs[1], runs[0]).code, cli("compare", runs[0], runs[1]).code) == (2, 0)
    assert "rows.jsonl is not a report" in cli("compare", "rows.jsonl", runs[1]).err
