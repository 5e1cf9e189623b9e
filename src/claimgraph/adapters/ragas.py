"""A metric for Ragas."""

from dataclasses import dataclass, field
from typing import Any

from ragas.dataset_schema import MultiTurnSample, SingleTurnSample
from ragas.metrics.base import MetricType, MultiTurnMetric, SingleTurnMetric
from ragas.metrics.result import MetricResult

from claimgraph.adapters.scores import score
from claimgraph.checker import Checker
from claimgraph.reports.terminal import reason
from claimgraph.testing import shared_checker

_COLUMNS = {
    MetricType.SINGLE_TURN: {"response", "retrieved_contexts", "user_input:optional"},
    MetricType.MULTI_TURN: {"user_input"},
}


@dataclass
class Supported(SingleTurnMetric, MultiTurnMetric):
    """The share of a response's claims that its retrieved contexts, or its chat's tool results, bear out."""

    name: str = "supported"
    checker: Checker = field(default_factory=shared_checker, repr=False)
    _required_columns: dict[MetricType, set[str]] = field(default_factory=_COLUMNS.copy, repr=False)

    def init(self, run_config: Any) -> None:
        """Before the samples, whose time is limited."""
        self.checker.load().load_second()

    async def ascore(
        self, *, response: str, retrieved_contexts: list[str], user_input: str | None = None
    ) -> MetricResult:
        """As the metrics of `ragas.metrics.collections` are called, with the doubted sentences as its `reason`."""
        report = await self.checker.acheck(response, retrieved_contexts, question=user_input)
        return MetricResult(value=score(report), reason=reason(report))

    async def _single_turn_ascore(self, sample: SingleTurnSample, callbacks: Any) -> float:
        return score(await self.checker.acheck(sample.response, sample.retrieved_contexts, question=sample.user_input))

    async def _multi_turn_ascore(self, sample: MultiTurnSample, callbacks: Any) -> float:
        return score(await self.checker.acheck(messages=sample.user_input))
