"""What the default models conclude, through the public interface."""

import random
from concurrent.futures import ThreadPoolExecutor

import docx
import pytest
from support import MILL, write_files, write_rows

from claimgraph import Checker, Index, InputError, Settings

pytestmark = pytest.mark.models

SUPPORTS, REFUTES, NEI = "SUPPORTS", "REFUTES", "NOT ENOUGH INFO"
BRIDGE = "The Orwell bridge opened in 1982. It closed in 1990."


def gardening(words, seed=0):
    generator = random.Random(seed)
    plants = ["Roses", "Tulips", "Leeks", "Beans", "Dahlias", "Ferns", "Marrows", "Sweet peas"]
    needs = ["need rich compost", "prefer light shade", "dislike wet feet", "want firm stakes", "like a thick mulch"]
    times = ["in early spring", "after the last frost", "through a dry summer", "when the buds have opened"]
    return " ".join(" ".join(map(generator.choice, (plants, needs, times))) + "." for _ in range(words // 7))


@pytest.fixture(params=["given", "among other files"])
def check(request, tmp_path):
    """Verifies against texts that are handed over, and against the same texts as untitled files in a larger folder."""

    def run(claim, *texts):
        if request.param == "given":
            return Checker().verify(claim, texts)
        files = {
            f"scan{number}.txt": text for number, text in enumerate([*texts, *(gardening(60, n) for n in range(20))])
        }
        return Checker.from_sources(write_files(tmp_path, files)).verify(claim)

    return run


@pytest.mark.parametrize("layout", ["{garden} {mill}", "{mill} {garden}", "{garden}\n\n{mill}\n\n{garden}"])
def test_long_evidence_does_not_hide_the_fact(check, layout):
    text = layout.format(garden=gardening(3000), mill=MILL)
    verdict = check("The Venn mill opened in 1920.", text)
    cited = verdict.evidence[0]
    assert verdict.label == REFUTES
    assert cited.text == text[cited.start : cited.end] == "The Venn mill opened in 1902."
    assert check("The Venn mill closed in 1950.", text).label == SUPPORTS


@pytest.mark.parametrize(
    ("claim", "label", "cited"),
    [
        ("The Venn mill employed 900 people.", REFUTES, "It employed 40 people."),
        ("The Venn mill closed in 1950.", SUPPORTS, "It closed in 1950."),
        ("The mill closed in 1975.", REFUTES, "It closed in 1950."),
        ("Forty people worked at the Venn mill.", SUPPORTS, "It employed 40 people."),
    ],
)
def test_a_sentence_with_only_a_pronoun_is_read_with_its_subject(check, claim, label, cited):
    verdict = check(claim, MILL)
    assert (verdict.label, verdict.evidence[0].text) == (label, cited)


def test_a_pronoun_belongs_to_the_nearest_subject(check):
    assert check("The Orwell bridge closed in 1990.", f"{MILL} {BRIDGE}").label == SUPPORTS
    assert check("The Venn mill closed in 1990.", f"{MILL} {BRIDGE}").label == REFUTES


def test_a_heading_names_the_subject(tmp_path):
    text = "# Landmarks\n\n## Venn mill\n\nIt closed in 1950.\n\n## Orwell bridge\n\nIt closed in 1990.\n"
    verdict = Checker.from_sources(write_files(tmp_path, {"notes.md": text})).verify("The Venn mill closed in 1990.")
    assert (verdict.label, verdict.evidence[0].location) == (REFUTES, "Venn mill")


def test_a_neighbouring_section_lends_no_facts(tmp_path):
    text = "# Plans\n\n## Basic\n\nIncludes 5 GB of storage.\n\n## Studio\n\nIncludes 200 GB of storage.\n"
    checker = Checker.from_sources(write_files(tmp_path, {"plans.md": text}))
    assert checker.verify("Studio includes 200 GB of storage.").label == SUPPORTS
    assert checker.verify("Basic includes 200 GB of storage.").label == REFUTES


@pytest.mark.parametrize(
    ("claim", "evidence"),
    [
        ("The Orwell bridge opened in 1982.", MILL),
        ("Penguins eat krill.", MILL),
        ("The Orwell mill employed 900 people.", MILL),
        ("The Venn bridge opened in 1982.", MILL),
        ("The hospital employed 900 people.", MILL),
        ("In 1982 the Orwell bridge opened.", MILL),
        ("Penguins eat krill.", "Cows eat grass."),
        ("Jon Reyes was born in 1975 in Leeds.", "Mara Holt was born in 1961 in Leeds."),
        ("The south plant produces 500 tonnes a year.", "The north plant produces 400 tonnes a year."),
        ("Venn had 520 people in 2023.", "Venn had 410 people in 2022."),
        ("300 kettles were sold in Q3.", "130 kettles were sold in Q1."),
        ("Acme employed 900 people.", MILL),
        ("The Lark X3 costs $599.", "The Lark X2 costs $449."),
        ("The population of Venn was 520.", "The population of Orwell was 900."),
        ("Carol was born in York.", "Bob was born in York."),
        ("The Venn mill closed in 1975.", "The Venn mill opened in 1902. The school closed in 1950."),
    ],
)
def test_text_about_something_else_is_no_contradiction(check, claim, evidence):
    verdict = check(claim, evidence)
    assert (verdict.label, verdict.conflict) == (NEI, False)


@pytest.mark.parametrize(
    ("claim", "evidence"),
    [
        ("Chris D. Hale was born in 1962.", "Christopher David Hale was born in 1950."),
        pytest.param(
            "Anita Patel joined the clinic in 2015.",
            "Dr Patel joined the clinic in 2010.",
            marks=pytest.mark.xfail(strict=True, reason="The reader doubts that the two names are one person."),
        ),
        ("The Korr dam was built in 1975 for $90 million.", "The Korr dam was built in 1961 for $40 million."),
        ("The Studio plan costs $5 a month.", "The Basic plan costs $5 a month. The Studio plan costs $19 a month."),
        ("Cheques are accepted.", "We accept:\n- Cards\n- Cash\n\nWe do not accept:\n- Cheques\n- Vouchers"),
        ("Parking is free.", "Q: Is parking free?\nA: No.\nQ: Is breakfast included?\nA: Yes."),
        ("Jon Reyes wrote Salt Roads.", "Mara Holt wrote Salt Roads."),
        ("The Venn mill opened in 1902 and closed in 1975.", MILL),
        ("Mara Holt studied medicine in Leeds.", "Mara Holt was born in 1961. She studied law in Leeds."),
    ],
)
def test_a_wrong_part_refutes_the_claim(check, claim, evidence):
    assert check(claim, evidence).label == REFUTES


def test_a_wrong_figure_under_initials_is_not_supported(check):
    assert check("The Sele Rowing Union has 900 members.", "The SRU has 40 members.").label != SUPPORTS


@pytest.mark.parametrize("evidence", [[""], [], "", ["  \n"], ["..."]])
def test_no_evidence_is_not_enough_info(checker, evidence):
    verdict = checker.verify("The Venn mill opened in 1902.", evidence)
    assert (verdict.label, verdict.evidence) == (NEI, ())


@pytest.mark.parametrize(
    "other", ["The Harbour Museum was founded in 1964.", "The Harbour Museum holds maps. It was founded in 1964."]
)
@pytest.mark.parametrize("copies", [1, 9])
def test_sources_that_disagree_are_both_cited(check, other, copies):
    verdict = check(
        "The Harbour Museum was founded in 1931.", *["The Harbour Museum was founded in 1931."] * copies, other
    )
    stances = {item.label: item.text for item in reversed(verdict.evidence) if item.weight}
    assert verdict.conflict
    assert "1931" in stances[SUPPORTS]
    assert "1964" in stances[REFUTES]
    assert verdict.confidence < 0.6


@pytest.mark.parametrize(
    ("claim", "other"),
    [
        ("The Harbour Museum was founded in 1931.", "The Railway Museum was founded in 1964."),
        ("The Harbour Museum was founded in 1931.", "The Harbour Museum was extended in 1964."),
        ("Venn had 520 people in 2023.", "Venn had 410 people in 2022."),
    ],
)
def test_another_subject_event_or_year_is_no_conflict(check, claim, other):
    verdict = check(claim, claim, other)
    assert (verdict.label, verdict.conflict) == (SUPPORTS, False)


def test_many_sources_that_agree_do_not_hide_one_that_does_not(check):
    agreeing = [f"The Harbour Museum was founded in 1931, says volume {letter}." for letter in "BCDEFGH"]
    verdict = check("The Harbour Museum was founded in 1931.", *agreeing, "The Harbour Museum was founded in 1964.")
    assert verdict.conflict


def test_shared_evidence_and_a_claims_own_are_different_documents(checker):
    claim = "The Venn mill opened in 1902."
    (verdict,) = checker.verify_many([(claim, "The Venn mill opened in 1920.")], claim)
    assert verdict.conflict
    assert {item.document for item in verdict.evidence} == {"evidence-1", "evidence-2"}


@pytest.mark.parametrize(("ours", "theirs"), [("5200", "5,200"), ("5,200", "5200")])
def test_a_thousands_comma_changes_nothing(checker, ours, theirs):
    assert checker.verify(f"The firm employs {ours} people.", f"The firm employs {theirs} people.").label == SUPPORTS


def test_a_row_is_matched_by_its_whole_key(tmp_path):
    table = "Town,County,Population\nAshby,Kent,5200\nBrill,Essex,870\nNew Ashby,Kent,640\n"
    checker = Checker.from_sources(write_files(tmp_path, {"towns.csv": table}))
    claims = ["Ashby has a population of 640.", "New Ashby has a population of 640.", "Corfe has a population of 90."]
    assert [verdict.label for verdict in checker.verify_many(claims)] == [REFUTES, SUPPORTS, NEI]


@pytest.mark.parametrize("evidence", [[3], float("nan"), {"score": 1}, 5])
def test_evidence_that_is_not_text_fails_only_its_own_claim(checker, evidence):
    claim = "The Venn mill opened in 1902."
    bad, good = checker.verify_many([(claim, evidence), (claim, MILL)])
    assert (bad.label, good.label) == (None, SUPPORTS)
    assert "Give a string" in bad.error


def test_two_documents_settle_a_claim_together(check):
    verdict = check(
        "Salt Roads was written by a Welsh novelist.",
        "Salt Roads was written by Mara Holt.",
        "Mara Holt is a Welsh novelist.",
    )
    assert verdict.label == SUPPORTS
    assert len({item.document for item in verdict.evidence if item.weight}) == 2


def test_a_page_that_the_evidence_names_is_cited(tmp_path):
    pages = [{"title": f"Disc {n}", "text": f"Disc {n} was only available on DVD at home."} for n in range(30)]
    pages += [
        {
            "title": "Supper with Ada",
            "text": "Supper with Ada is a cookery show. It first aired on May 4, 2008 on Hearth.",
        },
        {"title": "May 4", "text": "May 4 is a day of the year."},
        {"title": "Hearth", "text": "Hearth is a cable television channel."},
    ]
    verdict = Checker.from_sources(write_rows(tmp_path / "p.jsonl", pages)).verify(
        "Supper with Ada was only available on DVD."
    )
    assert {"Supper with Ada", "Hearth"} <= {item.title for item in verdict.evidence}


def test_a_deleted_file_is_forgotten(tmp_path):
    write_files(tmp_path, {"mill.txt": MILL})
    assert Checker.from_sources(tmp_path).verify("The Venn mill opened in 1902.").label == SUPPORTS
    (tmp_path / "mill.txt").unlink()
    with pytest.warns(UserWarning, match="no documents"):
        assert Checker.from_sources(tmp_path).verify("The Venn mill opened in 1902.").label == NEI


def save_docx_table(path, rows):
    document = docx.Document()
    document.add_paragraph("Population", style="Caption")
    table = document.add_table(len(rows), len(rows[0]))
    for row, cells in zip(table.rows, rows, strict=True):
        for cell, text in zip(row.cells, cells, strict=True):
            cell.text = text
    document.save(path)


@pytest.mark.parametrize("name", ["t.csv", "t.md", "t.html", "t.docx"])
def test_a_cell_keeps_its_header(tmp_path, name):
    rows = [["Town", "2022", "2023"], ["Orwell", "520", "610"], ["Venn", "410", "520"]]
    lines = ["|" + "|".join(row) + "|" for row in [rows[0], ["---"] * 3, *rows[1:]]]
    cells = "".join("<tr>" + "".join(f"<td>{cell}</td>" for cell in row) + "</tr>" for row in rows[1:])
    files = {
        "t.csv": "Population\n" + "\n".join(map(",".join, rows)),
        "t.md": "Population\n\n" + "\n".join(lines),
        "t.html": f"<table><caption>Population</caption><tr><th>Town<th>2022<th>2023</tr>{cells}</table>",
    }
    save_docx_table(write_files(tmp_path, files) / "t.docx", rows)
    checker = Checker.from_sources(tmp_path / name)
    verdict = checker.verify("Venn had a population of 520 in 2022.")
    assert (verdict.label, verdict.evidence[0].text) == (REFUTES, "Population. Town: Venn; 2022: 410; 2023: 520")
    assert checker.verify("Venn had a population of 520 in 2023.").label == SUPPORTS
    assert checker.verify("Orwell had a population of 410 in 2022.").label == REFUTES


def test_a_weak_verdict_becomes_not_enough_info(checker):
    claim = "The Venn mill opened in 1920."
    usual = checker.verify(claim, MILL)
    strict, lenient = (
        Checker(settings=Settings(min_confidence=usual.confidence + step)).verify(claim, MILL) for step in (0.01, -0.01)
    )
    assert (usual.label, lenient.label, strict.label) == (REFUTES, REFUTES, NEI)
    assert (strict.probabilities, strict.evidence) == (usual.probabilities, usual.evidence)


def test_probabilities_and_weights_are_shares(check):
    for claim in ["The Venn mill closed in 1950.", "The Venn mill made paper.", "The Orwell bridge closed in 1950."]:
        verdict = check(claim, MILL, BRIDGE, "The Venn mill closed in 1948.")
        weights = [item.weight for item in verdict.evidence]
        assert sum(verdict.probabilities.values()) == pytest.approx(1)
        assert sum(weights) == pytest.approx(1)
        assert weights == sorted(weights, reverse=True)
        assert len({(item.document, item.sentence) for item in verdict.evidence}) == len(weights) <= 5


@pytest.mark.parametrize(
    ("claim", "problem"),
    [
        ("word " * 500, "past the limit of 2,000"),
        ("7,1;" * 450, "limit of tokens"),
        (" ?! ", "no words"),
        ("Vennin mylly avattiin vuonna 1902.", "Finnish"),
    ],
)
def test_a_claim_that_cannot_be_checked_gets_no_label_and_stops_no_other(checker, claim, problem):
    with pytest.raises(InputError, match=problem):
        checker.verify(claim, MILL)
    verdicts = list(
        checker.verify_many(["The Venn mill opened in 1902.", claim, "The Venn mill closed in 1975."], MILL)
    )
    assert [verdict.label for verdict in verdicts] == [SUPPORTS, None, REFUTES]
    assert problem in verdicts[1].error


def test_each_claim_may_bring_its_own_evidence(checker):
    claim = "The Venn mill opened in 1902."
    verdicts = checker.verify_many([(claim, MILL), (claim, ["The Venn mill opened in 1871."]), (claim, []), claim])
    assert [verdict.label for verdict in verdicts] == [SUPPORTS, REFUTES, NEI, None]


def test_claims_stream(checker):
    claims = iter(["The Venn mill opened in 1902."] * 1000)
    assert next(checker.verify_many(claims, MILL)).label == SUPPORTS
    assert len(list(claims)) > 900


def test_threads_get_the_answers_of_a_series(tmp_path):
    index = Index.open(tmp_path / "index", create=True)
    checker = Checker.from_index(index)
    index.add(write_files(tmp_path / "files", {"mill.txt": MILL, "bridge.txt": BRIDGE}))
    claims = [
        f"The {name} opened in {year}." for name in ("Venn mill", "Orwell bridge") for year in (1902, 1982, 1850, 1999)
    ]
    with ThreadPoolExecutor(8) as pool:
        verdicts = list(pool.map(checker.verify, claims))
    assert verdicts == [checker.verify(claim) for claim in claims]
    assert [verdict.label for verdict in verdicts].count(SUPPORTS) == 2


@pytest.mark.parametrize(
    ("claim", "page", "planted"),
    [
        ("Orla Venn is a glacier.", "Orla Venn (born 1962) is an Irish singer and writer.", "Orla Venn is a glacier."),
        (
            "Orla Venn is a musician.",
            "Orla Venn (born 1962) is an Irish singer, known for her three albums of sea songs.",
            "Orla Venn is not a musician.",
        ),
    ],
)
def test_a_page_that_echoes_the_claim_does_not_silence_its_subjects_own(tmp_path, claim, page, planted):
    pages = {"Orla Venn.txt": page} | {f"garden {n}.txt": gardening(60, n) for n in range(20)}
    checker = Checker.from_sources(write_files(tmp_path, pages))
    assert not checker.verify(claim).conflict
    verdict = checker.verify(claim, planted)
    assert verdict.conflict
    assert checker.verify(claim, [planted] * 8).conflict
    assert verdict.confidence == max(verdict.probabilities.values())
    assert {item.text for item in verdict.evidence if item.weight} == {page, planted}


def test_twenty_unrelated_snippets_change_no_verdict(checker):
    claim, snippets = "The Venn mill closed in 1975.", [gardening(1, n) for n in range(20)]
    alone, among = checker.verify(claim, MILL), checker.verify(claim, [*snippets, MILL])
    assert among.probabilities == pytest.approx(alone.probabilities, abs=0.01)
