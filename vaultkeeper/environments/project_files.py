"""Who may hear of a project's files. A name is a copy, so one that comes from git or from the tree passes through here.

A path that the user or an agent has typed is theirs, and does not.
"""

from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from vaultkeeper.config import Settings
from vaultkeeper.environments.places import Place
from vaultkeeper.errors import InvalidSettings
from vaultkeeper.reporting import counted, some_of
from vaultkeeper.system import git
from vaultkeeper.vault.audience import Audience, audience_of_bytes, audience_of_file, can_state_audience
from vaultkeeper.vault.exclusions import FileExclusions


def audience_of_caller(settings: Settings) -> Audience:
    """Return the narrowest audience whose files may be named to the caller. A person hears of them all."""
    if settings.sees_as_agent:
        return Audience.OWN_AGENTS
    return Audience.NOBODY


class Names(NamedTuple):
    """Some paths, divided into those that a reader may hear of and the rest."""

    shown: list[str]
    hidden: list[str]

    @property
    def hidden_count(self) -> str:
        """The words that stand for the hidden ones."""
        return counted(len(self.hidden), "private or excluded file")

    def in_words(self, most: int = 20) -> str:
        """Say "a, b and 2 private or excluded files", or "" if there is none."""
        parts = [some_of(self.shown, most)]
        if self.hidden:
            parts.append(self.hidden_count)
        return " and ".join(filter(None, parts))

    def left_out(self, settings: Settings) -> str:
        """Say what a difference lacks. It is for the caller alone, since a person is told the names."""
        if settings.sees_as_agent:
            return f"Left out: {self.hidden_count}."
        return f"Left out: {self.hidden_count} ({some_of(self.hidden)})."


class ProjectFiles:
    """The files of a workspace, by their paths from its top. Each is as hidden as its most hidden version.

    The versions are those in this checkout, the main one and any `other_checkouts`, and those in the `commits`, which
    tell of a file that has been deleted or written over. `earlier` are audiences that were noted before a change.
    """

    def __init__(
        self,
        place: Place,
        state: Path | None,
        *,
        other_checkouts: Sequence[Path | None] = (),
        commits: Sequence[str | None] = (),
        earlier: Mapping[str, Audience] | None = None,
    ) -> None:
        self._top, self._state = place.checkout, state
        self._checkouts = set(filter(None, (place.checkout, place.original, *other_checkouts)))
        self._commits = set(filter(None, commits))
        self._earlier = earlier or {}
        self._exclusions = FileExclusions(state)

    def names(self, paths: Sequence[str], reader: Audience) -> Names:
        """Divide some paths for a reader. For what is written to a note, that is everyone."""
        if reader is Audience.NOBODY:
            return Names(list(paths), [])
        audiences = self.audiences(paths)
        shown = [path for path in paths if audiences[path] >= reader]
        return Names(shown, [path for path in paths if audiences[path] < reader])

    def audiences(self, paths: Collection[str]) -> dict[str, Audience]:
        """Return who may see each file."""
        found = {path: self._on_disk(path) for path in paths}
        documents = list(filter(can_state_audience, found))
        for commit in self._commits:
            for path, data in git.contents_at(self._top, commit, documents).items():
                found[path] = min(found[path], audience_of_bytes(data))
        return {path: min(audience, self._earlier.get(path, audience)) for path, audience in found.items()}

    def _on_disk(self, path: str) -> Audience:
        try:
            return min(audience_of_file(top / path, self._state, self._exclusions) for top in self._checkouts)
        except (OSError, ValueError, InvalidSettings):  # in doubt, it is hidden
            return Audience.NOBODY
