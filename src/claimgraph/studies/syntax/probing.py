"""Trains and scores each probe. The maps wait on disk, as a treebank's take gigabytes."""

import random
import tempfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from typing import IO

import numpy as np
import torch
from torch import Tensor, nn

from claimgraph.studies.inputs import Maps
from claimgraph.studies.progress import Progress
from claimgraph.studies.syntax.parsing import PUNCTUATION
from claimgraph.studies.syntax.probes import (
    AttentionProbe,
    DistanceProbe,
    Example,
    attachment_score,
    passes,
    right_branching,
    train,
)
from claimgraph.studies.syntax.sentences import Parsed

MIN_TRAINING = 40
MIN_TEST = 10

_VALIDATION_SHARE = 10


class MapFile:
    """The word maps of each sentence, in float16. `loaders` read them back as [n + 2, n + 2, all heads]."""

    def __init__(self, stream: IO[bytes]) -> None:
        self._stream = stream
        self._end = 0
        self.loaders: list[Callable[[], Tensor]] = []

    def add(self, maps: Maps) -> None:
        stored = torch.from_numpy(maps).flatten(0, 1).permute(1, 2, 0).half().contiguous().numpy()
        self.loaders.append(partial(self._load, self._end, stored.shape))
        self._stream.seek(self._end)
        self._end += self._stream.write(stored.tobytes())

    def _load(self, start: int, shape: tuple[int, ...]) -> Tensor:
        self._stream.seek(start)
        data = bytearray(self._stream.read(2 * int(np.prod(shape))))
        return torch.frombuffer(data, dtype=torch.float16).view(shape)


@contextmanager
def map_file() -> Iterator[MapFile]:
    with tempfile.TemporaryFile(prefix="claimgraph-") as stream:
        yield MapFile(stream)


class Probing:
    """Trains on nine tenths of the sentences that are not held out, and validates on the rest."""

    def __init__(
        self, sentences: Sequence[Parsed], vectors: Mapping[str, Tensor], heads: int, seed: int, progress: Progress
    ) -> None:
        self._sentences, self._vectors, self._heads = sentences, vectors, heads
        self._seed, self._progress = seed, progress
        self._width = len(next(iter(vectors.values())))
        places = [place for place, sentence in enumerate(sentences) if not sentence.held_out]
        random.Random(seed).shuffle(places)
        cut = len(places) // _VALIDATION_SHARE
        test = [place for place, sentence in enumerate(sentences) if sentence.held_out]
        self._splits = places[cut:], places[:cut], test
        self.sizes = dict(zip(("training", "validation", "test"), map(len, self._splits), strict=True))
        self.passes = passes(self.sizes["training"])

    def with_trained_maps(self, maps: MapFile) -> dict[str, float]:
        splits = self._examples(maps)
        return {
            "right_branching": attachment_score(right_branching, splits[2]),
            "distances_and_words": self._score("distances and words", lambda: DistanceProbe(self._width), *splits),
            "attention": self._score("attention", lambda: AttentionProbe(self._heads, 0), *splits),
            "attention_and_words": self._score("attention and words", self._with_words, *splits),
        }

    def with_random_maps(self, maps: MapFile) -> dict[str, float]:
        return {"random_attention_and_words": self._score("random attention", self._with_words, *self._examples(maps))}

    def _with_words(self) -> AttentionProbe:
        return AttentionProbe(self._heads, self._width)

    def _score(self, title: str, build: Callable[[], nn.Module], *splits: Sequence[Example]) -> float:
        training, validation, test = splits
        with torch.random.fork_rng([]):
            torch.manual_seed(self._seed)
            probe = build()
        with self._progress(f"Probe: {title}", self.passes * len(training)) as advance:
            train(probe, training, validation, self._seed, advance)
        return attachment_score(probe, test)

    def _examples(self, maps: MapFile) -> list[list[Example]]:
        def example(place: int) -> Example:
            words = self._sentences[place].words
            return Example(
                maps.loaders[place],
                torch.stack([self._vectors[word.form.lower()] for word in words]),
                torch.tensor([word.head for word in words]),
                torch.tensor([word.relation.lower() not in PUNCTUATION for word in words]),
            )

        return [list(map(example, split)) for split in self._splits]
