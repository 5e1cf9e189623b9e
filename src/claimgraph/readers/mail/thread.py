"""Finds who wrote each part of a message that quotes or forwards others."""

import re
from bisect import bisect
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import accumulate, groupby, takewhile
from typing import NamedTuple

from claimgraph.readers.blocks import Paragraph, Place, Table
from claimgraph.readers.mail.envelope import ADDRESS, Envelope
from claimgraph.readers.mail.lines import Line, plain_lines
from claimgraph.readers.typography import tidy
from claimgraph.text.lines import statement_blocks

_LABELS = {
    "sender": "from von de van da från fra",
    "date": "sent date gesendet datum envoyé enviado fecha verzonden inviato data skickat sendt",
    "to": "to an à para aan a till til",
    "cc": "cc kopie",
    "subject": "subject betreff objet asunto onderwerp oggetto assunto ämne emne",
    "": "bcc reply-to importance attachments organization organisation message-id",
}
_FIELDS = {label: field for field, labels in _LABELS.items() for label in labels.split()}
_FIELD = re.compile(r"\*?([^\W\d][\w-]{0,19})(?: el| le| em)? ?[:：]\*? ?(.*)")
_RULE = re.compile(
    r"-{2,} ?(?:(?:original|forwarded|ursprüngliche|weitergeleitete|message|mensaje) .{3,200}?|original) ?-{2,}|"
    r"begin forwarded message:",
    re.IGNORECASE,
)
_END = re.compile(r"-{2,} ?end (?:of )?(?:forwarded|original) message ?-{2,}", re.IGNORECASE)
_VERB = re.compile(r" (?:wrote|writes|schrieb|a écrit|escribió|schreef|ha scritto|escreveu|skrev)\b")
_ON = re.compile(r"(?:On|Am|Le|El|Op|Il|Em|Den) ")
_TIME = re.compile(r"\d:\d\d(?::\d\d)?(?: ?[ap]\.?m\b\.?)?(?: Uhr)?(?: \(?(?:GMT|UTC|[A-Z]{1,2}[DS]T|CET)\b\)?)?", re.I)
_WHEN = re.compile(rf"(?:.*{_TIME.pattern}(?: ?[+-]\d[\d:]*)?(?: \d{{4}})?|.*\d{{4}}|.*\d[./-]\d\d),? ", re.IGNORECASE)
_NAME = re.compile(r"(?!(?:As|You|I|He|She|They|We|The|On)\b)(?:[A-ZÀ-Þ][\w.'’-]* ?){1,4}|.*@.*")
_PICTURE = re.compile(r"\[(?:image|cid):[^\[\]]*\]")
_LONGEST = 2000


class _Opening(NamedTuple):
    """The lines that say whose message follows. Its author wrote what is quoted to `depth`."""

    envelope: Envelope
    length: int
    depth: int


def thread_blocks(lines: Sequence[Line], envelope: Envelope) -> Iterator[Paragraph | Table]:
    for author, group in groupby(_credited(lines, envelope), lambda pair: pair[0]):
        place, speaker = Place(author.location), author.speaker
        yield Paragraph("", [(0, place)], speaker)  # Names the sender of a part that is only a table.
        for is_whole, run in groupby((line for _, line in group), lambda own: bool(own.is_paragraph or own.table)):
            for line in run if is_whole else [Line(0, "\n".join(own.text for own in run))]:
                if line.table:
                    yield replace(line.table, places=[place] * len(line.table.rows))
                text = _PICTURE.sub("", line.text)
                for start, end in statement_blocks(text):
                    yield Paragraph(tidy(text[start:end]), [(0, place)], speaker)


def speakers_at(text: str, places: Sequence[int]) -> list[str]:
    """Who wrote the line at each place in a thread of plain text. Nobody wrote a message's headers."""
    lines, ends = list(plain_lines(text)), list(accumulate(map(len, text.splitlines(keepends=True))))
    speakers = {id(line): author.speaker for author, line in _credited(lines, Envelope())}
    return [speakers.get(id(lines[bisect(ends, place)]), "") for place in places]


def _credited(lines: Sequence[Line], envelope: Envelope) -> Iterator[tuple[Envelope, Line]]:
    authors, outer, number = {0: envelope}, list[dict[int, Envelope]](), 0
    unknown = Envelope()
    while number < len(lines):
        line = lines[number]
        if opening := _headers(lines, number) or _attribution(lines, number) or _rule(lines, number):
            outer = [*outer[-9:], authors] if _RULE.fullmatch(line.text.strip()) else outer
            authors = {depth: own for depth, own in authors.items() if depth < opening.depth}
            authors[opening.depth] = opening.envelope
            if opening.envelope.subject:
                yield opening.envelope, Line(0, opening.envelope.sentence(), is_paragraph=True)
            number += opening.length
            continue
        if _END.fullmatch(line.text.strip()):
            authors = outer.pop() if outer else {}
        else:
            yield authors.get(line.depth, unknown), line
        number += 1


def _rule(lines: Sequence[Line], number: int) -> _Opening | None:
    if not _RULE.fullmatch(lines[number].text.strip()):
        return None
    return _Opening(Envelope(), 1, max(lines[number].depth, _next_depth(lines, number + 1)))


def _headers(lines: Sequence[Line], number: int) -> _Opening | None:
    """ "From:", "Sent:" and so on. An itinerary has "From:" and "Date:" too, but no address or subject."""
    if not _FIELD.match(lines[number].text.lstrip()):
        return None
    depth, fields, length, last, wrapped = lines[number].depth, dict[str, str](), 0, "", ""
    block = takewhile(lambda line: line.depth == depth, lines[number : number + 30])
    near = [" ".join(line.text[:_LONGEST].split()) for line in block]
    for index, text in enumerate(near):
        match = _FIELD.fullmatch(text)
        field = _FIELDS.get(match[1].lower()) if match else None
        is_body = wrapped and (last == "subject" or not near[length])
        if match and field is not None and (not field or field not in fields) and not is_body:
            fields[last] = fields.get(last, "") + wrapped
            fields[field], last, wrapped, length = match[2], field, "", index + 1
        elif not fields or field is not None or (not text and (wrapped or "subject" in fields)):
            break
        else:
            wrapped += f" {text}".rstrip()
    if "sender" in fields and length > 1 and ("subject" in fields or _is_mail(fields)):
        return _Opening(Envelope(**{key: value[:_LONGEST] for key, value in fields.items() if key}), length, depth)
    # In any other language, the sender still comes first and the time second.
    values = [match[2] for text in near[:4] if (match := _FIELD.fullmatch(text))]
    if len(values) == 4 and ADDRESS.search(values[0]) and _TIME.search(values[1]) and re.search(r"\d{4}", values[1]):
        return _Opening(Envelope(values[0], values[1]), 4, depth)
    return None


def _is_mail(fields: dict[str, str]) -> bool:
    date = fields.get("date", "")
    return bool(ADDRESS.search(fields["sender"]) or (_TIME.search(date) and re.match(r"\w+day, ", date)))


def _attribution(lines: Sequence[Line], number: int) -> _Opening | None:
    """ "On 3 May 2024, Anne Bell wrote:", which may be wrapped."""
    text, depth = "", lines[number].depth
    for length, line in enumerate(lines[number : number + 3], 1):
        if line.depth != depth or not line.text or len(line.text) > 300 or (text and _ON.match(line.text)):
            return None
        text = tidy(f"{text} {line.text}")
        if text.endswith(":") and _VERB.search(text):
            return _attributed(_VERB.sub("", text).rstrip(" :"), lines, number, length)
        if not _ON.match(text) or text.endswith((".", "!", "?")):
            return None
    return None


def _attributed(text: str, lines: Sequence[Line], number: int, length: int) -> _Opening | None:
    depth, below = lines[number].depth, _next_depth(lines, number + length)
    when = _WHEN.match(re.split(r"<|\S+@", text)[0]) if _ON.match(text) else None
    envelope = Envelope(text[when.end() :], when[0]) if when else Envelope(text)
    if below > depth:
        return _Opening(envelope, length, below) if when or _NAME.fullmatch(text) else None
    if not when or not (ADDRESS.search(text) or _TIME.search(text)):
        return None
    # Apple Mail quotes this line too. Others quote nothing, and some writers answer straight below it.
    for line in () if depth else lines[number + length : number + length + 50]:
        if line.depth or _VERB.search(line.text[-100:]):
            return _Opening(envelope, length, min(1, line.depth))
    return _Opening(envelope, length, depth)


def _next_depth(lines: Sequence[Line], number: int) -> int:
    return next((line.depth for line in lines[number : number + 10] if line.text.strip() or line.table), 0)
