"""`continuum up`."""

import click

from vaultkeeper.cli.console import Console
from vaultkeeper.daemon.control import start


@click.command("up", short_help="Start the daemon, which makes recall faster.")
@click.pass_obj
def command(console: Console) -> None:
    """Start the daemon in the background. It keeps every environment's index warm, until `continuum down`.

    \b
    Example:
      continuum up
    """
    state = start(console.settings())
    console.result(
        state, lambda: [f"The daemon is {'now' if state.changed else 'already'} running, as process {state.pid}."]
    )
