"""`continuum env`."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import click

from vaultkeeper.cli.console import Console

if TYPE_CHECKING:
    from vaultkeeper.environments.bindings import ListedEnvironment
    from vaultkeeper.environments.places import Place


@click.group("env", short_help="List environments, and bind or unbind this project.", no_args_is_help=False)
def command() -> None:
    """Environments, and which project belongs to which.

    \b
    Example:
      continuum env list
    """


@command.command("list")
@click.pass_obj
def list_(console: Console) -> None:
    """List this machine's environments and their projects.

    \b
    Example:
      continuum env list
    """
    found = console.open().env.list()
    console.result(found, lambda: (console.styled(line) for each in found for line in _listed(each)))
    if not found:
        console.hint("There is none yet. `continuum init` makes one.")


@command.command("resolve")
@click.pass_obj
def resolve(console: Console) -> None:
    """Say which project, workspace and environment this folder belongs to.

    \b
    Example:
      continuum env resolve
    """
    _print(console, console.open().env.resolve())


@command.command("bind")
@click.option("--env", "environment", required=True, metavar="NAME", help="An existing environment.")
@click.option("--as", "name", metavar="PROJECT", help="The project's name there. Default: its folder's.")
@click.pass_obj
def bind(console: Console, environment: str, name: str | None) -> None:
    """Bind this project to an environment. This also mends a project that has moved.

    \b
    Example:
      continuum env bind --env shop --as api
    """
    _print(console, console.open().env.bind(environment, project=name))


@command.command("unbind")
@click.pass_obj
def unbind(console: Console) -> None:
    """Unbind this project. Its notes stay in the environment.

    \b
    Example:
      continuum env unbind
    """
    was = console.open().env.unbind()
    said = f"{was.project} has left {was.environment.name}." if was.project and was.environment else "It was not bound."
    console.result(was, lambda: [console.styled(said)])


def _listed(environment: "ListedEnvironment") -> Iterator[str]:
    yield f"{environment.name}  {environment.folder}{'' if environment.online else '  (offline)'}"
    yield from (f"  {each.name}  {each.root}{'' if each.present else '  (gone)'}" for each in environment.projects)


def _print(console: Console, place: "Place") -> None:
    lines = [f"{place.root} belongs to no environment."]
    if place.environment:
        lines = [
            f"Project      {place.project or 'none'}, in {place.root}",
            f"Workspace    {place.workspace}, in {place.checkout}",
            f"Environment  {place.environment.name}, in {place.environment.folder}",
        ]
    console.result(place, lambda: map(console.styled, lines))
