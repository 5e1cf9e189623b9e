"""Checks an answer while it is being written."""

from collections.abc import AsyncIterable, AsyncIterator, Callable, Iterable, Iterator, Sequence
from functools import partial

from claimgraph.claims.claims import Claim, split_claims
from claimgraph.claims.draft import text_draft
from claimgraph.claims.unfinished import finished, last_break, readable
from claimgraph.core.errors import InputError
from claimgraph.core.results import CheckedClaim, Report
from claimgraph.core.threads import arrivals, in_thread, one_by_one
from claimgraph.texts import Text

Chunks = Iterable[str | None] | AsyncIterable[str | None]

_CHUNKS_AHEAD = 100_000
# The whole text is split each time, so a long one is split again only when it has grown by this share.
_GROWTH = 0.01


class Stream:
    """The claims of an answer as they are checked. Go through it once, with `for` or `async for`.

    A claim comes again at the end, with the same `start`, if the rest changes its outcome, as a list of references can.

    Attributes:
        text: What has arrived so far.
    """

    def __init__(
        self,
        chunks: Chunks,
        start: Callable[[], Text],
        judge: Callable[[Text, Sequence[Claim]], Iterable[CheckedClaim]],
        report: Callable[[Text, Sequence[CheckedClaim]], Report],
    ) -> None:
        """`start` gives the question and the evidence, with an empty text."""
        self.text = ""
        self._chunks, self._start, self._judge, self._make_report = chunks, start, judge, report
        self._current: Text | None = None
        self._report: Report | None = None
        self._verdicts: dict[Claim, CheckedClaim] = {}
        self._given: dict[int, tuple[int, str]] = {}
        self._examined = 0

    @property
    def report(self) -> Report:
        """The report that `check` gives on the whole text."""
        if self._report is None:
            raise InputError("The answer has not ended yet. Go through the stream, and then take its report.")
        return self._report

    def __iter__(self) -> Iterator[CheckedClaim]:
        if not isinstance(self._chunks, Iterable):
            raise InputError("The chunks arrive asynchronously. Go through the stream with `async for`.")
        self._begin()
        for chunk in self._chunks:
            yield from self._add([chunk])
        yield from self._finish()

    async def __aiter__(self) -> AsyncIterator[CheckedClaim]:
        await in_thread(self._begin)
        chunks = self._chunks if isinstance(self._chunks, AsyncIterable) else one_by_one(self._chunks)
        async for arrived in arrivals(chunks, _CHUNKS_AHEAD):
            for claim in await in_thread(partial(self._add, arrived)):
                yield claim
        for claim in await in_thread(self._finish):
            yield claim

    def _begin(self) -> Text:
        self._current = self._current or self._start()
        return self._current

    def _add(self, chunks: Sequence[object]) -> list[CheckedClaim]:
        for chunk in chunks:
            if not isinstance(chunk, str | None):
                raise InputError(f"A chunk must be a string, not {type(chunk).__name__}. Give each one's text.")
            self.text += chunk or ""
        if (end := last_break(self.text, self._examined)) <= self._examined * (1 + _GROWTH):
            return []
        self._examined = end
        text = self._split(readable(self.text))
        return self._news(self._checked(text, [own for own in finished(text.split) if own.start not in self._given]))

    def _finish(self) -> list[CheckedClaim]:
        text = self._split(self.text)
        self._report = self._make_report(text, self._checked(text, text.split.due))
        return self._news(self._report.claims)

    def _split(self, words: str) -> Text:
        text = self._begin()
        return text._replace(split=split_claims(text_draft(words), text.split.question, text.corpus.names))

    def _checked(self, text: Text, claims: Sequence[Claim]) -> list[CheckedClaim]:
        new = [claim for claim in dict.fromkeys(claims) if claim not in self._verdicts]
        self._verdicts.update(zip(new, self._judge(text, new), strict=True))
        return [self._verdicts[claim] for claim in claims]

    def _news(self, claims: Sequence[CheckedClaim]) -> list[CheckedClaim]:
        news = [claim for claim in claims if self._given.get(claim.start) != (claim.end, claim.outcome)]
        self._given.update((claim.start, (claim.end, claim.outcome)) for claim in news)
        return news
