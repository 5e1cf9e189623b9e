import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from claimgraph.core.errors import InputError
from claimgraph.readers import markdown
from claimgraph.readers.file import File

TABLE = "| Town | 2022 | 2023 |\n|---|--:|--:|\n| **Venn** | 410[^a] | 520 |\n"
ROW = "Population. Town: Venn; 2022: 410; 2023: 520"


def read(text):
    (document,) = markdown.read(
        File("old_mill.md", "notes/old_mill.md", lambda: io.BytesIO(text.encode()), pytest.fail)
    )
    return document


def texts(text):
    return [sentence.text for sentence in read(text).sentences]


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_spans_point_into_the_file(line_end):
    text = "# Mill\n\nZoë rows. Zoë rows.\n\n## Staff\n\n- [x] She won 🙂.\n> 1. It *closed*.\n".replace("\n", line_end)
    sentences = read(text).sentences
    assert [(text[item.start : item.end], item.location) for item in sentences] == [
        ("Zoë rows.", "Mill"),
        ("Zoë rows.", "Mill"),
        ("She won 🙂.", "Staff"),
        ("It *closed*.", "Staff"),
    ]
    assert sentences[0].start < sentences[1].start


@pytest.mark.parametrize(
    ("text", "title"),
    [
        ('---\ndate: 2020\ntitle: "Venn: a mill"\n---\n# Early days\nIt opened.', "Venn: a mill"),
        ('+++\r\ntitle = "Venn"\r\n+++\r\nIt opened.', "Venn"),
        ("The *Venn* mill\n===\nIt opened.", "The Venn mill"),
        ("It opened.", "old mill"),
    ],
)
def test_title(text, title):
    document = read(text)
    assert (document.id, document.source, document.title) == ("old_mill.md", "notes/old_mill.md", title)
    assert [sentence.text for sentence in document.sentences] == ["It opened."]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("---\nIt opened.\n\n---\nIt closed.", ["It opened.", "It closed."]),
        ("<!-- a\n\nb -->\n\n[a]: /map\n\n![Map](m.png)\n\nIt opened.", ["It opened."]),
        ("It opened. <!-- Or did it. --> It closed.", ["It opened.", "It closed."]),
        ("**It opened.** It closed.[^1] It fell.", ["**It opened.**", "It closed.[^1]", "It fell."]),
        ("> It opened.\n> It closed.", ["It opened.", "It closed."]),
        ("Opened: 1902  \nClosed: 1950", ["Opened: 1902", "Closed: 1950"]),
        ("[^1]: The ledger is lost.", ["The ledger is lost."]),
        ("```toml\nlooms = 9\n\n  staff = 40\n```", ["looms = 9", "staff = 40"]),
        ("# Venn mill closes after long strike\n\nIt fell.", ["Venn mill closes after long strike", "It fell."]),
        ("    It opened in\n    1902. It grew.", ["It opened in\n    1902.", "It grew."]),
        ("| Opened | 1902 |\n|-|-|\n| Closed | 1950 |", ["Opened: 1902", "Closed: 1950"]),
        ("# Mill closes", ["Mill closes"]),
        ("<div><p>It <b>opened</b> &amp; grew.</p><p>It closed.</p></div>", ["It opened & grew.", "It closed."]),
    ],
)
def test_what_is_a_sentence(text, expected):
    assert texts(text) == expected


@pytest.mark.parametrize(
    "text",
    [
        f"# Population\n{TABLE}",
        f"# Towns\n\n**Population**\n\n{TABLE}",
        f"Population:\n{TABLE}",
        f"{TABLE}\nTable: Population\n",
    ],
)
def test_a_row_keeps_its_headers_and_caption(text):
    (row,) = (sentence for sentence in read(text).sentences if "Venn" in sentence.text)
    assert (row.text, text[row.start : row.end]) == (ROW, "| **Venn** | 410[^a] | 520 |")


def test_a_table_with_an_empty_header_holds_keys_and_values():
    assert texts("| | |\n|-|-|\n| Opened | 1902 |\n| Owner | A \\| B |") == ["Opened: 1902", "Owner: A | B"]


def test_an_html_table_may_hold_blank_lines():
    text = (
        "<table><caption>Population</caption>\n<tr><th>Town<th>2022<th>2023\n\n"
        "    <tr><td>Venn<td>410<td>520\n\n</table>\n\nIt grew."
    )
    row, after = read(text).sentences
    assert (row.text, text[row.start : row.end], after.text) == (ROW, "Venn<td>410<td>520", "It grew.")


@pytest.mark.parametrize("text", ["", " \n", "---\ntitle: Venn\n---\n"])
def test_a_file_without_text_is_refused(text):
    with pytest.raises(InputError, match=r"notes/old_mill\.md has no text"):
        read(text)


PIECES = ["Zoë rows.", "It won 🙂.", "a", " ", "\t", "\n", "\r\n", "\r", "\n\n", "> ", "- ", "1. ", "# ", "```", "**"]


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.lists(st.sampled_from([*PIECES, "\u2028", "\xa0", "\\", "[^1]", "===", "    "]), max_size=25))
def test_every_sentence_is_its_own_span(pieces):
    text = "First one.\n\n" + "".join(pieces)
    position = 0
    for sentence in read(text).sentences:
        assert text[sentence.start : sentence.end] == sentence.text == sentence.text.strip()
        assert position <= sentence.start < sentence.end
        position = sentence.end
