"""`continuum recall`, also `continuum search`."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import click

from vaultkeeper.cli.console import Console
from vaultkeeper.cli.notes import headline
from vaultkeeper.cli.options import TEXT_ARGUMENT, filter_options, text_from, vault_option

if TYPE_CHECKING:
    from vaultkeeper.search.recall import Hit


@click.command(
    "recall", context_settings=TEXT_ARGUMENT, short_help="Find the notes that answer a question. Also: search."
)
@click.argument("query", nargs=-1, required=True, metavar="QUERY")
@click.option("--limit", type=click.IntRange(min=1), default=10, metavar="N", help="At most N notes. Default: 10.")
@click.option("--budget", type=click.IntRange(min=1), metavar="TOKENS", help="At most this much text.")
@filter_options
@vault_option
@click.pass_obj
def command(console: Console, /, query: tuple[str, ...], vault: str | None, **options: Any) -> None:
    """Search the environment, the vault around it and your personal notes.

    QUERY is a plain question or a few words, in any language; "quoted words" must occur as typed.

    \b
    Example:
      continuum recall "why did we drop the retry queue?" --category decision
    """
    hits = console.open(vault).recall(text_from(query), **options)
    console.result(hits, lambda: _lines(console, hits))
    if not hits:
        console.hint("No notes match within the budget." if options["budget"] else "No notes match.")


def _lines(console: Console, hits: "list[Hit]") -> Iterator[str]:
    for number, hit in enumerate(hits):
        if number:
            yield ""
        yield headline(console, hit)
        yield console.styled(f"{hit.path}:{hit.line}", "cyan")
        yield from (f"  {console.styled(line)}" for line in hit.snippet.splitlines())
        if console.terminal:
            yield console.styled(hit.uri, "dim")
