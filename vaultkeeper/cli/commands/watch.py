"""`continuum watch`."""

import os

import click

from vaultkeeper.cli import plain_recall
from vaultkeeper.cli.console import Console
from vaultkeeper.cli.main import run
from vaultkeeper.cli.mcp_over_http import load_endpoint
from vaultkeeper.daemon.process import watch
from vaultkeeper.daemon.server import Command
from vaultkeeper.index.watched_cache import DAEMONS_SHARE, WatchedCache


@click.command("watch", short_help="Run the daemon in the foreground.")
@click.option("--home", metavar="DIR", help="Continuum's home folder, for a service. Default: $CONTINUUM_HOME.")
@click.pass_obj
def command(console: Console, home: str | None) -> None:
    """Run the daemon in the foreground, until Ctrl-C.

    \b
    Example:
      continuum watch
    """
    if home:
        os.environ["CONTINUUM_HOME"] = home
    settings = console.settings()
    cache = WatchedCache(settings, DAEMONS_SHARE)

    def run_for_client(given: Command) -> int:
        theirs = Console(given.out, given.err, os.environ, folder=given.folder, cache=cache)
        if plain_recall.is_plain(given.arguments):
            return plain_recall.run(given.arguments, theirs)
        return run(given.arguments, theirs)

    watch(settings, cache, run_for_client, load_endpoint, echo=not console.quiet)
