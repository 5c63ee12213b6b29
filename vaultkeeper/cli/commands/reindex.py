"""`continuum reindex`."""

import click

from vaultkeeper.cli.console import Console
from vaultkeeper.cli.options import vault_option
from vaultkeeper.reporting import counted


@click.command("reindex", short_help="Build the index anew from the files.")
@vault_option
@click.pass_obj
def command(console: Console, vault: str | None) -> None:
    """Build the index anew. Every read keeps it current by itself, so this is rarely needed.

    \b
    Example:
      continuum reindex
    """
    status = console.open(vault).reindex()
    console.result(status, lambda: [f"Indexed {counted(status.notes, 'note')}."])
    if status.problems:
        console.hint(f"`continuum status` lists {counted(len(status.problems), 'problem')}.")
