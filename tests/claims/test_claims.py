"""From a text to its claims."""

from itertools import pairwise

import docx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from claimgraph import InputError
from claimgraph.claims.claims import lone_claim, split_claims
from claimgraph.claims.draft import read_draft, text_draft
from claimgraph.core.limits import MAX_TEXT_CHARACTERS

pytestmark = pytest.mark.models

OPENED = "The Venn mill opened in 1902. "


def wordings(text, question=None):
    return [claim.wording for claim in split_claims(text_draft(text), question).claims]


def test_spans_are_exact_and_repeats_get_their_own():
    text = "1) Zoë rows. 2) Zoë rows.\r\n\r\nShe won 🙂."
    claims = split_claims(text_draft(text)).claims
    assert [text[claim.start : claim.end] for claim in claims] == ["Zoë rows.", "Zoë rows.", "She won 🙂."]
    assert [claim.start for claim in claims] == [3, 16, 29]


def test_a_run_of_figures_is_split_at_once():
    assert len(wordings("Ids..[12 345 678 901 234 567 890 123 456 789 012]")) <= 2


def test_an_abbreviation_ends_no_claim():
    assert wordings("She moved to Port Ste. Anne in 1990.") == ["She moved to Port Ste. Anne in 1990."]


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("Sorry, I can't tell.", "refusal"),
        ("I don't know.", "refusal"),
        ("I'm sorry, but I cannot answer that.", "refusal"),
        ("The provided context does not mention the owner.", "refusal"),
        ("There is not enough information to answer.", "refusal"),
        ("When did the mill close?", "question"),
        ("# The mill's last years", "heading"),
        ("History\n=======", "heading"),
        ("```python\nclosed = 1975\n```", "code"),
        ("print(mill.closed);", "code"),
        ("I love this mill.", "opinion"),
        ("It is a beautiful building.", "opinion"),
        ("I think it is the loveliest mill of all.", "opinion"),
        ("(Unable to answer from the given passages)", "refusal"),
        ("An exact answer cannot be given.", "refusal"),
        ("I am glad to answer your question.", "no statement"),
        ("Unknown.", "refusal"),
        ("N/A", "refusal"),
        ("As an AI language model, I have no access to that.", "refusal"),
        ("I apologize, but the passages do not specify the year.", "refusal"),
        ("No information is provided about the owner.", "refusal"),
        ("---\ntitle: The mill\n---\n", "code"),
        ("Thanks for asking!", "no statement"),
        ("Sure!", "no statement"),
        ("I hope this helps!", "no statement"),
        ("Here is a summary in 80 words:", "no statement"),
    ],
)
def test_what_makes_no_claim_is_skipped_with_its_reason(text, reason):
    _, claims, skipped, screened, _ = split_claims(text_draft(text))
    assert (claims, [*(span.reason for span in skipped), *(span.unless for span in screened)]) == ([], [reason])


@pytest.mark.parametrize(
    ("text", "wording"),
    [
        ("I can't be sure, but the mill closed in 1975.", "The mill closed in 1975."),
        ("I think the mill closed in 1975.", "The mill closed in 1975."),
        ("The beautiful mill closed in 1975.", "The beautiful mill closed in 1975."),
        ('Ames asked "why?" and left.', 'Ames asked "why?" and left.'),
        ("The report does not mention the flood.", "The report does not mention the flood."),
        ("Based on the passages, the mill closed (Passage 2).", "The mill closed."),
        ("Passage 1 states that the **mill** closed in 1975 [1][2].", "The mill closed in 1975."),
        ("Passage 2 describes the mill's wheel.", "The passage describes the mill's wheel."),
        ("Passages 1 and 3 both state that the mill closed.", "The mill closed."),
        ("According to Ames, the mill closed.", "According to Ames, the mill closed."),
        ("-5 degrees was the lowest reading.", "-5 degrees was the lowest reading."),
        ("According to the context, the Venn mill:\n- **Closed:** 1975 [1]", "The Venn mill closed in 1975."),
        ("## Venn mill\n- Founded: 3 May 1902", "Venn mill was founded on 3 May 1902."),
        ("## Venn mill\n- Staff: 40", "Venn mill, Staff: 40."),
        ("The mill's products include:\n* paper", "The mill's products include paper."),
        ("The Venn mill:\n1. employed 40 people", "The Venn mill employed 40 people."),
        ("| Town | 2022 |\n|---|---|\n| Venn | 410 |", "Town: Venn; 2022: 410"),
        (OPENED + "It closed in 1975.", "The Venn mill closed in 1975."),
        (OPENED + "In 1975, it closed.", "In 1975, the Venn mill closed."),
        (OPENED + "Its wheel was oak.", "The Venn mill's wheel was oak."),
        (OPENED + "The mill closed in 1975.", "The Venn mill closed in 1975."),
        (OPENED + "It is likely that the river froze.", "It is likely that the river froze."),
        (OPENED + "She left in 1910.", "She left in 1910."),
        (OPENED + "Ada Bell ran it. She left in 1910.", "Ada Bell left in 1910."),
        ("Ada Bell was a miller. The Venn mill opened in 1902. She ran it.", "Ada Bell ran it."),
        ("The mill was built by Ada Bell. She died in 1931.", "Ada Bell died in 1931."),
        (OPENED + "The Orwell bridge opened in 1982. It closed in 1999.", "The Orwell bridge closed in 1999."),
        ("The workers struck in 1911. They won.", "The workers won."),
        ("When did the Venn mill close? 1975.", "The Venn mill closed in 1975."),
        ("I apologize for the confusion, the mill closed in 1975.", "The mill closed in 1975."),
        ("As an AI, I can confirm that the mill closed.", "The mill closed."),
        ("I have no doubt that the mill closed.", "The mill closed."),
        ("Thanks for asking, the mill closed.", "The mill closed."),
        ("I hope this helps: the mill closed.", "The mill closed."),
        ("The passage does not say when it closed, and the mill employed 900.", "The mill employed 900."),
        ("The answer is that the mill closed in 1975 for two reasons:", "The mill closed in 1975 for two reasons."),
        ("Prices fell below 10 dollars in three cities:", "Prices fell below 10 dollars in three cities."),
        ("---\nAnswer: The mill closed in 1975.\n---\n", "The mill closed in 1975."),
        ("The mill closed in 1950 (see page 14).", "The mill closed in 1950."),
        ("The mill closed in 1950 (Bell and Ames, 2019).", "The mill closed in 1950."),
        ("The mill closed in 1950 [mill.pdf, p. 14].", "The mill closed in 1950."),
        (OPENED + "\n\n## Later Years\n\nIt closed in 1975.", "The Venn mill closed in 1975."),
        (OPENED + "\n\n## Orwell bridge\n\nIt closed in 1999.", "Orwell bridge closed in 1999."),
        (OPENED + "\n\n**Key Facts:**\n- Closed: 1950", "The Venn mill closed in 1950."),
        ("The warranty is void if:\n- The seal is broken.", "The warranty is void if the seal is broken."),
        ("Stop if any of the following apply:\n- You feel faint", "Stop if you feel faint."),
        ("The policy does not cover:\n- floods", "The policy does not cover floods."),
        ("Ada Bell was born in 1850. Her father was a miller. He died.", "Ada Bell's father died."),
        ("Ada Bell was born in 1850. Her father was a miller. She wove.", "Ada Bell wove."),
        ("Tom Reed's wife ran the mill. She died in 1931.", "Tom Reed's wife died in 1931."),
        ("Ada Bell ran the mill. Bell left in 1910.", "Ada Bell left in 1910."),
        ("Tom Reed flew twice. NASA paid for it. He retired.", "Tom Reed retired."),
        (OPENED + "Workers came from afar. It closed.", "The Venn mill closed."),
    ],
)
def test_the_last_claim_stands_alone(text, wording):
    assert wordings(text)[-1] == wording


@pytest.mark.parametrize(
    "text",
    [
        "The article does not apply to firms with fewer than 50 staff.",
        "No details of the 400 victims were ever published by the police.",
        "A. J. Bell built the mill.",
        "The two agencies share no information.",
        "Here is the mill that Ada Bell built in 1902.",
        "The mill closed in 1950 (after a flood);",
        "West Virginia became a state in 1863. Virginia became a state in 1788.",
        "The old bridge fell in 1950. The bridge opened in 1982.",
        "Tom Reed met Ada Bell in Leeds. She had run the mill since 1905.",
        "Monday 9 am to 5 pm\n\nParking £3 an hour\n\nAdults £5\n\nThe mill is open.",
    ],
)
def test_nothing_is_skipped_or_reworded_on_a_guess(text):
    assert " ".join(wordings(text)) == " ".join(text.split())


def test_an_item_that_heads_others_is_their_subject():
    assert wordings("- **Venn mill**\n  - Opened: 1902") == ["Venn mill opened in 1902."]


def test_a_bare_answer_above_more_text_is_no_heading():
    assert wordings("Tom Reed\n\nSource: mill.pdf", "Who founded the mill?") == ["Tom Reed founded the mill."]
    assert wordings("Overview\n\nBell founded it.", "Who founded the mill?") == ["Bell founded it."]


@pytest.mark.parametrize(
    ("question", "answer", "wording"),
    [
        ("When did the Venn mill close?", "1975.", "The Venn mill closed in 1975."),
        ("When did the Venn mill close?", "In 1975", "The Venn mill closed in 1975."),
        ("When did the Venn mill close?", "It closed in 1975.", "The Venn mill closed in 1975."),
        ("In what year was the Venn mill built?", "**1902**", "The Venn mill was built in 1902."),
        ("What year did the Venn mill open?", "The answer is 1902.", "The Venn mill opened in 1902."),
        ("How many people did the Venn mill employ?", "40.", "The Venn mill employed 40 people."),
        ("How many people worked at the mill?", "About 40", "About 40 people worked at the mill."),
        ("How much did the bridge cost?", "£5m", "The bridge cost £5m."),
        ("Who founded the mill?", "Ada Bell", "Ada Bell founded the mill."),
        ("Where was Ada Bell born?", "Leeds.", "Ada Bell was born in Leeds."),
        ("What is the capital of France?", "Paris", "The capital of France is Paris."),
        ("What does the mill make?", "paper", "The mill makes paper."),
        ("Did the Venn mill close in 1950?", "Yes.", "The Venn mill closed in 1950."),
        ("Did the Venn mill close in 1950?", "No, it didn't.", "The Venn mill did not close in 1950."),
        ("Is the mill open?", "Absolutely!", "The mill is open."),
        ("Are there any fees?", "No.", "There are no fees."),
        ("When does the mill open?", "Closes at 9 pm.", "The mill: Closes at 9 pm."),
        ("When does the mill open?", "It shuts at 9 pm.", "The mill shuts at 9 pm."),
        (
            "User: When does the mill open?\nAssistant: At 8.\nUser: When does it close?",
            "6 pm.",
            "The mill closes at 6 pm.",
        ),
        ("When did the mill close?", "Not in 1975.", "When did the mill close: Not in 1975."),
        ("Who is taller, Ann or Bob?", "Ann.", "Who is taller, Ann or Bob: Ann."),
        ("Is the Venn mill open?", "No", "The Venn mill is not open."),
        ("Can customers return an item?", "Yes, for 90 days.", "Customers can return an item for 90 days."),
        ("Did the Venn mill close in 1902?", "No, in 1975.", "The Venn mill closed in 1975."),
        ("Does the policy cover flood damage?", "No.", "The policy does not cover flood damage."),
        ("Did the mill employ women?", "Yes.", "The mill employed women."),
        ("When did the water works close?", "1975", "The water works closed in 1975."),
        ("Is aspirin safe for children?", "No.", "Aspirin is not safe for children."),
        ("Is the mill open on Sundays?", "No, it isn't.", "The mill is not open on Sundays."),
        ("Where do penguins live?", "Penguins live in Antarctica.", "Penguins live in Antarctica."),
        ("mill closing year", "1975", "Mill closing year: 1975."),
    ],
)
def test_a_short_answer_is_completed_from_its_question(question, answer, wording):
    assert wordings(answer, question) == [wording]


def test_a_yes_or_no_before_a_clause_is_a_claim_too():
    assert wordings("No, it opens at 7.", "Is the pool heated?") == ["The pool is not heated.", "The pool opens at 7."]


def test_items_keep_a_heading_that_excludes_them():
    assert wordings("## Not covered\n- Dental work")[-1] == "Not covered: Dental work."


def test_a_claim_comes_with_the_question_its_heading_and_the_sentences_before_it():
    text = "Looms fill the hall.\n\n# Venn mill\n\nWheels turn. Sacks fill. Carts leave. Owls roost."
    contexts = [claim.context for claim in split_claims(text_draft(text), "What goes on?").claims]
    assert contexts[:2] == ["What goes on?", "What goes on? Venn mill"]
    assert contexts[-1] == "What goes on? Venn mill Sacks fill. Carts leave."


@pytest.mark.parametrize(
    ("text", "wording"),
    [
        ("However, the mill closed in **1950** [2].", "The mill closed in 1950."),
        ("Did the mill close?", "Did the mill close?"),
        ("The mill opened.  It closed.", "The mill opened. It closed."),
    ],
)
def test_a_lone_claim_is_worded_as_in_a_text_and_is_never_skipped_or_split(text, wording):
    assert lone_claim(text)[:5] == (0, len(text), text, wording, "")


SHAPES = [
    "[^a]",
    "[^a]: ",
    "Sources:",
    "(Bell et al., 2019)",
    "<think>",
    "</think>",
    "2. ",
    "[a](http://a.org)",
    "(",
    ")",
]
WORDS = ["The mill", "It", "closed", "1975", ". ", "?", ":", "\n", "\r\n", "- ", "1. ", "# ", "**", "`", "|", " ", '"']


@settings(max_examples=300, derandomize=True, deadline=None)
@given(
    st.lists(st.sampled_from([*WORDS, "and ", "🙂", "[1]", "<p>", "\0", "Who ", "did ", *SHAPES])).map("".join),
    st.booleans(),
)
def test_any_text_gives_spans_in_order_that_point_into_it(text, is_asked):
    _, claims, skipped, screened, _ = split_claims(text_draft(text), text[::2] if is_asked else None)
    spans = sorted((span.start, span.end, span.text) for span in [*claims, *skipped, *screened])
    assert all(text[start:end] == written for start, end, written in spans)
    assert all(first[1] <= second[0] for first, second in pairwise(spans))


def test_a_word_file_keeps_its_headings_and_paragraphs(tmp_path):
    document = docx.Document()
    document.add_heading("History")
    document.add_paragraph(OPENED + "It closed in 1975.")
    document.add_paragraph("Bell left.")
    document.save(tmp_path / "draft.docx")
    draft = read_draft(tmp_path / "draft.docx")
    _, claims, skipped, *_ = split_claims(draft)
    assert draft.text == f"History\n\n{OPENED}It closed in 1975.\n\nBell left."
    assert [draft.text[c.start : c.end] for c in claims] == [OPENED.strip(), "It closed in 1975.", "Bell left."]
    assert [span.reason for span in skipped] == ["heading"]


def test_a_text_past_the_limit_is_refused():
    with pytest.raises(InputError, match="Check it in parts"):
        text_draft("a" * (MAX_TEXT_CHARACTERS + 1))


@pytest.mark.parametrize(
    ("text", "last"),
    [
        ("**The Venn mill**\n\nIt closed in 1975.", "The Venn mill closed in 1975."),
        (OPENED + "At its height the mill employed 400 people. Its paper sold.", "The Venn mill's paper sold."),
        (OPENED + "During the war it made maps.", "During the war the Venn mill made maps."),
        (OPENED + "At night workers slept there. It closed.", "The Venn mill closed."),
    ],
)
def test_an_opening_phrase_or_title_does_not_hide_the_subject(text, last):
    assert wordings(text)[-1] == last
