"""What `serve` and `mcp` share."""

import os
import sys
from importlib.util import find_spec

from claimgraph._errors import UnavailableError


def require_extra(extra: str, *modules: str) -> None:
    if missing := [module for module in modules if find_spec(module) is None]:
        raise UnavailableError(f'This command needs {", ".join(missing)}. Run `pip install "claimgraph[{extra}]"`.')


def exit_now() -> None:
    """Python would wait for threads whose work nobody wants any more, such as a model's download."""
    sys.stderr.flush()
    os._exit(0)
