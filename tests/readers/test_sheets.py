import io
import random
import re
import zipfile
from datetime import date, datetime, timedelta
from fractions import Fraction
from pathlib import Path

import openpyxl
import pytest
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont
from openpyxl.styles import Alignment, Font

from claimgraph.core.errors import InputError
from claimgraph.readers.formats import read_documents
from claimgraph.readers.office.numbers import BUILT_IN, show_number
from claimgraph.readers.sheets import book, ods, xls, xlsx

XLS = Path(__file__).with_name("data") / "mills.xls"
ACCOUNTING = '_($* #,##0.00_);_($* (#,##0.00);_($* "-"??_);_(@_)'


def workbook(*rows, title="Sheet1"):
    made = openpyxl.Workbook()
    made.active.title = title
    for row in rows:
        made.active.append(row)
    return made


def saved(made, old=b"", new=b""):
    made.save(whole := io.BytesIO())
    with zipfile.ZipFile(whole) as archive:
        return zipped({name: archive.read(name).replace(old, new) for name in archive.namelist()})


def zipped(parts):
    with zipfile.ZipFile(whole := io.BytesIO(), "w") as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return whole.getvalue()


@pytest.fixture
def read(make_file):
    def read(content, reader=xlsx):
        [document] = reader.read(make_file("mills", content if isinstance(content, bytes) else saved(content)))
        return document.sentences

    return read


def texts(sentences):
    return [sentence.text for sentence in sentences]


@pytest.mark.parametrize(
    ("value", "code", "shown"),
    [
        (0.1 + 0.2, "General", "0.3"),
        (1 / 3, "General", "0.3333333333"),
        (123456789012.25, "General", "123456789012.25"),
        (0.00001, "General", "0.00001"),
        (-40, "@", "-40"),
        (0.1234, "0.0%", "12.3%"),
        (12.34, '0.0"%"', "12.3%"),
        (2.675, "0.00", "2.68"),
        (-0.001, "0.0", "0.0"),
        (1234.5, "$#,##0.00", "$1,234.50"),
        (-1234.5, '"£"#,##0', "-£1,235"),
        (1234.5, r"#,##0.00\ [$€-407]", "1,234.50 €"),
        (-1234, "#,##0_);[Red](#,##0)", "(1,234)"),
        (-12, "0;[Red]0", "-12"),
        (-12, "0;0", "12"),
        (-5, ACCOUNTING, "$(5.00)"),
        (0, ACCOUNTING, "$-"),
        (1234567, "#,##0,", "1,235"),
        (1250000, '0.0,,"M"', "1.3M"),
        (2500, '[>=1000000]0.0,,"M";[>=1000]0.0,"K";0', "2.5K"),
        (-25, '[>=1000000]0.0,,"M";[>=1000]0.0,"K";0', "-25"),
        (99960, "0.00E+00", "1.00E+05"),
        (0.0123, "##0.0E+0", "12.3E-3"),
        (2.75, "# ?/?", "2 3/4"),
        (0.5, "?/8", "4/8"),
        (501, "00000", "00501"),
        (5551234567, "(000) 000-0000", "(555) 123-4567"),
        (4, 'General" kg"', "4 kg"),
        (4, "0.0 m", "4.0 m"),
        (45356, "mm-dd-yy", "2024-03-05"),
        (45356, "dd/mm/yy", "2024-03-05"),
        (45356, "d-mmm-yy", "5 March 2024"),
        (45356, "mmm-yy", "March 2024"),
        (45356, "mm/dd", "5 March"),
        (45356, '"As of "dddd, mmmm d, yyyy', "As of Tuesday 5 March 2024"),
        (45356.999999, "m/d/yy h:mm", "2024-03-06 0:00"),
        (1, "yyyy-mm-dd", "1900-01-01"),
        (0.5625, "h:mm AM/PM", "1:30 PM"),
        (1.5625, "[h]:mm:ss", "37:30:00"),
        (83.46 / 86400, "mm:ss.0", "01:23.5"),
        (True, "General", "TRUE"),
        ("Venn", '@" mill"', "Venn mill"),
    ],
)
def test_a_value_is_read_as_it_is_shown(read, value, code, shown):
    made = workbook(["Mill", "Town", "Value"], ["Orr", "Ely", value])
    made.active["C2"].number_format = code
    assert texts(read(made)) == [f"Mill: Orr; Town: Ely; Value: {shown}"]


def test_a_shown_figure_is_the_value_rounded():
    draw = random.Random(17)
    for _ in range(3000):
        value, places = draw.uniform(-1, 1) * 10 ** draw.randint(-3, 9), draw.randint(0, 3)
        ending, scale = draw.choice([("", 1), ("%", 100), (",", Fraction(1, 1000)), (',,"m"', Fraction(1, 10**6))])
        code = draw.choice(["0", "#,##0", "$#,##0"]) + "." * bool(places) + "0" * places + ending
        shown = show_number(value, draw.choice([code, f"{code};({code})", f"{code};[Red]{code}", f"{code};-{code}"]))
        figure = Fraction(re.sub(r"[^\d.]", "", shown)) * (-1 if shown[0] in "(-" else 1)
        assert abs(figure - Fraction(value) * scale) <= Fraction(501, 1000 * 10**places), (value, code, shown)


def test_a_shown_date_is_the_day_that_was_saved():
    draw = random.Random(17)
    for days in (draw.randint(61, 80_000) for _ in range(300)):
        assert show_number(days, BUILT_IN[14]) == str(date(1899, 12, 30) + timedelta(days))
        assert show_number(days, BUILT_IN[14], True) == str(date(1904, 1, 1) + timedelta(days))


def test_no_format_code_breaks_the_reader():
    draw = random.Random(17)
    pieces = [*'0#?.,%/;"\\_*[]@ E+-(ymdhs5', "[h]", "[<5]", "[Red]", "General", "AM/PM", "E+"]
    for _ in range(5000):
        show_number(draw.choice([0, 0.5, 1234.5]), "".join(draw.choices(pieces, k=draw.randint(0, 8))))


@pytest.mark.parametrize("option", [{"iso_dates": True}, {"epoch": datetime(1904, 1, 1)}])
def test_dates_are_right_however_they_are_saved(read, option):
    made = workbook(["Mill", "Town", "Opened"], ["Orr", "Ely", date(2024, 3, 5)])
    setattr(made, *next(iter(option.items())))
    assert texts(read(made)) == ["Mill: Orr; Town: Ely; Opened: 2024-03-05"]


def test_a_row_has_its_place_its_columns_and_the_name_of_its_sheet(read):
    made = workbook(
        [], [None, "Town", None, "Staff"], [None, "Venn", None, 40], [], [None, "It shut in 1950."], title="Mills"
    )
    row, note = read(made)
    assert (row.text, row.location) == ("Mills. Town: Venn; Staff: 40", 'Sheet "Mills", B3:D3')
    assert (row.row.columns, row.heading) == ((1, 3), "Mills")
    assert (note.text, note.location) == ("It shut in 1950.", 'Sheet "Mills", B5')


def test_sheets_with_the_same_title_are_told_apart(read):
    made = workbook(["Census"], ["Town", "Staff"], ["Venn", 40], title="2023")
    made.copy_worksheet(made.active).title = "2024"
    found = read(made)
    assert texts(found) == ["2023. Census. Town: Venn; Staff: 40", "2024. Census. Town: Venn; Staff: 40"]
    assert [sentence.row.table for sentence in found] == [0, 1]


def test_what_is_hidden_is_left_out_with_one_note(read, warned):
    made = workbook(["Town", "Old", "Owner", "Staff"], ["Orr", 1, "Bell", 2], ["Venn", 3, "Ames", 40])
    made.active.row_dimensions[2].hidden = made.active.column_dimensions["B"].hidden = True
    made.copy_worksheet(made.active).sheet_state = "veryHidden"
    assert texts(read(made)) == ["Town: Venn; Owner: Ames; Staff: 40"]
    assert warned == [
        "sources/mills: left out 1 hidden row, 1 hidden column, 1 hidden sheet. To have them read, unhide them."
    ]


@pytest.mark.parametrize("result", [b"<v></v>", b"<v>0</v>"])
def test_errors_and_formulas_without_results_are_left_out_with_one_note(read, warned, result):
    made = workbook([None, 2021, 2020], ["Wool", "#DIV/0!", "=1+1"], ["Silk", 4, "#N/A"])
    content = saved(made)
    empty = re.search(rb"<v ?/>|<v></v>", content)[0]
    assert texts(read(saved(made, empty, result))) == ["Silk; 2021: 4"]
    [note] = warned
    assert "left out 3 cells" in note and 'sheet "Sheet1", B2' in note


def test_a_formula_gives_its_saved_result(read):
    made = workbook(["Town", "Staff"], ["Venn", "=20*2"])
    empty = re.search(rb"<v ?/>|<v></v>", saved(made))[0]
    assert texts(read(saved(made, empty, b"<v>40</v>"))) == ["Town: Venn; Staff: 40"]


def test_struck_text_is_left_out_and_superscripts_are_kept_apart(read):
    def run(text, **font):
        return TextBlock(InlineFont(**font), text)

    story = CellRichText("had ", run("400 ", strike=True), "40 staff", run("2", vertAlign="superscript"))
    dose = CellRichText("10", run("6", vertAlign="superscript"), run(" m", rFont="Symbol"), "g")
    made = workbook(["Mill", "Story", "Dose", "Looms", "Key"], ["Orr", story, dose, 9, 7])
    made.active["D2"].font, made.active["E2"].number_format = Font(strike=True), ";;;"
    assert texts(read(made)) == ["Mill: Orr; Story: had 40 staff; Dose: 10^6 μg"]


@pytest.mark.parametrize("is_centred", [False, True])
def test_merged_cells_count_wherever_they_reach(read, is_centred):
    made = workbook(["Town", "People", None, "Area"], [None, 2022, 2023], ["Venn", 410, 520, 4], ["gone", 7, 8, 5])
    for span in ("A1:A2", "D1:D2", "A3:A4", *["B1:C1"] * (not is_centred)):
        made.active.merge_cells(span)
    made.active["B1"].alignment = made.active["C1"].alignment = Alignment("centerContinuous")
    assert texts(read(made)) == [
        "Town: Venn; People 2022: 410; People 2023: 520; Area: 4",
        "Town: Venn; People 2022: 7; People 2023: 8; Area: 5",
    ]


def test_tables_side_by_side_are_read_apart_and_share_a_merged_title(read):
    made = workbook(
        ["Census"], ["Town", "Staff", None, "Mill", "Looms"], ["Venn", 40, None, "Orr", 9], [*[None] * 3, "Ely", 8]
    )
    made.active.merge_cells("A1:E1")
    assert [(own.text, own.location[16:], own.row.table, own.row.columns) for own in read(made)] == [
        ("Census. Town: Venn; Staff: 40", "A3:B3", 0, (0, 1)),
        ("Census. Mill: Orr; Looms: 9", "D3:E3", 1, (3, 4)),
        ("Census. Mill: Ely; Looms: 8", "D4:E4", 1, (3, 4)),
    ]


def test_a_spacer_column_does_not_part_a_table(read):
    made = workbook(
        [None, 2021, None, None, 2020], [None, "Wool", "Silk", None, "Wool", "Silk"], [], ["Venn", 1, 2, None, "-", 4]
    )
    assert texts(read(made)) == ["Venn; 2021 Wool: 1; 2021 Silk: 2; 2020 Wool: -; 2020 Silk: 4"]


def test_a_far_cell_costs_nothing(read):
    made = workbook(["Town", "Staff"], ["Venn", 40], ["The mill shut in 1950."])
    content = saved(made, b'<row r="3"><c r="A3"', b'<row r="1048576"><c r="XFD1048576"')
    assert [own.location for own in read(content)] == ['Sheet "Sheet1", A2:B2', 'Sheet "Sheet1", XFD1048576']


def test_too_many_cells_are_refused(read, monkeypatch):
    monkeypatch.setattr(book, "MAX_SHEET_CELLS", 3)
    with pytest.raises(InputError, match=r"mills has over 3 cells .* as CSV"):
        read(workbook(["Town", "Staff"], ["Venn", 40]))


def test_a_workbook_on_disk_is_read_and_a_locked_one_is_named(tmp_path, warned):
    workbook(["Town", "Staff"], ["Venn", 40]).save(tmp_path / "a.xlsx")
    (tmp_path / "b.xlsx").write_bytes(b"\xd0\xcf\x11\xe0" + bytes(600))
    [document] = (own for name in ("a.xlsx", "b.xlsx") for own in read_documents(tmp_path / name, name, warned.append))
    assert texts(document.sentences) == ["Town: Venn; Staff: 40"]
    assert "b.xlsx has a password" in warned[0]


def test_an_old_workbook_is_read_as_it_is_shown(read, warned):
    assert [(own.location, own.text) for own in read(XLS.read_bytes(), xls)] == [
        (
            'Sheet "Mills", A3:G3',
            "Mills. Town: Venn; Trade Share: 12.3%; Trade Profit: (£1,235); Opened: 2024-03-05; Working: TRUE; "
            "Story: had 40 staff, 10^6 bales",
        ),
        ('Sheet "Mills", A5:C5', "Mills. Town: Ely; Trade Profit: £8"),
    ]
    assert "1 hidden row, 1 hidden column, 1 hidden sheet" in warned[0] and "left out 1 cell with" in warned[1]


def test_a_locked_old_workbook_is_named(read):
    content = XLS.read_bytes()
    second_record = content.index(b"\x09\x08\x10\x00\x00\x06\x05\x00") + 20
    with pytest.raises(InputError, match="mills has a password"):
        read(content[:second_record] + b"\x2f\x00" + content[second_record + 2 :], xls)


def spreadsheet(*rows, before="", columns=""):
    spaces = ("office", "table", "text", "style", "number")
    names = " ".join(f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"' for name in spaces)
    body = "".join(
        row if row.startswith("<table:table-row") else f"<table:table-row>{row}</table:table-row>" for row in rows
    )
    content = f"""<office:document-content {names}><office:automatic-styles>
    <number:date-style style:name="N1"><number:month number:textual="true"/><number:year/></number:date-style>
    <style:style style:name="month" style:data-style-name="N1"/>
    <style:style style:name="hidden"><style:table-properties table:display="false"/></style:style>
    <style:style style:name="struck"><style:text-properties style:text-line-through-style="solid"/></style:style>
    <style:style style:name="crossed"><style:text-properties style:text-line-through-type="single"/></style:style>
    <style:style style:name="heir" style:parent-style-name="struck"/>
    <style:style style:name="raised"><style:text-properties style:text-position="super 58%"/></style:style>
    </office:automatic-styles><office:body><office:spreadsheet>{before}
    <table:table table:name="Sheet1">{columns}{body}</table:table>
    </office:spreadsheet></office:body></office:document-content>"""
    return zipped({"mimetype": "application/vnd.oasis.opendocument.spreadsheet", "content.xml": content})


def cell(text, attributes=""):
    return f"<table:table-cell {attributes}>{f'<text:p>{text}</text:p>' if text else ''}</table:table-cell>"


def figure(value, kind="float"):
    return f'office:value-type="{kind}" office:value="{value}"'


DAY = 'office:value-type="date" office:date-value="2024-03-05"'
WIDE = 'table:number-columns-repeated="999999999"'
HEADER, LABELS = cell("Mill") + cell("Town") + cell("Value"), cell("Orr") + cell("Ely")


@pytest.mark.parametrize(
    ("text", "attributes", "shown"),
    [
        ("12.3%", figure(0.1234, "percentage"), "12.3%"),
        ("12,3 %", figure(0.1234, "percentage"), "12.3 %"),
        ("1.234 €", figure(1234, "currency"), "1,234 €"),
        ("1 234,50", figure(1234.5), "1,234.50"),
        ("1.234", figure(1.234), "1.234"),
        ("(1,234)", figure(-1234), "(1,234)"),
        ("12", figure(-12), "-12"),
        ("1.2M", figure(1234567), "1.2M"),
        ("555-1234", figure(5551234), "555-1234"),
        ("", figure(0.30000000000000004), "0.3"),
        ("03/05/24", DAY, "2024-03-05"),
        ("Mar-24", DAY + ' table:style-name="month"', "March 2024"),
        ("WAHR", 'office:value-type="boolean" office:boolean-value="true"', "TRUE"),
        ('<text:span text:style-name="heir">400</text:span>40<text:s/>men', "", "40 men"),
        ('<text:span text:style-name="crossed">400</text:span>40', "", "40"),
        ('10<text:span text:style-name="raised">6</text:span>', "", "10^6"),
        ("40</text:p><office:annotation><text:p>Or 400?</text:p></office:annotation><text:p>", "", "40"),
        ("9", figure(9) + ' table:style-name="struck"', None),
        ("#DIV/0!", figure(0) + ' table:formula="of:=1/0"', None),
        ("", 'table:formula="of:=1+1"', None),
    ],
)
def test_an_open_document_cell_is_read_as_it_is_shown(read, text, attributes, shown):
    found = read(spreadsheet(HEADER, LABELS + cell(text, attributes)), ods)
    assert texts(found) == ["Mill: Orr; Town: Ely" + (f"; Value: {shown}" if shown else "")]


def test_an_open_document_leaves_out_what_is_hidden_and_skips_empty_repeats(read, warned):
    content = spreadsheet(
        f'<table:table-row table:number-rows-repeated="999999999">{cell("", WIDE)}</table:table-row>',
        HEADER + cell("Old"),
        f'<table:table-row table:visibility="filter">{LABELS}{cell("1")}</table:table-row>',
        cell("Venn", 'table:number-columns-spanned="2"') + "<table:covered-table-cell/>" + cell("40") + cell("2"),
        before=f'<table:table table:style-name="hidden"><table:table-row>{HEADER}</table:table-row></table:table>',
        columns='<table:table-column table:number-columns-repeated="3"/>'
        '<table:table-column table:visibility="collapse"/>',
    )
    [row] = read(content, ods)
    assert (row.text, row.location) == ("Mill, Town: Venn; Value: 40", 'Sheet "Sheet1", A1000000002:C1000000002')
    assert "1 hidden sheet, 1 hidden row, 1 hidden column" in warned[0]


def test_a_cell_repeated_without_end_is_refused_at_once(read):
    row = f'<table:table-row table:number-rows-repeated="1048576">{cell("x", WIDE)}</table:table-row>'
    with pytest.raises(InputError, match="has over 2,000,000 cells"):
        read(spreadsheet(row), ods)


def test_a_locked_open_document_is_named(read):
    with pytest.raises(InputError, match=r"mills has a password\. Save a copy without"):
        read(zipped({"META-INF/manifest.xml": "<manifest><encryption-data/></manifest>", "content.xml": b"\x93"}), ods)


@pytest.mark.parametrize(
    ("reader", "content"),
    [
        (xlsx, lambda: saved(workbook(["Town"]), b"</sheetData>", b"")),
        (xlsx, lambda: saved(workbook(["Town"]))[:900]),
        (xlsx, lambda: zipped({"xl/other.xml": "<a/>"})),
        (xls, lambda: XLS.read_bytes()[:1500]),
        (ods, lambda: spreadsheet("<broken>")),
    ],
)
def test_a_damaged_file_is_named_with_its_cure(read, reader, content):
    with pytest.raises(InputError, match=r"mills is damaged\. Open it and save it again"):
        read(content(), reader)
