"""Which paths the user has put out of reach: by a rule, by what was renamed since, or by a choice of folders."""

import os
from collections.abc import Callable, Collection
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from vaultkeeper.system.availability import Unavailable, open_to_read
from vaultkeeper.system.placeholders import has_stub
from vaultkeeper.vault import limits
from vaultkeeper.vault.audience import Audience, audience_of_bytes
from vaultkeeper.vault.choices import VaultChoices, read_choices
from vaultkeeper.vault.file_kinds import tracked_in
from vaultkeeper.vault.location import Vault, has_dot_name, places_file, sign_of_agents_copies, state_of_ignored
from vaultkeeper.vault.marker import read_marker
from vaultkeeper.vault.written_rules import (
    IGNORE_FILE,
    Rule,
    WrittenRules,
    exclusion_files,
    gitignore_rule,
    matches,
    steps_to,
    written_rules,
)

if TYPE_CHECKING:
    from vaultkeeper.vault.moved_places import MovedPlaces
    from vaultkeeper.vault.place_departures import LastSeen
    from vaultkeeper.vault.place_record import Places


def read_rules(vault: Vault, *, follows_moves: bool = True) -> list[Rule]:
    """Read the exclusions at the top of a vault and above it. A scan adds those of each folder as it meets them.

    Raises InvalidSettings if they cannot be understood: going on without them would show hidden notes.
    """
    follows_git = not vault.source or _may_have_rules(vault)
    rules = _rules_of(vault.root, vault.state, vault.root, follows_git=follows_git, follows_moves=False)
    if follows_moves:
        rules += _rules_for_moved(vault.root, vault.state, may_be_new=bool(rules) or _has_had_agents_copies(vault))
    for folder in vault.root.parents:
        way_down = f"{vault.root.relative_to(folder).as_posix()}/"
        outer = _rules_of(
            folder,
            vault.state,
            vault.root,
            follows_git=follows_git,
            follows_moves=follows_moves,
            with_choices=not vault.personal,
        )
        # A vault inside another keeps the outer one's exclusions, unless the user has named the excluded folder.
        if outer and (vault.personal or vault.source or not is_excluded(way_down, outer)):
            rules += [_from_above(way_down, rule) for rule in outer]
    if vault.original:
        rules += [Exclusions(vault.original).name, _private_original_rule(vault.root, vault.original.root)]
    return rules


def record_scan(
    vault: Vault, under: str, rules: list[Rule], passed_over: Collection[str], taken: Callable[[], list[str]]
) -> bool:
    """Record the paths that a scan found excluded, so that they can be followed. Tell whether it missed a move."""
    if not vault.state:
        return False
    if passed_over or (rules and not vault.original):  # a worktree always has rules
        return _moved_places(vault.root, vault.state).record(passed_over, taken(), under)
    if not rules and under == "" and os.path.exists(places_file(vault.state, vault.root)):
        from vaultkeeper.vault.place_record import clear_unless_copies

        clear_unless_copies(vault.state, vault.root)
    return False


def exclude_agents_copies(root: Path, state: Path, copies: "Places") -> None:
    """Keep excluded in a checkout what an agent has made of hidden files. Raises OSError and Busy."""
    _moved_places(root, state).add_agents_copies(copies)


def _has_had_agents_copies(vault: Vault) -> bool:
    """Tell whether this machine has. Then even a vault with no rules may have a record from where it was."""
    return bool(vault.state and os.path.exists(sign_of_agents_copies(vault.state)))


def follow_departures(vault: Vault, suspects: Collection[str], last_seen: Callable[[], "LastSeen"]) -> list[Rule]:
    """Follow what a rule names among some paths that may have just left, though no scan has met it under that rule.

    Returns rules for what is excluded under a former name, if any of them is named.
    """
    if not vault.state:
        return []
    if ignored := _ignored_places(vault):
        in_own = list(filter(None, map(vault.within_own, suspects)))
        ignored.follow_departures(in_own, lambda: last_seen().under(vault.own or ""))
    rule = _moved_places(vault.root, vault.state).follow_departures(suspects, last_seen)
    return [rule] if rule else []


def _may_ignore(vault: Vault, paths: Collection[str]) -> bool:
    """Tell whether a `.gitignore` bears on some paths of the environment folder, or has done so."""
    folders = {path[: path.rfind("/") + 1] for path in paths}
    above = {step for folder in folders for step in steps_to(folder)}
    if any(gitignore_rule(vault.folder / each) for each in ("", *above)):
        return True
    from vaultkeeper.vault.place_record import read_places

    return bool(vault.state and read_places(state_of_ignored(vault.state), vault.folder))


def record_ignored(vault: Vault, paths: Collection[str]) -> None:
    """If a `.gitignore` bears on some paths of the environment folder, list that and record all that it ignores."""
    if _may_ignore(vault, paths) and (ignored := _ignored_places(vault)):
        ignored.record_all()


def record_if_ignored(vault: Vault, paths: Collection[str]) -> None:
    """Do the same if one of some paths of the vault is itself ignored."""
    in_own = list(filter(None, map(vault.within_own, paths)))
    if any(map(_named_by_gitignore(vault), in_own)):
        record_ignored(vault, in_own)


def ignored_by_move(vault: Vault) -> "Places":
    """Return what is kept from sync only because of a name that it had, by its path in the environment folder."""
    if _may_have_record_of_ignored(vault) and (ignored := _ignored_places(vault)):
        return ignored.in_no_rule()
    return {}


def stop_ignoring(vault: Vault, paths: Collection[str]) -> None:
    """Forget the former names by which some files of the environment folder are kept from sync. Raises Busy."""
    if paths and vault.state:
        from vaultkeeper.vault.place_record import forget_places

        with suppress(OSError):
            forget_places(state_of_ignored(vault.state), vault.folder, paths)


def excluded_by_move(vault: Vault) -> "Places":
    """Return the files and folders that are excluded only because of a name that they had."""
    if not vault.state or not os.path.exists(places_file(vault.state, vault.root)):
        return {}
    return _moved_places(vault.root, vault.state).in_no_rule()


def excluded_in_doubt(vault: Vault) -> list[str]:
    """Return the files that are excluded only because they may be one that has gone. Mostly the record alone tells."""
    if not vault.state or not os.path.exists(places_file(vault.state, vault.root)):
        return []
    from vaultkeeper.vault.place_record import read_places

    recorded = read_places(vault.state, vault.root) or {}
    if not any(place.is_in_doubt and not place.is_gone for place in recorded.values()):
        return []
    return [path for path, place in excluded_by_move(vault).items() if place.is_in_doubt]


def files_that_rule_a_copy(vault: Vault) -> list[str]:
    """Return the files of the main checkout that could hide something in a worktree. Not all of them exist."""
    tracked = tracked_in(vault)
    if not vault.original or tracked is None:
        return []
    root = vault.original.root
    folders = [root, *root.parents, *(root / folder for folder in sorted(tracked.folders))]
    documents = [f"{root}/{path}" for path in sorted(tracked.paths) if not path.endswith("/")]
    files = [file for folder in folders for file in exclusion_files(folder)]
    if vault.state:
        files.append(places_file(vault.state, root))
    return files + documents


def _private_original_rule(copy: Path, original: Path) -> Rule:
    """A worktree's document is hidden if the main checkout's has been marked private, which changes its size."""

    def is_private(path: str) -> bool:
        try:
            if path.endswith("/") or os.path.getsize(f"{copy}/{path}") == os.path.getsize(f"{original}/{path}"):
                return False
            with open_to_read(f"{original}/{path}") as stream:
                return audience_of_bytes(stream.read(limits.NOTE_BYTES)) is Audience.NOBODY
        except OSError as error:
            return isinstance(error, Unavailable)  # in doubt, it is

    return is_private


def _may_have_rules(source: Vault) -> bool:
    """Most checkouts have no exclusions, and are spared the look at what git has renamed."""
    tracked = tracked_in(source)
    if tracked is None or any(map(written_rules, (source.root, *source.root.parents))):
        return True
    places = (f"{source.root}/{folder}{name}" for folder in tracked.folders for name in (IGNORE_FILE, ".obsidian"))
    return any(os.path.exists(place) or has_stub(place) for place in places)


def rules_in(vault: Vault, prefix: str, *, follows_moves: bool = True) -> list[Rule]:
    """Read the exclusions that a folder below a vault's root, given as `prefix`, sets for what lies under it."""
    rules = _rules_of(vault.root / prefix, vault.state, vault.root, follows_moves=follows_moves)
    return [_under(prefix, rule) for rule in rules]


def rules_above(target: Path, link: str, state: Path | None) -> list[Rule]:
    """Read the exclusions above the folder that a symbolic link leads to, for the paths under `link` and its slash."""
    rules = []
    for folder in target.parents:
        way_down = f"{target.relative_to(folder).as_posix()}/"
        rules += [_under(link, _from_above(way_down, rule)) for rule in _rules_of(folder, state, target)]
    return rules


def git_rules_in(root: Path, prefix: str) -> list[Rule]:
    """Read the `.gitignore` of the folder `prefix`, which keeps files from sync but not from agents."""
    rule = gitignore_rule(root / prefix)
    return [_under(prefix, rule)] if rule else []


def is_excluded(path: str, rules: list[Rule]) -> bool:
    """Tell whether a path, or a folder above it, is hidden or excluded."""
    return has_dot_name(path) or matches(path, rules)


class Exclusions:
    """The exclusions of a vault, for asking about single paths. With `gitignore`, those files count too.

    Unless it `follows_moves`, what was renamed on this machine goes by its present name alone.
    """

    def __init__(self, vault: Vault, *, gitignore: bool = False, follows_moves: bool = True) -> None:
        self._vault = vault
        self._gitignore = gitignore
        self._follows_moves = follows_moves
        self._rules: dict[str, list[Rule]] = {}

    def cover(self, path: str) -> bool:
        """Tell whether a path from the vault's root is excluded. Raises InvalidSettings."""
        return has_dot_name(path) or self.name(path)

    def name(self, path: str) -> bool:
        """Tell whether it is excluded by more than a dot. Raises InvalidSettings."""
        return matches(path, self._rules_for(path[: path.rfind("/") + 1]))

    def _rules_for(self, folder: str) -> list[Rule]:
        if folder in self._rules:
            return self._rules[folder]
        if folder:
            above = folder[: folder.rfind("/", 0, -1) + 1]
            rules = self._rules_for(above) + rules_in(self._vault, folder, follows_moves=self._follows_moves)
        else:
            rules = read_rules(self._vault, follows_moves=self._follows_moves)
        if self._gitignore and self._vault.within_own(folder) is not None:
            rules += git_rules_in(self._vault.root, folder)
            if self._follows_moves and folder == self._vault.own:
                rules += _rules_for_moved_ignored(self._vault)
        self._rules[folder] = rules
        return rules


def may_be_newly_excluded(vault: Vault, path: str) -> bool:
    """Tell whether a note may be excluded though no written rule has changed since it was not. It is quicker to ask."""
    if _is_awaited(vault, path):
        return True
    if vault.source:
        return Exclusions(vault).cover(path)
    file = vault.root / path
    for folder in file.parents:
        if matches(file.relative_to(folder).as_posix(), _rules_for_renamed(folder, vault.state, vault.root)):
            return True
    return False


def _is_awaited(vault: Vault, path: str) -> bool:
    if not vault.state or not os.path.exists(places_file(vault.state, vault.root)):
        return False
    return _moved_places(vault.root, vault.state).awaits(path)


def is_file_excluded(file: Path, state: Path | None) -> bool:
    """Tell whether any folder above a file or folder, in whatever vault, excludes it. Raises InvalidSettings."""
    return FileExclusions(state).cover(file)


class FileExclusions:
    """For asking that about many files at one moment. Each folder's rules are read once."""

    def __init__(self, state: Path | None) -> None:
        self._state = state
        self._rules: dict[Path, list[Rule]] = {}

    def cover(self, file: Path) -> bool:
        """Tell whether a file or folder is excluded. Raises InvalidSettings."""
        slash = "/" if file.is_dir() else ""
        for folder in file.parents:
            if folder not in self._rules:
                self._rules[folder] = _rules_of(folder, self._state, file)
            rules = self._rules[folder]
            if rules and matches(file.relative_to(folder).as_posix() + slash, rules):
                return True
        return False


def _rules_of(
    folder: Path,
    state: Path | None,
    asked_about: Path,
    *,
    follows_git: bool = True,
    follows_moves: bool = True,
    with_choices: bool = True,
) -> list[Rule]:
    """Return a folder's written rules, and three more where they apply.

    They are for the folders of a vault that the user has left out, for the excluded files that git has renamed, and
    for what has been moved on this machine.
    """
    rules = list(written_rules(folder).values())
    chosen = read_choices(state).of_vault(folder)
    if with_choices and chosen.searched:
        rules.append(_left_out_rule(folder, chosen))
    if follows_git:
        rules += _rules_for_renamed(folder, state, asked_about)
    if follows_moves:
        rules += _rules_for_moved(folder, state)
    return rules


def _rules_for_moved(folder: Path, state: Path | None, *, may_be_new: bool = False) -> list[Rule]:
    """A vault that `may_be_new` to this place perhaps has a record from where it was."""
    if not state or not (may_be_new or os.path.exists(places_file(state, folder))):
        return []
    rule = _moved_places(folder, state).rule()
    return [rule] if rule else []


def _moved_places(root: Path, state: Path) -> "MovedPlaces":
    from vaultkeeper.vault.moved_places import MovedPlaces

    return MovedPlaces(
        root, state, Exclusions(Vault(root, None, "", state=state), follows_moves=False).cover, WrittenRules()
    )


def _rules_for_moved_ignored(vault: Vault) -> list[Rule]:
    ignored = _ignored_places(vault)
    if not ignored or not _may_have_record_of_ignored(vault):
        return []
    rule = ignored.rule()
    return [_under(vault.own or "", rule)] if rule else []


def _may_have_record_of_ignored(vault: Vault) -> bool:
    """Any folder's may be this one's, from where it was."""
    return bool(vault.state and os.path.exists(state_of_ignored(vault.state)))


def _ignored_places(vault: Vault) -> "MovedPlaces | None":
    """Return those that a `.gitignore` names in the environment folder, if the vault has one."""
    if not vault.state or vault.own is None:
        return None
    from vaultkeeper.vault.moved_places import MovedPlaces

    is_named = _named_by_gitignore(vault)
    return MovedPlaces(vault.folder, state_of_ignored(vault.state), is_named, WrittenRules(gitignore=True))


def _named_by_gitignore(vault: Vault) -> Rule:
    """Return the rule for the paths in the environment folder that are ignored under their present names."""
    rules_of = cache(lambda folder: git_rules_in(vault.folder, folder))

    def is_named(path: str) -> bool:
        folders = ["", *steps_to(path)[:-1]]
        return matches(path, [rule for folder in folders for rule in rules_of(folder)])

    return is_named


def _rules_for_renamed(folder: Path, state: Path | None, asked_about: Path) -> list[Rule]:
    if not os.path.exists(os.path.join(folder, ".git")):
        return []
    from vaultkeeper.vault.renamed_files import RenamedFiles

    renamed = RenamedFiles(folder, state, asked_about)
    if not renamed.origins:
        return []
    return [renamed.cover]


def _left_out_rule(root: Path, chosen: VaultChoices) -> Rule:
    """An environment's folder is always searched. A dot-folder is no part of the vault, and may hold a source."""

    @cache
    def is_exempt(top: str) -> bool:
        return top.startswith(".") or read_marker(root / top) is not None

    return lambda path: not chosen.searches(path) and not ("/" in path and is_exempt(path.partition("/")[0]))


def _under(prefix: str, rule: Rule) -> Rule:
    return lambda path: path.startswith(prefix) and path != prefix and rule(path[len(prefix) :])


def _from_above(way_down: str, rule: Rule) -> Rule:
    return lambda path: rule(way_down + path)
