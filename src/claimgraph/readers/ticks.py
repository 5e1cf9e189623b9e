"""Check boxes, which every reader gives as ☒ and ☐. What is not ticked is not stated, and so is left out."""

import re

TICKED, UNTICKED = "☒", "☐"

_BOX = re.compile("([☑☒🗹🗷☐])\ufe0f?")
_TYPED = re.compile(r"(?<!\S)\[([ xX])\](?= [A-Z]|$)")
_ANSWER = re.compile(r"(yes|no|n/a|not applicable|unknown)\b[,;]?", re.IGNORECASE)
_LAST_ANSWER = re.compile(r"\b(Yes|YES|No|NO)$")
_SENTENCES = re.compile(r".*[a-z\d)]{3}[.!](?= |$)", re.DOTALL)


def ticked(text: str) -> str:
    """ "Sex: ☐ Female ☒ Male" is "Sex: Male", and "☒ Yes ☐ No Insured?" is "Insured: Yes."."""
    if "[ ]" in text and (_TYPED.match(text) or len(_TYPED.findall(text)) > 1):
        text = _TYPED.sub(lambda box: UNTICKED if box[1] == " " else TICKED, text)
    if not _BOX.search(text):
        return text
    lead, *rest = (part.strip(" ,;") for part in _BOX.split(re.sub("[□❑❒]", UNTICKED, text)))
    boxes, labels = rest[::2], rest[1::2]
    has_answers = any(re.match(r"yes\b", label, re.IGNORECASE) for label in labels)
    answer = _LAST_ANSWER.search(lead)
    if not re.match(r"\w|[\"“$£€<>]|\(\w+\) ", labels[-1]) or (answer and _ANSWER.fullmatch(labels[0])):
        # Each box follows its label.
        cut = answer.start() if answer else max(map(lead.rfind, (":", "?", ". "))) + 1
        lead, labels, has_answers = lead[:cut].strip(), [lead[cut:].strip(), *labels[:-1]], False
        is_asked = bool(answer)
    elif len(boxes) > 1 and lead[-1:].isalpha() and not has_answers:  # They may as well follow their labels.
        return ""
    else:
        is_asked = has_answers and bool(_ANSWER.fullmatch(labels[-1]))
    # The sentence before a "Yes" and a "No" is their question, and states nothing.
    stated = match[0] if (match := _SENTENCES.match(lead.rstrip(".") if is_asked else lead)) else ""
    lead = re.sub(r"[?.]$", ":", lead[len(stated) :].strip())
    return f"{stated} {_chosen(lead, boxes, labels, has_answers=has_answers)}".strip()


def _chosen(lead: str, boxes: list[str], labels: list[str], *, has_answers: bool) -> str:
    parts, chosen, answers = [], list[str](), 0
    for box, label in zip(boxes, labels, strict=True):
        answer = _ANSWER.match(label) if has_answers else None
        answers += bool(answer)
        after = ""
        if answer and (answers > 1 or lead.endswith(":")):
            label, after = answer[1], label[answer.end() :].strip()
        elif field := re.search(r"(?<=\S) (?=[A-Z][\w ]*:$)", label):
            label, after = label[: field.start()], label[field.end() :]
        chosen += [label] if box != UNTICKED else []
        if after and not lead:  # The question follows its answers.
            question, *more = re.split(r"\?" if "?" in after else r"\.(?= [A-Z]|$)", after, maxsplit=1)
            parts += [f"{question}: {', '.join(chosen)}.{''.join(more)}"] if chosen else []
            chosen, answers = [], 0
        elif after:
            parts += [f"{lead} {', '.join(chosen)}."] if chosen else []
            lead, chosen, answers = after, [], 0
    if chosen:
        parts.append(f"{lead} {', '.join(chosen)}" if lead else f"{', '.join(chosen)} (ticked)")
    return " ".join(parts)


def ticked_cells(cells: list[str]) -> list[str]:
    """A box alone in its cell is a value. A row whose only values are unticked boxes states nothing."""
    boxes = [cell[0] for cell in cells if _BOX.fullmatch(cell)]
    if boxes and set(boxes) == {UNTICKED} and len(cells) <= len(boxes) + 1:
        return [""] * len(cells)
    return ["ticked" * (cell[0] != UNTICKED) if _BOX.fullmatch(cell) else ticked(cell) for cell in cells]
