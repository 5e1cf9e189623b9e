import pytest
from support import mill_pages_and_claims, write_rows
from tiny import save_tiny


@pytest.fixture(scope="session")
def models(tmp_path_factory):
    folder = tmp_path_factory.mktemp("models")
    verifier, ranker = save_tiny(folder / "nli"), save_tiny(folder / "ranker", labels=["score"])
    return ["--verifier", str(verifier), "--ranker", str(ranker), "--candidates", "2", "--precision", "float32"]


@pytest.fixture(autouse=True)
def workspace(tmp_path, monkeypatch):
    """Pages, and 150 rows on them that are both claims and texts."""
    monkeypatch.chdir(tmp_path)
    pages, claims = mill_pages_and_claims(50)
    write_rows(tmp_path / "pages.jsonl", pages)
    write_rows(tmp_path / "rows.jsonl", [row | {"text": f"Is it so? {row['claim']}"} for row in claims])
