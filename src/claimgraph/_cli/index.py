"""`claimgraph index`"""

from pathlib import Path
from typing import Annotated

import typer

from claimgraph._cli import console, options
from claimgraph._errors import InputError
from claimgraph._indexing.adding import add_files, list_files
from claimgraph._indexing.index import Index

app = typer.Typer(help="Keep an index of documents: add, remove, info.", no_args_is_help=True, rich_markup_mode=None)

Folder = Annotated[Path, typer.Argument(metavar="DIR", help="The index's folder.")]


@app.command()
def add(
    folder: Folder,
    paths: Annotated[list[Path], typer.Argument(metavar="PATH...", help="Files and folders of documents.")],
    encoding: options.Encoding = None,
    as_json: options.AsJson = False,
) -> None:
    """Add documents, replacing those with the same ids. A new folder becomes an index."""
    with console.reading_progress() as listener:
        files = list_files(paths, listener)
        index = Index.open(folder, create=True)
        update = add_files(index._store, files, listener, encoding)
    if not update.added:
        raise InputError(
            f"No document could be read from {', '.join(map(str, paths))}, so nothing was added or replaced."
        )
    if as_json:
        console.print_json({"added": update.added, "replaced": update.replaced, "documents": len(index)})
    else:
        replacing = f", replacing {update.replaced:,}" if update.replaced else ""
        console.print_line(f"Added {_documents(update.added)}{replacing}. {folder} holds {_documents(len(index))}.")


@app.command()
def remove(
    folder: Folder, ids: Annotated[list[str], typer.Argument(metavar="ID...", help="Ids, as `search` shows them.")]
) -> None:
    """Remove documents by id."""
    index = Index.open(folder)
    console.print_line(f"Removed {_documents(index.remove(*ids))}. {folder} holds {_documents(len(index))}.")


@app.command()
def info(folder: Folder, as_json: options.AsJson = False) -> None:
    """Show an index's format and size."""
    console.print_figures(Index.open(folder).info(), as_json=as_json)


def _documents(count: int) -> str:
    return f"{count:,} document{'s' * (count != 1)}"
