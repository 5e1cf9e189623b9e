"""A run as JUnit XML, with a test case for each text."""

import shutil
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO
from xml.etree.ElementTree import Element, SubElement, tostring

from claimgraph.core.results import CheckedClaim, Report
from claimgraph.reports.paths import ShortPaths
from claimgraph.reports.terminal import inert, reasons, shortened
from claimgraph.reports.wording import NO_CLAIMS, OUTCOMES, last_question, visible

Failures = Callable[[Report], Sequence[CheckedClaim]]


@contextmanager
def junit_writer(
    stream: TextIO, suite: str, failures: Failures, named: Sequence[Path]
) -> Iterator[Callable[[Report], None]]:
    """The totals come first in the file, so the cases wait in a temporary one."""
    paths, counts = ShortPaths(named), Counter[str]()
    with tempfile.TemporaryFile("w+", encoding="utf-8") as cases:

        def add(report: Report) -> None:
            case = _case(paths.report(report), suite, failures)
            counts.update(own.tag for own in case.iter())
            cases.write(visible(tostring(case, encoding="unicode")) + "\n")

        yield add
        totals = f'tests="{counts["testcase"]}" failures="{counts["failure"]}" errors="{counts["error"]}"'
        stream.write('<?xml version="1.0" encoding="utf-8"?>\n')
        stream.write(f'<testsuites name="claimgraph" {totals}>\n<testsuite name="claimgraph" {totals} skipped="0">\n')
        cases.seek(0)
        shutil.copyfileobj(cases, stream)
        stream.write("</testsuite>\n</testsuites>\n")


def _case(report: Report, suite: str, failures: Failures) -> Element:
    """What could not be checked is an error, unless the text fails anyway."""
    case = Element("testcase", classname=suite, name=suite if report.id is None else str(report.id))
    failed, unchecked = failures(report), [claim for claim in report.claims if claim.error]
    asked = f"Asked: {shortened(inert(question))}\n" if (question := last_question(report)) else ""
    if failed:
        worst = max(failed, key=lambda claim: claim.risk or 0)
        message = f"{OUTCOMES[worst.outcome]}: {shortened(inert(worst.text))}"
        SubElement(case, "failure", type=worst.outcome, message=message).text = asked + reasons([*failed, *unchecked])
    elif problem := report.error or (unchecked and unchecked[0].error):
        SubElement(case, "error", type="unchecked", message=problem).text = reasons(unchecked) or problem
    elif not report.claims:
        SubElement(case, "system-out").text = NO_CLAIMS
    return case
