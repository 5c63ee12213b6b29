"""`continuum checklist`."""

from typing import TYPE_CHECKING

import click

from vaultkeeper.cli.console import Console
from vaultkeeper.cli.options import TEXT_ARGUMENT, agent_option, expect_option, text_to_store
from vaultkeeper.cli.work import item_lines
from vaultkeeper.vault import quoting

if TYPE_CHECKING:
    from vaultkeeper.work.checklist import Checklist


@click.group("checklist", short_help="Keep this project's short list of what is next.", invoke_without_command=True)
@agent_option
@click.pass_context
def command(context: click.Context) -> None:
    """This project's checklist. ITEM is a number, or some of the item's text.

    \b
    Example:
      continuum checklist add "Cap the retries"
      continuum checklist done retries
    """
    if not context.invoked_subcommand:
        context.invoke(show)


@command.command("show")
@agent_option
@click.pass_obj
def show(console: Console) -> None:
    """Print the checklist.

    \b
    Example:
      continuum checklist show
    """
    _print(console, console.open().checklist.show())


@command.command("add", context_settings=TEXT_ARGUMENT)
@click.argument("text", nargs=-1, required=True, metavar="TEXT")
@expect_option
@agent_option
@click.pass_obj
def add(console: Console, text: tuple[str, ...], expect: str | None) -> None:
    """Add an open item.

    \b
    Example:
      continuum checklist add "Cap the retries"
    """
    _print(console, console.open().checklist.add(text_to_store(text), expect=expect))


@command.command("start")
@click.argument("item", nargs=-1, required=True, metavar="ITEM")
@expect_option
@agent_option
@click.pass_obj
def start(console: Console, item: tuple[str, ...], expect: str | None) -> None:
    """Mark an item as started.

    \b
    Example:
      continuum checklist start 2
    """
    _print(console, console.open().checklist.start(" ".join(item), expect=expect))


@command.command("done")
@click.argument("item", nargs=-1, required=True, metavar="ITEM")
@expect_option
@agent_option
@click.pass_obj
def done(console: Console, item: tuple[str, ...], expect: str | None) -> None:
    """Tick an item.

    \b
    Example:
      continuum checklist done 2
    """
    _print(console, console.open().checklist.done(" ".join(item), expect=expect))


@command.command("drop")
@click.argument("item", nargs=-1, required=True, metavar="ITEM")
@expect_option
@agent_option
@click.pass_obj
def drop(console: Console, item: tuple[str, ...], expect: str | None) -> None:
    """Mark an item as not to be done.

    \b
    Example:
      continuum checklist drop 2
    """
    _print(console, console.open().checklist.drop(" ".join(item), expect=expect))


@command.command("topic", context_settings=TEXT_ARGUMENT)
@click.argument("text", nargs=-1, required=True, metavar="TEXT")
@expect_option
@agent_option
@click.pass_obj
def topic(console: Console, text: tuple[str, ...], expect: str | None) -> None:
    """Say what the checklist is about.

    \b
    Example:
      continuum checklist topic "Token refresh"
    """
    _print(console, console.open().checklist.topic(text_to_store(text), expect=expect))


@command.command("sweep")
@expect_option
@agent_option
@click.pass_obj
def sweep(console: Console, expect: str | None) -> None:
    """Move done items to Done.md and dropped ones to Backlog.md. Past 50 lines, every edit does.

    \b
    Example:
      continuum checklist sweep
    """
    _print(console, console.open().checklist.sweep(expect=expect))


def _print(console: Console, checklist: "Checklist") -> None:
    topic_line = [console.line(quoting.line_start(checklist.topic), "bold")] if checklist.topic else []
    console.result(checklist, lambda: [*topic_line, *item_lines(console, checklist.items)])
    if checklist.out_of_reach:
        console.hint(f"The checklist, {checklist.path}, is {checklist.out_of_reach}.")
    elif not checklist.items:
        console.hint(f"The checklist, {checklist.path}, is empty.")
