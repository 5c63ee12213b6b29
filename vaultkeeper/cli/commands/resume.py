"""`continuum resume`."""

import click

from vaultkeeper.cli.console import Console
from vaultkeeper.cli.runs import interactive_option, mode_and_arguments, show_run


@click.command("resume", short_help="Have an agent carry on from the handoff.")
@click.argument("agent")
@click.argument("words", nargs=-1, metavar="[compact|normal|deep] [-- ARGS]")
@interactive_option
@click.pass_obj
def command(console: Console, agent: str, words: tuple[str, ...], interactive: bool) -> None:
    """Start AGENT on the work that any agent has left, with a briefing of that size.

    \b
    Example:
      continuum resume codex --interactive
    """
    runs, (mode, arguments) = console.open().runs, mode_and_arguments(words)
    show_run(
        console,
        lambda echo: runs.resume(agent, mode, arguments, interactive=interactive, listener=echo),
        interactive=interactive,
    )
