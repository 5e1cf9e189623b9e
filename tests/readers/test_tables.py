import pytest

from claimgraph.readers.blocks import Heading, Paragraph, Table
from claimgraph.readers.builder import DocumentBuilder
from claimgraph.readers.tables.cells import Cell
from claimgraph.readers.tables.rows import read_rows


def cells(*rows):
    """Rows from "a|b" strings; a leading "!" marks a header cell."""
    return [[Cell(text.lstrip("!"), text.startswith("!")) for text in row.split("|")] for row in rows]


def cited(rows, caption="", **options):
    return [row if isinstance(row, str) else row.text for _, row in read_rows(rows, caption, **options)]


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        (["Town|2022|2023", "Venn|410|520"], ["Town: Venn; 2022: 410; 2023: 520"]),
        (["|!2022|!2023", "!Venn|410|520"], ["Venn; 2022: 410; 2023: 520"]),
        (["|2022|2023", "!Venn|410|520"], ["Venn; 2022: 410; 2023: 520"]),
        (["!Town|!2022|!2023", "||", "Venn||520"], ["Town: Venn; 2023: 520"]),
        (["Census||", "Town|2022|2023", "Venn|410|520"], ["Census. Town: Venn; 2022: 410; 2023: 520"]),
        (["Town|Population", "Venn|410"], ["Town: Venn; Population: 410"]),
        (["Town|2022", "Venn|410"], ["Town: Venn; 2022: 410"]),
        (["Year|Happening", "1902|Opened"], ["Year: 1902; Happening: Opened"]),
        (["Person|Role", "Ames|Owner"], ["Person: Ames; Role: Owner"]),
        (["Opened|1902", "Closed|1950"], ["Opened: 1902", "Closed: 1950"]),
        (["Opened|1902", "Staff|40"], ["Opened: 1902", "Staff: 40"]),
        (["Owner|Ames", "Builder|Bell"], ["Owner: Ames", "Builder: Bell"]),
        (["!Owner|Ames", "!Staff|40"], ["Owner: Ames", "Staff: 40"]),
        (["!Owner|Ames|!Staff|40", "!Town|Venn|!Looms|9"], ["Owner: Ames; Staff: 40", "Town: Venn; Looms: 9"]),
        (["!Town|!Staff", "Venn|40", "!Total|!40"], ["Town: Venn; Staff: 40", "Town: Total; Staff: 40"]),
        (["!Town|!Staff", "Venn|40", "!Mill|!Looms", "Orr|9"], ["Town: Venn; Staff: 40", "Mill: Orr; Looms: 9"]),
        (["Name|Venn mill", "Opened|1902"], ["Name: Venn mill", "Opened: 1902"]),
        (["Ames|34|weaver", "Bell|40|dyer"], ["Ames; 34; weaver", "Bell; 40; dyer"]),
        (["!Town|!Staff", "!North|", "Venn|40"], ["North. Town: Venn; Staff: 40"]),
        (["!Opened|!1902"], ["Opened: 1902"]),
    ],
)
def test_rows_keep_their_headers(rows, expected):
    assert cited(cells(*rows)) == expected


@pytest.mark.parametrize("marked", [True, False])
def test_a_header_of_two_rows_is_joined(marked):
    top = [Cell("Town", marked, rows=2), Cell("People", marked, columns=2)]
    rows = [top, [Cell("2022", marked), Cell("2023", marked)], *cells("Venn|410|520")]
    assert cited(rows) == ["Town: Venn; People 2022: 410; People 2023: 520"]


def test_merged_cells_count_in_every_place_they_cover():
    rows = [*cells("!Town|!2022|!2023"), [Cell("Venn", rows=2), Cell("410", columns=2)], *cells("7|8")]
    assert cited(rows) == ["Town: Venn; 2022, 2023: 410", "Town: Venn; 2022: 7; 2023: 8"]


def test_a_row_across_the_table_names_its_section():
    rows = [*cells("!Town|!Staff"), [Cell("North", columns=2)], *cells("Venn|40")]
    assert cited(rows, "Mills") == ["Mills. North. Town: Venn; Staff: 40"]


def test_a_huge_span_is_capped():
    rows = [*cells("!Town|!Staff"), [Cell("Venn"), Cell("40", columns=10**9, rows=10**9)]]
    assert cited(rows) == ["Town: Venn; Staff: 40"]


@pytest.mark.parametrize(
    ("above", "caption"),
    [
        ("Population", "Population"),
        ("Table 2. Population.", "Table 2. Population"),
        ("We counted twice. The totals were:", "The totals were"),
        ("Table 2", "Census"),
        ("The mill closed in 1950.", "Census"),
        ("It closed.", "Census"),
    ],
)
def test_the_line_above_is_the_caption_only_if_it_names_the_table(above, caption):
    builder = DocumentBuilder()
    builder.add_heading(Heading("Census"))
    builder.add_paragraph(Paragraph(above))
    builder.add_table(Table(cells("!Town|!Staff", "Venn|40")))
    assert builder.build(id="", title="", source="").sentences[-1].text == f"{caption}. Town: Venn; Staff: 40"


def test_a_very_long_row_is_cited_in_parts_that_keep_its_first_cell():
    builder = DocumentBuilder()
    builder.add_table(Table(cells("!Town|!Story", "Venn|" + "The wheel turned all day. " * 60 + "It closed in 1950.")))
    assert builder.build(id="", title="", source="").sentences[-1].text == "Town: Venn; Story: It closed in 1950."


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        (["Item:|2021|2020", "Sales|40|30"], ["Item: Sales; 2021: 40; 2020: 30"]),
        (["||2021|||2020|", "Loss|$|(40|)|$|30|"], ["Loss; 2021: $(40); 2020: $30"]),
        (["!Town|!Share|", "Venn|12|%", "Orr|(3|)%"], ["Town: Venn; Share: 12%", "Town: Orr; Share: (3)%"]),
        (
            ["!Name|!Year|!Pay", "Ames|2021\n2020|40\n30"],
            ["Name: Ames; Year: 2021; Pay: 40", "Name: Ames; Year: 2020; Pay: 30"],
        ),
        (["!Name|!Rooms", "Ames|4\n5"], ["Name: Ames; Rooms: 4, 5"]),
        (["Town|Staff", "Venn|40", "|", "Mill|Looms", "Orr|9"], ["Town: Venn; Staff: 40", "Mill: Orr; Looms: 9"]),
        (
            ["Town|Staff", "Venn|40", "|", "Orr|9", "Ely|8"],
            [f"Town: {own}" for own in ("Venn; Staff: 40", "Orr; Staff: 9", "Ely; Staff: 8")],
        ),
        (["(in thousands)|2021|2020", "Sales|40|30"], ["(in thousands). Sales; 2021: 40; 2020: 30"]),
        (["Trade, £m||", "|2021|2020", "Sales|40|30"], ["Trade, £m. Sales; 2021: 40; 2020: 30"]),
        (["Town|Area|Staff", "|km²|people", "Venn|4|30"], ["Town: Venn; Area km²: 4; Staff people: 30"]),
        (
            ["|2021|2020", "Costs:||", "Wool|4|3", "Total costs|4|3", "Profit|2|1"],
            ["Costs. Wool; 2021: 4; 2020: 3", "Costs. Total costs; 2021: 4; 2020: 3", "Profit; 2021: 2; 2020: 1"],
        ),
        (["Town|Area|Staff", "|km²|-", "Venn|4|30"], ["Town: Venn; Area km²: 4; Staff: 30"]),
        (["!Town|!Staff", "Venn|", "Orr|9"], ["Town: Venn", "Town: Orr; Staff: 9"]),
        (
            ["!ASSETS|!2021|!2020", "Cash|4|3", "!DEBTS||", "Loans|2|1"],
            ["ASSETS: Cash; 2021: 4; 2020: 3", "DEBTS: Loans; 2021: 2; 2020: 1"],
        ),
        (["!North|", "Opened|1902", "!South|", "Opened|1950"], ["North. Opened: 1902", "South. Opened: 1950"]),
    ],
)
def test_signs_stacks_units_sections_and_second_tables(rows, expected):
    assert cited(cells(*rows)) == expected


def test_words_below_a_merged_header_are_data_if_they_have_a_label():
    rows = [[Cell("Name", True), Cell("Trades", True, columns=2)], *cells("Ames|dyer|clerk", "Bell|smith|")]
    assert cited(rows) == ["Name: Ames; Trades: dyer; Trades: clerk", "Name: Bell; Trades: smith"]


def test_a_bold_row_of_words_in_a_sheet_is_no_header():
    rows = cells("!Mill|!Founder", "Venn|Ames", "!Orr|!Bell", "Ely|Cole")
    assert cited(rows, is_sheet=True)[1:] == ["Mill: Orr; Founder: Bell", "Mill: Ely; Founder: Cole"]


def test_one_column_of_a_sheet_is_a_list_unless_it_is_in_paragraphs():
    assert cited(cells("Town", "Venn", "Orr"), is_sheet=True) == ["Town: Venn", "Town: Orr"]
    notes = ["Source", "Census", "", "Version", "Second"]
    assert cited(cells(*notes), is_sheet=True) == [note for note in notes if note]
