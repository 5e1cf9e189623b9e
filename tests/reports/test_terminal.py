import io
from dataclasses import replace

from rich.console import Console

from claimgraph import Evidence, Verdict
from claimgraph.core.records import Span
from claimgraph.reports.terminal import print_verdict

CITED = Evidence(
    document="mill.pdf",
    title="Mill",
    source="reports/mill.pdf",
    location="page 3",
    sentence=7,
    text="It closed\nin 1950.",
    start=0,
    end=18,
    relevance=0.9,
    weight=1.0,
    label="REFUTES",
)
REFUTED = Verdict(
    claim="The mill closed in 1975.",
    label="REFUTES",
    probabilities={"SUPPORTS": 0.1, "REFUTES": 0.7, "NOT ENOUGH INFO": 0.2},
    evidence=(CITED, replace(CITED, sentence=9, text="Unread.", weight=0.0)),
)


def shown(verdict):
    console = Console(file=io.StringIO(), width=200)
    print_verdict(console, verdict)
    return [line.strip() for line in console.file.getvalue().strip().splitlines()]


def test_a_verdict_shows_its_confidence_the_words_and_their_place():
    assert shown(REFUTED) == [
        "REFUTED 70%  The mill closed in 1975.",
        '"It closed in 1950."',
        "reports/mill.pdf, page 3, sentence 7",
    ]


def test_neighbouring_sentences_are_quoted_together_in_reading_order():
    before = replace(CITED, sentence=6, text="The mill was old.", weight=0.1)
    assert shown(replace(REFUTED, evidence=(CITED, before)))[1:] == [
        '"The mill was old. It closed in 1950."',
        "reports/mill.pdf, page 3, sentences 6-7",
    ]


def test_a_conflict_shows_each_side():
    other = replace(CITED, document="guide.txt", source="guide.txt", text="It closed in 1975.", label="SUPPORTS")
    lines = shown(replace(REFUTED, conflict=True, evidence=(CITED, other)))
    assert lines[0].startswith("SOURCES CONFLICT  The")
    assert [lines[2], lines[4]] == ['refutes: "It closed in 1950."', 'supports: "It closed in 1975."']


def test_a_partly_backed_claim_is_told_from_one_on_which_nothing_was_found():
    unsettled = replace(REFUTED, label="NOT ENOUGH INFO", probabilities={"NOT ENOUGH INFO": 0.9, "SUPPORTS": 0.1})
    assert shown(unsettled)[1].startswith("Nothing on this was found.")
    assert shown(replace(unsettled, unbacked=(Span("mill", 4, 8),)))[1].startswith(
        'Some of this is backed, but not "mill".'
    )


def test_a_verdict_that_was_held_back_says_so():
    assert "leans to refuted at 70%" in shown(replace(REFUTED, label="NOT ENOUGH INFO"))[1]


def test_could_not_check_is_not_shown_as_not_enough_info():
    assert shown(Verdict(claim="x", label=None, probabilities={}, error="Too long.")) == ["COULD NOT CHECK  x"]


def test_markup_and_control_codes_are_shown_as_typed():
    typed = "[red]a[/red] :smile: <b> \x1b[2J"
    lines = shown(replace(REFUTED, claim=typed, evidence=(replace(CITED, text=typed, source=typed),)))
    assert all(r"[red]a[/red] :smile: <b> \x1b[2J" in line for line in lines)
