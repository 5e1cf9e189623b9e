"""What a source must have to the letter: addresses, phone numbers, flags and identifiers."""

import re
from collections.abc import Iterable, Iterator, Sequence

ADDRESS = r"""(?:https?://|www\.)(?:[^\s<>()\[\]"'`]|\([^\s()]{1,80}\))+(?<![.,;:!?*])"""
DOI = r"""\b10\.\d{4,9}/[^\s"<>\]]+(?<![.,;:)])"""
FILE_NAME = r"\.(?i:pdf|docx?|txt|md|html?|csv|tsv|jsonl?|xlsx?|pptx?|odt|rtf|eml|epub)\b"

_WEB = (
    rf"{ADDRESS}|{DOI}|(?<![\w.+-])[\w.+-]{{1,64}}@[\w-]+(?:\.[\w-]+)+"
    r"|(?<![\w.@/-])(?:[a-z\d-]{2,63}\.){1,4}(?:com|org|net|gov|edu|io|co\.uk)\b(?:/[\w./-]*\w)?"
)
# An amount has no 0 or + in front, and its groups are all of three digits.
_PHONE = (
    r"(?<![\w.,/+-])(?=(?:[ ().+-]{0,2}\d){9})(?!\d\d[./-]\d\d[./-]\d{4}\b|0\.\d)"
    r"(?:(?:\+|\(?0)\d(?:[ ().-]{0,2}\d){7,13}|(?:1[ .-])?\(?\d{3}\)?[ .-]\d{3}[ .-]\d{4})(?!\d)"
)
_FLAG = r"(?<![^\s\"'`(\[])--[a-z][a-z\d]*(?:-[a-z\d]+)*"
_JOINED = r"(?:[A-Za-z][A-Za-z\d]*(?:_[A-Za-z\d]+)+|[a-z]{2,}(?:[A-Z][a-z]{2,})+)"
_IN_PROSE = re.compile(
    rf"{_WEB}|{_PHONE}|{_FLAG}|\b{_JOINED}\b|\b[A-Za-z]\w*(?=\(\))|(?<![^\s\"'(])~?(?:/[a-z.][\w.-]*\w){{2,}}"
)
_PHONE_NUMBER = re.compile(_PHONE)
_DIGITS = re.compile(r"\+?\d(?:[ ().-]{0,2}\d){8,}")
_IN_CODE = re.compile(rf"{ADDRESS}|{_FLAG}|\b{_JOINED}(?=\()")
_DEFINED = re.compile(r"\b(?:def|function|func|fn|class|const|let|var) (\w+)")
_CODE_SPAN = re.compile(r"`([^`\n]{1,200})`")
_CODE_WORD = re.compile(r"(?<![\w<{$-])-{0,2}[A-Za-z_][\w-]*")
_QUOTED = re.compile(r"\"[^\"]*\"|'[^']*'")
_PHONE_DIGITS = 9


def literals(text: str, code: Sequence[str] = ()) -> list[tuple[int, int]]:
    """Their spans. `code` has the words that were set as code, which need not look like it."""
    spans = [match.span() for match in _IN_PROSE.finditer(text)]
    for word in code:
        match = whole_word(word).search(text)
        if match and not any(start < match.end() and match.start() < end for start, end in spans):
            spans.append(match.span())
    return sorted(spans)


def code_words(markdown: str) -> tuple[str, ...]:
    """The names between backticks. A quoted value and a <placeholder> are the writer's own."""
    spans = (_QUOTED.sub("", span) for span in _CODE_SPAN.findall(markdown))
    return tuple(dict.fromkeys(word for span in spans for word in _CODE_WORD.findall(span)))


def code_literals(block: str) -> Iterator[tuple[int, int]]:
    """A block's addresses, long flags, and calls of names of several words that it does not define itself."""
    defined = set(_DEFINED.findall(block))
    return (match.span() for match in _IN_CODE.finditer(block) if match[0] not in defined)


def is_in(literal: str, sources: Iterable[str]) -> bool:
    """An address may differ in its scheme and "www.", and a phone number in its spacing, or by a country code."""
    if not _PHONE_NUMBER.fullmatch(literal):
        return any(map(_pattern(literal).search, sources))
    ours = re.sub(r"\(0\)|[^\d+]", "", literal)
    theirs = (re.sub(r"\(0\)|[^\d+]", "", own) for source in sources for own in _DIGITS.findall(source))
    return any(ours == own if ours[0] == own[0] == "+" else ours[-_PHONE_DIGITS:] in own for own in theirs)


def with_phone_numbers_of(claim: str, text: str) -> str:
    """The text with each phone number that the claim also gives spelled as the claim spells it."""
    for number in _PHONE_NUMBER.findall(claim):
        for theirs in _PHONE_NUMBER.findall(text):
            text = text.replace(theirs, number) if is_in(number, [theirs]) else text
    return text


def _pattern(literal: str) -> re.Pattern[str]:
    if re.fullmatch(_WEB, literal):
        address = re.escape(bare_address(literal))
        return re.compile(rf"(?<![\w-]){address}{'(?!/[^ .,;)])' * ('/' in address)}(?![\w-]|\.\w)", re.IGNORECASE)
    return whole_word(literal)


def bare_address(address: str) -> str:
    return re.sub(r"^(?:https?://)?(?:www\.|(?:dx\.)?doi\.org/)?|/?(?:#.*)?$", "", address, flags=re.IGNORECASE)


def whole_word(word: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![\w-]){re.escape(word)}(?![\w-])")
