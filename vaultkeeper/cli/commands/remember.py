"""`continuum remember`."""

import click

from vaultkeeper.cli.console import Console
from vaultkeeper.cli.notes import headline
from vaultkeeper.cli.options import TEXT_ARGUMENT, agent_option, text_to_store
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
@agent_option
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
    note = console.open().remember(text_to_store(text), title=title, tags=tags, category=category, scope=scope)
    verb = "Already known" if note.existing else "Remembered"
    console.result(note, lambda: [f"{verb}: {headline(console, note)}", console.styled(note.file, "cyan")])
