"""Rebuilds the linear model that tells claims from other spans in other languages. It learns from the English ones."""

import argparse
import random
from pathlib import Path

import numpy as np
from fit import facts, written
from safetensors.numpy import save_file
from sklearn.linear_model import LogisticRegression

from claimgraph.claims.abroad import WEIGHTS
from claimgraph.claims.framing import uncapitalised
from claimgraph.models.embedder import embedder

# No rule takes these off in other languages, and they look like remarks that the sources lack something.
FRAMES = (
    *("According to the context, ", "Based on the documents provided, ", "The passages state that ", "The text says: "),
    *("From the information given, ", "The sources mention that ", "It follows from the excerpts that ", "In short, "),
)
FRAMED = 1500


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    spans = [own for own in (*written("written"), *facts(parser.parse_args().data)) if not own.is_heading]
    draw, claims = random.Random(0), [own for own in spans if own.kind == 0]
    spans += [own._replace(text=draw.choice(FRAMES) + uncapitalised(own.text)) for own in draw.sample(claims, FRAMED)]
    model = LogisticRegression(C=20, max_iter=500).fit(
        embedder()([own.text for own in spans]), [own.kind for own in spans]
    )
    weights = {"weight": model.coef_, "bias": model.intercept_}
    save_file({name: np.ascontiguousarray(own, np.float32) for name, own in weights.items()}, WEIGHTS)


if __name__ == "__main__":
    main()
