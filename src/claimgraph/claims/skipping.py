"""Which sentences make no claim. In doubt a sentence is checked, since a skipped error is never seen."""

import re

from claimgraph.claims.framing import CONTEXT, unframed

QUESTION, REFUSAL, OPINION, NO_STATEMENT = "question", "refusal", "opinion", "no statement"

_QUESTION = re.compile(r"""^[^"]*\?[?!)]*$|^"[^"]*\?"$""")
_CANNOT = r"(?:can ?not|can't|couldn't|could not|(?:am|'m|was) (?:unable|not able) to|won't|will not)"
_TELL = (
    "say|state|mention|specify|provide|give|contain|include|have|offer|address|answer|discuss|describe|explain|tell"
    "|indicate|list|show|name|clarify|define|detail|compare|go into|elaborate|refer|talk|make (?:it )?clear"
)
_COURTESY = re.compile(
    r"(?:(?:(?:I'm|I am) )?sorry|(?:my )?apologies|I apologi[sz]e|as an AI|thanks|thank you|(?:I )?hope this helps"
    r"|(?:good|great) question)(?: (?:for|about|if|language|assistant|model)\b[^,:;]{0,60})?(?:[,:;]| [-–—]) (.+)",
    re.IGNORECASE,
)
_REFUSAL = re.compile(
    r"(?:(?:I'm|I am) )?(?:sorry|afraid)[.!]?$|(?:my )?apologies\b|I apologi[sz]e\b|as an AI\b"
    r"|(?:unknown|n/a|no idea|not (?:sure|known|stated|specified|mentioned))[.!]?$"
    r"|(?:(?:(?:I'm|I am) )?(?:sorry|afraid),? (?:but |that )?|without [^,]{1,80}, )?(?:"
    rf"I ?(?:{_CANNOT}|(?:do not|don't) (?:know|have|see)|(?:am|'m) not (?:sure|certain|aware)"
    r"|have no (?:\w+ )?(?:information|way|access|idea|knowledge|data|details|records?))\b"
    r"|(?:it is |it's )?(?:unable|not possible|impossible) to (?:answer|provide|determine|say|tell|give|find)\b"
    rf"|(?:there is |there's |there are |(?=.*(?:{CONTEXT}|provided|given|available|to answer))|(?=[\w ]{{0,30}}\W*$))"
    r"(?:no|not enough|insufficient) (?:\w+ )?(?:information|mention|details)\b(?! (?!regard|concern)\w+ing\b)"
    rf"|{CONTEXT} (?:(?:does|do|did) ?(?:not|n't) (?:\w+ly )?(?:seem to |appear to )?(?:{_TELL})"
    r"|lacks?|(?:gives?|provides?|contains?|has|have) no)\b"
    rf"|(?:none|neither) of {CONTEXT}|(?:an?|the|this) (?:\w+ )?(?:answer|question) {_CANNOT} be\b"
    rf"|[^,;]{{1,100}} (?:is|are) ?(?:not|n't) (?:\w+ly )?(?:mentioned|specified|provided|stated|given) in {CONTEXT})",
    re.IGNORECASE,
)
_AFTER_REFUSAL = re.compile(r"(?:,? but|; however,|;|, although|, though|, and(?= the | it )) (.+)")
_PLEASANTRY = re.compile(
    r"(?:sure(?: thing)?|certainly|of course|okay|ok|absolutely|hello|hi|enjoy|good luck|(?:good|great) question"
    r"|that's it|you're welcome)\W*$"
    r"|(?:thanks|thank you)(?: for\b|\W*$)|(?:I )?hope (?:this|that|you|these)\b"
    r"|(?:please )?(?:let me know|feel free)\b"
    r"|(?:I'd|I would|I'm|I am) (?:be )?(?:happy|glad) to\b|if you (?:have|need) (?:any )?(?:other|more|further)\b"
    r"|(?:here(?: is|'s| are)|below (?:is|are)) (?:an?|the|my|some|how|what)\b(?!.* (?:that|which|who) .*\d)[^:]*$"
    r"|\(?word count\b|https?://\S+$"
    r"|(?:sources?|references?|see also):|I(?: can|'m able to| am able to) (?:\w+ly )?answer [\w ]{1,30}[.!]$",
    re.IGNORECASE,
)
_JUDGING = (
    "beautiful|lovely|wonderful|amazing|awesome|fantastic|delightful|charming|gorgeous|stunning|magnificent|superb"
    "|terrible|awful|horrible|dreadful|ugly|boring|dull|fascinating|interesting|overrated|underrated|brilliant|nice"
    "|marvell?ous|splendid|pretty|prettiest|loveliest|ugliest|remarkable|shame|pity|joy|delight|must-see|must-visit"
)
_OPINION = re.compile(
    r"(?:Personally, )?(?:I|We) (?:really |just |all )?(?:love|like|hate|adore|prefer|enjoy|dislike|wish|hope|feel)\b"
    r"|(?:What an?|How) [^.]*!$|(?:Everyone|Everybody|You) (?:really )?(?:should|must) (?:visit|see|try|read|watch)\b"
    r"|(?:[\w'-]+ ){0,4}(?:is|are|was|were|looks?|\w+'s) (?:(?:an?|the|very|so|such|really|truly|simply|most|\w+ly) )*"
    rf"(?:{_JUDGING})(?:(?:,| and) (?:{_JUDGING}))*(?: [a-z]+){{0,2}}(?: in the world| ever| of all)?[.!]*$"
)
_VOICED = re.compile(r"(?:in my (?:opinion|view)|personally|to my mind|I (?:think|believe|feel))\b", re.IGNORECASE)
_EVALUATES = re.compile(rf"\b(?:{_JUDGING}|best|worst|better|worse|good|bad|great|should|ought|deserves?|worth)\b")
_CODE = re.compile(r"`[^`]+`$|\$ \w|(?:def|import|from \S+ import|SELECT|#include) .*[^.]$|.*(?:[{}]|\w\(.*\);)$")


def skip_reason(sentence: str, statement: str) -> str | None:
    """`statement` is the sentence without its framing."""
    if _QUESTION.match(statement):
        return QUESTION
    if _REFUSAL.match(statement):
        return REFUSAL
    if not any(map(str.isalnum, statement)) or (_PLEASANTRY.match(statement) and not statement.endswith(":")):
        return NO_STATEMENT
    is_opinion = _OPINION.match(statement) or (_VOICED.match(sentence) and _EVALUATES.search(statement))
    return OPINION if is_opinion and not re.search(r"\d", statement) else None


def is_code(sentence: str) -> bool:
    """For code that no fence marks."""
    return bool(_CODE.match(sentence))


def past_refusal(statement: str) -> str:
    """What "I can't be sure, but" or "Sorry for the slip," goes on to say; any other statement as it is."""
    while rest := _COURTESY.match(statement) or (_REFUSAL.match(statement) and _AFTER_REFUSAL.search(statement)):
        statement = unframed(rest[1][0].upper() + rest[1][1:])
    return statement
