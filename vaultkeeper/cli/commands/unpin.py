"""`continuum unpin`."""

import click

from vaultkeeper.cli.console import Console
from vaultkeeper.cli.notes import print_note
from vaultkeeper.cli.options import expect_option


@click.command("unpin")
@click.argument("note")
@expect_option
@click.pass_obj
def command(console: Console, note: str, expect: str | None) -> None:
    """Stop keeping a memory in every briefing.

    \b
    Example:
      continuum unpin K-k3f9
    """
    print_note(console, "Unpinned", console.open().unpin(note, expect=expect))
