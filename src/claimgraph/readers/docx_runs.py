"""The text that a run of a Word document shows: its symbols, form fields and equations."""

import re

from claimgraph.readers.html_blocks import Element
from claimgraph.readers.ticks import TICKED, UNTICKED
from claimgraph.readers.typography import BREAK, LOWER, RAISE

Format = dict[str, Element]
"""The properties in force, by tag."""

FORMULA = "[formula]"

_CHARACTERS = {"tab": " ", "ptab": " ", "br": BREAK, "cr": BREAK, "noBreakHyphen": "-"}
# Text in these fonts is stored as positions in the font, not as characters.
_FONTS = {
    "Symbol": dict(
        zip(
            "abcdefghiklmnpqrstuwxyzDFGLPQSWY-£³±´¸°»¹®¥¢²@~0123456789.,:;()[]/<=>+%",
            "αβχδεφγηικλµνπθρστυωξψζΔΦΓΛΠΘΣΩΨ−≤≥±×÷°≈≠→∞′″≅~0123456789.,:;()[]/<=>+%",
            strict=True,
        )
    ),
    "Wingdings": dict.fromkeys("xýþ", TICKED) | dict.fromkeys("opqr¨", UNTICKED),
    "Wingdings 2": dict.fromkeys("QRST", TICKED) | dict.fromkeys("*£", UNTICKED),
}
_MATH = {"f": " {}/{} ", "sSup": "{}^{}", "sSub": "{}_{}"}


def value(element: Element, attribute: str = "val") -> str | None:
    """Empty if the element lacks the attribute, and None if there is no element."""
    if element is None:
        return None
    return next((str(text) for name, text in element.items() if name.endswith("}" + attribute)), "")


def is_on(element: Element) -> bool:
    return value(element) not in (None, "0", "false", "off")


def run_text(run: Element, format: Format) -> str:
    if any(is_on(format.get(flag)) for flag in ("vanish", "strike", "dstrike")):
        return ""
    font = value(format.get("rFonts"), "ascii") or ""
    text = "".join(_shown(child, font) for child in run)
    is_raised = value(format.get("vertAlign")) == "superscript" and not text.startswith("[^")
    return RAISE + text + LOWER if is_raised and text else text


def equation_text(equation: Element) -> str:
    """Fractions and powers are written out. Any other sign would be lost, and with it the sense."""
    text = _math(equation)
    return FORMULA if FORMULA in text else text


def _shown(element: Element, font: str) -> str:
    if element.tag == "t":
        return _symbols(element.text or "", font) if font in _FONTS else element.text or ""
    if element.tag == "sym":
        return _symbols(chr(int(value(element, "char") or "20", 16)), value(element, "font") or "")
    if element.tag != "fldChar":
        return _CHARACTERS.get(element.tag, "")
    if (box := element.find("ffData/checkBox")) is not None:
        return TICKED if any(map(is_on, box.findall("checked") or box.findall("default"))) else UNTICKED
    entries = element.findall("ffData/ddList/listEntry")
    chosen = int(value(element.find("ffData/ddList/result")) or value(element.find("ffData/ddList/default")) or 0)
    return "".join(value(entry) or "" for entry in entries[chosen : chosen + 1])


def _symbols(text: str, font: str) -> str:
    """A space for any other picture, so that the numbers round it do not run together."""
    known = _FONTS.get(font, {})
    return re.sub("[\0-\xff\uf000-\uf0ff]", lambda match: known.get(chr(ord(match[0]) & 0xFF), " "), text)


def _math(element: Element) -> str:
    if element.tag == "r":
        return str(element.findtext("t") or "")
    parts = [_math(child).strip(" " * (element.tag in _MATH)) for child in element if not child.tag.endswith("Pr")]
    if element.tag in _MATH and len(parts) == 2:
        return _MATH[element.tag].format(*(part if part.isalnum() else f"({part})" for part in parts))
    return "".join(parts) if element.tag in ("oMath", "e", "num", "den", "sup", "sub") else FORMULA
