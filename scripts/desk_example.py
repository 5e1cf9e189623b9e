"""Rebuilds the PDF and the spreadsheet in examples/desk/sources."""

from pathlib import Path

from openpyxl import Workbook
from reportlab.lib.pagesizes import A5
from reportlab.lib.styles import getSampleStyleSheet
from reportlab.platypus import Paragraph, SimpleDocTemplate

SOURCES = Path(__file__).resolve().parent.parent / "examples/desk/sources"
TITLE = "Sele Ferry Trust, annual report 2024"
REPORT = {
    "The year on the water": [
        "The ferry sailed on all but six days of the year. Fog stopped it on four, and a spring flood on two. "
        "The crossing takes twelve minutes, and in summer a boat leaves each bank every half hour.",
    ],
    "A second boat": [
        "Our second boat, the Marigold, entered service in April 2024. She runs on batteries, which are charged at "
        "the south pier overnight. The Marigold cost £2.4 million to build. A grant from the county paid for half.",
        "She has room for 120 passengers and 30 bicycles, and a ramp that suits wheelchairs at any state of the tide.",
    ],
    "Our people": ["The trust employs 38 people. Five apprentices began their training as deckhands in September."],
}
TRAFFIC = [
    ("Year", "Passengers", "Bicycles", "Sailings"),
    (2021, 310_000, 21_400, 9_100),
    (2022, 365_000, 26_900, 9_800),
    (2023, 400_000, 30_200, 10_050),
    (2024, 520_000, 41_700, 13_600),
]


def main() -> None:
    styles = getSampleStyleSheet()
    story = [Paragraph(TITLE, styles["Title"])]
    for heading, paragraphs in REPORT.items():
        story += [Paragraph(heading, styles["Heading2"]), *(Paragraph(own, styles["BodyText"]) for own in paragraphs)]
    margins = dict.fromkeys(("leftMargin", "rightMargin", "topMargin"), 40)
    SimpleDocTemplate(str(SOURCES / "annual-report.pdf"), pagesize=A5, title=TITLE, invariant=1, **margins).build(story)
    book = Workbook()
    book.active.title = "Sele ferry traffic"
    for row in TRAFFIC:
        book.active.append(row)
    for row in book.active["B2:D5"]:
        for cell in row:
            cell.number_format = "#,##0"
    book.save(SOURCES / "traffic.xlsx")


if __name__ == "__main__":
    main()
