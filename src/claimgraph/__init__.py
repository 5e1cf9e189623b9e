"""Check claims against documents, and cite the sentences that decide.

The names in `__all__` are the public interface. Whatever starts with an underscore may change in any release.
"""

from claimgraph._checker import Checker
from claimgraph._errors import ClaimgraphError, InputError, SourceWarning, UnavailableError
from claimgraph._indexing.index import Index
from claimgraph._records import Evidence, Verdict
from claimgraph._reports import CheckedClaim, Report
from claimgraph._settings import Settings
from claimgraph._version import __version__

__all__ = [
    "CheckedClaim",
    "Checker",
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
