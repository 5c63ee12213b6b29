"""Working in a lane, judging it, and merging or discarding it."""

from dataclasses import dataclass, replace
from pathlib import Path

from vaultkeeper.advice import Advice, Argument
from vaultkeeper.environments.open_work import Work
from vaultkeeper.environments.project_files import audience_of_caller
from vaultkeeper.errors import Blocked, CannotWrite, GatesUnmet, GitFailed, NeedsConfirmation, NotFound
from vaultkeeper.hosts.adapters import installed_adapter
from vaultkeeper.orchestration.lanes.build_output import set_aside
from vaultkeeper.orchestration.lanes.checkouts import Checkouts
from vaultkeeper.orchestration.lanes.copies import CopiesToMerge, open_lane_work
from vaultkeeper.orchestration.lanes.lanes import NO_COMMIT, Lane, is_own_run, lane_files, lane_named, one_at_a_time
from vaultkeeper.orchestration.lanes.opening import create_lane, move_claims
from vaultkeeper.orchestration.runs.launch import Launch, Listener, run_agent
from vaultkeeper.orchestration.runs.records import Run, project_runs
from vaultkeeper.orchestration.teams.copies import keep_copies_hidden
from vaultkeeper.orchestration.teams.workflows import Mode, list_workflows, note_event, task_to_change
from vaultkeeper.store.context import Context
from vaultkeeper.store.writing import edit_record, one_line, writing
from vaultkeeper.system.work_tree import is_made_again
from vaultkeeper.vault import quoting
from vaultkeeper.vault.audience import Audience
from vaultkeeper.vault.place_record import drop_record
from vaultkeeper.vault.secrets import redacted
from vaultkeeper.vault.splice import NewValue
from vaultkeeper.work.board import CLOSED, TaskStatus
from vaultkeeper.work.claims import release_for_task
from vaultkeeper.work.task_views import SECTIONS
from vaultkeeper.work.tasks import update_task

_DIFF_CHARACTERS = 2_000_000
_IN_LANE = (
    "Carry on with the task in the briefing, in this worktree. Commit your work, and write a handoff before you stop."
)


@dataclass(frozen=True)
class LaneDiff(Lane):
    """`diff` is all that the lane has changed, committed or not; `untracked` files are only named."""

    diff: str
    untracked: list[str]


def diff(context: Context, reference: str) -> LaneDiff:
    """Return what a lane has changed since it left its base."""
    lane, checkouts = _open_lane(context, reference), Checkouts(context.place().root)
    if not checkouts.tip(lane.base):
        raise NotFound(f"The branch {lane.base}, which {lane.id} started from, is gone.", "Name another as its `base`.")
    fork = checkouts.run("merge-base", f"refs/heads/{lane.base}", f"refs/heads/{lane.branch}").strip()
    compare = ["diff", "--no-color", "--no-ext-diff", fork]
    untracked = []
    if lane.worktree:
        untracked = checkouts.paths("ls-files", "-z", "--others", "--exclude-standard", folder=lane.worktree)
    else:
        compare.append(lane.branch)
    changed = checkouts.paths(*compare, "-z", "--name-only", "--no-renames", "--", folder=lane.worktree)
    files = lane_files(context, checkouts, lane.base, lane.commit, lane.worktree)
    names = files.names([*changed, *untracked], Audience.OWN_AGENTS)
    hidden = set(names.hidden)
    if hidden:
        context.reporter.warn(redacted(names.left_out(context.settings)))
    left_out = [f":(exclude,literal){path}" for path in hidden.intersection(changed)]
    text = redacted(checkouts.run(*compare, "--", *left_out, folder=lane.worktree))
    if len(text) > _DIFF_CHARACTERS:
        context.reporter.warn("The rest of the difference is left out.")
    untracked = [path for path in untracked if path not in hidden]
    return LaneDiff(**vars(lane), diff=text[:_DIFF_CHARACTERS], untracked=untracked)


def _in_words(context: Context, checkouts: Checkouts, lane: Lane, paths: list[str], most: int) -> str:
    """List some of a lane's files for the caller."""
    files = lane_files(context, checkouts, lane.base, lane.commit, lane.worktree)
    return files.names(paths, audience_of_caller(context.settings)).in_words(most)


def resume_in_lane(context: Context, reference: str, launch: Launch, listener: Listener | None) -> Run:
    """Run an agent in a task's worktree. It takes over the task and its claims."""
    agent, lane = installed_adapter(context.settings, launch.agent).name, _open_lane(context, reference)
    _refuse_if_in_use(context, lane)
    worktree = lane.worktree or create_lane(context, lane.id, ()).worktree or context.start
    waiting = [gate.why for gate in lane.unmet if gate.name == "dependencies"]
    for why in waiting:
        context.reporter.warn(f"This lane depends on work that is {why}.")
    with context.writer.locked():
        update_task(context, lane.id, {"assignee": agent, "status": None if waiting else "in_progress"})
        move_claims(context, task_to_change(context, lane.id), worktree, agent)
    request = _IN_LANE + (f" Change only: {', '.join(lane.paths)}." if lane.paths else "")
    work = open_lane_work(context, Checkouts(context.place().root), worktree, lane.base, lane.branch)
    try:
        return run_agent(
            replace(context, start=worktree),
            replace(launch, request=request, task=lane.id, edit=not launch.interactive),
            listener,
        )
    finally:
        if worktree.is_dir():
            keep_copies_hidden(context, work)


def judge(context: Context, reference: str, key: str, verdict: str, note: str | None) -> Lane:
    """Record a test result or a review, for the lane's latest commit alone. Raises Blocked if work is uncommitted."""
    remark = f": {one_line(note, 'A note')}" if note else ""
    with writing(context, note, set_up=False):
        lane = _open_lane(context, reference)
        if loose := next((gate.why for gate in lane.unmet if gate.name == "committed" and gate.why != NO_COMMIT), None):
            raise Blocked(f"A {key} is of a commit, and {loose}.", f"Commit in {lane.worktree} first.")
        if verdict == "approve" and is_own_run(context, lane):
            raise Blocked(
                "The agent that works in a lane does not approve it.", "Ask the user or another agent to review it."
            )
        line = f"- {key.capitalize()} of {(lane.commit or '')[:8]} by {context.settings.acting}, {verdict}{remark}"
        changes = {key: f"{verdict} {lane.commit}"}
        edit_record(
            context,
            task_to_change(context, lane.id),
            None,
            changes,
            lambda body: body.append("Outcome", [line]),
            SECTIONS,
        )
    return lane_named(context, lane.id)


def merge(context: Context, reference: str) -> Lane:
    """Merge a lane into its base, complete its task and remove its worktree. Raises Blocked, changing nothing."""
    with one_at_a_time(context):
        if (lane := lane_named(context, reference)).merged:
            return lane
        if lane.status == TaskStatus.CANCELLED:
            raise Blocked(f"{lane.id} is cancelled.", "Reopen it, or discard its lane.")
        if lane.unmet or not lane.commit:
            faults = "".join(f"\n  {gate.name}: {quoting.one_line(gate.why)}" for gate in lane.unmet)
            raise GatesUnmet(f"{lane.id} cannot be merged yet:{faults}", "See `continuum worktree --help`.")
        _refuse_if_in_use(context, lane)
        context = replace(
            context, start=context.place().root
        )  # the caller may stand in the worktree, which is about to go
        checkouts = Checkouts(context.start)
        target = next(folder for folder, branch in checkouts.folders().items() if branch == lane.base)
        copies = CopiesToMerge(context, checkouts, lane, lane.commit)
        merged = _merge_commit(context, checkouts, lane, lane.commit, target)
        copies.keep_hidden_in(target)
        edit_record(context, task_to_change(context, lane.id), None, {"merged": merged})
        update_task(context, lane.id, {"status": "completed"})
        try:
            _refuse_if_work_is_lost(context, checkouts, lane)
            _keep_build_output(context, checkouts, lane)
            _remove(context, checkouts, lane, force=False)
        except (CannotWrite, GitFailed, NeedsConfirmation) as error:
            context.reporter.warn(f"It is merged, but its worktree or branch is still there: {error.message}")
        _tell_schedule(context, lane, f"{lane.id} was merged as {merged[:8]}.")
    return lane_named(context, lane.id)


def discard(context: Context, reference: str, *, force: bool) -> Lane:
    """Remove a lane's worktree and branch, and release its claims. Raises NeedsConfirmation rather than lose work."""
    with one_at_a_time(context):
        lane, task = lane_named(context, reference), task_to_change(context, reference)
        context = replace(context, start=context.place().root)
        checkouts = Checkouts(context.start)
        if not force:
            _refuse_if_in_use(context, lane)
            _refuse_if_work_is_lost(context, checkouts, lane)
            _keep_build_output(context, checkouts, lane)
        # A task whose work is thrown away is not done, whatever it says.
        lost = lane.commit and not checkouts.contains(f"refs/heads/{lane.base}", lane.commit)
        closed = task.note.status == TaskStatus.CANCELLED or (task.note.status in CLOSED and not lost)
        _remove(context, checkouts, lane, force=force)
        if not lane.merged:
            changes: dict[str, NewValue] = dict.fromkeys(("branch", "base", "start", "test", "review"))
            changes |= {} if task.first("role") else {"paths": None}  # a schedule's lane keeps its bounds
            edit_record(context, task, None, changes | ({} if closed else {"status": "open"}))
            with context.writer.locked():
                release_for_task(context, task, "Its worktree was discarded.")
            _tell_schedule(context, lane, f"{lane.id} was discarded at {(lane.commit or '')[:8]}.")
    return replace(lane, worktree=None, gates=[])


def _open_lane(context: Context, reference: str) -> Lane:
    if not (lane := lane_named(context, reference)).commit:
        raise NotFound(
            f"{lane.id} has been merged." if lane.merged else f"The branch {lane.branch} is not on this machine."
        )
    return lane


def _merge_commit(context: Context, checkouts: Checkouts, lane: Lane, commit: str, target: Path) -> str:
    if checkouts.attempt("rev-parse", "--quiet", "--verify", "MERGE_HEAD", folder=target).returncode == 0:
        raise Blocked(f"{target} is in the middle of a merge.", "Finish or abort that first.")
    remedy = f"Merge {lane.base} into the lane, in {lane.worktree}; then test and review that commit."
    trial = checkouts.attempt(
        "merge-tree", "--write-tree", "--name-only", "--no-messages", "-z", f"refs/heads/{lane.base}", commit
    )
    if trial.returncode == 1:
        conflicting = _in_words(context, checkouts, lane, trial.stdout.split("\0")[1:-1], 10)
        raise Blocked(f"{lane.id} conflicts with {lane.base} in {conflicting}. Nothing was changed.", remedy)
    message = f"Merge {lane.branch}: {' '.join(redacted(lane.title).split())}"
    done = checkouts.attempt(
        "merge",
        "--no-ff",
        "--commit",
        "--no-squash",
        "--no-overwrite-ignore",
        "--no-edit",
        "-m",
        message,
        commit,
        folder=target,
    )
    if done.returncode:
        checkouts.attempt("merge", "--abort", folder=target)
        if lane.hidden_changes:
            raise Blocked(
                "Git would not merge it, and nothing was changed. Its words may name a private or excluded file.",
                f"Ask the user to run: continuum worktree merge {lane.id}",
            )
        said = redacted(done.stderr or done.stdout).strip()
        raise Blocked(f"Git would not merge it, and nothing was changed: {said[:500]}")
    return checkouts.tip(lane.base) or commit


def _refuse_if_in_use(context: Context, lane: Lane) -> None:
    for run in project_runs(context):
        if run.state == "running" and run.task == lane.id:
            raise Blocked(f"{run.agent} is at work in that lane, in run {run.id}.", "Wait for it to end.")


def _refuse_if_work_is_lost(context: Context, checkouts: Checkouts, lane: Lane) -> None:
    heads = [lane.commit]
    loose = []
    if lane.worktree:
        heads.append(checkouts.run("rev-parse", "HEAD", folder=lane.worktree).strip())
        loose = [*checkouts.uncommitted(lane.worktree, None), *checkouts.overlooked(lane.worktree)]
        loose += [path for path in checkouts.ignored(lane.worktree) if not is_made_again(path)]
    what = []
    if any(head and not checkouts.contains(f"refs/heads/{lane.base}", head) for head in heads):
        what.append(f"commits that {lane.base} lacks")
    if loose:
        what.append(f"uncommitted or ignored files ({_in_words(context, checkouts, lane, loose, 5)})")
    if what:
        raise NeedsConfirmation(
            f"{lane.id} has {' and '.join(what)}, so it was kept.",
            Advice("To lose them, add ", Argument("force", needs_consent=True), "."),
        )


def _keep_build_output(context: Context, checkouts: Checkouts, lane: Lane) -> None:
    if not lane.worktree:
        return
    kept = set_aside(lane.worktree, checkouts.ignored(lane.worktree), context.settings.worktrees / lane.id)
    if kept:
        context.reporter.warn(f"The lane's build output is now in {kept}. Delete that if nothing in it is yours.")


def _remove(context: Context, checkouts: Checkouts, lane: Lane, *, force: bool) -> None:
    if lane.worktree and force:
        checkouts.run("worktree", "remove", "--force", str(lane.worktree))
    elif lane.worktree:
        checkouts.run("worktree", "remove", str(lane.worktree))
    else:  # git may still list one whose folder was deleted by hand
        checkouts.attempt("worktree", "remove", lane.id)
    if lane.worktree:
        Work.of_lane(context.settings, lane.worktree).close()
        drop_record(context.settings.state, lane.worktree)
    if lane.commit:
        checkouts.run("update-ref", "-d", f"refs/heads/{lane.branch}", lane.commit)


def _tell_schedule(context: Context, lane: Lane, said: str) -> None:
    for workflow in list_workflows(context):
        if workflow.mode == Mode.LANES and any(step.task == lane.id for step in workflow.steps):
            status = "cancelled"
            if workflow.unfinished:
                status = "running"
            elif any(step.status == "completed" for step in workflow.steps):
                status = "completed"
            note_event(context, workflow, said, {"status": status})
            if status != "running" and workflow.task:
                update_task(context, workflow.task, {"status": status})
