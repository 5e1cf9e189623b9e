from dataclasses import dataclass
from typing import Annotated

import typer
from typer.testing import CliRunner

from claimgraph import Settings
from claimgraph.cli.groups import Only, with_groups
from claimgraph.cli.options import ModelOptions


@dataclass(frozen=True)
class Mill:
    name: Annotated[str, typer.Option("--called")] = "Venn"
    wheels: int = 1


def run(group, *arguments):
    app, seen = typer.Typer(), []

    @app.command()
    @with_groups
    def command(town: str, *, mill: group, year: int = 1902):
        seen.append((town, mill, year))

    return CliRunner().invoke(app, arguments).exit_code, seen


def test_a_group_is_built_from_its_options():
    assert run(Mill, "Ely", "--called", "Orwell", "--year", "1950") == (0, [("Ely", Mill("Orwell", 1), 1950)])


def test_a_field_that_is_left_out_is_no_option_and_keeps_its_default():
    some = Annotated[Mill, Only("wheels")]
    assert run(some, "Ely", "--wheels", "2") == (0, [("Ely", Mill("Venn", 2), 1902)])
    assert run(some, "Ely", "--called", "Orwell") == (2, [])


def test_the_model_options_have_the_defaults_of_the_settings():
    assert ModelOptions().settings() == Settings()
