"""`claimgraph mcp`"""

import os
import signal
from typing import Annotated

import typer

from claimgraph.cli.groups import with_groups
from claimgraph.cli.options import Calibration, EvidenceOptions, ModelOptions
from claimgraph.cli.serving import exit_now
from claimgraph.core.errors import InputError
from claimgraph.core.extras import require_extra
from claimgraph.readers.names import printable


@with_groups
def mcp(
    *,
    evidence: EvidenceOptions,
    detail: Annotated[
        bool, typer.Option("--detail", help="Reply with every field, unless a call asks for less.")
    ] = False,
    calibration: Calibration = None,
    models: ModelOptions,
) -> None:
    """Offer verify, check and search as MCP tools, over standard input and output.

    With no evidence here, each call brings its own.
    """
    require_extra("mcp", "mcp")
    import asyncio

    from claimgraph.server.service import Service
    from claimgraph.server.tools import make_server

    paths = [*(evidence.sources or ()), *(evidence.folders or ())]
    if missing := next((path for path in paths if not os.path.exists(path)), None):  # noqa: PTH110
        raise InputError(f"{printable(missing)} does not exist. Give its full path: a client may start anywhere.")
    settings = models.settings(calibration)
    wikipedia = evidence.wikipedia  # A bad address is refused at the start, not at the first call.

    def open_service() -> Service:
        return Service(evidence.checker(settings))

    server = make_server(open_service, has_evidence=not evidence.is_empty, wikipedia=bool(wikipedia), detailed=detail)

    async def run() -> None:
        await server.run_stdio_async()
        exit_now()

    signal.signal(signal.SIGINT, signal.SIG_DFL)  # The SDK would wait for a line of input before it gave way.
    asyncio.run(run())
