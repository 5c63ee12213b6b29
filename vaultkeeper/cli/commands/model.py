"""`continuum model`."""

import click

from vaultkeeper.cli.console import Console
from vaultkeeper.cli.options import TEXT_ARGUMENT, text_from
from vaultkeeper.config import BRIEFING_SIZES


@click.group("model", short_help="Ask a model, along with the briefing.", no_args_is_help=False)
def command() -> None:
    """Use a provider's model directly.

    \b
    Example:
      continuum model ask ollama "What should I do next?"
    """


@command.command("ask", context_settings=TEXT_ARGUMENT)
@click.argument("provider")
@click.argument("text", nargs=-1, required=True, metavar="TEXT")
@click.option("--mode", type=click.Choice(BRIEFING_SIZES), default="normal", help="The briefing's size.")
@click.pass_obj
def ask(console: Console, provider: str, text: tuple[str, ...], mode: str) -> None:
    """Send TEXT and the briefing to PROVIDER. Personal notes go only to a model on this machine.

    \b
    Example:
      continuum model ask ollama "What should I do next?"
    """
    reply = console.open().providers.ask(provider, text_from(text), mode=mode)
    console.result(reply, lambda: [console.styled(reply.text)])
