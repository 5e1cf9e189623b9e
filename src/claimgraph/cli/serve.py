"""`claimgraph serve`"""

import re
import signal
import sys
import threading
import webbrowser
from pathlib import Path
from typing import Annotated

import typer
from platformdirs import user_data_path

from claimgraph.cli import console
from claimgraph.cli.groups import with_groups
from claimgraph.cli.options import Calibration, EvidenceOptions, ModelOptions
from claimgraph.cli.serving import exit_now
from claimgraph.core.errors import InputError
from claimgraph.core.extras import require_extra

_SHORT_TOKEN = 16
# The models take the interpreter's lock again after every operator. Beside a thread that is splitting a long text,
# they would wait the default 5 ms each time.
_SWITCH_SECONDS = 0.0002


@with_groups
def serve(
    file: Annotated[Path | None, typer.Argument(metavar="[FILE]", help="A text to open on the desk.")] = None,
    *,
    evidence: EvidenceOptions,
    host: Annotated[str, typer.Option(metavar="H", help="Any address but loopback needs a token.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(metavar="N", min=0, max=65535, help="0 picks a free one.")] = 8000,
    token: Annotated[
        str | None,
        typer.Option(metavar="TEXT", envvar="CLAIMGRAPH_TOKEN", help="What requests must send as a bearer token."),
    ] = None,
    queue: Annotated[
        int, typer.Option(metavar="N", min=1, max=1024, help="The most requests in hand. Further ones get 429.")
    ] = 64,
    reviews: Annotated[
        Path | None,
        typer.Option(
            metavar="DIR",
            envvar="CLAIMGRAPH_REVIEWS",
            help="Where reviews are kept. With a token, none is unless given.",
        ),
    ] = None,
    opens: Annotated[bool, typer.Option("--open", help="Open the desk in a browser.")] = False,
    calibration: Calibration = None,
    models: ModelOptions,
) -> None:
    """Serve the editor's desk and an HTTP API.

    With no evidence here, each request brings its own.
    """
    require_extra("web", "fastapi", "uvicorn", "python_multipart")
    from claimgraph.server.address import bind, listen
    from claimgraph.server.desk.desk import Desk
    from claimgraph.server.server import Server
    from claimgraph.server.service import Service

    _check_token(token)
    settings = models.settings(calibration)
    folder = reviews or (None if token else user_data_path("claimgraph", appauthor=False) / "reviews")
    with bind(host, port, token) as listener:
        checker = evidence.checker(settings, leave_out=[file] if file else [])
        desk = Desk(Service(checker, threads=queue), folder and folder.expanduser().absolute())
        review = f"/#{desk.review_of(file)}/check" if file else ""
        server = Server(desk, queue=queue, token=token)
        for stop in (signal.SIGINT, signal.SIGTERM):  # uvicorn raises the signal again when it has drained.
            signal.signal(stop, lambda *_: server.stop())
        sys.setswitchinterval(_SWITCH_SECONDS)
        url = listen(listener)
        kept = f"Reviews are kept in {folder}" if folder else "Reviews are held in memory only"
        console.print_note(f"Listening on {url} and loading the models. {kept}.")
        if opens:
            threading.Thread(target=webbrowser.open, args=[url + review], daemon=True).start()
        ready = f"Ready. Open {url}{review} in a browser. Ctrl-C stops the server."
        server.run(listener, lambda: console.print_note(ready))
    exit_now()


def _check_token(token: str | None) -> None:
    if token is None:
        return
    if not re.fullmatch(r"[!-~]+", token):
        raise InputError("The token must be ASCII, with no spaces, and not empty. Try `openssl rand -hex 16`.")
    if len(token) < _SHORT_TOKEN:
        console.print_warning(f"A token of under {_SHORT_TOKEN} characters may be guessed. Try `openssl rand -hex 16`.")
