"""`continuum context`."""

import click

from vaultkeeper.cli.console import Console


@click.group("context", short_help="Print the briefing for one role and task.", no_args_is_help=False)
def command() -> None:
    """Briefings for roles.

    \b
    Example:
      continuum context build reviewer --task T-k3f9
    """


@command.command("build")
@click.argument("role")
@click.option("--task", metavar="TASK", help="Put this task first, in full, and leave out the others.")
@click.option(
    "--mode", default="normal", metavar="MODE", help="compact (800 tokens), normal (2,000, default), deep (6,000)."
)
@click.option("--query", metavar="TEXT", help="Choose the knowledge by this, not by the work in hand.")
@click.pass_obj
def build(console: Console, role: str, task: str | None, mode: str, query: str | None) -> None:
    """Print the briefing for the agent or role ROLE.

    \b
    Example:
      continuum context build reviewer --task T-k3f9
    """
    briefing = console.open().context(role, task=task, mode=mode, query=query)
    console.result(briefing, lambda: [console.styled(briefing.text)])
