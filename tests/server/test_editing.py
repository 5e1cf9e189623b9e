"""Which sentence is which after an edit, and the corrections that are offered."""

from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from claimgraph.claims.claims import Claim, Split
from claimgraph.claims.draft import ROW, Draft, Piece, edited_draft
from claimgraph.core.records import Cell, Difference, Evidence, Span
from claimgraph.core.results import CheckedClaim
from claimgraph.server.desk.corrections import corrections
from claimgraph.server.desk.matching import matched

SENTENCES = st.lists(st.sampled_from([f"The mill had {n} wheels." for n in range(6)] + ["It shut.", "No."]), max_size=8)


def split(texts):
    return Split(Draft("", "", ()), [Claim(30 * n, 30 * n + len(own), own, own) for n, own in enumerate(texts)])


@settings(derandomize=True, max_examples=200)
@given(SENTENCES, SENTENCES)
def test_no_edit_loses_a_note_or_gives_it_to_two_sentences(before, after):
    earlier = [replace(own, note=own.claim.text) for own in matched([], split(before))]
    entries = matched(earlier, split(after))
    assert [own.claim.text for own in entries if not own.is_removed] == after
    assert sorted(own.note for own in entries if own.note) == sorted(before)
    assert len({own.id for own in entries}) == len(entries)
    for text in set(before) & set(after):
        assert any(own.note == own.claim.text == text and not own.is_removed for own in entries)


@pytest.mark.parametrize(
    ("old", "new", "changed"),
    [
        ("Ash", "Oak", {"Trees. Leaves; Oak": ROW}),
        ("It shut.", "It fell. It shut", {"It fell.": "sentence", "It shut": "sentence"}),
        ("u", "o", {"It shot.": "sentence", "It borned.": "sentence"}),
    ],
)
def test_an_edit_to_a_files_text_leaves_the_rest_cut_as_it_was(old, new, changed):
    kinds = {"It shut.": "sentence", "Trees. Leaves; Ash": ROW, "It burned.": "sentence"}
    text = "\n\n".join(kinds)
    pieces = tuple(Piece(text.index(own), text.index(own) + len(own), own, kind) for own, kind in kinds.items())
    draft = edited_draft(Draft("", text, pieces, is_composed=True), text.replace(old, new))
    kept = {own: kind for own, kind in kinds.items() if old not in own}
    assert {draft.text[own.start : own.end]: own.kind for own in draft.pieces} == kept | changed


def refuted(text, ours, source, theirs=None, working=None):
    start, at = text.index(ours), source.find(theirs or "")
    cells = (Cell("", theirs or ""),) if ": " in source else ()
    item = Evidence(
        document="a", title="", source="", location="", sentence=0, text=source, start=0, end=0, relevance=1
    )
    places = {"start": start, "end": start + len(ours), "evidence_start": at, "evidence_end": at + len(theirs or "")}
    return CheckedClaim(
        **{"claim": text, "text": text, "start": 0, "end": len(text), "label": "REFUTES", "probabilities": {}},
        evidence=(replace(item, cells=cells),),
        differences=(Difference(text=ours, evidence=0, evidence_text=theirs, **places),) if theirs else (),
        unbacked=() if theirs else (Span(ours, start, start + len(ours)),),
        working=working,
    )


@pytest.mark.parametrize(
    ("case", "offered"),
    [
        (("It closed in 1975.", "in 1975", "It closed in 1950.", "1950"), "It closed in 1950."),
        (("Tom Ames built it.", "Tom Ames", "It was built by Ada Bell.", "Ada Bell"), "Ada Bell built it."),
        (("It opened on 3 June 1902.", "June", "It opened on 3 April 1902.", "April"), "It opened on 3 April 1902."),
        (("It cost £5bn.", "£5bn", "It cost £4 million.", "£4 million"), "It cost £4 million."),
        (("Sales rose 45%.", "45%", "", None, "520 − 400 = 120; (520 − 400) / 400 = 30%"), "Sales rose 30%."),
        (("They had 90 staff.", "90", "", None, "40 + 30 = 70"), "They had 70 staff."),
        (("Profits fell.", "fell", "Profits rose.", "rose"), None),
        (("It had more than 400 staff.", "400", "It had 40 staff.", "40"), None),
        (("It had 90 staff.", "90", "It had at least 40 staff.", "40"), None),
        (("It sold 5 million reams.", "5 million", "Sales (in thousands). Reams: 4,200", "4,200"), None),
        (("Sales grew by £9 million.", "£9 million", "", None, "5,200 − 4,000 = 1,200"), None),
    ],
)
def test_a_correction_is_a_figure_a_date_or_a_name_that_can_stand_in_the_sentence(case, offered):
    assert [own.text for own in corrections(refuted(*case))] == ([offered] if offered else [])
