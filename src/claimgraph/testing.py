"""For tests of a chatbot's answers."""

from functools import cache

from claimgraph.checker import Checker, Texts
from claimgraph.core.results import Report
from claimgraph.reports.terminal import reason
from claimgraph.texts import Messages

__all__ = ["assert_supported"]


@cache
def shared_checker() -> Checker:
    """The one that is used where none is given, so that a process loads the models once."""
    return Checker()


def assert_supported(
    text: str | None = None,
    evidence: Texts | None = None,
    *,
    question: str | None = None,
    messages: Messages | None = None,
    checker: Checker | None = None,
) -> Report:
    """The report of `Checker.check`, if the text passes. One that makes no claim does.

    Raises:
        AssertionError: It is flagged, or has a sentence that could not be checked. The message shows each such
            sentence with its evidence.
    """
    __tracebackhide__ = True  # pytest then points at the caller.
    report = (checker or shared_checker()).check(text, evidence, question=question, messages=messages)
    if report.flagged is not False:
        raise AssertionError(reason(report))
    return report
