"""The command tree."""

import os
import sys
from collections.abc import Sequence
from importlib import import_module
from itertools import takewhile
from typing import TYPE_CHECKING

import click

from vaultkeeper import __version__
from vaultkeeper.cli.console import Console
from vaultkeeper.cli.options import COMPLETION_VARIABLE, global_options
from vaultkeeper.errors import InvalidInput

if TYPE_CHECKING:
    from vaultkeeper.index.reconcile import Cache

# Each is the `command` of the module of that name, which is loaded only when it runs.
_EVERYDAY = {
    "init": "Give this project a memory, in your Obsidian vault if you like",
    "connect": "Connect your agents to it",
    "remember": "Save something worth knowing later",
    "recall": "Find the notes that answer a question",
    "summary": "Print the briefing that starts an agent",
    "ui": "See what the agents know and are doing",
    "doctor": "Check everything, and say how to fix what is wrong",
}
_GROUPS = {
    "Notes": "show list links related note edit history restore",
    "Memory": "forget pin unpin memory import",
    "Work": "task checklist handoff claim message context",
    "Agents": "run resume chat shell session adapters guide disconnect",
    "Teams": "team route workflow instruct worktree",
    "Set-up": "status sources sync env config embeddings providers model completion uninstall",
    "Machinery": "up down logs watch service reindex mcp hook hud autoclear",
}
COMMANDS = (*_EVERYDAY, *" ".join(_GROUPS.values()).split())
_ALIASES = {"search": "recall"}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        name = _ALIASES.get(cmd_name, cmd_name)
        if name not in COMMANDS:
            if ctx.resilient_parsing:
                return None
            from rapidfuzz import fuzz, process

            meant = process.extractOne(name, [*COMMANDS, *_ALIASES], scorer=fuzz.ratio, score_cutoff=60)
            ctx.fail(f"No such command {name!r}.{f' Did you mean {meant[0]!r}?' if meant else ''}")
        if name not in self.commands:
            self.commands[name] = _with_global_options(import_module(f"vaultkeeper.cli.commands.{name}").command)
        return self.commands[name]

    def format_help(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        formatter.write_usage("continuum", "[--project DIR] [--json] [--quiet] [--version] COMMAND")
        formatter.write_text(self.help or "")
        for title, rows in (("Every day", _EVERYDAY), ("More", _GROUPS)):
            with formatter.section(title):
                formatter.write_dl([(name.ljust(9), text) for name, text in rows.items()])
        formatter.write("\n`continuum COMMAND --help` explains one, with an example.")


def _with_global_options(command: click.Command) -> click.Command:
    if not any(parameter.name == "json" for parameter in command.params):  # a group may be listed under two names
        command.params += global_options()
    if COMPLETION_VARIABLE in os.environ:
        from vaultkeeper.cli.completion import offer_values

        offer_values(command)
    if isinstance(command, click.Group):
        for subcommand in command.commands.values():
            _with_global_options(subcommand)
    return command


@click.group(cls=_Commands, params=global_options(), context_settings={"max_content_width": 100})
@click.version_option(__version__, prog_name="continuum", message="%(prog)s %(version)s")
def continuum() -> None:
    """One memory for your coding agents, as Markdown that you can edit in Obsidian."""


def subcommands(name: str) -> list[str]:
    """Return the names of a command's subcommands, if it has any."""
    command = continuum.get_command(click.Context(continuum), name)
    return list(command.commands) if isinstance(command, click.Group) else []


def main(arguments: Sequence[str], cache: "Cache | None" = None) -> int:
    """Run a command on this process's own streams, and return its exit status."""
    console = Console(sys.stdout, sys.stderr, os.environ, cache=cache)
    if wanted := os.environ.get(COMPLETION_VARIABLE):
        from click.shell_completion import shell_complete

        _with_global_options(continuum)
        return shell_complete(continuum, {"obj": console}, "continuum", COMPLETION_VARIABLE, wanted)
    return run(arguments, console)


def run(arguments: Sequence[str], console: Console) -> int:
    """Run a command on a console, and return its exit status."""
    # Known before parsing, so that a usage error comes as JSON too.
    console.json = "--json" in takewhile(lambda argument: argument != "--", arguments)
    if not arguments or arguments[0] == "help":
        arguments = [*arguments[1:], "--help"]
    return console.attempt(lambda: _invoke(arguments, console))


def _invoke(arguments: Sequence[str], console: Console) -> int:
    try:
        with continuum.make_context("continuum", list(arguments), obj=console) as context:
            continuum.invoke(context)
    except click.exceptions.Exit as done:
        return done.exit_code
    except click.UsageError as error:
        command = error.ctx.command_path if error.ctx else "continuum"
        return console.fail(InvalidInput(error.format_message(), f"Try: {command} --help"))
    return 0
