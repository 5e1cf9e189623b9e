"""Packs maps small enough for a page: 512 tokens of BERT-base are 38 million weights. viewer.js unpacks them."""

import base64
import zlib

import numpy as np

from claimgraph.studies.inputs import Maps, Mask

_SHORT = 128
_FINE, _COARSE = 255, 63


def pack(maps: Maps, special: Mask) -> dict[str, str]:
    """Two deflated arrays in base64, each with a row for every layer, head and token.

    "exact" has float32s: the weight on each special token, then that on all others together. "codes" has a byte for
    each token: the root of its weight, as a share of the row's largest on an ordinary token. So a row that gives
    nearly all to [SEP] keeps its detail when [SEP] is hidden.
    """
    levels = _FINE if len(special) <= _SHORT else _COARSE
    codes, exact = [], []
    for layer in maps:
        ordinary = layer * ~special
        largest = np.maximum(ordinary.max(-1, keepdims=True), np.finfo(np.float32).tiny)
        codes.append(np.rint(np.sqrt(ordinary / largest) * levels).astype(np.uint8))
        exact.append(np.concatenate([layer[..., special], ordinary.sum(-1, keepdims=True)], -1).astype("<f4"))
    return {"codes": _deflated(np.stack(codes).tobytes()), "exact": _deflated(np.stack(exact).tobytes())}


def _deflated(data: bytes) -> str:
    compressor = zlib.compressobj(strategy=zlib.Z_RLE)  # The codes hardly repeat, so a search would only take time.
    return base64.b64encode(compressor.compress(data) + compressor.flush()).decode()
