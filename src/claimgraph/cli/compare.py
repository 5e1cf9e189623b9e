"""`claimgraph compare`"""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

import typer
from rich.console import Console
from rich.table import Table
from rich.text import Text

from claimgraph.cli import console, options
from claimgraph.evaluation.comparison import Comparison, Entry, read_run
from claimgraph.reports.terminal import inert, print_verdict, shortened

_HEADLINES = {
    "better": "B is better: fewer of its texts are flagged.",
    "worse": "B is worse: more of its texts are flagged.",
    "unclear": "No clear difference: the change in flagged texts could be chance.",
}
_FIGURES = {"flagged": "Flagged", "no_claim": "With no claim, such as a refusal", "risk": "Mean risk"}
_LEFT_OUT = {"only_in_a": "only in A", "only_in_b": "only in B", "unchecked": "not checked in one run or both"}
_CHANGES = {"newly_flagged": True, "no_longer_flagged": False}


def compare(
    a: Annotated[Path, typer.Argument(metavar="A", help="The --output of the earlier run.")],
    b: Annotated[Path, typer.Argument(metavar="B", help="That of the later one, with the same ids.")],
    show: Annotated[int, typer.Option(metavar="N", min=0, help="How many changed texts to show, each way.")] = 10,
    fail_if_worse: Annotated[
        bool, typer.Option("--fail-if-worse", help="Exit with 1 if B has more flagged texts than chance explains.")
    ] = False,
    as_json: options.AsJson = False,
) -> None:
    """Set two runs of `check --texts` side by side: how much changed, and in which texts."""
    broken = 0
    with console.first_few(console.print_error) as complain:

        def on_broken(message: str) -> None:
            nonlocal broken
            broken += 1
            complain(message)

        comparison = Comparison(read_run(a, on_broken), read_run(b, on_broken))
    figures = comparison.figures()
    changes = {name: comparison.changed(flagged=flagged) for name, flagged in _CHANGES.items()}
    if as_json:
        rows = {name: [_change_row(*own) for own in changed] for name, changed in changes.items()}
        console.print_json({**figures, **rows, "format": 1})
    else:
        screen = console.stdout()
        for name, changed in changes.items():
            _print_changes(screen, name.replace("_", " ").capitalize(), changed, show)
        _print_figures(screen, figures)
    for message in comparison.warnings():
        console.print_warning(message)
    if broke := comparison.broke():
        console.print_error(f"{broke:,} of the texts that {a} checked could not be checked in {b}. See their `error`.")
    if broken or broke:
        raise typer.Exit(console.BAD_INPUT)
    if fail_if_worse and figures["outcome"] == "worse":
        raise typer.Exit(console.GATE_TRIPPED)


def _change_row(id: int | str, old: Entry, new: Entry) -> dict[str, Any]:
    a, b = ({"text": own.text, "risk": own.risk, "faults": [one.text for one in own.faults]} for own in (old, new))
    return {"id": id, "question": new.question or None, "a": a, "b": b}


def _print_changes(screen: Console, title: str, changed: list[tuple[int | str, Entry, Entry]], show: int) -> None:
    if changed:
        screen.print(Text(f"{title}: {len(changed):,}\n", style="bold"))
    for id, old, new in changed[:show]:
        screen.print(Text(f"Text {inert(str(id))}", style="bold underline"))
        for name, words in (("Asked", new.question), ("A", old.text), ("B", new.text)):
            if words:
                screen.print(Text(f"{name}: {shortened(inert(words))}", style="dim"))
        for claim in (*old.faults, *new.faults):
            print_verdict(screen, claim)
    if changed[show:]:
        screen.print(f"{len(changed) - show:,} more: raise --show, or use --json.\n")


def _print_figures(screen: Console, figures: Mapping[str, Any]) -> None:
    table = Table(f"{figures['pairs']:,} texts in both runs", "A", "B", "Difference", "95% interval", box=None)
    for name, title in _FIGURES.items():
        if own := figures[name]:
            form = ".3f" if name == "risk" else ".1%"
            interval = " to ".join(f"{end:+{form}}" for end in own["interval"])
            table.add_row(title, f"{own['a']:{form}}", f"{own['b']:{form}}", f"{own['difference']:+{form}}", interval)
    screen.print(table)
    if left := [f"{figures[name]:,} {words}" for name, words in _LEFT_OUT.items() if figures[name]]:
        screen.print(f"Left out: {', '.join(left)}.")
    refuses = " But B makes no claim in more of them." * (figures["no_claim"]["interval"][0] > 0)
    screen.print(Text(f"\n{_HEADLINES[figures['outcome']]}{refuses}", style="bold"))
