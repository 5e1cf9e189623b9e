from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest
from server.running import running
from tiny import save_tiny

from claimgraph import Checker, Settings


@pytest.fixture(scope="session")
def tiny_settings(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tiny")
    return Settings(verifier=save_tiny(folder / "verifier"), ranker=save_tiny(folder / "ranker", labels=("score",)))


@pytest.fixture(scope="module")
def tiny(tiny_settings):
    """A server with tiny models and no evidence, for tests that leave it as they found it."""
    with running(Checker(settings=tiny_settings)) as served:
        yield served


@pytest.fixture
def pool():
    with ThreadPoolExecutor(32) as pool:
        yield pool


@pytest.fixture
def serve(tiny_settings, pool):
    """Starts a server of the test's own. It ends before `pool`, so a failed test leaves no client waiting."""
    with ExitStack() as stack:

        def start(checker=None, **options):
            return stack.enter_context(running(checker or Checker(settings=tiny_settings), **options))

        yield start
