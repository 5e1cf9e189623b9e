"""Tables and sums, from the claim to every report, on the real models."""

import csv
import io

import openpyxl
import pytest

from claimgraph import Checker

pytestmark = pytest.mark.models

SHEDS = "The east shed holds 120 looms. The west shed holds 85 looms."
ACCOUNTS = "Orrin Mills (in millions of dollars)\n\n| | 2023 | 2022 |\n|-|-|-|\n| Revenue | 520 | 400 |\n"
ACCOUNTS += "| Net income (loss) | 31 | (45) |"
PERMITS = "Permits issued\n\n| County | Boat | Fishing | Hunting |\n|-|-|-|-|\n| Kent | 410 | 2,310 | 95 |\n"
PERMITS += "| Fife | 730 | 1,180 | 260 |\n| Avon | 55 | 640 | 18 |"


@pytest.fixture(scope="module")
def checker():
    return Checker()


@pytest.mark.parametrize(
    ("claim", "evidence", "label", "working"),
    [
        ("The two sheds hold 205 looms in total.", SHEDS, "SUPPORTS", "120 + 85 = 205"),
        ("The two sheds hold 225 looms in total.", SHEDS, "REFUTES", "120 + 85 = 205"),
        ("Orrin's revenue rose 30% in 2023.", ACCOUNTS, "SUPPORTS", "(520 − 400) / 400 = 30%"),
        ("Orrin's revenue rose 45% in 2023.", ACCOUNTS, "REFUTES", "(520 − 400) / 400 = 30%"),
        ("Orrin's revenue was $520 million in 2023.", ACCOUNTS, "SUPPORTS", None),
        ("Orrin's revenue was $520,000 in 2023.", ACCOUNTS, "REFUTES", None),
        ("Orrin made a profit of $45 million in 2022.", ACCOUNTS, "REFUTES", None),
        ("Kent issued 2,310 hunting permits.", PERMITS, "REFUTES", None),
        ("Kent issued more boat permits than Fife.", PERMITS, "REFUTES", "730 > 410"),
        (
            "Fife issued the most hunting permits.",
            PERMITS,
            "SUPPORTS",
            "Hunting, of 3: 260 (Fife) ≥ 95 (Kent) ≥ 18 (Avon)",
        ),
    ],
)
def test_a_verdict_shows_its_working(checker, claim, evidence, label, working):
    verdict = checker.verify(claim, evidence)
    assert (verdict.label, verdict.working) == (label, working)


def test_a_figure_that_only_happens_to_be_a_sum_does_not_pass(checker):
    assert checker.verify("The harbour has 205 cranes in total.", SHEDS).label == "NOT ENOUGH INFO"


def test_every_report_has_the_working_and_cites_the_cells(tmp_path, cli):
    book = openpyxl.Workbook()
    book.active.title = "Bales"
    for row in [["Mill", "Wool 2022", "Wool 2023", "Flax 2023"], ["Esk", 900, 810, 130], ["Venn", 400, 520, 80]]:
        book.active.append(row)
    book.save(tmp_path / "mills.xlsx")
    (tmp_path / "draft.txt").write_text("Venn's wool output rose by 60% from 2022 to 2023.")
    command = ["check", tmp_path / "draft.txt", "--source", tmp_path / "mills.xlsx"]
    working = "(520 − 400) / 400 = 30%"
    printed = cli(*command, "--html", tmp_path / "a.html", "--csv", tmp_path / "a.csv").out
    assert f"Worked out: {working}." in printed
    assert next(csv.DictReader(io.StringIO((tmp_path / "a.csv").read_text("utf-8-sig"))))["working"] == working
    page = (tmp_path / "a.html").read_text()
    assert working in page
    assert "<td><mark>400</mark></td><td><mark>520</mark></td><td>80</td>" in page
    (claim,) = cli(*command, "--json").rows[0]["claims"]
    assert (claim["label"], claim["working"]) == ("REFUTES", working)
    assert claim["evidence"][0]["location"] == 'Sheet "Bales", B3, C3'
