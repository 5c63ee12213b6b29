"""`continuum summary`."""

import click

from vaultkeeper.cli.console import Console
from vaultkeeper.cli.options import agent_option


@click.command("summary", short_help="Print the briefing that starts an agent.")
@click.option(
    "--mode",
    default="normal",
    metavar="MODE",
    help="compact (800 tokens), normal (2,000, default), deep (6,000), or checklist.",
)
@click.option("--query", metavar="TEXT", help="Choose the knowledge by this, not by the work in hand.")
@click.option("--no-tasks", is_flag=True, help="Leave out tasks.")
@click.option("--no-memory", is_flag=True, help="Leave out preferences and knowledge.")
@agent_option
@click.pass_obj
def command(console: Console, mode: str, query: str | None, no_tasks: bool, no_memory: bool) -> None:
    """Print the briefing: the handoff, the checklist, tasks, claims, messages and knowledge, within a budget.

    \b
    Example:
      continuum summary --mode compact
    """
    briefing = console.open().summary(mode, query=query, tasks=not no_tasks, memory=not no_memory)
    console.result(briefing, lambda: [console.styled(briefing.text)])
