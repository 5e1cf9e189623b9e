"""PDF files with a text layer."""

import threading
from collections.abc import Iterator
from contextlib import closing
from itertools import groupby

import pypdfium2
import pypdfium2.raw as pdfium

from claimgraph.core.errors import InputError
from claimgraph.core.records import Document
from claimgraph.readers.blocks import *
from claimgraph.readers.builder import DocumentBuilder
from claimgraph.readers.file import File
from claimgraph.readers.pdf.flow import Flow, Grid, Line
from claimgraph.readers.pdf.text import Page, read_page
from claimgraph.readers.tables.captions import TABLE_CAPTION
from claimgraph.readers.typography import stated_title

# PDFium is not thread-safe, even between documents.
_PDFIUM = threading.Lock()
_OCR = "Run OCR on it first, for example with ocrmypdf."


def read(file: File) -> Iterator[Document]:
    data = file.read_bytes()
    with _PDFIUM, closing(_open(data, file.source)) as pdf:
        stated = stated_title(_metadata_title(pdf))
        pages, pictured, damaged = _read_pages(pdf)
    flow = Flow(pages)
    title = stated or _printed_title(flow) or file.title
    document = _build(flow).build(id=file.name, title=title, source=file.source)
    if damaged and not document.sentences:
        raise InputError(f"{file.source} is damaged: its pages cannot be read. Copy or download it again.")
    if not document.sentences:
        raise InputError(f"{file.source} has no text layer; it may be scanned. {_OCR}")
    if damaged:
        file.warn(f"{file.source}, {_page_list(damaged)}: damaged, so left out. Copy or download the file again.")
    if scanned := [page.number for page in flow.pages if page.number in pictured and not page.spans]:
        file.warn(f"{file.source}, {_page_list(scanned)}: no text layer, so left out; it may be scanned. {_OCR}")
    yield document


def _open(data: bytes, source: str) -> pypdfium2.PdfDocument:
    try:
        return pypdfium2.PdfDocument(data)
    except pypdfium2.PdfiumError as error:
        if error.err_code in (pdfium.FPDF_ERR_PASSWORD, pdfium.FPDF_ERR_SECURITY):
            raise InputError(f"{source} is encrypted. Save a copy without the password.") from error
        raise InputError(f"{source} is damaged or is not a PDF. Copy or download it again.") from error


def _metadata_title(pdf: pypdfium2.PdfDocument) -> str:
    try:
        return str(pdf.get_metadata_value("Title"))
    except UnicodeError:
        return ""


def _read_pages(pdf: pypdfium2.PdfDocument) -> tuple[list[Page], set[int], list[int]]:
    """The pages, the numbers of those that have something drawn on them besides text, and of the damaged ones."""
    pages, pictured, damaged = [], set(), []
    for number in range(1, len(pdf) + 1):
        try:
            with closing(pdf[number - 1]) as page:
                pages.append(read_page(page, number))
                if len(pages[-1].spans) < 10 and any(
                    item.type != pdfium.FPDF_PAGEOBJ_TEXT for item in page.get_objects()
                ):
                    pictured.add(number)
        except pypdfium2.PdfiumError:
            damaged.append(number)
    return pages, pictured, damaged


def _build(flow: Flow) -> DocumentBuilder:
    builder = DocumentBuilder()
    claimed = None
    for index, block in enumerate(flow.blocks):
        if isinstance(block, Grid):
            around = [*flow.blocks[max(0, index - 1) : index], *flow.blocks[index + 1 : index + 2]]
            captions = [other for other in around if isinstance(other, list) and TABLE_CAPTION.match(other[0].text)]
            claimed = next((other for other in captions if other is not claimed and len(other) <= 3), None)
            caption = flow.join(claimed)[0] if claimed else ""
            builder.add_table(Table(block.rows, caption, [Place(f"page {page}", page) for page in block.pages]))
        elif flow.is_heading(block):
            builder.add_heading(Heading(flow.join(block)[0], 1, Place(f"page {block[0].page}")))
        else:
            _add_paragraph(builder, block, *flow.join(block))
    return builder


def _add_paragraph(builder: DocumentBuilder, lines: list[Line], text: str, starts: list[int]) -> None:
    builder.add_paragraph(Paragraph(text, [(s, Place(f"page {l.page}", l.page)) for s, l in zip(starts, lines)]))


def _printed_title(flow: Flow) -> str:
    """The largest heading at the start of the first page."""
    headings = [block for block in flow.blocks[:4] if isinstance(block, list) and flow.is_heading(block)]
    headings = [block for block in headings if block[0].page == 1]
    return flow.join(max(headings, key=lambda block: block[0].size))[0] if headings else ""


def _page_list(numbers: list[int]) -> str:
    """As in "page 2" and "pages 2-4, 7"."""
    runs = [[number for _, number in run] for _, run in groupby(enumerate(numbers), lambda pair: pair[1] - pair[0])]
    listed = ", ".join(f"{run[0]}-{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs)
    return f"pages {listed}" if len(numbers) > 1 else f"page {listed}"
