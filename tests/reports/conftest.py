"""Reports built by hand, so that no model is needed."""

import pytest

from claimgraph.core.records import LABELS, NOT_ENOUGH_INFO, REFUTES, SUPPORTS, Difference, Evidence
from claimgraph.core.results import CheckedClaim, Context, Report, Skipped

TEXT = (
    "# The mill 🙂\r\n\r\nThe Venn mill opened in 1902. It closed in 1975. Who knew?\r\n\r\n"
    "- **Zoë** sold its paper.\r\n- The museum was founded in 1931.\r\n\r\nLe moulin est très vieux.\r\n"
)
MARKUP = "=<b>bold</b></script><img src=x>\"'&amp;{{ 7 * 7 }}[red]"


def cited(text, label, weight=1.0, **fields):
    place = {"document": "mill.md", "title": "The Venn mill", "source": "sources/mill.md", "location": "Decline"}
    return Evidence(
        **place | fields, sentence=3, text=text, start=0, end=len(text), relevance=0.9, weight=weight, label=label
    )


def span(words, text=TEXT):
    return {"start": text.index(words), "end": text.index(words) + len(words), "text": words}


def checked(words, label, *evidence, text=TEXT, **fields):
    probabilities = {name: 0.9 if name == label else 0.05 for name in LABELS} if label else {}
    fields = {"claim": words, "probabilities": probabilities, **fields}
    return CheckedClaim(**span(words, text), label=label, evidence=evidence, **fields)


def differing(claim, words, evidence, evidence_words):
    theirs = {f"evidence_{name}": value for name, value in span(evidence_words, evidence).items()}
    return Difference(**span(words, claim), evidence=0, **theirs)


@pytest.fixture
def report():
    """One claim for each outcome, in a text with CRLF, Markdown and an emoji."""
    closed, truth = "The Venn mill closed in 1975.", "It closed 🌊 in 1950."
    museum = {"document": "Museum", "title": "Harbour Museum", "source": "https://wiki.example/w?oldid=7&x=1"}
    guide = {"document": "guide.txt", "title": "", "source": "sources/guide.txt", "location": ""}
    claims = (
        checked("The Venn mill opened in 1902.", SUPPORTS, cited("The mill was opened in 1902.", SUPPORTS)),
        checked(
            "It closed in 1975.",
            REFUTES,
            cited(truth, REFUTES, 0.8),
            cited("The mill is by the quay.", None, 0.0, **guide),
            cited("The mill employed 40 people.", REFUTES, 0.2),
            claim=closed,
            differences=(differing(closed, "1975", truth, "1950"),),
            contexts=(Context("Trade fell away.", "The museum owns it now."), Context(), Context()),
        ),
        checked("**Zoë** sold its paper.", NOT_ENOUGH_INFO, claim="Zoë sold its paper."),
        checked(
            "The museum was founded in 1931.",
            SUPPORTS,
            cited("It was founded in 1964.", REFUTES, 0.55, **guide),
            cited("The museum dates from 1931.", SUPPORTS, 0.45, **museum),
            conflict=True,
        ),
        checked("Le moulin est très vieux.", None, error="The claim does not seem to be in English."),
    )
    return Report(
        source="drafts/article.md",
        text=TEXT,
        claims=claims,
        skipped=(Skipped(**span("# The mill 🙂"), reason="heading"), Skipped(**span("Who knew?"), reason="question")),
        unread=("scan.pdf, page 2 has no text layer.",),
        warnings=("old-draft.md is nearly a copy of the text.",),
        made_with={
            "version": "0.1.0",
            "models": {"verifier": {"name": "some/nli", "revision": "abc123"}},
            "settings": {"candidates": 12, "labels": None},
        },
    )


@pytest.fixture
def markup():
    return MARKUP


@pytest.fixture
def markup_report():
    """Markup in every field that a user or a source can fill."""
    text = f"{MARKUP} one\n{MARKUP} two\n{MARKUP} three"
    item = cited(MARKUP, REFUTES, document=MARKUP, title=MARKUP, source=f"javascript:{MARKUP}.", location=MARKUP)
    refuted = checked(
        f"{MARKUP} one",
        REFUTES,
        item,
        text=text,
        claim=MARKUP,
        differences=(differing(MARKUP, "=<b>bo", MARKUP, "</scr"),),
        contexts=(Context(MARKUP, MARKUP),),
    )
    return Report(
        source="<b>&amp;.md",
        text=text,
        claims=(refuted, checked(f"{MARKUP} two", None, text=text, error=MARKUP)),
        skipped=(Skipped(**span(f"{MARKUP} three", text), reason="code"),),
        unread=(MARKUP,),
        warnings=(MARKUP,),
        made_with={"settings": {"verifier": MARKUP}},
    )
