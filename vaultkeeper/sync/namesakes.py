"""Two people with one login name. Whoever finds the other's records under it needs a name of their own.

Where that is beyond doubt, a sync makes one. It ends with a checksum of the login name and the git identity, by which
the same person's other machines know it. Otherwise the user is asked, and until then is told nothing as theirs.
"""

import re
import shlex
from collections.abc import Collection, Iterator
from contextlib import suppress

from vaultkeeper.config import read_values
from vaultkeeper.environments import places
from vaultkeeper.environments.registry import Environment
from vaultkeeper.environments.sharing import remotes_of
from vaultkeeper.errors import CannotSync, NeedsConfirmation
from vaultkeeper.store.context import Context
from vaultkeeper.sync.authorship import (
    NOBODY_IN_PARTICULAR,
    Authorship,
    Entry,
    entries_in,
    id_in_name,
    identities_of,
    identity_of,
    note_in,
    properties_of,
    shared_tip,
    signer_of,
)
from vaultkeeper.sync.clone import NO_ADDRESS, Clone
from vaultkeeper.sync.name_changes import follow_name, has_unproven_records, take_name
from vaultkeeper.sync.namesake_looks import Look, last_look, save_look
from vaultkeeper.system.files import writing_to
from vaultkeeper.vault import quoting
from vaultkeeper.vault.text import caseless, content_hash, decode

_CHECKSUM_DIGITS = 5
_MOST_NAME_BYTES = 100


def tell_from_namesakes(
    context: Context, clone: Clone, tip: str | None, *, unsent: Collection[str] = (), arrived: Collection[str] = ()
) -> bool:
    """Take a new name if the commits up to `tip` call for it, and put it in this user's records on this machine.

    The folder must have taken those commits. Returns whether any of its notes has been changed. Raises
    NeedsConfirmation if only the user can tell.
    """
    with context.writer.locked(), writing_to(context.settings.state):
        if tip and not clone.vault.personal and not read_values(context.settings.home).get("user"):
            _look_at_new_commits(context, Clone(context.settings, clone.vault), tip)
        return follow_name(context, clone, tip, unsent, arrived)


def _look_at_new_commits(context: Context, clone: Clone, tip: str) -> None:
    login, look = context.settings.user, last_look(context.settings, clone.vault.identity)
    if tip == look.seen:
        return
    if name := _name_to_take(clone, tip, look):
        take_name(context, name)
        context.reporter.warn(news_of_name(login, name))
    save_look(context.settings, clone.vault.identity, Look(tip))


def _name_to_take(clone: Clone, tip: str, look: Look) -> str | None:
    """Return the name that this person has on another machine, or a new one if a namesake has written lately."""
    entries = _entries_since(clone, tip, look)
    if name := _name_elsewhere(clone, entries):
        return name
    authorship = Authorship(clone, tip, look.seen)
    commits = _commits_of_namesakes(authorship, entries)
    if not commits:
        return None
    if _are_two_people(authorship, commits) and not has_unproven_records(clone.settings):
        return _made_name(clone)
    raise _question(clone, look, commits[0])


def _are_two_people(authorship: Authorship, commits: list[Entry]) -> bool:
    """A login name such as `root` tells nothing of a person, so there git's name and address decide."""
    clone = authorship.clone
    if caseless(clone.settings.user) not in NOBODY_IN_PARTICULAR or clone.author.email == NO_ADDRESS:
        return False
    return any(commit.has_address and authorship.proves_author(commit) for commit in commits)


def ask_about_namesakes(context: Context, environment: Environment, checkout: str) -> None:
    """Raise NeedsConfirmation if another git identity has committed records under the user's name. It changes no note.

    `checkout` is the state of the repository, which is kept if there is none.
    """
    clone = Clone(context.settings, places.environment_vault(context.settings, environment))
    look = last_look(context.settings, environment.id)
    with suppress(CannotSync):  # what git cannot read, it has not pulled into either
        # Given no address, plain git makes one up from the host's name, which tells nothing of the person.
        is_known = clone.state.is_dir() or clone.author.email != NO_ADDRESS
        if is_known and remotes_of(environment.folder) and (tip := shared_tip(clone)):
            if commits := _commits_of_namesakes(Authorship(clone, tip, look.seen), _entries_since(clone, tip, look)):
                raise _question(clone, look, commits[0])
            look = Look(tip)
    save_look(context.settings, environment.id, Look(look.seen, checkout))


def _question(clone: Clone, look: Look, commit: Entry) -> NeedsConfirmation:
    """Return the question to the user, and note that it has been asked."""
    login, other = clone.settings.user, quoting.in_quotes(quoting.short_line(commit.name, _MOST_NAME_BYTES))
    save_look(clone.settings, clone.vault.identity, Look(look.seen, asked=login))
    return NeedsConfirmation(
        f"Notes signed {login}, as yours are, were committed by another git identity, {other}. "
        "Continuum cannot tell whether they are yours.",
        f"If they are, run `continuum config set user {shlex.quote(login)}`. "
        "If they are a teammate's, each of you needs a name: `continuum config set user NAME`.",
    )


def _entries_since(clone: Clone, tip: str, look: Look) -> list[Entry]:
    return entries_in(clone, [tip, f"^{look.seen}"] if look.seen else [tip])


def _name_elsewhere(clone: Clone, entries: list[Entry]) -> str | None:
    """Return the name that was made for this person on another machine, if one of some commits' records has it."""
    login = caseless(clone.settings.user)
    endings = tuple(_ending(login, identity) for identity in identities_of(clone.author, entries))
    for _, data in _records_of(clone, entries):
        if any(ending.encode() in data for ending in endings):
            signer = signer_of(properties_of(data))
            if signer.endswith(endings):
                return signer
    return None


def _commits_of_namesakes(authorship: Authorship, entries: list[Entry]) -> list[Entry]:
    """Return the commits by others that brought records under the user's name, among the notes of some commits."""
    clone = authorship.clone
    login, identities = caseless(clone.settings.user), identities_of(clone.author, entries)
    commits = []
    for path, data in _records_of(clone, [entry for entry in entries if entry.identity not in identities]):
        if login not in caseless(decode(data)):
            continue
        record = properties_of(data)
        if signer_of(record) == login and (origin := authorship.foreign_origin(path, record)):
            commits.append(origin)
    if login in NOBODY_IN_PARTICULAR:
        return commits
    return [commit for commit in commits if not commit.is_cut_off]  # nothing there speaks against a person's own name


def _records_of(clone: Clone, entries: list[Entry]) -> Iterator[tuple[str, bytes]]:
    for path in sorted({path for entry in entries for path in entry.paths if id_in_name(path)}):
        yield path, note_in(clone, path)


def _made_name(clone: Clone) -> str:
    login = caseless(clone.settings.user)
    first_name = re.search(r"\w+", clone.author.name)
    return caseless(first_name[0] if first_name else login) + _ending(login, identity_of(clone.author))


def _ending(login: str, identity: str) -> str:
    return "-" + content_hash(f"{login}\n{identity}".encode(errors="replace"))[:_CHECKSUM_DIGITS]


def news_of_name(login: str, name: str) -> str:
    """Say that the user has been given a name, and why."""
    return (
        f"Someone with another git identity is called {login} too, so you are now {name}, also in the notes that you "
        f"wrote. For another name, run `continuum config set user NAME` on each of your machines; "
        f"if that someone is you, choose {login}."
    )
