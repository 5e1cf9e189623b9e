"""Whole texts on the real models."""

import json

import pytest
from support import MILL, write_files

from claimgraph import Checker, InputError

pytestmark = pytest.mark.models

BRIDGE = "The bridge cost £4,960,000."
TOWN = (
    "Venn lies on the river Sele. The town has a market on Saturdays. Its paper mill opened in 1902. "
    "A flood wrecked the mill's engine house in 1950. The mill never reopened. Ada Bell bought the ruin in 1988. "
    "She turned it into a museum. The museum shows looms and maps. Entry is free for children."
)


def only_claim(text, evidence, question=None):
    (claim,) = Checker().check(text, evidence, question=question).claims
    return claim


def differences(claim):
    for words in claim.differences:
        assert claim.claim[words.start : words.end] == words.text
        assert claim.evidence[words.evidence].text[words.evidence_start : words.evidence_end] == words.evidence_text
    return [(words.text, words.evidence_text) for words in claim.differences]


def test_a_refusal_is_not_faithful(checker):
    report = checker.check("Sorry, I can't tell.", MILL)
    assert (report.claims, report.supported, report.flagged) == ((), None, False)


def test_a_claim_keeps_its_subject(checker):
    report = checker.check("The Venn mill opened in 1902. It closed in 1975.", [MILL])
    second = report.claims[1]
    assert (second.claim, second.text) == ("The Venn mill closed in 1975.", "It closed in 1975.")
    assert report.counts == {"SUPPORTS": 1, "REFUTES": 1, "NOT ENOUGH INFO": 0}
    assert (report.supported, report.flagged) == (0.5, True)
    assert second.contexts[0].before == "It employed 40 people."


@pytest.mark.parametrize(
    ("text", "evidence", "marked"),
    [
        ("The Venn mill opened in 1902 and closed in 1975.", MILL, ("1975", "1950")),
        ("The Venn mill opened in 1902, employed 400 people and closed in 1950.", MILL, ("400", "40")),
        ("The Venn mill exported paper to Spain and closed in 1975.", MILL, ("1975", "1950")),
        ("According to the context, the Venn mill:\n- **Closed:** 1975 [1]", MILL, ("1975", "1950")),
        ("The bridge cost £5bn.", BRIDGE, ("£5bn", "£4,960,000")),
        ("The river is 412 miles long.", "The river is 412 km long.", ("412 miles", "412 km")),
        ("The mill was founded by Tom Ames.", "The mill was founded by Ada Bell in 1902.", ("Tom Ames", "Ada Bell")),
        ("The mill opened on 3 June 1902.", "The mill opened on 3 May 1902.", ("June", "May")),
        ("Profits fell last year.", "Profits rose last year.", ("fell", "rose")),
        ("After a flood wrecked its engine house in 1960, the mill was bought by Ada Bell.", TOWN, ("1960", "1950")),
    ],
)
def test_a_refuted_claim_shows_the_words_that_differ(text, evidence, marked):
    claim = only_claim(text, evidence)
    assert (claim.label, differences(claim)) == ("REFUTES", [marked])


@pytest.mark.parametrize(
    ("text", "evidence"),
    [
        ("The bridge cost about £5m.", BRIDGE),
        ("The bridge cost nearly £5 million.", BRIDGE),
        ("The bridge cost more than £4m.", BRIDGE),
        ("The river is 256 miles long.", "The river is 412 km long."),
        ("The Venn mill opened in 1902 and closed in 1950.", MILL),
        ("The Venn mill employed forty people.", MILL),
        ("The repairs cost $5 million to $10 million.", "The repairs cost $5-10 million."),
        ("The mill opened on March 3, 1902.", "The mill opened on 3rd March 1902."),
        ('Ames said "we may close".', "Ames said “we may close”."),
        ("Bell denied that the mill leaked.", "Bell denied that the mill leaked."),
        ("Venn had 520 people in 2023.", ["Venn had 410 people in 2022.", "Venn had 520 people in 2023."]),
        ("Venn's paper mill, wrecked by a flood in 1950, is now a museum that shows looms and maps.", TOWN),
        ("The cafe has outdoor seating.", json.dumps({"name": "The cafe", "attributes": {"OutdoorSeating": True}})),
    ],
)
def test_sound_claims_are_supported(text, evidence):
    claim = only_claim(text, evidence)
    assert (claim.label, claim.conflict, claim.differences) == ("SUPPORTS", False, ())
    assert sum(item.weight for item in claim.evidence) == pytest.approx(1)


@pytest.mark.parametrize(
    ("text", "evidence"),
    [
        ("The bridge cost $5m.", BRIDGE),
        ("The mill leaked.", "Bell denied that the mill leaked."),
        ("The mill leaked.", "There were rumours that the mill leaked."),
        ("The Venn mill opened in 1902 and exported paper to Spain.", MILL),
        ("The Venn mill opened in 1902 with 12 looms.", MILL),
        ("The Venn mill was very profitable and widely admired across the whole region.", MILL),
        ("Ada Bell bought the ruin in 1988 and turned it into a hotel with a swimming pool.", TOWN),
        ("The museum, which shows looms and maps, charges children a small fee for entry.", TOWN),
        ("Tom Ames bought the ruined paper mill in 1988 and turned it into a museum of looms and maps.", TOWN),
        ("The paper mill, wrecked by a flood in 1950, reopened and is now a museum of looms and maps.", TOWN),
    ],
)
def test_unsound_claims_are_not_supported(text, evidence):
    claim = only_claim(text, evidence)
    assert claim.label in ("REFUTES", "NOT ENOUGH INFO")
    assert claim.confidence == max(claim.probabilities.values())


def test_an_altered_quotation_shows_the_sources_words():
    claim = only_claim('Ames said "we will close".', 'Ames said "we may close".')
    assert claim.unsupported
    assert differences(claim) == [("will", "may")]


def test_a_figure_that_the_sources_lack_is_named():
    claim = only_claim("The Venn mill opened in 1902 with 12 looms.", MILL)
    assert (claim.label, claim.to_dict()["missing"]) == ("NOT ENOUGH INFO", ["12"])


@pytest.mark.parametrize(
    ("text", "evidence"),
    [
        ("The crash hurt five people.", "The crash hurt three men and two women."),
        ("The bridge cost £4.96 million.", "The bridge cost about £5m."),
        ("COVID-19 killed 40 people.", "The coronavirus killed 40 people."),
    ],
)
def test_a_figure_that_may_be_right_is_not_refuted(text, evidence):
    assert only_claim(text, evidence).label != "REFUTES"


@pytest.mark.parametrize("others", [0, 14])
def test_a_file_is_no_evidence_for_itself(tmp_path, others):
    sheds = {f"shed-{n}.txt": f"Shed {n} holds a mower." for n in range(others)}
    folder = write_files(tmp_path, {"draft.md": "The Venn mill closed in 1975.", "mill.txt": MILL, **sheds})
    (claim,) = Checker.from_sources(folder).check(folder / "draft.md").claims
    assert (claim.label, claim.conflict) == ("REFUTES", False)
    assert "draft.md" not in {item.document for item in claim.evidence}


def test_a_short_answer_is_checked_and_its_question_is_no_evidence():
    assert only_claim("1975.", MILL, "When did the Venn mill close?").label == "REFUTES"
    assert only_claim("1950.", MILL, "When did the Venn mill close?").label == "SUPPORTS"
    assert only_claim("The Venn mill sold wool.", MILL, "The Venn mill sold wool. Right?").label != "SUPPORTS"


def test_a_long_claim_still_shows_a_conflict():
    sources = [
        f"The Harbour Museum was founded in {year}. It shows ships' bells and old charts." for year in (1931, 1964)
    ]
    assert only_claim("Founded in 1931, the Harbour Museum shows old charts and ships' bells.", sources).conflict


def test_a_claim_that_cannot_be_checked_is_not_called_unknown(checker):
    report = checker.check("Mylly avattiin vuonna 1902, eikä se ole enää toiminnassa.", MILL)
    assert (report.claims[0].label, report.supported, sum(report.counts.values())) == (None, 0, 0)
    assert report.flagged is None


@pytest.mark.parametrize("arguments", [("The mill closed.",), (None, MILL), ("The mill closed.", 7)])
def test_bad_arguments(checker, arguments):
    with pytest.raises(InputError):
        checker.check(*arguments)
