"""Options and arguments that several commands share."""

import re
import sys
from collections.abc import Callable
from typing import Any, TypeVar

import click

from vaultkeeper.errors import InvalidInput
from vaultkeeper.vault import limits

Function = TypeVar("Function", bound=Callable[..., Any])

COMPLETION_VARIABLE = "_CONTINUUM_COMPLETE"
TEXT_ARGUMENT = {"ignore_unknown_options": True}
"""Context settings for a command whose text may start with a dash."""

vault_option = click.option(
    "--vault", metavar="DIR", help="Read just this Markdown folder. It needs no set-up and nothing is written in it."
)
confirm_option = click.option("--confirm", is_flag=True, help="Succeed only once the git remote has accepted it.")
files_option = click.option(
    "--file", "files", multiple=True, metavar="PATH[:FROM-TO]", help="It is stale once this code changes. Repeatable."
)
expect_option = click.option("--expect", metavar="HASH", help="Exit 3 unless the note still has this hash.")


def complete_category(_: click.Context, __: click.Parameter, typed: str) -> list[str]:
    """Offer the categories that start so."""
    from vaultkeeper.vault.note import Category

    return [each.value for each in Category if each.startswith(typed)]


def _store(context: click.Context, parameter: click.Parameter, value: Any) -> None:
    if parameter.name == "project":
        context.obj.projects += value
    elif value not in (None, False):
        setattr(context.obj, parameter.name or "", value)


_ON_CONSOLE: dict[str, Any] = {"expose_value": False, "callback": _store}
agent_option = click.option(
    "--agent",
    metavar="NAME",
    help="Who is acting. Default: $CONTINUUM_AGENT, the agent running this, or you.",
    **_ON_CONSOLE,
)


def global_options() -> list[click.Parameter]:
    """Return the options that work before or after any command."""
    return [
        click.Option(
            ["--project", "--cwd"], multiple=True, metavar="DIR", help="Act as if run in this folder.", **_ON_CONSOLE
        ),
        click.Option(["--json"], is_flag=True, help="Print one JSON object.", **_ON_CONSOLE),
        click.Option(["--quiet"], is_flag=True, help="Print no progress, hints or warnings.", **_ON_CONSOLE),
    ]


def together(*options: Callable[[Any], Any]) -> Callable[[Function], Function]:
    """Return one decorator that adds several options, in this order."""

    def decorate(function: Function) -> Function:
        for option in reversed(options):
            function = option(function)
        return function

    return decorate


def long_text(name: str, help: str, *, required: bool = False) -> Callable[[Function], Function]:
    """Return an option for a text that `-` reads from standard input."""

    def read(_: click.Context, __: click.Parameter, value: str | None) -> str | None:
        return None if value is None else text_from((value,))

    return click.option(name, metavar="TEXT", help=help, required=required, callback=read)


def text_to_store(words: tuple[str, ...]) -> str:
    """Like `text_from`, but stricter about mistyped options, which would be saved as part of the text."""
    for word in words:
        if re.fullmatch(r"-[A-Za-z][\w-]*", word) or (len(words) == 1 and re.fullmatch(r"--[\w-]+", word)):
            raise click.NoSuchOption(word, ctx=click.get_current_context())
    return text_from(words)


def text_from(arguments: tuple[str, ...]) -> str:
    """Join a command's words, or read standard input for `-`. Raises a usage error for a mistyped option."""
    if arguments == ("-",):
        data = sys.stdin.buffer.read(limits.NOTE_BYTES + 1)
        if len(data) > limits.NOTE_BYTES:
            raise InvalidInput(f"Standard input is over the limit of {limits.NOTE_BYTES // 1_000_000} MB.")
        return data.decode("utf-8-sig", "surrogateescape")
    if len(arguments) == 1:
        return arguments[0]
    for argument in arguments:
        if argument.startswith("--") and " " not in argument:
            context = click.get_current_context()
            known = [name for parameter in context.command.params for name in parameter.opts]
            raise click.NoSuchOption(argument.partition("=")[0], possibilities=known, ctx=context)
    return " ".join(arguments)


no_model_option = click.option(
    "--no-model", is_flag=True, help="Do not download the small model that matches by meaning, now or later."
)
