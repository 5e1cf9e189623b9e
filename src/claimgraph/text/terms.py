"""Search terms: the folded stems that the index holds. Changing them changes the index format."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache

from tantivy import Filter, TextAnalyzer, TextAnalyzerBuilder, Tokenizer

from claimgraph.text.normalise import without_markup

_STOP_WORDS = """
    a also am an and are as at be been being but by did do does for from had has have he her hers him his how i if in
    into is it its no not of on only or s she so such t than that the their them then there these they this those to
    was we were what when where which while who whom whose why with
"""
STOP_WORDS = frozenset(_STOP_WORDS.split())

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
    return list(_remembered(text) if len(text) <= _LONGEST_REMEMBERED else _analysed(text))


def _analysed(text: str) -> list[str]:
    return ANALYZER.analyze(searchable(text))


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
