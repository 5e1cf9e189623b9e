"""Models that a release saved. The folders in `format_1` are never regenerated."""

import json
import math
import shutil
from pathlib import Path

import pytest
import torch
from safetensors.torch import save_file
from support import MILL

from claimgraph import Checker, InputError, Settings

FORMAT_1 = Path(__file__).parent / "format_1"


def with_esim_weights(folder):
    """Even a tiny ESIM has 10 MB of weights, so only their names and shapes are kept."""
    shapes = json.loads((folder / "shapes.json").read_text())
    tensors = {
        name: (0.1 * (torch.arange(math.prod(shape), dtype=torch.float64) ** 1.5 + place).sin()).float().view(shape)
        for place, (name, shape) in enumerate(shapes.items())
    }
    save_file(tensors, folder / "head.safetensors")
    return folder


def verdict_of(verifier, ranker, scratch):
    folder = FORMAT_1 / ranker
    if ranker == "esim":
        folder = with_esim_weights(shutil.copytree(folder, scratch / ranker))
    checker = Checker(settings=Settings(verifier=FORMAT_1 / verifier, ranker=folder, precision="float32"))
    return checker.verify("The Venn mill closed in 1950.", MILL)


@pytest.mark.parametrize(("verifier", "ranker"), [("kgat", "bert"), ("gear", "esim")])
def test_a_model_of_format_1_gives_what_it_gave(verifier, ranker, tmp_path):
    expected = json.loads((FORMAT_1 / "expected.json").read_text())[verifier]
    verdict = verdict_of(verifier, ranker, tmp_path)
    assert verdict.probabilities == pytest.approx(expected["probabilities"], abs=1e-4)
    assert {item.text: item.relevance for item in verdict.evidence} == pytest.approx(expected["relevance"], abs=1e-4)


def test_a_graph_head_of_format_1_gives_much_what_it_gave(tmp_path):
    """It now reads other premises, so its figures move a little."""
    expected = json.loads((FORMAT_1 / "expected.json").read_text())["graph-head"]
    assert verdict_of("graph-head", "bert", tmp_path).probabilities == pytest.approx(
        expected["probabilities"], abs=0.05
    )


@pytest.mark.models
def test_a_graph_head_of_format_1_on_the_default_model_gives_sensible_verdicts():
    checker = Checker(settings=Settings(verifier=FORMAT_1 / "default-head"))
    claims = {
        "The Venn mill closed in 1950.": "SUPPORTS",
        "The Venn mill employed 900 people.": "REFUTES",
        "The Orwell bridge opened in 1982.": "NOT ENOUGH INFO",
        "The Orwell mill employed 900 people.": "NOT ENOUGH INFO",
        "Penguins eat krill.": "NOT ENOUGH INFO",
    }
    assert [verdict.label for verdict in checker.verify_many(claims, MILL)] == list(claims.values())


@pytest.mark.parametrize(
    ("old", "new"),
    [('"temperature": ', '"temperature": -'), ('"encoder": null', '"encoder": 5'), ('"nli"', '"other"')],
)
def test_a_wrong_value_in_a_manifest_is_refused(old, new, tmp_path):
    manifest = shutil.copytree(FORMAT_1 / "kgat", tmp_path / "kgat") / "claimgraph-model.json"
    manifest.write_text(manifest.read_text().replace(old, new))
    with pytest.raises(InputError, match="damaged"):
        verdict_of(manifest.parent, "bert", tmp_path)
