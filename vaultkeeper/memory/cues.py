"""Which cues a memory has after a `remember`: those that were given, those it had, and those it inherits."""

from collections.abc import Iterator

from vaultkeeper.memory.drafting import Draft
from vaultkeeper.memory.matching import Plan
from vaultkeeper.reporting import Reporter, counted
from vaultkeeper.search.note_text import read_unmasked
from vaultkeeper.store.records import Record
from vaultkeeper.store.writing import link_to
from vaultkeeper.vault import limits
from vaultkeeper.vault.cues import Cue, cue_properties, distinct, read_cues
from vaultkeeper.vault.masks import has_mask
from vaultkeeper.vault.note import Note, Scope
from vaultkeeper.vault.text import caseless


def cue_changes(draft: Draft, plan: Plan, reporter: Reporter) -> dict[str, list[str]]:
    """Return the properties that give the planned note its cues, or nothing if it has them all.

    No cue that the note has is dropped. An inherited one that is given again becomes its own.
    """
    before = _cues_in_file(plan.match)
    given = {caseless(text) for text in draft.cues}
    kept = [Cue(cue.text) if caseless(cue.text) in given else cue for cue in before]
    own = distinct([*kept, *map(Cue, draft.cues)])
    most = max(limits.CUES, len(before))
    if len(own) > most:
        reporter.warn(f"Left out {counted(len(own) - most, 'cue')}: a memory takes at most {limits.CUES}.")
    cues = distinct([*own, *_inherited(plan)])[:most]
    if cues == before:
        return {}
    return cue_properties(cues)


def _cues_in_file(record: Record | None) -> list[Cue]:
    """The index lacks those that came from a hidden note, which must outlast an edit."""
    parsed = record and read_unmasked(record.indexed)
    if not parsed:
        return []
    return read_cues(parsed.header.properties.texts)


def _inherited(plan: Plan) -> Iterator[Cue]:
    """Yield the cues of the superseded notes, each with its first source. A shared note gets nothing personal."""
    for old in plan.superseded:
        if old.note.scope is Scope.PERSONAL and plan.destination.scope is not Scope.PERSONAL:
            continue
        for cue in read_cues(old.properties):
            if not has_mask(cue.text):
                yield Cue(cue.text, cue.source or _source_link(old.note))


def _source_link(note: Note) -> str:
    """The id is enough where it is in the file's name, and it repeats no title."""
    if note.id in note.file.name:
        return f"[[{note.id}]]"
    return link_to(note)
