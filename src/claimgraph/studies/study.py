"""What every study's result can do."""

import os
from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar

from claimgraph.studies.figures import paper_style, render_figure
from claimgraph.studies.folder import REPORT, check_folder, write_folder
from claimgraph.studies.page import Page, render_page


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Study(ABC):
    """`made_with` has claimgraph's version, the model and its revision, and the settings."""

    _name: ClassVar[str]

    made_with: Mapping[str, Any]

    def save(self, folder: str | os.PathLike[str], *, overwrite: bool = False) -> None:
        """Write results.json, report.html, and each figure as SVG and PNG."""
        check_folder(Path(folder), overwrite=overwrite)
        files: dict[str, bytes] = {}
        with paper_style():
            page = self._page()
            for plot in page.plots:
                files |= {f"{plot.name}.{kind}": render_figure(plot.figure, kind) for kind in ("svg", "png")}
        files[REPORT] = self._report(page, files).encode()
        write_folder(Path(folder), self._name, self._results(), files, overwrite=overwrite)

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: {', '.join(f'{name}={value}' for name, value in self._summary().items())}>"

    def _results(self) -> dict[str, Any]:
        """The content of results.json, which may hold arrays: all public fields."""
        return {name: value for name, value in vars(self).items() if not name.startswith("_")}

    @abstractmethod
    def _summary(self) -> dict[str, Any]:
        """A few figures, for the terminal."""

    @abstractmethod
    def _page(self) -> Page: ...

    def _report(self, page: Page, files: Mapping[str, bytes]) -> str:
        return render_page(page, files, self.made_with)
