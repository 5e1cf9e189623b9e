"""Times one `verify` in a new process, against one that only imports torch and reads the two models' weights."""

import json
import sys
from statistics import median

from compare import CLAIMGRAPH, run

from claimgraph.models.hub import DEFAULT_NLI, DEFAULT_RANKER, model_folder

RUNS = 7
# `load_file` only maps a file, so each tensor is copied to have it read.
FLOOR = """
import sys, torch
from safetensors.torch import load_file
weights = [tensor.clone() for path in sys.argv[1:] for tensor in load_file(path).values()]
"""


def main() -> None:
    files = [model_folder(name) / "model.safetensors" for name in (DEFAULT_NLI, DEFAULT_RANKER)]
    verify = [*CLAIMGRAPH, "verify", "The mill opened in 1902.", "--evidence", "The mill opened in 1920."]
    pairs = [(run(sys.executable, "-c", FLOOR, *files).seconds, run(*verify).seconds) for _ in range(RUNS)]
    floor, ours = map(median, zip(*pairs, strict=True))
    print(json.dumps({"torch_and_weights_seconds": floor, "verify_seconds": ours, "ratio": ours / floor}, indent=2))


if __name__ == "__main__":
    main()
