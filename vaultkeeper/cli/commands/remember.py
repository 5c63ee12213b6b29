"""`continuum remember`."""

from typing import Any

import click

from vaultkeeper.cli.console import Console
from vaultkeeper.cli.notes import print_note
from vaultkeeper.cli.options import (
    TEXT_ARGUMENT,
    agent_option,
    complete_category,
    expect_option,
    files_option,
    text_to_store,
)
from vaultkeeper.vault.note import Category, Scope


@click.command("remember", context_settings=TEXT_ARGUMENT, short_help="Save something worth knowing later.")
@click.argument("text", nargs=-1, required=True, metavar="TEXT")
@click.option("--title", metavar="TITLE", help="Default: the opening words.")
@click.option(
    "--cue",
    "cues",
    multiple=True,
    metavar="TEXT",
    help="A word or phrase, not in the text, that someone who does not know this might search for. Give 3 to 6.",
)
@click.option("--tag", "tags", multiple=True, metavar="TAG", help="Repeatable.")
@click.option(
    "--category",
    metavar="NAME",
    shell_complete=complete_category,
    help=f"One of: {', '.join(Category)}. Default: fact.",
)
@click.option(
    "--scope",
    metavar="SCOPE",
    help=f"Who it is for: {', '.join(Scope)}. "
    "Default: project, but personal for preference, feedback, profile and moment.",
)
@click.option("--key", metavar="SLUG", help="Update the one living note with this key, or start it.")
@click.option("--supersedes", metavar="NOTE", help="Replace this memory, and link the two.")
@files_option
@click.option(
    "--force",
    is_flag=True,
    help="Remember it although it was retracted, or only looks secret.",
)
@expect_option
@agent_option
@click.pass_obj
def command(console: Console, /, text: tuple[str, ...], **options: Any) -> None:
    """Write TEXT, or standard input for -, as one knowledge note.

    It names the closest memories: if TEXT replaces one, repeat the command with --supersedes. Saying the same thing
    twice gives the existing note. Text that holds a secret is refused. Where the only sign of one is a name such as
    "password", a person can override that with --force.

    \b
    Example:
      continuum remember "We use pnpm, never npm" --category decision --cue "package manager" --cue install --cue yarn
    """
    note = console.open().remember(text_to_store(text), **options)
    print_note(console, note.outcome, note)
    for effect in note.effects:
        console.hint(effect)
