"""`continuum recall`, also `continuum search`."""

from typing import Any

import click

from vaultkeeper.cli.console import Console
from vaultkeeper.cli.hits import print_hits
from vaultkeeper.cli.options import TEXT_ARGUMENT
from vaultkeeper.cli.recall_options import hit_options, mode_of, options_of, query_from
from vaultkeeper.search.options import Group, RecallOptions


@click.command(
    "recall", context_settings=TEXT_ARGUMENT, short_help="Find the notes that answer a question. Also: search."
)
@click.argument("query", nargs=-1, metavar="QUERY")
@hit_options()
@options_of(Group.RECALL)
@click.pass_obj
def command(
    console: Console, /, query: tuple[str, ...], vault: str | None, keyword: bool, semantic: bool, **options: Any
) -> None:
    """Search the environment, the vault around it and your personal notes.

    QUERY is a plain question or a few words, in any language; "quoted words" must occur as typed. It may name a
    time, such as last week, and hold tag:, path:, file:, [key:value] and -word. With only filters, the newest notes
    are listed.

    \b
    Example:
      continuum recall "why did we drop the retry queue?" --category decision
    """
    if not query and not RecallOptions(**options).narrows:
        click.get_current_context().fail("Missing argument 'QUERY'.")
    hits = console.open(vault).recall(query_from(console, query), mode=mode_of(keyword, semantic), **options)
    print_hits(console, hits, options["budget"])
