"""The writer's citations, from the text to every report, on the real models."""

import csv
import io
import json
import zipfile

import docx
import pytest
from support import write_files, write_rows

from claimgraph import Checker, InputError

pytestmark = pytest.mark.models

FERRY, QUAY, INN = (
    "The Skerry ferry carries 120 cars.",
    "The north quay was rebuilt in 1987.",
    "The inn has nine rooms.",
)
NAMED = [
    {"id": "kb-4", "title": "Ferry fleet guide", "url": "https://example.org/fleet", "text": FERRY},
    {"id": "kb-9", "title": "Harbour history", "url": "https://example.org/files/quays.pdf", "text": QUAY},
]


def outcomes(report):
    return [(own.outcome, own.document) for claim in report.claims for own in claim.citations]


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("The Skerry ferry carries 120 cars [1].", [("backs", "evidence-1")]),
        ("The Skerry ferry carries 120 cars.[2]", [("elsewhere", "evidence-2")]),
        ("The Skerry ferry carries 300 cars [1].", [("contradicts", "evidence-1")]),
        ("The lighthouse is painted red [1].", [("does not back", "evidence-1")]),
        ("The Skerry ferry carries 120 cars [4].", [("no reference", None)]),
        ("The Skerry ferry carries 120 cars [1, 3].", [("backs", "evidence-1"), ("elsewhere", "evidence-3")]),
        ("According to Document 2, the Skerry ferry carries 120 cars.", [("elsewhere", "evidence-2")]),
        ("The documents don't mention a gym, but the inn has nine rooms [3].", [("backs", "evidence-3")]),
        ("The inn has nine rooms [3].\n\n[3] Lamb, P. (2003). Inns.", [("not a source", None)]),
        ("The Skerry ferry carries 120 cars (Passage 1).", [("backs", "evidence-1")]),
        ("The Skerry ferry carries 120 cars (Orde et al., 2011).", [("not a source", None)]),
        (
            "The Skerry ferry carries 120 cars [1], and the inn has nine rooms [3].",
            [("backs part", "evidence-1"), ("backs part", "evidence-3")],
        ),
        (
            "The Skerry ferry carries 120 cars [3], and the inn has nine rooms [1].",
            [("elsewhere", "evidence-3"), ("elsewhere", "evidence-1")],
        ),
    ],
)
def test_a_number_is_a_place_in_the_evidence(checker, text, found):
    report = checker.check(text, [FERRY, QUAY, INN])
    assert outcomes(report) == found
    assert report.flagged is not all(outcome.startswith("backs") for outcome, _ in found)
    assert all(text[own.start : own.end] == own.text for own in report.claims[0].citations)


@pytest.mark.parametrize(
    ("mark", "outcome", "document"),
    [
        ("[kb-4]", "backs", "kb-4"),
        ("(kb-9)", "elsewhere", "kb-9"),
        ("[kb-5]", "no reference", None),
        ("[Ferry fleet guide]", "backs", "kb-4"),
        ("(Source: Harbour history)", "elsewhere", "kb-9"),
        ("([guide](http://www.example.org/fleet/#cars))", "backs", "kb-4"),
        ("([guide](https://example.org/boats))", "not a source", None),
        ("(quays.pdf, p. 2)", "elsewhere", "kb-9"),
    ],
)
def test_evidence_is_cited_by_its_id_title_address_or_file(checker, mark, outcome, document):
    report = checker.check(f"{FERRY[:-1]} {mark}.", NAMED)
    (claim,) = report.claims
    assert (claim.claim, claim.label, outcomes(report)) == (FERRY, "SUPPORTS", [(outcome, document)])
    assert claim.outcome == ("supported" if outcome == "backs" else "miscited")
    assert (claim.evidence[0].document, claim.evidence[0].source) == ("kb-4", "https://example.org/fleet")


def test_the_list_of_references_overrules_the_order_of_named_evidence(checker):
    report = checker.check(f"{QUAY} [1]\n\nSources:\n1. Harbour history", NAMED)
    assert (outcomes(report), report.flagged) == ([("backs", "kb-9")], False)
    assert [span.reason for span in report.skipped] == ["reference"] * 2


def test_passages_that_carry_their_own_numbers_go_by_those(checker):
    context = f"[1] {INN}\n[2] {FERRY}"
    assert [checker.check(f"{FERRY} [{n}]", context).flagged for n in (1, 2, 3)] == [True, False, True]


def test_an_invented_address_in_the_list_is_flagged(checker):
    texts = (f"{FERRY}\n\nSource: https://example.org/{page}" for page in ("fleet", "boats"))
    assert [checker.check(text, NAMED).flagged for text in texts] == [False, True]


@pytest.mark.parametrize(
    "evidence", [{"1": FERRY}, [{"chunk": FERRY}], {"text": FERRY}, [{"page_content": FERRY, "metadata": {"id": 1}}]]
)
def test_plain_shapes_of_evidence_are_read(cli, tmp_path, evidence):
    rows = write_rows(tmp_path / "rows.jsonl", [{"text": f"{FERRY} [1]", "contexts": evidence}])
    assert cli("check", "--texts", rows, "--json").rows[0]["flagged"] is False


def test_any_other_shape_is_named(checker, cli, tmp_path):
    with pytest.raises(InputError, match="its keys are 'score', 'vector'"):
        checker.verify(FERRY, [{"score": 1, "vector": []}])
    run = cli("check", "--texts", write_rows(tmp_path / "rows.jsonl", [{"text": FERRY, "contexts": [{"score": 1}]}]))
    assert run.code == 2 and "line 1: the evidence is an object with no text" in run.err


SOURCES = {
    "fleet.md": f"# Ferries of the sound\n\nBy Ines Orde, 2011\n\n{FERRY}",
    "papers/0042.md": f"# Stone and tide\n\ndoi:10.5555/quay.7\n\n{QUAY}",
    "inn.txt": INN,
}
WORKS = [
    "Orde, I. (2011). Ferries of the sound. Skerry Press.",
    "Harbour Trust (1990). https://doi.org/10.5555/quay.7",
    "Lamb, P. (2003). Island lodgings. Tern Books.",
]
SENTENCES = [(FERRY, 1), ("The inn has nine rooms.", 2), ("The north quay was rebuilt in 1950.", 2), (INN, 3), (INN, 3)]


def markdown_article(path):
    body = "\n\n".join(f"{sentence[:-1]} [{n}]." for sentence, n in SENTENCES)
    entries = "\n".join(f"{n}. {work}" for n, work in enumerate(WORKS, 1))
    path.write_text(f"{body}\n\n## References\n\n{entries}\n")


def word_article(path):
    document, space = docx.Document(), "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
    for sentence, n in SENTENCES:
        run = document.add_paragraph(sentence).add_run()
        run.font.superscript = True
        run.element.append(run.element.makeelement(f"{{{space}}}footnoteReference", {f"{{{space}}}id": str(n)}))
    document.save(saved := io.BytesIO())
    notes = (
        f'<w:footnote w:id="{n}"><w:p><w:r><w:t>{own}</w:t></w:r></w:p></w:footnote>' for n, own in enumerate(WORKS, 1)
    )
    kind = "http://schemas.openxmlformats.org/officeDocument/2006/relationships/footnotes"
    link = f'<Relationship Id="notes" Type="{kind}" Target="footnotes.xml"/></Relationships>'.encode()
    with zipfile.ZipFile(saved) as old, zipfile.ZipFile(path, "w") as new:
        for name in old.namelist():
            new.writestr(
                name,
                old.read(name).replace(b"</Relationships>", link) if "document.xml.rels" in name else old.read(name),
            )
        new.writestr("word/footnotes.xml", f'<w:footnotes xmlns:w="{space}">{"".join(notes)}</w:footnotes>')


@pytest.mark.parametrize(("name", "write"), [("article.md", markdown_article), ("article.docx", word_article)])
def test_an_article_shows_each_citation_in_every_report(cli, tmp_path, name, write):
    write(article := tmp_path / name)
    check = ["check", article, "--source", write_files(tmp_path / "sources", SOURCES)]
    report = cli(*check, "--json").rows[0]
    assert [
        (own["outcome"], own["document"], own["fails"]) for claim in report["claims"] for own in claim["citations"]
    ] == [
        ("backs", "fleet.md", False),
        ("elsewhere", "papers/0042.md", True),
        ("contradicts", "papers/0042.md", True),
        *[("not a source", None, False)] * 2,
    ]
    assert report["sources_to_add"] == WORKS[2:]
    terminal = cli(*check, "--html", tmp_path / "r.html", "--csv", tmp_path / "r.csv").out
    with (tmp_path / "r.csv").open(encoding="utf-8-sig") as stream:
        table = json.dumps([row["citations"] for row in csv.DictReader(stream)])
    for shown in (" ".join(terminal.split()), table, (tmp_path / "r.html").read_text()):
        assert "fleet.md backs this." in shown
        assert "papers/0042.md does not back this, but inn.txt does." in shown
        assert "papers/0042.md contradicts this." in shown
        assert shown.count("the cited work is not among the sources.") == 2
    assert "MISCITED" in terminal and terminal.count("Island lodgings") == 1


def test_authors_and_a_year_find_a_file_with_no_list(tmp_path):
    checker = Checker.from_sources(write_files(tmp_path, SOURCES))
    report = checker.check(f"{FERRY[:-1]} (Orde, 2011). {QUAY[:-1]} (Orde, 2011). {INN[:-1]} (Orde, 2015).")
    assert outcomes(report) == [("backs", "fleet.md"), ("elsewhere", "fleet.md"), ("not a source", None)]


def test_a_failed_citation_trips_the_gates(cli, tmp_path):
    def code(text, gate):
        path = write_files(tmp_path, {"answer.txt": text}) / "answer.txt"
        return cli("check", path, "--evidence", FERRY, "--evidence", QUAY, *gate).code

    gates = [("--fail-on", "unsupported"), ("--min-supported", "1"), ("--fail-on", "refuted")]
    assert [code(f"{FERRY} [2]", gate) for gate in gates] == [1, 1, 0]
    assert [code(f"{FERRY} [1]", gate) for gate in gates] == [0, 0, 0]
