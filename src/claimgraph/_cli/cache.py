"""`claimgraph cache`"""

import typer

from claimgraph._cli import console, options
from claimgraph._indexing.cache import cache_info, clear_cache

app = typer.Typer(help="Show or empty the cached copies of --source.", no_args_is_help=True, rich_markup_mode=None)


@app.command()
def info(as_json: options.AsJson = False) -> None:
    """Show where the cache is and whose text it holds."""
    cache = cache_info()
    if as_json:
        console.print_json(cache)
        return
    console.print_line(f"{cache['path']}: {cache['bytes'] / 1e6:,.1f} MB")
    for source in cache["sources"]:
        console.print_line(f"- {source['source']}: {source['files']:,} file(s), {source['bytes'] / 1e6:,.1f} MB")


@app.command()
def clear() -> None:
    """Delete the cache. Your files, indexes and models stay."""
    console.print_line(f"Cleared {clear_cache():,} cached source(s).")
