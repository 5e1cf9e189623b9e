"""The fixture `claimgraph_checker`. pytest loads this module in every run, so it imports nothing heavy."""

from typing import TYPE_CHECKING

import pytest

if TYPE_CHECKING:
    from claimgraph.checker import Checker


@pytest.fixture(scope="session")
def claimgraph_checker() -> "Checker":
    """The checker that `assert_supported` uses, with its models loaded."""
    from claimgraph.testing import shared_checker

    shared_checker().load()
    return shared_checker()
