from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from claimgraph.text.spans import moved, units

TEXTS = st.lists(
    st.sampled_from(["The", "Ada", "Bell", "mill", "£5", "m", "1,902", "km", " ", " ", "-", "**", "é", "."])
).map("".join)


def test_a_name_and_a_figure_with_its_unit_are_each_one_unit():
    text = "In 1902 Ada Bell dug 412 km for £4.9 million."
    assert [text[unit.start : unit.end] for unit in units(text)] == [
        "In",
        "1902",
        "Ada Bell",
        "dug",
        "412 km",
        "for",
        "£4.9 million",
    ]


@pytest.mark.parametrize(
    ("words", "there"), [("in 1975", "in **1975"), ("Venn mill", "It"), ("closed", "closed"), ("sadly", None)]
)
def test_a_span_is_found_in_another_spelling(words, there):
    text, other = "The Venn mill closed sadly in 1975.", "It closed in **1975** [1]."
    span = moved(text.index(words), text.index(words) + len(words), text, other)
    assert (span and other[slice(*span)]) == there


@settings(max_examples=200, derandomize=True, deadline=None)
@given(TEXTS, TEXTS)
def test_units_do_not_overlap_and_move_within_the_other_text(text, other):
    found = units(text)
    assert all(first.end <= second.start for first, second in pairwise(found))
    for unit in found:
        if span := moved(unit.start, unit.end, text, other):
            assert 0 <= span[0] < span[1] <= len(other)
