"""`continuum logs`."""

import click

from vaultkeeper.cli.console import Console
from vaultkeeper.daemon.control import last_lines, new_lines


@click.command("logs", short_help="Print a run's output, or the daemon's log.")
@click.argument("run", required=False)
@click.option(
    "--lines", "-n", type=click.IntRange(min=1), default=50, metavar="N", help="The last N lines. Default: 50."
)
@click.option("--follow", "-f", is_flag=True, help="Keep printing as it grows.")
@click.pass_obj
def command(console: Console, run: str | None, lines: int, follow: bool) -> None:
    """Print the end of the output of RUN, an id or `last`; or else of the daemon's log, which holds no text from notes.

    \b
    Example:
      continuum logs last
      continuum logs --follow
    """
    if run and follow:
        click.get_current_context().fail("--follow is for the daemon's log.")
    if run:
        log = console.open().runs.log(run, lines=lines)
        console.result(log, lambda: map(console.styled, log.lines))
        hint = f"Run {log.id} of {log.agent}: {log.state}."
        if log.left_out:
            hint += f" {log.left_out:,} earlier lines: add --lines."
        if log.start_dropped:
            hint += " It printed so much that its first lines are no longer kept."
        if log.excluded_file:
            hint += (
                f" Its output is hidden from agents: it repeats {log.excluded_file}, which is excluded."
                " If that is no secret, drop its rule; in a dot-folder, add a `!/` line for it."
            )
        elif log.hidden_from_agents:
            hint += " Its output is hidden from agents: it repeats a hidden note, or may retell one."
        console.name_run(hint)
        return
    if follow and console.json:
        click.get_current_context().fail("--follow cannot be printed as one JSON object.")
    found = last_lines(console.settings(), lines)
    console.result(found, lambda: map(console.styled, found))
    if not found:
        console.hint("The log is empty. `continuum up` starts the daemon.")
    console.out.flush()
    if follow:
        for line in new_lines(console.settings()):
            print(console.styled(line), file=console.out, flush=True)
