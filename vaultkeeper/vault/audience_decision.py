"""Deciding every note's audience from the standings of `vault.audience`, and from what was hidden the last time."""

from collections.abc import Callable, Collection, Iterable, Mapping, Set
from typing import NamedTuple, Protocol

from vaultkeeper.vault.audience import Audience, Standing, is_awaiting_purge, is_repeating, is_unread
from vaultkeeper.vault.references import is_body_key, is_id_key, remains_key


class Catalogue(Protocol):
    """The notes that exist now."""

    def restricted(self) -> Iterable[Standing]:
        """Return the notes whose own audience is narrower than their vault's."""

    def related(self, keys: Collection[str]) -> Iterable[Standing]:
        """Return the notes that have any of the keys: as their place, identity, name or source."""

    def read_alike(self, place: str, other_place: str) -> bool | None:
        """Tell whether the first note says nothing but what the other does, or None if either has gone."""


class Audiences(NamedTuple):
    """What was decided. Only what is narrower than the vault's widest audience is listed.

    `notes` goes by place. `to_remember` must be given to the next decision, in case those notes have gone by then.
    """

    notes: Mapping[str, Audience]
    keys: Mapping[str, Audience]
    to_remember: frozenset[Standing]

    def keys_hidden_from(self, reader: Audience) -> frozenset[str]:
        """Return the keys that a link must not show to a reader."""
        return frozenset(key for key, audience in self.keys.items() if audience < reader)

    def after_removal(self, keys: Set[str]) -> frozenset[Standing]:
        """Return what is `to_remember` once the notes at the places among some keys were seen to go.

        What comes to such a place later is another note, however blank or broken it is.
        """
        gone = {note for note in self.to_remember if note.place in keys and note.place not in self.notes}
        without_place = {note._replace(traces=frozenset(filter(is_body_key, note.traces))) for note in gone}
        return (self.to_remember - gone) | without_place


def decide(catalogue: Catalogue, remembered: Collection[Standing], widest: Audience) -> Audiences:
    """Work out every audience that is narrower than `widest`, given what the last decision had `to_remember`.

    Each round narrows the copies of what the round before found to be hidden, until there are no more.
    """
    before = {note.place: note for note in remembered}
    last_seen_as = before.keys() | {note.identity for note in remembered}
    traced = _by_key(remembered, lambda note: note.traces)
    last_seen_as.update(filter(is_body_key, traced))
    present = {}
    for note in (*catalogue.related(last_seen_as), *catalogue.restricted()):
        present[note.place] = _as_before_damage(_with_former_names(note, before, widest), traced)
    gone = _gone(remembered, present)
    audiences: dict[Standing, Audience] = {}
    asked: set[str] = set()
    while True:
        wanted = {key for note in audiences for key in (note.identity, *note.names, *note.labels)} - asked
        asked |= wanted
        for note in catalogue.related(wanted):
            present.setdefault(note.place, note)
        keys = _audiences_of_keys(audiences, present.values(), widest)
        hidden = _by_key(audiences, lambda note: note.names)
        for place, note in present.items():
            present[place] = _with_confirmed_source(note, hidden, catalogue, before.get(place))
        narrowed = _narrowed([*present.values(), *gone], audiences, keys, widest)
        if not narrowed:
            break
        audiences |= narrowed
    by_place = {place: audiences[note] for place, note in present.items() if note in audiences}
    still_true = {note for note in (*present.values(), *gone) if not is_unread(note)}  # doubt is not remembered
    return Audiences(by_place, keys, frozenset(audiences.keys() & still_true))


def _with_former_names(note: Standing, before: Mapping[str, Standing], widest: Audience) -> Standing:
    """A link may still have a title or an alias that a hidden note has given up."""
    earlier = before.get(note.place)
    if earlier is None or earlier.identity != note.identity or note.audience >= widest:
        return note
    former_names = earlier.names - note.sources - {remains_key(note.place)}
    return note._replace(names=note.names | former_names)


def _as_before_damage(note: Standing, traced: Mapping[str, list[Standing]]) -> Standing:
    """Give the remains of a hidden note all that hid it while it was whole."""
    for earlier in {each for key in note.remnants for each in traced.get(key, ())}:
        if is_id_key(earlier.identity):
            note = note._replace(identity=earlier.identity)
        note = note._replace(
            audience=min(note.audience, earlier.audience),
            names=(note.names | earlier.names) - {remains_key(earlier.place)} | {remains_key(note.place)},
            sources=note.sources | earlier.sources,
            labels=note.labels | earlier.labels,
            traces=note.traces | earlier.traces | note.remnants,
        )
    return note


def _narrowed(
    notes: Iterable[Standing], audiences: Mapping[Standing, Audience], keys: Mapping[str, Audience], widest: Audience
) -> dict[Standing, Audience]:
    """Return the notes whose audience must be narrower than it is so far: as that of any twin or source."""
    twins = _audiences_of_twins(audiences)
    narrowed = {}
    for note in notes:
        of_sources = [keys.get(key, widest) for key in note.sources]
        audience = min(note.audience, twins.get(note.identity, widest), *of_sources)
        if audience < audiences.get(note, widest):
            narrowed[note] = audience
    return narrowed


def _gone(remembered: Collection[Standing], present: Mapping[str, Standing]) -> list[Standing]:
    """Return the remembered notes that are nowhere to be seen, and have not been brought out of hiding either."""
    before = {note.place: note for note in remembered}
    shown_to: dict[str, Audience] = {}
    for note in present.values():
        earlier = before.get(note.place)
        is_known_copy = earlier is not None and earlier.audience >= note.audience
        if not is_known_copy and not note.named_as_copy:
            shown_to[note.identity] = max(note.audience, shown_to.get(note.identity, Audience.NOBODY))
    gone = []
    for note in remembered:
        now = present.get(note.place)
        is_there = now is not None and now.identity == note.identity
        is_shown = shown_to.get(note.identity, Audience.NOBODY) > note.audience
        if is_awaiting_purge(note) or is_repeating(note) or not (is_there or is_shown):
            gone.append(note)
    return gone


def _audiences_of_keys(
    audiences: Mapping[Standing, Audience], present: Iterable[Standing], widest: Audience
) -> dict[str, Audience]:
    """A name is no secret from those who may see some note that has it, other than by inheriting it."""
    keys: dict[str, Audience] = {}
    for note, audience in audiences.items():
        for key in note.names:
            keys[key] = max(audience, keys.get(key, audience))
        for key in note.labels:
            keys[key] = min(audience, keys.get(key, audience))
    for note in present:
        if note not in audiences:
            for key in note.names:
                keys.pop(key, None)
    return {key: audience for key, audience in keys.items() if audience < widest}


def _audiences_of_twins(audiences: Mapping[Standing, Audience]) -> dict[str, Audience]:
    twins: dict[str, Audience] = {}
    for note in audiences:
        if note.binds_twins:
            twins[note.identity] = min(note.audience, twins.get(note.identity, note.audience))
    return twins


def _with_confirmed_source(
    note: Standing, hidden: Mapping[str, list[Standing]], catalogue: Catalogue, earlier: Standing | None
) -> Standing:
    """Count a hidden note as the source of its namesake if they read alike, or did when both were last seen."""
    namesakes = {original for key in note.possible_sources for original in hidden.get(key, ())}
    for original in namesakes:
        if original.place == note.place or original.place in note.sources or _may_be_made_from(original, note):
            continue
        alike = catalogue.read_alike(note.place, original.place)
        if alike is None:
            alike = earlier is not None and original.place in earlier.sources
        if alike:
            note = note._replace(sources=note.sources | {original.place})
    return note


def _may_be_made_from(hidden: Standing, note: Standing) -> bool:
    """Tell whether a hidden namesake is itself a backup or a duplicate, whose hiding says nothing about the note."""
    has_same_name = note.possible_sources == hidden.possible_sources
    return has_same_name and not hidden.binds_twins and (hidden.named_as_copy or not note.named_as_copy)


def _by_key(notes: Iterable[Standing], keys_of: Callable[[Standing], Set[str]]) -> dict[str, list[Standing]]:
    found: dict[str, list[Standing]] = {}
    for note in notes:
        for key in keys_of(note):
            found.setdefault(key, []).append(note)
    return found
