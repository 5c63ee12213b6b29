"""`continuum remember`."""

import re

import click

from vaultkeeper.cli.console import Console
from vaultkeeper.cli.notes import headline
from vaultkeeper.cli.options import TEXT_ARGUMENT, text_from
from vaultkeeper.vault.note import Category, Scope


@click.command("remember", context_settings=TEXT_ARGUMENT, short_help="Save something worth knowing later.")
@click.argument("text", nargs=-1, required=True, metavar="TEXT")
@click.option("--title", metavar="TITLE", help="Default: the opening words.")
@click.option("--tag", "tags", multiple=True, metavar="TAG", help="Repeatable.")
@click.option("--category", metavar="NAME", help=f"One of: {', '.join(Category)}. Default: fact.")
@click.option(
    "--scope",
    metavar="SCOPE",
    help=f"Who it is for: {', '.join(Scope)}. Default: project, but personal for profile and moment.",
)
@click.pass_obj
def command(
    console: Console,
    text: tuple[str, ...],
    title: str | None,
    tags: tuple[str, ...],
    category: str | None,
    scope: str | None,
) -> None:
    """Write TEXT, or standard input for -, as one knowledge note.

    Saying the same thing twice gives the existing note. Text that holds a secret is refused.

    \b
    Example:
      continuum remember "We use pnpm, never npm" --category decision --tag tooling
    """
    for word in text:
        if re.fullmatch(r"-[A-Za-z][\w-]*", word) or (len(text) == 1 and re.fullmatch(r"--[\w-]+", word)):
            raise click.NoSuchOption(word, ctx=click.get_current_context())
    note = console.open().remember(text_from(text), title=title, tags=tags, category=category, scope=scope)
    verb = "Already known" if note.existing else "Remembered"
    console.result(note, lambda: [f"{verb}: {headline(console, note)}", console.styled(note.file, "cyan")])
