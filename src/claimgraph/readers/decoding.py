"""Finds the encoding of a file's bytes, with charset-normalizer."""

import codecs
import math
import re

SAMPLE_BYTES = 65_536

_NOT_FOR_FILES = {"utf-7", "unicode-escape", "raw-unicode-escape", "idna", "punycode", "undefined"}
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x19\x1c-\x1f]")
_SURROGATE = re.compile("[\ud800-\udfff]")
_ENDS_IN_ASCII = re.compile(rb"(?:....)*[\x00-\x7f]{4}", re.DOTALL)
_WIDE = ["utf_16_le", "utf_16_be", "utf_32_le", "utf_32_be"]
_OTHER_SCRIPT = 1.5


def find_encoding(sample: bytes, declared: str | None = None, *, is_cut: bool = False) -> str | None:
    """A Unicode encoding or else the `declared` one or Windows-1252. A sample that `is_cut` may end anywhere."""
    from charset_normalizer import from_bytes

    if is_cut and len(sample) > 1000 and (whole := _ENDS_IN_ASCII.match(sample)):
        sample = whole[0]
    named = known_encoding(declared or "") or "ascii"
    legacy = "cp1252" if named in ("ascii", "iso8859-1") or named.startswith("utf") else named  # As browsers do.
    unmarked = _WIDE if sample.rstrip(b"\0").count(0) > max(1, len(sample) // 50) else ["utf_8", legacy]
    matches = from_bytes(sample, threshold=math.inf, cp_isolation=["utf_16", "utf_32", *unmarked])
    # Its own ranking reads a short "20°C" as "20Â°C". A wrong reading is always the longer one.
    match = min(matches, key=lambda match: (not match.bom, len(str(match).encode())), default=None)
    if match is None or (match.encoding == "cp1252" and match.chaos > _OTHER_SCRIPT):
        return None
    return "utf_8_sig" if match.encoding == "utf_8" else match.encoding


def known_encoding(name: str) -> str | None:
    try:
        codec = codecs.lookup(name).name
        "a".encode(codec)
    except (LookupError, ValueError):
        return None
    return None if codec in _NOT_FOR_FILES else codec


def is_text(sample: bytes) -> bool:
    text = sample.decode(find_encoding(sample, is_cut=True) or "latin-1", "replace")
    body = text.rstrip("\x00") or text
    return len(_CONTROL.findall(body)) <= max(1, len(body) // 50)


def without_surrogates(text: str) -> str:
    """The text with U+FFFD for each lone surrogate, which UTF-8 cannot hold. Offsets stay the same."""
    return text if text.isascii() else _SURROGATE.sub("\ufffd", text)
