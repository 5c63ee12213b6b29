"""`continuum instruct`."""

from typing import Any

import click

from vaultkeeper.cli.console import Console
from vaultkeeper.cli.options import long_text
from vaultkeeper.cli.workflows import execute_option, print_workflow


@click.command("instruct", short_help="Have one agent plan what another executes.")
@click.option("--planner", required=True, metavar="NAME", help="An agent or provider, which is asked; or just a label.")
@click.option("--executor", required=True, metavar="NAME", help="The agent that does the steps.")
@click.option(
    "--mode",
    type=click.Choice(["direct", "checkpoint", "supervisor"]),
    default="checkpoint",
    help="Between steps: go on, wait for you (default), or have the planner review.",
)
@click.option("--scope", required=True, multiple=True, metavar="PATH", help="What may change. Repeatable.")
@long_text("--goal", "What is to be done.", required=True)
@execute_option
@click.pass_obj
def command(console: Console, /, goal: str, **options: Any) -> None:
    """Make a task graph for a goal, and a compact packet for the executor.

    \b
    Example:
      continuum instruct --planner claude --executor codex --scope src/auth --goal "Cap the retries"
    """
    print_workflow(console, console.open().workflows.instruct(goal, **options))
