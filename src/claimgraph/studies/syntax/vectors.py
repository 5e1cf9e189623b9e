"""Frozen word vectors for the probes."""

from collections.abc import Collection
from pathlib import Path

import torch
from torch import Tensor

from claimgraph.core.errors import InputError
from claimgraph.readers.single import open_single
from claimgraph.studies.model import Model

_WIDTH = 100
_SPREAD = 0.5  # About that of GloVe's numbers, for which the probes' learning rate was chosen.


def read_vectors(path: Path, wanted: Collection[str]) -> dict[str, Tensor]:
    """From GloVe's or word2vec's text format. Words that it lacks share one vector, the mean of those found."""
    found: dict[str, Tensor] = {}
    width = 0
    with open_single(path) as file, file.open_text() as stream:
        for number, line in enumerate(stream, 1):
            fields = line.rstrip().replace("\t", " ").split(" ")
            if fields == [""] or (not width and len(fields) == 2 and all(map(str.isdecimal, fields))):
                continue
            width = width or max(1, len(fields) - 1)
            word = " ".join(fields[:-width])
            if len(fields) <= width or (word in wanted and word not in found):
                found[word] = _vector(fields, width, f"{file.source}, line {number}")
        if not found:
            raise InputError(f"{file.source} has none of the treebank's words. Give vectors for words in lower case.")
    unknown = torch.stack(list(found.values())).mean(0)
    return {word: found.get(word, unknown) for word in wanted}


def embedding_vectors(model: Model, wanted: Collection[str]) -> dict[str, Tensor]:
    """A stand-in for GloVe: the mean input embedding of a word's pieces, on the 100 main axes of all embeddings."""
    embeddings = model.backbone.model.get_input_embeddings().weight.detach().cpu()
    centred = embeddings - embeddings.mean(0)
    reduced = centred @ torch.linalg.eigh(centred.T @ centred).eigenvectors[:, -_WIDTH:]
    reduced *= _SPREAD / reduced.std()
    pieces = {word: model.backbone.tokenizer.encode(f" {word}", add_special_tokens=False).ids for word in wanted}
    return {word: reduced[ids].sum(0) / max(1, len(ids)) for word, ids in pieces.items()}


def _vector(fields: list[str], width: int, place: str) -> Tensor:
    try:
        vector = torch.tensor([float(value) for value in fields[1:][-width:]])
    except ValueError:
        vector = torch.empty(0)
    if len(vector) != width or not vector.isfinite().all():
        raise InputError(f"{place}: this is not a word and {width} numbers. Give vectors in GloVe's text format.")
    return vector
