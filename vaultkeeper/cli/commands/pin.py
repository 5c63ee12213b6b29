"""`continuum pin`."""

import click

from vaultkeeper.cli.console import Console
from vaultkeeper.cli.notes import print_note
from vaultkeeper.cli.options import expect_option


@click.command("pin")
@click.argument("note")
@expect_option
@click.pass_obj
def command(console: Console, note: str, expect: str | None) -> None:
    """Keep a memory in every briefing.

    \b
    Example:
      continuum pin K-k3f9
    """
    print_note(console, "Pinned", console.open().pin(note, expect=expect))
