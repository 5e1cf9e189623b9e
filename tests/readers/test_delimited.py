import csv
import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from readers.saved_files import read_all, read_cleanly, save, texts

from claimgraph.readers import delimited, rows
from claimgraph.readers.file import File

ROWS = ["Population. Town: Venn; 2022: 410; 2023: 520", "Population. Town: Orwell; 2022: 90; 2023: 95"]
CLEAN = "Town,2022,2023\nVenn,410,520\nOrwell,90,95\n"


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        *(CLEAN.replace(",", separator) for separator in (";", "\t", "|", " , ")),
        *(CLEAN.replace("\n", end) for end in ("\r", "\r\n", "\r\r\n", ",,\n", "\n,,\n\n")),
        CLEAN.replace("Venn", "Venn\0"),
        "sep=;\n" + CLEAN.replace(",", ";"),
        "".join(f",{line}\n" for line in CLEAN.split()),
        f"```csv\n{CLEAN}```\n",
        "Town,2022,2023\nVenn,410,520\nTown,2022,2023\nOrwell,90,95",
        '"Town", "2022", "2023"\n"Venn", "410", "520"\n"Orwell", "90", "95"\n',
        CLEAN.encode("utf-16"),
    ],
)
def test_a_table_reads_the_same_however_it_is_saved(tmp_path, content):
    [document] = read_cleanly(tmp_path, "Population.csv", content)
    assert document.id == "Population.csv"
    assert [(sentence.text, sentence.location) for sentence in document.sentences] == [
        (ROWS[0], "row 1"),
        (ROWS[1], "row 2"),
    ]


@pytest.mark.parametrize(
    "above", ["Population\n", "Population,,\n,,\n", "# Population\n", "Exported:,2024-05-01\nPopulation\n\n"]
)
def test_a_title_above_the_header_is_the_caption(tmp_path, above):
    [document] = read_cleanly(tmp_path, "export.csv", above + CLEAN)
    assert document.title == "Population"
    assert texts([document])[-2:] == ROWS


@pytest.mark.parametrize(
    ("content", "row"),
    [
        ("Town;Area, km\nVenn;4,1\nOrwell;5,2\n", "Town: Venn; Area, km: 4,1"),
        ("Town,Area\n,km\nVenn,4\n", "Town: Venn; Area km: 4"),
        ("Town,People,,Mills,\n,2022,2023,2022,2023\nVenn,410,520,1,2\n", "Town: Venn; People 2022: 410; People 2023"),
        ("Venn,410,520\nOrwell,90,95\n", "Venn; 410; 520"),
        ("Venn,410\n", "Venn: 410"),
        ("Opened,1902\nStaff,40\n", "Opened: 1902"),
        ("Fact\nIt opened, they say.\nIt closed.\n", "Fact: It opened, they say."),
        ("Model,Body,Price\nPassat,Estate,29000\n", "Model: Passat; Body: Estate; Price: 29000"),
        ("Cost\n1,200\n3,400\n950\n", "Cost: 1,200"),
        ("Mill,Staff\n1,200\n3,400\n", "Mill: 1; Staff: 200"),
        ('Part,Note,Size\npipe,"say \\"hi\\", twice",3\n', 'Part: pipe; Note: say "hi", twice; Size: 3'),
        ("Part,Weight\nbody,3\nwheel,4\n", "Part: body; Weight: 3"),
        ('Town,Note\nVenn,"old,\nand ""small"""\n', 'Town: Venn; Note: old, and "small"'),
    ],
)
def test_cells_keep_the_right_headers(tmp_path, content, row):
    assert texts(read_cleanly(tmp_path, "t.csv", content))[0].startswith(f"t. {row}")


def test_stray_quotes_do_not_swallow_rows(tmp_path):
    content = 'Part\tNote\npipe\t"wide\nhose\t7"\ntap\t"Old" brass\n'
    assert texts(read_cleanly(tmp_path, "t.tsv", content)) == [
        't. Part: pipe; Note: "wide',
        't. Part: hose; Note: 7"',
        't. Part: tap; Note: "Old" brass',
    ]


def test_broken_rows_are_named_and_the_rest_is_read(tmp_path, monkeypatch):
    monkeypatch.setattr(delimited, "MAX_ROW_CHARACTERS", 100)
    content = CLEAN.replace("Orwell", f"Saltby,1,200,1,300\n{'x' * 500}\nOrwell")
    documents, (long, wide) = read_all(save(tmp_path, "Population.csv", content))
    assert texts(documents) == ROWS
    assert "line 3: the row has 5 cells but the header has 3" in wide
    assert "line 4: the row is longer than" in long


def test_a_row_with_a_text_is_a_document_that_keeps_its_other_fields(tmp_path):
    content = "Doc ID, TITLE ,Body,Year\nm1,Venn mill,It opened. It closed.,1902\n,,A bridge stands.,\n"
    first, second = read_cleanly(tmp_path, "t.csv", content)
    assert (first.id, first.title) == ("m1", "Venn mill")
    assert texts([first]) == ["It opened.", "It closed.", "Venn mill. Year: 1902"]
    assert (second.id, texts([second])) == ("t.csv#2", ["A bridge stands."])


def test_a_repeated_id_loses_no_row(tmp_path):
    documents, [warning] = read_all(save(tmp_path, "t.csv", "id,text\na,One mill.\na,Two mills.\na,Three mills.\n"))
    assert [document.id for document in documents] == ["a", "t.csv#2", "t.csv#3"]
    assert "row 2: the id 'a' is used again" in warning


def test_a_long_row_is_split_and_each_piece_is_named(tmp_path):
    history = " ".join(f"The mill ground {tons} tons." for tons in range(60))
    pieces = texts(read_cleanly(tmp_path, "t.csv", f"Town,History,Mills\nVenn,{history},3\n"))
    assert pieces[0] == "t. Town: Venn; History: The mill ground 0 tons."
    assert pieces[60:] == ["t. Town: Venn; Mills: 3"]


def test_a_large_table_comes_in_parts(tmp_path, monkeypatch):
    monkeypatch.setattr(rows, "MAX_PART_SENTENCES", 2)
    documents = read_cleanly(tmp_path, "t.csv", "Town,People\n" + "Venn,410\n" * 5)
    assert [document.id for document in documents] == ["t.csv", "t.csv#2", "t.csv#3"]
    assert documents[2].sentences[0].location == "row 5"


CELLS = st.text('ab ,;|"\né', max_size=8).map(lambda text: f"{text}x".strip())


@settings(derandomize=True, max_examples=200, deadline=None, database=None)
@given(st.lists(st.lists(CELLS, min_size=3, max_size=3), min_size=1, max_size=5), st.sampled_from(",;|\t"))
def test_what_the_csv_module_writes_is_read_back(body, separator):
    written = io.StringIO()
    csv.writer(written, delimiter=separator).writerows([["id", "text", "note"], *body])
    file = File("t.csv", "t.csv", lambda: io.BytesIO(written.getvalue().encode()), pytest.fail)
    assert [row.cells for row in delimited.read_records(file, ["text"])][1:] == body


def test_a_year_above_years_is_not_a_header(tmp_path):
    documents = read_cleanly(tmp_path, "Mills.csv", "Venn,Kent,1902\nEsk,Fife,1910\n")
    assert texts(documents) == ["Mills. Venn; Kent; 1902", "Mills. Esk; Fife; 1910"]


def test_a_second_table_has_its_own_header(tmp_path):
    [document] = read_cleanly(tmp_path, "t.csv", "Town,People\nVenn,410\n\nMill,Staff,Looms\nOld,40,9\n")
    assert [(own.row.table, own.row.headers, own.row.cells) for own in document.sentences] == [
        (0, ("Town", "People"), ("Venn", "410")),
        (1, ("Mill", "Staff", "Looms"), ("Old", "40", "9")),
    ]


def test_the_text_is_the_column_that_holds_prose(tmp_path):
    [document] = read_cleanly(tmp_path, "t.csv", "Title,Body,Abstract\nPassat,Estate,It sold well.\n")
    assert texts([document]) == ["It sold well.", "Passat. Body: Estate"]


def test_a_quote_that_is_never_closed_spares_the_quoted_rows_below(tmp_path):
    content = 'Part,Note,Size\npipe,"wide,1\nhose,long,2\ntap,"old,\nbrass",3\n'
    assert texts(read_cleanly(tmp_path, "t.csv", content)) == [
        't. Part: pipe; Note: "wide; Size: 1',
        "t. Part: hose; Note: long; Size: 2",
        "t. Part: tap; Note: old, brass; Size: 3",
    ]


@pytest.mark.parametrize(
    ("content", "last"),
    [
        ("Town,Note\nVenn,old, small\nEsk,new\nOrr,big", "Town: Orr; Note: big"),
        ("Town,County\nVenn,Kent\n\nMill,Power\nOld,Water\nNew,Steam", "Mill: New; Power: Steam"),
        ("Town,County\nVenn,Kent\nEsk,Fife\n\nOrr,Kent\nOld,Avon\nNew,Fife", "Town: New; County: Fife"),
        ("Report, first draft\nTown,People\nVenn,410\nEsk,9", "Report, first draft. Town: Esk; People: 9"),
        ("Town, People\nVenn,410\nEsk,9", "Town: Esk; People: 9"),
    ],
)
def test_rows_come_under_their_own_header(tmp_path, content, last):
    documents, _ = read_all(save(tmp_path, "a.csv", content))
    assert documents[-1].sentences[-1].text.endswith(last)
