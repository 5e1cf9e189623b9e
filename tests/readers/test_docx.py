import io
import zipfile
from dataclasses import replace

import docx
import pytest
from docx.oxml import parse_xml

from claimgraph.core.errors import InputError
from claimgraph.readers import docx as reader
from claimgraph.readers.office import package

WORD = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
NAMESPACES = (
    f'xmlns:w="{WORD}" xmlns:mc="http://schemas.openxmlformats.org/markup-compatibility/2006" xmlns:m="urn:math"'
)
ROW = "Population. Town: Venn; 2022: 410; 2023: 520"


@pytest.fixture
def read(make_file):
    def read(word):
        (document,) = reader.read(make_file("mill.docx", word if isinstance(word, bytes) else saved(word)))
        return document

    return read


def saved(word):
    stream = io.BytesIO()
    word.save(stream)
    return stream.getvalue()


def texts(document):
    return [sentence.text for sentence in document.sentences]


def run(text, properties=""):
    return f'<w:r><w:rPr>{properties}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def from_xml(body):
    word = docx.Document()
    word.element.body[:0] = list(parse_xml(f"<w:body {NAMESPACES}>{body}</w:body>"))
    return word


def edited(word, changes):
    """The saved file, with each named part passed through a function."""
    stream = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(saved(word))) as old, zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as new:
        parts = dict.fromkeys(changes, b"") | {name: old.read(name) for name in old.namelist()}
        for name, data in parts.items():
            new.writestr(name, changes[name](data.decode()) if name in changes else data)
    return stream.getvalue()


def add_table(word, *rows):
    table = word.add_table(len(rows), len(rows[0]))
    for row, values in zip(table.rows, rows, strict=True):
        for cell, value in zip(row.cells, values, strict=True):
            cell.text = value
    return table


def test_sentences_stand_under_their_headings(read):
    word = docx.Document()
    word.add_heading("Venn mill", 0)
    word.add_paragraph("It opened in 1902. It grew.")
    word.add_heading("Staff", 2)
    word.add_paragraph("Forty weavers", style="List Bullet")
    document = read(word)
    assert (document.id, document.title) == ("mill.docx", "Venn mill")
    assert [(item.text, item.location) for item in document.sentences] == [
        ("It opened in 1902.", "Venn mill, paragraph 1"),
        ("It grew.", "Venn mill, paragraph 1"),
        ("Forty weavers", "Staff, paragraph 1"),
    ]


@pytest.mark.parametrize(("stated", "title"), [("Venn mill", "Venn mill"), ("Word Document", "mill"), ("", "mill")])
def test_title_from_the_properties(read, stated, title):
    word = from_xml(f"<w:p>{run('It opened.')}</w:p>")
    word.core_properties.title = stated
    assert read(word).title == title


BOX = f"<w:txbxContent><w:p>{run('It fell.')}</w:p></w:txbxContent>"


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (f"<w:del>{run('30')}</w:del><w:ins>{run('40')}</w:ins>", []),
        (f"<w:moveFrom>{run('30')}</w:moveFrom><w:moveTo>{run('40')}</w:moveTo>", []),
        (f"<w:sdt><w:sdtContent><w:hyperlink>{run('40')}</w:hyperlink></w:sdtContent></w:sdt>", []),
        (f"<w:r><w:instrText>REF staff</w:instrText></w:r>{run('4')}{run('0', '<w:b/>')}", []),
        (f'<w:fldSimple w:instr="REF staff">{run("40")}</w:fldSimple>', []),
        (run("30", "<w:strike/>") + run("35", "<w:dstrike/>") + run("40"), []),
        (run("40") + run("12", '<w:vertAlign w:val="superscript"/>'), []),
        (run("40", '<w:vanish w:val="0"/>') + run("0", "<w:vanish/>"), []),
        (
            f"{run('40')}<w:r><mc:AlternateContent><mc:Choice>{BOX}</mc:Choice><mc:Fallback>{BOX}</mc:Fallback>"
            "</mc:AlternateContent></w:r>",
            ["It fell."],
        ),
    ],
    ids=["tracked", "moved", "control", "field", "simple field", "struck", "superscript", "hidden", "text box"],
)
def test_text_is_read_as_it_is_shown(read, content, expected):
    word = from_xml(f"<w:p>{run('It had ')}{content}{run(' looms.')}</w:p>")
    assert texts(read(word)) == ["It had 40 looms.", *expected]


def test_a_footnote_follows_its_paragraph_or_is_marked_in_a_draft(read, make_file):
    word = from_xml(
        f'<w:p>{run("It had 40")}<w:r><w:footnoteReference w:id="2"/></w:r>{run(" looms.")}</w:p>'
        f"<w:sdt><w:sdtContent><w:p>{run('It fell.')}</w:p></w:sdtContent></w:sdt>"
    )
    note = (
        f'<w:footnotes {NAMESPACES}><w:footnote w:id="2"><w:p>{run("Two were idle.")}</w:p></w:footnote></w:footnotes>'
    )
    changes = {"word/footnotes.xml": lambda _: note}
    assert texts(read(edited(word, changes))) == ["It had 40 looms.", "Two were idle.", "It fell."]
    [draft] = reader.read(replace(make_file("mill.docx", edited(word, changes)), is_draft=True))
    assert texts(draft) == ["It had 40[^1] looms.", "It fell.", "[^1]: Two were idle."]


def test_a_strict_document_is_read(read):
    strict = {"word/document.xml": lambda text: text.replace(WORD, "http://purl.oclc.org/ooxml/wordprocessingml/main")}
    assert texts(read(edited(from_xml(f"<w:p>{run('It opened.')}</w:p>"), strict))) == ["It opened."]


@pytest.mark.parametrize(
    ("style", "below"), [("Heading 1", False), (None, False), ("Caption", False), ("Caption", True)]
)
def test_a_row_keeps_its_headers_and_caption(read, style, below):
    word = docx.Document()
    word.add_paragraph("Towns" if below else "Population", style="Heading 1" if below else style)
    word.add_paragraph("")
    add_table(word, ["Town", "2022", "2023"], ["Venn", "410", "520"])
    if below:
        word.add_paragraph("Population", style=style)
    assert ROW in texts(read(word))


def test_each_caption_below_belongs_to_one_table(read):
    word = docx.Document()
    for caption in ("Staff", "Looms"):
        add_table(word, ["Mill", "Count"], ["Venn", "9"])
        word.add_paragraph(caption, style="Caption")
    assert texts(read(word)) == ["Staff. Mill: Venn; Count: 9", "Staff", "Looms. Mill: Venn; Count: 9", "Looms"]


def test_merged_cells(read):
    word = docx.Document()
    table = add_table(word, ["Town", "People", ""], ["", "2022", "2023"], ["Venn", "410", "520"], ["", "7", "8"])
    for first, last in [((0, 0), (1, 0)), ((0, 1), (0, 2)), ((2, 0), (3, 0))]:
        table.cell(*first).merge(table.cell(*last))
    assert texts(read(word)) == [
        "Town: Venn; People 2022: 410; People 2023: 520",
        "Town: Venn; People 2022: 7; People 2023: 8",
    ]


def test_a_layout_table_is_read_as_paragraphs(read):
    word = docx.Document()
    add_table(word, ["It opened in 1902. It grew."])
    assert texts(read(word)) == ["It opened in 1902.", "It grew."]


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: saved(docx.Document())[:3000], "is damaged"),
        (lambda: saved(docx.Document()), "has no text"),
        (lambda: edited(docx.Document(), {"word/document.xml": lambda text: text[:-20]}), "is damaged"),
        (lambda: edited(docx.Document(), {"word/document.xml": lambda _: "<workbook/>"}), "is not a Word document"),
        (
            lambda: edited(
                docx.Document(), {"word/document.xml": lambda _: '<!DOCTYPE a [<!ENTITY b "c">]><a>&b;</a>'}
            ),
            "declares entities",
        ),
    ],
)
def test_a_bad_file_is_named(read, make, message):
    with pytest.raises(InputError, match=rf"sources/mill\.docx.*{message}"):
        read(make())


def test_a_huge_part_is_refused(read, monkeypatch):
    monkeypatch.setattr(package, "MAX_XML_TREE_BYTES", 2**20)
    with pytest.raises(InputError, match="unpacks to over 1 MiB"):
        read(edited(docx.Document(), {"word/document.xml": lambda text: text + " " * 2**20}))


def test_inserted_symbols_are_read(read):
    minus, mu, spread = (f'<w:r><w:sym w:font="Symbol" w:char="{code}"/></w:r>' for code in ("F02D", "F06D", "F0B1"))
    body = f"<w:p>{run('At ')}{minus}{run('5 it held 40')}{spread}{run('2 ')}{mu}{run('g.')}</w:p>"
    assert texts(read(from_xml(body))) == ["At −5 it held 40±2 µg."]


RAISED = '<w:vertAlign w:val="superscript"/>'


def field(data):
    return f'<w:r><w:fldChar w:fldCharType="begin"><w:ffData>{data}</w:ffData></w:fldChar></w:r>'


def control(properties, text):
    return f"<w:sdt><w:sdtPr>{properties}</w:sdtPr><w:sdtContent>{run(text)}</w:sdtContent></w:sdt>"


def math(tag, **parts):
    inner = "".join(f"<m:{name}><m:r><m:t>{text}</m:t></m:r></m:{name}>" for name, text in parts.items())
    return f"<m:oMath><m:{tag}><m:{tag}Pr/>{inner}</m:{tag}></m:oMath>"


@pytest.mark.parametrize(
    ("content", "shown"),
    [
        *((run("5 ") + run(mu, '<w:rFonts w:ascii="Symbol"/>') + run("g"), "5 µg") for mu in "m\uf06d"),
        (run("10") + run("6", RAISED), "10^6"),
        (run("2") + math("f", num="1", den="2"), "2 1/2"),
        (math("f", num="a+b", den="2"), "(a+b)/2"),
        (math("sSup", e="2", sup="n+1"), "2^(n+1)"),
        (math("rad", deg="", e="2"), "[formula]"),
        (control("<w:dropDownList/>", "Kent") + control("<w:showingPlcHdr/>", "Choose an item"), "Kent"),
        (
            field('<w:ddList><w:result w:val="1"/><w:listEntry w:val="Fife"/><w:listEntry w:val="Kent"/></w:ddList>'),
            "Kent",
        ),
    ],
)
def test_signs_equations_and_choices_are_read(read, content, shown):
    assert texts(read(from_xml(f"<w:p>{run('It is ')}{content}{run(' here.')}</w:p>"))) == [f"It is {shown} here."]


@pytest.mark.parametrize(
    ("off", "on"),
    [
        [control(f'<w:checkbox><w:checked w:val="{state}"/></w:checkbox>', "x") for state in "01"],
        [field(f'<w:checkBox><w:default w:val="0"/>{state}</w:checkBox>') for state in ("", "<w:checked/>")],
        [f'<w:r><w:sym w:font="Wingdings" w:char="{code}"/></w:r>' for code in ("F0A8", "F0FE")],
        [run(sign, '<w:rFonts w:ascii="Wingdings 2"/>') for sign in "£T"],
    ],
    ids=["control", "form field", "symbol", "font"],
)
def test_only_a_ticked_box_is_stated(read, off, on):
    body = f"<w:p>{run('Power: ')}{off}{run(' Steam ')}{on}{run(' Water')}</w:p>"
    assert texts(read(from_xml(body))) == ["Power: Water"]


@pytest.mark.parametrize("flag", ["hidden", "strike"])
def test_text_that_a_style_hides_is_left_out(read, flag):
    word = docx.Document()
    for name, kind in (("Aside", 1), ("Old", 2)):
        setattr(word.styles.add_style(name, kind).font, flag, True)
    word.styles.add_style("Note", 1).base_style = word.styles["Aside"]
    paragraph = word.add_paragraph("It burned. ", style="Note")
    setattr(paragraph.add_run("It stands.").font, flag, False)
    word.add_paragraph("It opened.").add_run(" It shut.", style="Old")
    assert texts(read(word)) == ["It stands.", "It opened."]


def test_deleted_marks_and_rows_are_accepted(read):
    def row(*cells, properties=""):
        return f"<w:tr>{properties}{''.join(f'<w:tc><w:p>{run(text)}</w:p></w:tc>' for text in cells)}</w:tr>"

    rows = row("Town", "Mills") + row("Esk", "1", properties="<w:trPr><w:del/></w:trPr>") + row("Venn", "2")
    joined = f"<w:p><w:pPr><w:rPr><w:del/></w:rPr></w:pPr>{run('It was not ')}</w:p><w:p>{run('built in 1902.')}</w:p>"
    assert texts(read(from_xml(f"{joined}<w:tbl>{rows}</w:tbl>"))) == [
        "It was not built in 1902.",
        "Town: Venn; Mills: 2",
    ]


@pytest.mark.parametrize(("heading", "properties"), [("THE MILL", "<w:b/>"), ("The mill", "<w:b/>"), ("A. MILL", "")])
def test_a_line_that_stands_out_is_a_heading(read, heading, properties):
    lines = (run(heading, properties), run("It opened."), run("It grew."), run("It shut."))
    document = read(from_xml("".join(f"<w:p>{line}</w:p>" for line in lines)))
    assert document.sentences[-1].location == f"{heading}, paragraph 3"
