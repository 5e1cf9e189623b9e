"""Rebuilds the calibrations that let the built-in models run in int8: the centre and size of each layer's inputs.

They are measured in float32, on what the models read for some claims of each set and for the generated ones.
"""

import argparse
import random
import sys
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path

import torch
from agreement import Pair, pairs_read
from safetensors.torch import save_file
from torch import Tensor

from claimgraph import Checker, Index, Settings
from claimgraph.models.encoder import Encoder
from claimgraph.models.hub import DEFAULT_RANKER, PINNED_REVISIONS
from claimgraph.models.linear import Linear
from claimgraph.models.quantised import CALIBRATIONS, channels
from claimgraph.models.runtime import choose_runtime
from claimgraph.readers.claims import read_claims

sys.path.append(str(Path(__file__).with_name("head")))
from generated import generate

CLAIMS = 30
PAIRS = 100
ROLES = ("project", "cls_query", "attention_output", "expand", "contract")


class Watched:
    """A linear layer that sums up its first `rows()` inputs. The rest are padding."""

    def __init__(self, linear: Linear, rows: Callable[[], int]) -> None:
        self._linear, self._rows, self._seen, self._count = linear, rows, [], 0

    def __call__(self, x: Tensor) -> Tensor:
        real = x[: self._rows()]
        self._seen.append(torch.stack([real.sum(0), real.square().sum(0), real.amin(0), real.amax(0)]))
        self._count += len(real)
        return self._linear(x)

    def then_gelu(self, x: Tensor) -> Tensor:
        return torch.nn.functional.gelu(self(x))

    def then_add(self, x: Tensor, residual: Tensor) -> Tensor:
        return self(x) + residual

    def channels(self) -> Tensor:
        sums, squares, lows, highs = torch.stack(self._seen, 1)
        mean = sums.sum(0) / self._count
        deviation = (squares.sum(0) / self._count - mean**2).clamp(min=0).sqrt()
        weight = self._linear(torch.eye(len(mean))) - self._linear(torch.zeros(1, len(mean)))
        return channels(weight.T, mean, deviation, torch.maximum(highs.amax(0) - mean, mean - lows.amin(0)))


@torch.inference_mode()
def calibration(name: str, pairs: Sequence[Pair]) -> dict[str, Tensor]:
    encoder = Encoder.load(name, choose_runtime("cpu", "float32"))
    watched, layers, length = {}, [], 0
    for number, layer in enumerate(encoder.classify.stack.layers):
        own = {}
        for role in filter(lambda role, layer=layer: getattr(layer, role), ROLES):
            reads_all = role == "project" or layer.cls_query is None
            own[role] = Watched(getattr(layer, role), lambda reads_all=reads_all: length if reads_all else 1)
            watched[f"{number}.{role}"] = own[role]
        layers.append(replace(layer, **own))
    classify = replace(encoder.classify, stack=replace(encoder.classify.stack, layers=layers))
    for pair in pairs:
        tokens = encoder.windows(*pair, claim_first=name == DEFAULT_RANKER)[0].tokens
        length = len(tokens.ids)
        classify([tokens])
    return {key: linear.channels().half() for key, linear in watched.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("wiki", type=Path, help="an index of FEVER's pages")
    parser.add_argument("fever", type=Path, help="FEVER's paper_dev")
    parser.add_argument("abstracts", type=Path, help="an index of SciFact's corpus")
    parser.add_argument("scifact", type=Path, help="SciFact's training claims")
    parser.add_argument("--model", action="append", choices=list(PINNED_REVISIONS), help="all by default")
    options = parser.parse_args()
    settings = Settings(precision="float32")
    sets = [(Checker(settings=settings), [(row.claim, list(row.evidence)) for row in generate(CLAIMS)])]
    for index, claims in ((options.wiki, options.fever), (options.abstracts, options.scifact)):
        rows = islice(read_claims(claims), 0, CLAIMS * 20, 20)
        sets.append((Checker.from_index(Index.open(index), settings=settings), [row.claim for row in rows]))
    read = [pairs_read(checker, claims) for checker, claims in sets]
    CALIBRATIONS.mkdir(exist_ok=True)
    for name in options.model or PINNED_REVISIONS:
        pairs = [pair for own in read for pair in own["ranker" if name == DEFAULT_RANKER else "verifier"]]
        chosen = random.Random(0).sample(pairs, PAIRS * (4 if name == DEFAULT_RANKER else 1))
        save_file(calibration(name, chosen), CALIBRATIONS / f"{PINNED_REVISIONS[name]}.safetensors")
        print(name, flush=True)


if __name__ == "__main__":
    main()
