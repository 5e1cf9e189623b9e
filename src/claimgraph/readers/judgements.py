"""A person's yes or no on a whole text."""

from collections.abc import Mapping
from typing import Any

from claimgraph.core.errors import InputError
from claimgraph.readers.fields import field_name, find_key

# Each may name a field that holds a yes or a no, or be the value of "label".
_SOUND = ("supported", "supports", "sound", "faithful", "grounded", "correct", "pass", "passed", "ok", "good")
FAULTY_NAMES = (
    *("flagged", "faulty", "unsupported", "hallucinated", "hallucination", "unfaithful", "ungrounded"),
    *("incorrect", "fail", "failed", "bad", "refutes", "refuted", "notenoughinfo"),
)
_NAMES = (*_SOUND, *FAULTY_NAMES)
_YES_OR_NO = dict.fromkeys(("true", "yes", "y", "1", "1.0"), True) | dict.fromkeys(
    ("false", "no", "n", "0", "0.0"), False
)
_SHAPE = 'Give "supported": true or false, or "flagged": true or false'


def is_faulty(row: Mapping[str, Any]) -> bool:
    """A list of faults counts as a yes, unless it is empty."""
    said = {key: value for key, value in row.items() if value not in (None, "")}
    found = {
        key: _yes(key, said[key]) == (field_name(key) in FAULTY_NAMES) for key in said if field_name(key) in _NAMES
    }
    if key := find_key(said, ("label", "goldlabel")):
        if (word := field_name(str(said[key]))) in _NAMES:
            found[key] = word in FAULTY_NAMES
        elif not found:
            raise InputError(
                f"The label {str(said[key])[:40]!r} does not tell a sound text from a faulty one. {_SHAPE}."
            )
    if len(verdicts := set(found.values())) != 1:
        raise InputError(
            f"The labels under {' and '.join(found)} disagree. Keep one."
            if found
            else f"The row has no label. {_SHAPE}."
        )
    return verdicts.pop()


def _yes(key: str, value: Any) -> bool:
    yes = bool(value) if isinstance(value, list) else _YES_OR_NO.get(str(value).strip().lower())
    if yes is None:
        raise InputError(f'The field "{key}" is {str(value)[:40]!r}, and not a yes or a no. {_SHAPE}.')
    return yes
