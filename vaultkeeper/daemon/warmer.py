"""Keeping every environment's index, and its vectors, current between questions."""

import logging
import os
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import watchfiles

from vaultkeeper.config import Settings
from vaultkeeper.environments import places
from vaultkeeper.environments.registry import load_registry
from vaultkeeper.errors import Busy, ContinuumError
from vaultkeeper.hosts.detection import load_settings
from vaultkeeper.index.watched_cache import WatchedCache
from vaultkeeper.reporting import Reporter, counted
from vaultkeeper.vault.location import Vault
from vaultkeeper.vault.marker import read_marker

_LOG = logging.getLogger("vaultkeeper.daemon")
_ROUND_SECONDS = 5
_DEBOUNCE_MS, _STEP_MS = 400, 100
_MODEL_RETRY_SECONDS = 60
_QUIET_SECONDS, _LONGEST_WAIT_SECONDS = 1, 10


class Warmer:
    """Nothing here is needed for a right answer: a question brings its index up to date by itself."""

    def __init__(self, cache: WatchedCache, should_stop: Callable[[], bool], on_change: Callable[[Path], None]) -> None:
        self._on_change = on_change
        self._cache = cache
        self._should_stop = should_stop
        self._said: dict[str, str] = {}
        self._settings: Settings | None = None
        self._environments: list[Vault] = []
        self._versions: dict[Vault, tuple[str, int]] = {}
        self._to_embed = threading.Event()

    def run(self) -> None:
        """Watch and index until told to stop."""
        threading.Thread(target=self._embed_for_ever, daemon=True).start()
        while not self._should_stop():
            roots = self._round(None)
            if not roots or not self._follow(roots):
                time.sleep(_ROUND_SECONDS)

    def _follow(self, roots: dict[Path, int]) -> bool:
        """Index each change until the roots differ or it is time to stop. Returns False if they cannot be watched."""
        try:
            for changed in self._changes(roots):
                if self._should_stop() or self._round(changed or None) != roots:
                    break
        except (OSError, RuntimeError) as error:  # a folder vanished, or the user's watches ran out
            self._say("watching", f"Cannot watch for changes ({error}); looking every few seconds instead.")
            return False
        return True

    def _changes(self, roots: dict[Path, int]) -> Iterator[set[str]]:
        """Yield the paths that have changed, and an empty set when none has for a while."""
        unwatched = set(map(str, roots))  # what was saved while the watch was being set up raises no event
        for events in watchfiles.watch(
            *roots,
            watch_filter=lambda _, path: (
                f"{os.sep}.git{os.sep}" not in path and f".obsidian{os.sep}workspace" not in path
            ),
            debounce=_DEBOUNCE_MS,
            step=_STEP_MS,
            rust_timeout=1000 * _ROUND_SECONDS,
            yield_on_timeout=True,
            ignore_permission_denied=True,
        ):
            yield unwatched | {path for _, path in events}
            unwatched = set()

    def _round(self, changed: set[str] | None) -> dict[Path, int]:
        """Update the vaults that hold a changed path, or with None all that need it. Returns the folders to watch."""
        with self._logged("settings"):
            self._find_environments()
        roots = {}
        current = {vault.cache_name: vault for vault in self._environments}
        for vault in dict.fromkeys([*self._environments, *self._cache.vaults()]):
            # A vault skips other folders once an environment is added beside it, and is then another Vault.
            if not _is_there(vault) or current.get(vault.cache_name, vault) != vault:
                self._cache.forget(vault)
                self._versions.pop(vault, None)
                continue
            with self._logged(str(vault.root)):
                roots[vault.root] = vault.root.stat().st_ino
                touched = changed and any(path.startswith(str(vault.root)) for path in changed)
                if touched or vault not in self._versions or self._cache.is_due(vault):
                    self._update(vault)
        return roots

    def _find_environments(self) -> None:
        settings, vaults = load_settings(os.environ), []
        for environment in load_registry(settings).environments.values():
            with self._logged(environment.id):
                vaults.append(places.online_vault(settings, environment))
        if settings.personal.is_dir():
            vaults.append(places.personal_vault(settings))
        if (settings, vaults) != (self._settings, self._environments):
            self._settings, self._environments = settings, vaults
            self._to_embed.set()

    def _update(self, vault: Vault) -> None:
        size, version = self._cache.ask([vault], lambda found: (found[0].size, found[0].state.version), Reporter())
        if vault not in self._versions:
            _LOG.info("Watching %s: %s.", vault.root, counted(size, "note"))
        elif version != self._versions[vault]:
            _LOG.info("Updated the index of %s.", vault.root)
            self._on_change(vault.folder)
        if version != self._versions.get(vault):
            self._versions[vault] = version
            if not vault.history:  # which changes with each prompt, and has no vectors
                self._to_embed.set()

    def _embed_for_ever(self) -> None:
        while self._to_embed.wait():
            self._wait_for_quiet()
            settings, finished = self._settings, None
            if not settings or not settings.embeddings:
                continue
            from vaultkeeper.memory.background_embedding import take_turn

            with self._logged("embeddings"):
                vaults = list(filter(_is_there, self._environments))
                with suppress(Busy):  # another process is at it, though perhaps for other vaults
                    finished = take_turn(settings, self._cache, vaults)
            if finished is None:
                self._to_embed.wait(_MODEL_RETRY_SECONDS)
            if not finished:
                self._to_embed.set()

    def _wait_for_quiet(self) -> None:
        """A turn slows the answers beside it, and a question embeds its own few notes, so let a run of changes end."""
        latest = time.monotonic() + _LONGEST_WAIT_SECONDS
        self._to_embed.clear()
        while time.monotonic() < latest and self._to_embed.wait(_QUIET_SECONDS):
            self._to_embed.clear()

    @contextmanager
    def _logged(self, subject: str) -> Iterator[None]:
        """Go on after any failure, and log it once for as long as it lasts."""
        try:
            yield
        except (ContinuumError, OSError) as error:
            self._say(subject, str(error))
        except Exception as error:
            self._say(subject, f"Unexpected failure with {subject}: {error!r}")
        else:
            self._said.pop(subject, None)

    def _say(self, subject: str, message: str) -> None:
        if self._said.get(subject) != message:
            self._said[subject] = message
            _LOG.warning("%s", message)


def _is_there(vault: Vault) -> bool:
    """An unmounted drive leaves an empty folder or none, which must not be indexed as every note deleted."""
    with suppress(OSError), os.scandir(vault.root) as entries:
        return next(entries, None) is not None and (
            vault.personal or vault.own is None or bool(read_marker(vault.folder))
        )
    return False
