"""Code and lists of references, which no model reads. Their addresses, flags and names must be in a source."""

from claimgraph.claims.claims import Claim
from claimgraph.claims.draft import REFERENCE
from claimgraph.core.records import NOT_ENOUGH_INFO, SUPPORTS, Span, Verdict, certain
from claimgraph.evidence.catalogue import Catalogue
from claimgraph.text.literals import code_literals


def screen(claim: Claim, catalogue: Catalogue) -> Verdict:
    """A reference's address can be known for an invention only beside evidence that came with addresses."""
    is_judged = claim.unless != REFERENCE or catalogue.has_addresses
    spans = [Span(claim.text[start:end], start, end) for start, end in code_literals(claim.text)] if is_judged else []
    unfound = {literal for literal in {span.text for span in spans} if not catalogue.holds(literal)}
    unbacked = tuple(span for span in spans if span.text in unfound)
    return certain(claim.text, NOT_ENOUGH_INFO if unbacked else SUPPORTS, unbacked)
