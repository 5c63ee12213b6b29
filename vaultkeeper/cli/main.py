"""The command tree, and the one place where errors become messages."""

import os
import sys
from collections.abc import Sequence
from importlib import import_module
from itertools import takewhile

import click

from vaultkeeper import __version__
from vaultkeeper.cli.console import Console
from vaultkeeper.cli.options import global_options
from vaultkeeper.errors import ContinuumError, InvalidInput

# Each is the `command` of the module of that name, which is loaded only when it runs.
COMMANDS = (
    *("remember", "recall", "show", "list", "links", "related", "edit", "history", "restore"),
    *("forget", "pin", "unpin", "memory", "import", "providers", "model", "config"),
    *("summary", "handoff", "checklist", "task", "claim", "message", "context"),
    *("run", "resume", "chat", "shell", "adapters", "session", "team", "route", "workflow", "instruct", "worktree"),
    *("connect", "disconnect", "guide", "doctor", "hook", "hud", "autoclear"),
    *("init", "env", "sync", "status", "reindex", "embeddings", "up", "down", "logs", "watch", "service", "ui", "mcp"),
)
_ALIASES = {"search": "recall"}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        name = _ALIASES.get(cmd_name, cmd_name)
        if name not in COMMANDS:
            from rapidfuzz import fuzz, process

            meant = process.extractOne(name, [*COMMANDS, *_ALIASES], scorer=fuzz.ratio, score_cutoff=60)
            ctx.fail(f"No such command {name!r}.{f' Did you mean {meant[0]!r}?' if meant else ''}")
        if name not in self.commands:
            self.commands[name] = _with_global_options(import_module(f"vaultkeeper.cli.commands.{name}").command)
        return self.commands[name]


def _with_global_options(command: click.Command) -> click.Command:
    if not any(parameter.name == "json" for parameter in command.params):  # a group may be listed under two names
        command.params += global_options()
    for subcommand in command.commands.values() if isinstance(command, click.Group) else ():
        _with_global_options(subcommand)
    return command


@click.group(cls=_Commands, params=global_options(), context_settings={"max_content_width": 100})
@click.version_option(__version__, prog_name="continuum", message="%(prog)s %(version)s")
def continuum() -> None:
    """One memory for your coding agents, kept as Markdown that you can edit in Obsidian.

    \b
    Example:
      continuum remember "Staging Postgres listens on 6543"
      continuum recall "which port does staging use?"
    """


def subcommands(name: str) -> list[str]:
    """Return the names under a command."""
    command = continuum.get_command(click.Context(continuum), name)
    return list(command.commands) if isinstance(command, click.Group) else []


def main(arguments: Sequence[str]) -> int:
    """Run a command on this process's own streams, and return its exit status."""
    return run(arguments, Console(sys.stdout, sys.stderr, os.environ))


def run(arguments: Sequence[str], console: Console) -> int:
    """Run a command on a console, and return its exit status."""
    # Known before parsing, so that a usage error comes as JSON too.
    console.json = "--json" in takewhile(lambda argument: argument != "--", arguments)
    try:
        with continuum.make_context("continuum", list(arguments) or ["--help"], obj=console) as context:
            continuum.invoke(context)
    except click.exceptions.Exit as done:
        return done.exit_code
    except click.UsageError as error:
        command = error.ctx.command_path if error.ctx else "continuum"
        return console.fail(InvalidInput(error.format_message(), f"Try: {command} --help"))
    except ContinuumError as error:
        return console.fail(error)
    except BrokenPipeError:
        raise
    except OSError as error:
        return console.fail(ContinuumError(str(error), "Check that the path exists and that you may use it."))
    return 0
