from tests.support import RANDOM, continuum, git, write
from vaultkeeper.vault.masks import MASK

TOKEN = f"ghp_{RANDOM}abcd"


def test_a_lane_neither_shows_nor_copies_a_secret(memory, agent, vault, project):
    file = write(vault, "Continuum/Tasks/Rotate.md", f"---\ntitle: Rotate {TOKEN}\n---\n")
    lane = memory.worktrees.create("Tasks/Rotate.md", paths=["src"])
    write(lane.worktree, "src/api.py", f"LOGIN = '{TOKEN}'\n")
    git(lane.worktree, "commit", "-am", "Log in")
    assert "+LOGIN = '[secret]'" in memory.worktrees.diff(lane.id).diff
    memory.worktrees.test_result(lane.id, True)
    memory.worktrees.review(lane.id, True)
    memory.worktrees.merge(lane.id)
    assert git(project, "log", "-1", "--format=%s").stdout.endswith(b"Rotate [secret]\n")
    assert TOKEN in file.read_text()


def test_a_workflow_runs_although_a_secret_was_typed_into_it(memory, agent, vault):
    workflow = memory.workflows.instruct("Cap the retries", planner="ada", executor="otter", scope=["src"])
    workflow.file.write_text(workflow.file.read_text().replace("## Goal\n", f"## Goal\nLog in with {TOKEN}\n"))
    assert memory.workflows.resume(workflow.id).status == "completed"
    assert TOKEN not in agent.told[0]["prompt"]
    assert TOKEN in workflow.file.read_text()
    assert [file for file in vault.rglob("*.md") if MASK in file.read_text()] == []


def test_a_log_that_holds_a_secret_is_read_without_it(memory, agent, home):
    continuum("run", "otter", "Say hello")
    (log,) = home.rglob("output*.log")
    log.write_text(f"Logged in with {TOKEN}\n")
    assert "Logged in with [secret]" in continuum("logs", "last").stdout


def test_a_lanes_difference_leaves_out_hidden_files(memory, agent, project):
    write(project, ".continuumignore", "src/diary*\n")
    write(project, "src/pay.md", "heron\n")
    git(project, "add", ".")
    git(project, "commit", "-m", "Add documents")
    lane = memory.worktrees.create(memory.tasks.create("Tidy").id, paths=["src"])
    write(project, "src/pay.md", "private:: true\nheron\n")
    write(lane.worktree, "src/pay.md", "heron\nmore\n")
    write(lane.worktree, "src/diary.md", "heron\n")
    write(lane.worktree, "src/new.md", "private:: true\nheron\n")
    write(lane.worktree, "src/api.py", "capped\n")
    git(lane.worktree, "add", ".")
    git(lane.worktree, "commit", "-m", "Tidy")
    write(lane.worktree, "src/diary 2.md", "heron\n")

    shown = memory.worktrees.diff(lane.id)
    assert "+capped" in shown.diff
    assert "heron" not in shown.diff
    assert shown.untracked == []

    git(project, "worktree", "remove", "--force", str(lane.worktree))
    without_worktree = continuum("worktree", "diff", lane.id)
    assert "heron" not in without_worktree.stdout
    assert "3 private or excluded files" in without_worktree.stderr
