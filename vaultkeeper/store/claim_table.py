"""The claims that may hold, kept once for the machine in a form that the hook before an edit can read at once.

Whoever has read the claims through the index leaves the table, with a survey of the files that it rests on. Each
reader takes that survey again, and reads the notes that have changed:

- Any note can end a claim, bring it back or hide it, but not widen it. It unsettles the claims that it names.
- A note that is named as a memory or the like is not looked at, unless it is a claim's task.
- A note that could be a claim puts its paths in doubt. If those are not plain to see, it outdates the table.
- A change to a hidden claim outdates the table, since its paths must not be kept in the clear.
- A change to what is excluded, to the bindings, or to how the disk spells a project's folder outdates the table.

A table that is outdated still says what was last known, for when the claims cannot be read.
"""

import os
import time

from vaultkeeper.real_paths import caseless, real_path
from vaultkeeper.store.claim_hints import may_be_unended_claim, plain_paths, plain_value
from vaultkeeper.system.cache_files import load_cached, save_cached
from vaultkeeper.system.survey import Survey
from vaultkeeper.vault.claim_names import is_never_a_claim

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# Raise this with any change to what the table holds, or to how a claim is read or worded.
_VERSION = 8
_MOST_UNREAD = 100
_OF_A_HOLDER = ("user", "agent", "machine", "workspace", "session", "subagent")
_MARKER = "environment.md"


class ListedPath:
    """One path of a claim: its `locations`, and what a denial says to an agent of another name and to a namesake."""

    def __init__(self, locations: list[tuple[str, bool]], to_others: str, to_namesakes: str) -> None:
        self.locations = locations
        self.to_others = to_others
        self.to_namesakes = to_namesakes


class ListedClaim:
    """A claim that has not been released and has not expired.

    `holder` has the fields of an Actor, and `is_users` says whether that is this user's agent. It holds `until` some
    time, which is 0 if its task has ended it. That and its words can be trusted only while it `is_settled`, which
    ends with a change to any note that has one of the ids that it `rests_on`. `files` are its own and its task's.

    One that `is_hidden` has no words and is never settled. Its paths and its holder's names are sealed.
    """

    def __init__(self, stored: "Any") -> None:
        self.id: str | None = stored["id"]
        self.hash: str = stored["hash"]
        self.files: list[str] = stored["files"]
        self.holder: dict[str, str | None] = stored["holder"]
        self.is_users: bool = stored["is_users"]
        self.paths = [ListedPath(**path) for path in stored["paths"]]
        self.exceptions: list[tuple[str, bool]] = stored["exceptions"]
        self.until: float = stored["until"]
        self.rests_on: list[str] = stored["rests_on"]
        self.is_settled: bool = stored["is_settled"]
        self.is_hidden: bool = stored["is_hidden"]

    @property
    def has_ended(self) -> bool:
        """Whether it surely holds nothing now."""
        return self.is_settled and self.until <= time.time()


class ClaimTable:
    """The claims of every environment, and what it takes to tell which project a file is in.

    `projects` has the name of each bound root, as `environment id/project`. `unread` has the locations of the paths
    of claims that are not listed yet. The words are for `user`, who is the one logged in unless `is_user_configured`.
    """

    def __init__(self, stored: "Any") -> None:
        self.claims = [ListedClaim(claim) for claim in stored["claims"]]
        self.unread: list[tuple[str, bool]] = [each for note in stored["unread"].values() for each in note["locations"]]
        self.projects: dict[str, str] = stored["projects"]
        self.vaults: list[str] = stored["vaults"]
        self.machine: str = stored["machine"]
        self.user: str = stored["user"]
        self.is_user_configured: bool = stored["is_user_configured"]


def current_table(home: str) -> ClaimTable | None:
    """Return the table, or None if there is none that agrees with the files."""
    stored = stored_table(home)
    if stored is None or not stored["is_whole"]:
        return None
    if stored["real_roots"] != list(map(real_path, stored["projects"])):
        return None
    survey = take_survey(list(stored["folders"]), stored["files"], stored["survey"])
    for file in survey.changed():
        if not _take_in_change(stored, survey, file):
            return None
    if survey.as_json() != stored["survey"]:
        save_table(home, stored, survey)
    return ClaimTable(stored)


def take_survey(folders: list[str], files: list[str], earlier: "Any" = None) -> Survey:
    """Survey some files, and the notes in the environments' folders but for those that are never claims."""
    survey = Survey(earlier, is_never_a_claim)
    for folder in folders:
        survey.take_folder(folder)
    survey.take_files(files)
    return survey


def save_table(home: str, stored: "Any", survey: Survey) -> None:
    """Replace the table in one step, if that can be done. It is checked when it is read, so the last writer wins."""
    save_cached(_file(home), (_VERSION, {**stored, "survey": survey.as_json()}))


def drop_table(home: str) -> None:
    """Delete the table, which has the names of notes and the words of claims."""
    import shutil

    shutil.rmtree(os.path.dirname(_file(home)), ignore_errors=True)


def stored_table(home: str) -> "Any":
    """Return what was last saved, whether or not it agrees with the files, or None."""
    version, stored = load_cached(_file(home)) or (None, None)
    if version != _VERSION:
        return None
    return stored


def _take_in_change(stored: "Any", survey: Survey, file: str) -> bool:
    """Note what a changed file puts in doubt. Returns False if only reading the claims again will do."""
    folder = _folder_of_note(stored, file)
    if folder is None or any(claim["is_hidden"] and claim["files"][0] == file for claim in stored["claims"]):
        return False
    path, text = file[len(folder) :], ""
    if file in survey.marks:
        data = survey.content(file)
        if data is None or b"\0" in data:
            return False
        text = data.decode(errors="replace")
    elif _is_out_of_reach(file):
        return False
    _forget_what_it_held(stored, file)
    if (
        file in survey.marks
        and may_be_unended_claim(path, text)
        and not _put_in_doubt(stored, stored["folders"][folder], file, text)
    ):
        return False
    words = caseless(f"{path}\n{text}")
    for claim in stored["claims"]:
        for note_id in claim["rests_on"]:
            if note_id in words:
                _unsettle(claim)
    return True


def _is_out_of_reach(file: str) -> bool:
    """Tell whether a file that a survey missed may be there all the same, in a folder that cannot be opened."""
    try:
        os.lstat(file)
    except OSError as error:
        return not isinstance(error, FileNotFoundError)
    return True


def _forget_what_it_held(stored: "Any", file: str) -> None:
    stored["unread"].pop(file, None)
    for claim in stored["claims"]:
        if claim["files"][0] == file:
            claim["until"] = 0
            _unsettle(claim)


def _unsettle(claim: "Any") -> None:
    """Its words go too, since it may have been hidden."""
    claim["is_settled"] = False
    for path in claim["paths"]:
        path["to_others"] = path["to_namesakes"] = ""


def _put_in_doubt(stored: "Any", environment: str, file: str, text: str) -> bool:
    """Add a note to the `unread`, with every place that its paths could mean.

    Returns False if they cannot be told, or may be private.
    """
    paths = plain_paths(text)
    if paths is None or "private" in text.lower() or len(stored["unread"]) > _MOST_UNREAD:
        return False
    locations = []
    for root, name in stored["projects"].items():
        owner, _, project = name.partition("/")
        if owner != environment:
            continue
        for path in paths:
            first, _, rest = path.partition("/")
            locations += locations_in(stored["projects"], root, path)
            if caseless(first) == caseless(project):
                locations += locations_in(stored["projects"], root, rest.lstrip("/"))
    stored["unread"][file] = {
        "id": plain_value(text, "id"),
        "locations": locations,
        "holder": {key: plain_value(text, key) for key in _OF_A_HOLDER},
        "expires": plain_value(text, "expires"),
    }
    return True


def locations_in(projects: dict[str, str], root: str, relative: str) -> list[tuple[str, bool]]:
    """Return the `locations` of a path from the root of one of a table's `projects`."""
    name = projects[root]
    roots = [each for each, other in projects.items() if caseless(other) == caseless(name)]
    in_environment = (os.path.normpath(os.path.join(name, relative)), False)
    return [in_environment, *((os.path.join(each, relative), True) for each in roots)]


def _folder_of_note(stored: "Any", file: str) -> str | None:
    """Return the environment folder that a note is in, or None for a file that decides what is read at all."""
    name = file.rpartition(os.sep)[2]
    if name[0] == "." or name.lower() == _MARKER or file in stored["files"]:
        return None
    found = [folder for folder in stored["folders"] if file.startswith(folder + os.sep)]
    return max(found, key=len, default=None)


def _file(home: str) -> str:
    return os.path.join(home, "cache", "claims", "table")
