import io
from xml.sax.saxutils import escape

import pytest

from claimgraph.core.errors import InputError
from claimgraph.readers import mediawiki
from claimgraph.readers.file import File

START = (
    '<mediawiki xmlns="http://www.mediawiki.org/xml/export-0.11/"><siteinfo><namespaces><namespace key="0"/>'
    '<namespace key="1">Talk</namespace><namespace key="6">Datei</namespace></namespaces></siteinfo>'
)


def page(title, text, extra="<ns>0</ns>"):
    return f"<page><title>{title}</title>{extra}<revision><text>{escape(text)}</text></revision></page>"


@pytest.fixture
def read(make_file):
    def read(*pages):
        documents = mediawiki.read(make_file("wiki.xml", START + "".join(pages) + "</mediawiki>"))
        return {document.id: [sentence.text for sentence in document.sentences] for document in documents}

    return read


def test_only_articles_are_read(read):
    assert read(
        page("Orwell: a river", "It is long. [[Datei:R.jpg|mini|Bank]]"),
        page("Talk:Orwell", "Is it long?", "<ns>1</ns>"),
        page("Talk:Venn", "Is it old?", ""),
        page("River", "It moved.", '<ns>0</ns><redirect title="Orwell"/>'),
        page("Stream", "#REDIRECT [[Orwell]]"),
        page("Stub", "{{stub}}"),
    ) == {"Orwell: a river": ["It is long."]}


def test_unknown_tags_are_ignored(read):
    assert read("<news/>", page("Venn", "It opened.", "<origin>7</origin><future/>")) == {"Venn": ["It opened."]}


def test_the_newest_revision_is_read(read):
    revisions = "".join(
        f"<revision><timestamp>{year}</timestamp><text>It is {year}.</text></revision>" for year in (2001, 2003, 2002)
    )
    assert read(f"<page><title>Venn</title>{revisions}</page>") == {"Venn": ["It is 2003."]}


def test_a_broken_page_is_named_and_the_rest_are_read(read, warned):
    assert read(page("", "It fell."), page("Venn", "It opened.")) == {"Venn": ["It opened."]}
    assert "sources/wiki.xml, line 1: a page with no title" in warned[0]


def test_a_dump_is_streamed():
    stream = io.BytesIO((START + page("Venn", "It opened. " * 50) * 2000).encode())
    documents = mediawiki.read(File("wiki.xml", "wiki.xml", lambda: stream, pytest.fail))
    assert next(documents).title == "Venn"
    assert stream.tell() < len(stream.getvalue()) / 10


def test_the_pages_before_a_cut_are_kept(make_file):
    documents = mediawiki.read(make_file("wiki.xml", START + page("Venn", "It opened.") + "<page><title>Or"))
    assert next(documents).id == "Venn"
    with pytest.raises(InputError, match=r"sources/wiki\.xml, line 1: damaged or cut short"):
        next(documents)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("<rss><page/></rss>", "is not a MediaWiki dump"),
        ("", "is not a MediaWiki dump"),
        (START + "</mediawiki>", "holds no article"),
    ],
)
def test_other_files_are_refused(make_file, content, message):
    with pytest.raises(InputError, match=rf"sources/wiki\.xml {message}"):
        list(mediawiki.read(make_file("wiki.xml", content)))
