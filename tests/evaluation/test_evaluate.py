import json

import pytest
from support import MILL, write_rows

CLAIM = "The Venn mill opened in 1902."


def read_rows(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


@pytest.fixture
def evaluate(cli, tmp_path):
    def run(benchmark, claims, *options, corpus=None):
        evidence = ["--source", write_rows(tmp_path / "corpus.jsonl", corpus)] if corpus else []
        path, output = write_rows(tmp_path / "claims.jsonl", claims), tmp_path / "out.jsonl"
        result = cli("evaluate", benchmark, path, *evidence, "--output", output, "--overwrite", "--json", *options)
        assert read_rows(path) == claims
        return result, read_rows(output)

    return run


@pytest.mark.models
def test_fever_predictions_do_not_depend_on_the_gold(evaluate, cli, tmp_path):
    pages = [{"id": f"Mill_{n}", "lines": f"0\tThe Orwell mill number {n} opened late ."} for n in range(20)]
    pages += [{"id": "Venn_mill", "lines": f"0\t\n1\t{CLAIM}"}, {"id": "Quartz", "lines": "0\tQuartz is hard ."}]
    claim = {"id": 7, "claim": CLAIM}
    blind, predictions = evaluate("fever", [claim], corpus=pages)
    assert (blind.code, blind.rows[0]["scored"], "recall" in blind.rows[0]) == (0, 0, False)
    assert "not scored" in blind.err
    for line, recall in [(["Quartz", 0], 0), (["Venn_mill", 1], 1)]:
        run, rows = evaluate("fever", [{**claim, "label": "SUPPORTS", "evidence": [[[1, 1, *line]]]}], corpus=pages)
        assert rows == predictions
        assert (run.rows[0]["label_accuracy"], run.rows[0]["recall"]) == (1, recall)
    (scores,) = cli("score", "fever", tmp_path / "out.jsonl", tmp_path / "claims.jsonl", "--json").rows
    assert scores.items() <= run.rows[0].items()
    assert {"claims_per_second", "seconds", "version", "models", "settings"} <= run.rows[0].keys()
    assert all(model["revision"] for model in run.rows[0]["models"].values())


@pytest.mark.models
def test_scifact_predictions_do_not_depend_on_the_cited_documents(evaluate):
    corpus = [{"doc_id": n, "title": "Tides", "abstract": [f"Salt marsh {n} floods daily."]} for n in range(20)]
    corpus.append({"doc_id": 77, "title": "Sleep", "abstract": ["We studied mice.", "Caffeine delays sleep in mice."]})
    claim = {"id": 1, "claim": "Caffeine delays sleep in mice."}
    gold = {"77": [{"label": "SUPPORT", "sentences": [1]}]}
    run, predictions = evaluate("scifact", [{**claim, "evidence": gold, "cited_doc_ids": [77]}], corpus=corpus)
    assert (run.rows[0]["abstract_rationalized_f1"], run.rows[0]["ndcg_at_10"]) == (1, 1)
    run, rows = evaluate("scifact", [{**claim, "evidence": {}, "cited_doc_ids": [3]}], corpus=corpus)
    assert (rows, run.rows[0]["ndcg_at_10"]) == (predictions, 0)


@pytest.mark.models
def test_given_names_broken_rows_and_counts_unchecked_ones(evaluate):
    claims = [
        {"id": "a", "claim": CLAIM, "evidence": [MILL], "label": "SUPPORTS"},
        {"id": "b", "claim": CLAIM, "evidence": [MILL], "label": "PERHAPS"},
        {"id": "c", "claim": "It turned. " * 300, "evidence": [MILL], "label": "REFUTES"},
        {"id": "d", "claim": CLAIM, "evidence": [MILL], "label": "SUPPORTS"},
    ]
    run, rows = evaluate("given", claims, "--limit", 2)
    assert rows == [{"id": "a", "predicted_label": "SUPPORTS"}, {"id": "c", "predicted_label": "NOT ENOUGH INFO"}]
    assert (run.code, run.rows[0]["label_accuracy"], run.rows[0]["unchecked"]) == (2, 0.5, 1)
    assert "line 2: the label is 'PERHAPS'" in run.err


def test_score_pairs_in_order_when_the_gold_has_no_ids(cli, tmp_path):
    gold = write_rows(tmp_path / "gold.jsonl", [{"id": 0, "label": "NOT ENOUGH INFO"}] * 2)
    rows = [{"predicted_label": label, "predicted_evidence": []} for label in ("REFUTES", "NOT ENOUGH INFO")]
    run = cli("score", "fever", write_rows(tmp_path / "out.jsonl", rows), gold)
    assert run.out.splitlines()[0] == "label_accuracy  0.5"
    assert "paired in order" in run.err
    assert cli("score", "fever", write_rows(tmp_path / "out.jsonl", rows[:1]), gold).code == 2
