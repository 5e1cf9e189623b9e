import io
import zipfile
from dataclasses import replace

import pytest

from claimgraph.core.errors import InputError
from claimgraph.readers import epub
from claimgraph.readers.office import package

SHEET = ".cut { text-decoration: line-through } /* } */ span.up, .x { vertical-align: super }"
SHEET += "@media all { .gone { display: none } } @media print { .web { display: none } }"
NOTED = '<p>It had 40<sup><a epub:type="noteref" href="1%20.xhtml#n">1</a></sup> staff.</p><p>It shut.</p>'
NOTES = '<aside epub:type="footnote" id="n"><p><a epub:type="backlink" href="0">1.</a> Counted in 1902.</p></aside>'


def book(*chapters, spine=None, locked="font.otf"):
    items = "".join(f'<item id="{n}" href="text/{n}%20.xhtml"/>' for n in range(9))
    items += '<item id="nav" href="nav.xhtml" properties="nav"/>'
    order = "".join(f'<itemref idref="{n}"/>' for n in ["nav", *(spine or range(len(chapters)))])
    head = '<?xml version="1.0"?><html><head><title/><script src="a.js"/><link href="../a.css"/></head>'
    with zipfile.ZipFile(data := io.BytesIO(), "w") as archive:
        archive.writestr("META-INF/container.xml", '<c><rootfile full-path="book/a.opf"/></c>')
        archive.writestr("META-INF/encryption.xml", f'<e><CipherReference URI="{locked}"/></e>')
        archive.writestr("book/a.opf", f"<package><title>Venn mill</title>{items}{order}</package>")
        archive.writestr("book/a.css", SHEET)
        archive.writestr("book/nav.xhtml", "<p>The mill burns.</p>")
        for number, chapter in enumerate(chapters):
            archive.writestr(f"book/text/{number} .xhtml", f"{head}<body>{chapter}</body></html>")
    return data.getvalue()


@pytest.fixture
def texts(make_file):
    def read(data, is_draft=False):
        (document,) = epub.read(replace(make_file("mill.epub", data), is_draft=is_draft))
        return [own.text for own in document.sentences]

    return read


def test_chapters_are_read_once_in_the_order_of_the_spine(make_file):
    data = book("<h1>End</h1><p>The café shut.</p>", "<h1>Start</h1><p>It opened.</p>", spine=[1, 0, 1])
    (document,) = epub.read(make_file("mill.epub", data))
    assert document.title == "Venn mill"
    assert [(own.location, own.text) for own in document.sentences] == [
        ("Start, paragraph 1", "It opened."),
        ("End, paragraph 1", "The café shut."),
    ]


def test_classes_strike_hide_and_raise_text(texts):
    page = '<p class="web">It held <span class="cut">400</span> <i class="gone">or</i> 10<span class="up">6</span>'
    assert texts(book(page + '<span epub:type="pagebreak">7</span> tons.</p>')) == ["It held 10^6 tons."]


def test_a_table_is_read_unless_it_lists_the_contents(texts):
    contents = '<h2>Contents</h2><table><tr><th>Chapter<th>Page<tr><td><a href="#a">Fire</a><td>7</table>'
    assert texts(book(contents, "<h2>Output</h2><table><tr><th>Town<th>Tons<tr><td>Venn<td>410</table>")) == [
        "Output. Town: Venn; Tons: 410"
    ]


def test_a_note_follows_its_paragraph_or_ends_a_draft(texts):
    assert texts(book(NOTED, NOTES)) == ["It had 40 staff.", "Counted in 1902.", "It shut."]
    assert texts(book(NOTED, NOTES), is_draft=True) == ["It had 40[^1] staff.", "It shut.", "[^1]: Counted in 1902."]


def test_a_missing_chapter_is_named(texts, warned):
    assert texts(book("<p>It shut.</p>", spine=[0, 1])) == ["It shut."]
    assert warned == ["sources/mill.epub lacks 1 of its parts, such as book/text/1 .xhtml. Download it again."]


def test_refusals(texts, monkeypatch):
    with pytest.raises(InputError, match=r"sources/mill.epub is locked by DRM. Use"):
        texts(book("<p>It shut.</p>", locked="book/text/0%20.xhtml"))
    with pytest.raises(InputError, match=r"sources/mill.epub is damaged. Open it"):
        texts(book("<p>It shut.</p>")[:-40])
    monkeypatch.setattr(package, "MAX_PACKAGE_BYTES", 5000)
    with pytest.raises(InputError, match=r"sources/mill.epub unpacks to over"):
        texts(book("<p>It shut.</p>" * 1000))
