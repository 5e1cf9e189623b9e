"""Search terms: folded stems, in the language that is being read.

The index holds the English ones, whatever its text, so changing those changes the index format.
"""

import re
import unicodedata
from collections.abc import Iterable
from functools import cache, lru_cache

from tantivy import Filter, TextAnalyzer, TextAnalyzerBuilder, Tokenizer

from claimgraph.text.language import ENGLISH, current
from claimgraph.text.normalise import without_markup

_STOP_WORDS = """
    a also am an and are as at be been being but by did do does for from had has have he her hers him his how i if in
    into is it its no not of on only or s she so such t than that the their them then there these they this those to
    was we were what when where which while who whom whose why with
"""
STOP_WORDS = frozenset(_STOP_WORDS.split())

UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff"
"""The letters of Thai, Japanese and Chinese, for a class of a pattern."""

_STEMMERS = {"ar": "arabic", "el": "greek", "tr": "turkish"}
_WITH_STOP_WORDS = {"de": "german", "es": "spanish", "fr": "french", "it": "italian", "nl": "dutch"}
_WITH_STOP_WORDS |= {"pt": "portuguese", "ru": "russian", "sv": "swedish"}
_MORE_STOP_WORDS = {
    "ar": "في من على إلى عن أن إن التي الذي هذا هذه ذلك مع كان كانت هو هي لا ما قد أو و",
    "hi": "का की के को में से पर है हैं था थी थे और या एक यह वह ने भी ही लिए कि जो गया गई किया",
}
# Where there is no stemmer, a word's first letters stand for it.
_FIRST_LETTERS = {"hi": 4, "mr": 4, "ko": 2}
_RUN = re.compile(f"[{UNSPACED}]+")
_LONGEST_REMEMBERED = 600
_THOUSANDS = re.compile(r",(?<=\d,)(?=\d{3}(?!\d))")
_BRACKETED = re.compile(r"\([^()]*\)")
_IN_WORD = re.compile("[\xad\u200b\u2060\ud800-\udfff]")


def _analyzer(*, stop_words: bool) -> TextAnalyzer:
    builder = TextAnalyzerBuilder(Tokenizer.simple()).filter(Filter.remove_long(64)).filter(Filter.lowercase())
    if not stop_words:
        builder = builder.filter(Filter.custom_stopword(sorted(STOP_WORDS)))
    return builder.filter(Filter.ascii_fold()).filter(Filter.stemmer("english")).build()


ANALYZER = _analyzer(stop_words=False)
_TITLE_ANALYZER = _analyzer(stop_words=True)


def searchable(text: str) -> str:
    """Text ready for the analyser: composed, without markup, and with 4,960 written as 4960."""
    if not text.isascii():
        text = unicodedata.normalize("NFKC", _IN_WORD.sub("", text))
    return _THOUSANDS.sub("", without_markup(text))


def terms(text: str) -> list[str]:
    """The stems of the text's words, in order, without stop words."""
    return list((_remembered if len(text) <= _LONGEST_REMEMBERED else _analysed)(text, current()))


def _analysed(text: str, language: str) -> list[str]:
    if language == ENGLISH:
        return ANALYZER.analyze(searchable(text))
    words = _analyzer_of(language).analyze(in_pairs(searchable(text)))
    if language in _STEMMERS or language in _WITH_STOP_WORDS:
        return words
    return [word if word.isdecimal() else word[: _FIRST_LETTERS.get(language, 6)] for word in words]


def in_pairs(text: str) -> str:
    """In a script without spaces, each two neighbouring letters are a word."""

    def pairs(run: re.Match[str]) -> str:
        letters = "".join(own for own in run[0] if unicodedata.category(own)[0] == "L")
        return f" {' '.join(letters[n : n + 2] for n in range(max(1, len(letters) - 1)))} "

    return _RUN.sub(pairs, text)


@cache
def _analyzer_of(language: str) -> TextAnalyzer:
    builder = TextAnalyzerBuilder(Tokenizer.regex(r"[\p{L}\p{M}\p{N}]+")).filter(Filter.lowercase())
    if name := _WITH_STOP_WORDS.get(language):
        builder = builder.filter(Filter.stopword(name))
    builder = builder.filter(Filter.custom_stopword(_MORE_STOP_WORDS.get(language, "").split()))
    if name := name or _STEMMERS.get(language):
        builder = builder.filter(Filter.stemmer(name))
    return builder.filter(Filter.ascii_fold()).build()


def word_count(text: str) -> int:
    return text.count(" ") + 1 + (0 if text.isascii() else sum(map(len, _RUN.findall(text))) // 2)


_remembered = lru_cache(maxsize=16_384)(_analysed)


def terms_of(texts: Iterable[str]) -> set[str]:
    return {term for text in texts for term in terms(text)}


def title_stems(text: str) -> list[str]:
    """Stems as titles are compared (Hanselowski et al. 2018): stop words count, and "U.S." is "US"."""
    return _TITLE_ANALYZER.analyze(searchable(text).replace(".", ""))


def bare_title(title: str) -> str:
    """The title without a bracketed part such as "(film)"."""
    return _BRACKETED.sub("", title).strip() if "(" in title else title


def title_key(stems: list[str]) -> str:
    """What a title is looked up by: its stems, in no order."""
    return " ".join(sorted(set(stems)))
