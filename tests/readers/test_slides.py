import io
import zipfile

import pytest
from pptx import Presentation
from pptx.chart.data import CategoryChartData, XyChartData
from pptx.enum.chart import XL_CHART_TYPE
from pptx.opc.package import Part
from pptx.opc.packuri import PackURI
from pptx.oxml import parse_xml
from pptx.oxml.ns import nsdecls
from pptx.util import Cm

from claimgraph.core.errors import InputError
from claimgraph.readers import pptx
from claimgraph.readers.formats import read_documents

FRAME = Cm(1), Cm(5), Cm(20), Cm(8)
TWO_COLUMNS, TITLE_ONLY, BLANK = 4, 5, 6


@pytest.fixture
def deck():
    return Presentation()


@pytest.fixture
def read(deck, make_file):
    def read():
        deck.save(saved := io.BytesIO())
        [document] = pptx.read(make_file("talk.pptx", saved.getvalue()))
        return document

    return read


def add_slide(deck, title="", layout=TITLE_ONLY):
    slide = deck.slides.add_slide(deck.slide_layouts[layout])
    if title:
        slide.shapes.title.text = title
    return slide


def add_text(shapes, text, left=1, top=5):
    box = shapes.add_textbox(Cm(left), Cm(top), Cm(4), Cm(1))
    box.text = text
    return box


def add_table(slide, *rows):
    table = slide.shapes.add_table(len(rows), len(rows[0]), *FRAME).table
    for cell, text in zip(table.iter_cells(), (text for row in rows for text in row), strict=True):
        cell.text = text
    return table


def texts(document):
    return [sentence.text for sentence in document.sentences]


def test_slides_and_notes_have_their_places_and_headings(deck, read):
    first = add_slide(deck, "Sales doubled")
    add_text(first.shapes, "The mill had 40 staff.")
    first.notes_slide.notes_text_frame.text = "It opened in 1902."
    add_text(add_slide(deck, layout=BLANK).shapes, "It shut in 1950.")
    document = read()
    assert document.title == "Sales doubled"
    assert [(own.text, own.location, own.page, own.heading) for own in document.sentences] == [
        ("Sales doubled", "slide 1", 1, "Sales doubled"),
        ("The mill had 40 staff.", "slide 1", 1, "Sales doubled"),
        ("It opened in 1902.", "slide 1, notes", 1, "Sales doubled"),
        ("It shut in 1950.", "slide 2", 2, ""),
    ]


def test_slides_come_in_the_order_shown_and_hidden_ones_are_left_out(deck, read, warned):
    for text in ("Moved to the end.", "Hidden.", "Kept."):
        add_text(add_slide(deck).shapes, text)
    deck.slides[1].element.set("show", "0")
    order = deck.element.sldIdLst
    order.append(order[0])
    assert [(own.text, own.page) for own in read().sentences] == [("Kept.", 2), ("Moved to the end.", 3)]
    assert warned == ["sources/talk.pptx: left out hidden slides (1). To have them read, unhide them."]


def test_placeholders_are_read_column_by_column(deck, read):
    slide = add_slide(deck, "Mills", TWO_COLUMNS)
    for index, text in ((1, "Venn"), (2, "Wool"), (3, "Orr"), (4, "Silk")):
        slide.placeholders[index].text = text
    tree = slide.shapes.element
    tree.append(slide.placeholders[1].element)
    assert texts(read()) == ["Venn", "Wool", "Orr", "Silk"]


def test_a_group_is_read_where_it_is_shown(deck, read):
    shapes = add_slide(deck).shapes
    add_text(shapes, "Last", top=12)
    group = shapes.add_group_shape()
    add_text(group.shapes.add_group_shape().shapes, "Second", top=62)
    add_text(group.shapes, "First", top=60)
    group.top = Cm(2)
    assert texts(read()) == ["First", "Second", "Last"]


def test_what_the_audience_does_not_see_is_left_out(deck, read):
    slide = add_slide(deck)
    add_text(slide.shapes, "Beside the slide.", left=40)
    add_text(slide.shapes, "Above the slide.", top=-3)
    add_text(slide.shapes, "Switched off.").element.nvSpPr.cNvPr.set("hidden", "1")
    for kind in ("ftr", "dt", "sldNum"):
        add_text(slide.shapes, "Footer 7").element.xpath(".//p:nvPr")[0].append(
            parse_xml(f'<p:ph {nsdecls("p")} type="{kind}"/>')
        )
    paragraph = add_text(slide.shapes, "").text_frame.paragraphs[0]
    for text, look in [("It had ", {}), ("400 ", {"strike": "sngStrike"}), ("10", {}), ("6", {"baseline": "30000"})]:
        run = paragraph.add_run()
        run.text = text
        run.font._element.attrib.update(look)
    paragraph.add_line_break()
    paragraph.add_run().text = "bales of wool."
    assert texts(read()) == ["It had 10^6 bales of wool."]


def test_a_table_keeps_its_merged_headers(deck, read):
    table = add_table(add_slide(deck, "Census"), ["Town", "People", ""], ["", "2022", "2023"], ["Venn", "410", "520"])
    table.cell(0, 0).merge(table.cell(1, 0))
    table.cell(0, 1).merge(table.cell(0, 2))
    [row] = read().sentences
    assert (row.text, row.location) == ("Census. Town: Venn; People 2022: 410; People 2023: 520", "slide 1")


def test_neither_a_first_pair_nor_a_last_bullet_heads_a_table(deck, read):
    slide = add_slide(deck, "Venn")
    add_text(slide.shapes, "Wool\nSilk", top=3)
    add_table(slide, ["Opened", "1902"], ["Closed", "1950"])
    assert texts(read()) == ["Wool", "Silk", "Venn. Opened: 1902", "Venn. Closed: 1950"]


def test_a_chart_is_a_table_in_its_number_format(deck, read):
    data = CategoryChartData(number_format="0.0%")
    data.categories = ["2022", "2023"]
    data.add_series("Wool", [0.1234, 0.5])
    data.add_series("Silk", [None, 0.25])
    chart = add_slide(deck, "Trade").shapes.add_chart(XL_CHART_TYPE.LINE, *FRAME, data).chart
    chart.chart_title.text_frame.text = "Market share"
    chart.category_axis.axis_title.text_frame.text = "Year"
    assert texts(read()) == [
        "Market share. Year: 2022; Wool: 12.3%",
        "Market share. Year: 2023; Wool: 50.0%; Silk: 25.0%",
    ]


def test_a_chart_keeps_its_groups_and_the_unit_of_its_axis(deck, read):
    data = CategoryChartData()
    for year in ("2022", "2023"):
        group = data.add_category(year)
        group.add_sub_category("H1"), group.add_sub_category("H2")
    data.add_series("Sales", [1000, 2000, 3000, 4500])
    axis = add_slide(deck, "Trade").shapes.add_chart(XL_CHART_TYPE.COLUMN_CLUSTERED, *FRAME, data).chart.value_axis
    axis.axis_title.text_frame.text = "euros"
    axis._element.append(parse_xml(f'<c:dispUnits {nsdecls("c")}><c:builtInUnit val="thousands"/></c:dispUnits>'))
    assert texts(read())[-1] == "Trade. 2023 H2; Sales (euros, in thousands): 4.5"


def test_each_series_of_a_scatter_chart_has_its_own_points(deck, read):
    data = XyChartData()
    data.add_series("Wool").add_data_point(1, 10)
    data.add_series("Silk").add_data_point(2, 20)
    chart = add_slide(deck, "Yield").shapes.add_chart(XL_CHART_TYPE.XY_SCATTER, *FRAME, data).chart
    chart.category_axis.axis_title.text_frame.text = "Week"
    assert texts(read()) == ["Yield. Week: 1; Wool: 10", "Yield. Week: 2; Silk: 20"]


def test_the_text_of_a_diagram_is_read(deck, read):
    slide = add_slide(deck)
    data = f"<dataModel {nsdecls('a')}><pt><t><a:p><a:r><a:t>Wool is dyed first.</a:t></a:r></a:p></t></pt></dataModel>"
    part = Part(PackURI("/ppt/diagrams/data1.xml"), "application/xml", deck.part.package, data.encode())
    link = slide.part.relate_to(part, "http://schemas.openxmlformats.org/officeDocument/2006/relationships/diagramData")
    frame = f'<a:graphic><a:graphicData><relIds r:dm="{link}"/></a:graphicData></a:graphic>'
    slide.shapes.element.append(parse_xml(f"<p:graphicFrame {nsdecls('a', 'p', 'r')}>{frame}</p:graphicFrame>"))
    assert texts(read()) == ["Wool is dyed first."]


def test_a_damaged_file_is_named_with_its_cure(make_file):
    with zipfile.ZipFile(saved := io.BytesIO(), "w") as archive:
        archive.writestr("ppt/presentation.xml", "<presentation")
    with pytest.raises(InputError, match=r"talk\.pptx is damaged\. Open it and save it again"):
        list(pptx.read(make_file("talk.pptx", saved.getvalue())))


def test_a_locked_file_is_named(tmp_path, warned):
    (path := tmp_path / "talk.pptx").write_bytes(b"\xd0\xcf\x11\xe0" + bytes(600))
    assert not list(read_documents(path, path.name, warned.append))
    assert "talk.pptx has a password" in warned[0]
