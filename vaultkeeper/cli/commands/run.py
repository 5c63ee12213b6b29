"""`continuum run`."""

import os
import select
import stat
import sys

import click

from vaultkeeper.cli.console import Console
from vaultkeeper.cli.options import text_from
from vaultkeeper.cli.runs import interactive_option, show_run

_INPUT_SECONDS = 3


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
    runs, text = console.open().runs, "" if interactive or console.in_shell else _piped_input(console)
    show_run(
        console,
        lambda echo: runs.start(agent, arguments, text=text, interactive=interactive, listener=echo),
        interactive=interactive,
    )


def _piped_input(console: Console) -> str:
    """A caller may leave a pipe open and never write to it, so the first byte is not waited for long."""
    mode = os.fstat(sys.stdin.fileno()).st_mode if sys.stdin else 0
    if stat.S_IFMT(mode) not in (stat.S_IFIFO, stat.S_IFSOCK, stat.S_IFREG):
        return ""
    if sys.platform != "win32" and not select.select([sys.stdin], [], [], _INPUT_SECONDS)[0]:
        console.warn(f"Nothing came on standard input in {_INPUT_SECONDS} seconds, so the agent starts without it.")
        return ""
    return text_from(("-",))
