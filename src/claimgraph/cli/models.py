"""`claimgraph models`"""

import typer

from claimgraph.cli import console, options
from claimgraph.cli.options import DEFAULTS
from claimgraph.models.hub import describe, local_folder, model_folder
from claimgraph.settings import Settings, encoder_names

app = typer.Typer(help="Download the models, or see where they are.", no_args_is_help=True, rich_markup_mode=None)


@app.command()
def download(
    quality: options.Quality = DEFAULTS.quality,
    verifier: options.Verifier = DEFAULTS.verifier,
    ranker: options.Ranker = DEFAULTS.ranker,
) -> None:
    """Fetch the models now, so that later runs need no network."""
    for role, model in encoder_names(Settings(quality=quality, verifier=verifier, ranker=ranker)).items():
        console.print_line(f"The {role} {model} is in {model_folder(model)}")


@app.command("list")
def list_models(
    quality: options.Quality = DEFAULTS.quality,
    verifier: options.Verifier = DEFAULTS.verifier,
    ranker: options.Ranker = DEFAULTS.ranker,
    as_json: options.AsJson = False,
) -> None:
    """Show each model's revision, and its folder if it is on this machine."""
    absent = None if as_json else "not downloaded"
    models = {
        role: {**describe(model), "folder": str(local_folder(model) or "") or absent}
        for role, model in encoder_names(Settings(quality=quality, verifier=verifier, ranker=ranker)).items()
    }
    console.print_figures(models, as_json=as_json)


@app.command()
def kernel() -> None:
    """Show whether the compiled int8 kernel, which makes checking faster, is installed for this CPU."""
    from claimgraph.verdict.loading import kernel_status  # Imports torch.

    console.print_line(kernel_status())
