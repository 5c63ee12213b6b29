"""Real processes at one desk."""

import json
import subprocess

from tests.support import continuum, data, git, python, write


def test_two_agents_in_two_projects_plan_claim_collide_hand_off_and_resume(tmp_path, vault):
    api, web = (write(tmp_path, f"{name}/src/auth.py", "").parent.parent for name in ("api", "web"))
    for folder in (api, web):
        git(folder, "init", "-b", "main")
        git(folder, "add", ".")
        git(folder, "commit", "-m", "Start")
    continuum("init", "--name", "shop", "--vault", vault, "--project", api, "--project", web)

    def claude(*arguments, **options):
        return data(*arguments, cwd=api, **options)

    def codex(*arguments, **options):
        return data(*arguments, cwd=web, **options)

    # They plan, and so does their person, in Obsidian.
    tokens = claude("task", "create", "Issue short tokens", "--plan", "Sign them")
    claude("task", "steps", "add", tokens["id"], "Sign", "Verify")
    login = codex("task", "create", "Use them at login", "--blocked-by", tokens["id"])
    typed = write(vault, "Continuum/Tasks/Polish the form.md", "---\nProject: web\nPriority: low\n---\n")
    assert claude("task", "next", "--agent", "claude")["id"] == tokens["id"]
    assert codex("task", "next", "--agent", "codex")["title"] == "Polish the form"

    # They claim, and collide.
    claim = claude("task", "claim", tokens["id"], "claude", "src", web / "src/auth.py")
    assert claim["paths"] == ["api/src", "web/src/auth.py"]
    refusal = continuum("claim", "add", "src", "--purpose", "Polish", "--agent", "codex", cwd=web, status=3).stderr
    assert f'claimed by claude ({claim["id"]}, "Issue short tokens"' in refusal
    continuum("task", "complete", login["id"], "--summary", "Too soon", cwd=web, status=3)
    codex("message", "post", "Tell me when auth.py is free", "--to", "claude", "--agent", "codex")

    # One hands off; meanwhile there is a commit, and a task is ticked and renamed by hand.
    claude("checklist", "add", "Verify expiry")
    claude("handoff", "--task", "Issue short tokens", "--next-step", "Verify the signature", "--agent", "claude")
    git(api, "commit", "--allow-empty", "-m", "Add the signer")
    file = vault / tokens["path"]
    file.write_text(file.read_text().replace("[ ] Sign", "[x] Sign"))
    file.rename(file.with_name("Tokens.md"))

    # A fresh session resumes from the briefing alone.
    text = claude("summary", "--mode", "compact", "--agent", "claude")["text"]
    expected = [
        "Next step: Verify the signature",
        "Add the signer",
        "1. [ ] Verify expiry",
        f"{tokens['id']} Tokens",
        claim["id"],
        "auth.py is free",
    ]
    assert [text.index(part) for part in expected] == sorted(text.index(part) for part in expected)
    assert [step["state"] for step in claude("task", "steps", "complete", "Tokens", "verify")["steps"]] == [
        "done",
        "done",
    ]
    assert claim["id"] in codex("summary", "--agent", "codex")["text"].partition("Claimed by others")[2]
    claude("task", "complete", tokens["id"], "--summary", "Signed and verified")

    # That frees the other, whose first task was closed by hand.
    typed.write_text(typed.read_text().replace("in_progress", "Done"))
    assert codex("task", "next", "--agent", "codex")["id"] == login["id"]
    codex("task", "claim", login["id"], "codex", "src")
    assert [task["status"] for task in codex("task", "list")] == ["in_progress", "completed", "completed"]


def test_of_sixteen_racing_for_one_path_or_one_task_exactly_one_wins_every_round(memory):
    code = """
import io, json, os, sys
from vaultkeeper.cli.console import Console
from vaultkeeper.cli.main import run
for line in sys.stdin:
    run(["--json", *line.split(), "--agent", sys.argv[1]], Console(sys.stdout, io.StringIO(), os.environ))
    sys.stdout.flush()
"""
    racers = [python(code, f"agent{number}", stdin=subprocess.PIPE, stdout=subprocess.PIPE) for number in range(16)]

    def race(line):
        for racer in racers:
            print(line, file=racer.stdin, flush=True)
        return [json.loads(racer.stdout.readline()) for racer in racers]

    try:
        for number in range(5):
            answers = race(f"claim add file{number} --purpose Race")
            (winner,) = [answer["data"] for answer in answers if answer["ok"]]
            assert sum(winner["id"] in answer["error"]["message"] for answer in answers if not answer["ok"]) == 15
            task = memory.tasks.create(f"Task {number}")
            assert [answer["data"]["id"] for answer in race("task next") if answer["data"]] == [task.id]
    finally:
        for racer in racers:
            racer.communicate()


def test_a_step_ticked_while_another_process_sets_the_priority_and_both_land(memory):
    task = memory.tasks.create("Shared")
    memory.tasks.add_steps(task.id, *(f"Step {number}" for number in range(8)))
    start = "import sys; from vaultkeeper import Continuum; tasks = Continuum.open().tasks\nfor n in range(8): "
    writers = [
        python(start + call, task.id)
        for call in ("tasks.complete_step(sys.argv[1], n + 1)", "tasks.update(sys.argv[1], priority=n % 4)")
    ]
    assert [writer.wait() for writer in writers] == [0, 0]
    after = memory.tasks.get(task.id)
    assert (after.priority, {step.state for step in after.steps}) == (3, {"done"})
