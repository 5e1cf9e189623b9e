"""What `serve` and `mcp` share."""

import os
import sys


def exit_now() -> None:
    """Python would wait for threads whose work nobody wants any more, such as a model's download."""
    sys.stderr.flush()
    os._exit(0)
