import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from claimgraph.text.dates import without_days
from claimgraph.text.normalise import plain
from claimgraph.text.subject import refers_back, subject
from claimgraph.text.terms import terms


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [
        ("The Venn mill opened in 1902.", "Venn mill"),
        ("In 1902 the Venn mill opened.", "Venn mill"),
        ("After the flood, Ada Bell sold it.", "Ada Bell"),
        ("The mill employs 40 people.", "mill"),
        ("Penguins eat krill.", "Penguins"),
        ("Mara Holt (born 1961) is a novelist.", "Mara Holt"),
        ("Born in Leeds, Yorkshire, she writes novels.", "she"),
        ("There is only one bridge in Venn.", "one bridge"),
        ("The Bank of the Sele failed.", "Bank of the Sele"),
        ("Population. Town: New Ashby; 2022: 410", "New Ashby"),
        ("", ""),
    ],
)
def test_the_subject_is_the_first_noun_phrase(sentence, expected):
    assert " ".join(subject(sentence)) == expected


def test_a_pronoun_refers_back_and_a_name_does_not():
    assert all(map(refers_back, ["It closed.", "In 1950, it closed.", "Her son left.", "It’s shut.", "**It** closed."]))
    assert not any(map(refers_back, ["IT costs rose.", "Italy won.", "The mill closed.", ""]))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("The **mill** [opened](https://example.org/a_(b)) in\r\n1902.[3]", "The mill opened in 1902."),
        ("It is <em>old</em>\n> and `shut`[^note].", "It is old and shut."),
        ("Zoe\u0308 said “pro\xadduce”.", 'Zoë said "produce".'),
        ("Venn ([ˈvɛn]; born 1902) rows.", "Venn (born 1902) rows."),
        ("\x1b[32mThe mill\x1b[0m shut.", "The mill shut."),
        ("2 * 3 * 4 < 30 in snake_case_name", "2 * 3 * 4 < 30 in snake_case_name"),
    ],
)
def test_models_read_the_words_without_their_markup(text, expected):
    assert plain(text) == expected


@given(st.text(st.characters() | st.sampled_from("[]()*_`<>\ud800")))
@settings(max_examples=200, derandomize=True)
def test_any_text_becomes_one_line_that_the_models_and_the_index_accept(text):
    assert plain(text).encode().count(b"\n") == 0
    assert all(term and " " not in term.strip() for term in terms(text))


def test_a_date_keeps_only_its_year():
    assert without_days("On 4 May 1902, May 5th, 1903 and in June 1904, Mara 12 left.").split() == (
        ["On", "1902,", ",", "1903", "and", "in", "1904,", "Mara", "12", "left."]
    )
