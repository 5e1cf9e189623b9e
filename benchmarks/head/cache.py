"""Keeps what the encoders have worked out, so that a run can be stopped and repeated."""

import sqlite3
from array import array
from collections.abc import Sequence
from pathlib import Path

import torch
from torch import Tensor

from claimgraph.models.encoder import Encoder
from claimgraph.models.tokens import Tokens


def remember(encoder: Encoder, path: Path) -> Encoder:
    """The encoder, which now looks each sequence up in the file before it reads it."""
    classify, labels = encoder._classify, len(encoder.labels)
    store = sqlite3.connect(path, timeout=600)
    store.execute("PRAGMA journal_mode = WAL")
    store.execute("CREATE TABLE IF NOT EXISTS outputs (tokens BLOB PRIMARY KEY, output BLOB)")

    def kept(key: bytes) -> Tensor | None:
        row = store.execute("SELECT output FROM outputs WHERE tokens = ?", [key]).fetchone()
        return row and torch.frombuffer(bytearray(row[0]), dtype=torch.float32)

    def cached(batch: Sequence[Tokens]) -> tuple[Tensor, Tensor]:
        keys = [array("i", tokens.ids).tobytes() for tokens in batch]
        if new := {key: tokens for key, tokens in zip(keys, batch, strict=True) if kept(key) is None}:
            outputs = torch.cat(classify(list(new.values())), dim=1).numpy()
            with store:
                store.executemany("REPLACE INTO outputs VALUES (?, ?)", zip(new, map(bytes, outputs), strict=True))
        rows = torch.stack([kept(key) for key in keys])
        return rows[:, :labels], rows[:, labels:]

    encoder._classify = cached
    return encoder
