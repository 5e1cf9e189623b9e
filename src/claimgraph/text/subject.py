"""What a sentence is about, found without a parser."""

import re
from functools import lru_cache

from claimgraph.text.terms import terms_of

_AUXILIARIES = """
    is are was were has have had does do did can could will would may might must shall should cannot
    isn't aren't wasn't weren't hasn't haven't hadn't doesn't don't didn't can't won't
"""
_IRREGULAR_VERBS = """
    ate became began bought broke brought built came caught chose cost cut drew drove fell flew fought found gave got
    grew held hit kept knew lay led left lost made meant met paid put ran rose said sang sank sat saw sent set shot shut
    sold spent spoke stood struck taught thought told took went won wore wrote
"""
_LINKS = """
    about after against also although among and as at because before between but by during for from if in into never
    no not now of on once only or over since still than that then though through thus to under until when
    where which while who whose with without
"""
_ENDS_SUBJECT = frozenset((_AUXILIARIES + _IRREGULAR_VERBS + _LINKS).split())
_ARTICLES = frozenset(("the", "a", "an"))
_PRONOUNS = frozenset(("it", "its", "he", "his", "she", "her", "they", "their", "this", "these", "those", "both"))
_LONGEST_SUBJECT = 8

_TOKEN = re.compile(r"[^\W_]+(?:['’.&-][^\W_]+)*|[,;:(]")
_OF_NAME = re.compile(r"of (?:the )?[A-Z]|(?<=of )the [A-Z]")
_INNER_NAME = re.compile(r"(?<= )[A-Z][\w'-]+(?: [A-Z][\w'-]*)*")
_ROW = re.compile(r"[^:;]{1,200}: ([^:;]{1,200}); [^:;]{1,200}: ")
_ENDS_IN_S = re.compile(r"[^'’isu]s$")
_OPENING_PHRASE = re.compile(
    r"(?:Born|[A-Z][a-z]+ed) (?:in|on|at|by|as)\b.{0,80}?[,\d] (?=(?:he|she|it|they) )"
    r"|There (?:is|are|was|were) (?:only |no )?"
    r"|(?:In|On|At|By|After|Before|During|Since|From|For|With|As|When|While|Although|However|Today|Later|Then"
    r"|[A-Z][a-z]+ed(?= (?:in|on|at|by|as) )|Born|According|Following|Despite|Under|Until|Between)"
    r"\b[^,]{0,80},(?: \d{4},)? "
    r"|(?:In|By|Since|From|Until|After|Before) (?:\w+ )?\d{4} "
)
_BARE_OPENING = re.compile(
    r"(?:At|In|On|By|For|During|After|Before|Since|Until|Under)(?: [\w'-]+){1,4}?"
    r"(?<! of)(?<! in)(?<! at)(?<! on)(?<! to)(?<! is)(?<! was) (?=(?:the|it|he|she|they) )"
)


def subject(sentence: str) -> tuple[str, ...]:
    """The words of the first noun phrase, without its article: "In 1902 the Venn mill opened" gives Venn, mill."""
    return _subject_and_verb(sentence)[0]


def subject_span(sentence: str) -> tuple[int, int]:
    """Where the subject stands, with its article."""
    opening = _OPENING_PHRASE.match(sentence)
    bare = None if opening else _BARE_OPENING.match(sentence)
    start = end = lead.end() if (lead := opening or bare) else 0
    for word in subject(sentence[start:] if bare else sentence):
        end = re.compile(rf"\b{re.escape(word)}|$").search(sentence, end).end()  # type: ignore[union-attr]
    return start, end


def subject_terms(sentence: str) -> set[str]:
    return terms_of(subject(sentence))


def verb(sentence: str) -> str:
    """The word after the subject."""
    return _subject_and_verb(sentence)[1]


def row_key(text: str) -> str:
    """The first cell of a table's row, as in "Population. Town: Venn; 2022: 410"; empty for prose."""
    row = _ROW.match(text) if "; " in text and text[-1] != "." else None
    return row[1] if row else ""


@lru_cache(maxsize=16_384)
def _subject_and_verb(sentence: str) -> tuple[tuple[str, ...], str]:
    if key := row_key(sentence):
        return tuple(key.split()[:_LONGEST_SUBJECT]), ""
    opening = _OPENING_PHRASE.match(sentence)
    words: list[str] = []
    for match in _TOKEN.finditer(sentence, opening.end() if opening else 0):
        token = match[0]
        if not words and (token.lower() in _ARTICLES or not token[0].isalnum()):
            continue
        ends = words and (not token[0].isalnum() or _ends_subject(token, words[-1]))
        if len(words) == _LONGEST_SUBJECT or (ends and not _OF_NAME.match(sentence, match.start())):
            return tuple(words), token
        words.append(token)
    return tuple(words), ""


def _ends_subject(word: str, previous: str) -> bool:
    """Errs towards a short subject: "mills" may be a verb, and so may any word after it."""
    if word[0].isdigit():
        return previous.islower()
    if not word.islower():
        return False
    inflected = word.endswith(("ed", "ly")) or _ENDS_IN_S.search(word) or _ENDS_IN_S.search(previous)
    return word in _ENDS_SUBJECT or word in _ARTICLES or bool(inflected)


@lru_cache(maxsize=4096)
def refers_back(sentence: str) -> bool:
    """Whether the subject is a pronoun, so that the sentence cannot be read alone."""
    words = subject(sentence)
    return bool(words) and re.split("['’]", words[0].lower())[0] in _PRONOUNS and not words[0].isupper()


def proper_names(sentence: str) -> list[str]:
    """The words of the subject that are names. A capital that only opens the sentence proves nothing."""
    capitalised = [word for word in subject(sentence) if word[0].isupper()]
    return [] if len(capitalised) == 1 and sentence.startswith(capitalised[0]) else capitalised


def inner_names(sentence: str) -> list[str]:
    """The runs of capitalised words after the first word."""
    return _INNER_NAME.findall(sentence)
