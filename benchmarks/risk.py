"""How well a run's risks rank RAGTruth's answers, and how a cut that was fitted on other answers does on them."""

import argparse
import json
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from scipy.stats import spearmanr

from claimgraph.evaluation.analysis import intervals
from claimgraph.evaluation.cut import auc, flagging
from claimgraph.readers.json_rows import read_json_rows


def sides(answers: Sequence[tuple[float, bool]]) -> list[np.ndarray]:
    return [np.array([risk for risk, faulty in answers if faulty is side]) for side in (False, True)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("answers", type=Path)
    parser.add_argument("reports", type=Path, help="What `check --texts ANSWERS --output` wrote.")
    parser.add_argument("calibrations", type=Path, nargs="*")
    options = parser.parse_args()
    rows, reports = ([row for _, row in read_json_rows(path)] for path in (options.answers, options.reports))
    answers = [(report["risk"], bool(row["unsupported"])) for row, report in zip(rows, reports, strict=True)]
    sound, faulty = sides(answers)
    lengths = [len(report["claims"]) for row, report in zip(rows, reports, strict=True) if not row["unsupported"]]
    cuts = {str(path): json.loads(path.read_text())["max_risk"] for path in options.calibrations}
    cuts["in hindsight"] = max([*sound, *faulty], key=lambda cut: (sound <= cut).mean() + (faulty > cut).mean())
    figures = {
        "auc": [auc(sound, faulty), intervals(lambda own: {"": auc(*sides(own))}, answers)[""]],
        "auc_by_task": {
            task: auc(*sides([own for own, row in zip(answers, rows, strict=True) if row["task"] == task]))
            for task in sorted({row["task"] for row in rows})
        },
        "rank_correlation_with_length_in_sound_answers": spearmanr(lengths, sound)[0],
        **{
            name: {"cut": cut, **flagging((sound > cut).tolist(), (faulty > cut).tolist())}
            for name, cut in cuts.items()
        },
    }
    print(json.dumps(figures, indent=2))


if __name__ == "__main__":
    main()
