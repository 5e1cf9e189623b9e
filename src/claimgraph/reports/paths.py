"""Reports are passed on to other people, so they name a file from its source folder down."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path, PureWindowsPath
from typing import Any

from claimgraph.core.records import Evidence
from claimgraph.core.results import CheckedClaim, Report
from claimgraph.index.adding import absolute
from claimgraph.index.cache import cache_folder
from claimgraph.readers.names import printable

_SEPARATOR = re.compile(r"[/\\]")
_PART_NUMBER = re.compile(r"#\d+")


class ShortPaths:
    """Shortens the paths of the files and folders that the user `named`, and of those that the claims cite."""

    def __init__(self, named: Iterable[Path] = ()) -> None:
        self._names: dict[str, str] = {}
        for path in (cache_folder(), *named):
            name, below = _shown(path)
            for spelling in {printable(absolute(path)), *filter(_is_private, [printable(path)])}:
                self._names |= {spelling: name, **{spelling.rstrip(mark) + mark: below for mark in "/\\"}}
        self._pattern = _any_of(self._names)

    def report(self, report: Report) -> Report:
        own = {report.source: self._short(report.source)} if _is_private(report.source) else {}
        cited = self._cited(report.claims)
        names = own | cited
        pattern = _any_of(names)

        def message(text: str) -> str:
            return self.message(pattern.sub(lambda match: names[match[0]], text))

        return replace(
            report,
            source=own.get(report.source, report.source),
            claims=tuple(self._renamed(claim, cited) for claim in report.claims),
            unread=tuple(map(message, report.unread)),
            warnings=tuple(map(message, report.warnings)),
            error=report.error and message(report.error),
            made_with=_without_folders(report.made_with),
        )

    def claim(self, claim: CheckedClaim) -> CheckedClaim:
        return self._renamed(claim, self._cited([claim]))

    def message(self, text: str) -> str:
        return self._pattern.sub(lambda match: self._names[match[0]], text)

    def _renamed(self, claim: CheckedClaim, names: Mapping[str, str]) -> CheckedClaim:
        evidence = tuple(replace(item, source=names.get(item.source, item.source)) for item in claim.evidence)
        return replace(claim, evidence=evidence, error=claim.error and self.message(claim.error))

    def _cited(self, claims: Sequence[CheckedClaim]) -> dict[str, str]:
        """Files that would get one name keep as many of their folders as tell them apart."""
        cited: list[Evidence] = [item for claim in claims for item in claim.evidence if _is_private(item.source)]
        names = {item.source: self._short(item.source, item.document) for item in cited}
        for depth in range(2, max((len(_SEPARATOR.split(source)) for source in names), default=0)):
            uses = Counter(names.values())
            for source, name in names.items():
                if uses[name] > 1:
                    names[source] = max(name, "/".join(_SEPARATOR.split(source)[-depth:]), key=len)
        return names

    def _short(self, source: str, id: str = "") -> str:
        """An index does not keep the folder that was added, but most ids are the path from there."""
        if match := self._pattern.match(source):
            return self._names[match[0]] + source[match.end() :]
        parts, ids = _SEPARATOR.split(source), (id, _PART_NUMBER.sub("", id))
        return next((tail for start in range(1, len(parts)) if (tail := "/".join(parts[start:])) in ids), parts[-1])


def _shown(path: Path) -> tuple[str, str]:
    """What stands for the path, and what for it at the start of a longer one. One below the working folder stays."""
    is_private = _is_private(printable(path))
    name = printable(absolute(path).name if is_private else path.as_posix())
    return name, "" if name == "." or (is_private and not path.is_file()) else f"{name}/"


def _is_private(path: str) -> bool:
    """Whether it tells of folders outside the working one. An index may come from another system."""
    parsed = PureWindowsPath(path)
    return "://" not in path and bool(parsed.root or ".." in parsed.parts)


def _any_of(paths: Iterable[str]) -> re.Pattern[str]:
    ordered = sorted((path for path in paths if len(path) > 1), key=len, reverse=True)
    whole = (re.escape(path) + ("" if path[-1] in "/\\" else r"(?![\w-]|\.\w)") for path in ordered)
    return re.compile(rf"(?<![\w./\\-])(?:{'|'.join(whole) or '(?!)'})")


def _without_folders(value: Any) -> Any:
    """A model of the user's own goes by its folder's name."""
    if isinstance(value, Mapping):
        return {name: _without_folders(item) for name, item in value.items()}
    return PureWindowsPath(value).name if isinstance(value, str) and _is_private(value) else value
