"""`continuum down`."""

import click

from vaultkeeper.cli.console import Console
from vaultkeeper.daemon.control import stop


@click.command("down", short_help="Stop the daemon.")
@click.pass_obj
def command(console: Console) -> None:
    """Stop the daemon. Every command works without it.

    \b
    Example:
      continuum down
    """
    state = stop(console.settings())
    console.result(state, lambda: ["The daemon has stopped." if state.changed else "The daemon was not running."])
