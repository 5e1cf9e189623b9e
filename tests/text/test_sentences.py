import textwrap

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from claimgraph.core.limits import MAX_SENTENCE_CHARACTERS
from claimgraph.text.sentences import sentence_spans

PROSE = [
    "The Venn mill was opened in 1902 by Anne Bell, who had run the Orwell Water Company since 1890.",
    "It employed 40 people from Upper Saltby and sold its flour as far away as Port Anne.",
    "Margaret Ames bought it in 1931 and closed it in 1950.",
]


def sentences(text):
    return [text[start:end] for start, end in sentence_spans(text)]


def assert_whole(text):
    spans = list(sentence_spans(text))
    position = 0
    for start, end in spans:
        assert position <= start < end <= start + MAX_SENTENCE_CHARACTERS
        assert not text[position:start].strip()
        assert text[start:end] == text[start:end].strip()
        position = end
    assert not text[position:].strip()


def test_offsets_hold_with_accents_emoji_and_repeats():
    text = "1) Zoë rows. 2) Zoë rows.\r\n\r\nShe won 🙂."
    assert list(sentence_spans(text)) == [(0, 12), (13, 25), (29, 39)]


@pytest.mark.parametrize(
    "text",
    [
        "She moved to Port Ste. Anne in 1990.",
        "It cost approx. 40 pounds, see vol. 2 and Fig. 3.",
        "Some mills, e.g. Venn, closed early.",
        'Ames said "we may close. It is late."',
        "The mill was built by Dr.\nBell in 1902.",
        "She met Anne\nBell in 1902.",
        "the mill opened\nin 1902",
        "The mill was built by Anne\nBell in 1902 and employed forty people from all over the valley.",
        "The mill sold these three\nkinds of flour:",
    ],
)
def test_one_sentence_stays_whole(text):
    assert sentences(text) == [text]


def test_inch_marks_do_not_join_sentences():
    parts = ['The pipe is 5" wide.', "It leaks.", 'The hose is 7" long.', 'Ames calls it "Number 9".', "It holds."]
    assert sentences(" ".join(parts)) == parts


@pytest.mark.parametrize(("opening", "closing"), ['""', "“”", "()"])
def test_a_long_quotation_is_split(opening, closing):
    parts = [f"The mill ground {tons} tons that year." for tons in range(20)]
    parts[0] = f"Ames wrote: {opening}{parts[0]}"
    parts[-1] += closing
    assert sentences(" ".join([*parts, "Then she left."])) == [*parts, "Then she left."]


@pytest.mark.parametrize("width", [24, 31, 40, 52, 60, 72, 80, 120])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_hard_wrapped_prose_keeps_its_sentences(width, line_end):
    text = line_end.join(textwrap.wrap(" ".join(PROSE), width))
    assert [" ".join(sentence.split()) for sentence in sentences(text)] == PROSE


@pytest.mark.parametrize(
    "lines",
    [
        ["The Venn mill opened in 1902", "Orwell bridge opened in 1982", "Ames won the boat race"],
        ["Venn mill opened in 1902", "Orwell bridge opened in 1982", "Ames won the boat race."],
        ["the mill opened in 1902", "it closed in 1950"],
        ["The mill has:", "- a wheel", "- two stones", "• a loft"],
        ["1. Open the sluice.", "2. Grind the corn.", "3) sweep up"],
        ["Venn mill", "Anne Bell opened it in 1902 with forty workers."],
        ["History", "=======", "Anne Bell opened the mill."],
        ["Opened: 1902", "Closed: 1950"],
    ],
)
def test_lines_that_stand_alone_are_split(lines):
    assert sentences("\n".join(lines)) == lines


def test_a_wrapped_list_item_stays_whole():
    items = ["- The mill was opened in 1902 by Anne\n  Bell and her two sons.", "- It closed in 1950."]
    assert sentences("\n".join(items)) == items


def test_a_run_on_is_cut_at_its_strongest_breaks():
    text = "; ".join(f"the mill ground {tons} tons, mostly wheat" for tons in range(100))
    assert_whole(text)
    assert all(sentence.endswith(";") for sentence in sentences(text)[:-1])


@pytest.mark.parametrize(
    "text",
    [
        "Ids..[12 345 678 901 234 567 890 123 456 789 012]",
        "A lone \ud83d half. It is kept.",
        "x" * 20_000,
        "“a. B" * 5_000,
        "東" * 3_000,
        "a" + " " * 9_000 + "b",
        " \n\r\n ",
    ],
    ids=["hang", "surrogate", "no breaks", "open quotes", "no spaces", "long gap", "blank"],
)
def test_awkward_text_loses_nothing(text):
    assert_whole(text)


PIECES = ["Mill", "it", "Ste.", "5", "1.", ". ", "? ", " ", "\n", "\r", "\x1c", "\xa0", "- ", "é🙂", "\ud800", "[3]"]


@settings(derandomize=True, max_examples=300, deadline=None, database=None)
@given(st.lists(st.sampled_from([*PIECES, *"\"'“”()", "Long words go on " * 20]) | st.text(max_size=3), max_size=40))
def test_any_text_is_covered_in_order(pieces):
    assert_whole("".join(pieces))


def test_an_abbreviated_amount_ends_a_sentence_only_before_a_capital():
    assert sentences("It paid $3.5m. in tax and £2bn. It closed.") == ["It paid $3.5m. in tax and £2bn.", "It closed."]
