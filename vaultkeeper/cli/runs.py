"""What the commands that run an agent share."""

import codecs
from collections.abc import Callable
from typing import TYPE_CHECKING

import click

from vaultkeeper.cli.console import Console
from vaultkeeper.config import BRIEFING_SIZES

if TYPE_CHECKING:
    from vaultkeeper.orchestration.runs.launch import Listener
    from vaultkeeper.orchestration.runs.records import Run

interactive_option = click.option("--interactive", is_flag=True, help="Give the agent this terminal.")


def split_mode(words: tuple[str, ...], default: str) -> tuple[str, tuple[str, ...]]:
    """Take an optional MODE off the front of some arguments."""
    return (words[0], words[1:]) if words and words[0] in BRIEFING_SIZES else (default, words)


def mode_and_arguments(words: tuple[str, ...]) -> tuple[str, tuple[str, ...]]:
    """Read `[MODE] [-- ARGS]`, where a mistyped mode must not reach the agent as a prompt."""
    mode, rest = split_mode(words, "normal")
    if rest and not rest[0].startswith("-"):
        click.get_current_context().fail(f"{rest[0]!r} is not a mode. Use one of: {', '.join(BRIEFING_SIZES)}.")
    return mode, rest


def show_run(console: Console, start: "Callable[[Listener | None], Run]", *, interactive: bool = False) -> None:
    """Pass a run's output through as it comes, say how it ended, and exit with its status."""
    if interactive and console.json:
        click.get_current_context().fail("An interactive run cannot be printed as one JSON object.")
    decoders = [codecs.getincrementaldecoder("utf-8")("replace") for _ in range(2)]

    def echo(data: bytes, is_error: bool) -> None:
        stream = console.err if is_error else console.out
        stream.write(decoders[is_error].decode(data))
        stream.flush()

    console.out.flush()
    run = start(None if console.json else echo)
    console.result(run, list)
    asked = f" It asked for approval {len(run.approvals)} time(s)." if run.approvals and interactive else ""
    console.name_run(
        f"Run {run.id} of {run.agent} ended with status "
        f"{run.exit_status}.{asked}{f' Handoff: {run.handoff}.' if run.handoff else ''}"
    )
    if run.exit_status:
        raise click.exceptions.Exit(run.exit_status)
