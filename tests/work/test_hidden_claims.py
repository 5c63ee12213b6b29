"""A hidden claim goes on holding its paths, and gives nothing else away."""

import shutil
import time

import pytest

from tests.audience.test_table import HIDDEN_FROM_ALL
from tests.disks.test_placeholders import leave_stub
from tests.support import continuum, git, write
from vaultkeeper.environments.agent_session import Session
from vaultkeeper.errors import Claimed
from vaultkeeper.hooks.claim_guard import objection

HELD = "billing/src/a.py is held by a hidden claim."
BOTH = ["hook", "command"]
hide = HIDDEN_FROM_ALL["private"]


@pytest.fixture
def task(memory):
    return memory.tasks.create("Secret job")


@pytest.fixture
def claim(memory, task):
    return memory.tasks.claim(task.id, ["src", "merger"], agent="codex")


@pytest.fixture
def refusers(memory, home, project):
    """Return a function that says which of the hook and the command refuse src/a.py to an agent."""

    def ask(agent="claude"):
        found = []
        if HELD in objection(Session(str(home), agent, "one"), str(project), [str(project / "src/a.py")]):
            found.append("hook")
        try:
            memory.claims.check(["src/a.py"], agent=agent)
        except Claimed:
            found.append("command")
        return found

    return ask


def change(file, old, new):
    file.write_text(file.read_text().replace(old, new))


@pytest.mark.parametrize(
    ("hidden", "way"),
    [
        ("task", "private"),
        ("task", "in .continuumignore"),
        ("task", "moved to an excluded folder"),
        ("claim", "private"),
        ("claim", "private, in UTF-16"),
        ("claim", "excluded in Obsidian"),
    ],
)
def test_it_keeps_out_all_but_its_holder(task, claim, vault, home, refusers, hidden, way):
    HIDDEN_FROM_ALL[way]({"task": task, "claim": claim}[hidden].file, vault=vault, home=home)
    assert refusers() == BOTH
    assert refusers("codex") == []
    shutil.rmtree(home / "cache")
    assert refusers() == BOTH


def test_a_refusal_names_only_the_path_that_was_given(memory, task, claim):
    other = memory.tasks.create("Other")
    hide(task.file)
    commands = [
        "claim add src/a.py --purpose x --agent claude --takeover --reason why",
        f"task claim {other.id} claude src/a.py",
        "claim check src/a.py --agent claude",
    ]
    (said,) = {continuum(*command.split(), status=3).stderr for command in commands}
    assert HELD in said
    assert "status: released" in said
    assert [word for word in ("Secret", "codex", "merger", claim.id, task.id) if word in said] == []


def test_it_stops_a_commit_from_another_workspace(memory, task, claim, project):
    git(project, "init")
    git(project, "add", write(project, "src/a.py", "one\n"))
    hide(task.file)
    continuum("claim", "check", "--staged")
    change(claim.file, claim.workspace, "Z-aaaaaaaa")
    assert HELD in continuum("claim", "check", "--staged", status=3).stderr


def test_only_a_person_is_told_where_it_is(memory, task, claim, monkeypatch):
    hide(task.file)
    assert claim.file.name in continuum("status").stdout
    assert claim.file.name in continuum("doctor").stdout
    monkeypatch.setenv("CONTINUUM_AGENT", "claude")
    assert claim.id not in continuum("status").stdout


ENDINGS = {
    "released": lambda task, claim, vault: change(claim.file, "status: active", "status: released"),
    "expired": lambda task, claim, vault: change(claim.file, "status:", "expires: 2020-01-01\nstatus:"),
    "task closed": lambda task, claim, vault: change(task.file, "in_progress", "done"),
    "task deleted": lambda task, claim, vault: task.file.unlink(),
    "task in the bin": lambda task, claim, vault: task.file.rename(write(vault, f".trash/{task.file.name}", "")),
}


@pytest.mark.parametrize("hidden", ["task", "claim"])
@pytest.mark.parametrize("ending", ENDINGS)
def test_it_ends_as_any_claim_does(task, claim, vault, home, refusers, hidden, ending):
    hide({"task": task, "claim": claim}[hidden].file)
    refusers()
    ENDINGS[ending](task, claim, vault)
    assert refusers() == []
    shutil.rmtree(home / "cache")
    assert refusers() == []


@pytest.mark.parametrize("hidden", ["task", "claim"])
def test_it_follows_its_project_to_another_name(memory, task, claim, hidden):
    hide({"task": task, "claim": claim}[hidden].file)
    bound = continuum("env", "bind", "--env", memory.env.resolve().environment.name, "--as", "invoices")
    assert claim.id not in bound.stdout + bound.stderr
    with pytest.raises(Claimed, match=r"invoices/src/a\.py is held by a hidden claim"):
        memory.claims.check(["src/a.py"], agent="claude")


def break_header(file):
    change(file, "\npaths:", "\npaths: [")


MISHAPS = {
    "broken header": break_header,
    "evicted": leave_stub,
    "wiped": lambda file: file.write_bytes(bytes(300)),
}


@pytest.mark.parametrize(
    ("hidden", "way", "mishap"),
    [
        ("task", "private", "broken header"),
        ("task", "private", "wiped"),
        ("claim", "private", "broken header"),
        ("claim", "private", "evicted"),
        ("claim", "in .continuumignore", "evicted"),
    ],
)
def test_it_goes_on_holding_while_it_cannot_be_read(memory, task, claim, vault, home, refusers, hidden, way, mishap):
    HIDDEN_FROM_ALL[way]({"task": task, "claim": claim}[hidden].file, vault=vault, home=home)
    refusers()
    MISHAPS[mishap](claim.file)
    assert refusers() == BOTH
    assert refusers("codex") == []
    with pytest.raises(Claimed, match=r"^billing is held by a hidden claim\.$"):
        memory.claims.add(["."], "All of it", agent="claude", takeover="It is urgent")
    assert memory.claims.add(["lib"], "Elsewhere", agent="claude").active


def test_one_that_is_hidden_and_broken_at_once_holds_and_is_not_in_the_table_in_the_clear(claim, home, refusers):
    change(claim.file, "\npaths:", "\nprivate: true\npaths: [")
    assert refusers() == BOTH
    table = (home / "cache" / "claims" / "table").read_bytes()
    assert [word for word in ("merger", "codex", claim.workspace) if word.encode() in table] == []


@pytest.mark.parametrize(("hidden", "mishap"), [("task", "offline"), ("claim", "exclusions"), ("claim", "settings")])
def test_it_holds_and_is_not_named_while_its_vault_cannot_be_read(
    memory, task, claim, vault, home, project, hidden, mishap
):
    def denial(agent):
        return objection(Session(str(home), agent, "one"), str(project), [str(project / "src/a.py")])

    hide({"task": task, "claim": claim}[hidden].file)
    memory.claims.list()  # which leaves the table as it was
    mishaps = {
        "offline": lambda: vault.rename(vault.with_name("Unmounted")),
        "exclusions": lambda: write(vault, ".obsidian/app.json", "{"),
        "settings": lambda: write(home, "config.toml", "{"),
    }
    mishaps[mishap]()
    assert "is held by a hidden claim" in denial("claude")
    assert "cannot check that claim now" in denial("claude")
    assert claim.id not in denial("claude")
    assert denial("codex") == ""


@pytest.mark.parametrize("ending", ["mended to released", "deleted", "expired"])
def test_a_broken_one_ends(memory, refusers, monkeypatch, ending):
    file = memory.claims.add(["src"], "Secret job", agent="codex", ttl="1h").file
    hide(file)
    released = file.read_text().replace("status: active", "status: released")
    break_header(file)
    assert refusers() == BOTH
    later = time.time() + 3700
    endings = {
        "mended to released": lambda: file.write_text(released),
        "deleted": file.unlink,
        "expired": lambda: monkeypatch.setattr(time, "time", lambda: later),
    }
    endings[ending]()
    assert refusers() == []


def test_a_broken_one_stops_a_commit_from_another_workspace_and_is_named_to_a_person(
    memory, claim, vault, home, project, refusers
):
    git(project, "init")
    git(project, "add", write(project, "src/a.py", "one\n"))
    change(claim.file, claim.workspace, "Z-aaaaaaaa")
    HIDDEN_FROM_ALL["in .continuumignore"](claim.file, vault=vault, home=home)
    refusers()
    break_header(claim.file)
    with pytest.raises(Claimed, match="hidden claim"):
        memory.claims.check_staged()
    assert f"{claim.file.name}: it is a hidden claim that cannot be read" in continuum("status").stdout
