"""The files that runs could print, going by the disk: no index need have them."""

from collections.abc import Collection, Iterable
from functools import cached_property
from pathlib import Path

from vaultkeeper.environments.file_copies import files_with, text_of
from vaultkeeper.index.hidden_notes import folders_of_others, hidden_among
from vaultkeeper.index.text_pieces import pieces_also_in
from vaultkeeper.vault.audience import can_state_audience
from vaultkeeper.vault.census import Census, census_of, out_of_sight_in
from vaultkeeper.vault.elsewhere import content_of
from vaultkeeper.vault.file_kinds import NOTE_ENDINGS, tracked_in
from vaultkeeper.vault.location import Vault, has_dot_name
from vaultkeeper.vault.source_documents import is_from_tools
from vaultkeeper.vault.text import caseless, storable


class ProjectDocuments:
    """Those of some `checkouts` of one project, and of the vaults and sources `beside` them."""

    def __init__(self, checkouts: Iterable[Vault], beside: Iterable[Vault]) -> None:
        self.checkouts = _each_once(checkouts)
        self._mains = _each_once(each.original or each for each in self.checkouts)
        self._beside = _each_once(beside)

    def hidden(self) -> set[Path]:
        """Return the documents of the checkouts that are private or excluded, and can be followed as notes."""
        return {file for file in self._hidden_documents if storable(str(file)) == str(file)}

    def out_of_sight(self) -> set[Path]:
        """Return those, and the excluded files and folders of any other kind."""
        found = set(self._hidden_documents)
        for checkout, census in self._of_checkouts:
            found.update(checkout.root / path for path in census.excluded)
        for vault, census in self._of_others:
            paths = (path for path in census.excluded if has_dot_name(path) or not path.endswith(NOTE_ENDINGS))
            found.update(vault.root / path for path in paths)
        return found

    def no_longer_excluded(self, files: Iterable[Path]) -> list[Path]:
        """Pick them among some files that were not found excluded. One that has gone still is, while its rule lasts."""
        rules = {each.root: out_of_sight_in(each) for each in (*self.checkouts, *self._beside)}
        found = []
        for file in files:
            paths = {root: file.relative_to(root).as_posix() for root in rules if root in file.parents}
            has_a_rule = any(rules[root](path) or rules[root](f"{path}/") for root, path in paths.items())
            if paths and (file.exists() or not has_a_rule):
                found.append(file)
        return found

    def include(self, file: Path) -> bool:
        """Tell whether a file is the project's, and not that of a vault in it."""
        around = [each for each in (*self.checkouts, *self._mains) if file.is_relative_to(each.root)]
        return any(not any(map(file.is_relative_to, each.skip)) for each in around)

    def visible_apart_from(self, hidden: Collection[Path]) -> list[Path]:
        """Return the tracked documents that agents can search, less those named like a copy of some hidden files."""
        stems = {caseless(file.stem) for file in hidden}
        return [file for file in self._searched if not any(stem in caseless(file.stem) for stem in stems)]

    def names_in_sight(self, names: Collection[str]) -> set[str]:
        """Return those of some names that a visible file or folder has too."""
        wanted = set(map(caseless, names))
        found: set[str] = set()
        for vault, census in (*self._of_checkouts, *self._of_others):
            files = [vault.root / path for path in census.others if caseless(_name_in(path)) in wanted]
            found.update(caseless(file.name) for file in set(files).difference(hidden_among(vault, files)))
            found.update(map(caseless, vault.root.parts))
        return {name for name in names if caseless(name) in found}

    def pieces_in_sight(self, pieces: Collection[str]) -> set[str]:
        """Return those of some lines, values or words that the project's visible, committed files have too."""
        unseen = set(pieces)
        for checkout in self._mains:
            for file in self._visible_among(checkout, files_with(checkout.root, "HEAD", unseen)):
                if unseen:
                    unseen -= pieces_also_in(text_of(content_of(file) or b""), unseen)
        return set(pieces) - unseen

    def _visible_among(self, checkout: Vault, paths: Iterable[str]) -> set[Path]:
        in_reach = (path for path in paths if not has_dot_name(path) and not is_from_tools(checkout, path))
        files = [checkout.root / path for path in in_reach if self.include(checkout.root / path)]
        return set(files).difference(hidden_among(checkout, files))

    @cached_property
    def _hidden_documents(self) -> set[Path]:
        found: set[Path] = set()
        for checkout, census in self._of_checkouts:
            documents = filter(can_state_audience, (*census.excluded, *census.others))
            found.update(hidden_among(checkout, [checkout.root / path for path in documents]))
        return found

    @cached_property
    def _searched(self) -> set[Path]:
        found: set[Path] = set()
        for checkout in self.checkouts:
            if tracked := tracked_in(checkout):
                found |= self._visible_among(checkout, (path for path in tracked.paths if not path.endswith("/")))
        return found

    @cached_property
    def _of_checkouts(self) -> list[tuple[Vault, Census]]:
        return [(each, _census_of(each, ())) for each in self.checkouts]

    @cached_property
    def _of_others(self) -> list[tuple[Vault, Census]]:
        taken = [each.root for each in self.checkouts]
        return [(each, _census_of(each, taken)) for each in self._beside if each.root not in taken]


def _census_of(vault: Vault, without: Iterable[Path]) -> Census:
    return census_of(vault, [*folders_of_others(vault), *without])


def _each_once(vaults: Iterable[Vault]) -> list[Vault]:
    return list({each.root: each for each in vaults}.values())


def _name_in(path: str) -> str:
    return path.rstrip("/").rpartition("/")[2]
