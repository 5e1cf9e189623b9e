"""Takes off what surrounds a statement: markup, links to the last sentence, and talk of the context."""

import re

from claimgraph.text.normalise import plain

_GIVEN = r"(?:given|provided|above|supplied|retrieved|available|attached|structured|JSON)"
_MATERIAL = r"(?:passages?|contexts?|documents?|sources?|texts?|articles?|excerpts?|snippets?|search results?)"
_NUMBERS = r"#?\d{1,2}(?:(?:,|,? and| &) (?:[a-z]+ )?\d{1,2})*"
# "The data" and "the information" are the context only where a word says that they were handed over.
CONTEXT = (
    rf"(?:(?:the|this|these|your|both|all(?: of)?(?: the)?) (?:(?:{_GIVEN}|first|second|third|three|two) )*{_MATERIAL}"
    rf"|the (?:{_GIVEN} )+(?:data|information)|the (?:data|information)(?= (?:you )?{_GIVEN}| in the )"
    rf"|{_MATERIAL} {_NUMBERS})(?: (?:you(?:'ve)? )?{_GIVEN})?"
    rf"(?: in (?:the )?(?:{_GIVEN} )?(?:{_MATERIAL}|JSON format))?"
)
_SAYS = (
    r"(?:(?:also|further|both|all|[a-z]+ly) )*"
    r"(?:states?|says?|mentions?|notes?|suggests?|explains?|indicates?|reports?|shows?|adds?|highlights?|confirms?)"
)
_LINKS = (
    "however|additionally|in addition|also|furthermore|moreover|overall|therefore|thus|finally|lastly|first(?:ly)?|next"
    "|second(?:ly)?|third(?:ly)?|in (?:summary|conclusion|short|fact|general)|to (?:summari[sz]e|sum up)|meanwhile"
    "|on the other hand|for (?:example|instance)|similarly|nevertheless|nonetheless|unfortunately|notably|indeed|so"
    "|sure|certainly|of course|okay|well|actually|interestingly|specifically|alternatively|that said"
    "|in my (?:opinion|view)"
)
_OPENINGS = re.compile(
    r"(?:[-*+•◦▪‣●■·–—>] ?(?!\d)|\(?(?:(?:\d{1,2}|(?-i:[a-z]))[.)]|[a-z]\)) "
    rf"|(?:{_LINKS}), |(?:and|but) "
    r"|(?:note|answer|summary|conclusion|tip|tl;dr|step \d+|in short|the answer(?: to [\w ]{1,30})? is): "
    rf"|(?:according to|based on|as (?:stated|mentioned|noted|described) in|from|in|per) {CONTEXT}(?:, |(?=:))"
    rf"|(?:according to|based on) {CONTEXT} (?!of |by |in |from )"
    rf"|{CONTEXT}(?: {_SAYS}(?: that|:)|:) "
    r"|(?:please )?note that |it(?: is|'s) (?:also )?(?:important to note|worth (?:noting|mentioning)) that "
    r"|it (?:appears|seems|can be (?:concluded|inferred|said)|should be noted) that "
    r"|(?:I|we) (?:think|believe|can (?:conclude|confirm|see|say|gather|infer)|conclude|have no doubt) (?:that )?"
    r"|the answer is that )+",
    re.IGNORECASE,
)
_ASIDES = re.compile(
    rf" ?[(\[](?:see |from |source: |according to |as (?:stated|mentioned) in )?(?:{CONTEXT}|step ?\d+)[)\]]"
    r"| ?[(\[](?:see )?(?:pages?|pp?\.) ?\d+(?:[-–]\d+)?[)\]]"
    rf"|(?<! is)(?<! are),? (?:according to|based on|as (?:stated|mentioned|noted|described) in) "
    rf"{CONTEXT}(?:,|(?=[.:;]|$))",
    re.IGNORECASE,
)
_NUMBERED = re.compile(rf"\b(?:passage|context|excerpt|snippet)(s?) {_NUMBERS}\b(?![.,]\d)", re.I)
_BRACKETED = re.compile(r"^\(([^()]{8,})\)\.?$")
_STRAY_EMPHASIS = re.compile(r"^[*_]{2,3}|\*{2,3}")


def unframed(sentence: str) -> str:
    text = _ASIDES.sub("", _STRAY_EMPHASIS.sub("", plain(sentence))).strip()
    text = _BRACKETED.sub(r"\1", text)
    if opening := _OPENINGS.match(text):
        text = capitalised(text[opening.end() :])
    # A passage's number is no figure that a source could have.
    return _NUMBERED.sub(lambda match: f"{'the' if match.start() else 'The'} passage{match[1]}", text)


def capitalised(text: str) -> str:
    """A name such as iPhone keeps its case."""
    return text[:1].upper() + text[1:] if text.partition(" ")[0].islower() else text


def uncapitalised(text: str) -> str:
    """For words that move inside a sentence. Only a word that is surely no name loses its capital."""
    is_common = re.match(
        r"(?:The|An?|It|Its|He|She|They|You|Your|For|Only|Within|In|On|At|By|About|Around|Because|Over|Nearly|To)\b",
        text,
    )
    return text[0].lower() + text[1:] if is_common else text
