"""Hidden states, each computed once for a set of weights and kept in the cache.

They are read back a layer at a time: all layers of one of SentEval's tasks would take 4.8 GB.
"""

import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray

from claimgraph.core.errors import InputError
from claimgraph.models.tokens import BATCH_TOKENS, batches_by_length
from claimgraph.studies.cache import check_room, fingerprint
from claimgraph.studies.database import open_database
from claimgraph.studies.inputs import Input
from claimgraph.studies.model import Model
from claimgraph.studies.progress import Progress

Vectors = NDArray[np.float32]

_COLUMNS = "token TEXT, layer INTEGER, vector BLOB, UNIQUE (token, layer)"


class Token(NamedTuple):
    """A place in an input. [CLS] is at 0."""

    input: Input
    position: int = 0


class States:
    """`layers` counts the embeddings, as layer 0. `key` tells these weights from any others."""

    def __init__(self, model: Model, key: str, database: sqlite3.Connection) -> None:
        self._model = model
        self._database = database
        self.key = key
        self.layers = model.layers + 1

    def compute(self, tokens: Sequence[Token], progress: Progress, title: str = "Hidden states") -> list[str]:
        """Run the encoder on each input that has a token not yet kept. Returns the names that `read` takes."""
        names = [fingerprint(token.input.ids, token.input.types, token.position) for token in tokens]
        missing: dict[tuple[int, ...], dict[str, Token]] = {}
        for name, token in zip(names, tokens, strict=True):
            if not self._database.execute("SELECT 1 FROM states WHERE token = ?", (name,)).fetchone():
                missing.setdefault((*token.input.ids, *token.input.types), {})[name] = token
        wanted = list(missing.values())
        inputs = [next(iter(own.values())).input for own in wanted]
        check_room(sum(map(len, wanted)) * self.layers * self._model.backbone.width * 4)
        with progress(title, len(inputs)) as advance:
            for batch in batches_by_length(inputs, BATCH_TOKENS[self._model.backbone.runtime.device.type]):
                states = self._run([inputs[place] for place in batch])
                rows = [
                    (name, layer, vector.tobytes())
                    for place, own in zip(batch, states, strict=True)
                    for name, token in wanted[place].items()
                    for layer, vector in enumerate(own[token.position])
                ]
                with self._database:
                    self._database.executemany("INSERT OR IGNORE INTO states VALUES (?, ?, ?)", rows)
                advance(len(batch))
        return names

    def read(self, names: Sequence[str], layer: int) -> Vectors:
        """[names, width]"""
        vectors = np.empty((len(names), self._model.backbone.width), np.float32)
        for row, name in enumerate(names):
            found = self._database.execute("SELECT vector FROM states WHERE token = ? AND layer = ?", (name, layer))
            vectors[row] = np.frombuffer(found.fetchone()[0], np.float32)
        return vectors

    @torch.no_grad()
    def _run(self, batch: Sequence[Input]) -> Vectors:
        """[batch, tokens, layers, width]"""
        model = self._model
        states = model.backbone.model(**model.tensors(batch), output_hidden_states=True).hidden_states or ()
        if [layer.shape[-1] for layer in states] != [model.backbone.width] * self.layers:
            raise InputError(f"{model.name} gives no hidden state of one width for each layer. Name another encoder.")
        return torch.stack(states, 2).cpu().numpy()


@contextmanager
def open_states(model: Model) -> Iterator[States]:
    if not model.tokenise.join([]).special[:1].any():
        raise InputError(f"{model.name} puts no [CLS] before a text. Name a BERT, RoBERTa or DeBERTa model.")
    key = model.fingerprint()
    with open_database("states", _COLUMNS, key) as database:
        yield States(model, key, database)
