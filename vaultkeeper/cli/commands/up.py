"""`continuum up`."""

import click

from vaultkeeper.cli.console import Console
from vaultkeeper.daemon.control import serving_port, start


@click.command("up", short_help="Start the daemon, which makes recall faster.")
@click.pass_obj
def command(console: Console) -> None:
    """Start the daemon in the background. It keeps every environment's index warm, until `continuum down`.

    \b
    Example:
      continuum up
    """
    state = start(settings := console.settings())
    if (port := settings.ui_port) and serving_port(settings) != port:
        console.warn(f"It does not serve HTTP on port {port}. See that it is free, then run `continuum down` and `up`.")
    console.result(
        state, lambda: [f"The daemon is {'now' if state.changed else 'already'} running, as process {state.pid}."]
    )
