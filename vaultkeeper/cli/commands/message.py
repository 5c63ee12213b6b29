"""`continuum message`."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import click

from vaultkeeper.cli.console import Console
from vaultkeeper.cli.options import TEXT_ARGUMENT, agent_option, text_to_store
from vaultkeeper.vault import quoting

if TYPE_CHECKING:
    from vaultkeeper.config import Settings
    from vaultkeeper.work.messages import Message


@click.group("message", short_help="Leave and read messages between agents.", no_args_is_help=False)
def command() -> None:
    """Messages. Who has read which is kept on this machine, outside the vault.

    \b
    Example:
      continuum message post "Rebase before you push" --to codex
    """


@command.command("post", context_settings=TEXT_ARGUMENT)
@click.argument("text", nargs=-1, required=True, metavar="TEXT")
@click.option(
    "--to",
    required=True,
    metavar="AGENT",
    help='An agent, a person, "bob\'s AGENT", the id of a claim or message, or all.',
)
@agent_option
@click.pass_obj
def post(console: Console, text: tuple[str, ...], to: str) -> None:
    """Leave a message.

    \b
    Example:
      continuum message post "Rebase before you push" --to codex
    """
    posted = console.open().messages.post(text_to_store(text), to=to)
    console.result(posted, lambda: [console.line(f"Posted {posted.id} to {to}.")])


@command.command("list")
@agent_option
@click.option("--unread", is_flag=True, help="Only those not read before, from the last 14 days.")
@click.option("--older", is_flag=True, help="Only those left unread for longer.")
@click.option("--all", "everyone", is_flag=True, help="Those to other agents too.")
@click.option("--peek", is_flag=True, help="Do not mark any as read.")
@click.pass_obj
def list_(console: Console, unread: bool, older: bool, everyone: bool, peek: bool) -> None:
    """Print your messages, newest first, and mark them as read.

    \b
    Example:
      continuum message list --agent codex --unread
    """
    found = console.open().messages.list(unread=unread, everyone=everyone, mark=not peek, older=older)
    settings = console.settings()
    console.result(found, lambda: (line for each in found for line in _lines(console, each, settings)))
    if not found and unread:
        console.hint("No new messages.")
    elif not found:
        console.hint("No messages.")


def _lines(console: Console, message: "Message", settings: "Settings") -> Iterator[str]:
    from vaultkeeper.work.bylines import byline

    author = byline(message.author, message.user, settings)
    readers = ", ".join(map(quoting.mark, message.to)) or "all"
    route = f"{author} to {readers} {(message.created or '')[:16]}".rstrip()
    heading = f"{console.line(message.id, 'cyan')}  {console.line(route, 'dim')}"
    if not message.read:
        heading += "  unread"
    yield heading
    yield from console.quoted(message.text)
