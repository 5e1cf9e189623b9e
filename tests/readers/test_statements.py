"""What is not the author's statement is not evidence, in any format."""

import pytest
from readers.saved_files import read_all, read_cleanly, save, texts

from claimgraph.core.records import Given
from claimgraph.readers.given import given_document, given_documents
from claimgraph.readers.ticks import ticked

ENTRY = "Bell, A. (1999). Flax mills cause floods. Valley Review, 3, 1-9."
TABLE = "<table><tr><td>Item:<td>2021<td>2020<tr><td>Profit<td>410<td>(52)</table>"


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.md", "The mill had ~~400~~ 40 staff."),
        ("a.md", "The mill had <del>400</del> 40 staff."),
        ("a.md", "The mill had ~~about ~400~~ 40 staff."),
        ("a.md", "The mill had <DEL cite='a'><b>400</b></DEL> 40 staff."),
        ("a.md", "The mill had <span style='text-decoration: line-through'>400</span> 40 staff."),
        ("a.md", "<del>\n\nIt burned.\n\n</del>\n\nThe mill had 40 staff."),
        ("a.txt", "The mill had 40 staff.\n\n☐ The roof is new.\n\n[ ] The wall is new."),
        ("a.md", "~~It burned. It sank.~~ The mill had <!-- 400? --> 40 staff.\n\n- [ ] The roof is new."),
        ("a.html", '<p>The mill had <span style="text-decoration: line-through">400</span> 40 staff.'),
        (
            "a.html",
            "<p>The mill had <select><option>400<option selected>40</select> staff.<p><input type=checkbox> Sold",
        ),
        ("a.md", f"The mill had 40 staff.\n\n## References\n\n1. {ENTRY}\n2. {ENTRY}"),
        ("a.txt", f"The mill had 40 staff.\n\nBibliography\n\n{ENTRY}\n\n{ENTRY}"),
        ("a.html", f"<p>The mill had 40 staff.<p><b>REFERENCES</b><p>{ENTRY}"),
    ],
)
def test_it_is_left_out(tmp_path, name, content):
    assert texts(read_cleanly(tmp_path, name, content)) == ["The mill had 40 staff."]


@pytest.mark.parametrize(
    "section",
    ["A reference names an object. Version 2 added them in 2019.", f"{ENTRY}\n\n# Annex\n\nIt has them in 2019."],
)
def test_prose_under_or_after_such_a_heading_stays(tmp_path, section):
    assert texts(read_cleanly(tmp_path, "a.md", f"# References\n\n{section}"))[-1].endswith("them in 2019.")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("☐ Roof mended", ""),
        ("☒ Roof mended", "Roof mended (ticked)"),
        ("Fibre: ☑ Wool ☐ Silk ☒ Flax", "Fibre: Wool, Flax"),
        ("Fibre: ☐ Wool ☐ Silk", ""),
        ("Is it insured? Yes ☐ No ☒", "Is it insured: No"),
        ("☒ Yes ☐ No Is it insured? Name the firm.", "Is it insured: Yes. Name the firm."),
        ("The mill opened in 1902. ☐ Roof mended", "The mill opened in 1902."),
        ("It shut. The roof is new. ☐", "It shut."),
        ("The mill is insured. ☐ Yes ☒ No", "The mill is insured: No"),
        ("The mill is insured. Yes ☐ No ☒.", "The mill is insured: No"),
        ("Insured: Yes ☐ No ☒ Age: 40", "Insured: No"),
        ("Insured: [ ] Yes [x] No", "Insured: No"),
        ("Insured: □ Yes ☒ No", "Insured: No"),
        ("Large ☒ Small ☐ (see the note)", "Large (ticked)"),
        ("Wool ☒ Silk ☐ Age 40", ""),
        ("An empty list is [ ]", "An empty list is [ ]"),
        ("Rules: ☒ No smoking ☐ No pets", "Rules: No smoking"),
        ("Roof: ☐ Slate ☒ Thatch Walls: ☒ Stone ☐ Brick", "Roof: Thatch. Walls: Stone"),
    ],
)
def test_only_what_is_ticked_is_stated(text, expected):
    assert ticked(text) == expected


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.md", "Staff\n\n| Town | 2022 |\n|-|-|\n| Venn | 410 |"),
        ("a.md", "It had ~~400~~ 40."),
        ("a.md", "It had <del cite='a'>400</del> 2<sup>128</sup>."),
        ("a.txt", "Insured: ☐ Yes ☒ No"),
        ("a.html", TABLE),
        ("a.html", f"Accounts: {TABLE}"),
    ],
)
def test_a_given_string_reads_as_the_same_file_does(tmp_path, name, content):
    assert texts([given_document(content, "a")]) == texts(read_cleanly(tmp_path, name, content))
    assert not {"|", "~", "<"} & set("".join(texts([given_document(content, "a")])))


def test_a_page_is_located_by_the_heading_that_a_reader_sees(tmp_path):
    content = '<p style="font-weight:bold">STAFF<p>So.<p>It had 2<sup>128</sup> values, and 40<sup>3</sup> users.'
    [document] = read_cleanly(tmp_path, "a.html", content)
    assert document.sentences[-1][1::4][:2] == ("It had 2^128 values, and 40 users.", "STAFF, paragraph 2")


def test_many_broken_rows_give_the_first_few_warnings_and_a_count(tmp_path):
    documents, warnings = read_all(save(tmp_path, "a.jsonl", '{"text": "It opened."}\n' + "{oops\n" * 2_000))
    assert (texts(documents), len(warnings)) == (["It opened."], 6)
    assert "2,000 such problems" in warnings[-1]


@pytest.mark.parametrize(
    "text",
    ["Use `~~a` or `b~~c` here.", "It is ~~5 to ~~7 km.", "Write `<!-- a -->` there.", "Use a <table> for data."],
)
def test_what_only_looks_like_markup_stays(tmp_path, text):
    assert texts(read_cleanly(tmp_path, "a.md", text)) == texts([given_document(text, "a")]) == [text]


@pytest.mark.parametrize(
    ("before", "prose"),
    [
        ("", ["Water rises at Venn (Bell et al., 1999).", "Dams came in 1960."]),
        ("", ["Bell (1999) found it at Venn.", "Dams came in 1960."]),
        (ENTRY, ["The mill closed in 1950.", "It is a museum."]),
    ],
)
def test_prose_with_years_is_no_bibliography(tmp_path, before, prose):
    assert texts(read_cleanly(tmp_path, "a.md", f"# Sources\n\n{before}\n\n{' '.join(prose)}")) == prose


@pytest.mark.parametrize(
    "table",
    [
        "| Year to March |\n| 2024 | 2023 |\n| (in thousands) |\n| Wool | $ | 499 | $ | ( 18 ) |\n| Flax | 47 | 33 |",
        "| | | Year to March |\n|-|-|-|\n| | 2024 | 2023 |\n| | (in thousands) | |\n"
        "| Wool | $499 | $(18) |\n| Flax | 47 | 33 |",
    ],
)
def test_a_converted_filing_keeps_its_years_and_its_unit(table):
    row = given_document(table, "a").sentences[0].row
    assert (row.unit, row.cells) == ("in thousands", ("Wool", "$499", "$(18)"))
    assert [header[-4:] for header in row.headers] == ["", "2024", "2023"]


@pytest.mark.parametrize(
    ("second", "read"),
    [
        ("| Korr | 7 | 9 |\n| Sele | 2 | 3 |", "Mill: Korr; Wheels: 7; Staff: 9"),
        ("| Korr | 7 |\n| Sele | 2 |", "Korr: 7"),
        ("| Dam | Gates | Age |\n|---|---|---|\n| Korr | 7 | 9 |", "Dam: Korr; Gates: 7; Age: 9"),
    ],
)
def test_a_given_table_that_was_cut_in_two_keeps_its_header(second, read):
    first = "| Mill | Wheels | Staff |\n|---|---|---|\n| Venn | 1 | 40 |"
    row = list(given_documents([Given(first, "a"), Given(second, "b")]))[1].sentences[0]
    assert row.text == read
    assert second[row.start : row.end].startswith("| Korr | 7 |")


def test_in_a_pasted_thread_each_sentence_has_its_sender():
    reply = "From: Bob Ray\r\nSubject: RE: Staff\r\n\r\nIt had 40.\r\n\r\n"
    text = reply + "From: Anne Bell\r\nSubject: Staff\r\n\r\nIt had 400."
    said = [(own.speaker, text[own.start : own.end]) for own in given_document(text, "a").sentences if own.speaker]
    assert said == [("Bob Ray", "It had 40."), ("Anne Bell", "It had 400.")]
