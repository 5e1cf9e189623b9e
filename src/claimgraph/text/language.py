"""Spots text that is plainly not English. It errs towards English, since names and titles come in every language."""

import re
import unicodedata
from itertools import pairwise

_ENGLISH = """
    the is are was were be been has have had of and to by with for from at it its that this not he she they
    his her their can does did as which who
"""
_OTHER = """
    der das den dem des ein eine einen und ist sind wurde wurden nicht mit von im auf für hat hatte zu sich seit
    le la les un une du est sont été et en dans pour avec sur pas qui au aux ont était
    el los las una es fue está del por con que se su al tiene
    il lo gli è di della nel stato stata che non sono ha
    o os um uma foi são em da dos não com na é
    de het een werd zijn van niet op voor uit heeft och är ett att på av og er blev ble
    jest się nie został została na w z oraz je byl byla bir ve bu yılında dan yang adalah pada tahun
"""
_ENGLISH_WORDS, _OTHER_WORDS = frozenset(_ENGLISH.split()), frozenset(_OTHER.split())
_IN_NAMES = frozenset(
    ("al", "da", "de", "del", "della", "den", "der", "des", "di", "dos", "du", "el", "la", "le", "van", "von", "y")
)
_WORD = re.compile(r"[^\W_]+")


def is_foreign(text: str) -> bool:
    words = _WORD.findall(text)
    english = sum(word.lower() in _ENGLISH_WORDS for word in words)
    letters = [character for character in text if character.isalpha()]
    latin = sum(letter.isascii() or unicodedata.name(letter, "").startswith("LATIN") for letter in letters)
    if latin < len(letters) / 2 and not english:
        return True
    small = {word for word, after in pairwise(words) if not (word in _IN_NAMES and after[0].isupper())}
    if len(words) > 1 and (words[1].islower() or words[0] in ("Der", "Das")):
        small.add(words[0].lower())
    signs = len(small & _OTHER_WORDS) + (words[:1] == ["Die"])
    has_accents = any(not letter.isascii() for letter in letters)
    return signs > 2 * english and signs + has_accents >= 2
