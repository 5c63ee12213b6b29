"""The command line's spelling of `RecallOptions`, for `recall`, `related` and `list`."""

import re
from collections.abc import Callable
from typing import Any

import click

from vaultkeeper.cli.console import Console
from vaultkeeper.cli.options import complete_category, text_from, together, vault_option
from vaultkeeper.cli.plain_recall import query_of
from vaultkeeper.search.options import OPTIONS, Group, Mode, Option

Decorator = Callable[[Any], Any]

_COMPLETIONS = {"category": complete_category}
_LIKE_A_SLIP = 0.8  # --limt is this like --limit, and --force is not this like --source
_MODE_FLAGS = together(
    click.option("--keyword", is_flag=True, help="Match by words only, though a model is enabled."),
    click.option("--semantic", is_flag=True, help="Match by meaning only."),
)


def options_of(*groups: Group) -> Decorator:
    """Return a decorator that adds the options of some groups, passing each under its name in the SDK."""
    return together(*(_click_option(name, option) for name, option in OPTIONS.items() if option.group in groups))


def hit_options() -> Decorator:
    """Return a decorator that adds the options that `recall` and `related` share."""
    return together(options_of(Group.FILTER, Group.RANKING), vault_option)


def mode_of(keyword: bool, semantic: bool) -> Mode:
    """Return the mode that the two flags stand for."""
    if keyword and semantic:
        click.get_current_context().fail("Give --keyword or --semantic, not both.")
    if keyword:
        return Mode.KEYWORD
    if semantic:
        return Mode.SEMANTIC
    return Mode.HYBRID


def query_from(console: Console, arguments: tuple[str, ...]) -> str:
    """Join the words of a query, or read standard input for `-`. Raises a usage error for a mistyped option."""
    if len(arguments) < 2:
        return text_from(arguments)
    for argument in arguments:
        if re.fullmatch(r"--\w\S*", argument):
            name = argument.partition("=")[0]
            _refuse_slip(name)
            console.warn(f"{name} is not an option of recall, so it was searched for.")
    return query_of(arguments)


def _refuse_slip(name: str) -> None:
    from difflib import get_close_matches

    context = click.get_current_context()
    known = [spelling for parameter in context.command.params for spelling in parameter.opts if spelling[0] == "-"]
    if name not in known and get_close_matches(name[2:], [each[2:] for each in known], cutoff=_LIKE_A_SLIP):
        raise click.NoSuchOption(name, possibilities=known, ctx=context)


def _click_option(name: str, option: Option) -> Decorator:
    if option.kind is Mode:
        return _MODE_FLAGS
    settings: dict[str, Any] = {"metavar": option.metavar or None, "shell_complete": _COMPLETIONS.get(name)}
    if option.kind is bool:
        settings.update(is_flag=True)
    elif option.kind is list:
        settings.update(multiple=True)
    elif option.kind is int:
        settings.update(type=click.IntRange(min=1), default=option.default)
    elif option.choices:
        settings.update(type=click.Choice(option.choices), default=option.default)
    else:
        settings.update(default=option.default)
    spelling = (option.singular or option.public_name or name).replace("_", "-")
    return click.option(f"--{spelling}", name, help=option.help, **settings)
