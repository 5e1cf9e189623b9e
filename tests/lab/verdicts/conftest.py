import pytest
from support import lamp_rows, write_rows
from tiny import save_tiny

from claimgraph import Checker, Settings
from claimgraph.cli import main


def numbered(rows):
    return [row | {"claim": f"Lit {number:03}."} for number, row in enumerate(rows)]


@pytest.fixture(scope="session")
def trained(tmp_path_factory):
    """Tiny verifiers by name, each trained on first use. They know what `lamp_rows` needs: two sentences together."""
    folder = tmp_path_factory.mktemp("trained")
    calm = {"hidden_dropout_prob": 0.02, "attention_probs_dropout_prob": 0.0, "max_position_embeddings": 256}
    base, ranker = save_tiny(folder / "base", labels=["a", "b"], **calm), save_tiny(folder / "ranker", labels=["score"])
    claims, nli = (
        write_rows(folder / "lamps.jsonl", numbered(lamp_rows(150, seed=2))),
        save_tiny(folder / "nli", "deberta-v2"),
    )
    options = {
        "kgat": ["--encoder", base, "--epochs", 6, "--learning-rate", 2e-3],
        "gear": ["--encoder", base, "--epochs", 2, "--learning-rate", 2e-3, "--graph-rate", 0.01],
        "concat": ["--encoder", base, "--frozen", "--epochs", 1],
        "graph-head": ["--encoder", nli, "--epochs", 2],
    }

    def path(name):
        if not (folder / name).exists():
            fixed = ["--ranker", ranker, "--output", folder / name, "--precision", "float32"]
            with pytest.raises(SystemExit, match="0"):
                main([str(part) for part in ("train", "verifier", claims, "--model", name, *fixed, *options[name])])
        return str(folder / name)

    return path


@pytest.fixture
def checker_of(trained):
    def build(name, *sources):
        settings = Settings(verifier=trained(name), ranker=trained("ranker"), precision="float32")
        return Checker.from_sources(*sources, settings=settings) if sources else Checker(settings=settings)

    return build


@pytest.fixture
def lamps(tmp_path):
    return write_rows(tmp_path / "lamps.jsonl", numbered(lamp_rows(60, seed=5)))
