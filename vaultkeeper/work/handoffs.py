"""Handoffs: where a piece of work stands, for whoever carries on."""

import time
from dataclasses import dataclass
from pathlib import Path

from vaultkeeper.environments.places import Place
from vaultkeeper.errors import InvalidInput, NotFound
from vaultkeeper.store.context import Context
from vaultkeeper.store.records import Record
from vaultkeeper.store.relations import related_id
from vaultkeeper.store.store import Store
from vaultkeeper.store.writing import create_record, link_to, writing
from vaultkeeper.system import git
from vaultkeeper.vault import names
from vaultkeeper.vault.audience import Audience, audience_of_file
from vaultkeeper.vault.body import Body
from vaultkeeper.vault.location import Vault
from vaultkeeper.vault.note import Note, NoteType
from vaultkeeper.vault.projects import belongs
from vaultkeeper.work.claim_views import is_finished

_SECTIONS = ("Task", "Next step", "Notes", "Changed files")
_MOST_FILES = 200


@dataclass(frozen=True)
class Handoff(Note):
    """`files` were uncommitted when it was written. `claim` is the id of the claim that it belongs to."""

    task: str
    next_step: str
    notes: str
    files: list[str]
    agent: str | None
    workspace: str | None
    branch: str | None
    commit: str | None
    claim: str | None
    automatic: bool


def write_handoff(
    context: Context,
    task: str,
    next_step: str,
    notes: str | None,
    claim: Note | None = None,
    *,
    automatic: bool = False,
) -> Handoff:
    """Write a handoff, with the workspace's branch, commit and changed file names."""
    if not task.strip() or not next_step.strip():
        raise InvalidInput("A handoff needs both a task and a next step.")
    from vaultkeeper.vault.secrets import redacted

    checkout = context.place().checkout
    branch = git.branch(checkout)
    commit, changed = git.head_and_changes(checkout)
    with writing(context, task, next_step, notes) as (vault, place):
        listed = _file_list(checkout, vault, changed)
        body = Body(b"", 0, _SECTIONS)
        for name, text in zip(_SECTIONS, (task, next_step, notes or "", listed), strict=True):
            body.set_text(name, text)
        properties = {
            "project": place.project,
            "agent": context.settings.acting,
            "workspace": place.workspace,
            "branch": redacted(branch or "") or None,
            "commit": commit,
            "claim": link_to(claim) if claim else None,
            "automatic": automatic or None,
            "follows": context.read(_dated_ahead, before_write=True),
        }
        note = create_record(
            context, vault, NoteType.HANDOFF, names.title_for(task), properties, body.to_bytes().decode()
        )
        return context.read(
            lambda store: as_handoff(store, store.desk.find(note.path, NoteType.HANDOFF)), before_write=True
        )


def _file_list(checkout: Path, vault: Vault, changed: list[str]) -> str:
    """Return the changed files as a Markdown list."""
    from vaultkeeper.vault.secrets import redacted

    # The memory's own files are not the work, where the vault lies in the repository.
    changed = [name for name in changed if not (checkout / name).is_relative_to(vault.folder)]
    changed = [name for name in changed if not _is_hidden_note(vault, checkout / name)]
    lines = [f"- `{redacted(' '.join(name.splitlines()))}`" for name in changed[:_MOST_FILES]]
    if len(changed) > _MOST_FILES:
        lines.append(f"\nAnd {len(changed) - _MOST_FILES:,} more.")
    return "\n".join(lines)


def _is_hidden_note(vault: Vault, file: Path) -> bool:
    """The user's vault may lie in the repository, and a handoff is shared."""
    return file.suffix.lower() == ".md" and audience_of_file(file, vault.state) < Audience.EVERYONE


def _dated_ahead(store: Store) -> list[str]:
    """Link to the handoffs that a wrong clock has dated after now. By date alone they would bury a new one."""
    now = time.time() + 1
    return [link_to(each.note) for each in store.desk.records(NoteType.HANDOFF) if each.when > now]


def ranked_handoffs(store: Store) -> list[Record]:
    """Return the handoffs: this workspace's on this branch first, then this branch's, this project's, the rest.

    Within a project every written one comes before any automatic one, and among equals the newest first.
    What a handoff typed by hand leaves unsaid counts as matching.
    """
    place = store.place
    found = store.desk.records(NoteType.HANDOFF)
    branch = git.branch(place.checkout) if len(found) > 1 else None

    def distance(record: Record) -> tuple[bool, ...]:
        if not belongs(record.note.project, place.project):
            return (True, is_automatic(record))
        elsewhere = record.first("workspace") not in (None, place.workspace)
        return (False, is_automatic(record), record.first("branch") not in (None, branch), elsewhere)

    when = {record.note.id: record.when for record in found}
    for record in found:
        for earlier in store.desk.linked(record, "follows", NoteType.HANDOFF):
            when[earlier.note.id] = min(when[earlier.note.id], when[record.note.id] - 0.001)
    return sorted(found, key=lambda record: (distance(record), -when[record.note.id]))


def current_handoff(store: Store) -> tuple[Record, Handoff] | None:
    """Return this project's first handoff that says something, about work that is not known to be finished."""
    for record in ranked_handoffs(store):
        if _is_another_projects(record, store.place):
            continue
        if any(is_finished(store, claim) for claim in store.desk.linked(record, "claim", NoteType.CLAIM)):
            continue
        handoff = as_handoff(store, record)
        if handoff.next_step or handoff.notes or handoff.task != handoff.title:
            return record, handoff
    return None


def handoffs_by_claim(store: Store) -> dict[str, list[Record]]:
    """Return each claim's handoffs, oldest first, by the claim's id."""
    found: dict[str, list[Record]] = {}
    for record in store.desk.records(NoteType.HANDOFF, having="claim"):
        if claim_id := related_id(store, record, "claim", NoteType.CLAIM):
            found.setdefault(claim_id, []).append(record)
    return found


def list_handoffs(store: Store, limit: int | None) -> list[Handoff]:
    """Return the first handoffs in the order of `ranked_handoffs`."""
    return [as_handoff(store, record) for record in ranked_handoffs(store)[:limit]]


def _is_another_projects(record: Record, place: Place) -> bool:
    """Tell whether a handoff names a project other than this one. Outside any project, each is another."""
    if place.project is None:
        return bool(record.note.project)
    return not belongs(record.note.project, place.project)


def shown_handoff(store: Store, reference: str | None) -> Handoff:
    """Return the handoff of that name, or the current one. Raises NotFound."""
    if reference:
        return as_handoff(store, store.desk.find(reference, NoteType.HANDOFF))
    if not (current := current_handoff(store)):
        raise NotFound(
            "There is no handoff to carry on from.",
            "Write one: continuum handoff --task TEXT --next-step TEXT\n"
            "`continuum handoff list` shows those of other projects too.",
        )
    return current[1]


def as_handoff(store: Store, record: Record) -> Handoff:
    """Read a handoff. Text outside its sections, or under headings of its author's own, counts as notes."""
    body = record.body(_SECTIONS)
    files = [line[2:].strip(" `") for line in body.text("Changed files").splitlines() if line[:2] in ("- ", "* ")]
    return Handoff(
        **vars(record.note),
        task=body.text("Task") or record.note.title,
        next_step=body.text("Next step") or record.first("next_step") or "",
        notes="\n\n".join(filter(None, (body.text("Notes"), body.text_outside(_SECTIONS)))),
        files=files,
        agent=record.first("agent") or record.first("author"),
        workspace=record.first("workspace"),
        branch=record.first("branch"),
        commit=record.first("commit"),
        claim=related_id(store, record, "claim", NoteType.CLAIM),
        automatic=is_automatic(record),
    )


def is_automatic(record: Record) -> bool:
    """Tell whether Continuum wrote a handoff because its session had not."""
    return record.flag("automatic")
