"""Check claims against documents, and cite the sentences that decide.

The names in `__all__` are the public interface. All else may change in any release.
"""

from claimgraph.checker import Checker
from claimgraph.core.errors import ClaimgraphError, InputError, SourceWarning, UnavailableError
from claimgraph.core.records import Evidence, Verdict
from claimgraph.core.results import CheckedClaim, Citation, Report
from claimgraph.core.version import __version__
from claimgraph.index.index import Index
from claimgraph.settings import Settings

__all__ = [
    "CheckedClaim",
    "Checker",
    "Citation",
    "ClaimgraphError",
    "Evidence",
    "Index",
    "InputError",
    "Report",
    "Settings",
    "SourceWarning",
    "UnavailableError",
    "Verdict",
    "__version__",
]
