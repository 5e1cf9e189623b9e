"""`train verifier`, and the models that it leaves."""

import json
import shutil

import pytest
import torch
from safetensors.torch import load_file
from support import MILL, lamp_rows, write_rows
from tiny import save_tiny

from claimgraph import Checker, Settings


@pytest.fixture
def checker_of(tiny):
    return lambda model: Checker(settings=Settings(verifier=model, ranker=tiny["ranker"], precision="float32"))


def manifest(folder):
    return json.loads((folder / "claimgraph-model.json").read_text())


@pytest.mark.parametrize(("model", "least", "most"), [("gear", 0.95, 1), ("kgat", 0.95, 1), ("pair", 0.4, 0.75)])
def test_only_a_graph_learns_what_takes_two_sentences(train, cli, tiny, lamps, tmp_path, model, least, most):
    claims = write_rows(tmp_path / "lamps.jsonl", lamp_rows(150, seed=2))
    options = ["--epochs", 6, "--learning-rate", 2e-3, *(["--graph-rate", 0.01] if model == "gear" else [])]
    assert train("verifier", claims, "--model", model, "--validation", lamps, *options).code == 0
    unseen = write_rows(tmp_path / "unseen.jsonl", lamp_rows(60, seed=1))
    models = ["--verifier", tmp_path / "model", "--ranker", tiny["ranker"], "--precision", "float32"]
    (report,) = cli("evaluate", "given", unseen, *models, "--output", tmp_path / "out.jsonl", "--json").rows
    assert least <= report["label_accuracy"] <= most


@pytest.mark.parametrize(
    ("architecture", "options"),
    [
        ("bert", "--model concat"),
        ("bert", "--model gear --layers 3 --aggregator max --no-relu --frozen --epochs 2"),
        ("bert", "--preset paper --epochs 1 --precision bfloat16"),
        ("roberta", "--edges dot --nodes uniform"),
        ("deberta-v2", ""),
        ("deberta-v2", "--frozen --epochs 2"),
    ],
)
def test_a_saved_model_stands_alone_and_cites(train, checker_of, lamps, tmp_path, architecture, options):
    encoder = save_tiny(tmp_path / "encoder", architecture)
    assert train("verifier", lamps, "--encoder", encoder, *options.split()).code == 0
    shutil.rmtree(encoder)
    moved = (tmp_path / "model").rename(tmp_path / "moved")
    long = "The mill " + "ground corn and " * 30 + "rye."
    verdict = checker_of(moved).verify("The Venn mill closed in 1950.", [MILL, long])
    weights = [item.weight for item in verdict.evidence]
    assert sum(verdict.probabilities.values()) == pytest.approx(1)
    assert (len(weights), sum(weights), weights) == (4, pytest.approx(1), sorted(weights, reverse=True))
    assert checker_of(moved).verify("The Venn mill closed in 1950.", []).label == "NOT ENOUGH INFO"
    assert (manifest(moved)["format"], manifest(moved)["options"]["layout"]) == (2, "nli")
    assert not list(tmp_path.glob("*.partial"))
    assert len({path.stat().st_mode for path in moved.rglob("*.*")}) == 1
    assert {path.suffix for path in moved.rglob("*.*")} == {".json", ".jsonl", ".md", ".safetensors"}


def test_the_card_and_curve_tell_of_the_run_and_name_no_path(train, lamps, tmp_path):
    run = train("verifier", lamps, "--model", "gear", "--epochs", 2)
    curve = [json.loads(line) for line in (tmp_path / "model/curve.jsonl").read_text().splitlines()]
    card = (tmp_path / "model/README.md").read_text()
    assert [(point["stage"], point["epoch"]) for point in curve[:3]] == [("pairs", 1), ("pairs", 2), ("gear", 1)]
    assert 11 <= len(curve) - 2 <= 50
    assert run.rows[0]["validation_accuracy"] == max(point["accuracy"] for point in curve[2:])
    assert "validation loss" in run.err
    assert "lamps.jsonl" in card
    assert str(tmp_path.parent) not in card + (tmp_path / "model/claimgraph-model.json").read_text()


@pytest.mark.parametrize(("options", "changes"), [([], True), (["--frozen"], False)])
def test_only_a_frozen_encoder_stays_as_it_was(train, tiny, lamps, tmp_path, options, changes):
    train("verifier", lamps, *options)
    before, after = (load_file(f"{f}/model.safetensors") for f in (tiny["encoder"], tmp_path / "model/encoder"))
    name = "encoder.layer.0.output.dense.weight"
    assert torch.equal(before[f"bert.{name}"], after.get(name, after.get(f"bert.{name}"))) != changes


def test_a_seed_fixes_the_weights(train, lamps, tmp_path):
    for name, seed in [("a", 1), ("b", 1), ("c", 2)]:
        train("verifier", lamps, "--seed", seed, "--output", tmp_path / name)
    a, b, c = ((tmp_path / name / "head.safetensors").read_bytes() for name in "abc")
    assert a == b != c


def test_a_verifier_can_start_from_a_trained_ranker(train, fever, tmp_path):
    corpus, claims, _ = fever
    assert train("ranker", claims, *corpus, "--output", tmp_path / "ranker").code == 0
    ranker = tmp_path / "ranker"
    run = train("verifier", claims, *corpus, "--frozen", "--epochs", 1, "--encoder", ranker, "--ranker", ranker)
    assert run.code == 0
    assert len({(tmp_path / name / "encoder/model.safetensors").read_bytes() for name in ("ranker", "model")}) == 1


def test_scifact_gives_a_verifier_that_labels_each_abstract(train, cli, tiny, tmp_path):
    corpus = [
        {"doc_id": n, "title": "Mice", "abstract": ["We had mice.", f"Drug {n} {'+-'[n % 2] * 9}."]} for n in range(20)
    ]
    rows = [
        {
            "id": n,
            "claim": f"Drug {n} helps.",
            "evidence": {n: [{"label": ["SUPPORT", "CONTRADICT"][n % 2], "sentences": [1]}]},
        }
        for n in range(20)
    ]
    rows[0]["evidence"] = {}
    source, claims = write_rows(tmp_path / "corpus.jsonl", corpus), write_rows(tmp_path / "claims.jsonl", rows)
    assert train("verifier", claims, "--source", source).code == 0
    models = ["--verifier", tmp_path / "model", "--ranker", tiny["ranker"]]
    (verdict,) = cli(
        "verify", "Drug 3 helps.", "--evidence", "Drug 3 works.", "--evidence", "Drug 3 fails.", *models, "--json"
    ).rows
    assert manifest(tmp_path / "model")["options"]["by_document"]
    assert [item["label"] is None for item in verdict["evidence"]] == [False, False]


def gold_weight(folder, tiny, fever):
    (_, pages), _, rows = fever
    settings = Settings(verifier=str(folder), ranker=tiny["ranker"], precision="float32")
    verdicts = Checker.from_sources(pages, settings=settings).verify_many(row["claim"] for row in rows[::3])
    return sum(item.weight for verdict in verdicts for item in verdict.evidence if " shut " in item.text)


def test_gold_supervision_moves_the_weight_to_sentences_like_the_gold_ones(train, tiny, fever, tmp_path):
    corpus, claims, _ = fever
    for name, options in [("none", []), ("gold", ["--supervise", "gold", "--beta", 50])]:
        run = train(
            "verifier", claims, *corpus, "--epochs", 3, "--learning-rate", 2e-3, *options, "--output", tmp_path / name
        )
        assert run.code == 0
    assert gold_weight(tmp_path / "gold", tiny, fever) > gold_weight(tmp_path / "none", tiny, fever) + 2


@pytest.mark.parametrize("options", [[], ["--frozen", "--nodes", "scaled"]])
def test_weak_supervision_trains_a_teacher_first_and_pooling_keeps_the_best_node(
    train, checker_of, lamps, tmp_path, options
):
    assert train("verifier", lamps, "--supervise", "weak", "--pool", 0.9, "--epochs", 1, *options).code == 0
    curve = [json.loads(line)["stage"] for line in (tmp_path / "model/curve.jsonl").read_text().splitlines()]
    assert list(dict.fromkeys(curve)) == ["teacher", "kgat"]
    verdict = checker_of(tmp_path / "model").verify("Lit.", ["A on.", "Bulb is off."])
    assert [item.weight for item in verdict.evidence] == [1, 0]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--supervise gold", "marks no gold sentences"),
        ("--supervise weak --model gear", "an option of kgat"),
        ("--beta 3", "with --supervise gold or weak"),
        ("--pool nan", "--pool is nan"),
        ("--pool 0.1 --nodes uniform", "leaves no attention"),
    ],
)
def test_supervision_that_cannot_work_is_refused(train, lamps, options, message):
    run = train("verifier", lamps, *options.split())
    assert (run.code, message in run.err) == (2, True)
