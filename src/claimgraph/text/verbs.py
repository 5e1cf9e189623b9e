"""As much of English verbs as rewording a claim takes."""

import re

AUXILIARY = "is|are|was|were|has|have|had|does|do|did|can|could|will|would|may|might|must|shall|should"
PREPOSITION = "in|on|at|by|of|to|for|from|with|as|into|near|after|before|during|since|until|between|under|over|about"

_PAST = """
    be:was become:became begin:began break:broke bring:brought build:built buy:bought catch:caught choose:chose
    come:came cost:cost cut:cut do:did draw:drew drive:drove eat:ate fall:fell fight:fought find:found fly:flew get:got
    give:gave go:went grow:grew have:had hit:hit hold:held keep:kept know:knew lead:led leave:left lose:lost make:made
    mean:meant meet:met pay:paid put:put rise:rose run:ran say:said see:saw sell:sold send:sent set:set shoot:shot
    shut:shut sing:sang sink:sank sit:sat speak:spoke spend:spent stand:stood strike:struck take:took teach:taught
    tell:told think:thought wear:wore win:won write:wrote
"""
_PAST_OF = dict(pair.split(":") for pair in _PAST.split())
_PARTICIPLES = "born|known|written|given|taken|chosen|drawn|grown|seen|shown|broken|driven|spoken"
_PAST_FORM = rf"(?:[a-z]{{2,}}(?<!e)ed|agreed|freed|{'|'.join(_PAST_OF.values())})"
_PRESENT = """
    employs holds makes runs owns offers serves sells costs contains includes provides produces uses lives lies stands
    says means takes needs requires remains opens closes works helps allows gives covers weighs measures operates
    supports shows causes reduces increases flows houses features
"""
_MORE_VERBS = """
    accept affect apply belong charge die end exist export happen join like move need occur permit play prevent
    publish receive release retire return ship start stop treat visit
"""
_BARE = frozenset([*_PAST_OF, *_MORE_VERBS.split(), *(verb.removesuffix("s") for verb in _PRESENT.split())])
FINITE = rf"(?:(?:{AUXILIARY})(?:n't)?|cannot|won't|{_PAST_FORM}|{'|'.join(_PRESENT.split())})"

_FINITE_INSIDE = re.compile(rf"(?<=\w )(?<!\bto )(?<!\bthe )(?<!\ba ){FINITE}(?![\w-])|\w'(?:re|ll|ve|m)\b|\b[Ii]t's")
_OPENS_WITH_VERB = re.compile(rf"(?:{FINITE}|{_PARTICIPLES})(?![\w-])")
_INSTRUCTION = re.compile(
    rf"(?:[A-Z][a-z]+ly [a-z]+|(?!(?i:{PREPOSITION}|while|when|if|although|despite|once|because|all|today|later|then) )"
    r"[A-Z][a-z]+(?<!ing)) (?:the|an?|your|it|them|off|up|out)\b"
)
_SHORT_SYLLABLE = re.compile(r"^[^aeiou]+[aeiou][bdgmnprt]$|(?:ccur|efer|mmit|dmit)$")


def has_verb(text: str) -> bool:
    """Whether a finite verb follows some word. Most verbs in the plural present are missed."""
    return bool(_FINITE_INSIDE.search(text))


def opens_with_verb(text: str) -> bool:
    return bool(_OPENS_WITH_VERB.match(text[:1].lower() + text[1:]))


def is_bare_verb(word: str) -> bool:
    """Only common verbs are known."""
    return word in _BARE


def is_instruction(text: str) -> bool:
    """Whether it opens as "Heat the oil" does."""
    return bool(_INSTRUCTION.match(text)) and not opens_with_verb(text)


def past_tense(verb: str) -> str:
    if verb in _PAST_OF:
        return _PAST_OF[verb]
    if _SHORT_SYLLABLE.search(verb):
        return f"{verb}{verb[-1]}ed"
    return re.sub(r"(?<=[^aeiou])y$", "i", verb).removesuffix("e") + "ed"


def third_person(verb: str) -> str:
    if verb == "have":
        return "has"
    return re.sub(r"(?<=[^aeiou])y$", "ie", verb) + ("es" if re.search(r"(?:[sxzo]|[cs]h)$", verb) else "s")
