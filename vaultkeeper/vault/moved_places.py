"""Keeping excluded what a rule named, after it has been renamed or moved on this machine, by whatever program.

Each scan records what it has passed over. When one of those is missing, the vault is searched for it.
"""

import os
from collections.abc import Callable, Collection
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from vaultkeeper.errors import Busy
from vaultkeeper.vault.former_names import FormerNames
from vaultkeeper.vault.known_paths import KnownPaths
from vaultkeeper.vault.place_following import Follower
from vaultkeeper.vault.place_record import Place, Places, lock_on_places, of_all_vaults, read_places, save_places
from vaultkeeper.vault.text import caseless
from vaultkeeper.vault.written_rules import Rule, WrittenRules

if TYPE_CHECKING:
    from vaultkeeper.vault.place_departures import LastSeen

_MOST_AWAITED = 100


class MovedPlaces:
    """Those of one vault. `is_named` tells whether a path is excluded as it is, by the `rules`.

    Methods raise InvalidSettings.
    """

    def __init__(self, root: Path, state: Path, is_named: Rule, rules: WrittenRules) -> None:
        self._root = root
        self._state = state
        self._names = FormerNames(root, is_named, rules)
        self._follower = Follower(root, state, self._names)

    def rule(self) -> Rule | None:
        """Return the rule for the paths that are excluded under a former name, if anything has moved."""
        return self._rule_for(self._updated(self._follower.followed))

    def follow_departures(self, suspects: Collection[str], last_seen: Callable[[], "LastSeen"]) -> Rule | None:
        """Follow those of some paths that a rule names, though they may have left unrecorded. Return the `rule`."""
        named = self._names.named_among(suspects)
        if not named:
            return None

        def change(places: Places) -> Places:
            return self._follower.with_departed(self._follower.followed(places), named, last_seen)

        return self._rule_for(self._updated(change))

    def _rule_for(self, places: Places) -> Rule | None:
        moves = {caseless(path): place for path, place in _moves_in(places).items()}
        if not moves:
            return None
        starts = tuple(moves)
        return lambda path: caseless(path).startswith(starts) and self._names.covers(path, moves)

    def record(self, passed_over: Collection[str], taken: Collection[str], under: str) -> bool:
        """Record the paths that a scan of a folder has met. Tell whether it has missed a move."""
        known, met = KnownPaths(self._state, self._root), [*passed_over, *taken]
        has_same_paths = known.are(met, under)

        def change(places: Places) -> Places:
            places = self._follower.followed(places)
            if not has_same_paths:
                places = self._follower.with_returned(places, taken)
            return self._after_scan(places, passed_over, under)

        before = _moves_in(read_places(self._state, self._root) or {})
        after = self._updated(change)
        if after and not has_same_paths:
            with suppress(OSError, Busy), lock_on_places(self._state, self._root):
                if read_places(self._state, self._root) == after:  # else the earlier paths are still needed
                    known.save(met, under)
        return _moves_in(after).keys() != before.keys()

    def record_all(self) -> None:
        """Do as `record` for rules that no scan applies."""
        paths = self._follower.paths()
        named = list(filter(self._names.is_named, paths))
        self.record(named, [path for path in paths if not self._names.is_named(path)], "")

    def add_agents_copies(self, copies: Places) -> None:
        """Record what an agent has made of hidden files. Raises OSError and Busy if any is left in reach."""
        copies = {path: place for path, place in copies.items() if not self._names.is_named(path)}
        if not copies:
            return
        known = self._updated(self._follower.followed)
        if copies.keys() <= _moves_in(known).keys():
            return
        with lock_on_places(self._state, self._root):
            places = self._follower.followed(read_places(self._state, self._root) or known)
            save_places(self._state, self._root, self._follower.followed(places | copies | _moves_in(places)))

    def awaits(self, path: str) -> bool:
        """Tell whether the file at a path may be an excluded one that has been missing."""
        places = read_places(self._state, self._root) or {}
        if path in places and places[path].is_agents_copy:
            return path in _moves_in(self._follower.followed(places))
        return path in self._follower.with_returned(places, [path]).keys() - places.keys()

    def in_no_rule(self) -> Places:
        """Return the files and folders in which something is excluded only because of a former name."""
        moves = _moves_in(self._updated(self._follower.followed))
        needed = {path: place for path, place in moves.items() if self._names.needs(path, place)}
        return {path: place for path, place in needed.items() if not self._names.is_let_in(path)}

    def _updated(self, change: Callable[[Places], Places]) -> Places:
        """Return the record after a change, which is saved. Most change nothing, and take no lock."""
        saved = read_places(self._state, self._root)
        places = change(self._taken_over() if saved is None else saved)
        if places != saved:
            with suppress(OSError, Busy), lock_on_places(self._state, self._root):  # a sandbox still gets its answer
                latest = read_places(self._state, self._root)
                if latest is not None and latest != saved:
                    places = change(latest)
                save_places(self._state, self._root, places)
        return places

    def _taken_over(self) -> Places:
        """Return what is known of this vault, if it was moved or copied here."""
        found: Places = {}
        awaited: Places = {}
        for root, places in of_all_vaults(self._state, self._root):
            if os.path.isdir(root):
                places = self._copied_here(_moves_in(places))
            followed = self._follower.followed({path: self._sought(path, each) for path, each in places.items()})
            found |= {path: place for path, place in followed.items() if not place.is_gone}
            awaited |= {path: place for path, place in followed.items() if place.is_agents_copy and place.is_gone}
        return awaited | found  # a branch or a stash may bring an agent's copy back

    def _sought(self, path: str, place: Place) -> Place:
        """Another checkout may have a file of that name, so an agent's copy has to prove to be here."""
        if not place.is_agents_copy:
            return place._replace(is_gone=False)
        from vaultkeeper.vault.place_traits import is_same

        return place._replace(is_gone=place.is_gone or not is_same(self._root, path, place), stamp=0)

    def _copied_here(self, places: Places) -> Places:
        """Return those of another vault's places that this one has too, under the same name."""
        found = {}
        for path, place in places.items():
            from vaultkeeper.vault.place_traits import is_alike

            if is_alike(self._root, path, place):
                found[path] = place
        return found

    def _after_scan(self, places: Places, passed_over: Collection[str], under: str) -> Places:
        """Add what is newly excluded. Drop what no longer is and never moved, and a doubt that the user has settled."""
        named = {path if path in places else self._names.what_is_named(path) for path in passed_over} - {""}
        moved = {path for path, place in places.items() if place.former and not self._is_cleared(path, place)}
        lasting = named.union(moved, _awaited_in(places))
        kept = {path: place for path, place in places.items() if path in lasting or not path.startswith(under)}
        vacant = {path for path, place in kept.items() if place.is_agents_copy and place.is_gone}
        for path in named - (kept.keys() - vacant):
            from vaultkeeper.vault.place_traits import look_at

            with suppress(OSError):
                kept[path] = look_at(self._root, path)
        return kept

    def _is_cleared(self, path: str, place: Place) -> bool:
        return place.is_in_doubt and self._names.is_let_in(path)


def _moves_in(places: Places) -> Places:
    return {path: place for path, place in places.items() if place.former and not place.is_gone}


def _awaited_in(places: Places) -> list[str]:
    """Return the paths of the places that went missing last."""
    gone = [path for path, place in places.items() if place.is_gone]
    return sorted(gone, key=lambda path: places[path].seen)[-_MOST_AWAITED:]
