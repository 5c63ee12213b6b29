"""`continuum init`."""

import shlex
from collections.abc import Iterator
from contextlib import suppress

import click

from vaultkeeper.cli.console import Console
from vaultkeeper.cli.options import no_model_option
from vaultkeeper.environments.setup import Initialized
from vaultkeeper.environments.sharing import who_will_see
from vaultkeeper.errors import ContinuumError
from vaultkeeper.reporting import counted


@click.command("init", short_help="Give this project a memory, in your Obsidian vault if you like.")
@click.option(
    "--vault", metavar="DIR", help="Keep the notes in a folder of DIR, and let agents search your notes in DIR."
)
@click.option("--name", metavar="NAME", help="The environment to make or join. Default: the project's name.")
@no_model_option
@click.pass_obj
def command(console: Console, vault: str | None, name: str | None, no_model: bool) -> None:
    """Make an environment and bind this project, or each --project, to it.

    It ends by indexing the vault, which Ctrl-C leaves for the first search.
    Running it again changes nothing. A later --vault moves the existing notes into that vault.
    An environment that has a remote is joined only if --name names it.
    The first `init` or `connect` on a machine downloads the small model that matches by meaning.

    \b
    Example:
      continuum init --vault ~/Notes
      continuum init --name shop --project ~/code/api --project ~/code/web
    """
    projects, console.projects = console.projects, console.projects[:1]
    memory = console.open()
    done = memory.init(vault=vault, name=name, projects=projects, model=not no_model)
    console.result(done, lambda: map(console.line, _lines(done)))
    console.out.flush()
    with suppress(ContinuumError):  # the first read will report it
        memory.status()  # which indexes the vault, so that no agent has to wait for that
    console.hint("For the fastest recall, start the daemon: continuum up")


def _lines(done: Initialized) -> Iterator[str]:
    environment = done.environment
    yield f"{', '.join(done.projects)}: {'now' if done.changed else 'already'} in the environment {environment.name}."
    yield f"Its notes live in {environment.folder}"
    if done.moved:
        yield f"Moved {counted(done.moved, 'note')} there."
    if done.remotes:
        yield who_will_see(done.remotes)
    yield (
        f"Agents may search all of {environment.vault}, except dot-folders, Obsidian's excluded files,\n"
        "patterns in .continuumignore and notes with `private: true`."
    )
    if done.neighbours:
        yield f"The vault's other environments are kept apart: {', '.join(done.neighbours)}."
        yield f"To join one instead: continuum init --vault {shlex.quote(str(environment.vault))} --name NAME"
