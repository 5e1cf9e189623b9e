"""A chart in an Office file as tables of the figures that it keeps."""

from collections.abc import Iterator
from contextlib import suppress

from claimgraph.readers.office.numbers import show_number
from claimgraph.readers.office.package import Element, is_on, tag
from claimgraph.readers.tables.cells import Cell
from claimgraph.readers.typography import tidy

_SCALES = {"hundreds": 1e2, "thousands": 1e3, "millions": 1e6, "billions": 1e9, "trillions": 1e12}
_PLOT = "{*}chart/{*}plotArea"


def chart_title(root: Element) -> str:
    return _words(root.find("{*}chart/{*}title/{*}tx"))


def chart_tables(root: Element) -> Iterator[list[list[Cell]]]:
    """A row for each category and a column for each series. Series over other categories make another table."""
    from_1904 = any(is_on(own.get("val", "1")) for own in root.iterfind("{*}date1904"))
    axes = {_setting(axis, "axId"): axis for axis in root.iterfind(_PLOT + "/*") if tag(axis).endswith("Ax")}
    tables: dict[tuple[str, tuple[tuple[int, str], ...]], list[tuple[str, dict[int, str]]]] = {}
    for series in root.iterfind(_PLOT + "/*/{*}ser"):
        parts = {tag(part): part for part in series}
        across, up, *_ = [*(axes.get(own.get("val")) for own in series.getparent().iterfind("{*}axId")), None, None]
        scale = _setting(up, "dispUnits/{*}builtInUnit")
        labels = series.xpath("(.|..)/*[local-name()='dLbls']/*[local-name()='numFmt'][not(@sourceLinked='1')]")
        code = labels[0].get("formatCode") if labels and "showPercent" not in _shown(labels[0].getparent()) else ""
        values = _points(parts.get("val", parts.get("yVal")), from_1904, code, _SCALES.get(scale, 1))
        name, unit = _words(parts.get("tx")), ", ".join(filter(None, (_title(up), f"in {scale}" * (scale in _SCALES))))
        name = f"{name} ({unit})" if name and unit and name != unit else name or unit or "Value"
        categories = _categories(parts.get("cat", parts.get("xVal")), from_1904, values)
        tables.setdefault((_title(across), tuple(categories.items())), []).append((name, values))
    for (stub, names), columns in tables.items():
        header = [Cell(text, header=True) for text in (stub, *(name for name, _ in columns))]
        rows = [[Cell(name), *(Cell(values.get(at, "")) for _, values in columns)] for at, name in names]
        yield [header, *(row for row in rows if row[0].text and any(cell.text for cell in row[1:]))]


def _categories(element: Element, from_1904: bool, values: dict[int, str]) -> dict[int, str]:
    """An outer level names only the first category of each group."""
    levels = [] if element is None else element.findall(".//{*}lvl") or [element]
    inner, *outer = [_points(level, from_1904) for level in levels] or [{}]
    groups, names = [""] * len(outer), {}
    for at in sorted({*inner, *values}):
        groups = [level.get(at, group) for level, group in zip(outer, groups, strict=True)]
        names[at] = " ".join(filter(None, (*reversed(groups), inner.get(at))))
    return names


def _points(element: Element, from_1904: bool, code: str = "", scale: float = 1) -> dict[int, str]:
    found = {}
    usual = "" if element is None else element.findtext(".//{*}formatCode", "")
    for point in () if element is None else element.iterfind(".//{*}pt"):
        text = point.findtext("{*}v", "")
        with suppress(ValueError, OverflowError):  # Such as "#N/A".
            if tag(point.getparent()) in ("numCache", "numLit"):
                text = show_number(float(text) / scale, code or point.get("formatCode", usual), from_1904)
            found[int(point.get("idx"))] = tidy(text)
    return found


def _shown(labels: Element) -> list[str]:
    return [tag(own) for own in labels if is_on(own.get("val"))]


def _setting(element: Element, path: str) -> str:
    return "" if element is None else next((own.get("val", "") for own in element.iterfind("{*}" + path)), "")


def _title(axis: Element) -> str:
    return "" if axis is None else _words(axis.find("{*}title/{*}tx"))


def _words(element: Element) -> str:
    parts = () if element is None else element.iter("{*}p", "{*}br", "{*}v", "{*}t")
    return tidy("".join(" " * (tag(own) != "t") + (own.text or "") for own in parts))
