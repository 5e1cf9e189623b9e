"""PDF files. A page with no text of its own is read by OCR."""

from collections.abc import Iterator
from contextlib import closing

import pypdfium2
import pypdfium2.raw as pdfium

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
                    found, may_be_scan = read_page(page, number)
                    file.progress(f"Reading {file.title}, page {number} of {len(pdf)}")
                    image = page.render(ocr.LONGEST_SIDE / max(page.get_size())).to_pil() if may_be_scan else None
                    if image and (not found or ocr.may_be_page(image)):
                        if ocr.is_installed():
                            file.progress(f"OCR of {file.title}, page {number} of {len(pdf)}")
                            found = _fuller(found, ocr.read_image(image, number))
                        elif sum(len(own.spans) for own in found) < 3:
                            scanned.append(number)
                    pages += found
            except pypdfium2.PdfiumError:
                damaged.append(number)
        title = stated_title(pdf.get_metadata_value("Title"))
    if damaged:
        file.warn(f"{file.source}, {page_list(damaged)}: damaged, so left out. Copy or download the file again.")
    if scanned:
        file.warn(f"{file.source}, {page_list(scanned)}: no text layer, so left out. {ocr.CURE}")
    yield page_document(file, pages, title)


def _open(file: File) -> pypdfium2.PdfDocument:
    try:
        return pypdfium2.PdfDocument(file.read_bytes())
    except pypdfium2.PdfiumError as error:
        if error.err_code in (pdfium.FPDF_ERR_PASSWORD, pdfium.FPDF_ERR_SECURITY):
            raise InputError(f"{file.source} is encrypted. Save a copy without the password.") from error
        raise InputError(f"{file.source} is damaged or is not a PDF. Copy or download it again.") from error


def _fuller(own: list[Page], scan: Page) -> list[Page]:
    """A cover has its few words as text. A scan may have a stamp or a number as text, and much more in its picture."""
    typed, seen = (sum(len(span.text) for page in pages for span in page.spans) for pages in (own, [scan]))
    return [scan] if seen > 2 * typed else own
