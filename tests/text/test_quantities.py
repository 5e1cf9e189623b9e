import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from claimgraph._text.quantities import in_terms_of, quantities
from claimgraph._text.quotations import is_quoted_from, quotations


@pytest.mark.parametrize(
    ("claim", "source", "allowed"),
    [
        ("about £5m", "£4,960,000", True),
        ("£5 million", "£4,960,000", True),
        ("£5bn", "£4,960,000", False),
        ("$5m", "£4,960,000", False),
        ("about £6m", "£4,960,000", False),
        ("$2 billion", "$2.4 billion", False),
        ("5 million dollars", "USD 5,000,000", True),
        ("over £4m", "£4,960,000", True),
        ("over £5m", "£4,960,000", False),
        ("fewer than 50 people", "forty people", True),
        ("400 people", "410 people", False),
        ("about 400 people", "410 people", True),
        ("in 1900", "in 1902", False),
        ("around 1900", "in 1950", False),
        ("over 2000 people", "2,150 people", True),
        ("1500 people", "1,500 people", True),
        ("256 miles", "412 km", True),
        ("412 miles", "412 km", False),
        ("2 kg", "2,000 g", True),
        ("5 mg", "5 g", False),
        ("20°C", "68 °F", True),
        ("-5°C", "5°C", False),
        ("41%", "40.6 per cent", True),
        ("two hours", "120 minutes", True),
        ("5 pm", "17:00", True),
        ("5:30 p.m.", "17:00", False),
        ("1/2 cup", "½ cup", True),
        ("4 stars", "4.0", True),
    ],
)
def test_whether_a_source_bears_a_figure_out(claim, source, allowed):
    (ours,), (theirs,) = quantities(claim), quantities(source)
    assert ours.allows(theirs) == allowed


def test_a_premise_takes_the_claims_spelling_of_the_same_amount_only():
    source = "It cost £4,960,000, ran 412 km and had 40 piers."
    respelled = in_terms_of("It cost about £5m, ran 256 miles and had 41 piers.", source)
    assert respelled == "It cost about £5m, ran 256 miles and had 40 piers."


@settings(max_examples=300, derandomize=True, deadline=None)
@given(
    st.lists(st.sampled_from([*"0159.,:/-£% ½m", "about ", "km", "pm", "two ", "bn", "°F", "İ", "ſix", "٣"])).map(
        "".join
    )
)
def test_every_figure_bears_itself_out(text):
    found = list(quantities(text))
    assert all(figure.allows(figure) and figure.start < figure.end for figure in found)


@pytest.mark.parametrize(
    ("quotation", "is_faithful"),
    [
        ("We may close", True),
        ("we will close", False),
        ("we … in May", True),
        ("[they] may close", True),
        ("e may", False),
    ],
)
def test_a_quotation_is_compared_word_for_word(quotation, is_faithful):
    assert is_quoted_from(quotation, "Ames said “we may close, in May”.") == is_faithful


def test_apostrophes_open_no_quotation():
    text = "Bell's mill and the workers' hall had 'a bad year', or “a lean one”."
    assert [text[start:end] for start, end in quotations(text)] == ["a bad year", "a lean one"]
