"""`continuum handoff`."""

import click

from vaultkeeper.cli.console import Console
from vaultkeeper.cli.options import agent_option, long_text
from vaultkeeper.cli.work import handoff_line, handoff_lines


@click.group("handoff", short_help="Say where the work stands, for whoever carries on.", invoke_without_command=True)
@long_text("--task", "What you were doing.")
@long_text("--next-step", "What to do next.")
@long_text("--notes", "What else the next session should know.")
@agent_option
@click.pass_context
def command(context: click.Context, task: str | None, next_step: str | None, notes: str | None) -> None:
    """Write a handoff, with the agent, the branch, the commit and the names of changed files.

    \b
    Example:
      continuum handoff --task "Cap the retries" --next-step "Make test_expired pass"
    """
    if context.invoked_subcommand and (task or next_step or notes):
        context.fail("Write a handoff or read one, not both.")
    if not context.invoked_subcommand:
        if task is None or next_step is None:
            context.fail("A handoff needs --task and --next-step.")
        console: Console = context.obj
        written = console.open().handoffs.create(task, next_step, notes=notes)
        console.result(written, lambda: [handoff_line(console, written)])


@command.command("show")
@click.argument("handoff", required=False)
@agent_option
@click.pass_obj
def show(console: Console, handoff: str | None) -> None:
    """Print a handoff, by default the one that your briefing starts with.

    \b
    Example:
      continuum handoff show
    """
    found = console.open().handoffs.show(handoff)
    console.result(found, lambda: handoff_lines(console, found))


@command.command("list")
@click.option("--limit", type=click.IntRange(min=1), metavar="N", help="At most N.")
@agent_option
@click.pass_obj
def list_(console: Console, limit: int | None) -> None:
    """List the handoffs, your own in this workspace first.

    \b
    Example:
      continuum handoff list --limit 5
    """
    found = console.open().handoffs.list(limit=limit)
    console.result(found, lambda: (handoff_line(console, each) for each in found))
    if not found:
        console.hint("There is no handoff yet.")
