"""`continuum env`."""

import shlex
from collections.abc import Iterator
from typing import TYPE_CHECKING

import click

from vaultkeeper.cli.console import Console
from vaultkeeper.reporting import counted

if TYPE_CHECKING:
    from vaultkeeper.environments.bindings import ListedEnvironment
    from vaultkeeper.environments.places import Place


@click.group("env", short_help="List or clone environments, and bind this project to one.", no_args_is_help=False)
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
    console.result(found, lambda: (console.line(line) for each in found for line in _listed(each)))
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
    place = console.open().env.resolve()
    console.result(place, lambda: map(console.line, _place_lines(place)))


@command.command("clone")
@click.argument("url")
@click.option("--name", metavar="NAME", help="Its name on this machine. Default: its own.")
@click.option("--vault", metavar="DIR", help="Keep it in a folder of DIR, and search your notes in DIR too.")
@click.pass_obj
def clone(console: Console, url: str, name: str | None, vault: str | None) -> None:
    """Join an environment that is shared through a git remote. Then bind each project to it.

    \b
    Example:
      continuum env clone git@example.com:team/memory.git
    """
    done = console.open().env.clone(url, name=name, vault=vault)
    lines = [f"Cloned {done.name} into {done.folder}: {counted(done.notes, 'note')}."]
    how_to_bind = f"In each project: continuum env bind --env {shlex.quote(done.name)}"
    if done.projects:
        lines.append(f"{how_to_bind} --as PROJECT")
        lines.append(f"Use the name that the others use: {', '.join(done.projects)}.")
    else:
        lines.append(how_to_bind)
    console.result(done, lambda: map(console.line, lines))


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
    from vaultkeeper.environments.sharing import who_will_see

    bound = console.open().env.bind(environment, project=name)
    lines = _place_lines(bound)
    if bound.known_projects:
        lines.append(f"The name {bound.project} is new there. It knows: {', '.join(bound.known_projects)}.")
        lines.append(f"If this is one of those: continuum env bind --env {shlex.quote(environment)} --as PROJECT")
    if bound.remotes:
        lines.append(who_will_see(bound.remotes))
    console.result(bound, lambda: map(console.line, lines))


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
    console.result(was, lambda: [console.line(said)])


def _listed(environment: "ListedEnvironment") -> Iterator[str]:
    yield f"{environment.name}  {environment.folder}{'' if environment.online else '  (offline)'}"
    yield from (f"  {each.name}  {each.root}{'' if each.present else '  (gone)'}" for each in environment.projects)


def _place_lines(place: "Place") -> list[str]:
    if not place.environment:
        return [f"{place.root} belongs to no environment."]
    return [
        f"Project      {place.project or 'none'}, in {place.root}",
        f"Workspace    {place.workspace}, in {place.checkout}",
        f"Environment  {place.environment.name}, in {place.environment.folder}",
    ]
