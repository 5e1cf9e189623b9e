import time

import pytest
from wikipedia.stand_in import StandIn

from claimgraph.wikipedia import access, pace
from claimgraph.wikipedia.site import Wikipedia

MILL = """The Venn mill is a watermill on the river Orwell. It opened in 1902.


== History ==


=== Closure ===
The Venn mill closed in 1950 after a flood.


== External links ==
Friends of the Venn mill"""


class Clock:
    """Sleeping takes no time, and is noted."""

    def __init__(self):
        self.sleeps = []

    def monotonic(self):
        return 1000.0 + sum(self.sleeps)

    def time(self):
        return time.time()

    def sleep(self, seconds):
        self.sleeps.append(seconds)


@pytest.fixture(autouse=True)
def clock(monkeypatch):
    monkeypatch.setattr(pace, "time", clock := Clock())
    return clock


@pytest.fixture(autouse=True)
def site(monkeypatch):
    """The stand-in. It also takes the place of the default site, which no test may reach."""
    with StandIn() as site:
        monkeypatch.setattr(access, "DEFAULT_URL", site.url)
        monkeypatch.delenv("CLAIMGRAPH_CONTACT", raising=False)
        monkeypatch.setenv("no_proxy", "*")
        site.add("Venn mill", MILL, revision=4711)
        yield site


@pytest.fixture
def told():
    return []


@pytest.fixture
def wikipedia(site, told):
    return Wikipedia(url=site.url, contact="me@example.org", warn=told.append)


@pytest.fixture
def titles(wikipedia):
    return lambda claim: [document.title for document in wikipedia.documents(claim)]
