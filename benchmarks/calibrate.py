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
from claimgraph.models.embedder import Embedder
from claimgraph.models.encoder import Encoder
from claimgraph.models.forward import FastClassifier
from claimgraph.models.hub import DEFAULT_RANKER, EMBEDDER, MULTILINGUAL_NLI, PINNED_REVISIONS
from claimgraph.models.linear import Linear
from claimgraph.models.quantised import CALIBRATIONS, channels
from claimgraph.models.runtime import choose_runtime
from claimgraph.models.tokens import Tokens
from claimgraph.readers.claims import read_claims

sys.path.append(str(Path(__file__).with_name("head")))
from generated import generate
from written import translated_rows

_ENGLISH_SETS = (
    "for the English models: an index of FEVER's pages, paper_dev, one of SciFact's corpus, its training claims"
)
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
def calibration(classify: FastClassifier, sequences: Sequence[Tokens]) -> dict[str, Tensor]:
    watched, layers, length = {}, [], 0
    for number, layer in enumerate(classify.stack.layers):
        own = {}
        for role in filter(lambda role, layer=layer: getattr(layer, role), ROLES):
            reads_all = role == "project" or layer.cls_query is None
            own[role] = Watched(getattr(layer, role), lambda reads_all=reads_all: length if reads_all else 1)
            watched[f"{number}.{role}"] = own[role]
        layers.append(replace(layer, **own))
    classify = replace(classify, stack=replace(classify.stack, layers=layers))
    for tokens in sequences:
        length = len(tokens.ids)
        classify([tokens])
    return {key: linear.channels().half() for key, linear in watched.items()}


def save(name: str, pairs: Sequence[Pair]) -> None:
    runtime = choose_runtime("cpu", "float32")
    if name == EMBEDDER:
        model = Embedder(runtime)
        sequences = [model.tokens(text) for pair in pairs for text in pair]
    else:
        model = Encoder.load(name, runtime)
        sequences = [model.windows(*pair, claim_first=name == DEFAULT_RANKER)[0].tokens for pair in pairs]
    save_file(calibration(model.classify, sequences), CALIBRATIONS / f"{PINNED_REVISIONS[name]}.safetensors")
    print(name, flush=True)


def translated_pairs() -> list[Pair]:
    """Claims in each language, with a piece of their documents."""
    draw = random.Random(0)
    return [
        (row.claim, row.texts[0].text[: draw.randint(60, 600)]) for row in draw.sample(list(translated_rows()), PAIRS)
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("english", type=Path, nargs="*", metavar="WIKI FEVER ABSTRACTS SCIFACT", help=_ENGLISH_SETS)
    parser.add_argument("--model", action="append", choices=list(PINNED_REVISIONS), help="all by default")
    options = parser.parse_args()
    names = options.model or list(PINNED_REVISIONS)
    for name in set(names) & {EMBEDDER, MULTILINGUAL_NLI}:
        save(name, translated_pairs())
    if not (names := [name for name in names if name not in (EMBEDDER, MULTILINGUAL_NLI)]):
        return
    wiki, fever, abstracts, scifact = options.english
    settings = Settings(precision="float32")
    sets = [(Checker(settings=settings), [(row.claim, list(row.evidence)) for row in generate(CLAIMS)])]
    for index, claims in ((wiki, fever), (abstracts, scifact)):
        rows = islice(read_claims(claims), 0, CLAIMS * 20, 20)
        sets.append((Checker.from_index(Index.open(index), settings=settings), [row.claim for row in rows]))
    read = [pairs_read(checker, claims) for checker, claims in sets]
    CALIBRATIONS.mkdir(exist_ok=True)
    for name in names:
        pairs = [pair for own in read for pair in own["ranker" if name == DEFAULT_RANKER else "verifier"]]
        chosen = random.Random(0).sample(pairs, PAIRS * (4 if name == DEFAULT_RANKER else 1))
        save(name, chosen)


if __name__ == "__main__":
    main()
