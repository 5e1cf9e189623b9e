"""What is refused before any training starts, and what training is shown."""

import json
import shutil

import pytest
from support import MILL, lamp_rows, write_rows

from claimgraph.training.loop import Trainer


@pytest.fixture
def stages(monkeypatch):
    seen, fit = [], Trainer.fit
    monkeypatch.setattr(Trainer, "fit", lambda self, stage: seen.append(stage) or fit(self, stage))
    return seen


@pytest.fixture
def refused(train, stages, tmp_path):
    def run(*arguments):
        stages.clear()
        result = train("verifier", *arguments)
        assert (result.code, result.out, stages) == (2, "", [])
        assert not (tmp_path / "model.partial").exists()
        return " ".join(result.err.split())

    return run


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"label": "MAYBE"}, "line 5: the label is 'MAYBE'. Give one of SUPPORTS"),
        ({"label": None}, "line 5: the row has no label"),
        ({"claim": ""}, "line 5: the row has no claim"),
        ({"claim": "lit " * 600}, "line 5: the claim is past"),
        ({"claim": "lit " * 100}, "line 5: the claim is past"),
        ({"evidence": [7]}, "line 5: the evidence is not text"),
    ],
)
def test_a_bad_row_is_named(refused, tmp_path, change, message):
    rows = lamp_rows(12)
    rows[4] |= change
    assert message in refused(write_rows(tmp_path / "rows.jsonl", rows))


def test_one_class_is_refused_and_two_get_a_warning(refused, train, tmp_path):
    rows = lamp_rows(18)
    assert "only SUPPORTS claims" in refused(write_rows(tmp_path / "one.jsonl", rows[::3]))
    run = train("verifier", write_rows(tmp_path / "two.jsonl", rows[::3] + rows[1::3]))
    assert (run.code, "no NOT ENOUGH INFO claims" in run.err) == (0, True)


@pytest.mark.parametrize(
    ("line", "problem"), [(["Mill_1", 2], "no sentence 2 in Mill_1"), (["Gone", 0], "no document Gone")]
)
def test_gold_evidence_must_be_in_the_index(refused, train, fever, tmp_path, line, problem):
    corpus, _, rows = fever
    rows[3]["evidence"] = [[[1, 1, *line]]]
    rows[4]["evidence"].append([[1, 1, *line]])
    claims = write_rows(tmp_path / "rows.jsonl", rows[:12])
    message = refused(claims, *corpus)
    assert f"line 4: the index has {problem}" in message
    assert "1 of the 12 claims" in message
    (figures,) = train("verifier", claims, *corpus, "--skip-missing").rows
    assert figures["training_claims"] + figures["validation_claims"] == 11


def test_gold_by_number_needs_its_corpus(refused, fever):
    assert "--index DIR" in refused(fever[1])


def test_options_of_another_model_are_refused(refused, lamps):
    assert "--layers is an option of gear" in refused(lamps, "--layers", 2)


def test_an_encoder_whose_files_do_not_match_is_refused(refused, tiny, lamps, tmp_path):
    encoder = shutil.copytree(tiny["encoder"], tmp_path / "encoder")
    config = json.loads((encoder / "config.json").read_text())
    (encoder / "config.json").write_text(json.dumps(config | {"intermediate_size": 48}))
    assert "could not be loaded as an encoder" in refused(lamps, "--encoder", encoder)


def test_an_output_is_never_replaced_silently(refused, train, lamps, tmp_path):
    output = tmp_path / "model"
    output.mkdir()
    (output / "thesis.txt").write_text("mine")
    assert "holds other files" in refused(lamps, "--overwrite")
    assert "is a file" in refused(lamps, "--output", lamps, "--overwrite")
    (output / "thesis.txt").unlink()
    assert train("verifier", lamps).code == 0
    before = (output / "head.safetensors").read_bytes()
    assert "Add --overwrite" in refused(lamps, "--seed", 1)
    assert "only SUPPORTS" in refused(lamps, "--overwrite", "--limit", 1)
    assert (output / "head.safetensors").read_bytes() == before
    assert train("verifier", lamps, "--seed", 1, "--overwrite").code == 0
    assert (output / "head.safetensors").read_bytes() != before


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format": 3}, "Upgrade claimgraph"),
        ({"role": "ranker"}, "holds a ranker, not a verifier. Give it with --ranker"),
        ({"options": {"model": "gear", "layout": "gear"}}, "do not belong together"),
        ({"options": None}, "damaged"),
    ],
)
def test_a_mismatched_checkpoint_is_refused(train, cli, tiny, lamps, tmp_path, change, message):
    train("verifier", lamps, "--limit", 9)
    path = tmp_path / "model/claimgraph-model.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | change))
    run = cli("verify", "It opened.", "--evidence", MILL, "--verifier", path.parent, "--ranker", tiny["ranker"])
    assert (run.code, message in " ".join(run.err.split())) == (2, True)


def test_gold_leads_in_training_and_never_reaches_validation(train, stages, fever, tmp_path):
    corpus, claims, rows = fever
    others = [["Mill_0", 0], ["Mill_1", 0], ["Mill_2", 0], ["Mill_3", 0], ["Mill_4", 0]]
    retrieved = write_rows(tmp_path / "found.jsonl", [{"id": row["id"], "predicted_evidence": others} for row in rows])
    assert train("verifier", claims, *corpus, "--retrieved", retrieved).code == 0
    (stage,), found = stages, [f"Mill {n} is old." for n in range(5)]
    assert all([node.text for node in graph.nodes] == found for graph in stage.validation)
    for graph in stage.training:
        texts = [node.text for node in graph.nodes]
        assert texts == found if graph.label == 2 else "shut" in texts[0] and texts[1:] == found[:4]
    pages = [
        {g.nodes[0].claim.split()[1] for g in graphs if g.label < 2} for graphs in (stage.training, stage.validation)
    ]
    assert pages[1]
    assert not pages[0] & pages[1]


def test_a_table_trains_like_json(train, tmp_path):
    rows = lamp_rows(12)
    lines = [f'{row["claim"]};{row["label"].lower()};"{row["evidence"]}"' for row in rows]
    (tmp_path / "rows.csv").write_text("\r\n".join(["Claim;Label;Evidence", *lines]), encoding="utf-8-sig")
    train("verifier", tmp_path / "rows.csv", "--output", tmp_path / "a")
    train("verifier", write_rows(tmp_path / "rows.jsonl", rows), "--output", tmp_path / "b")
    assert (tmp_path / "a/head.safetensors").read_bytes() == (tmp_path / "b/head.safetensors").read_bytes()


def test_a_file_put_beside_a_model_is_never_overwritten(refused, train, lamps, tmp_path):
    train("verifier", lamps)
    (tmp_path / "model/notes.txt").write_text("Mine.")
    assert "such as notes.txt" in refused(lamps, "--overwrite")
    assert (tmp_path / "model/notes.txt").exists()


def test_an_output_may_not_take_the_name_of_a_built_in_verifier(refused, lamps, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert "built-in" in refused(lamps, "--output", "graph-head")


def test_a_row_of_text_among_fever_rows_is_named(refused, fever, tmp_path):
    corpus, _, rows = fever
    rows[6]["evidence"] = MILL
    assert "line 7: the evidence is text" in refused(write_rows(tmp_path / "mixed.jsonl", rows), *corpus)


def test_a_threshold_does_not_go_with_retrieved_evidence(refused, fever):
    corpus, claims, _ = fever
    assert "Leave one out" in refused(claims, *corpus, "--retrieved", claims, "--threshold", 0.1)
