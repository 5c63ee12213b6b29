import json
import os
import signal
import subprocess
import sys
from contextlib import closing, suppress
from http.client import HTTPConnection

import pexpect
import psutil
import pytest

from tests.platforms import needs_signals, needs_terminal
from tests.support import COMMAND, RANDOM, continuum, data, eventually, tree, write
from vaultkeeper import Continuum
from vaultkeeper.hosts.named_notes import names_in
from vaultkeeper.orchestration.runs import output_log
from vaultkeeper.orchestration.runs.output_log import OutputLog, hiding
from vaultkeeper.system.processes import is_alive

LINGER = "child = subprocess.Popen(['sleep', '600'], {}); open('pid', 'w').write(str(child.pid))"
HOOK = (
    f"subprocess.run([{COMMAND!r}, 'hook', {{!r}}], input=json.dumps(dict(session_id='s', cwd='.', "
    f"source={{!r}})), text=True)"
)


def has_ended(project):
    pid = int((project / "pid").read_text())
    return not psutil.pid_exists(pid) or not is_alive(psutil.Process(pid))


def test_a_run_gets_the_briefing_passes_its_status_on_and_ends_with_a_handoff(memory, agent, vault, monkeypatch):
    monkeypatch.setenv("PUMP_KEY", "an ordinary phrase")
    memory.handoffs.create("Zoo", "Feed the walrus")
    agent.will(f"print('Marmalade API_TOKEN={RANDOM}', os.environ['PUMP_KEY']); print('Proceed? [y/N]'); sys.exit(7)")
    done = continuum("run", "otter", "--", "--fast", "$(x)", status=7)
    assert "Marmalade" in done.stdout and "never gives: Proceed? [y/N]" in done.stderr
    assert agent.told[0]["prompt"].count("Feed the walrus") == 1 and agent.told[0]["arguments"] == ["--fast", "$(x)"]
    assert continuum("logs", "last").stdout == "Marmalade API_TOKEN=[secret] [secret]\nProceed? [y/N]\n"
    assert memory.handoffs.show(memory.runs.list()[0].handoff).agent == "otter"
    assert not any(content and b"Marmalade" in content for content, _ in tree(vault).values())
    assert {event["kind"] for event in data("status", "--events")} == {"run", "approval", "handoff"}


def test_the_next_agent_is_told_the_handoff_and_what_was_said(memory, agent):
    agent.will(
        f"subprocess.run([{COMMAND!r}, 'handoff', '--task', 'Zoo', '--next-step', 'Count the herons'])",
        "print('Seven.')",
    )
    assert not memory.handoffs.show(memory.runs.resume("otter").handoff).automatic
    for text in ("How many?", "And?", "So?"):
        assert data("chat", "heron", "deep", text)["state"] == "done"
    assert all(text in agent.told[2]["prompt"] for text in ("Count the herons", "user: How many?", "Seven."))
    assert [each.automatic for each in memory.handoffs.list()] == [False, True]
    for arguments, status in ((["run", "walrus"], 1), (["resume", "otter", "huge"], 2)):
        continuum(*arguments, status=status)


def test_a_hook_does_not_give_the_briefing_again_until_the_context_is_cleared(memory, agent):
    memory.handoffs.create("Zoo", "Feed the walrus")
    agent.will(
        f"{HOOK.format('session-start', 'startup')}; print('cleared', flush=True); "
        f"{HOOK.format('session-start', 'clear')}"
    )
    before, after = memory.runs.start("otter").answer.split("cleared")
    assert not before and "Feed the walrus" in after


@needs_signals
@pytest.mark.parametrize("how", ["start_new_session=True", "env={}"])
@pytest.mark.parametrize("end", [None, "SIGINT", "SIGTERM", "SIGKILL"])
def test_no_child_outlives_its_command(memory, agent, project, how, end):
    agent.will(LINGER.format(how) + ("; print('up', flush=True); time.sleep(600)" if end else ""))
    with subprocess.Popen([COMMAND, "run", "otter"], stdout=subprocess.PIPE) as process:
        if end:
            process.stdout.readline()
            process.send_signal(signal.Signals[end])
    if end == "SIGKILL":
        eventually(lambda: has_ended(project))
    assert has_ended(project) and memory.runs.list()[0].state == {None: "done", "SIGKILL": "lost"}.get(end, "failed")


def test_the_log_is_capped_and_no_secret_survives_being_split(tmp_path, monkeypatch):
    monkeypatch.setattr(output_log, "FILE_BYTES", 2000)
    log = OutputLog(tmp_path / "billing", {}, print)
    key = f"-----BEGIN RSA PRIVATE KEY-----\n{RANDOM}\n{RANDOM}\n-----END RSA PRIVATE KEY-----\n"
    for byte in ("filler\n" * 2000 + f"token: \x1b[1m{RANDOM}\x1b[0m\r\n{key}secret:\n  {RANDOM}\ncafé").encode():
        log.take(bytes([byte]), False)
    log.close()
    text = "".join(file.read_text() for file in sorted((tmp_path / "billing").iterdir()))
    assert RANDOM not in text and text.endswith("café\n") and len(text) <= 4000


INTERACTIVE = """
import signal
signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGWINCH])
print("size", *os.get_terminal_size(), "Do you want to proceed?", flush=True)
while os.get_terminal_size() == (100, 30):
    signal.sigwait([signal.SIGWINCH])
print("size", *os.get_terminal_size(), flush=True)
try:
    print("got", input(), flush=True)
    time.sleep(60)
except KeyboardInterrupt:
    sys.exit(9)
"""


@needs_terminal
def test_an_interactive_run_has_a_real_terminal_and_gives_it_back(memory, agent):
    agent.will(INTERACTIVE)
    line = f"a=$(stty -g); '{COMMAND}' run otter --interactive; echo status $?; [ $a = $(stty -g) ] && echo restored"
    with pexpect.spawn("/bin/sh", ["-c", line], dimensions=(30, 100), timeout=60) as terminal:
        terminal.expect("size 100 30")
        terminal.setwinsize(40, 90)
        terminal.expect("size 90 40")
        terminal.send("by hand\r")
        terminal.expect("got by hand")
        terminal.sendintr()
        terminal.expect("status 9.*restored")
    assert "Do you want to proceed?" in memory.runs.list()[0].approvals[0] and "briefing" in agent.told[0]["prompt"]


@needs_terminal
def test_the_shell_under_a_real_terminal(memory, agent, home, monkeypatch):
    monkeypatch.setenv("PROMPT_TOOLKIT_NO_CPR", "1")
    monkeypatch.setenv("TERM", "xterm")
    paste = "first line\n/quit\nlast line"
    with pexpect.spawn(
        COMMAND, ["shell", "--agent", "otter"], dimensions=(30, 120), timeout=60, encoding="utf-8"
    ) as shell:

        def say(keys, answer):
            shell.expect_exact("\x1b[?2004h")  # it is reading
            shell.send(keys)
            shell.expect_exact(answer)

        say("/remember We don't deploy on Fridays\r", "Remembered")
        say("/memory deploy\r", "Knowledge/We don't")
        say("/handoff Zoo | Feed the walrus\r", "H-")
        say("/task lst\r", "Error")
        say(f"See \x1b[200~{paste}\x1b[201~", f"{{{len(paste)} chars}}")
        shell.send("\r")
        shell.expect_exact("Answered.")
        say("/switch heron deep\r", "Answered.")
        say("/terminal\r", "ended with status 0")
        say("/terminals\r", "heron  done")
        say("/color never\r", "color: never")
        say("/workt", "worktree")
        shell.send("\x03")
        say(f"/recall API_TOKEN={RANDOM}\r", "No notes")
        say("/quit\r", pexpect.EOF)
    assert agent.told[0]["prompt"].endswith(f"See {paste}") and "Feed the walrus" in agent.told[1]["prompt"]
    assert [run.agent for run in memory.runs.list()] == ["heron", "heron", "otter"]
    assert "/memory deploy" in (history := (home / "state/shell-history").read_text()) and RANDOM not in history


OUTSIDE = f"""
while True:
    while not os.path.exists("go"):
        time.sleep(0.05)
    os.remove("go")
    {HOOK.format("post-tool", None)}
    print("called", flush=True)
"""


@pytest.fixture
def outside(agent):
    started = []

    def start(folder):
        agent.will(OUTSIDE)
        folder.mkdir(exist_ok=True)
        told = len(agent.told)
        started.append(
            process := subprocess.Popen(
                [sys.executable, agent.script], cwd=folder, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, text=True
            )
        )
        eventually(lambda: len(agent.told) > told)

        def next_hook():
            write(folder, "go", "")
            return "".join(iter(process.stdout.readline, "called\n"))

        return process, next_hook

    yield start
    for process in started:
        process.kill()


def test_an_outside_session_is_briefed_once_through_its_next_hook(memory, project, tmp_path, outside):
    (process, next_hook), (stranger, its_hook) = outside(project), outside(tmp_path / "other")
    assert [each["pid"] for each in data("session", "detect")] == [process.pid]
    session = data("session", "attach", process.pid)
    memory.handoffs.create("Zoo", "Feed the walrus")
    assert its_hook() == "" and "Feed the walrus" in json.dumps(next_hook()) and next_hook() == ""
    assert data("session", "inject", session["id"], "--mode", "compact")["queued"] == "compact" and next_hook()
    continuum("session", "attach", stranger.pid, status=3)
    continuum("session", "attach", stranger.pid, "--allow-other-project")
    assert "Feed the walrus" in its_hook()
    continuum("session", "detach", stranger.pid)
    write(project, "src/api.py", "two\n")
    process.kill()
    process.wait()
    assert [(each.alive, each.changed) for each in memory.sessions.list()] == [(False, ["src/api.py"])]


def test_the_daemon_notices_a_session_and_an_mcp_call_delivers(memory, agent, project):
    memory.handoffs.create("Zoo", "Feed the walrus")
    call = f"""
import anyio, mcp
while not os.path.exists("go"):
    time.sleep(0.05)
async def call():
    server = mcp.StdioServerParameters(command={COMMAND!r}, args=["mcp", "serve"], env=dict(os.environ))
    async with mcp.Client(server) as client:
        for _ in range(2):
            print((await client.call_tool("recall", dict(query="otter"))).content[0].text)
anyio.run(call)
"""
    agent.will(call)
    continuum("up")
    with subprocess.Popen(
        [sys.executable, agent.script], stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, text=True
    ) as process:
        try:
            eventually(lambda: [each.queued for each in memory.sessions.list()] == ["normal"])
        finally:
            continuum("down")
            write(project, "go", "")
        assert process.communicate()[0].count("Feed the walrus") == 1


def test_a_secret_that_starts_like_a_path_is_hidden():
    assert RANDOM not in hiding({"AWS_SECRET_ACCESS_KEY": f"/{RANDOM}"})(f"it is /{RANDOM}")


@needs_terminal
@pytest.mark.parametrize("how", ["SIGSTOP", "SIGTSTP"])
def test_an_agent_that_suspends_itself_gives_the_terminal_back_until_fg(memory, agent, monkeypatch, how):
    monkeypatch.setenv("PS1", "ready> ")
    agent.will(f"os.kill(0, {signal.Signals[how]:d}); print('again', flush=True); print('got', input())")
    with pexpect.spawn("bash", ["--norc", "-i"], timeout=60) as terminal:
        for answer, keys in (("ready> ", f"'{COMMAND}' run otter --interactive"), ("Stopped", "fg"), ("again", "more")):
            terminal.expect(answer)
            terminal.send(f"{keys}\r")
        terminal.expect("got more.*status 0")


def test_piped_input_reaches_the_agent(memory, agent):
    subprocess.run([COMMAND, "run", "otter", "--", "Sum up"], input=b"Seven herons", check=True)
    assert agent.told[0]["prompt"].endswith("Seven herons")


@pytest.mark.parametrize(("name", "hidden"), [("DB_PASS", True), ("GH_PAT", True), ("PATH", False), ("AUTHOR", False)])
def test_a_variables_name_tells_whether_its_value_is_secret(name, hidden):
    assert ("ordinary phrase" not in hiding({name: "an ordinary phrase"})("an ordinary phrase")) == hidden


@needs_terminal
@pytest.mark.parametrize("end", ["SIGTERM", "SIGKILL"])
def test_an_interactive_agent_is_known_as_a_run_and_ends_with_its_command(memory, agent, project, end):
    agent.will("open('pid', 'w').write(str(os.getpid())); print('up', flush=True); time.sleep(600)")
    with pexpect.spawn(COMMAND, ["run", "otter", "--interactive"], timeout=60) as terminal:
        terminal.expect("up")
        assert [each.run for each in memory.sessions.detect()] == [memory.runs.list()[0].id]
        terminal.kill(signal.Signals[end])
        eventually(lambda: has_ended(project))


@needs_signals
def test_ending_the_control_center_ends_its_workflow(memory, agent, project, vault):
    write(vault, "Continuum/Teams/Zoo.md", "- look: heron\n- record: otter")
    workflow = memory.teams.run("zoo", "Look around")
    agent.will("open('pid', 'w').write(str(os.getpid())); open('up', 'w'); time.sleep(600)")
    with subprocess.Popen([COMMAND, "ui", "--port", "0", "--json"], stdout=subprocess.PIPE) as server:
        try:
            address = json.loads(server.stdout.readline())["data"]
            with closing(HTTPConnection("127.0.0.1", address["port"])) as client:
                headers = {"Authorization": f"Bearer {address['token']}", "Content-Type": "application/json"}
                client.request("POST", f"/api/workflows/{workflow.id}/execute", '{"confirm": true}', headers)
                eventually((project / "up").exists)
                server.send_signal(signal.SIGINT)
                server.wait(30)
        finally:
            server.kill()
    eventually(lambda: has_ended(project))
    assert (memory.workflows.show(workflow.id).status, len(agent.told)) == ("stopped", 1)


def test_overlapping_runs_of_one_agent_each_leave_a_handoff(memory, agent, project):
    agent.will("print('up', flush=True)\nwhile not os.path.exists('go'): time.sleep(0.05)")
    with subprocess.Popen([COMMAND, "run", "otter"], stdin=subprocess.DEVNULL, stdout=subprocess.PIPE) as first:
        try:
            first.stdout.readline()
            memory.runs.start("otter")
        finally:
            write(project, "go", "")
    assert len({run.handoff for run in memory.runs.list()} - {None}) == 2


@pytest.mark.parametrize("how", ["private", "purged"])
@pytest.mark.parametrize("is_briefed", [False, True])
def test_what_a_run_said_of_a_note_follows_it_out_of_sight(memory, agent, home, how, is_briefed):
    fact = "Dana's locker code is 4821"
    if is_briefed:
        memory.remember(fact)
    agent.will(f"print({fact!r}); print('The otter is next')")
    memory.runs.chat("otter", f"Is it true that {fact}?")
    note = memory.remember(fact)
    if how == "private":
        memory.set_properties(note.id, {"private": True})
    else:
        memory.forget(note.id, purge=True)
        assert [file for file in home.glob("state/runs/*/*.*") if "code is 4821" in file.read_text()] == []
    log = continuum("logs", "last", env={**os.environ, "CONTINUUM_AGENT": "codex"}).stdout
    agent.will("print('A stoat')")
    memory.runs.chat("otter", "And now?")
    for told in (log, agent.told[-1]["prompt"]):
        assert "code is 4821" not in told
        assert ("The otter is next" in told) is (how == "purged" and not is_briefed)  # else it goes whole
    assert "A stoat" in continuum("logs", "last", env={**os.environ, "CONTINUUM_AGENT": "codex"}).stdout


def test_the_words_of_a_run_that_purges_a_note_are_hidden_until_a_person_erases_them(memory, agent, home):
    note = memory.remember("Dana's locker code is 4821")
    agent.will(f"subprocess.run([{COMMAND!r}, 'forget', {note.id!r}, '--purge']); print('Her locker opened with 4821')")
    memory.runs.chat("otter", "Erase it")
    as_agent = Continuum.open(agent="codex")
    assert "with 4821" not in str([as_agent.runs.list(), as_agent.runs.log("last")])
    memory.forget(note.id, purge=True, erase_answers=True)
    assert [file for file in home.glob("state/runs/*/*.*") if "with 4821" in file.read_text()] == []


def logs_for_an_agent():
    return continuum("logs", "last", env={**os.environ, "CONTINUUM_AGENT": "codex"}).stdout


@pytest.mark.parametrize("how", ["private", "purged"])
def test_a_run_that_ends_while_the_record_is_unusable_still_follows_what_it_printed(memory, agent, home, how):
    record, aside = home / "state/shown.sqlite", home / "state/aside"
    note = memory.remember("Dana is on leave")
    text = note.file.read_text()
    note.file.unlink()  # so that it is in no briefing
    agent.will(
        f"os.rename({str(record)!r}, {str(aside)!r}); os.mkdir({str(record)!r}); print('{note.id}: at a hospital')"
    )
    memory.runs.start("otter")
    record.rmdir()
    aside.rename(record)
    note.file.write_text(text)
    if how == "private":
        memory.set_properties(note.id, {"private": True})
    else:
        memory.forget(note.id, purge=True, erase_answers=True)
    assert "hospital" not in logs_for_an_agent()
    assert ("hospital" in continuum("logs", "last").stdout) is (how == "private")


def test_a_run_with_no_record_is_kept_from_agents_while_any_note_is_hidden(memory, agent, home, vault):
    agent.will("print('At a hospital')")
    memory.runs.start("otter")
    (home / "state/shown.sqlite").unlink()
    assert "hospital" in logs_for_an_agent()
    write(vault, "Dana.md", "private:: true")
    assert "hospital" not in logs_for_an_agent()
    assert memory.imports.trust() == []
    assert "hospital" not in logs_for_an_agent()


def test_a_chain_of_chats_follows_a_note_but_for_one_that_began_while_it_was_hidden(memory, agent, vault):
    note = write(vault, "Dana.md", "Dana is on leave")
    agent.will("print('Dana.md:1 hospital')", "print('A hospital')", "print('The stoat')")
    memory.runs.chat("otter", "Who?")
    second = memory.runs.chat("otter", "Where?")
    note.write_text("private:: true")
    memory.runs.chat("otter", "And now?")
    assert "hospital" not in agent.told[2]["prompt"]
    assert logs_for_an_agent().startswith("The stoat\n")
    assert continuum("logs", second.id, env={**os.environ, "CONTINUUM_AGENT": "codex"}).stdout.startswith("[hidden]\n")


def test_the_handoff_of_a_run_does_not_count_as_its_words(memory, agent):
    run = memory.runs.start("otter")
    briefing = memory.summary().text
    assert run.id in briefing
    assert run.id not in names_in(briefing)


@needs_signals
def test_a_purge_counts_and_erases_a_killed_run_that_nobody_has_read(memory, agent, home):
    note = memory.remember("Dana is on leave")
    text = note.file.read_text()
    note.file.unlink()  # so that it is in no briefing
    agent.will(f"print('{note.id}: at a hospital', flush=True); time.sleep(30)")
    with subprocess.Popen([COMMAND, "run", "otter"], stdout=subprocess.PIPE) as run:
        run.stdout.readline()
        children = psutil.Process(run.pid).children(recursive=True)
        run.kill()
        for child in children:
            with suppress(psutil.NoSuchProcess):
                child.kill()
    note.file.write_text(text)
    assert "in 1 run" in continuum("forget", note.id, "--purge", "--erase-answers").stderr
    assert [file for file in home.glob("state/runs/*/*.*") if "hospital" in file.read_text()] == []


def test_an_agent_that_reads_a_runs_words_is_told_the_run_on_standard_output(memory, agent):
    agent.will("print('At a hospital')")
    said = continuum("--quiet", "chat", "otter", "Where?", env={**os.environ, "CONTINUUM_AGENT": "codex"}).stdout
    (run,) = memory.runs.list()
    assert run.id in said
    assert run.id in logs_for_an_agent()
