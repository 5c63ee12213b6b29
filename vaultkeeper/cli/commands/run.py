"""`continuum run`."""

import click

from vaultkeeper.cli.console import Console
from vaultkeeper.cli.runs import interactive_option, show_run


@click.command("run", short_help="Run an agent with the briefing, and record it.")
@click.argument("agent")
@click.argument("arguments", nargs=-1, metavar="[-- ARGS]")
@interactive_option
@click.pass_obj
def command(console: Console, agent: str, arguments: tuple[str, ...], interactive: bool) -> None:
    """Run AGENT with the briefing and ARGS, keep its output on this machine, and exit with its status.

    \b
    Example:
      continuum run claude --interactive
      continuum run codex -- "Cap the retries" --sandbox workspace-write
    """
    runs = console.open().runs
    show_run(
        console,
        lambda echo: runs.start(agent, arguments, interactive=interactive, listener=echo),
        interactive=interactive,
    )
