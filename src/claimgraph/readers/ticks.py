"""Check boxes, which every reader gives as ☒ and ☐. What is not ticked is not stated, and so is left out."""

import re

TICKED, UNTICKED = "☒", "☐"

_BOX = re.compile("([☑☒🗹🗷☐])\ufe0f?")
_ANSWER = re.compile(r"(yes|no|n/a|not applicable|unknown)\b[,;]?", re.IGNORECASE)


def ticked(text: str) -> str:
    """ "Sex: ☐ Female ☒ Male" is "Sex: Male", and "☒ Yes ☐ No Insured?" is "Insured: Yes."."""
    if not _BOX.search(text):
        return text
    lead, *rest = (part.strip(" ,;") for part in _BOX.split(text))
    boxes, labels = rest[::2], rest[1::2]
    lead = re.sub(r"\?$", ":", lead)
    if not labels[-1]:  # Each box follows its label.
        question = re.match(r".*[:?]|.*(?=\b(?:Yes|YES|No|NO)$)", lead)
        cut = question.end() if question else 0
        lead, labels = re.sub(r"\?$", ":", lead[:cut].strip()), [lead[cut:].strip(), *labels[:-1]]
    parts, chosen, answers = [], list[str](), 0
    for box, label in zip(boxes, labels, strict=True):
        answer = _ANSWER.match(label)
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
