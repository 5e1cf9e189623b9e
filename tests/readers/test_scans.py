import io
from pathlib import Path

import pytest
import reportlab
from PIL import Image, ImageDraw, ImageFont
from readers.saved_files import read_all, save, texts
from reportlab.lib.utils import ImageReader
from reportlab.pdfgen.canvas import Canvas
from skimage import data

from claimgraph.claims.draft import read_draft
from claimgraph.core.errors import InputError
from claimgraph.readers import formats
from claimgraph.readers.pdf import reader as pdf
from claimgraph.readers.scans import image, ocr

FONT = ImageFont.truetype(Path(reportlab.__file__).with_name("fonts") / "Vera.ttf", 22)
LEFT = ["The Venn mill opened in the", "spring of 1902 and drew its", "water from the Orwell."]
RIGHT = ["The owners sold the whole of", "the works to a rival firm in", "the autumn of 1949."]


def page():
    picture = Image.new("RGB", (860, 240), "white")
    for x, column in ((40, LEFT), (470, RIGHT)):
        for number, line in enumerate(column):
            ImageDraw.Draw(picture).text((x, 60 + 30 * number), line, "black", FONT)
    return picture


def saved(picture, format):
    picture.save(stream := io.BytesIO(), format)
    return stream.getvalue()


@pytest.mark.parametrize(("name", "degrees"), [("a.pdf", 92), ("a.jpeg", 180)])
def test_a_scan_is_read_in_order_whichever_way_it_lies(tmp_path, name, degrees):
    scan = page().rotate(degrees, Image.Resampling.BICUBIC, expand=True, fillcolor="white")
    [document], warnings = read_all(save(tmp_path, name, saved(scan, name[2:])))
    assert (texts([document]), warnings) == ([" ".join(LEFT), " ".join(RIGHT)], [])
    assert (document.sentences[0].location, document.sentences[0].page) == ("page 1 (OCR)", 1)


def test_logos_and_photographs_cause_no_noise(tmp_path):
    logo = Image.new("RGBA", (400, 120))
    ImageDraw.Draw(logo).text((20, 20), "Venn Mills", "navy", FONT.font_variant(size=64))
    save(tmp_path, "logo.png", saved(logo, "png"))
    save(tmp_path, "photo.jpg", saved(Image.fromarray(data.coffee()), "jpeg"))
    save(tmp_path, "icon.svg", "<svg/>")
    assert read_all(tmp_path) == ([], [])


def test_without_the_extra_the_message_gives_the_line_that_installs_it(make_file, warned, monkeypatch):
    monkeypatch.setattr(ocr, "is_installed", lambda: False)
    assert list(image.read(make_file("photo.png", saved(Image.fromarray(data.coffee()), "png")))) == []
    with pytest.raises(InputError, match=r"a\.png looks like a scan.*pip install .claimgraph\[ocr\]"):
        list(image.read(make_file("a.png", saved(page(), "png"))))
    list(pdf.read(make_file("a.pdf", saved(page(), "pdf"))))
    assert warned == [f"sources/a.pdf, page 1: scanned text was left out. {ocr.CURE}"]


def test_a_damaged_or_huge_image_is_named(make_file, monkeypatch):
    with pytest.raises(InputError, match=r"a\.png is damaged"):
        list(image.read(make_file("a.png", saved(page(), "png")[:900])))
    monkeypatch.setattr(image, "MAX_IMAGE_PIXELS", 100_000)
    with pytest.raises(InputError, match="million pixels"):
        list(image.read(make_file("a.png", saved(page(), "png"))))


def test_a_draft_with_no_text_is_named(tmp_path, monkeypatch):
    monkeypatch.setattr(formats, "read_apart", lambda module, file: image.read(file))
    monkeypatch.setattr(ocr, "_lines", lambda picture: [])
    with pytest.raises(InputError, match=r"a\.png holds no text"):
        read_draft(save(tmp_path, "a.png", saved(Image.new("RGB", (90, 90), "white"), "png")))


def test_a_pictured_text_is_read_beside_the_typed_one(tmp_path):
    canvas = Canvas(stream := io.BytesIO(), pagesize=(440, 260))
    canvas.drawString(20, 230, "The deed is shown below.")
    canvas.drawImage(ImageReader(page()), 5, 20, 430, 120)
    canvas.save()
    [document], _ = read_all(save(tmp_path, "a.pdf", stream.getvalue()))
    assert [(own.text, own.location) for own in document.sentences[:2]] == [
        ("The deed is shown below.", "page 1"),
        (" ".join(LEFT), "page 1 (OCR)"),
    ]
