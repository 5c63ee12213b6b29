"""The documents in the checkouts where runs have worked, going by the disk: no index need have them."""

from collections.abc import Collection, Iterable
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from vaultkeeper.errors import InvalidInput
from vaultkeeper.index.hidden_notes import hidden_among
from vaultkeeper.vault.file_kinds import tracked_in
from vaultkeeper.vault.location import Vault, has_dot_name
from vaultkeeper.vault.source_documents import all_documents_of, is_from_tools
from vaultkeeper.vault.text import caseless


class ProjectDocuments:
    """Those of some `checkouts` of one project."""

    def __init__(self, checkouts: Iterable[Vault]) -> None:
        self.checkouts = list({each.root: each for each in checkouts}.values())
        mains = (each.original or each for each in self.checkouts)
        self._mains = list({each.root: each for each in mains}.values())

    def hidden(self) -> set[Path]:
        """Return those that are private or excluded."""
        found: set[Path] = set()
        for checkout in self.checkouts:
            with suppress(InvalidInput):  # a folder that is too large to be a project
                found.update(hidden_among(checkout, [checkout.root / path for path in all_documents_of(checkout)]))
        return found

    def include(self, file: Path) -> bool:
        """Tell whether a file is the project's, and not that of a vault in it."""
        around = [each for each in (*self.checkouts, *self._mains) if file.is_relative_to(each.root)]
        return any(not any(map(file.is_relative_to, each.skip)) for each in around)

    def visible_apart_from(self, hidden: Collection[Path]) -> list[Path]:
        """Return the `visible` ones that are not named like a copy of some hidden files."""
        stems = {caseless(file.stem) for file in hidden}
        return [file for file in self.visible if not any(stem in caseless(file.stem) for stem in stems)]

    @cached_property
    def visible(self) -> set[Path]:
        """The tracked ones that agents can search."""
        found: set[Path] = set()
        for checkout in self.checkouts:
            tracked = tracked_in(checkout)
            paths = [path for path in tracked.paths if not path.endswith("/")] if tracked else []
            in_reach = (path for path in paths if not has_dot_name(path) and not is_from_tools(checkout, path))
            files = [checkout.root / path for path in in_reach if self.include(checkout.root / path)]
            found |= set(files).difference(hidden_among(checkout, files))
        return found
