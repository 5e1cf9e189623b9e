"""PDF files. Text that a page has only as a picture is read by OCR."""

from collections.abc import Iterator
from contextlib import closing
from typing import Any

import pypdfium2
import pypdfium2.raw as pdfium
from PIL import Image, ImageDraw

from claimgraph.core.errors import InputError
from claimgraph.core.records import Document
from claimgraph.readers.file import File
from claimgraph.readers.pages.document import page_document, page_list
from claimgraph.readers.pages.page import Page
from claimgraph.readers.pdf.page import read_page
from claimgraph.readers.scans import ocr
from claimgraph.readers.typography import stated_title


def read(file: File) -> Iterator[Document]:
    pages: list[Page] = []
    damaged, scanned = [], []
    with closing(_open(file)) as pdf:
        pdf.init_forms()
        for number in range(1, len(pdf) + 1):
            try:
                with closing(pdf[number - 1]) as page:
                    found, is_pictured = read_page(page, number)
                    file.progress(f"Reading {file.title}, page {number} of {len(pdf)}")
                    if is_pictured and (not found or ocr.may_be_page(_untyped(page, found, ocr.GLANCE_SIDE))):
                        if ocr.is_installed():
                            file.progress(f"OCR of {file.title}, page {number} of {len(pdf)}")
                            found.append(ocr.read_image(_untyped(page, found, ocr.LONGEST_SIDE), number))
                        else:
                            scanned.append(number)
                    pages += found
            except pypdfium2.PdfiumError:
                damaged.append(number)
        title = stated_title(pdf.get_metadata_value("Title"))
    if damaged:
        file.warn(f"{file.source}, {page_list(damaged)}: damaged, so left out. Copy or download the file again.")
    if scanned:
        file.warn(f"{file.source}, {page_list(scanned)}: scanned text was left out. {ocr.CURE}")
    yield page_document(file, pages, title)


def _open(file: File) -> pypdfium2.PdfDocument:
    try:
        return pypdfium2.PdfDocument(file.read_bytes())
    except pypdfium2.PdfiumError as error:
        if error.err_code in (pdfium.FPDF_ERR_PASSWORD, pdfium.FPDF_ERR_SECURITY):
            raise InputError(f"{file.source} is encrypted. Save a copy without the password.") from error
        raise InputError(f"{file.source} is damaged or is not a PDF. Copy or download it again.") from error


def _untyped(page: Any, typed: list[Page], side: int) -> Image.Image:
    """The page's picture without the words that it has as text."""
    image: Image.Image = page.render(side / max(page.get_size())).to_pil()
    draw, (width, height) = ImageDraw.Draw(image), image.size
    for box in filter(None, (own.place([span]).box for own in typed for span in own.spans)):
        left, top = (box.left - 2) * width // 1000, (box.top - 2) * height // 1000
        draw.rectangle((left, top, (box.right + 2) * width // 1000, (box.bottom + 2) * height // 1000), "white")
    return image
