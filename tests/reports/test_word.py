"""Comments in a Word file."""

import io
import shutil
import subprocess
from xml.sax.saxutils import escape
from zipfile import ZipFile

import docx
import pytest
from docx.opc.constants import CONTENT_TYPE, RELATIONSHIP_TYPE
from docx.opc.packuri import PackURI
from docx.opc.part import Part
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls, qn
from hypothesis import given, settings
from hypothesis import strategies as st
from lxml import etree
from support import MILL

from claimgraph.claims.draft import read_draft
from claimgraph.core.results import CheckedClaim, Report
from claimgraph.reports.signoff import Remark, SignOff
from claimgraph.reports.word import render_word

CHANGE = 'w:id="90" w:author="Sub" w:date="2024-01-01T00:00:00Z"'
SENTENCES = ["The mill opened in 1902.", "“It had 40 staff,” she said.", "It shut.", "It shut."]


def run(text, format=""):
    return f'<w:r><w:rPr>{format}</w:rPr><w:t xml:space="preserve">{escape(text)}</w:t></w:r>'


def saved(*paragraphs, table=()):
    document = docx.Document()
    for paragraph in paragraphs:
        document.element.body[-1].addprevious(parse_xml(f"<w:p {nsdecls('w')}>{paragraph}</w:p>"))
    grid = document.add_table(len(table), len(table[0])) if table else None
    for row, cells in enumerate(table):
        for column, text in enumerate(cells):
            grid.cell(row, column).text = text
    document.save(output := io.BytesIO())
    return output.getvalue()


def doubting(text, spans):
    claims = (
        CheckedClaim(claim="", label="REFUTES", probabilities={}, start=start, end=end, text=text[start:end])
        for start, end in spans
    )
    return Report(source="", text=text, claims=tuple(claims))


def commented(data, folder):
    (path := folder / "draft.docx").write_bytes(data)
    draft = read_draft(path)
    return render_word(doubting(draft.text, [piece[:2] for piece in draft.pieces]), (), data, pytest.fail)


def anchored(data):
    """The text under each comment."""
    texts, open_ids = {}, set()
    for element in docx.Document(io.BytesIO(data)).element.iter():
        if element.tag in (qn("w:commentRangeStart"), qn("w:commentRangeEnd")):
            open_ids ^= {int(element.get(qn("w:id")))}
        for id in open_ids if element.tag == qn("w:t") else ():
            texts[id] = texts.get(id, "") + element.text
    return [texts[id] for id in sorted(texts)]


def characters(data):
    """Each with its format, and with the tracked change that it is in."""
    texts = docx.Document(io.BytesIO(data)).element.iter(qn("w:t"), qn("w:delText"))
    return [
        (
            character,
            [own.tag for own in text.getparent().iterfind(f"{qn('w:rPr')}/*")],
            text.getparent().getparent().tag,
        )
        for text in texts
        for character in text.text or ""
    ]


TRACKED = saved(
    run("The mill op") + run("ened", "<w:b/>") + run(" in 1902. It had ")
    + f"<w:del {CHANGE}><w:r><w:delText>40</w:delText></w:r></w:del><w:ins {CHANGE}>{run('400 staff. It made')}</w:ins>"
    + run(" paper. It shut."),
    '<w:r><w:t>It shut.</w:t><w:tab/><w:t xml:space="preserve"> It holds 10</w:t></w:r>'
    + run("6", '<w:vertAlign w:val="superscript"/>') + run(" reams."),
    table=[["Mill", "Staff", "Wheels"], ["Venn", "40", "1"], ["Korr", "40", "2"]],
)  # fmt: skip
UNDER = ["The mill opened in 1902.", "It had 400 staff.", "It made paper.", "It shut.", "It shut."]


def test_comments_lie_on_their_sentences_across_runs_changes_and_tables(tmp_path):
    data = commented(TRACKED, tmp_path)
    assert anchored(data) == [*UNDER, "It holds 106 reams.", "Venn401", "Korr402"]
    assert characters(data) == characters(TRACKED)


def test_a_row_is_not_taken_for_its_caption_or_its_header(tmp_path):
    table = [["Mill", "Staff", "Wheels"], ["Venn", "40", "1"], ["Venn", "40", "1"]]
    data = saved(run("Table 1: the staff and wheels of each mill: Venn had 40 and 1"), table=table)
    assert anchored(commented(data, tmp_path))[-2:] == ["Venn401"] * 2


def test_a_footnotes_comment_is_on_the_paragraph_that_refers_to_it(tmp_path):
    mark = '<w:r><w:footnoteReference w:id="2"/></w:r>'
    document = docx.Document(io.BytesIO(saved(run("The mill was audited in May."), run("Sales rose.") + mark)))
    note = f'<w:footnotes {nsdecls("w")}><w:footnote w:id="2"><w:p>{run("The mill was audited.")}</w:p></w:footnote>'
    part = Part(PackURI("/word/footnotes.xml"), CONTENT_TYPE.WML_FOOTNOTES, f"{note}</w:footnotes>".encode())
    document.part.relate_to(part, RELATIONSHIP_TYPE.FOOTNOTES)
    document.save(output := io.BytesIO())
    first, *others = anchored(commented(output.getvalue(), tmp_path))
    assert (first, set(others), len(others) > 1) == ("The mill was audited in May.", {"Sales rose."}, True)


@pytest.mark.skipif(not shutil.which("soffice"), reason="It needs LibreOffice.")
def test_libreoffice_finds_them_there_too(tmp_path):
    (path := tmp_path / "out.docx").write_bytes(commented(TRACKED, tmp_path))
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    subprocess.run(
        ["soffice", profile, "--headless", "--convert-to", "docx", "--outdir", tmp_path / "lo", path], check=True
    )
    assert anchored((tmp_path / "lo/out.docx").read_bytes()) == [*UNDER, "It holds 106 reams.", "Venn401", "Korr402"]


@settings(derandomize=True, max_examples=25, deadline=None)
@given(st.sets(st.integers(1, 70)))
def test_it_does_not_matter_where_the_runs_are_cut(cuts):
    text, edges = " ".join(SENTENCES), [0, *sorted(cuts), None]
    data = saved("".join(run(text[edges[n] : edges[n + 1]], "<w:i/>" * (n % 2)) for n in range(len(edges) - 1)))
    starts = [len(" ".join([*SENTENCES[:n], ""])) for n in range(len(SENTENCES))]
    report = doubting(text, [(start, start + len(own)) for start, own in zip(starts, SENTENCES, strict=True)])
    back = render_word(report, (), data, pytest.fail)
    assert (anchored(back), characters(back)) == (SENTENCES, characters(data))


def test_the_files_own_comments_stay(tmp_path):
    document = docx.Document(io.BytesIO(saved(run(SENTENCES[0]))))
    document.add_comment(document.paragraphs[0].runs, "Is it?", "Sub")
    document.save(output := io.BytesIO())
    back = docx.Document(io.BytesIO(commented(output.getvalue(), tmp_path)))
    assert [own.author for own in back.comments] == ["Sub", "claimgraph"]


def test_markup_and_control_characters_stay_text():
    text = 'It has </w:t><w:fldSimple w:instr="DDE x"/> &amp; \x00\x0b\uffff in it.'
    signoff = SignOff("", "", (), [Remark(start=0, text=text, note=text)])
    data = render_word(Report(source="", text=text, claims=()), (), None, pytest.fail, signoff)
    shown = 'It has </w:t><w:fldSimple w:instr="DDE x"/> &amp; ␀␋\ufffd in it.'
    assert anchored(data) == [shown]
    assert shown in "".join(etree.fromstring(ZipFile(io.BytesIO(data)).read("word/comments.xml")).itertext())


@pytest.mark.models
@pytest.mark.parametrize("name", ["draft.docx", "draft.md"])
def test_check_comments_on_the_doubted_sentence_alone(cli, tmp_path, name):
    text, draft, output = "The Venn mill opened in 1902. It closed in 1975.", tmp_path / name, tmp_path / "out.docx"
    draft.write_bytes(saved(run(text)) if name == "draft.docx" else text.encode())
    (tmp_path / "mill.md").write_text(f"# History\n\n{MILL}")
    assert cli("check", draft, "--source", tmp_path / "mill.md", "--docx", output).code == 0
    assert anchored(output.read_bytes()) == ["It closed in 1975."]
    (comment,) = docx.Document(output).comments
    assert comment.text.startswith("Refuted by these sources")
    assert "“It closed in 1950.” (mill.md, History)" in comment.text
    assert cli("check", draft, "--evidence", MILL, "--docx", draft, "--overwrite").code == 2
