"""The state of a stage of training, in one safetensors file that a kill cannot leave half written."""

import json
import os
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import torch
from safetensors import safe_open
from safetensors.torch import save_file
from torch import Tensor

from claimgraph.core.errors import InputError, UnavailableError

_FORMAT = "1"


@dataclass
class Position:
    """How far a stage has come. `losses` are those of the updates since the last point of the `curve`."""

    step: int = 0
    finished: bool = False
    losses: list[float] = field(default_factory=list)
    curve: list[dict[str, Any]] = field(default_factory=list)


@dataclass
class State:
    weights: dict[str, Tensor]
    optimiser: torch.optim.Optimizer
    best: dict[str, Tensor] = field(default_factory=dict)
    position: Position = field(default_factory=Position)

    def keep_as_best(self) -> None:
        self.best = {name: weight.detach().to("cpu", copy=True) for name, weight in self.weights.items()}

    def finish(self) -> None:
        """Go back to the best weights, and let go of what only further training would need."""
        with torch.no_grad():
            for name, weight in self.best.items():
                self.weights[name].copy_(weight)
        self.best = {}
        self.optimiser.state.clear()
        self.position.finished = True

    def save(self, path: Path) -> None:
        tensors = {f"weights/{name}": weight for name, weight in self.weights.items()}
        tensors |= {f"best/{name}": weight for name, weight in self.best.items()}
        for number, moments in self.optimiser.state_dict()["state"].items():
            tensors |= {f"optimiser/{number}/{name}": value for name, value in moments.items()}
        draft = path.with_suffix(".draft")
        metadata = {"format": _FORMAT, "position": json.dumps(asdict(self.position))}
        write_tensors(tensors, draft, metadata)
        with draft.open("rb+") as stream:
            os.fsync(stream.fileno())
        draft.replace(path)

    def restore(self, path: Path) -> None:
        try:
            self._restore(path)
        except Exception as error:  # safetensors raises bare exceptions.
            raise InputError(
                f"The checkpoint {path} is damaged, or was made for another model ({str(error)[:200]}). "
                "Delete it to start this stage again."
            ) from error

    def _restore(self, path: Path) -> None:
        moments: dict[int, dict[str, Tensor]] = {}
        with safe_open(path, "pt") as file, torch.no_grad():
            self.position = Position(**json.loads(file.metadata()["position"]))
            for name, weight in self.weights.items():
                weight.copy_(file.get_tensor(f"weights/{name}"))
            for key in file.keys():  # noqa: SIM118
                match key.split("/"):
                    case ["best", name]:
                        self.best[name] = file.get_tensor(key).clone()
                    case ["optimiser", number, name]:
                        moments.setdefault(int(number), {})[name] = file.get_tensor(key).clone()
        self.optimiser.load_state_dict(self.optimiser.state_dict() | {"state": moments})


def write_tensors(tensors: dict[str, Tensor], path: Path, metadata: dict[str, str] | None = None) -> None:
    try:
        save_file({name: tensor.detach().cpu().contiguous() for name, tensor in tensors.items()}, path, metadata)
    except Exception as error:  # safetensors raises bare exceptions.
        raise UnavailableError(f"{path} could not be written ({error}). Check the disk's space.") from error
