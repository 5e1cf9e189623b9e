"""Subtitles and captions in WebVTT or SubRip. Cues are joined to sentences, each with its speaker and time."""

import html
import re
from collections.abc import Iterator
from itertools import accumulate
from typing import NamedTuple

from claimgraph.core.errors import InputError
from claimgraph.core.records import Document
from claimgraph.readers.blocks import Paragraph, Place
from claimgraph.readers.builder import block_document
from claimgraph.readers.file import File
from claimgraph.readers.typography import LOWER, RAISE, runs_on, tidy

_TIME = r"((?:\d{1,4}:)?\d\d?:\d\d?(?:[.,]\d{1,3})?)"
_TIMING = re.compile(rf"^[ \t]*{_TIME}[ \t]*-->[ \t]*{_TIME}.*", re.MULTILINE)
_ASIDE = re.compile(r"(NOTE|STYLE|REGION)(\s|$)")
_VOICE = re.compile(r"<v(?:\.[^\s<>]*)?\s([^<>]*)>")
_MARKUP = re.compile(r"<(?:rt|s)>[^<]*|</?[a-zA-Z][^<>]*>|<[\d:.]+>|\{\\[^{}]*\}|\\h|[♪♫]")
_SOUND = re.compile(r"\[[^\[\]\d]*\]|\([A-Z ,'-]{7,}\)|(?:^|(?<=^- )|(?<=^-))\([^()\d]*\)(?= *$| [A-Z])", re.MULTILINE)
_NAME_OR_SOUND = re.compile(r"^(?:- ?|>> ?)?[\[(][A-Z][^\[\]()\d\n]*[\])]:? (?=[A-Z])", re.MULTILINE)
_TURN = re.compile(r"(?:>>+|[-–—](?! ?[a-z]|[\d.]))\s*")
_NEW_TURN = re.compile(r" (?=>>)|(?<=[.!?]) (?=- ?[A-Z])")
_LABEL = re.compile(r"([^\W\d_][\w.'’-]*(?: [\w.'’-]+){0,3})(?: \([^()]*\))?:(?: |$)")
_STOP = re.compile(r"(?<!\.)[.!?。？！][\"'”’)]*$")
_OPENS = re.compile(r"(The|This|That|These|There|They|He|She|We|You|It|And|But|So)\b")
_PAUSE_SECONDS = 2
_WORDS_IN_A_PIECE = 30


class _Line(NamedTuple):
    """`speaker` is None where the line does not show that someone starts to speak, and empty if it shows no name."""

    text: str
    start: float
    end: float
    speaker: str | None = None


def read(file: File) -> Iterator[Document]:
    cues = list(_cues(re.sub(r"\r*\n|\r", "\n", file.read_text())))
    if not cues:
        raise InputError(f"{file.source} has no timed cues. Export the subtitles again, or save them as plain text.")
    yield block_document(file, _paragraphs(list(_labelled(_lines(cues)))))


def _cues(text: str) -> Iterator[_Line]:
    head, *parts = _TIMING.split(text)
    is_numbered = head.strip().rpartition("\n")[2].isdigit()
    for number in range(0, len(parts), 3):
        start, end, body = parts[number : number + 3]
        above, _, last = body.removesuffix("\n").rpartition("\n")
        is_id = not above.rpartition("\n")[2].strip() or (is_numbered and last.strip().isdigit())
        chunks = re.split(r"\n[ \t]*\n", above if is_id and above and number + 3 < len(parts) else body)
        said = "\n".join(chunk for chunk in chunks if not _ASIDE.match(chunk.lstrip("\n")))
        yield _Line(said, _seconds(start), _seconds(end))


def _seconds(time: str) -> float:
    return sum(float(part) * 60.0**power for power, part in enumerate(reversed(time.replace(",", ".").split(":"))))


def _lines(cues: list[_Line]) -> list[_Line]:
    """Rolling captions show the end of the last cue again."""
    found, shown, until, was_voiced = list[_Line](), list[tuple[str | None, str]](), 0.0, False
    for cue in cues:
        parts = _VOICE.split(cue.text)
        voices = [None, *(tidy(html.unescape(name)) for name in parts[1::2])]
        lines = [(voice, text) for voice, part in zip(voices, parts[::2], strict=True) for text in _plain(part)]
        for voice, text in _fresh(shown, lines) if cue.start < until + 0.5 else lines:
            speaker = "" if voice is None and was_voiced and text[0].isupper() else voice
            found.append(_Line(text, cue.start, cue.end, speaker))
            was_voiced = voice is not None or (was_voiced and not text[0].isupper())
        if lines:
            found[-1], shown = found[-1]._replace(end=cue.end), lines[-4:]
        until = cue.end
    return found


def _plain(text: str) -> list[str]:
    text = html.unescape(_MARKUP.sub("", text.replace("<sup>", RAISE).replace("</sup>", LOWER)))
    text = _SOUND.sub("", _NAME_OR_SOUND.sub(">> ", text.replace("\\N", "\n")))
    return [part for line in text.split("\n") for part in _NEW_TURN.split(tidy(line)) if part]


def _fresh(shown: list[tuple[str | None, str]], lines: list[tuple[str | None, str]]) -> list[tuple[str | None, str]]:
    for count in range(min(len(shown), len(lines)), 0, -1):
        (voice, old), (other, new) = shown[-1], lines[count - 1]
        has_grown = new.startswith(f"{old} ") and (count > 1 or " " in old)
        if shown[-count:-1] == lines[: count - 1] and voice == other and (old == new or has_grown):
            return [(voice, new[len(old) + 1 :])] * has_grown + lines[count:]
    return lines


def _labelled(lines: list[_Line]) -> Iterator[_Line]:
    """ "Myth:" looks like "Anne:", so a label is a name only in capitals, after ">>", or if most cues have one."""
    is_usual = 2 * sum(bool(_LABEL.match(line.text)) for line in lines) > max(2, len({own.start for own in lines}))
    is_shouted = all(line.text == line.text.upper() for line in lines)
    for line in lines:
        turn = _TURN.match(line.text)
        text = line.text[turn.end() :] if turn else line.text
        label = None if line.speaker else _LABEL.match(text)
        if label and (is_usual or (label[1].isupper() and not is_shouted) or (turn and label[1] == label[1].title())):
            yield line._replace(text=text[label.end() :], speaker=label[1].title() if label[1].isupper() else label[1])
        elif label and label[1][0].isupper() and (label[1].istitle() or label[1].isupper()):
            yield line._replace(text=text, speaker="")
        else:
            yield line._replace(text=text, speaker=line.speaker or ("" if turn else line.speaker))


def _paragraphs(lines: list[_Line]) -> Iterator[Paragraph]:
    stops = sum(len(re.findall(r"[.!?](?!\w)|[。？！]", line.text)) for line in lines)
    is_punctuated = 60 * stops >= sum(line.text.count(" ") + 1 for line in lines)
    held, speaker, words = list[_Line](), "", 0
    for line in lines:
        is_turn = line.speaker is not None and (line.speaker != speaker or not line.speaker)
        if held and (is_turn or _ends(held[-1], line, 0 if is_punctuated else words)):
            yield _paragraph(held, speaker)
            held, words = [], 0
        speaker = speaker if line.speaker is None else line.speaker
        if held and held[-1].text.endswith(("...", "…")) and not line.text.lstrip(".… ")[:1].isupper():
            held[-1], line = (
                held[-1]._replace(text=held[-1].text.rstrip(".… ")),
                line._replace(text=line.text.lstrip(".… ")),
            )
        held += [line] if line.text else []
        words += line.text.count(" ") + 1
    if held:
        yield _paragraph(held, speaker)


def _ends(last: _Line, line: _Line, words: int) -> bool:
    """Whether a sentence ends with no stop to show it. `words` is how long a text that has no stops has run."""
    if last.start == line.start or _STOP.search(last.text) or runs_on(last.text.lower(), "X"):
        return False
    is_pause = line.start - last.end >= _PAUSE_SECONDS
    return bool(_OPENS.match(line.text)) or words >= _WORDS_IN_A_PIECE or (is_pause and words > 0)


def _paragraph(lines: list[_Line], speaker: str) -> Paragraph:
    starts = accumulate((len(line.text) + 1 for line in lines), initial=0)
    times = (f"{int(own.start // 3600):02}:{int(own.start // 60 % 60):02}:{int(own.start % 60):02}" for own in lines)
    places = [Place(f"{speaker}, {time}" if speaker else time) for time in times]
    return Paragraph(" ".join(line.text for line in lines), list(zip(starts, places, strict=False)), speaker)
