"""`train verifier --model graph-head`"""

import json

import pytest
import torch
from safetensors.torch import load_file
from support import MILL, write_rows
from tiny import save_tiny

from claimgraph import Checker, InputError, Settings
from claimgraph.models.hub import DEFAULT_NLI


def weights(folder):
    return torch.cat([tensor.flatten() for _, tensor in sorted(load_file(folder / "head.safetensors").items())])


@pytest.fixture
def mills(tmp_path):
    """Evidence that repeats the claim supports it."""
    rows = [
        {"claim": f"Mill {n} shut in {1900 + n}.", "evidence": f"Mill {n} shut in {year}.", "label": label}
        for n in range(30)
        for year, label in [(1900 + n, "SUPPORTS"), (1800 + n, "REFUTES")]
    ]
    return write_rows(tmp_path / "mills.jsonl", rows)


def test_a_head_learns_on_any_nli_model(train, tiny, mills, tmp_path):
    options = ["--model", "graph-head", "--encoder", save_tiny(tmp_path / "nli"), "--learning-rate", 0.05]
    assert train("verifier", mills, *options).code == 0
    checker = Checker(settings=Settings(verifier=tmp_path / "model", ranker=tiny["ranker"]))
    labels = [checker.verify("Mill 77 shut in 1977.", f"Mill 77 shut in {year}.").label for year in (1977, 1877)]
    assert labels == ["SUPPORTS", "REFUTES"]


def test_training_goes_on_from_a_trained_head(train, mills, tmp_path):
    first, second = tmp_path / "model", tmp_path / "second"
    train("verifier", mills, "--model", "graph-head", "--encoder", save_tiny(tmp_path / "nli"))
    train("verifier", mills, "--model", "graph-head", "--encoder", first, "--learning-rate", 1e-9, "--output", second)
    assert torch.allclose(weights(first), weights(second), atol=1e-6)


def test_training_that_makes_a_head_worse_says_so(train, mills, tmp_path):
    options = ["verifier", mills, "--model", "graph-head", "--encoder"]
    assert "does worse" not in train(*options, save_tiny(tmp_path / "nli"), "--learning-rate", 0.05).err
    ruinous = train(*options, tmp_path / "model", "--learning-rate", 1, "--epochs", 1, "--output", tmp_path / "next")
    assert "does worse on the held-out claims" in " ".join(ruinous.err.split())


def test_a_head_needs_an_nli_model(train, mills, tmp_path):
    run = train("verifier", mills, "--model", "graph-head")
    assert run.code == 2
    assert "three-way NLI model" in run.err
    assert not list(tmp_path.glob("model*"))


def test_a_head_on_an_encoder_of_another_width_is_refused(train, tiny, mills, tmp_path):
    train("verifier", mills, "--model", "graph-head", "--encoder", save_tiny(tmp_path / "nli"), "--epochs", 1)
    save_tiny(tmp_path / "model/encoder", hidden_size=16)
    with pytest.raises(InputError, match="do not belong together"):
        Checker(settings=Settings(verifier=tmp_path / "model", ranker=tiny["ranker"])).verify("A mill.", MILL)


@pytest.mark.models
def test_on_the_default_model_training_starts_from_the_shipped_head(cli, mills, tmp_path):
    folder = tmp_path / "model"
    options = ["--model", "graph-head", "--limit", 12, "--epochs", 1, "--learning-rate", 1e-9, "--output", folder]
    assert cli("train", "verifier", mills, *options).code == 0
    checkers = Checker(), Checker(settings=Settings(verifier=folder))
    shipped, trained = (checker.verify("The Venn mill opened in 1920.", MILL) for checker in checkers)
    assert trained.probabilities == pytest.approx(shipped.probabilities, abs=1e-4)
    assert sorted(path.stem for path in (folder / "adapters").iterdir()) == ["base", "large"]
    assert not (folder / "encoder").exists()
    assert json.loads(cli("models", "list", "--verifier", folder, "--json").out)["verifier"]["name"] == DEFAULT_NLI
    with pytest.raises(InputError, match="German, which these models do not know"):
        Checker(settings=Settings(verifier=folder)).verify("Die Mühle wurde im Jahr 1902 von der Stadt gebaut.", MILL)
