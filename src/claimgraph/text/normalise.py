"""Text as the index and the models read it. Citations keep the source's own characters."""

import re
import unicodedata

_LINK = re.compile(r"!?\[([^\[\]]*)\]\((?:[^()\s]|\([^()\s]*\))*(?: \"[^\"]*\")?\)")
_EMPHASIS = re.compile(r"(?<![\w*])(\*{1,3}|_{1,2}|`)(?=[^\s*_`])([^*`\n]{1,200}?)(?<=\S)\1(?![\w*])")
_REFERENCE_MARK = re.compile(r"(?<=[^\W\d]|[.,;:\"”)\]])\[\^?\d{1,3}\](?=[\s.,;:\[]|$)|\[\^\w+\]")
_TAG = re.compile(
    r"<!--.{0,1000}?-->|</?(?:a|b|i|u|em|strong|span|code|mark|small|abbr)(?: [^<>]*=[^<>]*)?>", re.DOTALL
)
_TERMINAL_CODE = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")
_BREAK = re.compile(r"<br ?/?>|\n[ \t]*(?:>[ \t]?)+")
_PRONUNCIATION = re.compile(r"(?:\[[^\[\]]{0,80}[ˈˌːəɪʊ][^\[\]]{0,80}\]|/[^/ ]{0,40}[ˈˌːəɪʊ][^/]{0,40}/)[;,]? ?")
_INVISIBLE = re.compile("[\x00-\x08\x0e-\x1b\x7f\xad\u200b\u200e\u200f\u2060\ufeff\ud800-\udfff]")
_QUOTES = str.maketrans("‘’“”", "''\"\"")


def plain(text: str) -> str:
    """One line of NFC text, without inline markup, reference marks, pronunciations or invisible characters."""
    text = without_markup(text)
    if not text.isascii() or not text.isprintable():
        text = unicodedata.normalize("NFC", _INVISIBLE.sub("", text)).translate(_QUOTES)
        text = _PRONUNCIATION.sub("", text)
    return " ".join(text.split())


def without_markup(text: str) -> str:
    if "\x1b" in text:
        text = _TERMINAL_CODE.sub("", text)
    if ">" in text:
        text = _BREAK.sub(" ", _TAG.sub("", text))
    if "]" in text:
        text = _REFERENCE_MARK.sub("", _LINK.sub(r"\1", text))
    if "*" in text or "_" in text or "`" in text:
        text = _EMPHASIS.sub(r"\2", text)
    return text
