"""Turning semantic search on and off, and keeping its vectors current."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

from vaultkeeper.advice import Advice, Argument
from vaultkeeper.config import EmbeddingSettings, Provider, Settings, embedding_settings, with_current_choices
from vaultkeeper.errors import CannotWrite, InvalidInput, ModelUnavailable
from vaultkeeper.index.embedding import Among, embed_notes, keys_to_embed, waiting_notes
from vaultkeeper.index.reconcile import Part
from vaultkeeper.index.vectors import note_keys
from vaultkeeper.memory.default_model import set_declined
from vaultkeeper.memory.vector_stores import open_store
from vaultkeeper.providers.embedder import QUERY_SECONDS, Embedder
from vaultkeeper.providers.embedders import embedder_for
from vaultkeeper.store.context import Context, Extent
from vaultkeeper.store.embedding import read_backlog
from vaultkeeper.store.store import Store
from vaultkeeper.system.files import make_private_folders, writing_to
from vaultkeeper.system.settings_file import save_values
from vaultkeeper.vault.location import Vault


@dataclass(frozen=True)
class EmbeddingStatus:
    """`withheld` counts personal notes that an endpoint elsewhere is not sent. `problem` says why it is not working."""

    enabled: bool
    provider: Provider | None = None
    model: str | None = None
    url: str | None = None
    on_this_machine: bool = True
    embedded: int = 0
    waiting: int = 0
    withheld: int = 0
    problem: str | None = None


def enable(context: Context, provider: str, model: str | None, url: str | None, key_variable: str | None) -> None:
    """Try the model, and only if it works record it in `config.toml`. Raises InvalidInput and ModelUnavailable."""
    _check_choice(provider, url, key_variable)
    if provider == Provider.LOCAL and model and _is_folder_name(model):
        model = os.path.realpath(os.path.expanduser(model))
    given = {"provider": provider, "model": model, "url": url, "key_variable": key_variable}
    chosen = embedding_settings({key: value for key, value in given.items() if value}, os.environ)
    settings, reporter = context.settings, context.reporter
    embedder = embedder_for(chosen, settings.cache)
    with writing_to(settings.home):
        make_private_folders(settings.home)
        embedder.prepare(reporter)
        with open_store(settings, embedder):
            _choose(context, chosen)
    set_declined(settings, declined=False)
    if not embedder.on_this_machine:
        reporter.warn(
            f"Queries, and the notes of every environment, will be sent to {chosen.url}. Personal notes will not."
        )


def _check_choice(provider: str, url: str | None, key_variable: str | None) -> None:
    from vaultkeeper.providers.settings import check_url

    if provider not in tuple(Provider):
        raise InvalidInput(f"{provider!r} is not a provider.", f"Use one of: {', '.join(Provider)}.")
    if provider == Provider.LOCAL and (url or key_variable):
        raise InvalidInput("A local model takes no URL and no key.")
    if url:
        check_url(url)
    if key_variable and not (key_variable.isidentifier() and os.environ.get(key_variable)):
        raise InvalidInput(
            "No environment variable of that name is set.",
            Advice(Argument("key_variable"), " must name an environment variable, and not be the key itself."),
        )


def _is_folder_name(model: str) -> bool:
    return model[0] in "./~" or os.path.isdir(os.path.expanduser(model))


def disable(context: Context) -> None:
    """Go back to keywords alone, for good. The vectors stay in the cache, in case the model is enabled again."""
    set_declined(context.settings, declined=True)
    if with_current_choices(context.settings, os.environ).embeddings:
        _choose(context, None)
    context.settings = replace(context.settings, embeddings=None)


def fetch(context: Context) -> None:
    """Download the chosen model again if it has gone. Raises ModelUnavailable and CannotWrite."""
    with writing_to(context.settings.home):
        current_embedder(context.settings).prepare(context.reporter)


def fetch_and_refresh(context: Context) -> None:
    """Embed what is waiting and drop what is gone, because the user asked to. Raises ModelUnavailable."""
    fetch(context)
    embedder, vaults = current_embedder(context.settings), context.vaults_and_sources(context.place())
    with open_store(context.settings, embedder) as store:
        # The index is let go of before the slow part, so that no read waits for it.
        backlog = read_backlog(context.settings, context.cache, vaults, embedder, store, context.reporter)
        embed_notes(embedder, store, backlog.waiting, context.reporter)
        backlog.prune(store)


def embed_own_notes(context: Context, vaults: Sequence[Vault], *, seconds: float) -> None:
    """Embed Continuum's own notes for up to `seconds`, without waiting for the user's. Raises ModelUnavailable."""
    embedder = current_embedder(context.settings)
    with open_store(context.settings, embedder, seconds=QUERY_SECONDS) as store:
        own_waiting = partial(waiting_notes, embedder, store, among=Among.OWN)
        own = context.cache.ask(vaults, own_waiting, context.reporter, part=Part.OWN)
        if not embed_notes(embedder, store, own, context.reporter, stop_after=seconds, seconds=seconds):
            context.reporter.progress("Embedding", len(own), len(own))


def embedding_status(context: Context) -> EmbeddingStatus:
    """Count the notes with and without vectors, and check that the model answers."""
    settings, chosen = context.settings, context.settings.embeddings
    if not chosen:
        return EmbeddingStatus(enabled=False)
    embedder = embedder_for(chosen, settings.cache)

    def count(notes: Store) -> tuple[dict[Vault, list[str]], int]:
        keys = {each.vault: list(keys_to_embed(embedder, each).values()) for each in notes.snapshots}
        return keys, sum(len(note_keys(each)) for each in notes.snapshots)

    keys, notes = context.read(count, Extent.VAULT, sources=context.sources())
    total = sum(map(len, keys.values()))
    status = EmbeddingStatus(
        True, chosen.provider, chosen.model, chosen.url or None, embedder.on_this_machine, 0, total, notes - total
    )
    try:
        with open_store(settings, embedder, seconds=QUERY_SECONDS) as store:
            embedded = sum(sum(map(store.keys(vault).__contains__, listed)) for vault, listed in keys.items())
    except (ModelUnavailable, CannotWrite) as error:
        return replace(status, problem=error.in_full)
    return replace(status, embedded=embedded, waiting=total - embedded)


def current_embedder(settings: Settings) -> Embedder:
    """Return the model that is enabled. Raises ModelUnavailable if none is."""
    if not settings.embeddings:
        raise ModelUnavailable("Semantic search is not enabled.", "Run `continuum embeddings enable`.")
    return embedder_for(settings.embeddings, settings.cache)


def runs_here(settings: Settings) -> bool:
    """Tell whether a model is enabled that costs no tokens and is sent nothing off this machine."""
    return bool(settings.embeddings) and current_embedder(settings).on_this_machine


def _choose(context: Context, chosen: EmbeddingSettings | None) -> None:
    from vaultkeeper.vault.writer import Writer

    keys = ("provider", "model", "url", "key_variable")
    values = {f"embeddings.{key}": str(getattr(chosen, key, "")) or None for key in keys}
    with Writer(context.settings).locked():
        save_values(context.settings, values)
    context.settings = replace(context.settings, embeddings=chosen)
