"""What the table last said of the claims that cannot be read now. They hold until they expire, or can be read again.

Each is in the form that a ListedClaim is made from. It has no words, since it may have been hidden meanwhile.
One that is known to be hidden is sealed, and stays so until it can be read.
"""

import time
from pathlib import Path
from typing import Any

from vaultkeeper.config import Settings
from vaultkeeper.environments.actor import Actor
from vaultkeeper.errors import InvalidSettings
from vaultkeeper.store.damaged_claims import is_damaged
from vaultkeeper.vault import ids
from vaultkeeper.vault.ledger import Ledger
from vaultkeeper.vault.references import id_key
from vaultkeeper.work.claim_views import expiry
from vaultkeeper.work.sealed_claims import as_hidden, sealed_locations, wordless_path

_DAMAGED = "It cannot read the header of its note."


def last_known_claims(table: Any) -> list[Any]:
    """Return the claims of a stored table that have not expired, with those that the hook had only glanced at."""
    claims = [_without_words(claim) for claim in table["claims"]]
    claims += [_as_listed(file, note, table["user"]) for file, note in table["unread"].items()]
    return [claim for claim in claims if claim["paths"] and claim["until"] > time.time()]


def left_unread(earlier: Any, now: Any, unreadable: dict[str, str]) -> list[Any]:
    """Return the claims of an earlier table that a new one lacks only because they could not be read.

    `unreadable` has such files and folders, each with why. A claim is given that as its `why`.
    """
    visible = {claim["files"][0] for claim in now["claims"] if not claim["is_hidden"]}
    unchanged = {(claim["files"][0], claim["hash"]) for claim in now["claims"]}
    rebound = [root for root, name in earlier["projects"].items() if now["projects"].get(root) != name]
    left = {}
    for claim in last_known_claims(earlier):
        file, *of_its_task = claim["files"]
        why = _why_unreadable([file], unreadable)
        if file not in visible:
            why = why or _why_unreadable(of_its_task, unreadable)
        if not why and (file, claim["hash"]) not in unchanged and is_damaged(file):
            why = _DAMAGED
            if file not in visible:  # `unreadable` lacks it because it is hidden
                claim = as_hidden(claim)
        if why:  # a broken header may be listed too, as far as it can be made out
            left[file, claim["hash"], claim["is_hidden"]] = {**_outside(rebound, claim), "why": why}
    return list(left.values())


def sealed_if_seen_hidden(claims: list[Any], home: Path) -> list[Any]:
    """Seal those claims which, or whose tasks, any command has seen hidden since they were listed."""
    if not claims:
        return []
    settings = Settings(home, personal=home, user="")  # the user's own may be what cannot be read
    try:
        hidden, _ = Ledger(settings).ids_out_of_sight()
    except InvalidSettings:
        return list(map(as_hidden, claims))
    found = []
    for claim in claims:
        note_ids = [claim["id"], *(ids.split_name(Path(file).stem)[1] for file in claim["files"])]
        if hidden.isdisjoint(id_key(each) for each in note_ids if each):
            found.append(claim)
        else:
            found.append(as_hidden(claim))
    return found


def _why_unreadable(files: list[str], unreadable: dict[str, str]) -> str | None:
    for file in map(Path, files):
        for place in map(str, (file, *file.parents)):
            if place in unreadable:
                return unreadable[place]
    return None


def _outside(roots: list[str], claim: Any) -> Any:
    """A folder that has been bound to another project is no longer a place of the claim's."""
    if claim["is_hidden"]:
        roots = [place for place, _ in sealed_locations([(root, True) for root in roots])]
    paths = []
    for path in claim["paths"]:
        kept = [each for each in path["locations"] if not any(map(Path(each[0]).is_relative_to, roots))]
        paths.append(wordless_path(kept))
    return {**claim, "paths": paths}


def _without_words(claim: Any) -> Any:
    return {**claim, "paths": [wordless_path(path["locations"]) for path in claim["paths"]], "is_settled": False}


def _as_listed(file: str, note: Any, user: str) -> Any:
    holder = Actor(**note["holder"])
    return {
        "id": note["id"],
        "hash": "",
        "files": [file],
        "holder": note["holder"],
        "is_users": holder.is_same_agent(Actor(user, holder.agent)),
        "paths": [wordless_path(note["locations"])],
        "exceptions": [],
        "until": expiry(note["expires"]),
        "rests_on": [],
        "is_settled": False,
        "is_hidden": False,
    }
