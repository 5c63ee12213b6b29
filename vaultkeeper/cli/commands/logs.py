"""`continuum logs`."""

import click

from vaultkeeper.cli.console import Console
from vaultkeeper.daemon.control import last_lines, new_lines


@click.command("logs", short_help="Print the daemon's log.")
@click.option(
    "--lines", "-n", type=click.IntRange(min=1), default=50, metavar="N", help="The last N lines. Default: 50."
)
@click.option("--follow", "-f", is_flag=True, help="Keep printing as it grows.")
@click.pass_obj
def command(console: Console, lines: int, follow: bool) -> None:
    """Print the end of the daemon's log. It holds no queries and no text from notes.

    \b
    Example:
      continuum logs --follow
    """
    if follow and console.json:
        click.get_current_context().fail("--follow cannot be printed as one JSON object.")
    found = last_lines(console.settings(), lines)
    console.result(found, lambda: map(console.styled, found))
    if not found:
        console.hint("The log is empty. `continuum up` starts the daemon.")
    console.out.flush()
    for line in new_lines(console.settings()) if follow else ():
        print(console.styled(line), file=console.out, flush=True)
