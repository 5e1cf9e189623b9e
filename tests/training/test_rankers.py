import json

import pytest
from support import write_rows

from claimgraph import Checker, Settings


@pytest.mark.parametrize("options", ["--model bert --epochs 8", "--model esim --members 2 --epochs 3 --batch-size 16"])
def test_a_ranker_learns_which_sentence_settles_a_claim(train, fever, tmp_path, options):
    corpus, claims, _ = fever
    assert train("ranker", claims, *corpus, "--learning-rate", 2e-3, "--candidates", 3, *options.split()).code == 0
    train("verifier", claims, *corpus, "--model", "pair", "--frozen", "--epochs", 1, "--output", tmp_path / "pair")
    checker = Checker(settings=Settings(ranker=tmp_path / "model", verifier=tmp_path / "pair", precision="float32"))
    text = "Mill 77 is old. Mill 77 shut in 1977. Mill 77 has a pond."
    evidence = checker.verify("Mill 77 was closed in 1977.", text).evidence
    assert evidence[0].text == "Mill 77 shut in 1977."
    assert all(0 <= item.relevance < evidence[0].relevance <= 1 for item in evidence[1:])
    assert checker.verify("Mill 77 was closed in 1977.", []).evidence == ()


def test_the_members_of_an_ensemble_are_trained_one_by_one(train, fever, tmp_path):
    corpus, claims, _ = fever
    train("ranker", claims, *corpus, "--model", "esim", "--members", 2, "--epochs", 1, "--limit", 12)
    curve = [json.loads(line) for line in (tmp_path / "model/curve.jsonl").read_text().splitlines()]
    assert [point["stage"] for point in curve] == ["esim-1", "esim-2"]
    assert curve[0]["validation_loss"] != curve[1]["validation_loss"]


def test_without_a_corpus_the_other_rows_are_the_negatives(train, tmp_path):
    rows = [{"claim": f"Mill {n} shut.", "evidence": f"Mill {n} closed.", "label": "SUPPORTS"} for n in range(12)]
    assert train("ranker", write_rows(tmp_path / "rows.jsonl", rows)).rows[0]["training_claims"] == 10


def test_claims_that_nothing_settles_teach_no_ranker(train, fever, tmp_path):
    corpus, _, rows = fever
    run = train("ranker", write_rows(tmp_path / "rows.jsonl", rows[2::3]), *corpus)
    assert (run.code, "supported or refuted" in run.err) == (2, True)
