import pytest
from support import lamp_rows, mill_pages_and_claims, write_rows
from tiny import save_tiny


@pytest.fixture(scope="session")
def tiny(tmp_path_factory):
    """A BERT that is no NLI model, and a ranker."""
    folder = tmp_path_factory.mktemp("tiny")
    calm = {"hidden_dropout_prob": 0.02, "attention_probs_dropout_prob": 0.0}
    encoder = save_tiny(folder / "encoder", labels=["a", "b"], **calm)
    return {"encoder": encoder, "ranker": save_tiny(folder / "ranker", labels=["score"])}


@pytest.fixture
def lamps(tmp_path):
    return write_rows(tmp_path / "lamps.jsonl", lamp_rows(30))


@pytest.fixture
def command(tiny, tmp_path):
    """The arguments that train on the tiny models. Later options overrule earlier ones."""

    def build(role, claims, *options):
        ranker = ["--ranker", tiny["ranker"]] if role == "verifier" else []
        fixed = ["--encoder", tiny["encoder"], *ranker, "--output", tmp_path / "model", "--precision", "float32"]
        return [str(part) for part in ("train", role, claims, *fixed, "--device", "cpu", "--json", *options)]

    return build


@pytest.fixture
def train(cli, command):
    return lambda *arguments: cli(*command(*arguments))


@pytest.fixture
def fever(tmp_path):
    """The options that name a small corpus, and claims about it in FEVER's format."""
    pages, rows = mill_pages_and_claims()
    return ["--source", write_rows(tmp_path / "pages.jsonl", pages)], write_rows(tmp_path / "fever.jsonl", rows), rows
