"""Kinds of fault that a verdict must not have, on the real models."""

import io

import pytest
from rich.console import Console
from support import MILL, write_files

from claimgraph import Checker, Settings
from claimgraph.readers.own import is_own_report
from claimgraph.reports.terminal import print_report
from claimgraph.reports.wording import finding

pytestmark = pytest.mark.models


@pytest.mark.parametrize(
    ("evidence", "faulty", "sound"),
    [
        ("Each tablet holds 2.4 g of salt.", "Each tablet holds 2 g of salt.", "Each tablet holds 2.4 g of salt."),
        ("The wall is 8.3 metres high.", "The wall is 8 metres high.", "The wall is about 8 metres high."),
        (
            "The harbour police led the search, and the coastguard assisted.",
            "The coastguard led the search, with help from the harbour police.",
            "The harbour police led the search, with help from the coastguard.",
        ),
        ("Night work is linked to migraine.", "Night work causes migraine.", "Night work is associated with migraine."),
        ("All but one of the wells were dry.", "All of the wells were dry.", "One of the wells was not dry."),
        (
            "The council has proposed closing the baths.",
            "The council has closed the baths.",
            "The council has suggested that the baths be closed.",
        ),
    ],
)
def test_rounding_swapped_parties_and_overclaims_are_not_supported(checker, evidence, faulty, sound):
    assert [verdict.outcome == "supported" for verdict in checker.verify_many([faulty, sound], evidence)] == [
        False,
        True,
    ]


def test_a_total_of_two_parts_is_not_refuted(checker):
    assert (
        checker.verify("The inn has 30 beds.", "The inn has 12 beds in the house and 18 in the barn.").label
        != "REFUTES"
    )


def test_nonsense_supports_no_truth(checker):
    page = "\n".join(f"{51 + n / 7:.4f} N, {n / 3:.4f} W" for n in range(40))
    assert checker.verify("Copper is a metal.", page).label == "NOT ENOUGH INFO"


@pytest.mark.parametrize("candidates", [12, 13])
def test_a_line_under_the_subjects_name_conflicts_with_a_long_source(tmp_path, candidates):
    rooms = " ".join(f"The Lorn observatory was founded to study comet {n}, says its charter." for n in range(30))
    files = {
        "history.txt": f"The Lorn observatory was founded in 1888. {rooms}",
        "Lorn observatory.txt": "It was founded in 1921.",
    }
    checker = Checker.from_sources(write_files(tmp_path, files), settings=Settings(candidates=candidates))
    assert checker.verify("The Lorn observatory was founded in 1888.").conflict


@pytest.mark.parametrize("copies", [1, 6])
def test_reworded_false_pages_do_not_hide_the_true_one(tmp_path, copies):
    false = [
        "Ida Marlow was born in Oslo.",
        "The birthplace of Ida Marlow is Oslo.",
        "Oslo is the city where Ida Marlow was born.",
        "Ida Marlow came into the world in Oslo.",
        "Ida Marlow, a native of Oslo, was born there.",
    ]
    files = {f"post {n}.txt": f"{text} Posted on day {n}." for n, text in enumerate(false * copies)}
    files["Ida Marlow.txt"] = "Ida Marlow is a sculptor. She was born in Cardiff, and trained in Leeds."
    assert Checker.from_sources(write_files(tmp_path, files)).verify(false[0]).conflict


def test_only_the_wrong_words_of_a_paraphrase_are_marked(checker):
    evidence = "Production at the Venn mill ceased in 1950, when a flood destroyed the engine house."
    verdict = checker.verify("The Venn mill stopped working in 1950 after a fire wrecked its engine house.", evidence)
    assert verdict.label == "REFUTES"
    (words,) = verdict.differences
    assert (words.text.removeprefix("a "), words.evidence_text.removeprefix("a ")) == ("fire", "flood")


def test_a_partly_backed_claim_is_told_from_one_on_which_nothing_was_found(checker):
    text = "The Venn mill opened in 1902. It employed 40 people, most of them from Ireland. Otters swim in cold rivers."
    report = checker.check(text, MILL)
    _, partly, nothing = report.claims
    assert (partly.label, nothing.label, nothing.unbacked) == ("NOT ENOUGH INFO", "NOT ENOUGH INFO", ())
    (words,) = partly.unbacked
    assert "Ireland" in words.text == report.text[words.start : words.end]
    assert "40" not in words.text


@pytest.mark.parametrize(("month", "label"), [("June", "SUPPORTS"), ("October", "REFUTES")])
def test_the_writers_earlier_sentence_says_which_month_is_meant(checker, month, label):
    text = f"The river burst its banks in {month} 1950. The Venn mill closed that month."
    assert checker.check(text, "The Venn mill closed on 9 June 1950.").claims[1].label == label


@pytest.mark.parametrize(
    "again",
    [
        "So the mill sold its paper to Spain.",
        "The mill, whose paper went to Spain, opened in 1902.",
    ],
)
def test_the_writers_earlier_sentence_is_no_evidence(checker, again):
    report = checker.check(f"The Venn mill sold its paper to Spain. {again}", MILL)
    assert [claim.label for claim in report.claims] == ["NOT ENOUGH INFO"] * 2


def test_the_writers_earlier_sentence_steers_the_search(tmp_path):
    files = {
        f"{n}.txt": f"{firm} reports on its year. We hired {count} apprentices."
        for n, (firm, count) in enumerate([("Abbot Glassworks", 14), ("Zenith Cordage", 31)])
    }
    report = Checker.from_sources(write_files(tmp_path, files)).check(
        "Zenith Cordage had a busy year. In all, 31 apprentices were hired."
    )
    assert (report.claims[1].outcome, report.claims[1].evidence[0].document) == ("supported", "1.txt")


def test_many_rewordings_of_a_long_claim_do_not_hide_the_record(tmp_path):
    words = ["The Orlec", "town", "board", "granted", "a sum of", "3 million", "for the", "new", "covered", "market"]
    claim, ending = " ".join(words), "in June 2018."
    files = {
        f"post {n} {m}.txt": f"{opening}{claim.replace(f' {words[n]} ', ' ')} {ending}"
        for n in (1, 4, 7, 8)
        for m, opening in enumerate(["", "We hear this: ", "News just in: "])
    }
    files["minutes.txt"] = f"The Orlec town board refused any money for the new covered market {ending}"
    assert Checker.from_sources(write_files(tmp_path, files)).verify(f"{claim} {ending}").conflict


def test_a_row_that_speaks_of_the_subject_is_read_beside_the_subjects_own(tmp_path):
    table = "Firm,Founded,Note\nOrlec,1990,Makes rope\nZenith,1985,Bought Orlec in 2019\n"
    checker = Checker.from_sources(write_files(tmp_path, {"firms.csv": table}))
    assert checker.verify("Orlec was bought in 2019.").label == "SUPPORTS"


def test_unbacked_words_of_the_question_are_named(checker):
    (claim,) = checker.check("40.", MILL, question="How many Irish people did the Venn mill employ?").claims
    assert (claim.label, claim.unbacked) == ("NOT ENOUGH INFO", ())
    assert "Irish" in finding(claim)


def test_a_saved_conflict_is_counted_as_one_and_is_no_evidence(checker):
    report = checker.check("The Venn mill opened in 1902.", [MILL, "The Venn mill opened in 1931."])
    console = Console(file=io.StringIO())
    print_report(console, report)
    assert report.to_dict()["outcomes"] == {"conflict": 1}
    assert is_own_report(console.file.getvalue())


def test_a_folder_with_the_default_verifiers_name_does_not_replace_it(tmp_path, monkeypatch):
    monkeypatch.chdir(write_files(tmp_path, {"graph-head/claimgraph-model.json": "{}"}))
    assert Checker().verify("The Venn mill opened in 1902.", MILL).label == "SUPPORTS"
