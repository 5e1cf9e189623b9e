"""Whether a span states something that can be checked. In doubt it does.

The ranker's small encoder decides, with an adapter that `benchmarks/statements/fit.py` rebuilds.
"""

import threading
from functools import cache, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from claimgraph.models.hub import DEFAULT_RANKER, announce_downloads

if TYPE_CHECKING:
    from claimgraph.models.encoder import Encoder

CLAIM, ABSENCE = "claim", "absence"
QUESTION, REFUSAL, OPINION, NO_STATEMENT, HEADING = "question", "refusal", "opinion", "no statement", "heading"
KINDS = (CLAIM, ABSENCE, QUESTION, REFUSAL, OPINION, NO_STATEMENT, HEADING)

ADAPTER = Path(__file__).parent / "shipped" / "statements.safetensors"
# A span is checked if it is at least this likely to be a claim.
DOUBT = 0.1
# No courtesy is longer.
_LONGEST = 400

_loading = threading.Lock()


def kind_of(text: str, *, is_heading: bool = False, doubt: float = DOUBT) -> str:
    """`text` is plain. An absence says that the sources do not have something."""
    if len(text) > _LONGEST:
        return CLAIM
    claim, *others = odds(text, is_heading=is_heading)
    return CLAIM if claim >= doubt else KINDS[1 + others.index(max(others))]


@lru_cache(maxsize=4096)
def odds(text: str, *, is_heading: bool) -> tuple[float, ...]:
    """The probability of each kind, from the tags of [CLS]."""
    with _loading:
        encoder = _encoder()
    ((output,),) = encoder.read([("heading" * is_heading, text)], claim_first=True)
    return tuple(output.tags[0].softmax(0).tolist())


@cache
def _encoder() -> "Encoder":
    """In float32 on the CPU, so that every machine splits a text alike."""
    import torch  # `--help` must not wait for it.

    from claimgraph.models.encoder import Encoder
    from claimgraph.models.runtime import Runtime

    announce_downloads([DEFAULT_RANKER])
    return Encoder.load(DEFAULT_RANKER, Runtime(torch.device("cpu"), torch.float32), adapter=ADAPTER)
