"""`continuum import`."""

from collections import Counter
from typing import TYPE_CHECKING, Any

import click

from vaultkeeper.cli.console import Console
from vaultkeeper.hosts.registry import all_hosts
from vaultkeeper.reporting import counted

if TYPE_CHECKING:
    from vaultkeeper.memory.inventory import Imported

_HOSTS = {host.name: host.title for host in all_hosts() if host.history}
_dry_run = click.option("--dry-run", is_flag=True, help="Only say what would be imported.")


@click.group("import", short_help="Bring in past conversations and memory files.", no_args_is_help=False)
def command() -> None:
    """Other tools' histories and memory files. The sources are never changed.

    \b
    Example:
      continuum import claude
    """


@click.option("--from", "source", metavar="PATH", help="Its history, if not in the usual place; or one transcript.")
@click.option("--session", metavar="ID", help="Just this session.")
@click.option("--after", metavar="DATE", help="Only those active then or later: 2026-03-09, yesterday, 7d.")
@click.option("--limit", type=click.IntRange(min=1), metavar="N", help="Only the newest N.")
@_dry_run
@click.pass_context
def _history(context: click.Context, /, **options: Any) -> None:
    _print(context.obj, context.obj.open().imports.history(context.command.name, **options), options["dry_run"])


_parameters = click.command()(_history)
for _host, _name in _HOSTS.items():
    command.add_command(
        click.Command(
            _host,
            callback=_parameters.callback,
            params=list(_parameters.params),
            short_help=f"Make this project's conversations with {_name} searchable.",
            help=f"Make this project's conversations with {_name} searchable, on this machine only.\n\n"
            f"\b\nExample:\n  continuum import {_host} --after 30d",
        )
    )


@command.command("markdown")
@click.argument("path")
@click.option("--all", "all_notes", is_flag=True, help="Take every Markdown note in the folder and under it.")
@_dry_run
@click.pass_obj
def markdown(console: Console, path: str, all_notes: bool, dry_run: bool) -> None:
    """Bring in memory files as notes.

    PATH is a file, or a folder with Claude Code's auto-memory, NOW*.md, MEMORY*.md or .continuum/memory.md.
    What is passed over is named.

    \b
    Example:
      continuum import markdown ~/.claude/projects/-home-me-billing/memory
      continuum import markdown ~/old-wiki --all --dry-run
    """
    _print(console, console.open().imports.markdown(path, dry_run=dry_run, all_notes=all_notes), dry_run)


@command.command("status")
@click.pass_obj
def status(console: Console) -> None:
    """List what has been imported into this project.

    \b
    Example:
      continuum import status
    """
    found = console.open().imports.status()
    console.result(found, lambda: (_line(console, each.when[:10], each) for each in found))
    if not found:
        console.hint("Nothing has been imported.")


@command.command("trust")
@click.pass_obj
def trust(console: Console) -> None:
    """Search the answers of conversations that have no transcript left.

    Nothing says which notes the agent was shown in one that version 0.2.0 imported, once its transcript is gone.
    So its answers are hidden while any note is. After this, it is hidden only with a note whose words it repeats.

    \b
    Example:
      continuum import trust
    """
    found = console.open().imports.trust()
    console.result(found, lambda: (_line(console, "trusted", each) for each in found))
    if not found:
        console.hint("No conversation here lacks that record.")


def _print(console: Console, results: "list[Imported]", dry_run: bool) -> None:
    counts = Counter(each.change for each in results)
    totals = ", ".join(f"{count:,} {change}" for change, count in counts.items()) or "Nothing to import"
    if dry_run:
        totals += " (a dry run: nothing was written)"
    changed = [each for each in results if each.change != "unchanged"]
    console.result(results, lambda: [*(_line(console, each.change, each) for each in changed), f"{totals}."])


def _line(console: Console, start: str, each: "Imported") -> str:
    unit = "item" if each.kind == "markdown" else "turn"
    marks = [each.kind, each.id, counted(each.items, unit)]
    if each.versions > 1:
        marks.append(counted(each.versions, "version"))
    return f"{start:10}  {console.line(each.title, 'bold')}  {console.line(' · '.join(marks), 'dim')}"
