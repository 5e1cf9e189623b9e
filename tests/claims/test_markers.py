"""Citations and lists of references, as they are found in a text."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from claimgraph.claims.citing import cited_pieces
from claimgraph.claims.draft import text_draft
from claimgraph.text.literals import is_in, literals
from claimgraph.text.normalise import plain


def read(text):
    pieces = cited_pieces(text_draft(text), set())
    return [
        (plain(own.text), [marker.label or marker.work for marker in own.markers])
        for own in pieces
        if own.kind != "reference"
    ]


@pytest.mark.parametrize(
    ("text", "cited"),
    [
        ("It leaks [1].", ["1"]),
        ("It leaks.[1][3]", ["1", "3"]),
        ("It leaks. [1, 3]", ["1", "3"]),
        ("It leaks.<sup>2</sup>", ["2"]),
        ("It leaks [[2]].", ["2"]),
        ("It leaks \\[2\\].", ["2"]),
        ("It leaks [2-4].", ["2", "3", "4"]),
        ("It leaks【2†notes】.", ["2"]),
        ("It leaks (sources 1 and 2).", ["1", "2"]),
        ("According to [2], it leaks.", ["2"]),
        ("It leaks (Bell & Ames 2019, p. 4; Orde et al., 2020).", ["Bell & Ames 2019, p. 4", "Orde et al., 2020"]),
        ("Orde et al. (2020) found that it leaks.", ["Orde et al. (2020)"]),
        ("It [leaks](https://example.org/a_(b)).", ["https://example.org/a_(b)"]),
        ("It leaks [roof survey.pdf, p. 3].", ["roof survey.pdf, p. 3"]),
        ("It leaks.[^roof]\n\n[^roof]: survey.pdf", ["roof"]),
    ],
)
def test_a_citation_leaves_the_statement(text, cited):
    assert read(text) == [("It leaks.", cited)]


@pytest.mark.parametrize(
    "text",
    [
        "The function returns [1, 3].",
        "It is for adults (aged [18-65]).",
        "The log shows [ERR-42].",
        "Press [2] for sales.",
        "Scores lie in the range [0, 1].",
        "The case is Bell v Ames [2019].",
        "He said it [the mill] was old [sic].",
        "Jaws (1975) was a hit.",
        "Sales peaked (March 2019).",
        "Use `rows [1]`.",
    ],
)
def test_other_brackets_stay_text(text):
    assert read(text) == [(plain(text), [])]


def test_prose_in_and_after_the_notes_is_kept():
    text = "It leaks.[^1]\n\n[^1]: The roof was laid in 1902.\n\n## Sources\n\n- survey.pdf\n\nParking is free."
    assert read(text) == [("It leaks.", []), ("The roof was laid in 1902.", []), ("Parking is free.", [])]


@pytest.mark.parametrize(
    "entries",
    [
        "1. Ng, A. (2020). Coffee and\n   the heart. BMJ.\n2. Tea, Geneva: WHO.",
        "Ng, Ann. Coffee and the Heart. London: Tern Books.\n\nWorld Tea Council. Tea. 2018.",
        "- [Roof survey](https://example.org/roof)\n- Staff handbook",
    ],
)
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_a_list_of_references_is_no_prose(entries, line_end):
    assert read(f"It leaks.\n\n## References\n\n{entries}".replace("\n", line_end)) == [("It leaks.", [])]


@pytest.mark.parametrize(
    "text", ["[2] Parking costs $50 a night", "Sources:\n[2] Parking\n\nThe pool is closed all year"]
)
def test_prose_with_no_stop_is_no_entry(text):
    assert len(read(text)) == 1


def test_ibid_is_the_work_before():
    text = "It leaks.[^2]\n\n[^1]: Bell, A. (2019). Roofs.\n[^2]: Ibid., p. 4."
    assert cited_pieces(text_draft(text), set())[0].markers[0].work == "Bell, A. (2019). Roofs."


@settings(max_examples=100, derandomize=True, deadline=None)
@given(
    st.lists(
        st.tuples(st.sampled_from(["{}.", "{} [N].", "{}.[N]", "{}. [N]", "{}.[^N]"]), st.sampled_from([" ", "\n\n"])),
        min_size=1,
        max_size=6,
    )
)
def test_each_sentence_keeps_its_words_and_its_own_citation(forms):
    text = "".join(form.format(f"Mill {n} leaks").replace("N", str(n)) + gap for n, (form, gap) in enumerate(forms, 1))
    assert read(text) == [(f"Mill {n} leaks.", [str(n)] * ("N" in form)) for n, (form, _) in enumerate(forms, 1)]


@pytest.mark.parametrize(
    ("literal", "same", "other"),
    [
        ("https://example.org/a/b", "See www.example.org/a/b/.", "See https://example.org/a/b/c"),
        ("help@example.org", "Write to Help@example.org.", "Write to selfhelp@example.org"),
        ("+44 113 496 0123", "Ring 0113 496 0123.", "Ring 0113 496 0124."),
        ("+44 113 496 0123", "Ring +44 (0)113 496 0123.", "Ring +1 113 496 0123."),
        ("--dry-run", "Add `--dry-run`.", "Add --dry-run-all."),
        ("max_rows", "Set max_rows=3.", "Set MAX_ROWS."),
    ],
)
def test_a_literal_must_match_whole(literal, same, other):
    assert literals(f"Try {literal}.") == [(4, 4 + len(literal))]
    assert (is_in(literal, [same]), is_in(literal, [other])) == (True, False)


def test_amounts_dates_and_names_are_no_literals():
    assert (
        literals("On 01.02.2019 the iPhone cost 1 200 000 000 lira, or 0.123456789 of it -- at 40 km/h and/or more.")
        == []
    )
