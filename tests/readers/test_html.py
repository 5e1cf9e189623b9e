import io
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from claimgraph.core.errors import InputError
from claimgraph.readers import html
from claimgraph.readers.file import File

ROWS = "<tr><th>Town<th>2022<th>2023<tr><td>Venn<td>410<sup>1</sup><td>520"


def read(page, warn=pytest.fail):
    data = page.encode() if isinstance(page, str) else page
    (document,) = html.read(File("mill.html", "site/mill.html", lambda: io.BytesIO(data), warn))
    return document


def texts(page):
    return [sentence.text for sentence in read(page).sentences]


def test_a_short_page_is_read_once():
    document = read("<article><h1>Venn mill</h1><p>It opened in 1902.</p><p>It closed in 1950.</p></article>")
    assert document.title == "Venn mill"
    assert [(item.text, item.location) for item in document.sentences] == [
        ("It opened in 1902.", "Venn mill, paragraph 1"),
        ("It closed in 1950.", "Venn mill, paragraph 2"),
    ]


@pytest.mark.parametrize(
    ("page", "title"),
    [
        ("<title>The mill</title><h1>News</h1>", "The mill"),
        ("<title>The mill | Valley Post</title><h1>The mill</h1>", "The mill"),
        ("<title>Untitled Document</title><h1>The mill</h1>", "The mill"),
        ("<svg><title>Logo</title></svg>", "mill"),
    ],
)
def test_title(page, title):
    assert read(page + "<p>It opened.</p>").title == title


@pytest.mark.parametrize(
    ("page", "expected"),
    [
        ("<ul><li>Wool<ul><li>Fine</ul>Dyed<li>Flax</ul>", ["Wool", "Fine", "Dyed", "Flax"]),
        ("<p>It o<b>pen</b>ed\n  in&nbsp;19<i>02</i>.", ["It opened in 1902."]),
        ("Opened: 1902<br>Closed: 1950", ["Opened: 1902", "Closed: 1950"]),
        ("The mill opened in<br>1902 and was<br>sold.", ["The mill opened in 1902 and was sold."]),
        ("<div><span>Staff</span><span>40</span></div>", ["Staff 40"]),
        ("<dl><dt>Opened<dd>1902<dt>Owner:<dd><p>Ames</dl>Done", ["Opened: 1902", "Owner: Ames", "Done"]),
        ("<pre>Looms 9\nStaff 40</pre>", ["Looms 9", "Staff 40"]),
        ("It had <del>30</del><ins>40</ins> looms.", ["It had 40 looms."]),
        ("It had 40<sup>12</sup> looms.<sup><a href='#n'>3</a></sup> It fell.", ["It had 40 looms.", "It fell."]),
        ("Its 2<sup>nd</sup> shed had 90 m<sup>2</sup>.", ["Its 2nd shed had 90 m²."]),
        ("It spun 10<sup>6</sup> yards.", ["It spun 10^6 yards."]),
        ("<html><body><p>It opened.</p></body></html><p>It closed.</p>", ["It opened.", "It closed."]),
        ("<?xml version='1.0' encoding='utf-8'?><html><p>Zoë rows.</p></html>", ["Zoë rows."]),
        ("<table><tr><td><b>Mill<td><b>Fuel</b><tr><td>Venn<td>coal</table>", ["Mill: Venn; Fuel: coal"]),
        (
            "<div role=table><div role=row><i role=columnheader>Mill</i><i role=columnheader>Fuel</i></div>"
            "<div role=row><i role=cell>Venn</i><i role=cell>coal</i></div></div>",
            ["Mill: Venn; Fuel: coal"],
        ),
        ("<h1>Mill closes</h1>", ["Mill closes"]),
        ("<form><div class='nav'><main>It opened.</main></div></form>", ["It opened."]),
        ("<font>" * 1500 + "It opened.", ["It opened."]),
    ],
    ids=lambda value: str(value)[:30],
)
def test_text_is_neither_lost_nor_glued(page, expected):
    assert texts(page) == expected


@pytest.mark.parametrize(
    "unread",
    [
        "<script>let a = 'Menu'</script><style>p {}</style><!-- Menu -->",
        "<nav><a href='/'>Menu</a></nav>",
        "<div role='navigation'>Menu</div><div class='cookie-banner'>Menu</div>",
        "<p hidden>Menu</p><p style='DISPLAY: none'>Menu</p><p aria-hidden='true'>Menu</p>",
        "<header><a href='/'>Menu</a></header><footer>Menu</footer>",
    ],
)
def test_what_is_not_content_is_dropped(unread):
    assert texts(f"<main>It opened.</main>{unread}It closed.") == ["It opened.", "It closed."]


@pytest.mark.parametrize(
    "page",
    [
        f"<h2>Towns</h2><table><caption>Population</caption>{ROWS}</table>",
        f"<h2>Population</h2><table>{ROWS}</table>",
        f"<p><b>Population</b></p><div><table>{ROWS.replace('th>', 'td>')}</table></div>",
        f"<figure><table><tbody>{ROWS}</tbody></table><figcaption>Population</figcaption></figure>",
        f"<table><tr><td>Links<td><h2>Population</h2><table>{ROWS}</table></table>",
    ],
)
def test_a_row_keeps_its_headers_and_caption(page):
    assert [text for text in texts(page) if "Venn" in text] == ["Population. Town: Venn; 2022: 410; 2023: 520"]


def test_merged_cells():
    page = (
        "<table><thead><tr><td rowspan=2>Town<td colspan=2>People<tr><td>2022<td>2023</thead>"
        "<tr><td rowspan=2>Venn<td>410<td>520<tr><td colspan='2;'>none</table>"
    )
    assert texts(page) == [
        "Town: Venn; People 2022: 410; People 2023: 520",
        "Town: Venn; People 2022, People 2023: none",
    ]


def test_a_layout_table_is_read_as_paragraphs():
    page = "<table><tr><td>The mill opened in 1902. It grew.<td>The bridge fell in 1950.<tr><td>Map<td>Key</table>"
    assert texts(page) == ["The mill opened in 1902.", "It grew.", "The bridge fell in 1950.", "Map", "Key"]


@pytest.mark.parametrize(
    ("meta", "codec", "text"),
    [
        ("<meta charset=iso-8859-2>", "iso-8859-2", "Łódź grew."),
        ("<meta http-equiv='Content-Type' content='text/html; charset=ISO-8859-1'>", "cp1252", "It’s £40."),
        ("<!-- <meta charset=koi8-r> --><meta charset=nonsense>", "cp1252", "Zoë rows."),
        ("<meta charset=utf-16>", "utf-8", "Zoë rows."),
    ],
)
def test_the_declared_charset_is_honoured(meta, codec, text):
    assert texts(f"{meta}<p>{text}".encode(codec)) == [text]


def test_nesting_past_the_parser_is_reported(warned):
    assert read("<p>It opened.</p>" + "<div>" * 5000 + "It closed.", warned.append).sentences[0].text == "It opened."
    assert "site/mill.html, line 1" in warned[0]


@pytest.mark.parametrize("page", ["", "<!-- -->", "<div id=app></div><script>draw()</script>"])
def test_a_page_without_text_is_refused(page):
    with pytest.raises(InputError, match=r"site/mill\.html has no text"):
        read(page)


@settings(derandomize=True, max_examples=100, deadline=None)
@given(
    st.lists(st.sampled_from(["<p>", "</p>", "<li>", "<div>", "</div>", "<br>", "<b>", "<pre>", "</b>"]), max_size=12)
)
def test_each_sentence_comes_once_and_in_order(tags):
    sentences = read("Shed 0 is red. " + "".join(f"{tag}Shed {n} is red. " for n, tag in enumerate(tags, 1))).sentences
    assert [item.text for item in sentences] == [f"Shed {n} is red." for n in range(len(tags) + 1)]
    assert all(one.start + len(one.text) == one.end < two.start for one, two in pairwise(sentences))


@pytest.mark.parametrize(
    ("markup", "shown"),
    [
        ("3<sup>3</sup>/<sub>4</sub>", "3 3/4"),
        ("10<sup>1</sup>&frasl;<sub>2</sub>", "10 1⁄2"),
        ("<math><msup><mn>5</mn><mn>2</mn></msup></math>", "5^2"),
        ("<math><mfrac><mn>1</mn><mn>2</mn></mfrac></math>", "1/2"),
    ],
)
def test_fractions_and_formulas_keep_their_value(markup, shown):
    assert texts(f"<p>It rose {markup} feet.") == [f"It rose {shown} feet."]


@pytest.mark.parametrize(
    ("cells", "row"),
    [
        ('<td aria-hidden="true">-<td>520', "Town: Venn; 2023: 520"),
        ('<td style="visibility: hidden">0<td>520', "Town: Venn; 2023: 520"),
        ('<td style="display: none">7<td>410<td>520', "Town: Venn; 2022: 410; 2023: 520"),
        ('<td><img alt="No"><td><img alt="Up"> 520', "Town: Venn; 2022: No; 2023: 520"),
    ],
)
def test_a_cell_without_visible_text_keeps_the_others_under_their_headers(cells, row):
    assert texts(f"<table><tr><th>Town<th>2022<th>2023<tr><td>Venn{cells}</table>") == [row]


def test_a_footer_written_before_the_body_is_not_a_header():
    page = "<table><thead><tr><th>Town<th>People<tfoot><tr><th>Total<th>500<tbody><tr><td>Venn<td>410</table>"
    assert texts(page) == ["Town: Venn; People: 410", "Town: Total; People: 500"]


def test_a_year_above_years_is_not_a_header():
    page = "<table><tr><td>Venn<td>Kent<td>1902<tr><td>Esk<td>Fife<td>1910</table>"
    assert texts(page) == ["Venn; Kent; 1902", "Esk; Fife; 1910"]
