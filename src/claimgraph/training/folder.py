"""A run's output folder. The work is done in NAME.partial, and NAME appears only when the model is whole."""

import json
import os
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from claimgraph.batch.output import partial_path
from claimgraph.core.errors import InputError, UnavailableError
from claimgraph.core.files import write_atomically
from claimgraph.models.saved import FILES, MANIFEST, is_saved
from claimgraph.settings import BUILT_IN_VERIFIERS

_RUN = "run.json"
_LOCK = "run.lock"
_MODEL = "model"
_REPLACED = "replaced"


def check_folder(output: Path, *, overwrite: bool) -> None:
    """Refuse a bad output before any work is done. Nothing but a trained model is ever replaced."""
    if str(output) in BUILT_IN_VERIFIERS:
        raise InputError(f"--verifier {output} means a built-in verifier, so that name would hide yours. Pick another.")
    if output.exists() and not output.is_dir():
        raise InputError(f"The output {output} is a file. Name a folder for the model.")
    if output.is_dir() and Path.cwd().is_relative_to(output.resolve()):
        raise InputError(f"The output {output} is the folder that you are in, or above it. Name a new folder.")
    if output.is_dir() and any(output.iterdir()):
        others = sorted(path.name for path in output.iterdir() if path.name not in FILES or not is_saved(output))
        if others:
            raise InputError(f"The output {output} holds other files, such as {others[0]}. Name a new or empty folder.")
        if not overwrite:
            raise InputError(
                f"The output {output} holds a model. Add --overwrite to replace it, or name another folder."
            )
    work = partial_path(output)
    if work.exists() and not (work / _RUN).is_file() and (not work.is_dir() or _has_more_than_a_lock(work)):
        raise InputError(f"{work} is in the way of the run's checkpoints. Move it, or name another output.")


@contextmanager
def working_in(output: Path, run: Mapping[str, Any], *, overwrite: bool) -> Iterator[None]:
    """Holds NAME.partial for this run. Checkpoints of the same run are kept, and those of another need `overwrite`."""
    work = partial_path(output)
    work.mkdir(parents=True, exist_ok=True)
    lock = FileLock(work / _LOCK)
    try:
        lock.acquire(timeout=0)
    except Timeout:
        raise UnavailableError(f"Another run is training into {output}. Wait for it, or name another output.") from None
    is_done = False
    try:
        _claim(work, json.loads(json.dumps(run, default=str)), overwrite=overwrite)
        yield
        is_done = True
    finally:
        lock.release()
        if is_done or not any(path.suffix == ".safetensors" or path.name == _REPLACED for path in work.iterdir()):
            shutil.rmtree(work, ignore_errors=True)


@contextmanager
def publishing(output: Path) -> Iterator[Path]:
    """An empty folder, which takes the output's place if the block ends well."""
    target, work = Path(os.path.realpath(output)), partial_path(output)
    shutil.rmtree(work / _MODEL, ignore_errors=True)
    (work / _MODEL).mkdir()
    yield work / _MODEL
    for path in (work / _MODEL).rglob("*.safetensors"):
        shutil.copymode(work / _MODEL / MANIFEST, path)  # safetensors lets only the owner read.
    if target.exists():
        shutil.rmtree(work / _REPLACED, ignore_errors=True)
        target.rename(work / _REPLACED)
    (work / _MODEL).rename(target)


def _claim(work: Path, run: dict[str, Any], *, overwrite: bool) -> None:
    checkpoints = list(work.glob("*.safetensors"))
    try:
        earlier = dict(json.loads((work / _RUN).read_bytes()))
    except (OSError, ValueError, TypeError):
        earlier = {}
    if changed := [name for name in run if checkpoints and earlier.get(name) != run[name]]:
        if not overwrite:
            raise InputError(
                f"{work} holds an unfinished run that differs in: {', '.join(changed)}. "
                "Repeat that run's command to resume it, or add --overwrite to start again."
            )
        for path in checkpoints:
            path.unlink()
    write_atomically(work / _RUN, json.dumps(run, indent=2))


def _has_more_than_a_lock(work: Path) -> bool:
    return any(path.name != _LOCK and not path.name.startswith(f".{_RUN}") for path in work.iterdir())
