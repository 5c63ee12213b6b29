"""Remembering: one piece of knowledge, one note. It is written anew, updated by its key, or known already."""

from dataclasses import dataclass, field, replace
from datetime import datetime

from vaultkeeper.advice import Advice, Argument
from vaultkeeper.memory.cues import cue_changes
from vaultkeeper.memory.drafting import Draft, as_key
from vaultkeeper.memory.letter_case import differ_in_case
from vaultkeeper.memory.loose_successions import respell
from vaultkeeper.memory.matching import Plan, plan_for, scope_said_in
from vaultkeeper.memory.model_reads import expect_text
from vaultkeeper.memory.neighbour_reads import Similar, perhaps_replacing, similar_memories
from vaultkeeper.memory.separate_facts import correction_of, marks_for, marks_of
from vaultkeeper.memory.superseding import (
    corrector_properties,
    inheriting,
    note_to_supersede,
    report_correction,
    successor_properties,
)
from vaultkeeper.memory.vouches import refuse_new_secrets, vouch_property
from vaultkeeper.store.context import Context
from vaultkeeper.store.memories import memory_named
from vaultkeeper.store.records import Record
from vaultkeeper.store.writing import edit_record
from vaultkeeper.vault import names, quoting
from vaultkeeper.vault.body import Body
from vaultkeeper.vault.header import read_header
from vaultkeeper.vault.masks import unmasked_only
from vaultkeeper.vault.new_text import check_new_text
from vaultkeeper.vault.note import Category, Note, NoteType, Scope
from vaultkeeper.vault.secrets import redacted, vouching
from vaultkeeper.vault.splice import NewValue
from vaultkeeper.vault.statements import AUTO_TITLE, SENTENCES, title_mark
from vaultkeeper.vault.tags import has_tag, report_respelt
from vaultkeeper.vault.text import storable

_CodeRefs = dict[str, list[str]]
"""The properties `files` and `anchors`, or nothing."""


@dataclass(frozen=True)
class Remembered(Note):
    """The note that holds what was said: an `existing` one that said it already, or one `updated` by its key.

    `similar` are live notes on the same matter, which it may be meant to supersede. Those that it has `corrected`
    held other facts too, and have lost only this one.
    """

    existing: bool
    updated: bool = False
    superseded: list[str] = field(default_factory=list)
    similar: list[Similar] = field(default_factory=list)
    corrected: list[str] = field(default_factory=list)

    @property
    def outcome(self) -> str:
        """What happened, in a word or two."""
        if self.existing and not self.superseded and not self.corrected:
            return "Already known"
        if self.updated:
            return "Updated"
        return "Remembered"

    @property
    def effects(self) -> list[str]:
        """What it has done to other notes, a sentence each."""
        effects = []
        if self.superseded:
            effects.append(f"It supersedes {', '.join(self.superseded)}.")
        if self.corrected:
            effects.append(f"It corrects {', '.join(self.corrected)}.")
        return effects


def remember(context: Context, draft: Draft) -> Remembered:
    """Write a knowledge note, update the one with its key, or return the live one with the same text.

    Raises Retracted if it repeats what was retracted, SecretRefused, and WouldBeHidden.
    """
    if draft.key is None:
        refuse_new_secrets(context, draft, None)  # no earlier text can have them, so nothing need be set up
    else:
        check_new_text(storable(draft.key).encode())  # as typed, since a secret in lower case no longer looks like one
        draft = replace(draft, key=as_key(draft.key))
    expect_text(context.settings, draft.text)
    code_refs = _typed_code_refs(context, draft)
    with context.writer.locked():  # so that neither the checks nor the environment's place go stale
        named = None
        if draft.supersedes is not None:
            named = note_to_supersede(context, draft.supersedes)
            draft = replace(draft, scope=scope_said_in(context, draft, named) or draft.scope)
            draft = inheriting(context, draft, named)
            code_refs = code_refs or _renewed_code_refs(context, named)
        plan = plan_for(context, draft, named)
        note = _carry_out(context, draft, plan, code_refs)
        respell(context, [each for each in plan.loose if each.successor.note.file != note.file])
    report_respelt(context.reporter, draft.tags, note.tags)
    is_news = not plan.is_known
    if plan.is_known and not plan.replacements and not draft.when and perhaps_replacing(context, note):
        note, is_news = _said_again(context, note), True
    return _report(context, plan, note, is_news=is_news)


def _said_again(context: Context, note: Note) -> Note:
    """Make a memory the latest word on its matter, as when a fact has been changed back."""
    with context.writer.locked():
        record = memory_named(context, note.id)
        return edit_record(context, record, None, {"revised": datetime.now().astimezone()})


def _carry_out(context: Context, draft: Draft, plan: Plan, code_refs: _CodeRefs) -> Note:
    if draft.key:
        refuse_new_secrets(context, draft, plan.match)
    if draft.expect:
        _refuse_if_changed(context, plan, draft.expect)
    if not plan.match:
        note = _write_new(context, draft, plan, code_refs)
    elif plan.is_known:
        note = _keep_known(context, draft, plan, plan.match, code_refs)
    else:
        note = _update_by_key(context, draft, plan, plan.match, code_refs)
    for replacement in plan.replacements:
        replacement.carry_out(context, note, dated=plan.match is not None)
    return note


def _refuse_if_changed(context: Context, plan: Plan, expect: str) -> None:
    """The expected hash is that of the note to be superseded, or else of the one to be updated."""
    if plan.replacements:
        edit_record(context, plan.replacements[0].old, expect)
    elif plan.match:
        edit_record(context, plan.match, expect)


def _write_new(context: Context, draft: Draft, plan: Plan, code_refs: _CodeRefs) -> Note:
    """Write the draft as a note of its own."""
    vault, scope = plan.destination.vault, plan.destination.scope
    title = _title_for(draft)
    _warn_of_pasted_header(context, draft.text)
    properties: dict[str, NewValue] = {
        "category": (draft.category or Category.FACT).value,
        "scope": None if scope is Scope.PROJECT else scope.value,
        "project": plan.destination.project,
        "tags": draft.tags,
        "aliases": _inherited(plan, "aliases"),
        **cue_changes(draft, plan, context.reporter),
        "task": draft.task,
        "key": draft.key or next(iter(_inherited(plan, "key")), None),
        **code_refs,
        **successor_properties(plan.superseded, scope),
        **corrector_properties(plan.corrected, scope, None),
        **vouch_property(context, draft, []),
        AUTO_TITLE: title_mark(title, draft.text, is_automatic=not draft.title and not draft.key),
    }
    marks = " ".join(marks_for(draft.text, by_agent=bool(context.settings.agent)))
    if marks and marks != properties[AUTO_TITLE]:
        properties[SENTENCES] = marks
    return context.writer.create_record(
        vault, NoteType.KNOWLEDGE, title, properties, draft.text, by=context.settings, when=draft.when, rules=plan.rules
    )


def _update_by_key(context: Context, draft: Draft, plan: Plan, record: Record, code_refs: _CodeRefs) -> Note:
    """Put the draft's text in the place of what the note with its key says of the same matter."""

    def put_right(body: Body) -> None:
        body.set_whole(correction_of(record, body.whole(), draft.text, force=draft.force).with_text(draft.text))

    correction = correction_of(record, record.body().whole(), draft.text, force=draft.force)
    changes = _new_properties(context, draft, plan, record, code_refs)
    if not code_refs:
        changes.update(_renewed_code_refs(context, record))
    changes["revised"] = datetime.now().astimezone()
    marks = marks_for(draft.text, by_agent=bool(context.settings.agent))
    if correction.kept:
        marks += marks_of(record)[1:]
    changes[SENTENCES] = " ".join(dict.fromkeys(marks)) or None
    note = edit_record(context, record, record.note.hash, changes, put_right, given_cues=draft.cues)
    report_correction(context, record, correction)
    return note


def _keep_known(context: Context, draft: Draft, plan: Plan, record: Record, code_refs: _CodeRefs) -> Note:
    """Leave the text of the note that says it already, and add only properties."""
    note = record.note
    if changes := _new_properties(context, draft, plan, record, code_refs):
        note = edit_record(context, record, None, changes, given_cues=draft.cues)
    if not draft.key and not plan.replacements and _labels_differ(draft, note):
        context.reporter.warn(f"{note.id} already says this, and keeps its own title, tags and category.")
    if not plan.replacements and differ_in_case(record.body().whole(), draft.text):
        warning = f"{note.id} has this in other letter case, and stays as it is. If that matters, repeat this with "
        context.reporter.warn(Advice(warning, Argument("supersedes", note.id), "."))
    return note


def _report(context: Context, plan: Plan, note: Note, *, is_news: bool) -> Remembered:
    """Return the outcome, and warn of each other note that the new text may have outdated."""
    similar = []
    if is_news:
        similar = similar_memories(context, note, plan.destination.project)
    for other in similar:
        warning = f"{other.id} is close: {quoting.in_quotes(other.text)}. If this replaces it, repeat this with "
        context.reporter.warn(Advice(warning, Argument("supersedes", other.id), "."))
    return Remembered(
        **vars(note),
        existing=plan.is_known,
        updated=plan.match is not None and not plan.is_known,
        superseded=[old.note.id for old in plan.superseded],
        similar=similar,
        corrected=[old.note.id for old in plan.corrected],
    )


def _new_properties(
    context: Context, draft: Draft, plan: Plan, record: Record, code_refs: _CodeRefs
) -> dict[str, NewValue]:
    """Return what a draft changes in the header of a note that exists. Labels change only by key or by superseding."""
    changes: dict[str, NewValue] = {
        **code_refs,
        **cue_changes(draft, plan, context.reporter),
        **successor_properties(plan.superseded, record.note.scope, record.properties.get("supersedes", [])),
        **corrector_properties(plan.corrected, record.note.scope, record),
        **vouch_property(context, draft, record.properties.get(vouching.PROPERTY, [])),
    }
    if not draft.key and not plan.superseded:
        return changes
    if not draft.key:
        changes.update(_labels_to_inherit(plan, record))
    if new_tags := [tag for tag in draft.tags if not has_tag(record.own_tags, tag)]:
        changes["tags"] = record.own_tags + new_tags
    if draft.category and (draft.key or record.note.category in (None, Category.FACT)):
        changes["category"] = draft.category.value
    if draft.title not in (None, record.note.title):
        changes["title"] = draft.title
    return changes


def _labels_to_inherit(plan: Plan, record: Record) -> dict[str, NewValue]:
    """Return the key and the aliases of the superseded notes, unless the note has its own."""
    labels: dict[str, NewValue] = {
        "key": next(iter(_inherited(plan, "key")), None),
        "aliases": _inherited(plan, "aliases"),
    }
    return {name: value for name, value in labels.items() if value and name not in record.properties}


def _labels_differ(draft: Draft, note: Note) -> bool:
    if not all(has_tag(note.tags, tag) for tag in draft.tags):
        return True
    return draft.title not in (None, note.title) or draft.category not in (None, Category.FACT, note.category)


def _inherited(plan: Plan, key: str) -> list[str]:
    """Return a property's values in the superseded notes that are for the same readers."""
    same_scope = [old for old in plan.superseded if old.note.scope is plan.destination.scope]
    return unmasked_only(value for old in same_scope for value in old.properties.get(key, ()))


def _title_for(draft: Draft) -> str:
    if draft.title:
        return draft.title
    if draft.key:  # a living note is named for what it is about, since what it says will change
        return draft.key.replace("-", " ").capitalize()
    text = draft.text[read_header(draft.text).size :] or draft.text
    # A title is also a file's name, for which nobody can vouch. Taking out Markdown can make a false alarm too.
    return redacted(names.title_for(redacted(text)))


def _warn_of_pasted_header(context: Context, text: str) -> None:
    header = read_header(text)
    if header.private or header.personal:
        context.reporter.warn(
            "A header or a field in the text says that it is private or personal, so the new note is too. "
            "If that is only code, put it in backticks."
        )
    elif header.lines:
        context.reporter.warn("The text's own header is kept as text: its properties do not apply.")


def _typed_code_refs(context: Context, draft: Draft) -> _CodeRefs:
    if not draft.files:
        return {}
    from vaultkeeper.memory.code_refs import code_ref_properties, typed_code_refs

    place = context.place()
    return code_ref_properties(place.code_root, typed_code_refs(place, context.start, draft.files))


def _renewed_code_refs(context: Context, record: Record) -> _CodeRefs:
    if not record.properties.get("files"):
        return {}
    from vaultkeeper.memory.code_refs import renewed_code_refs

    return renewed_code_refs(context, record)
