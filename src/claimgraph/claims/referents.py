"""Puts back whom "it", "she" and "the mill" stand for."""

import re
from collections import deque
from typing import NamedTuple

from claimgraph.claims.framing import capitalised, uncapitalised
from claimgraph.text.subject import refers_back, subject_span
from claimgraph.text.verbs import is_instruction

_REACH = 4
_KINDS = {"it": "thing", "its": "thing", "he": "he", "his": "he", "she": "she", "her": "she"}
_KINDS |= {"they": "many", "their": "many"}
_PERSON = frozenset({"he", "she"})
_ROLES = {
    "he": re.compile(r"\b(?:father|brother|son|husband|uncle|king|boy|man)$|^(?:Mr|Sir)\b"),
    "she": re.compile(r"\b(?:mother|sister|daughter|wife|widow|aunt|queen|girl|woman)$|^(?:Mr?s|Dame)\b"),
}
_PRONOUN = re.compile(r"(it|he|she|they)(?:'(s|re))?(?![\w'-])|(its|his|her|their)\b", re.IGNORECASE)
_EMPTY_IT = re.compile(
    r"it(?:'s| (?:is|was|(?:can|may|might|would|will|should) (?:also )?be)) (?:(?:also|not|very|\w+ly) )*"
    r"(?:\w+(?:ant|ent|ble|al|ary|ful|ear|ly)|best|better|easy|hard|difficult"
    r"|true|safe|wise|a good idea|recommended|advised)"
    r" (?:to|that|for|whether|if|how|why)\b|it (?:is|was|has been) (?:\w+ ){1,2}that\b"
    r"|it (?:takes|took|seems|appears|depends|rain\w*|snow\w*|turn\w+ out)\b",
    re.IGNORECASE,
)
_NO_REFERENT = re.compile(
    r"(?:there|here|you|your|we|our|i|my|one|some|several|many|most|all|no|another|others?|what|this|that|if|when|while"
    r"|to|at|in|on|by|for|from|with|during|after|before|since|until|under)\b",
    re.IGNORECASE,
)
_NAME = re.compile(r"(?:[A-Z][\w'.-]*)(?: (?:[A-Z][\w'.-]*|van|von|de|da|bin|al))*$")
# West Virginia is not Virginia.
_OTHER_PLACE = (
    r"(?:North|South|East|West)(?:ern)?|New|Old|Upper|Lower|Great(?:er)?|Little|Central|Inner|Latin|British|French"
    r"|Equatorial|Lake|Fort|Port|Mount|Saint|St\.?"
)
_OBJECT_NAME = re.compile(r"(?<=[a-z,] )(?<!\b[Tt]he )(?<!\b(?:in|at|of|on|to) )[A-Z][a-z'-]+(?: [A-Z][a-z'-]+)+\b")


class _Referent(NamedTuple):
    """An empty `phrase` stands for one of two people, and keeps a pronoun from going to either."""

    phrase: str
    kinds: frozenset[str]


class Referents:
    """The subjects of the last few sentences. A pronoun that none of them fits is left as it is."""

    def __init__(self) -> None:
        self._recent: deque[_Referent] = deque(maxlen=_REACH)

    @property
    def topic(self) -> str:
        return next((known.phrase for known in reversed(self._recent) if known.phrase), "")

    def meant(self, pronoun: str) -> str:
        """The last person that it fits, and for "it" and "they" the topic; empty if there is none."""
        if pronoun.lower() not in _PERSON:
            return self.topic
        return next((known.phrase for known in reversed(self._recent) if pronoun.lower() in known.kinds), "")

    def name(self, phrase: str) -> None:
        """Take a noun phrase, such as a heading, for what the next sentences are about."""
        known = (known for known in self._recent if known.phrase == phrase and len(known.kinds & _PERSON) == 1)
        self._add(next(known, _Referent(phrase, _kinds(phrase))))

    def resolve(self, sentence: str) -> str:
        """The sentence with its subject spelled out, which later ones may then refer to."""
        start, end = subject_span(sentence)
        phrase = sentence[start:end]
        if pronoun := _PRONOUN.match(phrase):
            if _EMPTY_IT.match(sentence, start):
                return sentence
            resolved = self._replaced(sentence, start, pronoun)
            self._add_relative(resolved[start : end + len(resolved) - len(sentence)])
            return resolved
        is_bare = not phrase or end == len(sentence.rstrip(".!")) or is_instruction(sentence)
        if is_bare or _NO_REFERENT.match(phrase) or refers_back(sentence):
            return sentence
        if fuller := self._fuller(phrase):
            sentence, phrase = _spliced(sentence, start, end, fuller), fuller
        others = _OBJECT_NAME.findall(sentence, end)[:1]
        for name in others:
            self._add(_Referent(name, _PERSON))
        self.name(re.sub(r"^An? ", "The ", capitalised(re.sub(r"'s(?: [a-z].*|$)", "", phrase))))
        if others and self._recent[-1].kinds >= _PERSON:
            self._add(_Referent("", _PERSON))
        if "'s " in phrase:
            self._add_relative(phrase)
        return sentence

    def _add_relative(self, phrase: str) -> None:
        """After "her father", "he" is the father."""
        for kind, role in _ROLES.items():
            if " " in phrase and role.search(phrase):
                self._add(_Referent(capitalised(phrase), frozenset({kind})))

    def _replaced(self, sentence: str, start: int, pronoun: re.Match[str]) -> str:
        kind = _KINDS[(pronoun[1] or pronoun[3]).lower()]
        referent = next((known for known in reversed(self._recent) if kind in known.kinds), None)
        if referent is None or not referent.phrase or (kind == "many" and referent.phrase != self.topic):
            return sentence
        self._add(_Referent(referent.phrase, frozenset({kind})))
        if pronoun[3]:
            ending = "'" if kind == "many" and referent.phrase.endswith("s") else "'s"
        else:
            ending = {"s": "'s", "re": " are", None: ""}[pronoun[2] and pronoun[2].lower()]
        return _spliced(sentence, start, start + pronoun.end(), referent.phrase + ending)

    def _fuller(self, phrase: str) -> str | None:
        """The latest subject that is "the mill" or "Bell" with a name before it. "The old mill" is another thing."""
        if common := re.fullmatch(r"[Tt]he ([a-z].*)", phrase):
            fuller = rf"(?:The )?(?!The )[A-Z]\S*(?: \S+)* (?i:{re.escape(common[1])})"
        elif _NAME.match(phrase) and not phrase.startswith("The "):
            fuller = rf"(?:(?!(?:The|{_OTHER_PLACE}) )[A-Z]\S* )+{re.escape(phrase)}"
        else:
            return None
        return next((known.phrase for known in reversed(self._recent) if re.fullmatch(fuller, known.phrase)), None)

    def _add(self, referent: _Referent) -> None:
        for known in [known for known in self._recent if known.phrase == referent.phrase]:
            self._recent.remove(known)
        self._recent.append(referent)


def _kinds(phrase: str) -> frozenset[str]:
    """The pronouns that may stand for it. A bare name may be anyone's or anything's."""
    if gender := frozenset(kind for kind, role in _ROLES.items() if role.search(phrase)):
        return gender
    if re.fullmatch(r"[A-Z]{2,}|[A-Z][a-z]+(?:tion|ment|ness|ism)", phrase):
        return frozenset({"thing"})
    if re.fullmatch(r"[A-Z][a-z]+(?:[eo]rs|ists|ents|ees|ians)", phrase):
        return _PERSON | {"many"}
    if _NAME.match(phrase) and not phrase.startswith("The "):
        return _PERSON | {"thing", *(["many"] if phrase.endswith("s") else [])}
    if re.search(r"[a-z](?<![siu'])s$|\b(?:people|men|women|children|police|staff)$", phrase):
        return frozenset({"many"})
    is_role = re.search(r"(?:[eo]r|ist|man|dent|ian)$| [A-Z]\w+ [A-Z]\w+$", phrase)
    return frozenset({"thing", *(_PERSON if is_role else [])})


def _spliced(sentence: str, start: int, end: int, phrase: str) -> str:
    return sentence[:start] + (uncapitalised(phrase) if start else phrase) + sentence[end:]
