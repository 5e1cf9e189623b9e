import io

import pypdfium2
import pytest
from reportlab.lib.pagesizes import A4
from reportlab.lib.styles import ParagraphStyle, getSampleStyleSheet
from reportlab.pdfbase.pdfmetrics import registerFont
from reportlab.pdfbase.ttfonts import TTFont
from reportlab.pdfgen.canvas import Canvas
from reportlab.platypus import BaseDocTemplate, Frame, PageTemplate, Paragraph, SimpleDocTemplate, Table

from claimgraph.core.errors import InputError
from claimgraph.readers.pdf import reader as pdf

STYLES = getSampleStyleSheet()
registerFont(TTFont("Vera", "Vera.ttf"))


@pytest.fixture
def read(make_file):
    def read(data):
        (document,) = pdf.read(make_file("mill.pdf", data))
        return document

    return read


def texts(document):
    return [sentence.text for sentence in document.sentences]


def drawn(*pages, title=None, **options):
    """A PDF from pages of (x, y, text) or (x, y, text, size); a function draws anything else."""
    stream = io.BytesIO()
    canvas = Canvas(stream, pagesize=A4, **options)
    if title:
        canvas.setTitle(title)
    for page in pages:
        for item in page:
            if callable(item):
                item(canvas)
            else:
                canvas.setFont("Vera", item[3] if len(item) > 3 else 10)
                canvas.drawString(*item[:3])
        canvas.showPage()
    canvas.save()
    return stream.getvalue()


def lines(*texts, x=72, y=700):
    return [(x, y - 13 * index, text) for index, text in enumerate(texts)]


def typeset(*flowables):
    stream = io.BytesIO()
    SimpleDocTemplate(stream).build(list(flowables))
    return stream.getvalue()


@pytest.mark.parametrize(
    ("printed", "expected"),
    [
        (["The mill began produc-", "tion in 1902."], ["The mill began production in 1902."]),
        (["It had a well-", "known wheel."], ["It had a well-known wheel."]),
        (["They were hunter-", "gatherers then."], ["They were hunter-gatherers then."]),
        (["It is an inter-", "national trade."], ["It is an international trade."]),
        (["It ran in 1902-", "1950."], ["It ran in 1902-1950."]),
        (["A mill-race ran. The mill-", "race froze."], ["A mill-race ran.", "The mill-race froze."]),
        (["The ﬁrst ﬂoor employed 40¹² people."], ["The first floor employed 40 people."]),
        (["It was sold to the Orwell", "Company in 1911."], ["It was sold to the Orwell Company in 1911."]),
        (["Opened: 1902", "Closed: 1950"], ["Opened: 1902", "Closed: 1950"]),
        (["• Fine wool", "• Coarse flax"], ["Fine wool", "Coarse flax"]),
        (["Wool ........ 410", "Flax ........ 52"], ["Wool: 410", "Flax: 52"]),
        (["History", "The mill opened in 1902."], ["History", "The mill opened in 1902."]),
    ],
)
def test_lines_become_sentences(read, printed, expected):
    assert texts(read(drawn(lines(*printed)))) == expected


def test_superscript_markers_are_dropped_and_powers_kept(read):
    text = "It employed 40<super>12</super> people.<super>3</super> It covered 90 m<super>2</super> of land."
    assert texts(read(typeset(Paragraph(text)))) == ["It employed 40 people.", "It covered 90 m² of land."]


@pytest.mark.parametrize("across", [False, True], ids=["drawn by column", "drawn by row"])
def test_two_columns_with_furniture_read_in_order(read, across):
    def page(number, left, right):
        body = lines(*left) + lines(*right, x=310)
        body = sorted(body, key=lambda item: -item[1]) if across else body
        return [(72, 800, "Valley Review"), (480, 800, f"Sheet {number + 6}"), *body, (290, 40, f"Page {number} of 2")]

    first = page(
        1,
        ["The Venn mill opened in the spring", "of 1902. It drew its water from the"],
        ["Orwell by a long race. The owners", "sold the whole of the works to"],
    )
    first.append((72, 150, "1 The deed is lost.", 7))
    second = page(2, ["Bell in 1949. He kept it for one", "year and no more."], ["It closed in 1950 after a flood."])
    assert [(item.text, item.location) for item in read(drawn(first, second)).sentences if "deed" not in item.text] == [
        ("The Venn mill opened in the spring of 1902.", "page 1"),
        ("It drew its water from the Orwell by a long race.", "page 1"),
        ("The owners sold the whole of the works to Bell in 1949.", "page 1"),
        ("He kept it for one year and no more.", "page 2"),
        ("It closed in 1950 after a flood.", "page 2"),
    ]


@pytest.mark.parametrize("columns", [1, 2, 3])
@pytest.mark.parametrize("alignment", [0, 4], ids=["ragged", "justified"])
def test_typeset_columns_give_back_every_sentence(read, columns, alignment):
    def furniture(canvas, template):
        canvas.drawString(50, 810, "The Valley Review")
        canvas.drawCentredString(297, 30, str(template.page))

    names = ["Ames", "the Orwell Weaving Company", "representatives of Bell", "nobody"]
    written = [f"Shed {n} was rebuilt by {names[n % 4]} in {1700 + n}{' after a flood' * (n % 3)}." for n in range(280)]
    style = ParagraphStyle("body", alignment=alignment, spaceAfter=6)
    stream = io.BytesIO()
    frames = [Frame(50 + 500 / columns * index, 60, 500 / columns, 720) for index in range(columns)]
    template = BaseDocTemplate(stream, pageTemplates=[PageTemplate(frames=frames, onPage=furniture)])
    template.build([Paragraph(" ".join(written[start : start + 7]), style) for start in range(0, 280, 7)])
    assert texts(read(stream.getvalue())) == written


def test_a_running_head_may_change_with_the_chapter(read):
    heads = ["Wool", "Flax", "Silk", "Jute"]
    pages = ([(72, 800, head), (500, 800, str(n)), *lines(f"{head} was spun.")] for n, head in enumerate(heads, 11))
    assert texts(read(drawn(*pages))) == [f"{head} was spun." for head in heads]


def test_a_line_of_smaller_type_stays_in_its_sentence(read):
    page = [(72, 700, "The ledger of the mill is kept in"), (72, 687, "/archive/venn/ledger-1902.txt", 9)]
    (sentence,) = texts(read(drawn([*page, (72, 674, "and is open to all who ask.")])))
    assert sentence.endswith("kept in /archive/venn/ledger-1902.txt and is open to all who ask.")


def test_like_sentences_at_the_top_of_each_page_are_not_furniture(read):
    written = [f"Shed {number} holds wool." for number in range(1, 7)]
    document = read(drawn(*([(72, 800, text)] for text in written)))
    assert texts(document) == written
    assert document.sentences[-1].location == "page 6"


def test_headings_give_the_title_and_the_section(read):
    body = Paragraph("The mill opened in 1902 and grew for many years.")
    document = read(typeset(Paragraph("Venn mill", STYLES["Title"]), Paragraph("Early days", STYLES["Heading4"]), body))
    last = document.sentences[-1]
    assert (document.title, last.heading, last.location, last.page) == ("Venn mill", "Early days", "page 1", 1)


@pytest.mark.parametrize(
    ("stated", "title"), [("Venn mill", "Venn mill"), ("Microsoft Word - draft3.doc", "mill"), (None, "mill")]
)
def test_title_from_the_metadata(read, stated, title):
    assert read(drawn(lines("It opened."), title=stated)).title == title


def test_a_row_keeps_its_headers_and_caption(read):
    table = Table([["Town", "2022", "2023"], ["Venn", "410", "520"], ["Orwell", "", "1,350"]])
    document = read(typeset(Paragraph("Population"), table, Paragraph("Both towns grew.")))
    assert texts(document)[1:] == [
        "Population. Town: Venn; 2022: 410; 2023: 520",
        "Population. Town: Orwell; 2023: 1,350",
        "Both towns grew.",
    ]


@pytest.mark.parametrize("repeat", [0, 1])
def test_a_table_keeps_its_headers_across_pages(read, repeat):
    rows = [[f"Shed {number}", str(3 * number), "wool"] for number in range(120)]
    document = read(typeset(Table([["Place", "Bales", "Kind"], *rows], repeatRows=repeat)))
    assert texts(document) == [f"Place: {place}; Bales: {bales}; Kind: wool" for place, bales, _ in rows]
    assert document.sentences[-1].location == "page 4"


@pytest.mark.parametrize("align", ["TOP", "MIDDLE", "BOTTOM"])
def test_a_wrapped_cell_stays_in_its_row(read, align):
    note = "Bought the mill from the bank after the strike"
    rows = [["Name", "Year", "Deed"], ["Ames", "1911", Paragraph(note)], ["Bell", "1949", "Sold it"]]
    table = Table(rows, colWidths=[60, 60, 130], style=[("VALIGN", (0, 0), (-1, -1), align)])
    assert texts(read(typeset(table))) == [
        f"Name: Ames; Year: 1911; Deed: {note}",
        "Name: Bell; Year: 1949; Deed: Sold it",
    ]


@pytest.mark.parametrize("degrees", [90, 180, 270])
def test_a_turned_page_is_read(read, degrees):
    def turn(canvas):
        canvas.translate(300, 400)
        canvas.rotate(degrees)

    page = [turn, *lines("The mill began produc-", "tion in 1902.", x=0, y=0)]
    assert texts(read(drawn(page))) == ["The mill began production in 1902."]


def test_a_watermark_is_dropped(read):
    page = [*lines("It opened."), lambda canvas: canvas.rotate(45), (400, 100, "DRAFT", 60)]
    assert texts(read(drawn(page))) == ["It opened."]


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: drawn(lines("It opened."))[:300], "is damaged"),
        (lambda: drawn(lines("It opened."), encrypt="secret"), "is encrypted"),
    ],
)
def test_a_bad_file_is_named(read, make, message):
    with pytest.raises(InputError, match=rf"sources/mill\.pdf {message}"):
        read(make())


def cells(*rows, x=200, y=700, step=30):
    return [
        (x + step * column, y - 18 * index, text) for index, row in enumerate(rows) for column, text in enumerate(row)
    ]


@pytest.mark.parametrize("cell", ["-", "–", "(3)"])
def test_a_cell_that_looks_like_a_list_marker_stays_in_its_column(read, cell):
    page = cells(("Mill", "Old", "New"), ("Esk", cell, "52"), ("Ure", "41", "95"))
    assert texts(read(drawn(page))) == [f"Mill: Esk; Old: {cell}; New: 52", "Mill: Ure; Old: 41; New: 95"]


@pytest.mark.parametrize("x", [72, 200])
def test_a_line_between_two_tables_parts_them(read, x):
    first = cells(("Town", "2022", "2023"), ("Venn", "410", "520"), step=80)
    second = cells(("Year", "Staff"), ("1902", "40"), ("1903", "45"), x=240, y=646, step=80)
    assert texts(read(drawn([*first, (x, 664, "It was good."), *second]))) == [
        "Town: Venn; 2022: 410; 2023: 520",
        "It was good.",
        "Year: 1902; Staff: 40",
        "Year: 1903; Staff: 45",
    ]


def test_a_new_table_on_the_next_page_has_its_own_header(read):
    mills = cells(("Mill", "Owner", "Built"), ("Old", "Anne", "1902"), step=80)
    rivers = cells(("River", "Length", "Depth"), ("Esk", "412", "3"), step=80)
    assert texts(read(drawn(mills, rivers))) == [
        "Mill: Old; Owner: Anne; Built: 1902",
        "River: Esk; Length: 412; Depth: 3",
    ]


def test_a_suspended_hyphen_is_kept(read):
    page = lines("The mill kept both its pre-", "and post-war ledgers.")
    assert texts(read(drawn(page))) == ["The mill kept both its pre- and post-war ledgers."]


def test_a_power_of_ten_is_kept(read):
    assert texts(read(typeset(Paragraph("It held 10<super>6</super> bales.")))) == ["It held 10^6 bales."]


def test_struck_out_words_are_left_out_and_underlined_ones_are_not(read):
    text = "The mill had <strike>400</strike> 40 staff and <u>nine looms</u>."
    assert texts(read(typeset(Paragraph(text)))) == ["The mill had 40 staff and nine looms."]


def test_text_that_cannot_be_seen_is_left_out(read):
    def white(canvas):
        canvas.rect(60, 390, 300, 30, fill=1)
        canvas.setFillColorRGB(1, 1, 1)

    page = [*lines("It opened."), (700, 600, "It lies off the page."), white, (72, 500, "It burned.")]
    assert texts(read(drawn([*page, (72, 400, "It stands on black.")]))) == ["It opened.", "It stands on black."]


def box(x, y, is_ticked):
    def draw(canvas):
        canvas.rect(x, y - 1, 9, 9)
        if is_ticked:
            canvas.line(x, y - 1, x + 9, y + 8)
            canvas.line(x, y + 8, x + 9, y - 1)

    return draw


def test_drawn_boxes_state_only_what_is_ticked(read):
    page = [(72, 700, "Roof:"), box(110, 700, False), (123, 700, "Slate"), box(170, 700, True), (183, 700, "Thatch")]
    page += [box(72, 670, False), (85, 670, "Yes"), box(120, 670, True), (133, 670, "No"), (160, 670, "Is it insured?")]
    page += [box(72, 640, False), (85, 640, "The wheel was mended")]
    assert texts(read(drawn(page))) == ["Roof: Thatch", "Is it insured: No."]


def test_a_filled_form_gives_each_value_with_its_label(read):
    def fields(canvas):
        form = canvas.acroForm
        form.textfield(name="owner", value="Anne Bell", x=150, y=695, width=150, height=18)
        form.textfield(name="empty", x=150, y=665, width=150, height=18)
        form.choice(name="fibre", value="Flax", options=["Wool", "Flax"], x=150, y=635, width=150, height=18)
        form.checkbox(name="listed", checked=True, x=72, y=607, size=12)
        form.checkbox(name="sold", checked=False, x=72, y=577, size=12)

    labels = [(72, 700, "Owner"), (72, 640, "Fibre:"), (90, 610, "It is listed"), (90, 580, "It was sold")]
    assert texts(read(drawn([*labels, fields]))) == ["Owner: Anne Bell", "Fibre: Flax", "It is listed (ticked)"]


def test_line_numbers_are_left_out_and_a_ranking_keeps_its_numbers(read):
    said = [
        "The witness came to the mill in",
        "the spring of that year and",
        "stayed there for nine weeks.",
        "",
        "",
        "",
    ]
    page = [item for n, text in enumerate(said, 1) for item in [(50, 720 - 24 * n, str(n)), (90, 720 - 24 * n, text)]]
    assert texts(read(drawn(page))) == [" ".join(said).strip()]
    ranking = cells(
        ("Rank", "Mill", "Bales"), *((str(n), f"Shed {'ABCDEF'[n - 1]}", "70") for n in range(1, 7)), x=50, step=70
    )
    assert texts(read(drawn(ranking)))[2] == "Rank: 3; Mill: Shed C; Bales: 70"


GROUPED = [["Mill", "Wool", "", "Flax", ""], ["", "Old", "New", "Old", "New"], ["Esk", "1,410", "52", "", "9"]]
GROUPED += [["Ure", "41", "95", "7", "8"]]
SPANS = [("SPAN", (1, 0), (2, 0)), ("SPAN", (3, 0), (4, 0)), ("ALIGN", (1, 0), (-1, -1), "CENTER")]


@pytest.mark.parametrize("degrees", [0, 90, 270])
@pytest.mark.parametrize(
    "style", [[], [("GRID", (0, 0), (-1, -1), 0.5, "black"), ("LEFTPADDING", (0, 0), (-1, -1), 1)]]
)
def test_grouped_headers_are_read_with_or_without_rules_and_sideways(read, style, degrees):
    def draw(canvas):
        canvas.translate(300, 400)
        canvas.rotate(degrees)
        table = Table(GROUPED, style=[*SPANS, *style])
        table.wrapOn(canvas, 400, 400)
        table.drawOn(canvas, 0, 0)

    assert texts(read(drawn([draw]))) == [
        "Mill: Esk; Wool Old: 1,410; Wool New: 52; Flax New: 9",
        "Mill: Ure; Wool Old: 41; Wool New: 95; Flax Old: 7; Flax New: 8",
    ]


def test_two_lines_of_figures_within_one_ruled_row_are_two_rows(read):
    rows = [["Mill", "Fibre", "Bales"], ["Esk", "Wool\nFlax", "41\n52"], ["Ure", "Wool\nFlax", "7\n8"]]
    style = [("GRID", (0, 0), (-1, -1), 0.5, "black"), ("VALIGN", (0, 0), (-1, -1), "MIDDLE")]
    assert texts(read(typeset(Table(rows, style=style))))[:2] == [
        "Mill: Esk; Fibre: Wool; Bales: 41",
        "Mill: Esk; Fibre: Flax; Bales: 52",
    ]


def test_a_footnote_above_a_table_is_not_its_caption(read):
    table = Table([["Town", "Staff"], ["Venn", "40"]])
    document = read(typeset(Paragraph("Mills", STYLES["Heading2"]), Paragraph("*Note: see the table below."), table))
    assert texts(document)[-1] == "Mills. Town: Venn; Staff: 40"


def test_a_table_that_does_not_line_up_is_left_out_and_named(read, warned):
    rows = [(100, 700, "Esk"), (200, 700, "410"), (260, 700, "520"), (320, 700, "630")]
    rows += [
        (100, 686, "Ure"),
        (190, 686, "4,100 5,200 6,300 7,400"),
        (380, 686, "8"),
        (100, 672, "Wye"),
        (230, 672, "9"),
    ]
    assert texts(read(drawn(lines("It opened."), rows))) == ["It opened."]
    assert warned[0].startswith("sources/mill.pdf, page 2: a table's columns are unclear")


def test_a_sidebar_out_of_step_with_the_text_is_read_apart(read):
    prose = ["The Venn mill opened in the", "spring of 1902 and drew its", "water from the Orwell by a"]
    prose += ["long race that the owners", "had cut through the meadow", "in the year before that."]
    side = [
        (330, 694 - 15.7 * n, text)
        for n, text in enumerate(
            ["All that we ever made here", "was made by hand and", "sold in the", "town on", "market days."]
        )
    ]
    assert texts(read(drawn([*lines(*prose), *side])))[0] == " ".join(prose)


@pytest.mark.parametrize(("rotation", "expected"), [(0, (121, 158)), (90, (829, 121))])
def test_a_sentence_has_the_boxes_of_its_lines_on_the_page_as_shown(read, rotation, expected):
    pdf = pypdfium2.PdfDocument(drawn(lines("The mill began produc-", "tion in 1902.")))
    pdf[0].set_rotation(rotation)
    pdf.save(stream := io.BytesIO())
    first, _ = read(stream.getvalue()).sentences[0].boxes
    assert (first.page, (first.left, first.top)) == (1, pytest.approx(expected, abs=6))


def squares(size):
    return [lambda canvas: canvas.rect(72, 700, size, size), (86, 700, "The roof is new."), (72, 600, "It shut.")]


def test_small_squares_are_bullets_and_a_form_with_no_tick_is_named(read, warned):
    assert (texts(read(drawn(squares(6)))), warned) == (["The roof is new.", "It shut."], [])
    assert texts(read(drawn(squares(9)))) == ["It shut."]
    assert "page 1: no box is ticked" in warned[0]


@pytest.mark.parametrize(
    "draw",
    [
        lambda canvas, y: canvas.roundRect(72, y, 9, 9, 1.5),
        lambda canvas, y: canvas.grid([72, 81], [y, y + 9]),
        lambda canvas, y: (canvas.setFillGray(0.9), canvas.rect(72, y, 9, 9, fill=1)),
    ],
    ids=["rounded", "four lines", "shaded"],
)
def test_boxes_of_other_makes(read, draw):
    page = [*lines("Insured", "Listed", x=86), lambda canvas: [draw(canvas, y) for y in (699, 686)]]
    assert texts(read(drawn([*page, lambda canvas: canvas.line(73, 700, 80, 707)]))) == ["Insured (ticked)"]


def test_an_icon_is_no_box(read):
    icon = [lambda canvas: canvas.roundRect(72, 699, 9, 9, 2), lambda canvas: canvas.line(73, 700, 80, 707)]
    assert texts(read(drawn([*icon, (86, 700, "It is the largest.")]))) == ["It is the largest."]


def test_an_empty_check_field_far_from_its_label(read):
    page = [(72, 700, "It was sold"), (72, 600, "It shut."), lambda canvas: canvas.acroForm.checkbox(x=300, y=695)]
    assert texts(read(drawn(page))) == ["It shut."]


@pytest.mark.parametrize(("grey", "alpha", "is_read"), [(0, 1, False), (1, 1, False), (0.5, 0.3, True)])
def test_text_that_is_painted_over_is_left_out(read, grey, alpha, is_read):
    def strip(canvas):
        canvas.setFillGray(grey, alpha)
        canvas.rect(70, 695, 200, 16, stroke=0, fill=1)
        canvas.setFillGray(0.3, 1)

    assert texts(read(drawn([(72, 700, "It had 400."), strip]))) == ["It had 400."] * is_read
    assert texts(read(drawn([strip, (72, 700, "It had 40.")]))) == ["It had 40."]


def test_white_letters_with_an_outline_are_read(read):
    page = [lambda canvas: canvas.setFillGray(1), lambda canvas: canvas.drawString(72, 700, "It shut.", mode=2)]
    assert texts(read(drawn(page))) == ["It shut."]
