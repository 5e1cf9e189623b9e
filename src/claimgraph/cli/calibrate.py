"""`claimgraph calibrate`"""

import json
from collections import Counter
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Annotated, Any

import numpy as np
import typer
from rich.table import Table

from claimgraph.batch.output import check_file, open_text_output
from claimgraph.batch.texts import CHECKING
from claimgraph.cli import console, options
from claimgraph.cli.batch import Placement, open_batch
from claimgraph.cli.groups import with_groups
from claimgraph.cli.options import EvidenceOptions, ModelOptions
from claimgraph.core.calibration import calibration_file
from claimgraph.core.errors import InputError
from claimgraph.core.results import Report
from claimgraph.evaluation.cut import auc, cross_validated, fit_cut, flagging
from claimgraph.readers.claim_rows import FAULTY, LABELLED_TEXTS, SOUND, ClaimRow
from claimgraph.readers.claims import read_claims

_FEWEST, _ENOUGH = 2, 30
_WEAK_AUC = 0.6
_COLUMNS = {"precision": "Precision", "recall": "Recall", "sound_passed": "Sound passed"}

_Judged = dict[str | None, list[tuple[float, bool]]]
"""By label, each text's risk, and whether it is flagged without a calibration."""


@with_groups
def calibrate(
    labelled: Annotated[
        Path,
        typer.Argument(metavar="LABELLED", help='Rows as for `check --texts`, each with "supported": true or false.'),
    ],
    output: Annotated[Path, typer.Option(metavar="FILE", help="Where to write the calibration, as JSON.")],
    recall: Annotated[
        float | None,
        typer.Option(
            metavar="SHARE", help="Flag this share of faulty texts. By default both kinds of miss count alike."
        ),
    ] = None,
    *,
    evidence: EvidenceOptions,
    as_json: options.AsJson = False,
    overwrite: options.Overwrite = False,
    models: ModelOptions,
    placement: Placement,
) -> None:
    """Fit the risk above which a text is flagged to your own labels. Use it with --calibration FILE."""
    settings = models.settings()
    if recall is not None and not 0 < recall <= 1:
        raise InputError(f"--recall is {recall:g}. Give a share above 0 and up to 1, such as 0.9.")
    check_file(output, overwrite=overwrite, inputs=[labelled, *(evidence.sources or [])])
    rows = _rows(labelled, evidence.encoding)
    checker = evidence.checker(settings, leave_out=[labelled, output])
    batch = open_batch(checker, placement, "calibrate", [labelled], output, overwrite=overwrite)
    with batch as running, open_text_output(output) as stream:
        judged, left_out = _judged(running.run(CHECKING, rows))
        saved = _fitted(judged, recall, settings.risk_rests_on(), labelled)
        stream.write(json.dumps(saved, indent=2) + "\n")
    if as_json:
        console.print_json(saved)
    else:
        _print_figures(saved)
    _warn(saved)
    left = f" {left_out:,} of the rows could not be used." * bool(left_out)
    console.print_note(f"Written to {output}. Use it with --calibration {output}.{left}")
    if left_out:
        raise typer.Exit(console.BAD_INPUT)


def _rows(path: Path, encoding: str | None) -> list[ClaimRow]:
    """A file with too few labels is refused before any text is checked."""
    rows = list(read_claims(path, encoding=encoding, kind=LABELLED_TEXTS))
    labels = Counter(row.label for row in rows)
    if min(labels[SOUND], labels[FAULTY]) < _FEWEST:
        with console.first_few(console.print_error) as complain:
            for error in filter(None, (row.error for row in rows)):
                complain(error)
        raise _too_few(path, labels[SOUND], labels[FAULTY])
    return rows


def _too_few(path: Path, sound: int, faulty: int) -> InputError:
    return InputError(
        f"{path} has too few labelled texts that can be checked: {sound:,} sound and {faulty:,} faulty. "
        f"A cut needs {_FEWEST} of each, and {_ENOUGH} to be trusted."
    )


def _judged(results: Iterable[tuple[ClaimRow, Report]]) -> tuple[_Judged, int]:
    judged: _Judged = {SOUND: [], FAULTY: []}
    left_out = 0
    with console.first_few(console.print_error) as complain, console.claims_progress(None) as advance:
        for row, report in results:
            if report.risk is None:
                left_out += 1
                complain(report.error or f"{row.place}: {report.claims[0].error}")
            else:
                judged[row.label].append((report.risk, bool(report.flagged)))
            for _ in report.claims:
                advance()
    return judged, left_out


def _fitted(judged: _Judged, recall: float | None, settings: Mapping[str, object], path: Path) -> dict[str, Any]:
    counts = {"sound": len(judged[SOUND]), "faulty": len(judged[FAULTY])}
    if min(counts.values()) < _FEWEST:
        raise _too_few(path, **counts)
    sound, faulty = (np.array([risk for risk, _ in judged[label]]) for label in (SOUND, FAULTY))
    figures = {
        **counts,
        "auc": auc(sound, faulty),
        **cross_validated(sound, faulty, recall),
        "uncalibrated": flagging(*([flagged for _, flagged in judged[label]] for label in (SOUND, FAULTY))),
    }
    return calibration_file(fit_cut(sound, faulty, recall), figures, settings)


def _print_figures(saved: Mapping[str, Any]) -> None:
    table = Table("A text is flagged", *_COLUMNS.values(), "Balanced accuracy", box=None)
    rules = {f"above a risk of {saved['max_risk']:.3f}": saved, "for any unsupported claim": saved["uncalibrated"]}
    for rule, own in rules.items():
        cells = ("{:.0%} ({:.0%} to {:.0%})".format(own[name], *own["intervals"][name]) for name in _COLUMNS)
        table.add_row(rule, *cells, f"{own['balanced_accuracy']:.1%}")
    console.print_line(
        f"{saved['sound']:,} sound and {saved['faulty']:,} faulty texts. The risk's AUC is {saved['auc']:.2f}."
    )
    console.stdout().print(table)
    console.print_line("The first line is cross-validated. Intervals are 95%.")


def _warn(saved: Mapping[str, Any]) -> None:
    if few := [f"{saved[kind]:,} {kind}" for kind in ("sound", "faulty") if saved[kind] < _ENOUGH]:
        console.print_warning(f"Too few labels to trust the cut: {' and '.join(few)}. Label {_ENOUGH} or more of each.")
    if saved["auc"] < _WEAK_AUC:
        console.print_warning(
            "The risk hardly tells your faulty texts from your sound ones. Check that the labels are the right way "
            "round, and that they judge a text by its evidence alone."
        )
