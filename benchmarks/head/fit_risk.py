"""Prints the weights of `verdict/risk.py`, fitted on the RAGTruth answers that no adapter was trained on."""

import argparse
from pathlib import Path

from gather import HEAD_SHARE
from rows import Text, chance
from sklearn.linear_model import LogisticRegression

from claimgraph import Checker
from claimgraph.claims.claims import split_claims
from claimgraph.claims.draft import text_draft
from claimgraph.core.stopwatch import Stopwatch
from claimgraph.evidence.cases import Job
from claimgraph.readers.json_rows import read_json_rows
from claimgraph.verdict.decision import ruling
from claimgraph.verdict.risk import Signs, signs


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    checker, found, marked = Checker(), [], []
    models = checker.load()
    for _, row in read_json_rows(parser.parse_args().data / "ragtruth/fit.jsonl.gz"):
        if chance(Text(row["evidence"][0]).id, "head") >= HEAD_SHARE:
            continue
        corpus, text = (
            checker.corpus.with_texts(row["evidence"]),
            split_claims(text_draft(row["text"]), row["question"]),
        )
        ready = [own for claim in text.claims if isinstance((own := checker.prepare(claim, corpus)).job, Job)]
        cases = models.cases([own.job for own in ready], checker.settings, Stopwatch().stage) if ready else []
        for (claim, _, _), (graph, findings) in zip(ready, models.verifier.weighed(cases), strict=True):
            if findings:
                found.append(signs(graph.case, findings, is_misquoted=bool(ruling(graph.case, findings)[2])))
                marked.append(any(own["start"] < claim.end and claim.start < own["end"] for own in row["unsupported"]))
    model = LogisticRegression(C=10).fit(found, marked)
    print(f"{len(marked):,} sentences, {sum(marked):,} of them marked")
    print(Signs(*model.coef_[0].round(2).tolist()), model.intercept_[0].round(2))


if __name__ == "__main__":
    main()
