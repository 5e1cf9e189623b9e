"""Runs readers in a second process, so that a library that aborts or hangs costs one file and not the run."""

import atexit
import faulthandler
import io
import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from importlib import import_module
from typing import Any

from claimgraph.core.errors import InputError
from claimgraph.core.limits import MAX_SILENT_SECONDS
from claimgraph.readers.file import File

# By owner, since a forked process must start its own.
_locks: dict[int, threading.Lock] = {}
_workers: dict[int, subprocess.Popen[bytes]] = {}


def read_apart(module: str, file: File, *arguments: object) -> list[Any]:
    """What the module's `read` gives for the file. The worker is kept for the next one."""
    request = module, file.name, file.source, file.read_bytes(), file.encoding, file.is_draft, arguments
    documents = []
    with _locks.setdefault(os.getpid(), threading.Lock()):
        worker = _workers.pop(os.getpid(), None)
        worker = worker if worker and worker.poll() is None else _start()
        try:
            for kind, value in _exchange(worker, request, file.source):
                if kind == "document":
                    documents.append(value)
                elif kind == "error":
                    _workers[os.getpid()] = worker
                    raise value
                else:
                    (file.warn if kind == "warning" else file.progress)(value)
            _workers[os.getpid()] = worker
        finally:
            if os.getpid() not in _workers:
                _stop(worker)
    return documents


def _exchange(worker: subprocess.Popen[bytes], request: object, source: str) -> Iterator[tuple[str, Any]]:
    requests, replies = worker.stdin, worker.stdout
    assert requests and replies
    try:
        pickle.dump(request, requests)
        requests.flush()
        yield from iter(lambda: pickle.load(replies), None)
    except (OSError, EOFError, pickle.UnpicklingError):
        raise InputError(f"{source} made its reader crash or hang. Save it again, or convert it to text.") from None


def _start() -> subprocess.Popen[bytes]:
    command = [sys.executable, "-P", "-c", f"from {__name__} import serve; serve()"]
    paths = {**os.environ, "PYTHONPATH": os.pathsep.join(filter(None, sys.path))}
    pipe = subprocess.PIPE
    worker = subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, env=paths)
    atexit.register(_stop, worker)
    return worker


def _stop(worker: subprocess.Popen[bytes]) -> None:
    worker.kill()
    with suppress(OSError, ValueError):
        worker.communicate()


def serve() -> None:
    """Ends with its parent, whose pipe then closes."""
    output = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # Libraries print.

    def send(message: tuple[str, object] | None) -> None:
        pickle.dump(message, output)
        output.flush()
        faulthandler.dump_traceback_later(MAX_SILENT_SECONDS, exit=True)

    while sys.stdin.buffer.peek(1):  # type: ignore[union-attr]
        module, name, source, data, encoding, is_draft, arguments = pickle.load(sys.stdin.buffer)
        faulthandler.dump_traceback_later(MAX_SILENT_SECONDS, exit=True)
        warn, progress = (lambda text: send(("warning", text))), (lambda text: send(("progress", text)))
        try:
            file = File(name, source, partial(io.BytesIO, data), warn, encoding, is_draft, progress)
            for document in import_module(module).read(file, *arguments):
                send(("document", document))
            send(None)
        except Exception as error:  # Parsers raise all sorts on damaged input.
            send(("error", error if isinstance(error, InputError) else file.unreadable(error)))
        faulthandler.cancel_dump_traceback_later()
