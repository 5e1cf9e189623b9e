import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from claimgraph.text.quantities import in_terms_of, quantities
from claimgraph.text.quotations import is_quoted_from, quotations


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
        ("5 stars", "4.5", False),
        ("nearly 400 people", "435 people", False),
        ("nearly 400 people", "391 people", True),
        ("5 MW", "5 mW", False),
        ("Python 3.1", "Python 3.12", False),
        ("12,000 people", "12 000 people", True),
        ("250 people", "two hundred and fifty people", True),
        ("100 looms", "a hundred looms", True),
        ("500,000 people", "half a million people", True),
        ("90 minutes", "1 hour 30 minutes", True),
        ("5 million people", "5m people", True),
        ("5 metres long", "5m long", True),
        ("over 1000 people", "1200 people", True),
        ("minus 5 degrees Celsius", "-5°C", True),
        ("4,000 people", "3,987 people", True),
        ("£5 million", "£4.6 million", True),
        ("3%", "3.2%", False),
        ("about 3%", "3.2%", True),
        ("5 mg", "5.4 mg", False),
        ("79.4%", "79.38%", True),
        ("around 1900", "in 1902", True),
    ],
)
def test_whether_a_source_bears_a_figure_out(claim, source, allowed):
    (ours,), (theirs,) = quantities(claim), quantities(source)
    assert ours.allows(theirs) == allowed


@pytest.mark.parametrize(
    ("text", "amounts"),
    [
        ("$5-10 million", [(5e6, "$"), (1e7, "$")]),
        ("between 2 and 3 km", [(2e3, "length"), (3e3, "length")]),
        ("from 500 to 2 million", [(500, ""), (2e6, "")]),
        ("1914-18", [(1914, "year"), (1918, "year")]),
        ("2001-03-15", [(2001, "year"), (3, ""), (15, "")]),
        ("03/15/2021", [(3, ""), (15, ""), (2021, "year")]),
        ("COVID-19 killed 40", [(40, "")]),
        ("In 1950 workers struck", [(1950, "year")]),
        ("fıve floods cost 2 mıllıon", [(2, "")]),
    ],
)
def test_figures_in_company(text, amounts):
    assert [(figure.value, figure.kind) for figure in quantities(text)] == amounts


def test_a_figure_in_a_name_is_not_respelled():
    assert in_terms_of("Python 3.10 came out.", "Python 3.1 came out.") == "Python 3.1 came out."


def test_a_premise_takes_the_claims_spelling_of_the_same_amount_only():
    source = "It cost £4,960,000, ran 412 km and had 40 piers."
    respelled = in_terms_of("It cost about £5m, ran 256 miles and had 41 piers.", source)
    assert respelled == "It cost about £5m, ran 256 miles and had 40 piers."


@settings(max_examples=300, derandomize=True, deadline=None)
@given(
    st.lists(
        st.sampled_from(
            [
                *"0159.,:/-£% ½m",
                "about ",
                "km",
                "pm",
                "two ",
                "bn",
                "°F",
                "İ",
                "ſix",
                "fıve",
                "a hundred ",
                " hour ",
                "٣",
            ]
        )
    ).map("".join)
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


@pytest.mark.parametrize(
    ("source", "read"),
    [("$7,184 million", "$7.2 billion"), ("$7,184,000", "$7.2 million"), ("$8 billion",) * 2],
)
def test_an_amount_that_differs_only_in_scale_is_spelled_to_show_it(source, read):
    assert in_terms_of("It took $7.2 million.", f"It took {source}.") == f"It took {read}."
