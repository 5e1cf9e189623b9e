"""Finds the lines of text in a picture. The models come with the library, so nothing is downloaded."""

import math
import os
import socket
from bisect import bisect
from collections.abc import Iterator
from functools import cache
from importlib.util import find_spec
from itertools import groupby
from statistics import fmean, median
from typing import Any, NamedTuple

import numpy as np
from PIL import Image, ImageFilter

from claimgraph.readers.pages.page import Page, Rect, Span

CURE = 'To read scans, run `pip install "claimgraph[ocr]"`.'
LONGEST_SIDE, GLANCE_SIDE = 2000, 1200

_PAGE_POINTS = 800
_SURE, _LEGIBLE = 0.92, 0.8
_INK, _STRIP, _FEWEST_STROKES = 48, 80, 1500


class _Line(NamedTuple):
    """`corners` go clockwise from the top left. Each word comes with its confidence and its corners."""

    corners: Any
    text: str
    confidence: float
    words: Any


def is_installed() -> bool:
    return bool(find_spec("rapidocr") and find_spec("onnxruntime"))


def may_be_page(image: Image.Image) -> bool:
    """Whether its ink lies in lines of many strokes with bare paper between them, which a photograph's does not."""
    grey = image.convert("L")
    grey.thumbnail((GLANCE_SIDE, GLANCE_SIDE))
    paper = grey.reduce(8).filter(ImageFilter.MedianFilter(5)).resize(grey.size, Image.Resampling.BILINEAR)
    ink = np.abs(np.asarray(grey, np.int16) - np.asarray(paper, np.int16)) > _INK
    for edges in (np.diff(ink), np.diff(ink.T)):
        strips = [edges[:, x : x + _STRIP].sum(axis=1) for x in range(0, edges.shape[1], _STRIP)]
        runs = [run for strip in strips for run in np.split(strip, np.flatnonzero(strip <= 4)) if 4 < len(run) < 45]
        in_lines = sum(run.sum() for run in runs if run.max() >= 14)
        if in_lines > max(_FEWEST_STROKES, 0.4 * edges.sum()):
            return True
    return False


def read_image(image: Image.Image, number: int) -> Page:
    zoom = min(2, LONGEST_SIDE / max(image.size))
    image = image.convert("RGB").resize((math.ceil(zoom * image.width), math.ceil(zoom * image.height)))
    turns, lines = _upright(image)
    image = image.rotate(-90 * turns, expand=True)
    longest = sorted((line.corners[1] - line.corners[0] for line in lines), key=lambda side: -side[0])[:15]
    if abs(slant := median([math.degrees(math.atan2(rise, run)) for run, rise in longest] or [0])) > 0.25:
        lines = _lines(image := image.rotate(slant, Image.Resampling.BICUBIC, fillcolor="white"))
    scale, lines = _PAGE_POINTS / max(image.size), [line for line in lines if line.confidence >= _LEGIBLE]
    usual = median([math.dist(line.corners[0], line.corners[3]) for line in lines] or [20])
    rules = list(_rules(image, usual))
    spans = [span for line in lines for span in _spans(line, usual, rules)]
    spans = [Span(own.text, scale * own.left, scale * own.right, scale * own.y, scale * own.size) for own in spans]
    rules = [Rect(*(scale * edge for edge in rule)) for rule in rules]
    return Page(number, scale * image.width, scale * image.height, spans, rules, turns, is_scan=True)


def _upright(image: Image.Image) -> tuple[int, list[_Line]]:
    """Text that lies on its side or its head is read as gibberish, with less confidence."""
    lines = _lines(image)
    tall = [math.dist(*own.corners[::3]) > math.dist(*own.corners[:2]) for own in lines if len(own.text) > 2]
    best, turns, confidence = lines, 0, -1.0
    for own in (1, 3) if 2 * sum(tall) > len(tall) else (0, 2):
        found = _lines(image.rotate(-90 * own, expand=True)) if own else lines
        if (mean := fmean([line.confidence for line in found] or [1])) > confidence:
            best, turns, confidence = found, own, mean
        if confidence > _SURE:
            break
    return turns, best


def _spans(line: _Line, usual: float, rules: list[Rect]) -> Iterator[Span]:
    """A line is cut where a rule crosses it. Those of about the usual height are given just that."""
    (left, _), (right, _), middle = line.corners.min(0), line.corners.max(0), float(line.corners[:, 1].mean())
    height = math.dist(*line.corners[::3])
    size = 0.75 * (usual if 0.65 < height / usual < 1.35 else height)
    cuts = sorted(rule.left for rule in rules if rule.is_upright and rule.top < middle < rule.bottom)
    words = [(text, fmean(x for x, _ in corners)) for text, _, corners in line.words]
    parts = [list(own) for _, own in groupby(words, lambda word: bisect(cuts, word[1]))]
    for part in parts:
        text = line.text if len(parts) == 1 else " ".join(word for word, _ in part)
        start = max([left, *(cut for cut in cuts if cut < part[0][1])]) + 0.2 * size
        end = min([right, *(cut for cut in cuts if cut > part[-1][1])]) - 0.2 * size
        if text := text.strip("| "):
            yield Span(text, float(start), float(end), middle + 0.33 * size, size)


def _rules(image: Image.Image, line_height: float) -> Iterator[Rect]:
    """Thin runs of ink that are longer than any letter."""
    import cv2

    ink = cv2.adaptiveThreshold(
        np.asarray(image.convert("L")), 255, cv2.ADAPTIVE_THRESH_MEAN_C, cv2.THRESH_BINARY_INV, 15, 15
    )
    for shape in ((1, math.ceil(4 * line_height)), (math.ceil(0.8 * line_height), 1)):
        runs = cv2.morphologyEx(ink, cv2.MORPH_OPEN, np.ones(shape, np.uint8))
        for x, y, width, height, _ in cv2.connectedComponentsWithStats(runs)[2][1:].tolist():
            if min(width, height) < line_height / 3:
                yield Rect(x, y, x + width, y + height)


def _lines(image: Image.Image) -> list[_Line]:
    found = _engine()(image, return_word_box=True)
    if not getattr(found, "txts", None):
        return []
    return list(map(_Line, found.boxes, found.txts, found.scores, found.word_results))


@cache
def _engine() -> Any:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    socket.has_ipv6 = False  # Or urllib3, which RapidOCR imports, binds a socket to try it.
    from rapidocr import RapidOCR

    return RapidOCR(params={"Global.use_cls": False, "Global.log_level": "critical", "Global.text_score": 0.0})
