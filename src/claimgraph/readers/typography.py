"""Turns typeset text into plain text: ligatures, superscripts, line breaks and titles."""

import re

# Noncharacters, so that no document holds them.
RAISE, LOWER, BREAK = "\ufdd0", "\ufdd1", "\ufdd2"

_DIGITS = "⁰¹²³⁴⁵⁶⁷⁸⁹⁻"
_LOWERED = str.maketrans(_DIGITS, "0123456789-")
_RAISED = str.maketrans("0123456789-−", _DIGITS + "⁻")
_PLAIN = str.maketrans(
    {"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl", "ﬅ": "st", "ﬆ": "st"}
    | dict.fromkeys("\xad\u200b\u2060\ufeff\ufffe\x7f", "")
    | {chr(code): "" for code in range(32) if not chr(code).isspace()}
)
_SYMBOLS = {
    0xF000 + ord(key): shown
    for key, shown in zip(
        "abcdefghiklmnpqrstuwxyzDFGLPQSWY-<=>+%£³±´¸°»¹®¥¢²",
        "αβχδεφγηικλμνπθρστυωξψζΔΦΓΛΠΘΣΩΨ−<=>+%≤≥±×÷°≈≠→∞′″",
        strict=True,
    )
}
_WINGDINGS = {base + ord(key): box for key, box in zip("þýx¨o", "☒☒☒☐☐", strict=True) for base in (0, 0xF000)}
_SUPERSCRIPT = re.compile(f"{RAISE}([^{RAISE}{LOWER}]*){LOWER}|([{_DIGITS}]+(?:,[{_DIGITS}]+)*)")
_MARKER = re.compile(r"[\[(]?(\d{1,3}|[a-z]|[ivx]+|[*†‡§¶]+)([,;–-] ?\d{1,3})*[\])]?,?|(\[[^\[\]]*\])+")
_TAKES_POWER = re.compile(r"(?<![^\W\d])([kcmdµμn]?m|ft|in|mi|yd|kg|ha|mc|[b-zA-Z])$")
_ELEMENT = re.compile(r"(?!(A|I|It|In|As|At|He|We|No|On|An|By|Of|To)\b)[A-Z][a-z]?\b|[/⁄]")
_DENOMINATOR = re.compile(r"[/⁄]\d")
_UNFINISHED = re.compile(
    r"([,&(–-]|\b(an?|the|of|in|on|at|to|by|for|from|with|and|or|but|as|than|that|is|was|are|were|has|had|about|"
    r"since|until|between|Mr\.|Mrs\.|Dr\.|St\.))$"
)
_NO_HEADING = re.compile(r"[☑☒☐]|^(Table|Figure|Fig\.) \d|^\(|: .*\d")
_JUNK_TITLE = re.compile(
    r"^(microsoft \w+ - .*|\(?(untitled|anonymous|unspecified|unknown|no title)\)?( document)?[\s\d-]*|"
    r"(new |word |powerpoint )?(document|presentation|slide|page|title|layout|print|home|index)[\s\d]*|[\W\d]*|"
    r".*\.(docx?|pdf|rtf|odt|indd|qx[dp]|tex|dvi|ps|pptx?|xlsx?|html?|txt|md|exe)|([a-z]:\\|/|\w+://).*)$",
    re.IGNORECASE,
)


def tidy(text: str) -> str:
    """One line of plain text. Superscripts, given between RAISE and LOWER, are dropped if they mark a footnote."""
    text = _SUPERSCRIPT.sub(_superscript, text.translate(_PLAIN).replace(LOWER + RAISE, ""))
    return " ".join(text.replace(RAISE, "").replace(LOWER, "").replace(BREAK, " ").split())


def tidy_lines(text: str) -> list[str]:
    """The parts of a paragraph between its BREAKs, joined again where a break falls inside a sentence."""
    parts: list[list[str]] = []
    previous = ""
    for line in map(tidy, text.split(BREAK)):
        if line and previous and runs_on(previous, line):
            parts[-1].append(line)
        elif line:
            parts.append([line])
        previous = line
    return [" ".join(part) for part in parts]


def runs_on(line: str, following: str) -> bool:
    """Whether the wording shows that a sentence goes on in the following line."""
    starts_small = following[:1].islower() or (following[:1].isdigit() and line[-1:].islower() and line.count(" ") > 2)
    return bool(_UNFINISHED.search(line[-12:])) or (starts_small and not line.endswith((".", "!", "?")))


def looks_like_heading(line: str) -> bool:
    """Whether a line that stands out by its type may be a heading."""
    is_short = len(line) <= 150 and any(map(str.isalpha, line)) and not line[0].islower()
    return is_short and (line.isupper() or not line.endswith((".", ",", ";"))) and not _NO_HEADING.search(line)


def join_lines(lines: list[str]) -> str:
    """The lines of a table cell as one."""
    text = lines[0] if lines else ""
    for line in lines[1:]:
        text += (" " if text[-1] in ".,;:!?" or line[0] == "(" or runs_on(text[-80:], line) else ", ") + line
    return text


def stated_title(text: str | None) -> str:
    """A title from a file's metadata; empty if it is one that a program made up."""
    title = tidy(text or "")
    return "" if len(title) > 300 or _JUNK_TITLE.match(title) else title


def _superscript(match: re.Match[str]) -> str:
    written = match[2].translate(_LOWERED) if match[2] else match[1]
    text = written.strip()
    before = match.string[max(0, match.start() - 8) : match.start()]
    if re.fullmatch(r"[-−]?\d{1,3}", text):
        if _DENOMINATOR.match(match.string, match.end()) and not before[-1:].isalpha():
            return " " * before[-1:].isdigit() + text
        if re.search(r"(?<![\d.,])10$", before) or _is_power(before, text):
            return "^" + text
        if re.fullmatch(r"[-−]?[23]|[-−]\d", text) and _TAKES_POWER.search(before):
            return text.translate(_RAISED)
        if before.endswith((" ", "(")) and _ELEMENT.match(match.string, match.end()):
            return text
    if _MARKER.fullmatch(text):
        return " " if written[-1:].isspace() or match.string[match.end() : match.end() + 1].isalnum() else ""
    return " " + written if text[:1].isdigit() and before[-1:].isdigit() else written


def _is_power(before: str, raised: str) -> bool:
    """A note's mark seldom stands on a lone digit or letter, or is negative. On "40" it is taken for a mark."""
    return raised[0] in "-−" or bool(
        re.search(r"(?<![\w.,:/–-])(?<!Table )(?<!Figure )(?<!Section )(?<!ter )[2-9e]$", before)
    )


def in_font(text: str, font: str) -> str:
    """The characters that a font of symbols shows in the place of others."""
    if "Rupee" in font:
        return text.replace("`", "₹")
    if "Wingdings" in font:
        return text.translate(_WINGDINGS)
    return text.translate(_SYMBOLS) if "Symbol" in font else text
