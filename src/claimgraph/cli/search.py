"""`claimgraph search`"""

from dataclasses import asdict
from typing import Annotated

import typer

from claimgraph.cli import console, options
from claimgraph.core.errors import InputError
from claimgraph.reports.terminal import print_evidence


def search(
    query: Annotated[str, typer.Argument(metavar="QUERY", help="Words or a claim; there is no query syntax.")],
    sources: options.Sources = None,
    folders: options.Indexes = None,
    opensearch: options.OpenSearch = None,
    texts: options.Texts = None,
    use_wikipedia: options.UseWikipedia = False,
    wikipedia_url: options.WikipediaUrl = None,
    contact: options.Contact = None,
    wikipedia_rate: options.WikipediaRate = None,
    encoding: options.Encoding = None,
    k: Annotated[int, typer.Option("-k", metavar="N", help="How many sentences to show.")] = 10,
    as_json: options.AsJson = False,
) -> None:
    """Find the sentences that best match a query, without a model."""
    indexes = options.index_places(folders, opensearch)
    wikipedia = options.open_wikipedia(use_wikipedia, wikipedia_url, contact, wikipedia_rate)
    if not (sources or indexes or texts or wikipedia):
        raise InputError(options.NO_EVIDENCE)
    found = options.make_checker(sources, indexes, texts, encoding=encoding, wikipedia=wikipedia).search(query, k=k)
    screen = console.stdout()
    for item in found:
        if as_json:
            console.print_json({name: value for name, value in asdict(item).items() if name not in ("weight", "label")})
        else:
            print_evidence(screen, item)
    if not found:
        console.print_note("No sentence matches.")
