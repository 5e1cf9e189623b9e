"""Spots text that is plainly not English. It errs towards English, since names and titles come in every language."""

import re
import unicodedata

_ENGLISH = """
    the is are were be been has have had of and to by with for from at it its that this not he she they his her their
    can does did as which who
"""
_OTHER = """
    der die das den dem des ein eine einen und ist sind wurde wurden nicht mit von im auf für hat hatte zu sich seit
    le la les un une du est sont été et en dans pour avec sur pas qui au aux ont était
    el los las una es fue son está del por con para que se y su al tiene
    il lo gli è di della nel stato stata che non sono per ha
    o os um uma foi são em da dos não com na é
    de het een werd zijn van niet op voor heeft och är ett att på av og er blev ble
    jest się nie został została na w z oraz je byl byla bir ve bu yılında dan yang adalah pada tahun
"""
_ENGLISH_WORDS, _OTHER_WORDS = frozenset(_ENGLISH.split()), frozenset(_OTHER.split())
_WORD = re.compile(r"[^\W_]+")


def is_foreign(text: str) -> bool:
    words = _WORD.findall(text)
    if any(word.lower() in _ENGLISH_WORDS for word in words):
        return False
    letters = [character for character in text if character.isalpha()]
    latin = sum(letter.isascii() or unicodedata.name(letter, "").startswith("LATIN") for letter in letters)
    if latin < len(letters) / 2:
        return True
    # A small word before a capital may be part of a name, as in "Leonardo da Vinci".
    small = [n for n, word in enumerate(words) if word in _OTHER_WORDS or (n == 0 and word.lower() in _OTHER_WORDS)]
    in_prose = [n for n in small if n + 1 == len(words) or not words[n + 1][0].isupper() or len(words[n]) > 2 < n]
    return len({words[n].lower() for n in small}) >= 2 and bool(in_prose) and " was " not in text
