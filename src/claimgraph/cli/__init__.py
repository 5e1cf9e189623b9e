"""The command line. Results go to stdout; progress, warnings and errors to stderr."""

import atexit
import gc
import io
import os
import sys
from typing import Annotated

import typer

from claimgraph.cli import cache, check, evaluate, index, lab, mcp, models, score, search, serve, train, verify
from claimgraph.cli.console import BAD_INPUT, CLOSED_PIPE, COULD_NOT_RUN, print_error
from claimgraph.core.errors import InputError, UnavailableError
from claimgraph.core.version import __version__

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
app.command()(verify.verify)
app.command()(check.check)
app.command()(search.search)
app.command()(evaluate.evaluate)
app.command()(score.score)
app.command()(serve.serve)
app.command()(mcp.mcp)
app.add_typer(index.app, name="index")
app.add_typer(train.app, name="train")
app.add_typer(lab.app, name="lab")
app.add_typer(models.app, name="models")
app.add_typer(cache.app, name="cache")


@app.callback(invoke_without_command=True, context_settings={"help_option_names": ["--help", "-h"]})
def _root(version: Annotated[bool, typer.Option("--version", help="Show the version and exit.")] = False) -> None:
    """Check claims against your documents, and cite the sentences that decide.

    \b
    Example:
      claimgraph verify "The mill opened in 1902." --source reports/
    """
    if version:
        typer.echo(f"claimgraph {__version__}")
        raise typer.Exit


def main(arguments: list[str] | None = None) -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    os.environ.setdefault("HF_HUB_VERBOSITY", "error")
    os.environ.setdefault("TRANSFORMERS_VERBOSITY", "error")
    atexit.register(gc.freeze)  # Or Python spends half a second on collecting torch as it exits.
    try:
        app(arguments, prog_name="claimgraph")
    except SystemExit as stop:
        if isinstance(stop.__context__, BrokenPipeError):  # typer and rich exit with 1, which means a tripped gate.
            sys.exit(CLOSED_PIPE)
        raise
    except InputError as error:
        print_error(str(error))
        sys.exit(BAD_INPUT)
    except UnavailableError as error:
        print_error(str(error))
        sys.exit(COULD_NOT_RUN)
    except MemoryError:
        print_error("There is not enough memory. Close other programs, or give fewer files at a time.")
        sys.exit(COULD_NOT_RUN)
    except OSError as error:
        print_error(
            f"{error.filename or 'The output'}: {error.strerror or error}. Check the disk's space and permissions."
        )
        _drop_unwritten()
        sys.exit(COULD_NOT_RUN)


def _drop_unwritten() -> None:
    """Python would try the output again as it exits, fail again, and change the exit code to 120."""
    try:
        sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
