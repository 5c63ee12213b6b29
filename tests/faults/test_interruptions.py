"""A kill, or a disk that fills, at each write, fsync, rename, SQLite commit and git command."""

import json
import os
import re
import shutil
import threading
import time
from contextlib import suppress
from importlib import import_module

import httpx
import pytest

from tests.faults.checks import assert_index_equals_a_rebuild, contents, files, temporaries
from tests.faults.interrupting import ACKNOWLEDGED, fill_disk, kill
from tests.faults.recovery import Start
from tests.hooks.test_capturing import Talk, notes, spoken
from tests.support import git, write
from tests.sync.team import Team
from tests.sync.test_namesakes import Person
from tests.web.test_mcp import session
from vaultkeeper import Continuum, ContinuumError
from vaultkeeper.errors import NeedsConfirmation, NoteChanged
from vaultkeeper.hosts.detection import load_settings
from vaultkeeper.index.reconcile import Cache
from vaultkeeper.web import serving
from vaultkeeper.web.answers import Served
from vaultkeeper.web.guard import token_of
from vaultkeeper.work.step_edits import StepEdit

pytestmark = pytest.mark.faults
either_fault = pytest.mark.parametrize("fault", [kill, fill_disk])


def remember(memory, vault):
    memory.remember("The otter sleeps at noon")
    return lambda: memory.remember("The otter eats twelve fish a day")


def correct(memory, vault):
    old = memory.remember("The otter sleeps at noon")
    new = "The otter sleeps at night"
    return lambda: "superseded" in old.file.read_text() or memory.remember(new, supersedes=old.id)


def edit_task(memory, vault):
    task = memory.tasks.create("Feed the otter")
    return lambda: memory.tasks.update(task.id, priority=0, description="Twelve fish")


def claim(memory, vault):
    task = memory.tasks.create("Feed the otter")
    return lambda: memory.tasks.claim(task.id, ["src/pond"], agent="codex")


def sweep(memory, vault):
    write(vault, "Continuum/Projects/billing/Checklist.md", "- [x] walrus\n- [-] falcon\n- [ ] otter\n")
    return memory.checklist.sweep


def consolidate(memory, vault):
    memory.memory.append("user", "The otter is ill")
    memory.memory.append("agent", "The vet comes on Monday")
    return memory.memory.consolidate


def import_notes(memory, vault):
    file = write(vault.parent, "old/MEMORY.md", "# Otter\nIt eats twelve fish.\n")
    write(vault.parent, "old/heron.md", "The heron steals from the otter.\n")
    write(vault, "Pond.md", "otter")
    return lambda: memory.imports.markdown(file.parent)


def import_history(memory, vault):
    row = {
        "type": "user",
        "sessionId": "s",
        "cwd": str(vault.with_name("billing")),
        "timestamp": "2026-03-09T10:00:00Z",
    }
    row["message"] = {"role": "user", "content": "Why is the otter slow?"}
    write(vault.parent, "user/.claude/projects/billing/s.jsonl", json.dumps(row) + "\n")
    return lambda: memory.imports.history("claude")


def index(memory, vault):
    write(vault, "Pond.md", "The otter lives here")
    return memory.reindex


def unless(text, file, action):
    """Return an action for one that would be done twice if it were repeated: a user would look first."""
    return lambda: (file.exists() and text in file.read_text()) or action()


def create_note(memory, vault):
    write(vault, "Forms/Animal.md", "# {{title}}\n")
    return unless(
        "swims", vault / "Zoo/Otter.md", lambda: memory.notes.create("Zoo/Otter", "It swims", template="Animal")
    )


def undo_creating(memory, vault):
    write(vault, "Pond.md", "otter")
    note = memory.notes.create("Heron", "It steals from the otter")
    return lambda: note.file.exists() and memory.restore("Heron")


def append_to_note(memory, vault):
    file = write(vault, "Pond.md", "# Otter\nIt eats.\n\n# Heron\nIt waits.\n")
    return unless("swims", file, lambda: memory.notes.append("Pond#Otter", "It swims."))


def undo_appending(memory, vault):
    file = write(vault, "Pond.md", "The otter eats.\n")
    memory.notes.append("Pond", "It swims.")

    def undo():
        try:
            memory.restore("Pond")
        except NoteChanged:  # it says that the last attempt was cut short, and to name the version
            memory.restore("Pond", 1)

    return lambda: "swims" in file.read_text() and undo()


def replace_in_note(memory, vault):
    file = write(vault, "Pond.md", "The otter eats.\n")
    return unless("swims", file, lambda: memory.notes.replace("Pond", "eats", "swims"))


def tick_in_note(memory, vault):
    write(vault, "Pond.md", "- [ ] Feed the otter\n")
    return lambda: memory.notes.tick("Pond", "Feed")


def make_private(memory, vault):
    write(vault, "Pond.md", "The otter, and see [[Vet]].\n")
    file = write(vault, "Vet.md", "The otter is ill.\n")
    return unless("private", file, lambda: memory.notes.set("Vet", {"private": True}))


def start_daily_note(memory, vault):
    write(vault, ".obsidian/daily-notes.json", '{"folder": "Days", "format": "[Today]", "template": "Day"}')
    write(vault, "Day.md", "## Log\n\n## Plans\n")
    return unless("otter", vault / "Days/Today.md", lambda: memory.notes.daily("Fed the otter", heading="Log"))


def correct_by_key(memory, vault):
    memory.remember("The otter eats twelve fish", key="diet")
    return lambda: memory.remember("The otter eats nine fish", key="diet", cues=["food"])


def correct_one_fact(memory, vault):
    old = write(vault, "Continuum/Knowledge/Pond.md", "- The otter sleeps at noon\n- The heron waits by the reeds\n")
    os.utime(old, (time.time() - 60,) * 2)
    return lambda: "noon" in old.read_text() and memory.remember("The otter sleeps at night", supersedes="Pond")


def supersede(memory, vault):
    old, new = memory.remember("The otter sleeps at noon"), memory.remember("The otter naps after dark")
    return unless("superseded", old.file, lambda: memory.memory.supersede(old.id, by=new.id))


def edit_steps(memory, vault):
    task = memory.tasks.create("Feed the otter", steps=["Buy fish", "Thaw it", "Wave"])
    edits = [StepEdit("Buy fish", state="done"), StepEdit("Thaw it", text="Warm it"), StepEdit("Wave", remove=True)]
    return unless("Serve", task.file, lambda: memory.tasks.update(task.id, steps=[*edits, "Serve it"]))


def cancel_workflow(memory, vault):
    write(vault, "Continuum/Teams/Zoo.md", "- code: codex (edits)\n")
    workflow = memory.teams.run("zoo", "Feed the otter", allow=["src"])
    return lambda: memory.workflows.cancel(workflow.id)


def add_source(memory, vault):
    write(vault, "Pond.md", "otter")
    folder = write(vault.parent, "Papers/Otter.md", "The otter is a weasel").parent
    return lambda: memory.sources.add(folder)


COMMANDS = [
    *(remember, correct, edit_task, claim, sweep, consolidate, import_notes, import_history, index),
    *(create_note, undo_creating, append_to_note, undo_appending, replace_in_note, tick_in_note, make_private),
    *(start_daily_note, correct_by_key, correct_one_fact, supersede, edit_steps, cancel_workflow, add_source),
]


@pytest.fixture
def memory(memory, vault):
    """Without the templates and views, which every restart would have to copy and index."""
    for folder in ("Templates", "Views"):
        shutil.rmtree(vault / "Continuum" / folder)
    return memory


@pytest.fixture
def start(memory, vault, home):
    """A function that saves the vault, this machine's state and any further folders as they are now."""
    return lambda *more: Start(memory, home / "cache", [vault, home / "state", *more])


def survives(memory, vault, action, fault, start):
    """Doing an interrupted action again must give what one clean run gives."""
    before = contents(vault)
    action()
    after, found = contents(vault), len(memory.recall("otter"))
    for outcome, where in start.interruptions(action, fault):
        left = contents(vault)
        assert outcome != ACKNOWLEDGED or left == after, where
        for path, text in set(left) - {*before, *after}:
            # Only the sweep has stages: it gives the checklist an id, and makes an archive before it adds to it.
            assert "/Projects/" in path, (where, path, text)
            assert text == "" or text.endswith("- [ ] otter\n"), (where, path)
        memory.recall("otter")
        action()
        assert (contents(vault), len(memory.recall("otter"))) == (after, found), where
        memory.remember("The otter is back")
        assert not temporaries(vault), where
        assert_index_equals_a_rebuild(memory, "otter")


@either_fault
@pytest.mark.parametrize("prepare", COMMANDS)
def test_an_interrupted_command_leaves_whole_notes_and_can_be_repeated(memory, vault, start, prepare, fault):
    survives(memory, vault, prepare(memory, vault), fault, start())


@pytest.mark.timeout(900)
@either_fault
def test_an_interrupted_sync_is_finished_by_the_next(tmp_path, fault):
    team = Team(tmp_path)
    ada, bob = team.add("ada"), team.add("bob")
    ada.write("a.md", "otter\n\ntwo\n\nthree\n")
    team.settle()
    ada.write("a.md", "OTTER\n\ntwo\n\nthree\n")
    ada.write("b.md", "heron\n")
    ada.sync()
    bob.write("a.md", "otter\n\ntwo\n\nTHREE\n")
    home = bob.project.with_name("home")
    start = Start(bob.memory, home / "cache", [team.remote, home / "environments", home / "state"])
    survives(bob.memory, bob.folder, bob.sync, fault, start)
    assert bob.read("a.md") == "OTTER\n\ntwo\n\nTHREE\n"


@pytest.mark.timeout(900)
@either_fault
def test_an_interrupted_move_of_a_synced_environment_loses_nothing_and_brings_nothing_back(tmp_path, vault, fault):
    team = Team(tmp_path)
    ada, bob = team.add("ada"), team.add("bob")
    for name in ("Kept", "Gone"):
        ada.write(f"{name}.md", f"{name} otter\n")
    team.settle()
    (bob.folder / "Gone.md").unlink()
    bob.sync()
    ada.write("New.md", "New otter\n")
    ada.write(".continuumignore", "Mine.md\n")
    ada.write("Mine.md", "My otter\n")
    home = ada.project.with_name("home")
    start = Start(ada.memory, home / "cache", [team.remote, vault, home / "environments", home / "state"])
    for _, where in start.interruptions(lambda: ada.memory.init(vault=vault), fault):
        ada.memory.init(vault=vault)
        if not (ada.folder / ".git").exists():
            ada.memory.sync.init(str(team.remote))
        assert [each.path for each in ada.sync().sent] == ["New.md"], where
        assert ada.holding("otter") == ["Kept.md", "New.md"], where


@either_fault
def test_an_interrupted_change_of_name_is_finished_when_it_is_repeated(tmp_path, monkeypatch, fault):
    team = Team(tmp_path)
    ada, bob = (Person(tmp_path, monkeypatch, name, name) for name in ("Ada", "Bob"))
    ada.choose_name("alex")
    bob.login = "alex"
    ada.start(team.remote)
    bob.join(team.remote)
    for who, task in ((bob, "Exports"), (bob, "Imports"), (ada, "Retries")):
        who.hand_off(task)
        who.sync()
    with pytest.raises(NeedsConfirmation):
        bob.sync()

    def choose():
        bob.open(None).config.set("user", "bob")

    nothing = Continuum.open(vault=bob.project)  # the environment cannot be read while the question is open
    for _, where in Start(nothing, bob.home / "home/cache", [bob.home / "home"]).interruptions(choose, fault):
        choose()
        assert bob.handoffs() == {"Retries": "alex", "Exports": "bob", "Imports": "bob"}, where


@pytest.fixture
def linked(memory, vault):
    write(vault, "Work/Old.md", "The otter. [a](../A.md) [[Old]]")
    write(vault, "A.md", "[[Old]]")
    write(vault, "B.md", "private:: true\n[b](Work/Old.md)")
    write(vault, "Map.canvas", '{"nodes":[{"file":"Work/Old.md"}]}')
    memory.notes.append("Old", "It swims.")


@either_fault
def test_an_interrupted_move_has_not_begun_or_is_finished_by_the_next_command(
    memory, project, vault, linked, start, fault
):
    def move():
        memory.notes.move("Old", "Past/2026/New")

    before, saved = contents(vault), start()
    move()
    after = contents(vault)
    for _, where in saved.interruptions(move, fault):
        Continuum.open(project).recall("otter")
        assert contents(vault) in (before, after), where
        if contents(vault) == after:
            assert memory.history("New")[-1].file.read_text() == "The otter. [a](../A.md) [[Old]]"
            memory.restore("New")
            assert contents(vault) == before, where


@either_fault
def test_an_interrupted_undo_of_a_move_is_finished_or_can_be_repeated(memory, project, vault, linked, start, fault):
    before = contents(vault)
    memory.notes.move("Old", "Past/2026/New")
    moved = contents(vault)
    for _, where in start().interruptions(lambda: memory.restore("New"), fault):
        Continuum.open(project).recall("otter")
        if contents(vault) == moved:
            memory.restore("New")
        assert contents(vault) == before, where


@either_fault
def test_an_interrupted_purge_of_a_private_note_shows_nothing_and_is_finished_by_the_next(
    memory, project, vault, home, start, fault
):
    said = "The walrus keeps its tusks under the pier"
    Talk(project, home.parent, "claude", "s1").hook("prompt", prompt=f"{said}\nHow is the otter?")
    note = memory.remember(said, cues=["narwhal"])
    memory.set_properties(note.id, {"private": True})

    def purge():
        memory.forget(note.id, purge=True)

    for outcome, where in start().interruptions(purge, fault):
        assert not memory.recall("walrus narwhal", retired=True), where
        if outcome != ACKNOWLEDGED:
            purge()
        for file in [*files(vault), *files(home / "state"), *files(home / "cache")]:
            holds_it = bool(re.search(b"walrus|narwhal", file.name.encode() + file.read_bytes()))
            assert not holds_it, (where, file)
        assert {hit.source for hit in memory.recall("otter")} == {"history"}, where


def on_record(home):
    """Return the conversations' notes that a purge would find."""
    records = {file.parent: json.loads(file.read_bytes()) for file in home.glob("state/imported/*/*/.inventory.json")}
    return {folder / path for folder, rows in records.items() for row in rows for path in row["marks"]}


@either_fault
@pytest.mark.parametrize("earlier", [[], ["Is the otter ill?"]], ids=["first turn", "later turn"])
def test_what_an_interrupted_hook_did_not_keep_is_kept_once_by_the_next(memory, project, home, start, earlier, fault):
    talk = Talk(project, home.parent, "claude", "s1")
    for prompt in earlier:
        talk.turn(prompt)
    prompts = [*earlier, "We decided to feed the otter at noon.", "And the heron?"]

    def hook():
        with suppress(OSError):  # as the command does, which always exits 0
            talk.hook("prompt", prompt=prompts[-2])

    for _, where in start(talk.file.parent).interruptions(hook, fault):
        assert set(notes(home)) <= on_record(home), where
        talk.log("user", prompts[-2])
        talk.log("assistant", "Done.")
        talk.turn(prompts[-1])
        assert spoken(home) == [turn for each in prompts for turn in (("user", each), ("assistant", "Done."))], where
        assert len(memory.recall("noon", source="history")) == 1, where


@pytest.fixture
def settings_of_hosts(project):
    """The user's own settings, laid out as no program would write them."""
    write(project, ".codex/config.toml", "model  =  'otter'")
    write(project, ".codex/hooks.json", '{"hooks": {},\n "note": "mine"}')
    write(project, "AGENTS.md", "Be brief.")
    git(project, "init", "--template=")
    write(project, ".git/hooks/pre-commit", "#!/bin/sh\nmake lint\n").chmod(0o755)


def project_files(project):
    return {file: file.read_bytes() for file in [*files(project), *project.glob(".git/hooks/*")]}


@either_fault
@pytest.mark.parametrize("host", ["codex", "git"])
def test_an_interrupted_connect_can_be_repeated_and_then_undone(memory, project, settings_of_hosts, start, host, fault):
    before, saved = project_files(project), start(project)
    memory.connect(host)
    after = project_files(project)
    for _, where in saved.interruptions(lambda: memory.connect(host), fault):
        memory.connect(host)
        assert project_files(project) == after, where
        memory.hosts.disconnect_all()
        assert project_files(project) == before, where


@either_fault
def test_an_interrupted_uninstall_is_finished_by_the_next(memory, project, settings_of_hosts, start, fault):
    def uninstall():
        if left := memory.hosts.disconnect_all().left:
            raise ContinuumError(left[0])

    before = project_files(project)
    for host in ("codex", "git"):
        memory.connect(host)
    for outcome, where in start(project).interruptions(uninstall, fault):
        if outcome != ACKNOWLEDGED:
            uninstall()
        assert project_files(project) == before, where


@either_fault
def test_mcp_over_http_acknowledges_only_what_is_written(memory, project, vault, start, fault):
    from mcp_server.http import Endpoint

    import_module("vaultkeeper.web.app")  # once, rather than in each copy of this process

    settings = load_settings(os.environ)
    headers = {"Authorization": f"Bearer {token_of(settings)}"}
    cache = Cache(settings)
    endpoint = Endpoint(cache)

    def create():
        listener = serving.listen(0)
        served = Served(lambda: settings, project, cache, lambda _: endpoint)
        threading.Thread(target=serving.serve, args=(served, listener), daemon=True).start()
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        with httpx.Client(base_url=url, headers=headers, trust_env=False, verify=False, timeout=60) as client:
            said = session(client).call("note", action="create", note="Continuum/Pond", text="The otter swims.")
        if not said.startswith("Written"):
            assert "Free some space" in said
            raise ContinuumError(said)

    file = vault / "Continuum/Pond.md"
    for outcome, where in start().interruptions(create, fault):
        assert file.exists() or outcome != ACKNOWLEDGED, where
        assert [hit.snippet for hit in memory.recall("otter")] == ["The otter swims."] * file.exists(), where
