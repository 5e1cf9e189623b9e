"""What training gives back, and how it is written to a folder."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from torch import nn

from claimgraph.models import saved
from claimgraph.training.checkpoint import write_tensors


@dataclass(frozen=True)
class Trained:
    """`options` build `head` again. `metric` is the score in the last stage's points of the `curve`."""

    head: nn.Module
    options: Mapping[str, Any]
    curve: Sequence[dict[str, Any]]
    metric: str

    def write(self, folder: Path, role: str, model: str, encoder: str | None, base: str | None) -> None:
        write_tensors(self.head.state_dict(), folder / saved.WEIGHTS)
        (folder / saved.CURVE).write_text("".join(json.dumps(point) + "\n" for point in self.curve), encoding="utf-8")
        saved.Manifest(role, model, encoder, self.options, base).write(folder)
