"""A metric for DeepEval."""

from typing import Any

from deepeval.metrics import BaseMetric
from deepeval.test_case import LLMTestCase

from claimgraph.adapters.scores import score
from claimgraph.checker import Checker
from claimgraph.core.errors import InputError
from claimgraph.core.threads import in_thread
from claimgraph.reports.terminal import reason
from claimgraph.testing import shared_checker


class Supported(BaseMetric):
    """The share of an output's claims that its retrieval context and its tools' outputs bear out."""

    __name__ = "Supported (claimgraph)"
    evaluation_model = "claimgraph"
    include_reason = True
    verbose_mode = False

    def __init__(self, threshold: float = 1.0, checker: Checker | None = None) -> None:
        """DeepEval copies a metric for each test case, by the attributes that are named as these arguments."""
        self.threshold = threshold
        self.checker = checker or shared_checker()

    def measure(self, test_case: LLMTestCase, *args: Any, **kwargs: Any) -> float:
        row = {name: getattr(test_case, name) for name in ("input", "actual_output", "tools_called")}
        contexts = test_case.context if test_case.retrieval_context is None else test_case.retrieval_context
        evidence = contexts and [
            own if isinstance(own, str) else {"text": own.context, "url": own.source} for own in contexts
        ]
        (report,) = self.checker.check_many([row | {"evidence": evidence}])
        if report.error:
            raise InputError(report.error.removeprefix("Text 1: ").replace('"evidence"', "retrieval_context"))
        self.score, self.reason = score(report), reason(report)
        self.success = self.score >= self.threshold
        return self.score

    async def a_measure(self, test_case: LLMTestCase, *args: Any, **kwargs: Any) -> float:
        return await in_thread(lambda: self.measure(test_case))
