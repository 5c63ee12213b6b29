"""The one path by which Continuum changes a file in a vault."""

import math
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from vaultkeeper.config import Settings
from vaultkeeper.errors import CannotWrite, InvalidInput, NoteChanged
from vaultkeeper.system import files
from vaultkeeper.system.availability import read_bytes
from vaultkeeper.system.files import is_read_only
from vaultkeeper.system.local_time import local_time
from vaultkeeper.vault import names
from vaultkeeper.vault.audience import Audience, standing_of
from vaultkeeper.vault.file_kinds import NOTE_ENDINGS
from vaultkeeper.vault.hidden_paths import refuse_hidden_path
from vaultkeeper.vault.ids import new_id
from vaultkeeper.vault.kept_dates import carry_date_over, date_of
from vaultkeeper.vault.ledger import Ledger
from vaultkeeper.vault.location import Vault
from vaultkeeper.vault.new_text import check_new_note
from vaultkeeper.vault.note import RECORD_KINDS, Note, NoteType
from vaultkeeper.vault.parsing import ParsedNote, parse_note
from vaultkeeper.vault.splice import NewValue, new_note, refuse_if_broken, set_properties
from vaultkeeper.vault.text import content_hash
from vaultkeeper.vault.unmasking import refuse_unmasking
from vaultkeeper.vault.versions import Past, Versions, as_filed
from vaultkeeper.vault.write_lock import WriteLock, state_of_thread
from vaultkeeper.vault.write_targets import in_real_folder, make_folders_for, real_file, writable_file
from vaultkeeper.vault.written_rules import Rule

_ATTEMPTS = 5
_SHORTEST_HASH = 8


class Written(NamedTuple):
    """One write. None is no file."""

    vault: Vault
    path: str
    old: bytes | None
    new: bytes | None


class Writer:
    """Writes notes under one lock for the whole machine. Every method may raise CannotWrite or Busy."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._lock = WriteLock(settings)
        self._thread = state_of_thread(settings)

    @property
    def versions(self) -> Versions:
        """The previous versions, as they are now."""
        return Versions(self._settings.state)

    def locked(self, *, longest: float = math.inf) -> AbstractContextManager[None]:
        """Keep other writers out, so that a check and the write that depends on it are one step.

        `longest` is the most seconds to wait for that.
        """
        return self._lock.held(longest)

    @contextmanager
    def recording(self, writes: list[Written]) -> Iterator[None]:
        """Add each of this thread's writes to a list, by which they can be taken back."""
        self._thread.writes = writes
        try:
            yield
        finally:
            del self._thread.writes

    def create(self, vault: Vault, path: str, data: bytes) -> Note:
        """Write a new note. Raises SecretRefused, or NoteChanged if the name is taken."""
        self._check_right(vault, path)
        self._check(data, b"")
        if not self.place(vault, path, data):
            raise NoteChanged(f"{path} already exists, and was left as it is.")
        return parse_note(vault, path, data).note

    def create_record(
        self,
        vault: Vault,
        type_: NoteType,
        title: str,
        properties: Mapping[str, NewValue],
        body: str,
        *,
        by: Settings,
        when: datetime | None = None,
        folder: str = "",
        rules: list[Rule] | None = None,
    ) -> Note:
        """Write a new record in its type's folder, or a `folder` in that, with a new id, its author and the time.

        Raises WouldBeHidden if an exclusion covers its path. `rules` are those of a scan under the same lock.
        """
        kind = RECORD_KINDS[type_]
        note_id = new_id(kind.letter)
        header = {
            "id": note_id,
            "type": type_.value,
            "title": title if names.file_name(title, note_id) != f"{title} ({note_id}).md" else None,
            **properties,
            "author": by.acting,
            "user": by.user if by.agent else None,
            "created": when or datetime.now().astimezone(),
        }
        path = f"{vault.own}{kind.folder}/{folder}{names.file_name(title, note_id)}"
        refuse_hidden_path(vault, path, rules=rules)
        return self.create(vault, path, new_note(header, body.rstrip("\n")))

    def place(self, vault: Vault, path: str, data: bytes) -> bool:
        """Put down a file whose content is not new: a template, or one being moved. False if the name is taken."""
        with self.locked(), files.writing_to(vault.folder):
            return self._publish(vault, path, writable_file(vault, path), data)

    def receive(
        self, vault: Vault, path: str, old: bytes | None, new: bytes | None, *, keeps_date: bool = False
    ) -> None:
        """Turn any file from `old` into content that was written and checked elsewhere. None is no file.

        Raises NoteChanged unless the file is still `old`.
        """
        with self.locked(), files.writing_to((vault.root / path).parent):
            file = real_file(vault, path)
            if old is None:
                if new is not None and not self._publish(vault, path, file, new):
                    raise NoteChanged(f"{path} already exists, and was left as it is.")
            elif new is None:
                self._remove(vault, path, file, _current(file, path, content_hash(old)))
            else:
                _current(file, path, content_hash(old))
                if new != old and not self._swap(vault, path, file, old, new, keeps_date=keeps_date):
                    raise NoteChanged(f"{path} has changed since it was read.")

    def update(
        self,
        vault: Vault,
        path: str,
        change: Callable[[bytes], bytes],
        *,
        expect: str | None = None,
        moved: bytes = b"",
        by_hand: bool = False,
    ) -> Note:
        """Replace a note with `change` of its current bytes, and keep the previous version.

        `moved` is text that the change takes over from another note, and so is not new. A plain note keeps its
        date, unless the change was made `by_hand`.
        Raises NoteChanged if the note has gone or its hash does not start with `expect`, and SecretRefused.
        """
        self._check_right(vault, path)
        with self.locked(), files.writing_to((vault.root / path).parent):
            file = writable_file(vault, path)
            for _ in range(_ATTEMPTS):
                old = _current(file, path, expect)
                new = change(old)
                if new != old:
                    self._check(new, b"\n".join([old, moved]))
                note = parse_note(vault, path, new).note
                keeps_date = note.type is NoteType.NOTE and not by_hand
                if new == old or self._swap(vault, path, file, old, new, keeps_date=keeps_date):
                    return note
        raise NoteChanged(f"{path} keeps changing, and was left as it is.", "Try again in a moment.")

    def set(
        self,
        vault: Vault,
        path: str,
        changes: Mapping[str, NewValue],
        *,
        expect: str | None = None,
        then: Callable[[bytes], bytes] = bytes,
        given_cues: Collection[str] = (),
    ) -> Note:
        """Change some properties, and then whatever `then` does.

        A record is given the id and the date that it has only by its file, which this edit would change.

        `given_cues` are those that the caller typed. Raises BrokenHeader, and what `revise` raises.
        """

        def change(data: bytes) -> bytes:
            before = parse_note(vault, path, data)
            refuse_if_broken(before.header, path)
            changed = then(set_properties(data, changes, path=path))
            if changed == data or before.note.type is NoteType.NOTE:
                return changed
            unstated = _unstated(vault, before)
            if not unstated:
                return changed
            kept = {key: changes.get(key) or value for key, value in unstated.items()}
            return then(set_properties(data, {**changes, **kept}, path=path))

        return self.revise(vault, path, change, expect=expect, given_cues=given_cues)

    def revise(
        self,
        vault: Vault,
        path: str,
        change: Callable[[bytes], bytes],
        *,
        expect: str | None = None,
        given_cues: Collection[str] = (),
        by_hand: bool = False,
    ) -> Note:
        """Make an `update` in which the caller has a say over the properties.

        Raises OnlyForPeople if an agent's change would bring something hidden into view.
        """

        def checked(old: bytes) -> bytes:
            new = change(old)
            if self._settings.sees_as_agent and new != old:
                refuse_unmasking(Ledger(self._settings), vault, path, old, new, given_cues)
            return new

        return self.update(vault, path, checked, expect=expect, by_hand=by_hand)

    def delete(self, vault: Vault, path: str, *, expect: str | None = None) -> None:
        """Delete a note, keeping it as a previous version. Raises NoteChanged."""
        self._check_right(vault, path)
        with self.locked(), files.writing_to((vault.root / path).parent):
            file = writable_file(vault, path)
            self._remove(vault, path, file, _current(file, path, expect))

    def rename(self, vault: Vault, path: str, target: str) -> None:
        """Give a file, folder or link another path. A note's previous versions follow it.

        Raises NoteChanged if it has gone or the path is taken.
        """
        with self.locked(), files.writing_to((vault.root / target).parent):
            make_folders_for(vault, target)
            old, new = (in_real_folder(vault, each) for each in (path, target))
            # Once before, so that the versions know the file by its inode, and once after, to learn its name.
            past = self._bring_past_up_to_date(vault, path)
            try:
                files.rename(old, new)
            except (FileExistsError, FileNotFoundError):
                raise NoteChanged("A file was changed while it was being renamed.", "Try again.") from None
            self._bring_past_up_to_date(vault, target, past)

    def _bring_past_up_to_date(self, vault: Vault, path: str, past: Past | None = None) -> Past | None:
        file = vault.root / path
        if not path.lower().endswith(".md") or file.is_symlink() or not file.is_file():
            return None
        with files.writing_to(self._settings.state):
            return self.versions.follow(vault, parse_note(vault, path, read_bytes(file)).note, past)

    def _check_right(self, vault: Vault, path: str) -> None:
        """Raise CannotWrite for what is only ever read, and OnlyForPeople where an agent has no leave to write."""
        if vault.source:
            raise CannotWrite(f"{vault.name}:{path} is read in place, and Continuum never writes there.")
        if not path.endswith(NOTE_ENDINGS):
            raise CannotWrite(f"{path} is no Markdown note, so Continuum only reads it.")
        if self._settings.agent and vault.within_own(path) is None:
            from vaultkeeper.vault.write_rights import check_agents_write

            check_agents_write(vault, path)

    def _check(self, new: bytes, old: bytes) -> None:
        check_new_note(new, old, by_person=self._settings.agent is None)

    def _publish(self, vault: Vault, path: str, file: Path, data: bytes) -> bool:
        make_folders_for(vault, path)
        with files.staged(data, self._lock.temporary_beside(file)) as temporary:
            try:
                files.publish(temporary, file)
            except FileExistsError:
                return False
        self._record(Written(vault, path, None, data))
        return True

    def _remove(self, vault: Vault, path: str, file: Path, old: bytes) -> None:
        self._keep(vault, path, old, inode=0, successor="")
        if _current(file, path, None) != old or not files.remove_unless_changed(
            self._lock.temporary_beside(file), file, old
        ):
            raise NoteChanged(f"{path} has changed since it was read.", "Read it again, then repeat the change.")
        self._record(Written(vault, path, old, None))

    def _keep(self, vault: Vault, path: str, old: bytes, *, inode: int, successor: str) -> None:
        with files.writing_to(self._settings.state):
            self.versions.keep(vault, as_filed(vault, path, old), old, inode=inode, successor=successor)

    def _record(self, write: Written) -> None:
        getattr(self._thread, "writes", []).append(write)

    def _swap(self, vault: Vault, path: str, file: Path, old: bytes, new: bytes, *, keeps_date: bool) -> bool:
        if is_read_only(file):
            raise CannotWrite(f"{path} is read-only.", "Make the file writable, then try again.")
        with files.staged(new, self._lock.temporary_beside(file), like=file) as temporary:
            self._keep(vault, path, old, inode=temporary.stat().st_ino, successor=content_hash(new))
            if keeps_date:
                carry_date_over(vault, file, old, temporary, new)
            # Editors do not take our lock. Look once more, now that the slow steps are done.
            if _current(file, path, None) != old or not files.replace_unless_changed(temporary, file, old):
                return False
        self._record(Written(vault, path, old, new))
        self._note_if_made_private(vault, path, new)
        return True

    def _note_if_made_private(self, vault: Vault, path: str, new: bytes) -> None:
        """The ledger hears of a hidden note from the next read, and the note may be changed again before that."""
        if b"private" not in new.lower() or not path.lower().endswith(".md"):
            return
        standing = standing_of(vault, parse_note(vault, path, new))
        if standing.audience is Audience.NOBODY:
            with files.writing_to(self._settings.state):
                Ledger(self._settings).change(vault.identity, add=[standing])


def _unstated(vault: Vault, record: ParsedNote) -> dict[str, NewValue]:
    """Return a record's id and date, where it does not state them."""
    found: dict[str, NewValue] = {}
    if not record.header.properties.first("id"):
        found["id"] = record.note.id
    if not record.date and not record.header.properties.first("created"):
        saved = date_of(vault, record.note.hash, record.note.file.stat().st_mtime)
        found["created"] = local_time(saved)
    return found


def _current(file: Path, path: str, expect: str | None) -> bytes:
    if expect is not None and len(expect) < _SHORTEST_HASH:
        raise InvalidInput(f"An expected hash needs at least {_SHORTEST_HASH} characters.")
    try:
        data = read_bytes(file)
    except FileNotFoundError:
        raise NoteChanged(f"{path} has been moved or deleted.", "Look the note up again.") from None
    if expect and not content_hash(data).startswith(expect.lower()):
        raise NoteChanged(f"{path} has changed since it was read.", "Read it again, then repeat the change.")
    return data
