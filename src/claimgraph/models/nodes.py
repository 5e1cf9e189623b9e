"""A claim and one sentence as tokens, with a record of which tokens are whose."""

from typing import Literal, NamedTuple

from tokenizers import Tokenizer

from claimgraph.models.tokens import overlapping_halves
from claimgraph.text.context import labelled

Layout = Literal["gear", "kgat", "nli"]
"""gear: sentence | claim.  kgat: claim | title | sentence.  nli: "title: sentence" | claim."""

START, CLAIM, EVIDENCE = range(3)
_TITLE_SHARE = 8


class Node(NamedTuple):
    """With no `text`, the claim is read alone."""

    claim: str
    title: str = ""
    text: str | None = None


class NodeTokens(NamedTuple):
    """`sides` has START, CLAIM or EVIDENCE for each token. A separator belongs to the text that it closes."""

    ids: list[int]
    types: list[int]
    sides: list[int]


class NodeTokeniser:
    """Puts special tokens where the tokenizer would. Sides cannot come from token types, which RoBERTa lacks."""

    def __init__(self, tokenizer: Tokenizer, layout: Layout, max_tokens: int) -> None:
        self._tokenizer = tokenizer
        self.layout = layout
        self.max_tokens = max_tokens
        probe = tokenizer.encode("a", "a")
        first, second = ([n for n, owner in enumerate(probe.sequence_ids) if owner == side] for side in (0, 1))
        self._start = probe.ids[: first[0]]
        self._middle = probe.ids[first[-1] + 1 : second[0]]
        self._end = probe.ids[second[-1] + 1 :]
        self._second_type = probe.type_ids[second[0]]
        if not (self._start and self._middle and self._end):
            raise ValueError("its tokenizer puts no [CLS] and [SEP] tokens round a pair of texts")

    def fits(self, claim: str) -> bool:
        """Whether the claim leaves a quarter of the input for evidence."""
        return len(self._tokenizer.encode(claim, "")) <= self.max_tokens * 3 // 4

    def windows(self, node: Node) -> list[Node]:
        """The node, or overlapping parts of its sentence that each fit."""
        if node.text is None or len(node.text) <= 1 or self._excess(*self._parts(node), self.max_tokens) <= 0:
            return [node]
        return [part for half in overlapping_halves(node.text) for part in self.windows(node._replace(text=half))]

    def __call__(self, node: Node, max_tokens: int | None = None) -> NodeTokens:
        """What is too long loses tokens from the end of the longer of claim and sentence (Liu et al. 2020)."""
        claim, title, text = self._parts(node)
        for _ in range(self._excess(claim, title, text, min(max_tokens or self.max_tokens, self.max_tokens))):
            if claim or text:
                max(text, claim, key=len).pop()
        if node.text is None:
            return self._joined(claim + self._end, [], CLAIM, CLAIM)
        if self.layout == "kgat":
            return self._joined(claim + self._middle, title + text + self._end, CLAIM, EVIDENCE)
        return self._joined(text + self._middle, claim + self._end, EVIDENCE, CLAIM)

    def _parts(self, node: Node) -> tuple[list[int], list[int], list[int]]:
        title, text = [], node.text or ""
        if self.layout == "kgat":
            title = self._ids(self.shortened(node.title)) + self._end
        elif self.layout == "nli" and node.title:
            text = labelled([self.shortened(node.title)], text)
        return self._ids(node.claim), title, self._ids(text)

    def shortened(self, title: str) -> str:
        offsets, most = self._tokenizer.encode(title, add_special_tokens=False).offsets, self.max_tokens // _TITLE_SHARE
        return title if len(offsets) <= most else title[: offsets[most][0]]

    def _excess(self, claim: list[int], title: list[int], text: list[int], limit: int) -> int:
        return sum(map(len, (self._start, claim, self._middle, title, text, self._end))) - limit

    def _ids(self, text: str) -> list[int]:
        return list(self._tokenizer.encode(text, add_special_tokens=False).ids)

    def _joined(self, first: list[int], second: list[int], first_side: int, second_side: int) -> NodeTokens:
        return NodeTokens(
            self._start + first + second,
            [0] * (len(self._start) + len(first)) + [self._second_type] * len(second),
            [START] * len(self._start) + [first_side] * len(first) + [second_side] * len(second),
        )
