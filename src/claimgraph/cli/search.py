"""`claimgraph search`"""

from typing import Annotated

import typer

from claimgraph.cli import console, options
from claimgraph.cli.groups import with_groups
from claimgraph.cli.options import EvidenceOptions
from claimgraph.core.errors import InputError
from claimgraph.reports.terminal import print_evidence


@with_groups
def search(
    query: Annotated[str, typer.Argument(metavar="QUERY", help="Words or a claim; there is no query syntax.")],
    evidence: EvidenceOptions,
    k: Annotated[int, typer.Option("-k", metavar="N", help="How many sentences to show.")] = 10,
    as_json: options.AsJson = False,
) -> None:
    """Find the sentences that best match a query, without a model."""
    if evidence.is_empty:
        raise InputError(options.NO_EVIDENCE)
    found = evidence.corpus().search(query, k)
    screen = console.stdout()
    for item in found:
        if as_json:
            console.print_json(
                {name: value for name, value in item.to_dict().items() if name not in ("weight", "label")}
            )
        else:
            print_evidence(screen, item)
    if not found:
        console.print_note("No sentence matches.")
