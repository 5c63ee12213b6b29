"""Who may see a note. Everything that reads a note out, or sends it anywhere, goes by what is decided from this.

A note is hidden by what it says of itself, or by where it lies. A copy is never seen by more than its source is,
and a source that has gone counts as it was last seen, or for a digest or a claim as hidden.
So does a note that cannot be read, or is only the remains of one. What a link may show follows from the audience of
its key. `vault.audience_decision` puts the notes' standings together.
"""

from collections.abc import Collection, Set
from enum import IntEnum
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from vaultkeeper.real_paths import real_path
from vaultkeeper.system.availability import open_to_read
from vaultkeeper.vault import ids, limits, names
from vaultkeeper.vault.location import MARKER, Vault
from vaultkeeper.vault.note import NoteType
from vaultkeeper.vault.text import decode, is_text

if TYPE_CHECKING:
    from vaultkeeper.vault.exclusions import FileExclusions
    from vaultkeeper.vault.header import Header
    from vaultkeeper.vault.parsing import ParsedNote

_AWAITING_PURGE = "awaiting purge "
_PURGED = "purged "
_REPEATING = "repeating "
_UNREAD = "unread"


class Audience(IntEnum):
    """Who may see a note. Each includes those before it."""

    NOBODY = 0
    OWN_AGENTS = 1
    """This user's agents, and models on this machine."""
    EVERYONE = 2
    """Also those who share the environment, and a model elsewhere that the user has set up."""


class Standing(NamedTuple):
    """All that bears on one note's audience, as keys of `vault.references`.

    `audience` is the note's own, before its sources count. Notes with one `identity` are versions of each other,
    and all are as hidden as any that `binds_twins`. Any of the `possible_sources` is one if the two read alike.
    `labels` are the key and aliases that a successor may have inherited. `vault.remains` gives the `traces` and
    the `remnants`.
    """

    place: str
    identity: str
    audience: Audience
    names: frozenset[str] = frozenset()
    sources: frozenset[str] = frozenset()
    labels: frozenset[str] = frozenset()
    possible_sources: frozenset[str] = frozenset()
    binds_twins: bool = False
    named_as_copy: bool = False
    traces: frozenset[str] = frozenset()
    remnants: frozenset[str] = frozenset()

    def as_row(self) -> list[object]:
        """Return it in a form that JSON can hold."""
        sets = [sorted(keys) for keys in (self.names, self.sources, self.labels, self.possible_sources)]
        of_damage = [sorted(self.traces), sorted(self.remnants)]
        return [self.place, self.identity, self.audience, sets, self.binds_twins, self.named_as_copy, *of_damage]

    @classmethod
    def from_row(cls, row: list[Any]) -> "Standing":
        """Read what `as_row` returned."""
        place, identity, audience, sets, binds_twins, named_as_copy, *of_damage = row
        known_as, sources, labels, possible = map(frozenset, sets)
        standing = (place, identity, Audience(audience), known_as, sources, labels, possible)
        return cls(*standing, binds_twins, named_as_copy, *map(frozenset, of_damage))


def widest_audience(vault: Vault) -> Audience:
    """Return who may see an ordinary note of a vault."""
    if vault.personal or vault.history or vault.source:
        return Audience.OWN_AGENTS
    return Audience.EVERYONE


def audience_of_model(*, on_this_machine: bool) -> Audience:
    """Return the audience that a chat or embedding model is part of."""
    if on_this_machine:
        return Audience.OWN_AGENTS
    return Audience.EVERYONE


def stated_audience(header: "Header") -> Audience:
    """Return who may see a note by what it says of itself. Every way of reading a file asks this."""
    if header.private:
        return Audience.NOBODY
    if header.personal:
        return Audience.OWN_AGENTS
    return Audience.EVERYONE


def can_state_audience(path: str) -> bool:
    """Tell whether a file is of a kind that can say who may see it."""
    return path.lower().endswith((".md", ".markdown", ".txt"))


def audience_of_bytes(data: bytes) -> Audience:
    """Return the same for any file, even one in UTF-16, whose header is legible once its NUL bytes are dropped."""
    from vaultkeeper.vault.header import marked_in_any_reading, read_header

    header = read_header(decode(legible(data)))
    return stated_audience(marked_in_any_reading(header, data[: limits.NOTE_BYTES]))


def legible(data: bytes) -> bytes:
    """Return as much of a file that may be no proper note as can be taken for one."""
    start = data[: limits.NOTE_BYTES]
    if not is_text(start):
        return start.replace(b"\0", b"").lstrip(b"\xfe\xff")
    return start


def audience_of_file(file: Path, state: Path | None, exclusions: "FileExclusions | None" = None) -> Audience:
    """Return who may see a file that is reached by its path, and not through an index. Raises InvalidSettings."""
    from vaultkeeper.vault.exclusions import FileExclusions

    exclusions = exclusions or FileExclusions(state)
    if any(map(exclusions.cover, {file, Path(real_path(file))})):
        return Audience.NOBODY
    if not file.is_file() or not can_state_audience(file.name):
        return Audience.EVERYONE
    with open_to_read(file) as stream:
        return audience_of_bytes(stream.read(limits.NOTE_BYTES))


def own_audience(vault: Vault, parsed: "ParsedNote") -> Audience:
    """Return the `stated_audience` of a note in a vault, narrowed by its place and name, before its sources count."""
    from vaultkeeper.vault.secrets import masked

    path = parsed.note.path
    if vault.within_own(path) == MARKER:  # without it, nobody could join the environment
        return widest_audience(vault)
    if masked(path) != path:  # a path is in every answer about its note, and cannot be masked
        return Audience.NOBODY
    return min(stated_audience(parsed.header), widest_audience(vault))


def standing_of(vault: Vault, parsed: "ParsedNote") -> Standing:
    """Return what bears on the audience of a note that is not excluded."""
    from vaultkeeper.vault import references
    from vaultkeeper.vault.remains import remnants_in, traces_of

    path, audience = parsed.note.path, own_audience(vault, parsed)
    place = references.place_key(vault, path)
    if is_tombstone(parsed):  # it stands in for the note, and is no version of it
        return Standing(place, place, audience)
    if note_id := references.stated_id(parsed):
        identity = references.id_key(note_id)
    else:
        identity = references.place_key(vault, names.conflict_original(path) or path)
    original = names.possible_original(path)
    known_as, labels = references.names_of(vault, parsed), set[str]()
    if parsed.note.type is NoteType.KNOWLEDGE or parsed.header.properties.first("type") == NoteType.KNOWLEDGE:
        labels = references.label_keys(parsed.header.properties)
    if not parsed.header.properties.first("supersedes"):  # then they are its own, and were not inherited
        known_as |= labels
    sources = references.sources_of(vault, parsed)
    traces = frozenset[str]()
    if sources or audience < widest_audience(vault):
        traces = traces_of(parsed.text, parsed.header, {place, identity})
    return Standing(
        place,
        identity,
        audience,
        names=frozenset(known_as - sources),  # a copy that is called like its source does not make that name known
        sources=frozenset(sources),
        labels=frozenset(labels),
        possible_sources=frozenset(references.possible_sources(path)),
        binds_twins=not original,  # a duplicate may have been made in order to be hidden
        named_as_copy=bool(original or names.conflict_original(path)),
        traces=traces,
        remnants=remnants_in(parsed.text, parsed.header, {place, identity}),
    )


def standing_of_unread(vault: Vault, path: str) -> Standing:
    """Return what stands for a note that may say `private` where it cannot be read. In doubt, it is hidden."""
    from vaultkeeper.vault import references

    place = references.place_key(vault, path)
    known_as = {place, references.unread_key(place), *references.name_keys(path)}
    return Standing(place, _UNREAD, Audience.NOBODY, names=frozenset(known_as))


def is_unread(note: Standing) -> bool:
    """Tell whether `standing_of_unread` made a standing."""
    return note.identity == _UNREAD


def is_tombstone(parsed: "ParsedNote") -> bool:
    """Tell whether a note is all that is left of one that was purged."""
    return parsed.header.properties.flag("purged") and not parsed.body.strip()


def standing_of_purged(note_id: str) -> Standing:
    """Return a note that has been purged, of which copies may yet turn up."""
    from vaultkeeper.vault.references import id_key

    key = id_key(note_id)
    return Standing(_PURGED + key, key, Audience.NOBODY, names=frozenset({key}), binds_twins=True)


def is_of_purged(note: Standing) -> bool:
    """Tell whether `standing_of_purged` made a standing."""
    return note.place == _PURGED + note.identity


def standing_awaiting_purge(note_id: str) -> Standing:
    """Return a note that a teammate has purged, and whose file here cannot be replaced by the tombstone yet."""
    purged = standing_of_purged(note_id)
    return purged._replace(place=_AWAITING_PURGE + purged.identity)


def is_awaiting_purge(note: Standing) -> bool:
    """Tell whether `standing_awaiting_purge` made a standing. No file with its id brings it out of hiding."""
    return note.place.startswith(_AWAITING_PURGE)


def standing_of_repeating(vault: Vault, path: str) -> Standing:
    """Return what hides a conversation's note for as long as it repeats a hidden note."""
    from vaultkeeper.vault import references

    identity = references.place_key(vault, path)
    if note_id := ids.split_name(names.stem(path))[1]:
        identity = references.id_key(note_id)
    return Standing(_REPEATING + identity, identity, Audience.NOBODY, binds_twins=True)


def standing_of_retelling(note_id: str, first: int) -> Standing:
    """Return what withholds the answers in a conversation's note, from the `first` on."""
    from vaultkeeper.vault.references import answers_key

    key = answers_key(note_id, first)
    return Standing(_REPEATING + key, "", Audience.NOBODY, names=frozenset({key}))


def is_repeating(note: Standing) -> bool:
    """Tell whether one of those two made a standing. It holds until it is taken out of the ledger."""
    return note.place.startswith(_REPEATING)


def standing_of_gone(key: str) -> Standing:
    """Return what stands for a note that is nowhere to be found, given its `references.gone_key`."""
    return Standing(key, key, Audience.NOBODY, names=frozenset({key}))


def names_of_orphans(remembered: Collection[Standing], hidden: Set[str]) -> set[str]:
    """Return the keys that are `hidden` only because a source is gone, as those of a deleted task's claim are."""
    from vaultkeeper.vault.references import is_gone_key

    others = set(remembered)
    copies = {note for note in others if note.audience is not Audience.NOBODY and not note.sources.isdisjoint(hidden)}
    names: set[str] = set()
    while orphans := {note for note in copies if all(map(is_gone_key, (note.sources & hidden) - names))}:
        copies -= orphans
        others -= orphans
        names.update(*(note.names for note in orphans))
        names.difference_update(*(note.names for note in others))
    return names


def out_of_reach(standing: Standing, audience: Audience) -> Standing:
    """Return a note that lies in a place with a narrower audience. It may be a backup, so it binds no twin."""
    return standing._replace(audience=min(standing.audience, audience), binds_twins=False)
