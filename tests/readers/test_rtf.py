from dataclasses import replace

import pytest

from claimgraph.core.errors import InputError
from claimgraph.readers import rtf

HEAD = (
    r"{\rtf1\ansi\ansicpg1252\deff0{\fonttbl{\f0\fcharset0 Arial;}{\f1\fcharset2{\*\panose 0505}Symbol;}"
    r"{\f2\fcharset204 Arial Cyr;}{\f3\fcharset128 Mincho;}{\f4\fcharset2 Wingdings;}}{\colortbl;\red0;}"
    r"{\stylesheet{Normal;}{\s1\b heading 1;}{\*\cs9 Title;}}"
    r"{\info{\title Mill survey}{\author Anne}}{\header Page 1\par}"
)
NOTE = r"{\super\chftn{\footnote\pard\plain{\super\chftn} Counted in 1902.}}"
BOX = r"{\field{\*\fldinst FORMCHECKBOX {\*\formfield{\fftype1\ffres25\ffdefres%d}}}{\fldrslt}}"


@pytest.fixture
def texts(make_file):
    def read(body, is_draft=False):
        (document,) = rtf.read(replace(make_file("mill.rtf", HEAD + body + "}"), is_draft=is_draft))
        return [own.text for own in document.sentences]

    return read


def test_title_headings_and_lists(make_file):
    body = r"\pard\s1 Staff\par\pard{\listtext 1.\tab}Forty men\par\outlinelevel1 Pay\par\pard It was low.}"
    (document,) = rtf.read(make_file("mill.rtf", HEAD + body))
    assert document.title == "Mill survey"
    assert [(own.location, own.text) for own in document.sentences] == [
        ("Staff, paragraph 1", "Forty men"),
        ("Pay, paragraph 1", "It was low."),
    ]


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (r"It had {\strike 400}{\deleted 50\par}\v 60" + NOTE + r"\v0 {\revised 40} staff.", "It had 40 staff."),
        (r"It held 10{\super 6} or 10\up6 7\up0  tons.{\super 3}", "It held 10^6 or 10^7 tons."),
        (r"Take 5 {\f1 m}g or 6 {\f1\u-3987\'6d}g.", "Take 5 μg or 6 μg."),
        (r'Take 5 {\field{\*\fldinst SYMBOL 109 \\f "Symbol" \\s 12}{\fldrslt\f1}}g.', "Take 5 μg."),
        (r"Caf\'e9 \u8364\'805 {\uc2\u233 ??} {\f2\'c4\'e0} {\f3\'95\\} \u-10179?\u-8704?", "Café €5 é Да 表 😀"),
        ("It shut in {\\b 19}{\\i 6\r\n0} \\{<sic>\\}\\~by\\_law.", "It shut in 1960 {<sic>} by-law."),
        (r"It {\pict\bin3 }}{ ff}{\*\unknown never }{\field{\*\fldinst HYPERLINK x}{\fldrslt shut}}.", "It shut."),
        (f"Power: {BOX % 0} Coal {BOX % 1} Water", "Power: Water"),
        (r"Power: {\f4\'a8} Coal {\f4\'fe} Water", "Power: Water"),
        (r"{\listtext\f4\'a8\tab}It is insured.\par It shut.", "It shut."),
        (r"Power: {\field{\*\fldinst FORMDROPDOWN {\*\formfield\ffres1{\*\ffl Coal}{\*\ffl Water}}}}", "Power: Water"),
    ],
)
def test_runs(texts, body, expected):
    assert texts(body) == [expected]


def test_a_note_follows_its_paragraph_or_ends_a_draft(texts):
    body = rf"It had 40{NOTE} staff.\par It shut."
    assert texts(body) == ["It had 40 staff.", "Counted in 1902.", "It shut."]
    assert texts(body, is_draft=True) == ["It had 40[^1] staff.", "It shut.", "[^1]: Counted in 1902."]


@pytest.mark.parametrize(
    "top", [r"\cellx3000\intbl Town\cell Tons\cell", r"\clmgf\cellx2000\clmrg\cellx3000\intbl Town\cell Tons\cell\cell"]
)
def test_a_table_with_merged_cells(texts, top):
    body = rf"\trowd\clvmgf\cellx1000{top}\row\trowd\clvmrg\cellx1000\cellx2000\cellx3004\cell 2022\cell 2023\cell\row"
    body += (
        r"\trowd\cellx1000\cellx2000\cellx3000 Venn\cell 410\cell 520\cell\row Aln\cell\cell 7\cell\row\pard It shut."
    )
    assert texts(body) == ["Town: Venn; Tons 2022: 410; Tons 2023: 520", "Town: Aln; Tons 2023: 7", "It shut."]


def test_a_table_in_a_table(texts):
    end = r"\nestcell{\*\nesttableprops\trowd\cellx500\cellx900\nestrow}{\nonesttables\par}"
    body = (
        rf"\intbl\itap2 Town\nestcell Tons{end}Venn\nestcell 410{end}Aln\nestcell 7{end}\itap1\cell\trowd\cellx999\row"
    )
    assert texts(body) == ["Town: Venn; Tons: 410", "Town: Aln; Tons: 7"]


@pytest.mark.parametrize(
    "text", [HEAD + "It had 4", "It shut.", HEAD + "{" * 5000 + "}" * 5001, HEAD + r"\bin999 }"], ids=len
)
def test_a_damaged_file_is_refused(make_file, text):
    with pytest.raises(InputError, match=r"sources/mill.rtf is damaged.*save it again"):
        list(rtf.read(make_file("mill.rtf", text)))
