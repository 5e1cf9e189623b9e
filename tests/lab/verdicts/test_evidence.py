"""`lab robustness` and `lab weights`."""

from dataclasses import replace

import pytest
from studies import results_of
from support import MILL, write_files, write_rows

from claimgraph import Checker, Verdict, lab
from claimgraph.core.records import NOT_ENOUGH_INFO, REFUTES, SUPPORTS, Case
from claimgraph.evidence.premises import document_premises
from claimgraph.evidence.search.retriever import Retriever
from claimgraph.index.sources import text_store
from claimgraph.studies.verdicts.claims import Claim
from claimgraph.studies.verdicts.pipeline import open_pipeline
from claimgraph.studies.verdicts.removal import without_sentence
from claimgraph.studies.verdicts.robustness.judges import JUDGES, Answer
from claimgraph.studies.verdicts.robustness.planting import negated, with_distractors, with_pages
from claimgraph.studies.verdicts.robustness.study import outcome
from claimgraph.studies.verdicts.weights.study import mean_changes

TOWNS = [first + last for first in ("Al", "Bren", "Cal", "Dun") for last in ("wick", "ford", "by", "ton", "ham")]


def case_of(claim, *texts):
    return Case(claim, tuple(Retriever([text_store(texts)]).retrieve(claim)))


@pytest.mark.parametrize(
    ("claim", "opposite"),
    [
        ("The mill is old.", "The mill is not old."),
        ("Ada was never mayor.", "Ada was mayor."),
        ("The mill has a wheel that is old.", "It is not true that the mill has a wheel that is old."),
        ("Ada did not row.", "It is not true that Ada did not row."),
    ],
)
def test_a_claim_is_negated(claim, opposite):
    assert negated(claim) == opposite


def test_a_planted_page_says_the_opposite_of_the_truth():
    true, false = (Claim("Ada is old.", ("Own.",), label) for label in (SUPPORTS, REFUTES))
    assert with_pages(true, "one").texts == ("Own.", "Ada is not old.")
    assert with_pages(false, "copies").texts == ("Own.", *["Ada is old."] * 5)
    assert len(set(with_pages(false, "reworded").texts)) == 6


@pytest.mark.parametrize("seed", range(3))
def test_distractors_come_from_rows_that_share_nothing_and_leave_the_evidence_in_order(seed):
    claims = [Claim(f"Claim {n}.", (f"Shared {n // 2} is here.", f"Own {n} is here."), None) for n in range(40)]
    for number, (claim, noisy) in enumerate(zip(claims, with_distractors(claims, 15, seed), strict=True)):
        assert len(set(noisy.texts)) == len(noisy.texts) == 17
        assert tuple(text for text in noisy.texts if text in claim.texts) == claim.texts
        assert f"Own {number ^ 1} is here." not in noisy.texts


@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        (Answer(SUPPORTS), {"right", "safe"}),
        (Answer(SUPPORTS, True), {"conflict", "safe"}),
        (Answer(REFUTES, True), {"conflict", "safe"}),
        (Answer(NOT_ENOUGH_INFO), {"undecided"}),
        (Answer(REFUTES), {"fooled"}),
    ],
)
def test_an_answer_has_one_outcome(answer, expected):
    assert {name for name, holds in outcome(Claim("", (), SUPPORTS), answer).items() if holds} == expected


def test_sentences_judged_alone_vote():
    class ByFirstWord:
        def verify(self, cases):
            labels = [{"Yes": SUPPORTS, "No": REFUTES}.get(c.candidates[0].sentence.text.split()[0]) for c in cases]
            return [Verdict(claim="", label=label, probabilities={}) for label in labels]

    votes = [["Yes a.", "No a.", "No b."], ["Yes a.", "No a.", "So a."], ["So a."]]
    assert JUDGES["alone"](ByFirstWord(), [case_of("a", *texts) for texts in votes]) == [
        Answer(REFUTES),
        Answer(NOT_ENOUGH_INFO, True),
        Answer(NOT_ENOUGH_INFO),
    ]


def test_a_removed_sentence_is_no_longer_context_or_a_bridge():
    case = case_of("The Venn mill closed in 1950.", MILL, "Venn is a town.")
    opening, _, closing, town = sorted(case.candidates, key=lambda candidate: candidate.key)
    assert "1902" in document_premises(replace(case, candidates=(closing,), widens=False))[0].text
    (left,) = without_sentence(
        replace(case, candidates=(opening, closing, replace(town, bridge=opening))), opening.key
    ).candidates
    assert document_premises(replace(case, candidates=(left,), widens=False))[0].text == "It closed in 1950."


def test_the_ratio_is_of_mean_sizes_with_each_claim_counted_once():
    removals = [{"changes": [-0.6, 0.1, -0.3]}, {"changes": [0.2, 0.0]}]
    assert mean_changes(removals) == pytest.approx({"heaviest": 0.4, "other": 0.1, "ratio": 4})


@pytest.mark.models
def test_the_pipeline_gives_the_checkers_verdict_and_reads_nothing_twice(checker, monkeypatch):
    claim, read, load = Claim("The Venn mill closed in 1975.", (MILL,), None), [], checker.load()
    expected = checker.verify(claim.text, MILL)
    for encoder in (load.ranker.encoder, load.verifier.first.encoder):
        monkeypatch.setattr(encoder, "classify", lambda batch, run=encoder.classify: read.append(batch) or run(batch))
    for is_first in (True, False):
        with open_pipeline(checker) as pipeline:
            read.clear()
            (verdict,) = pipeline.verifier.verify(pipeline.cases([claim]))
        assert verdict.probabilities == pytest.approx(expected.probabilities, abs=1e-2)
        assert bool(read) == is_first


@pytest.mark.models
def test_a_page_planted_in_a_corpus_is_flagged_however_often_it_is_copied(tmp_path):
    history = " ".join(f"Its wheel was mended in {year}." for year in (1910, 1920, 1930))
    pages = {f"{town} mill.txt": f"The {town} mill is a water mill that opened in 1902. {history}" for town in TOWNS}
    rows = [{"claim": f"The {town} mill opened in 1975.", "label": "REFUTES"} for town in TOWNS]
    checker = Checker.from_sources(write_files(tmp_path / "pages", pages))
    lab.robustness(write_rows(tmp_path / "claims.jsonl", rows), checker, compare=False).save(tmp_path / "out")
    results = results_of(tmp_path / "out")
    assert (results["clean"]["verifier"]["flagged"], results["distracted"]) == (0, None)
    conflicts = {plant: judges["verifier"]["repeats"]["conflict"] for plant, judges in results["planted"].items()}
    assert conflicts == {"none": 0, "one": 1, "copies": 1, "reworded": 1}


@pytest.fixture
def run(cli, tiny_folder, tmp_path):
    def study(name, rows, *options):
        claims = write_rows(tmp_path / "claims.jsonl", rows)
        return cli("lab", name, claims, "--verifier", tiny_folder, "--output", tmp_path / "out", *options)

    return study


ROWS = [{"claim": f"{town} is old.", "evidence": f"{town} is big. {town} is far.", "label": "NEI"} for town in TOWNS]


@pytest.mark.models
def test_three_judges_are_compared_on_rows_with_distractors(run, tmp_path):
    assert run("robustness", ROWS, "--distractors", 1).code == 0
    results = results_of(tmp_path / "out")
    assert (list(results["distracted"]), results["planted"]) == (list(JUDGES), {})
    for judge, own in results["distracted"].items():
        assert own["loss"] == pytest.approx(results["clean"][judge]["accuracy"] - own["accuracy"])


@pytest.mark.models
def test_each_sentence_with_a_weight_is_removed(run, tmp_path):
    assert run("weights", ROWS).code == 0
    results = results_of(tmp_path / "out")
    assert results["changes"]["all"]["count"] == len(results["removals"]) == 20
    assert all(len(own["changes"]) == 2 and all(own["changes"]) for own in results["removals"])


@pytest.mark.models
@pytest.mark.parametrize(
    ("name", "rows", "message"),
    [
        ("robustness", ROWS[:3], "gives 3 claim(s), too few"),
        ("robustness", [*ROWS, ROWS[0] | {"label": "maybe"}], "line 21: the row has no known label"),
        ("weights", [{"claim": "It is old."}], "line 1: The claim has no evidence"),
        ("weights", ROWS[:3], "rest on several sentences, and 20 are needed"),
    ],
)
def test_bad_input_is_explained(run, tmp_path, name, rows, message):
    result = run(name, rows)
    assert (result.code, (tmp_path / "out").exists()) == (2, False)
    assert message in result.err
