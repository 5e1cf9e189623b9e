"""Which words are marked, with no model."""

import pytest

from claimgraph import Evidence
from claimgraph.verdict.checking.differences import find_differences


@pytest.mark.parametrize(
    ("claim", "source", "marked"),
    [
        ("Ada Bell died in 1941.", "On May 3, 1931, a year after the flood, Bell died.", [("1941", "1931")]),
        ("Ada Bell died in 1941.", "On May 3, 1931, in the flood of 1931, Bell was lost.", [("1941", "1931")]),
        ("Ada Bell sold the mill.", "On Monday, Bell bought the mill.", [("sold", "bought")]),
        ("Ada Bell sold the mill.", "In Venn, Tom Bell sold the mill.", [("Ada Bell", "Tom Bell")]),
        ("The fair is on Friday.", "On Monday the fair is held.", [("Friday", "Monday")]),
    ],
)
def test_a_surname_or_an_opening_word_is_no_difference(claim, source, marked):
    place = {"document": "a", "title": "", "source": "", "location": "", "sentence": 0, "start": 0, "end": len(source)}
    found = find_differences(claim, [Evidence(**place, text=source, relevance=1, weight=1)], "REFUTES")
    assert [(words.text, words.evidence_text) for words in found] == marked
