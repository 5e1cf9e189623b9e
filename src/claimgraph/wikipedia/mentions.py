"""What a claim may be about, from its words alone: the mentions of Hanselowski et al. (2018).

Rules stand in for their constituency parser. Each token gets a letter, and a noun phrase is a pattern of letters:

    N  capitalised      w  other word        a  article          l  may link two names
    9  number           v  verb or adverb    f  function word    s  a verb or a plural, as in "Honey bees"
"""

import re
from collections.abc import Iterator

from claimgraph.text.normalise import plain
from claimgraph.text.subject import subject_span
from claimgraph.text.terms import STOP_WORDS
from claimgraph.text.verbs import FINITE, PREPOSITION

_Span = tuple[int, int]

_TOKEN = re.compile(
    r"(?:[A-Z]\.)+(?![^\W_])|\b(?:Mrs?|Ms|Dr|St|Mt|Jr|Sr|Inc|Co|Ltd|Bros|Vol|No|vs?)\."
    r"|[^\W_]+(?:(?:[.&/–-]|'(?!s\b)|(?<=\d),(?=\d))[^\W_]+)*[+#]*|'s\b|\S"
)
_LINKS = "of in on at by for from to with and or de del der di du da la le van von v. vs. 's ' & : , ! ? - –"
_FUNCTION_WORDS = """
    against although among any around because both each either every least less many more most much neither nobody none
    nor nothing once one other out own several some someone something though through up us very within without yet you
"""
_LETTERS = {
    **dict.fromkeys([*STOP_WORDS, *PREPOSITION.split("|"), *_FUNCTION_WORDS.split()], "f"),
    **dict.fromkeys(_LINKS.split(), "l"),
    **dict.fromkeys(("the", "a", "an"), "a"),
    "(": "(",
    ")": ")",
}
_VERB = re.compile(rf"{FINITE}|born|known|written|been|being|never|always|only|also|[a-z]{{3,}}(?<!mi)ly")
_PRESENT = re.compile(r"[a-z]+[^isu]s")

_RUN = re.compile(r"9*N[N9]*")
_NAME_WORDS = re.compile("[N9]+")
_NAME = re.compile(r"9*N[N9]*(?:[la]{1,2}[N9]+)*(?:\([^()]+\))?")
_NOUNS = re.compile(r"[N9ws]*[ws][N9ws]*")
_NOUNS_OF_NOUNS = re.compile(r"(?<![N9ws])(?=([N9ws]+la?[N9ws]+))")
_VERB_LETTER = re.compile("[vs]")
_LONGEST_NAME = 8
_LONGEST_NOUNS = 4


def claim_mentions(claim: str) -> list[str]:
    """The words before the verb, the noun phrases and the whole claim. The likeliest to name its page come first."""
    text = plain(claim)
    tokens = list(_TOKEN.finditer(text))
    letters = _letters([token[0] for token in tokens])
    names = [match.span() for match in _NAME.finditer(letters)]
    nouns = [match.span() for match in _NOUNS.finditer(letters)]
    subject_start = 0 if text.startswith("There ") else subject_span(text)[0]
    opening = sum(token.start() < subject_start for token in tokens)
    spans = [
        _before_verb(letters, opening),
        *names,
        *(match.span() for match in _RUN.finditer(letters)),
        (0, len(letters.rstrip("."))),
        *nouns,
        _before_verb(letters, 0),
        *((start - 1, end) for start, end in names if letters[:start].endswith("a")),
        *(span for name in names for span in _inner_names(letters, *name)),
        *(match.span(1) for match in _NOUNS_OF_NOUNS.finditer(letters)),
        *(span for phrase in [*nouns, *names] for span in _inner_nouns(letters, *phrase)),
    ]
    telling = [(start, end) for start, end in spans if start < end and _is_telling(letters, start, end)]
    mentions = dict.fromkeys(text[tokens[start].start() : tokens[end - 1].end()] for start, end in telling)
    return [mention for mention in mentions if mention[0].lower() + mention[1:] not in STOP_WORDS]


def _letters(words: list[str]) -> str:
    letters = ""
    for word in words:
        letters += _letter(word, letters)
    return letters


def _letter(word: str, before: str) -> str:
    # A capital that opens the claim proves nothing.
    if known := _LETTERS.get(word if before or word[1:].isupper() else word.lower()):
        return "v" if _VERB.fullmatch(word) else known
    if not word[0].isalnum():
        return "."
    if word[0].isdigit():
        return "9"
    if not word.islower():
        return "N"
    if _VERB.fullmatch(word):
        return "v"
    follows_subject = before.endswith(("N", "9", ")")) and not _VERB_LETTER.search(before)
    return "s" if follows_subject and _PRESENT.fullmatch(word) else "w"


def _before_verb(letters: str, start: int) -> _Span:
    verb = _VERB_LETTER.search(letters, start + 1)
    return start, verb.start() if verb else start


def _is_telling(letters: str, start: int, end: int) -> bool:
    """A number alone counts only as the subject, as in "1984 is a novel"."""
    return bool(set(letters[start:end]) & set("Nw" if start else "Nw9"))


def _inner_names(letters: str, start: int, end: int) -> Iterator[_Span]:
    """The name "Mary of Teck in London" holds "Mary of Teck" and "Teck in London"."""
    unbracketed = letters[:start] + letters[start:end].partition("(")[0]
    runs = [match.span() for match in _NAME_WORDS.finditer(unbracketed, start)]
    for index, (first, _) in enumerate(runs):
        for _, last in reversed(runs[index : index + _LONGEST_NAME]):
            yield first, last
            if letters[:first].endswith("a"):
                yield first - 1, last


def _inner_nouns(letters: str, start: int, end: int) -> Iterator[_Span]:
    for length in range(_LONGEST_NOUNS, 0, -1):
        for first in range(start, end - length + 1):
            part = letters[first : first + length]
            if part != "N" and set(part) <= set("N9ws"):
                yield first, first + length
