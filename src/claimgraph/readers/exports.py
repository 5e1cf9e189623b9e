"""What is particular to the files that Ragas and DeepEval write."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from claimgraph.readers.fields import find_key

_SOURCED = re.compile(r"deepeval_source=(.*?),deepeval_context=(.*)", re.DOTALL)
# The rows of a Markdown table, or else a bar with no space beside it.
_TABLE_OR_BAR = re.compile(
    r"(?:^|(?<=\|))\|[^\n]*\|\r?\n\|[ :|-]+\|(?:\r?\n\|(?:[^|\n]+\|)+)*|(?P<bar>(?<! )\|(?! ))", re.M
)


def deepeval_cases(value: Any) -> list[Any] | None:
    """The rows of a test run, if this is one."""
    run = value.get("testRunData", value) if isinstance(value, dict) else None
    if not isinstance(run, dict) or (run is value and "conversationalTestCases" not in run):
        return None
    lists = (run.get("testCases"), run.get("conversationalTestCases"))
    return [row for rows in lists if isinstance(rows, list) for row in rows]


def own_contexts(row: Mapping[str, Any], contexts: Any) -> Any:
    """The contexts as they were before the export: apart, and with their ids and sources."""
    if isinstance(contexts, str) and find_key(row, ("actualoutput", "turns")):
        contexts = list(_unjoined(contexts))
    if not isinstance(contexts, list) or not all(isinstance(own, str) for own in contexts):
        return contexts
    ids = row.get(find_key(row, ["retrievedcontextids"]) or "")
    if isinstance(ids, list) and len(ids) == len(contexts):
        return [{"id": id, "text": text} for id, text in zip(ids, contexts, strict=True)]
    return [{"url": found[1], "text": found[2]} if (found := _SOURCED.match(own)) else own for own in contexts]


def _unjoined(cell: str) -> Iterator[str]:
    """DeepEval joins texts with a bar, and does not escape the bars within them."""
    start = 0
    for found in _TABLE_OR_BAR.finditer(cell):
        if found["bar"]:
            yield cell[start : found.start()]
            start = found.end()
    yield cell[start:]
