import json
from xml.etree import ElementTree

from claimgraph.readers.own import is_own_report


def results_of(folder):
    """Checks what every study's folder holds."""
    results = json.loads((folder / "results.json").read_text())
    figures = {path.stem for path in folder.glob("*.svg")}
    expected = {"report.html", *(f"{name}.{kind}" for name in figures for kind in ("svg", "png"))}
    assert results["format"] == 1
    assert set(results["files"]) == expected == {path.name for path in folder.iterdir()} - {"results.json"}
    assert figures
    for name in figures:
        assert ElementTree.parse(folder / f"{name}.svg").getroot().tag.endswith("svg")
        assert (folder / f"{name}.png").read_bytes().startswith(b"\x89PNG")
    assert is_own_report((folder / "report.html").read_text(encoding="utf-8"))
    return results
