"""`lab drift`"""

import json
import math
import shutil

import numpy as np
import pytest
import torch
from studies import results_of
from tiny import save_tiny
from transformers import AutoModelForSequenceClassification

from claimgraph import InputError, lab
from claimgraph.models.nodes import Node
from claimgraph.models.saved import base_name
from claimgraph.studies.verdicts.drift.attention import divergences, shares


@pytest.mark.parametrize("seed", range(3))
def test_the_divergence_is_symmetric_bounded_and_the_sum_of_its_parts(tiny, seed):
    item = tiny.tokenise.node(Node("Ada rows", "", "Bo swims far"))
    size = len(item.pieces)
    first, second = np.random.default_rng(seed).dirichlet([0.1] * size, (2, 2, 3, size)).astype(np.float32)
    total, *parts = found = divergences(item, first, second)
    np.testing.assert_allclose(total, sum(parts), atol=1e-5)
    np.testing.assert_allclose(found, divergences(item, second, first), atol=1e-6)
    assert 0 < total.min() <= total.max() <= math.log(2)
    assert divergences(item, first, first).max() < 1e-6


def test_attention_that_moves_to_the_other_text_is_told_apart(tiny):
    item = tiny.tokenise.node(Node("a", "", "bc"))
    assert item.labels == ["[CLS]", "b", "##c", "[SEP]", "a", "[SEP]"]
    to_self, to_b = np.eye(6, dtype=np.float32)[None, None], np.eye(6, dtype=np.float32)[None, None, [0, 1, 2, 3, 1, 5]]
    assert divergences(item, to_self, to_b).ravel() / math.log(2) == pytest.approx([1 / 3, 1 / 6, 1 / 6, 0])
    assert shares(item, to_b).ravel().tolist() == [1, 0, 0]


def test_only_the_layer_that_was_changed_drifts(tiny_folder, tmp_path):
    changed = shutil.copytree(tiny_folder, tmp_path / "changed")
    model = AutoModelForSequenceClassification.from_pretrained(changed)
    with torch.no_grad():
        model.bert.encoder.layer[1].attention.self.query.weight[8:16] *= -1
    model.save_pretrained(changed)
    study = lab.drift(changed, tiny_folder, limit=120)
    assert (study.heads > 1e-5).tolist() == [[False] * 4, [False, True, False, False]]
    assert [own["mean"] for own in study.probes["Label"]["difference"][:2]] == [0, 0]


def test_a_trained_model_is_compared_with_its_base(cli, trained, tmp_path):
    assert cli("lab", "drift", trained("kgat"), "--limit", 30, "--output", tmp_path / "out").code == 0
    results = results_of(tmp_path / "out")
    assert results["made_with"]["second"]["name"] == trained("base")
    assert all(own["interval"][0] > 0 for own in results["divergence"]["between"])
    assert (results["probes"], list(results["skipped"])) == ({}, ["Label"])


def test_real_claims_and_sentence_tasks_are_probed(trained, checker_of, tmp_path):
    lines = (f"{('tr', 'tr', 'tr', 'va', 'te')[n % 5]}\t{n % 2}\t{'ab'[n % 2]} {n}" for n in range(120))
    (tmp_path / "bigram_shift.txt").write_text("\n".join(lines))
    claims = f"{trained('base')}/../lamps.jsonl"
    study = lab.drift(
        trained("kgat"), claims=claims, checker=checker_of("kgat"), sentences=tmp_path / "bigram_shift.txt"
    )
    study.save(tmp_path / "out")
    assert (list(results_of(tmp_path / "out")["probes"]), study.pairs["read"]) == (["Label", "BShift"], 150)


def test_a_base_that_has_moved_or_is_not_recorded_must_be_named(trained, tmp_path):
    folder = shutil.copytree(trained("kgat"), tmp_path / "moved")
    with pytest.raises(InputError, match="Name it as the second model"):
        lab.drift(folder)
    assert base_name(str(folder / "encoder"), folder) is None
    manifest = json.loads((folder / "claimgraph-model.json").read_text())
    assert manifest.pop("base") == "../base"
    (folder / "claimgraph-model.json").write_text(json.dumps(manifest))
    with pytest.raises(InputError, match="does not record an encoder"):
        lab.drift(folder)


def test_models_that_cannot_be_compared_are_refused(tiny_folder, tmp_path):
    lower = save_tiny(tmp_path / "lower")
    tokenizer = json.loads((tmp_path / "lower/tokenizer.json").read_text())
    (tmp_path / "lower/tokenizer.json").write_text(json.dumps(tokenizer | {"normalizer": {"type": "Lowercase"}}))
    deeper = save_tiny(tmp_path / "deeper", num_hidden_layers=3)
    for second, message in [(lower, "different tokenizers"), (deeper, "cannot be paired"), (None, "Name a second")]:
        with pytest.raises(InputError, match=message):
            lab.drift(tiny_folder, second)
