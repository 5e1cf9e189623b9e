"""Finds the encoding of a file's bytes."""

import codecs
import re

from claimgraph.core.errors import InputError

SAMPLE_BYTES = 65_536

# UTF-32 comes first because its little-endian mark begins with UTF-16's.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8-sig"),
)
_NOT_FOR_FILES = {"utf-7", "unicode-escape", "raw-unicode-escape", "idna", "punycode", "undefined"}
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x19\x1c-\x1f]")
_HIGH_RUN = re.compile(rb"[\x80-\xff]+")
_MAC_LETTER = re.compile(rb"[a-z][\x87-\x8b\x8d-\x90\x9f]|[A-Za-z][\x8a\x8d-\x90\x9f][a-z]")
_WINDOWS_LETTER = re.compile(rb"[\xe0-\xff]")
_SURROGATE = re.compile("[\ud800-\udfff]")
_WINDOWS_1252 = "claimgraph-windows-1252"


def _as_windows_1252(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeDecodeError)
    return error.object[error.start : error.end].decode("cp1252", "replace"), error.end


codecs.register_error(_WINDOWS_1252, _as_windows_1252)


def choose_codec(sample: bytes, source: str, asked: str | None = None, declared: str | None = None) -> tuple[str, str]:
    """The codec and error handler for a file that begins with `sample`. Raises InputError if it is not text."""
    codec = _marked_codec(sample)
    if codec is None and asked:
        if (codec := _known_codec(asked)) is None:
            raise InputError(f"{source}: {asked!r} is not a known encoding. Use a name such as utf-8 or cp1252.")
        if codec in ("utf-16", "utf-32"):
            codec = _wide_codec(sample) or f"{codec}-le"
        return codec, "strict"
    if not is_text(sample):
        raise InputError(f"{source} is binary, not text. Save it as text in UTF-8, or leave it out.")
    codec = codec or _wide_codec(sample) or _narrow_codec(sample, declared)
    # A stream is judged by its start, and files are pasted together, so stray Windows bytes may turn up in UTF-8.
    return codec, _WINDOWS_1252 if codec.startswith("utf-8") else "replace"


def is_text(sample: bytes) -> bool:
    codec = _marked_codec(sample) or _wide_codec(sample) or "latin-1"
    return not _is_binary(sample[:SAMPLE_BYTES].decode(codec, "replace"))


def without_surrogates(text: str) -> str:
    """The text with U+FFFD for each lone surrogate, which UTF-8 cannot hold. Offsets stay the same."""
    return text if text.isascii() else _SURROGATE.sub("\ufffd", text)


def _marked_codec(sample: bytes) -> str | None:
    return next((codec for mark, codec in _MARKS if sample.startswith(mark)), None)


def _known_codec(name: str) -> str | None:
    try:
        codec = codecs.lookup(name).name
        "a".encode(codec)
    except (LookupError, ValueError):
        return None
    return None if codec in _NOT_FOR_FILES else codec


def _is_binary(text: str) -> bool:
    body = text.rstrip("\x00") or text
    return len(_CONTROL.findall(body)) > max(1, len(body) // 50)


def _wide_codec(sample: bytes) -> str | None:
    """UTF-16 or UTF-32 without a mark, told by where the zero bytes stand."""
    head = sample[: min(len(sample), 4096) // 4 * 4]
    if b"\x00" not in head:
        return None
    zeros = [head[offset::4].count(0) / (len(head) // 4) for offset in range(4)]
    if zeros[3] == 1 and zeros[2] > 0.5 > zeros[0]:
        return "utf-32-le"
    if zeros[0] == 1 and zeros[1] > 0.5 > zeros[3]:
        return "utf-32-be"
    even, odd = (zeros[0] + zeros[2]) / 2, (zeros[1] + zeros[3]) / 2
    if max(even, odd) > max(0.1, 10 * min(even, odd)) and head.count(0) > 1:
        return "utf-16-le" if odd > even else "utf-16-be"
    return None


def _narrow_codec(sample: bytes, declared: str | None) -> str:
    named = _known_codec(declared) if declared else None
    if sample.isascii():
        return named if named and named.startswith("iso2022") else "utf-8"
    text = codecs.getincrementaldecoder("utf-8")("replace").decode(sample)
    broken = text.count("\ufffd") - sample.count("\ufffd".encode())
    if 2 * broken <= len(text) - len(text.encode("ascii", "ignore")):
        return "utf-8"
    if named and not named.startswith("utf"):
        return "cp1252" if named in ("ascii", "iso8859-1") else named
    return _legacy_codec(sample)


def _legacy_codec(sample: bytes) -> str:
    """Western text has its accents one or two at a time; detectors misread it, so they get only the other scripts."""
    first = _HIGH_RUN.search(sample)
    sample = sample[max(0, first.start() - 1000) if first else 0 :][:SAMPLE_BYTES]
    runs = [len(run) for run in _HIGH_RUN.findall(sample) if len(set(run)) > 1 or len(run) < 3]
    if 2 * sum(length for length in runs if length > 2) <= sum(runs):
        on_mac = len(_MAC_LETTER.findall(sample)) > len(_WINDOWS_LETTER.findall(sample))
        return "mac-roman" if on_mac else "cp1252"
    from charset_normalizer import from_bytes

    match = from_bytes(sample[: sample.rfind(b"\n") + 1] or sample).best()
    return match.encoding if match and not match.encoding.startswith("utf") else "cp1252"
