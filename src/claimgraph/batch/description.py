"""Tells one run from another, so that a run resumes only with the inputs and settings that it began with."""

import hashlib
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from claimgraph.checker import Checker
from claimgraph.core.files import digest
from claimgraph.core.version import __version__
from claimgraph.models.hub import describe
from claimgraph.settings import encoder_names, model_names

_MODEL_FILES = (".safetensors", ".json")
_PACKAGE = Path(__file__).parents[1]  # It holds the built-in heads and calibrations.


def describe_run(checker: Checker, command: str, inputs: Sequence[str | Path]) -> dict[str, Any]:
    """`inputs` are typed claims and files of them. A pipe cannot be read twice, so the journal checks it row by row."""
    settings, site = checker.settings, checker.corpus.wikipedia
    models = dict.fromkeys([*model_names(settings).values(), *encoder_names(settings).values()])
    return {
        "claimgraph's version": __version__,
        "the command": command,
        "the input": digest(map(_content, inputs)),
        "the evidence": [*(store.stamp() for store in checker.corpus.stores), site and site.host],
        "the models": digest([*map(_weights, models), *map(_content, sorted(_PACKAGE.rglob("*.safetensors")))]),
        **{f"--{name.replace('_', '-')}": value for name, value in asdict(settings).items() if name != "threads"},
    }


def _content(item: str | Path) -> str | None:
    if isinstance(item, str):
        return item
    if item == Path("-") or item.is_relative_to("/dev") or not item.is_file():
        return None
    with item.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def _weights(model: str) -> object:
    if not Path(model).is_dir():
        return describe(model)["revision"]
    files = sorted(path for path in Path(model).rglob("*") if path.is_file() and path.suffix in _MODEL_FILES)
    return [(path.name, path.stat().st_size, path.stat().st_mtime_ns) for path in files]
