"""Image files. Most are logos and photographs, which are passed by without a word."""

import io
from collections.abc import Iterator

from PIL import Image, ImageOps, ImageSequence

from claimgraph.core.errors import InputError
from claimgraph.core.limits import MAX_IMAGE_PIXELS
from claimgraph.core.records import Document
from claimgraph.readers.file import File
from claimgraph.readers.pages.document import page_document
from claimgraph.readers.scans import ocr

_FEWEST_WORDS = 6


def read(file: File) -> Iterator[Document]:
    pages = []
    for number, image in enumerate(frames(file), 1):
        if not (file.is_draft or ocr.may_be_page(image)):
            continue
        if not ocr.is_installed():
            raise InputError(f"{file.source} looks like a scan, and was left out. {ocr.CURE}")
        file.progress(f"OCR of {file.title}, page {number}")
        pages.append(ocr.read_image(image, number))
    if file.is_draft or sum(len(span.text.split()) for page in pages for span in page.spans) >= _FEWEST_WORDS:
        yield page_document(file, pages)


def frames(file: File) -> Iterator[Image.Image]:
    """Only a TIFF's frames are pages."""
    too_large = InputError(f"{file.source} has over {MAX_IMAGE_PIXELS // 10**6} million pixels. Save it smaller.")
    try:
        with Image.open(io.BytesIO(file.read_bytes()), formats=("PNG", "JPEG", "TIFF", "BMP", "WEBP")) as whole:
            for frame in ImageSequence.Iterator(whole) if whole.format == "TIFF" else [whole]:
                if frame.width * frame.height > MAX_IMAGE_PIXELS:
                    raise too_large
                frame.draft("RGB", (ocr.LONGEST_SIDE, ocr.LONGEST_SIDE))
                image = ImageOps.exif_transpose(frame).convert("RGBA")
                image.thumbnail((ocr.LONGEST_SIDE, ocr.LONGEST_SIDE))
                yield Image.alpha_composite(Image.new("RGBA", image.size, "white"), image)
    except Image.DecompressionBombError:
        raise too_large from None
    except (OSError, SyntaxError) as error:
        raise InputError(f"{file.source} is damaged or is not an image. Copy or save it again.") from error
