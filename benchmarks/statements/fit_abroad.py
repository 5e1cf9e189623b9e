"""Rebuilds the linear model that tells claims from other spans in other languages. It learns from the English ones."""

import argparse
from pathlib import Path

import numpy as np
from fit import facts, written
from safetensors.numpy import save_file
from sklearn.linear_model import LogisticRegression

from claimgraph.claims.abroad import WEIGHTS
from claimgraph.models.embedder import embedder


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    spans = [own for own in (*written("written"), *facts(parser.parse_args().data)) if not own.is_heading]
    model = LogisticRegression(C=20, max_iter=500).fit(
        embedder()([own.text for own in spans]), [own.kind for own in spans]
    )
    weights = {"weight": model.coef_, "bias": model.intercept_}
    save_file({name: np.ascontiguousarray(own, np.float32) for name, own in weights.items()}, WEIGHTS)


if __name__ == "__main__":
    main()
