from pathlib import Path

import pytest

EXAMPLES = Path(__file__).parents[1] / "examples"


@pytest.mark.models
def test_the_example_claims_show_each_verdict_and_a_conflict_with_citations(cli):
    rows = cli("verify", "--claims", EXAMPLES / "claims.txt", "--source", EXAMPLES / "sources", "--json").rows
    assert [row["label"] for row in rows[:3]] == ["SUPPORTS", "REFUTES", "NOT ENOUGH INFO"]
    assert [row["conflict"] for row in rows] == [False, False, False, True]
    assert [row["evidence"][0]["document"] for row in rows[:3]] == ["venn-mill.md", "population.csv", "venn-mill.md"]
