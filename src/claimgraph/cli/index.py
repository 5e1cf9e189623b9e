"""`claimgraph index`"""

from pathlib import Path
from typing import Annotated

import typer

from claimgraph.cli import console, options
from claimgraph.core.cpu import usable_cores
from claimgraph.core.errors import InputError
from claimgraph.index.adding import add_files, list_files
from claimgraph.index.index import Index

app = typer.Typer(
    help="Keep an index of documents: add, build, remove, info.", no_args_is_help=True, rich_markup_mode=None
)

OpenSearch = Annotated[str | None, typer.Option(metavar="URL", help="An index on OpenSearch, in place of DIR.")]


@app.command()
def add(
    arguments: Annotated[
        list[str], typer.Argument(metavar="DIR PATH...", help="The index's folder, and files and folders of documents.")
    ],
    opensearch: OpenSearch = None,
    replace: Annotated[
        bool, typer.Option("--replace", help="Also replace documents from other files that have the same ids.")
    ] = False,
    encoding: options.Encoding = None,
    as_json: options.AsJson = False,
) -> None:
    """Add documents. A file replaces what came from it before. A new folder becomes an index."""
    place, paths = _place(arguments, opensearch, "the documents' files or folders")
    with console.reading_progress() as listener:
        files = list_files(list(map(Path, paths)), listener)
        index = options.open_index(place, create=True)
        update = add_files(index.store, files, listener, encoding, replace=replace)
    if not update.added:
        raise InputError(f"No document could be read from {', '.join(paths)}, so nothing was added or replaced.")
    if as_json:
        console.print_json({"added": update.added, "replaced": update.replaced, "documents": len(index)})
    else:
        replacing = f", replacing {update.replaced:,}" if update.replaced else ""
        console.print_line(f"Added {_documents(update.added)}{replacing}. {_holding(index)}")


@app.command()
def build(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A new folder for the index.")],
    paths: Annotated[list[Path], typer.Argument(metavar="PATH...", help="A dump, its parts, or other documents.")],
    workers: Annotated[
        int | None, typer.Option(metavar="N", min=1, max=1024, help="Processes for wikitext; by default one a core.")
    ] = None,
    encoding: options.Encoding = None,
    as_json: options.AsJson = False,
) -> None:
    """Index a huge corpus, such as a Wikipedia dump, in parallel. After a stop, the same command resumes."""
    from claimgraph.index.building import build_index

    with console.reading_progress() as listener:
        build_index(folder, list_files(paths, listener), listener, encoding, workers or usable_cores())
    index = Index.open(folder)
    if not len(index):
        raise InputError(f"No document could be read from {', '.join(map(str, paths))}, so the index is empty.")
    if as_json:
        console.print_json({"documents": len(index)})
    else:
        console.print_line(_holding(index))


@app.command()
def remove(
    arguments: Annotated[
        list[str], typer.Argument(metavar="DIR ID...", help="The index's folder, and ids or paths of documents.")
    ],
    opensearch: OpenSearch = None,
) -> None:
    """Remove documents by id, or by the path of their file or folder."""
    place, ids = _place(arguments, opensearch, "the ids or paths to remove")
    index = options.open_index(place)
    console.print_line(f"Removed {_documents(index.remove(*ids))}. {_holding(index)}")


@app.command()
def info(
    folder: Annotated[Path | None, typer.Argument(metavar="DIR", help="The index's folder.")] = None,
    opensearch: OpenSearch = None,
    as_json: options.AsJson = False,
) -> None:
    """Show an index's format and size."""
    if (place := folder or opensearch) is None or (folder and opensearch):
        raise InputError("Name one index: its folder, or --opensearch URL.")
    console.print_figures(options.open_index(place).info(), as_json=as_json)


def _place(arguments: list[str], url: str | None, wanted: str) -> tuple[Path | str, list[str]]:
    """The index, and the other arguments."""
    if url is not None:
        return url, arguments
    if arguments[0].startswith(("http://", "https://")):
        raise InputError("An index's folder cannot be a URL. For an OpenSearch server, put --opensearch before it.")
    if len(arguments) < 2:
        raise InputError(f"Give the index's folder, and then {wanted}.")
    return Path(arguments[0]), arguments[1:]


def _holding(index: Index) -> str:
    return f"{index.path} holds {_documents(len(index))}."


def _documents(count: int) -> str:
    return f"{count:,} document{'s' * (count != 1)}"
