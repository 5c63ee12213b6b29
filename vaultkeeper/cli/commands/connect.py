"""`continuum connect`."""

import click

from vaultkeeper.cli.connections import connection_options, print_connection
from vaultkeeper.cli.console import Console
from vaultkeeper.cli.options import no_model_option


@click.command("connect", short_help="Connect an agent: its tools, hooks, instructions and skills.")
@connection_options
@no_model_option
@click.pass_obj
def command(console: Console, host: str, user: bool, dry_run: bool, no_model: bool) -> None:
    """Add Continuum to an agent's settings, or with git a pre-commit check of claims. It can be repeated.

    The first `init` or `connect` on a machine downloads the small model that matches by meaning.

    \b
    Example:
      continuum connect claude --dry-run
    """
    print_connection(console, console.open().connect(host, user=user, dry_run=dry_run, model=not no_model))
