"""`continuum completion`."""

import click
from click.shell_completion import BashComplete, FishComplete, ShellComplete, ZshComplete

from vaultkeeper.cli.console import Console
from vaultkeeper.cli.options import COMPLETION_VARIABLE

_SHELLS: dict[str, type[ShellComplete]] = {"bash": BashComplete, "zsh": ZshComplete, "fish": FishComplete}


@click.command("completion", short_help="Print the script that makes Tab complete commands and options.")
@click.argument("shell", type=click.Choice(list(_SHELLS)))
@click.pass_context
def command(context: click.Context, shell: str) -> None:
    """Print the completion script for bash, zsh or fish. Load it from your shell's start-up file.

    \b
    Example:
      continuum completion bash > ~/.continuum-completion.bash
      echo '. ~/.continuum-completion.bash' >> ~/.bashrc
    """
    console: Console = context.obj
    script = _SHELLS[shell](context.find_root().command, {}, "continuum", COMPLETION_VARIABLE).source()
    console.result({"script": script}, script.splitlines)
