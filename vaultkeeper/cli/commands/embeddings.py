"""`continuum embeddings`."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import click

from vaultkeeper.cli.console import Console
from vaultkeeper.cli.options import vault_option
from vaultkeeper.config import Provider
from vaultkeeper.reporting import counted

if TYPE_CHECKING:
    from vaultkeeper.memory.embeddings import EmbeddingStatus


@click.group("embeddings", short_help="Find notes by meaning too, with a model.", no_args_is_help=False)
def command() -> None:
    """Semantic search. With a model, which `init` and `connect` set up, recall matches by words and by meaning.

    \b
    Example:
      continuum embeddings enable
    """


@command.command("enable", short_help="Choose a model and embed the notes.")
@click.argument("provider", type=click.Choice([provider.value for provider in Provider]), default="local")
@click.option("--model", metavar="NAME", help="The model's name; for local, a Hugging Face name or a folder.")
@click.option("--url", metavar="URL", help="The endpoint, such as http://127.0.0.1:8080/v1.")
@click.option("--key-variable", metavar="NAME", help="The environment variable that holds the endpoint's key.")
@click.option("--later", is_flag=True, help="Leave the embedding to `embeddings refresh` or the background.")
@vault_option
@click.pass_obj
def enable(
    console: Console,
    provider: str,
    model: str | None,
    url: str | None,
    key_variable: str | None,
    later: bool,
    vault: str | None,
) -> None:
    """Check that a model works, use it from now on, and embed the notes. You can interrupt the embedding.

    \b
    Example:
      continuum embeddings enable ollama --model nomic-embed-text
    """
    embeddings = console.open(vault).embeddings
    _print(console, embeddings.enable(provider, model=model, url=url, key_variable=key_variable, refresh=not later))


@command.command("status")
@vault_option
@click.pass_obj
def status(console: Console, vault: str | None) -> None:
    """Show the model and how many notes are embedded.

    \b
    Example:
      continuum embeddings status
    """
    _print(console, console.open(vault).embeddings.status())


@command.command("refresh")
@vault_option
@click.pass_obj
def refresh(console: Console, vault: str | None) -> None:
    """Embed the notes that are new or changed.

    \b
    Example:
      continuum embeddings refresh
    """
    _print(console, console.open(vault).embeddings.refresh())


@command.command("disable", short_help="Go back to keywords alone.")
@click.pass_obj
def disable(console: Console) -> None:
    """Go back to keywords alone. `init` and `connect` leave it so.

    \b
    Example:
      continuum embeddings disable
    """
    _print(console, console.open().embeddings.disable())


def _print(console: Console, state: "EmbeddingStatus") -> None:
    console.result(state, lambda: map(console.line, _lines(state)))


def _lines(state: "EmbeddingStatus") -> Iterator[str]:
    if not state.enabled:
        yield "Semantic search is off. `continuum embeddings enable` turns it on."
        return
    where = "on this machine" if state.on_this_machine else "off this machine"
    yield f"Semantic search is on, with {state.model} ({state.url or state.provider}, {where})."
    if state.problem:
        yield f"It is not working, so recall answers by keyword: {state.problem}"
    else:
        yield f"{counted(state.embedded, 'note')} embedded, {state.waiting:,} waiting."
    if state.withheld:
        yield f"Not sent, and found by keyword only: {counted(state.withheld, 'personal note')}."
