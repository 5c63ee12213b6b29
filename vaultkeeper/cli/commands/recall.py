"""`continuum recall`, also `continuum search`."""

from typing import Any

import click

from vaultkeeper.cli.console import Console
from vaultkeeper.cli.hits import hit_options, mode_of, print_hits
from vaultkeeper.cli.options import TEXT_ARGUMENT, text_from


@click.command(
    "recall", context_settings=TEXT_ARGUMENT, short_help="Find the notes that answer a question. Also: search."
)
@click.argument("query", nargs=-1, required=True, metavar="QUERY")
@hit_options
@click.pass_obj
def command(
    console: Console, /, query: tuple[str, ...], vault: str | None, keyword: bool, semantic: bool, **options: Any
) -> None:
    """Search the environment, the vault around it and your personal notes.

    QUERY is a plain question or a few words, in any language; "quoted words" must occur as typed.

    \b
    Example:
      continuum recall "why did we drop the retry queue?" --category decision
    """
    hits = console.open(vault).recall(text_from(query), mode=mode_of(keyword, semantic), **options)
    print_hits(console, hits, options["budget"])
