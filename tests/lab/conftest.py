from pathlib import Path

import pytest
from tiny import save_tiny

from claimgraph.studies import figures
from claimgraph.studies.model import Model

PARAGRAPHS = ["The mill shut. It was old, too. Ada left. Rain fell, and fell.", "A boat came. It sank. Bo swam."]


@pytest.fixture(autouse=True)
def small_pictures(monkeypatch):
    monkeypatch.setitem(figures._STYLE, "savefig.dpi", 30)


@pytest.fixture(scope="session")
def tiny_folder(tmp_path_factory):
    return save_tiny(tmp_path_factory.mktemp("tiny"), max_position_embeddings=512)


@pytest.fixture(scope="session")
def tiny(tiny_folder):
    return Model.load(tiny_folder)


@pytest.fixture
def segments(tmp_path):
    path = tmp_path / "segments.txt"
    path.write_text("\n\n".join(PARAGRAPHS * 3) + "\n", encoding="utf-8")
    return path


@pytest.fixture
def treebank():
    return Path(__file__).parents[2] / "examples" / "treebank.conllu"


@pytest.fixture
def conll(tmp_path):
    """Writes rows of "id form head relation [misc]" as CoNLL-U. Any other line is written as it is."""

    def write(*rows, name="bank.conllu"):
        def line(row):
            if row.startswith("#") or "\t" in row or len(row.split()) not in (4, 5):
                return row
            number, form, head, relation, misc = [*row.split(), "_"][:5]
            return "\t".join([number, form, "_", "_", "_", "_", head, relation, "_", misc])

        (tmp_path / name).write_text("\n".join(map(line, rows)) + "\n", encoding="utf-8")
        return tmp_path / name

    return write
