"""The hook before an edit goes by a table of claims: when that is enough, and that it never outlives the truth."""

import json
import os
import shutil
import subprocess
import time

import pytest

from tests.cli.test_start_up import FOR_ANY_COMMAND, loaded_by
from tests.hooks.test_short_of_time import EDIT, HURRIED
from tests.platforms import needs_symbolic_links
from tests.support import continuum, eventually, python, write
from vaultkeeper.environments.agent_session import Session
from vaultkeeper.hooks import claim_fences
from vaultkeeper.hooks.claim_guard import objection
from vaultkeeper.hooks.claim_verdicts import Editor, Undecided, holdings
from vaultkeeper.index import update
from vaultkeeper.store.claim_hints import may_be_unended_claim, plain_paths
from vaultkeeper.store.claim_table import current_table, take_survey
from vaultkeeper.system import survey
from vaultkeeper.system.sessions import name_of
from vaultkeeper.vault.header import read_header
from vaultkeeper.work import claim_views

UNDECIDED = "undecided"
RELEASED = "---\nstatus: released\nagent: codex\npaths: [src]\n---\n"


@pytest.fixture
def claim(memory):
    return memory.claims.add(["src"], "Split the store", agent="codex")


@pytest.fixture
def desk(claim):
    return claim.file.parent.parent


@pytest.fixture
def session(home):
    return Session(str(home), "claude", "one")


@pytest.fixture
def by_table(session, project):
    """Return a function that says what the table alone makes of an edit."""

    def judge(path="src/a.py", session=session):
        table = current_table(session.home)
        if table is None:
            return UNDECIDED
        try:
            return " ".join(holdings(table, Editor(session, str(project)), [str(project / path)]))
        except Undecided:
            return UNDECIDED

    return judge


@pytest.fixture
def denial(session, project):
    return lambda path="src/a.py": objection(session, str(project), [str(project / path)])


def change(file, old, new):
    text = file.read_text()
    assert old in text
    file.write_text(text.replace(old, new))


def hide(file):
    change(file, "\ntype:", "\nprivate: true\ntype:")


def test_a_sessions_first_edit_after_a_claim_and_a_memory_loads_next_to_nothing(memory, claim, project):
    memory.remember("Staging listens on 6543")
    event = {"session_id": "new", "cwd": str(project), "tool_name": "Edit", "tool_input": {"file_path": "src/a.py"}}
    assert loaded_by("hook", "pre-tool", input=json.dumps(event)) & FOR_ANY_COMMAND == set()


def test_each_command_that_changes_a_claim_leaves_the_table_current(memory, claim, by_table):
    assert claim.id in by_table()
    memory.claims.release(claim.id, "Done", agent="codex")
    assert by_table() == ""
    task = memory.tasks.create("Cap the retries")
    memory.tasks.claim(task.id, ["src"], agent="codex")
    assert "Cap the retries" in by_table()
    memory.tasks.complete(task.id)
    assert by_table() == ""
    memory.claims.finish(memory.claims.add(["src"], "Again", agent="codex").id, agent="codex")
    assert by_table() == ""


def test_writes_that_do_not_name_a_claim_leave_its_denial_to_the_table(memory, claim, desk, by_table):
    memory.tasks.create("Cap the retries")
    write(desk, "Claims/Old.md", RELEASED)
    assert claim.id in by_table()


def test_a_claim_that_arrives_as_a_file_puts_only_its_own_paths_in_doubt(claim, desk, by_table, denial):
    write(desk, "Claims/Theirs.md", "---\nagent: gemini\npaths:\n  - lib\n---\n")
    assert by_table("free.py") == ""
    assert claim.id in by_table()
    assert "gemini" in denial("lib/a.py")


def test_a_claim_that_is_widened_or_reactivated_in_place_holds_at_once(memory, claim, project, denial):
    memory.claims.release(claim.id, "Done", agent="codex")
    change(claim.file, "status: released", "status: active")
    assert claim.id in denial()
    change(claim.file, "/src", "/lib")
    assert claim.id in denial("lib/a.py")
    assert denial() == ""


@pytest.mark.parametrize("folder", ["Claims", "claims/Old"])
def test_a_memory_that_is_made_a_claim_holds_once_it_is_moved_among_the_claims(memory, claim, desk, denial, folder):
    file = write(desk, "Knowledge/Odd (K-aaaaaaaa).md", "---\ntype: claim\nagent: gemini\npaths: [lib]\n---\n")
    assert denial("lib/a.py") == ""
    assert [each.id for each in memory.claims.list()] == [claim.id]
    (desk / folder).mkdir(parents=True, exist_ok=True)
    file = file.rename(desk / folder / file.name)
    assert "gemini" in denial("lib/a.py")
    change(file, "[lib]", "[docs]")
    assert "gemini" in denial("docs/a.md")


@pytest.mark.parametrize("command", ["status", "doctor"])
def test_a_memory_that_says_it_is_a_claim_is_reported(desk, command):
    write(desk, "Knowledge/Odd (K-aaaaaaaa).md", "---\ntype: claim\nagent: gemini\npaths: [lib]\n---\n")
    assert "move it to Claims/" in continuum(command).stdout


def test_a_claim_that_is_named_as_a_message_is_still_as_hidden_as_its_task(memory, desk):
    task = memory.tasks.create("Plan the merger")
    write(desk, "Messages/Odd (M-aaaaaaaa).md", f'---\ntype: claim\ntask: "[[{task.file.stem}]]"\n---\nThe walrus\n')
    hide(task.file)
    assert list(memory.recall("walrus")) == []


def test_a_claim_ends_at_once_with_a_task_that_is_named_as_a_memory(memory, desk, denial):
    file = write(desk, "Knowledge/Odd (K-aaaaaaaa).md", "---\ntype: task\nstatus: open\n---\n")
    memory.tasks.claim("Odd", ["lib"], agent="codex")
    assert "codex" in denial("lib/a.py")
    change(file, "in_progress", "completed")
    assert denial("lib/a.py") == ""


def test_a_memory_or_a_handoff_that_speaks_of_claims_leaves_the_table_current(memory, claim, by_table):
    memory.remember("An insurance claim takes a week")
    memory.claims.handoff(claim.id, next_step="Test it", agent="codex")
    assert by_table("free.py") == ""


def test_a_claim_is_not_quoted_once_it_or_its_task_is_hidden(memory, claim, denial):
    task = memory.tasks.create("Cap the retries")
    memory.tasks.claim(task.id, ["lib"], agent="codex")
    hide(claim.file)
    hide(task.file)
    assert denial("lib/a.py") == denial().replace("src", "lib")
    assert "billing/src/a.py is held by a hidden claim" in denial()


def test_a_link_in_a_purpose_is_masked_once_the_memory_that_it_names_is_hidden(memory, claim, denial):
    fact = memory.remember("The merger is with Acme")
    memory.claims.add(["lib"], f"Prepare for [[{fact.file.stem}]]", agent="codex")
    assert "Acme" in denial("lib/a.py")
    hide(fact.file)
    assert "Acme" not in denial("lib/a.py")


def test_a_hidden_claim_slows_no_other_edit_and_its_paths_are_not_stored(memory, claim, home, by_table, denial):
    task = memory.tasks.create("Cap the retries")
    memory.tasks.claim(task.id, ["merger"], agent="codex")
    hide(task.file)
    memory.claims.list()  # the ledger takes note, and while that changes no table is left
    time.sleep(2 * survey.FILE_CLOCK_LAG)
    assert "hidden claim" in denial("merger/a.py")
    assert by_table("free.py") == ""
    assert b"merger" not in (home / "cache" / "claims" / "table").read_bytes()


@needs_symbolic_links
def test_a_claimed_path_that_becomes_a_link_holds_what_it_leads_to(claim, project, by_table):
    (project / "lib").mkdir()
    (project / "src").symlink_to("lib", target_is_directory=True)
    assert claim.id in by_table("lib/a.py")


def test_a_damaged_table_is_not_believed(claim, home, denial):
    table = home / "cache" / "claims" / "table"
    table.write_bytes(table.read_bytes().replace(b"/src", b"/lib"))
    assert claim.id in denial()


def test_the_table_judges_each_kind_of_holder_as_the_claims_do(memory, claim, session, project, by_table, monkeypatch):
    ours, running, ended = name_of(os.getpid()), name_of(os.getppid()), "S-1-1234"
    monkeypatch.setattr("vaultkeeper.system.sessions.session_of", lambda host: ours)
    monkeypatch.setattr("vaultkeeper.environments.actor.callers_process", lambda settings: ours)
    here = f"agent: claude\nworkspace: {claim.workspace}"
    holders = [
        "agent: codex",
        "agent: claude",
        "agent: Claude\nuser: bob",
        "agent: claude\nworkspace: Z-aaaaaaaa",
        "agent: claude\nmachine: Y-aaaaaaaa",
        f"{here}\nsubagent: stopped",
        f"{here}\nsession: {ours}",
        f"{here}\nsession: {running}",
        f"{here}\nsession: {ended}",
        f"agent: reviewer\nworkspace: {claim.workspace}\nsession: {ours}",
        f"agent: reviewer\nworkspace: {claim.workspace}\nsession: {running}",
    ]
    for number, holder in enumerate(holders):
        write(claim.file.parent, f"Work (C-{number:08}).md", f"---\n{holder}\npaths: [part{number}]\n---\n")
    paths = [f"part{number}/a.py" for number in range(len(holders))]
    by_claims = [" ".join(claim_fences.decide(session, str(project), [str(project / path)])) for path in paths]
    assert [bool(each) for each in by_claims] == [True, False, True, True, True, False, False, True, False, False, True]
    assert list(map(by_table, paths)) == by_claims


@pytest.mark.parametrize(
    "header",
    [
        'reason: "left\nstatus: released\nat: that"\npaths: [src]',
        "status: active\nstatus: released\npaths: [src]",
        "Status: active\nstatus: released\npaths: [src]",
        "status: released\n  no longer\npaths: [src]",
        'reason: "left\ntype: knowledge\nat: that"\npaths: [src]',
    ],
)
def test_a_claim_that_only_seems_to_be_released_is_not_ruled_out(header):
    text = f"---\n{header}\n---\n"
    assert read_header(text).properties.first("status") != "released"
    assert may_be_unended_claim("Claims/Odd.md", text)


@pytest.mark.parametrize(
    ("lines", "is_plain"),
    [
        ("paths:\n  - app/src\n  - lib/a.py\nagent: codex", True),
        ('task: "[[Cap (T-aaaaaaaa)]]"\npaths: ["app/src", lib]', True),
        ("paths:\n  - src\n    and more", False),
        ("paths: [src]\nPaths: [lib]", False),
        ("paths: [src]\npaths: [lib]", False),
        ("paths: [app/../lib]", False),
        ("paths:\n  - other:app/src", False),
        ("paths:\n  - src, lib", False),
    ],
)
def test_paths_are_read_without_the_parser_only_where_it_would_agree(lines, is_plain):
    text = f"---\n{lines}\n---\n"
    assert plain_paths(text) == (read_header(text).properties.all("paths") if is_plain else None)


def calls_of(monkeypatch, module, name):
    calls, real = [], getattr(module, name)

    def counted(*arguments):
        calls.append(arguments)
        return real(*arguments)

    monkeypatch.setattr(module, name, counted)
    return calls


def test_what_a_survey_keeps_does_not_grow_with_the_memories(desk, monkeypatch):
    monkeypatch.setattr(survey, "_TICK_NS", 0)
    counts = []
    for size in (2, 20):
        for number in range(size):
            write(desk, f"Knowledge/Fact (K-{number:08}).md", "A fact\n")
        counts.append(len(take_survey([str(desk)], []).marks))
    assert counts[0] == counts[1]


def test_commands_do_not_read_released_claims(memory, claim, desk, monkeypatch):
    for number in range(5):
        write(desk, f"Claims/Old {number}.md", RELEASED)
    read = calls_of(monkeypatch, claim_views, "as_claim")
    memory.claims.add(["src/a.py"], "Split the store", agent="codex")
    memory.claims.list()
    memory.claims.check(["lib"])
    assert {record.note.id for _, record, _ in read} == {claim.id}


@pytest.mark.parametrize("index", ["missing", "far behind"])
def test_on_a_cold_store_released_claims_are_not_parsed_and_a_repeated_edit_reads_nothing(
    claim, desk, home, index, denial, by_table, monkeypatch
):
    for number in range(310):
        write(desk, f"Claims/Old {number}.md", RELEASED)
    shutil.rmtree(home / "cache" if index == "missing" else home / "cache" / "claims")
    updates = calls_of(monkeypatch, update, "_index")
    assert claim.id in denial()
    assert {path for _, changed, *_ in updates for path in changed if "/Claims/" in path} == {claim.path}
    assert claim.id in by_table()


def test_an_edit_that_is_denied_because_a_cold_store_takes_too_long_is_allowed_on_a_repeat(claim, home, project):
    def answer():
        given = json.dumps({"session_id": "one", "cwd": str(project), **EDIT})
        arguments = ["vaultkeeper.store.claims._texts", "hook", "pre-tool"]  # reading every note never ends
        with python(HURRIED, *arguments, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
            return process.communicate(given)[0]

    shutil.rmtree(home / "cache")
    assert "Repeat the edit" in answer()
    eventually(lambda: answer() == "")
