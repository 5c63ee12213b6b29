"""Masks and the hiding of copies rest on properties. An agent may not change them so that something comes into view."""

from collections.abc import Collection, Set

from vaultkeeper.errors import OnlyForPeople
from vaultkeeper.vault.audience import Standing, standing_of
from vaultkeeper.vault.cues import CUES, read_cues
from vaultkeeper.vault.header import read_header
from vaultkeeper.vault.ledger import SYNC_SECTION, Ledger, hidden_in_other_vaults
from vaultkeeper.vault.location import Vault
from vaultkeeper.vault.parsing import ParsedNote, parse_note
from vaultkeeper.vault.readable import without_hidden
from vaultkeeper.vault.references import INHERITED
from vaultkeeper.vault.text import caseless


def refuse_unmasking(ledger: Ledger, vault: Vault, path: str, old: bytes, new: bytes, given: Collection[str]) -> None:
    """Raise OnlyForPeople if a change would show more of a hidden note, to agents or to those who share the vault.

    `given` are cues that the agent has typed itself, and so are no copy.
    """
    hidden = _hidden_notes(ledger, vault)
    if not hidden:
        return
    before, after = parse_note(vault, path, old), parse_note(vault, path, new)
    keys = {key for note in hidden for key in note.names | note.labels}
    if _unmasks(before, after, keys, given) or _unties(standing_of(vault, before), standing_of(vault, after), hidden):
        raise OnlyForPeople(
            "That change would bring part of a hidden note into view, so an agent cannot make it.", "Ask the user to."
        )


def _hidden_notes(ledger: Ledger, vault: Vault) -> set[Standing]:
    """Return the notes that are kept from anyone."""
    sections = ledger.read()
    own = [*sections.get(vault.identity, ()), *sections.get(vault.identity + SYNC_SECTION, ())]
    return hidden_in_other_vaults(sections, vault.identity).union(own)


def _unmasks(before: ParsedNote, after: ParsedNote, hidden: Set[str], given: Collection[str]) -> bool:
    """Tell whether an inherited property that the change leaves alone would show a value that it did not."""
    was_shown, is_shown = _shown_values(before, hidden), _shown_values(after, hidden)
    was_shown[CUES].update(map(caseless, given))
    for key, values in is_shown.items():
        is_untouched = before.header.properties.all(key) == after.header.properties.all(key)
        if is_untouched and values - was_shown[key]:
            return True
    return False


def _shown_values(note: ParsedNote, hidden: Set[str]) -> dict[str, set[str]]:
    properties = read_header(without_hidden(note.text, hidden)).properties
    shown = {key: set(properties.all(key)) for key in INHERITED}
    shown[CUES] = {caseless(cue.text) for cue in read_cues(properties.texts)}
    return shown


def _unties(before: Standing, after: Standing, hidden: Collection[Standing]) -> bool:
    """Tell whether a note would lose a hidden source, or give up or take the id of another note that is hidden."""
    lost_sources = before.sources - after.sources
    changed_ids = {before.identity} ^ {after.identity}
    for note in hidden:
        if note.place == before.place:
            continue
        if not lost_sources.isdisjoint(note.names):
            return True
        if note.identity in changed_ids:
            return True
    return False
