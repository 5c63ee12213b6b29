"""`continuum forget`."""

import click

from vaultkeeper.cli.asking import agrees, may_ask
from vaultkeeper.cli.console import Console
from vaultkeeper.cli.notes import headline
from vaultkeeper.cli.options import expect_option


@click.command("forget", short_help="Retract a memory that is wrong.")
@click.argument("note")
@click.option("--reason", metavar="TEXT", help="Why. Whoever remembers it again is told.")
@click.option("--purge", is_flag=True, help="Also erase its text, name, previous versions and index entries, for good.")
@click.option(
    "--erase-answers",
    is_flag=True,
    help="With --purge, also erase all that agents said after they were shown it.",
)
@expect_option
@click.pass_obj
def command(
    console: Console, note: str, reason: str | None, purge: bool, erase_answers: bool, expect: str | None
) -> None:
    """Take NOTE out of recall and briefings, and leave a tombstone.

    \b
    Example:
      continuum forget K-k3f9 --reason "That was the old cluster"
    """
    memory = console.open()
    gone = memory.forget(note, reason, purge=purge, expect=expect, erase_answers=erase_answers)
    remains = gone.remains
    if purge and not remains:
        remains = ["No other note, and no git history here, holds it."]
    console.result(gone, lambda: [f"Forgotten: {headline(console, gone)}", *map(console.line, remains)])
    if gone.hidden_answers and _agrees_to_erase(console):
        memory.forget(gone.id, purge=True, erase_answers=True)


def _agrees_to_erase(console: Console) -> bool:
    if console.settings().agent or console.quiet or not may_ask(console):  # --quiet has not said which they are
        return False
    return agrees(console, "Erase the agent's hidden answers too, for good?")
