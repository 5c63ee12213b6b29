"""`continuum shell`."""

import click

from vaultkeeper.cli.console import Console


@click.command("shell", short_help="Chat with agents, switch between them, and run commands.")
@click.option("--agent", "name", metavar="NAME", help="Whom to talk to. Default: the first that is installed.")
@click.option("--color", type=click.Choice(["auto", "always", "never"]), default="auto", help="Default: auto.")
@click.option("--animation", type=click.Choice(["auto", "on", "off"]), default="auto", help="Default: auto.")
@click.pass_obj
def command(console: Console, name: str | None, color: str, animation: str) -> None:
    """Every command works here with a slash before it. Anything else is said to the current agent.

    \b
    Example:
      continuum shell --agent codex
    """
    from vaultkeeper.cli.shell.loop import Shell

    Shell(console, name, color, animation).run()
