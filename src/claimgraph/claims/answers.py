"""Makes a statement of a short answer and its question: "When did it close?" and "1975" give "It closed in 1975"."""

import re
from collections.abc import Callable

from claimgraph.claims.framing import capitalised, uncapitalised
from claimgraph.text.subject import subject_span
from claimgraph.text.terms import terms
from claimgraph.text.verbs import (
    AUXILIARY,
    PREPOSITION,
    has_verb,
    is_bare_verb,
    is_instruction,
    opens_with_verb,
    past_tense,
    third_person,
)

_LONGEST_ANSWER = 10
_ASSENT = "absolutely|of course|certainly|definitely|sure"
_YES_OR_NO = re.compile(
    rf"(?:(?P<yes>yes|yeah|yep|true|exactly|(?:that's |that is |you're |you are )?(?:correct|right)|{_ASSENT})"
    r"(?:, go ahead)?|no|nope|false|(?:{_ASSENT}) not|not at all)"
    rf"(?:, (?:it|he|she|they|there|that|you|we|I)(?:'s|'re| (?:{AUXILIARY}|cannot|ca|wo))(?:n't| not)?)?[.!]*$",
    re.IGNORECASE,
)
_LEADING_YES_OR_NO = re.compile(r"^(?:yes|no)[,:;] ", re.IGNORECASE)
_ANSWER_IS = re.compile(r"^(?:the answer is|it was|it is|it's|that would be) ", re.IGNORECASE)
# No list has every verb, but one follows a pronoun, and stands between a noun and an article or a figure.
_CLAUSE = re.compile(
    r"(?:It|He|She|They|We|You|I|This|That|There|Do|Don't|Never|Always|Please|Let)\b"
    rf"|.*\w (?!(?:{PREPOSITION}|and|or|than|nearly|around|almost|only|per|times|plus|minus|up|half)\b)"
    rf"[a-z]+ (?:(?:{PREPOSITION}) )?(?:the|an?|[$£€]?\d\S*)(?: |$)"
)
# These are put beside their answer as they stand, since a statement made of them would be garbled.
_TANGLED = re.compile(r"\b(?:not|or|if|whether|there|and (?:wh\w+|how))\b|n't|\?.", re.IGNORECASE)
_DOUBTS = re.compile(r"(?:are you (?:\w+ )?(?:sure|certain)|is that (?:right|correct|true)|really)\W*$", re.IGNORECASE)
_REQUEST = re.compile(
    r"(?:can|could|would|will|do) you (?:please )?(?:tell|know|explain|remind|find out) (?:me |us )?"
    r"(?=(?:who|what|which|when|where|why|how|about)\b)",
    re.IGNORECASE,
)
_TURNS_TO = re.compile(r"(?:(?:what|how) about |for )?(.+?)[?.!]*$", re.IGNORECASE)
_NAMES_SOMEONE = re.compile(r"(?:^|\b(?:by|was|is) )((?:[A-Z][\w'.-]* )*[A-Z][\w'-]*)[.!]?$")
_IS_THERE = re.compile(r"(is|are|was|were) there (?:an? |any )?(?!.*\b(?:or|and|not)\b)(.+)", re.IGNORECASE)
_ASKS_OF_IT = re.compile(rf"\b({AUXILIARY}) (it|they|s?he)\b", re.IGNORECASE)
_ASKING = re.compile(
    rf"(?:(?P<preposition>{PREPOSITION}) )?(?P<word>when|where|why|who|whom|what|which|how)\b"
    rf"(?P<sought>(?: (?!(?:{AUXILIARY})\b)[\w'-]+){{0,4}}?)(?: (?P<auxiliary>{AUXILIARY})|(?P<is>'s)) (?P<rest>.+)",
    re.IGNORECASE,
)
_ASKING_SUBJECT = re.compile(r"(?:who|what|which \w+|how many (?P<counted>\w+)) (?P<rest>.+)", re.IGNORECASE)
_ASKING_WHETHER = re.compile(rf"(?P<auxiliary>{AUXILIARY}) (?P<rest>.+)", re.IGNORECASE)
_HAS_PREPOSITION = re.compile(rf"(?:{PREPOSITION}|around|because)\b|.*\bago$")
_ENDS_IN_PREPOSITION = re.compile(rf".* (?:{PREPOSITION})$")
_AFTER_VERB = re.compile(rf" (?:{PREPOSITION}|the|an?|its|his|her|their|\d\S*)\b")
_PREDICATE = re.compile(
    r" (?:born|built|made|held|sold|[a-z]{2,}ed|an?|the|in|on|at|still|open|safe|free|legal|good|bad|true|alive"
    r"|[a-z]{3,}(?:[ai]ble|ous|ful|ive)|[a-z]+(?= than ))\b"
)


def is_short_answer(text: str) -> bool:
    """Whether the words say nothing without their question."""
    if _YES_OR_NO.match(text):
        return True
    bare = _ANSWER_IS.sub("", without_yes_or_no(text))
    is_clause = has_verb(bare) or is_instruction(bare) or _CLAUSE.match(bare)
    return len(bare.split()) <= _LONGEST_ANSWER and not is_clause


def asks_whether(question: str) -> bool:
    """Whether a yes or a no to it makes a plain statement."""
    is_plain = not _TANGLED.search(question) and not _REQUEST.match(question)
    return bool(_IS_THERE.match(question) or (_ASKING_WHETHER.match(question) and is_plain))


def asks_nothing_new(question: str) -> bool:
    """Whether it only asks the speaker to stand by the last answer."""
    return bool(_DOUBTS.match(question))


def is_request(question: str) -> bool:
    """Whether it is like "Can you tell me when it closed?", to which a yes says nothing."""
    return bool(_REQUEST.match(question))


def person_in(answer: str) -> str:
    """The name in which an answer to "Who?" ends; empty if it ends otherwise."""
    return found[1] if (found := _NAMES_SOMEONE.search(answer)) else ""


def is_yes_or_no(text: str, *, is_alone: bool) -> bool:
    """Before more text, "Sure!" is only a courtesy."""
    return bool(_YES_OR_NO.match(text)) and (is_alone or not re.match(_ASSENT, text, re.IGNORECASE))


def opening_yes_or_no(text: str) -> re.Match[str] | None:
    """If a clause of its own follows it."""
    return None if is_short_answer(text) else re.match(r"(yes|no)[,:;] (?!but |if |unless |only )", text, re.IGNORECASE)


def with_subject(question: str, meant: Callable[[str], str]) -> str:
    """A question that follows others, with what is `meant` by its pronoun in that one's place."""
    return _ASKS_OF_IT.sub(lambda own: f"{own[1]} {uncapitalised(meant(own[2])) or own[2]}", question, count=1)


def without_yes_or_no(text: str) -> str:
    stance = _LEADING_YES_OR_NO.match(text)
    return capitalised(text[stance.end() :]) if stance else text


def question_subject(question: str) -> str:
    """What the question is about, if its form tells."""
    if request := _REQUEST.match(question):
        named = re.search(r"\bthe(?: [A-Z]\S*)* [a-z]+|\b[A-Z]\w+(?: [A-Z]\w+)*", question[request.end() :])
        return capitalised(named[0]) if named else ""
    match = _ASKING.match(question.rstrip("?. ")) or _ASKING_WHETHER.match(question.rstrip("?. "))
    if (thing := _TURNS_TO.match(question)) and (thing.start(1) or match is None) and is_short_answer(thing[1]):
        return capitalised(thing[1])  # As in "And the bridge?"
    if match is None:
        named = re.search(r"\b(?:the|[A-Z])[^?]*", question[1:].rstrip(".! "))
        return capitalised(named[0]) if named else ""
    return capitalised(_subject_and_rest(match["rest"], (match["auxiliary"] or "is").lower())[0])


def as_statement(question: str, answer: str) -> str:
    asked = question.rstrip("?. ")
    stance, said = _YES_OR_NO.match(answer), _ANSWER_IS.sub("", without_yes_or_no(answer)).rstrip(".!")
    subject = question_subject(question)
    if subject and said.casefold().startswith(f"{subject.casefold()} "):
        return without_yes_or_no(answer)
    if stance and (there := _IS_THERE.match(asked)):
        exists = re.sub(r"^\w+ there (?:any )?", "", asked) if stance["yes"] else f"no {there[2]}"
        return f"There {there[1].lower()} {exists}."
    if request := _REQUEST.match(asked):
        return f"{capitalised(asked[request.end() :])}: {said}."
    if _TANGLED.search(asked) or re.match(r"(?:Not|None|Nothing|Nobody|Never|Neither)\b", said):
        return f"{capitalised(asked)}: {said}."
    if subject and opens_with_verb(said) and " " in said:
        return f"{subject}: {said}."
    if (whether := _ASKING_WHETHER.match(asked)) and (stance or _LEADING_YES_OR_NO.match(answer)):
        negated = not stance["yes"] if stance else answer.lower().startswith("no")
        detail = "" if stance else uncapitalised(said)
        return f"{capitalised(_answered(whether['auxiliary'].lower(), whether['rest'], detail, negated=negated))}."
    about = set(terms(subject))
    if len(said.split()) > 3 and len(about & set(terms(said))) >= min(2, len(about)) > 0 and len(terms(said)) > 3:
        return answer  # It names its subject, and has a verb that was missed.
    statement = None if stance else _filled(asked, uncapitalised(said))
    return f"{capitalised(statement)}." if statement else f"{capitalised(asked)}: {said}."


def _filled(question: str, answer: str) -> str | None:
    doer = _ASKING_SUBJECT.match(question)
    if doer and opens_with_verb(doer["rest"]) and not re.match(f"(?:{AUXILIARY}) ", doer["rest"]):
        return f"{_with_noun(answer, doer['counted'] or '')} {doer['rest']}"
    if not (match := _ASKING.match(question)):
        return None
    word, sought, rest = match["word"].lower(), match["sought"].strip(), match["rest"]
    auxiliary = (match["auxiliary"] or "is").lower()
    if word == "how" and sought.startswith(("many ", "much ")):
        answer = _with_noun(answer, sought.partition(" ")[2])
    if opens_with_verb(rest) or re.match(f"(?:{PREPOSITION}) ", rest):
        return f"{answer} {auxiliary} {rest}"
    if not _HAS_PREPOSITION.match(answer) and not _ENDS_IN_PREPOSITION.match(rest):
        answer = f"{(match['preposition'] or _preposition(word, sought, answer)).lower()} {answer}".strip()
    is_copula = auxiliary in ("is", "are", "was", "were")
    if is_copula and word in ("who", "what", "which") and not sought and not _ENDS_IN_PREPOSITION.match(rest):
        return f"{rest} {auxiliary} {answer}"
    return f"{_declared(auxiliary, rest)} {answer}"


def _with_noun(answer: str, noun: str) -> str:
    return answer if set(terms(noun)) <= set(terms(answer)) else f"{answer} {noun}"


def _preposition(word: str, sought: str, answer: str) -> str:
    if word == "when" or (word in ("what", "which") and sought in ("year", "month", "date", "day", "time")):
        return preposition_of_time(answer)
    return {"where": "in", "why": "because of"}.get(word, "")


def preposition_of_time(time: str) -> str:
    if re.search(r"\d:\d|\d ?[ap]\.?m\b|noon|midnight", time, re.IGNORECASE):
        return "at"
    return "on" if re.search(r"\b\d\d?(?:st|nd|rd|th)?\b(?! century)|day\b", time) else "in"


def _answered(auxiliary: str, rest: str, detail: str, *, negated: bool) -> str:
    """`detail` follows the yes or no. In "No, in 1975" it takes the place of the question's "in 1902"."""
    opening = re.match(rf"(?:{PREPOSITION}) ", detail)
    if negated and opening and (kept := rest.rpartition(f" {opening[0]}")[0]):
        return f"{_declared(auxiliary, kept)} {detail}"
    joint = ", but " if negated else " " if opening else ", "
    return _confirmed(auxiliary, rest, negated=negated) + (joint + detail if detail else "")


def _confirmed(auxiliary: str, rest: str, *, negated: bool) -> str:
    subject, predicate = _subject_and_rest(rest, auxiliary)
    if not predicate:  # "Is the mill open?"
        subject, _, predicate = subject.rpartition(" ")
    elif not negated:
        return _declared(auxiliary, rest)
    return f"{subject} {auxiliary}{' not' * negated} {predicate}"


def _declared(auxiliary: str, rest: str) -> str:
    """From "did", "the mill close" to "the mill closed"."""
    subject, predicate = _subject_and_rest(rest, auxiliary)
    verb, space, more = predicate.partition(" ")
    if auxiliary not in ("do", "does", "did") or not verb:
        return f"{subject} {auxiliary} {predicate}".strip()
    verb = {"did": past_tense(verb), "does": third_person(verb), "do": verb}[auxiliary]
    return f"{subject} {verb}{space}{more}"


def _subject_and_rest(words: str, auxiliary: str) -> tuple[str, str]:
    if auxiliary in ("is", "are", "was", "were", "has", "have", "had"):
        predicate = _PREDICATE.search(words.replace(" of the ", " of_the "), subject_span(words)[0] + 1)
        end = predicate.start() if predicate else len(words)
        return words[:end], words[end:].strip()
    for word in re.finditer(r"(?<!\b[Tt]he)(?<!\ba)(?<!'s)(?<! of) (?:(?:first|last|ever) )?([a-z]+)\b(?!-)", words):
        if is_bare_verb(word[1]) and not is_bare_verb(words[word.end() :].strip().partition(" ")[0]):
            return words[: word.start()], words[word.start(1) :]
    # Any other bare verb is the last word in lower case before an object or a preposition.
    stops = [stop.start() for stop in _AFTER_VERB.finditer(words) if not words[: stop.end()].endswith(("of", "of the"))]
    head = words[: stops[0] if stops else len(words)]
    verb = re.match(r"(.+?) (?:(?:first|last|ever) )?[a-z]+(?: (?:up|down|out|off|[A-Z].*))?$", head)
    return (verb[1], words[verb.end(1) + 1 :]) if verb else (words, "")
