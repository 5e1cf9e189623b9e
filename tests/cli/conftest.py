import pytest
from support import MILL, write_files


@pytest.fixture(autouse=True)
def workspace(tmp_path, monkeypatch):
    monkeypatch.chdir(write_files(tmp_path, {"docs/mill.txt": MILL, "claims.txt": "The Venn mill opened in 1902.\n"}))
