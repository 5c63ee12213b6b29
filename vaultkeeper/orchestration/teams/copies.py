"""Keeping hidden what the agent of a workflow or a lane moves or copies from hidden files."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager, suppress

from vaultkeeper.environments.changed_files import ChangedFiles
from vaultkeeper.environments.file_copies import Original
from vaultkeeper.environments.open_work import Start, Work, open_work
from vaultkeeper.environments.project_files import ProjectFiles
from vaultkeeper.environments.work_changes import WorkChanges, marks_of_files
from vaultkeeper.errors import ContinuumError
from vaultkeeper.memory.renamed_exclusions import tell_of_agents_copies
from vaultkeeper.orchestration.teams.ignored_files import ignored_files
from vaultkeeper.store.context import Context
from vaultkeeper.system import git, work_tree
from vaultkeeper.system.files import writing_to
from vaultkeeper.vault.audience import Audience, can_state_audience


def hidden_documents(context: Context) -> dict[str, Audience]:
    """Return the workspace's. An agent may delete one, or its mark, and git may have no version of it."""
    place = context.place()
    paths = work_tree.project_files(place.checkout, place.notes_folder)
    audiences = ProjectFiles(place, context.settings.state).audiences(list(filter(can_state_audience, paths)))
    return {path: audience for path, audience in audiences.items() if audience < Audience.EVERYONE}


def untracked_originals(context: Context, files: ChangedFiles) -> list[Original]:
    """Return the hidden files that git does not track, which an agent may move."""
    checkout = context.place().checkout
    paths = {*work_tree.project_files(checkout, None), *ignored_files(context)}
    return files.originals(paths.difference(git.tracked_files(checkout, ["."])))


def start_of_run(context: Context, since: str | None, hidden: dict[str, Audience], noted: Sequence[Original]) -> Start:
    """Return how a run finds the workspace, given what is hidden there."""
    return Start(since, marks=marks_of_files(context.place(), ignored_files(context)), earlier=hidden, noted=noted)


def start_of_only_run(context: Context, since: str | None) -> Start:
    """Do the same for one that follows on no other."""
    place = context.place()
    files = ChangedFiles(place, context.settings.state, since=since, tip=None, worktree=place.checkout)
    return start_of_run(context, since, hidden_documents(context), untracked_originals(context, files))


@contextmanager
def at_work(context: Context, start: Start) -> Iterator[None]:
    """Run an agent in the workspace. Reads follow its work until its copies are on record, however it ends."""
    from vaultkeeper.system import instance

    finish_abandoned_work(context)
    work = Work.of_new_run(context.settings, context.place().checkout)
    with writing_to(context.settings.state):
        work.make_folder()
        claim = instance.claim(work.folder)
        work.open(start)
    try:
        with claim:
            yield
    except BaseException:
        with suppress(ContinuumError):  # then it stays open
            _finish(context, work)
        raise
    _finish(context, work)


def finish_abandoned_work(context: Context) -> None:
    """Do for the workspace's runs what a process that was killed could not."""
    from vaultkeeper.system import instance

    checkout = context.place().checkout
    for work in open_work(context.settings):
        if work.checkout == checkout and not work.is_lane and not instance.is_taken(work.folder):
            _finish(context, work)


def keep_copies_hidden(context: Context, work: Work, also: Collection[str] = ()) -> None:
    """Exclude all that some work has made of hidden files, of any kind, and tell a person."""
    if start := work.start():
        changes = WorkChanges(context.settings, work, start)
        copies = changes.exposed(changes.paths(also))
        changes.keep_hidden(copies)
        tell_of_agents_copies(context, work.checkout, [copy.path for copy in copies])


def _finish(context: Context, work: Work) -> None:
    keep_copies_hidden(context, work, ignored_files(context))
    work.close()
