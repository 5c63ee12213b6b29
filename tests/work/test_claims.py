import os
import subprocess
import sys
from datetime import date
from pathlib import Path

import pytest

from tests.support import COMMAND, continuum, git, write
from vaultkeeper import Continuum
from vaultkeeper.errors import Claimed, InvalidInput


@pytest.fixture
def claims(memory, project):
    write(project, "src/auth/store.py", "")
    return memory.claims


@pytest.mark.parametrize(
    "path",
    [
        "src/auth",
        "src/auth/new.py",
        "src",
        ".",
        "./src//auth/",
        "docs/../src/auth",
        "link/store.py",
        "SRC\\Auth",
        "{}/src/auth",
    ],
)
def test_every_spelling_of_a_path_collides_and_then_nothing_is_claimed(claims, project, path):
    (project / "link").symlink_to(project / "src/auth")
    first = claims.add(["src/auth"], "Split the store", agent="claude")
    with pytest.raises(Claimed, match=rf'by claude \({first.id}, "Split the store", just now\)'):
        claims.add(["free.py", path.format(project)], "Fix retries", agent="codex")
    assert [claim.paths for claim in claims.list()] == [["billing/src/auth"]]
    assert claims.add(["src/authors"], "A neighbour", agent="codex").active


@pytest.mark.parametrize("path", ["src/*.py", "src/a?", "src/[ab].py", "{a,b}.py", "", "../outside"])
def test_globs_and_paths_outside_any_project_are_refused(claims, path):
    with pytest.raises(InvalidInput):
        claims.add([path], "Why")


def test_a_file_whose_real_name_has_brackets_can_be_claimed(claims, project):
    write(project, "app/[id]/page.tsx", "")
    assert claims.add(["app/[id]/new.tsx"], "Why").paths == ["billing/app/[id]/new.tsx"]


def test_the_holder_is_agent_and_workspace(claims, project, tmp_path):
    git(project, "init")
    git(project, "commit", "--allow-empty", "-m", "Start")
    git(project, "worktree", "add", tmp_path / "lane")
    mine = claims.add(["src"], "Why", agent="claude")
    assert claims.add(["src"], "Why", agent="claude").id == claims.check(["src/a.py"], agent="claude")[0].id == mine.id
    assert str(tmp_path) not in mine.file.read_text()
    continuum("claim", "check", "src/a.py", "--agent", "claude", cwd=tmp_path / "lane", status=3)
    continuum("claim", "check", "a.py", cwd=project / "src", env={**os.environ, "CONTINUUM_AGENT": "claude"})


def test_two_live_sessions_of_one_agent_differ_and_a_later_one_inherits(claims, tmp_path):
    # Stands for the agent's process: it runs each line that it is given as a command of its own.
    script = write(
        tmp_path,
        "codex",
        "import subprocess, sys\nfor line in sys.stdin: "
        "print(subprocess.run([sys.argv[1], *line.split()], capture_output=True).returncode, flush=True)",
    )

    def session():
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        return subprocess.Popen(
            [sys.executable, script, COMMAND], env={**os.environ, "CODEX_THREAD_ID": "any"}, **pipes
        )

    def status(process, line):
        print(line, file=process.stdin, flush=True)
        return int(process.stdout.readline())

    with session() as later:
        with session() as first:
            assert [status(first, "claim add src --purpose Why"), status(first, "claim check src")] == [0, 0]
            assert status(later, "claim check src") == 3
        assert (status(later, "claim add src/a.py --purpose More"), claims.list()[0].agent) == (0, "codex")
        with session() as third:
            assert status(third, "claim check src/b.py") == 3


def test_overlaps_are_found_across_projects_and_environments(claims, project, tmp_path):
    other = Continuum.open(write(tmp_path, "shop/a.py", "").parent)
    other.init()
    assert claims.add(["src", "../shop/a.py"], "Both", agent="claude").paths == ["billing/src", "shop:shop/a.py"]
    git(project / "src/auth", "init")
    nested = Continuum.open(project / "src/auth")
    nested.init()
    for memory, path in ((other, "."), (nested, "store.py")):
        with pytest.raises(Claimed):
            memory.claims.add([path], "Why", agent="codex")


def test_a_claim_lasts_until_its_time_is_up_or_it_is_released_by_hand(claims, vault):
    timed = claims.add(["a"], "Timed", agent="claude", ttl="2h")
    typed = write(vault, "Continuum/Claims/Mine.md", "---\nagent: bo\nproject: billing\npaths: b\n---\n")
    for path in "ab":
        with pytest.raises(Claimed):
            claims.check([path])
    timed.file.write_text(timed.file.read_text().replace(timed.expires, "2020-01-01T10:00"))
    typed.write_text(typed.read_text().replace("agent", "Status: Released\nagent"))
    assert (claims.check(["a", "b"]), sorted(claim.status for claim in claims.list(ended=True))) == (
        [],
        ["expired", "released"],
    )


def test_a_takeover_is_explicit_and_recorded_in_both(memory, claims):
    old = claims.add(["a", "b"], "Old", agent="claude")
    with pytest.raises(Claimed):
        claims.release(old.id, "Not mine", agent="codex")
    new = claims.add(["a"], "New", agent="codex", takeover="claude has stopped")
    assert (claims.show(old.id).paths, claims.show(old.id).reason) == (
        ["billing/b"],
        "billing/a taken over by codex: claude has stopped",
    )
    assert memory.links(new.id).outgoing[0].id == old.id
    assert claims.release(old.id, "The person behind the agents may").status == "released"


def test_a_released_claim_keeps_its_handoff_and_a_finished_one_leaves_nothing(memory, claims, vault, warnings):
    claim = claims.add(["src"], "Split the store", agent="claude")
    handoff = claims.handoff(claim.id, "Port two callers", agent="claude")
    claims.release(claim.id, "Out of context", agent="claude")
    assert claims.show(claim.id).handoff.next_step == "Port two callers"
    second = claims.add(["src/auth"], "Carry on", agent="codex")
    assert handoff.id in warnings[-1]
    for each in (second, claim):
        claims.finish(each.id, agent="codex")
    assert (memory.list(), list(vault.glob("Continuum/[CH]*/*"))) == ([], [])


def test_closing_a_task_by_command_or_by_hand_releases_its_claim(memory, claims):
    one, two = (memory.tasks.create(title) for title in ("One", "Two"))
    for task in (one, two):
        assert memory.tasks.claim(task.id, [task.title], agent="claude").task == task.id
    with pytest.raises(Claimed):
        memory.tasks.claim(one.id, ["elsewhere"], agent="codex")
    memory.tasks.complete(one.id, "Done")
    two.file.write_text(two.file.read_text().replace("in_progress", "done"))
    assert (claims.list(), claims.list(ended=True)[0].reason) == ([], "The task was completed.")


def test_a_claim_that_was_passed_over_does_not_come_back_with_its_task(memory, claims):
    task = memory.tasks.create("One")
    memory.tasks.claim(task.id, ["src"], agent="claude")
    task.file.write_text(task.file.read_text().replace("in_progress", "done"))
    second = claims.add([Path("src")], "Mine now", agent="codex")
    task.file.unlink()
    assert [claim.id for claim in claims.list()] == [second.id]


@pytest.mark.parametrize(
    "header", ["project: billing\npaths: billing/a.py, billing/b.py", "paths: [b.py]", "paths: {}/b.py"]
)
def test_a_claim_typed_by_hand_protects_its_paths(claims, vault, project, header):
    write(
        vault, "Continuum/Claims/Mine.md", f"---\nagent: bo\n{header.format(project)}\nexpires: {date.today()}\n---\n"
    )
    assert claims.check(["c.py"]) == []
    with pytest.raises(Claimed):
        claims.check(["b.py"])


def test_taking_over_one_file_leaves_its_folder_claimed_and_tells_the_holder(memory, claims):
    claims.add(["src"], "All of it", agent="claude")
    claims.add(["src/one.py"], "One", agent="codex", takeover="urgent")
    assert len(claims.check(["src/one.py"], agent="codex")) == 1
    for path, agent in (("src/two.py", "codex"), ("src/one.py", "claude")):
        with pytest.raises(Claimed):
            claims.check([path], agent=agent)
    assert "src/one.py taken over by codex: urgent" in memory.summary(agent="claude").text


@pytest.mark.parametrize("path", ["src", "src/auth/store.py"])
def test_claiming_again_what_one_holds_makes_no_second_claim(claims, warnings, path):
    first = claims.add(["src"], "Split the store", agent="codex")
    assert claims.add([path], "Another purpose", agent="codex").id == first.id
    assert len(claims.list()) == 1
    assert first.id in warnings[-1]


def test_a_new_claim_takes_only_the_paths_that_one_does_not_hold(claims):
    claims.add(["a"], "One", agent="codex")
    assert claims.add(["a", "b"], "Two", agent="codex").paths == ["billing/b"]


def test_claiming_a_part_for_a_short_time_does_not_cut_the_whole_short(claims):
    claims.add(["src"], "All", agent="codex")
    assert claims.add(["src/a.py"], "Part", agent="codex", ttl="1m").expires is None
    assert claims.add(["src"], "All", agent="codex", ttl="1m").expires is not None


def test_a_claim_joins_the_first_task_that_it_is_claimed_for_and_a_second_task_has_its_own(memory, claims):
    first = claims.add(["src"], "All", agent="codex")
    one, two = (memory.tasks.create(title) for title in ("One", "Two"))
    assert memory.tasks.claim(one.id, ["src"], agent="codex").id == first.id
    memory.tasks.claim(two.id, ["src"], agent="codex")
    memory.tasks.complete(one.id)
    assert [claim.task for claim in claims.list()] == [two.id]


def test_taking_back_a_folder_makes_ones_claim_whole_again(claims):
    first = claims.add(["src"], "All", agent="claude")
    claims.add(["src/one.py"], "One", agent="codex", takeover="urgent")
    claims.add(["src"], "All", agent="claude", takeover="more urgent")
    assert [(claim.id, claim.exceptions) for claim in claims.list()] == [(first.id, [])]


@pytest.mark.parametrize("unbinds_first", [False, True])
def test_a_claim_still_holds_once_its_project_is_bound_under_another_name(memory, unbinds_first):
    claim = memory.claims.add(["src"], "Split the store", agent="codex")
    if unbinds_first:
        continuum("env", "unbind")
    continuum("env", "bind", "--env", "billing", "--as", "invoices")
    assert claim.id in continuum("claim", "check", "src/a.py", "--agent", "claude", status=3).stderr
    assert [each.paths for each in memory.claims.list()] == [["invoices/src"]]
