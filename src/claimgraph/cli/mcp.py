"""`claimgraph mcp`"""

import os
import signal

from claimgraph.cli import options
from claimgraph.cli.options import DEFAULTS
from claimgraph.cli.serving import exit_now
from claimgraph.core.errors import InputError
from claimgraph.core.extras import require_extra
from claimgraph.readers.names import printable
from claimgraph.settings import Settings


def mcp(
    sources: options.Sources = None,
    folders: options.Indexes = None,
    opensearch: options.OpenSearch = None,
    texts: options.Texts = None,
    use_wikipedia: options.UseWikipedia = False,
    wikipedia_url: options.WikipediaUrl = None,
    contact: options.Contact = None,
    wikipedia_rate: options.WikipediaRate = None,
    encoding: options.Encoding = None,
    min_confidence: options.MinConfidence = DEFAULTS.min_confidence,
    quality: options.Quality = DEFAULTS.quality,
    verifier: options.Verifier = DEFAULTS.verifier,
    labels: options.Labels = None,
    ranker: options.Ranker = DEFAULTS.ranker,
    candidates: options.Candidates = DEFAULTS.candidates,
    threshold: options.Threshold = DEFAULTS.threshold,
    device: options.Device = DEFAULTS.device,
    precision: options.Precision = DEFAULTS.precision,
    threads: options.Threads = None,
) -> None:
    """Offer verify, check and search as MCP tools, over standard input and output.

    With no evidence here, each call brings its own.
    """
    require_extra("mcp", "mcp")
    import asyncio

    from claimgraph.server.service import Service
    from claimgraph.server.tools import make_server

    indexes = options.index_places(folders, opensearch)
    paths = [*(sources or ()), *(folders or ())]
    if missing := next((path for path in paths if not os.path.exists(path)), None):  # noqa: PTH110
        raise InputError(f"{printable(missing)} does not exist. Give its full path: a client may start anywhere.")
    settings = Settings(
        quality=quality,
        verifier=verifier,
        labels=options.split_labels(labels),
        ranker=ranker,
        candidates=candidates,
        threshold=threshold,
        min_confidence=min_confidence,
        device=device,
        precision=precision,
        threads=threads,
    )
    wikipedia = options.open_wikipedia(use_wikipedia, wikipedia_url, contact, wikipedia_rate)

    def open_service() -> Service:
        checker = options.make_checker(
            sources, indexes, texts, encoding=encoding, settings=settings, wikipedia=wikipedia
        )
        return Service(checker, own_texts=len(texts or ()))

    server = make_server(
        open_service, has_evidence=bool(sources or indexes or texts or wikipedia), wikipedia=bool(wikipedia)
    )

    async def run() -> None:
        await server.run_stdio_async()
        exit_now()

    signal.signal(signal.SIGINT, signal.SIG_DFL)  # The SDK would wait for a line of input before it gave way.
    asyncio.run(run())
