"""The options that several commands share, and the checker that they describe."""

import os
import sys
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from claimgraph.checker import Checker
from claimgraph.cli.console import print_warning, reading_progress
from claimgraph.core.errors import InputError
from claimgraph.index.index import Index
from claimgraph.index.sources import source_stores, text_store
from claimgraph.index.stores.protocol import KeptStore
from claimgraph.settings import Settings

if TYPE_CHECKING:
    from claimgraph.wikipedia.site import Wikipedia

DEFAULTS = Settings()
NO_EVIDENCE = "There is no evidence. Give --source PATH, --index DIR, --evidence TEXT or --wikipedia."


def _known_encoding(name: str | None) -> str | None:
    try:
        "a".encode(name or "ascii")
    except (LookupError, ValueError):
        raise typer.BadParameter(f"{name!r} is not known. Give one such as utf-8, cp1250 or shift_jis.") from None
    return name


Sources = Annotated[
    list[Path] | None, typer.Option("--source", metavar="PATH", help="A file or folder of documents. Repeatable.")
]
Indexes = Annotated[
    list[Path] | None, typer.Option("--index", metavar="DIR", help="An index made by `index add`. Repeatable.")
]
OpenSearch = Annotated[
    list[str] | None, typer.Option(metavar="URL", help="An index on an OpenSearch server. Repeatable.")
]
Texts = Annotated[list[str] | None, typer.Option("--evidence", metavar="TEXT", help="Evidence as text. Repeatable.")]
UseWikipedia = Annotated[
    bool, typer.Option("--wikipedia", help="Search the live Wikipedia. The claims' words are sent to it.")
]
WikipediaUrl = Annotated[str | None, typer.Option(metavar="URL", help="Search another MediaWiki site in its place.")]
Contact = Annotated[
    str | None, typer.Option(metavar="EMAIL|URL", help="How the site can reach you. Also CLAIMGRAPH_CONTACT.")
]
WikipediaRate = Annotated[float | None, typer.Option(metavar="N", help="The most requests to the site in a minute.")]
Encoding = Annotated[
    str | None,
    typer.Option(metavar="NAME", callback=_known_encoding, help="The encoding of text files, if it is misjudged."),
]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]
Overwrite = Annotated[bool, typer.Option("--overwrite", help="Replace an existing output file.")]
Quality = Annotated[
    str, typer.Option(metavar="NAME", help="fast, balanced or best. fast downloads 290 MB more, and best 880 MB.")
]
Verifier = Annotated[
    str, typer.Option(metavar="NAME|DIR", help="graph-head, nli, a trained verifier, or another NLI model.")
]
Labels = Annotated[
    str | None, typer.Option(metavar="A,B,C", help="What the verifier's outputs mean, if its config does not say.")
]
Ranker = Annotated[
    str, typer.Option(metavar="NAME|DIR", help="A trained ranker, or a cross-encoder, to rank sentences.")
]
Candidates = Annotated[int, typer.Option(metavar="N", help="The most sentences that the ranker reads for a claim.")]
Threshold = Annotated[
    float, typer.Option(metavar="P", help="Drop a sentence with a smaller share of the ranker's probability.")
]
Limit = Annotated[int | None, typer.Option(metavar="N", min=1, max=sys.maxsize, help="Use only the first N claims.")]
Retrieved = Annotated[
    Path | None, typer.Option(metavar="FILE", help="Each claim's sentences, as prediction rows, in place of a search.")
]
MinConfidence = Annotated[float, typer.Option(metavar="P", help="Turn a less probable verdict into not enough info.")]
Device = Annotated[str, typer.Option(metavar="NAME", help="auto, cpu, cuda, cuda:N or mps.")]
Precision = Annotated[str, typer.Option(metavar="NAME", help="auto, float32, bfloat16 or int8.")]
Threads = Annotated[int | None, typer.Option(metavar="N", help="CPU threads; by default the cores or the CPU quota.")]


def check_threshold(threshold: float, retrieved: Path | None) -> None:
    if threshold and retrieved:
        raise InputError("--threshold trims what a search finds, and --retrieved is read whole. Leave one out.")


def split_labels(labels: str | None) -> tuple[str, ...] | None:
    return tuple(label.strip() for label in labels.split(",")) if labels else None


def names_a_path(text: str) -> bool:
    """Whether what was typed as text is surely meant as a file or a folder."""
    return any(map(str.isalnum, text)) and any(mark in text[1:] for mark in "./\\") and os.path.exists(text)  # noqa: PTH110


def index_places(folders: list[Path] | None, urls: list[str] | None) -> list[Path | str]:
    return [*(folders or ()), *(urls or ())]


def open_index(place: Path | str, *, create: bool = False) -> Index:
    """A string is an OpenSearch URL."""
    return Index.open(place, create=create) if isinstance(place, Path) else Index.opensearch(place, create=create)


def make_checker(
    sources: list[Path] | None,
    indexes: Sequence[Path | str] | None,
    texts: list[str] | None,
    *,
    encoding: str | None,
    settings: Settings = DEFAULTS,
    leave_out: Collection[Path] = (),
    wikipedia: "Wikipedia | None" = None,
) -> Checker:
    unread: list[str] = []
    stores = open_stores(sources, indexes, texts, encoding=encoding, leave_out=leave_out, unread=unread)
    return Checker._from_stores(stores, settings, wikipedia=wikipedia, unread=unread)


def open_wikipedia(use: bool, url: str | None, contact: str | None, rate: float | None) -> "Wikipedia | None":
    if not use and url is None:
        return None
    from claimgraph.wikipedia.site import Wikipedia

    return Wikipedia(url=url, contact=contact, rate=rate)


def open_stores(
    sources: list[Path] | None,
    indexes: Sequence[Path | str] | None,
    texts: list[str] | None,
    *,
    encoding: str | None,
    leave_out: Collection[Path],
    unread: list[str] | None = None,
) -> list[KeptStore]:
    """What could not be read is shown, and added to `unread`."""
    stores = [open_index(place)._store for place in indexes or ()]
    for store in stores:
        if not store.size():
            print_warning(f"The index {store.path} is empty. Fill it with `claimgraph index add`.")
    leave_out = [*leave_out, Path("/dev/stdout"), Path("/dev/stderr")]  # The shell may have sent them into a source.
    with reading_progress() as listener:
        required = not (indexes or texts)
        listener = listener if unread is None else listener.keeping(unread)
        stores += source_stores(sources or [], listener, encoding=encoding, leave_out=leave_out, required=required)
    for text in texts or ():
        if names_a_path(text):
            print_warning(f"--evidence takes text, and {text} is a path. To read it, use --source.")
    return [*stores, text_store(texts)] if texts else stores
