"""What a file's name says about it."""

import os
import re
from collections import Counter
from collections.abc import Callable

_EXTENSIONS = {
    "text": ".txt .text .rst .log .adoc .asciidoc .org .tex",
    "subtitles": ".srt .vtt",
    "markdown": ".md .markdown .mdx .mdown .mkd .qmd .rmd",
    "html": ".html .htm .xhtml",
    "pdf": ".pdf",
    "image": ".png .jpg .jpeg .tif .tiff .bmp .webp",
    "docx": ".docx .docm",
    "xlsx": ".xlsx .xlsm",
    "xls": ".xls",
    "ods": ".ods",
    "pptx": ".pptx .pptm .ppsx",
    "odt": ".odt",
    "rtf": ".rtf",
    "epub": ".epub",
    "mail": ".eml .mbox",
    "msg": ".msg",
    "table": ".csv .tsv .tab .psv",
    "json": ".json .jsonl .ndjson .jsonlines",
    "wikitext": ".wiki .wikitext .mediawiki",
    "xml": ".xml",
    "zip": ".zip",
}
FORMATS = {extension: format for format, extensions in _EXTENSIONS.items() for extension in extensions.split()}

_CONVERSIONS = {
    "Save it as DOCX or PDF.": ".doc .pages .wpd",
    "Save it as XLSX.": ".xlsb .numbers",
    "Save it as CSV or JSON Lines.": ".parquet",
    "Save it as PPTX or PDF.": ".ppt .odp .mht .mhtml",
    "Unpack it, or pack it as zip.": ".tar .tgz .7z .rar .xz .zst",
}
CURES = {extension: cure for cure, extensions in _CONVERSIONS.items() for extension in extensions.split()}

_ARTWORK = {".gif", ".svg", ".ico"}
_COMPRESSION = re.compile(r"(?<=.)(?:\.(?:gz|gzip|bz2))+$", re.IGNORECASE)
_EXTENSION = re.compile(r"(?<=.)\.\d?[a-z][a-z\d]{0,8}$", re.IGNORECASE)
_CLUTTER = {"__MACOSX", "node_modules", "__pycache__", "Thumbs.db", "desktop.ini"}


def split_name(name: str) -> tuple[str, str]:
    """The stem and the lower-case extension, compression aside. "Minutes 3.5.2020" has no extension."""
    base = _COMPRESSION.sub("", name.rpartition("/")[2])
    match = _EXTENSION.search(base)
    return (base[: match.start()], match[0].lower()) if match else (base, "")


def is_clutter(part: str) -> bool:
    """Whether a file or folder of this name is hidden, a lock or a tool's own."""
    return part.startswith((".", "~$")) or part in _CLUTTER


def printable(path: str | os.PathLike[str]) -> str:
    """The path with bytes that are not UTF-8 spelled out, so that it can be stored and stays distinct."""
    return os.fsencode(path).decode("utf-8", "backslashreplace")


def not_read(source: str, extension: str) -> str:
    return f"{source} is in a format that is not read ({extension}). {CURES[extension]}"


class Selection:
    """Picks the files of a folder or an archive that are worth opening, and accounts for the others."""

    def __init__(self, container: str, warn: Callable[[str], None]) -> None:
        self._container = container
        self._warn = warn
        self._left_out: Counter[str] = Counter()
        self._examples: list[str] = []

    def accepts(self, name: str, source: str) -> bool:
        extension = split_name(name)[1]
        if not extension or extension in FORMATS:
            return True
        if extension in CURES:
            self._warn(not_read(source, extension))
        elif extension not in _ARTWORK:
            self.leave_out(name)
        return False

    def leave_out(self, name: str) -> None:
        self._left_out[split_name(name)[1] or "binary"] += 1
        if len(self._examples) < 3:
            self._examples.append(name)

    def report(self) -> None:
        if count := self._left_out.total():
            kinds = ", ".join(kind for kind, _ in self._left_out.most_common(8))
            files = "1 file" if count == 1 else f"{count:,} files"
            names = ", ".join(self._examples) + (" and more" if count > len(self._examples) else "")
            self._warn(
                f"{self._container}: left out {files} of kinds that are not read ({kinds}): {names}. "
                "To read one as text, give its own path."
            )
