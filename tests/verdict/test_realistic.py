"""Sentences as writers write them, against six documents. Both are model-written and model-labelled, and nothing is
fitted on them. The limits leave room for the rounding of other CPUs.
"""

import json
import shutil
from pathlib import Path
from statistics import fmean

import pytest
from support import write_files

from claimgraph import Checker

pytestmark = pytest.mark.models

FOLDER = Path(__file__).with_name("realistic")
ROWS = [json.loads(line) for line in (FOLDER / "claims.jsonl").read_text(encoding="utf-8").splitlines()]
UNRELATED = [
    f"{subject} {fact}"
    for subject in ("The Orlec ferry", "Tamsin Adeyemi's bakery", "The chess club of Brill", "Harrow Point radio")
    for fact in (
        "was founded in 1987 and has 45 members. Its costs rose by 12% last year.",
        "opens at nine on weekdays. A report found no faults, and the board agreed.",
        "plans to move in March. The staff were told by e-mail on 3 May.",
        "won a regional prize in 2019. Customers can ask for a refund within 30 days.",
        "closed for six weeks after a flood. Repairs cost £210,000.",
    )
]


def last_claims(folder):
    checker, texts = Checker.from_sources(folder), [f"{row['context']} {row['claim']}".strip() for row in ROWS]
    return [checker.check(text).claims[-1] for text in texts]


@pytest.fixture(scope="module")
def claims(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("CLAIMGRAPH_CACHE", str(tmp_path_factory.mktemp("cache")))
        return last_claims(FOLDER / "sources")


def share(claims, labels, outcome):
    return fmean(claim.outcome == outcome for claim, row in zip(claims, ROWS, strict=True) if row["label"] in labels)


def test_sound_sentences_pass_and_faulty_ones_do_not(claims):
    assert share(claims, ["SUPPORTS"], "supported") >= 0.75
    assert share(claims, ["SUPPORTS"], "refuted") <= 0.08
    assert share(claims, ["REFUTES", "NOT ENOUGH INFO"], "supported") <= 0.13
    assert share(claims, ["REFUTES"], "refuted") >= 0.6


def test_the_marked_words_are_the_wrong_ones(claims):
    def is_right(claim, row):
        marked = {word for span in (*claim.differences, *claim.unbacked) for word in span.text.split()}
        wrong = set(" ".join(row["wrong"]).split())
        return bool(marked & wrong) and len(marked - wrong) <= len(row["claim"].split()) / 3

    assert fmean(is_right(claim, row) for claim, row in zip(claims, ROWS, strict=True) if row["wrong"]) >= 0.65


def test_unrelated_files_move_at_most_one_verdict_in_fifty(claims, tmp_path):
    shutil.copytree(FOLDER / "sources", tmp_path, dirs_exist_ok=True)
    among = last_claims(write_files(tmp_path, {f"other {n}.txt": text for n, text in enumerate(UNRELATED)}))
    assert fmean(one.outcome != other.outcome for one, other in zip(claims, among, strict=True)) <= 0.02


@pytest.mark.parametrize("frame", ["{}", "According to the documents, {}", "- **{}** [1]"])
def test_verify_and_check_agree_on_a_text_of_one_sentence(frame):
    checker = Checker.from_sources(FOLDER / "sources")
    for text in (frame.format(row["claim"]) for row in ROWS[::12]):
        (checked,), verdict = checker.check(text).claims, checker.verify(text)
        assert verdict.claim == text
        for field in ("label", "probabilities", "conflict", "evidence", "unbacked"):
            assert getattr(verdict, field) == getattr(checked, field)
        assert all(text[words.start : words.end] == words.text for words in (*verdict.differences, *verdict.unbacked))
