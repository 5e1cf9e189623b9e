"""Lets a command take a group of options as one parameter, which typer cannot do by itself."""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import is_dataclass
from functools import wraps
from typing import Annotated, Any, get_args, get_origin


class Only:
    """In `Annotated[Group, Only("a", "b")]`, only these fields are options. The others keep their defaults."""

    def __init__(self, *names: str) -> None:
        self.names = names


def with_groups(command: Callable[..., None]) -> Callable[..., None]:
    """Shows typer an option for each field of a parameter that is a dataclass, and gives the command the dataclass."""
    parameters: list[inspect.Parameter] = []
    groups: dict[str, tuple[type, Mapping[str, inspect.Parameter]]] = {}
    for name, parameter in inspect.signature(command).parameters.items():
        hint = parameter.annotation
        kind, *marks = get_args(hint) if get_origin(hint) is Annotated else [hint]
        if isinstance(kind, type) and is_dataclass(kind):
            fields = inspect.signature(kind).parameters
            chosen = {field: fields[field] for field in marks[0].names} if marks else fields
            groups[name] = kind, chosen
            parameters += chosen.values()
        else:
            parameters.append(parameter)

    @wraps(command)
    def run(**values: Any) -> None:
        built = {
            name: kind(**{field: values.pop(field) for field in fields}) for name, (kind, fields) in groups.items()
        }
        command(**values, **built)

    # typer reads both, and passes every value by name.
    run.__signature__ = inspect.Signature([own.replace(kind=own.KEYWORD_ONLY) for own in parameters])  # type: ignore[attr-defined]
    run.__annotations__ = {own.name: own.annotation for own in parameters}
    return run
