"""How long hooks, the status line and the MCP server take, and how often a prompt brings up a memory."""

import json
import subprocess
import sys
import time

from tests.benchmarks.speed import QUERIES, Bench
from tests.briefing.prompts import MEMORIES, RELATED, UNRELATED
from tests.support import COMMAND, Warnings, git
from vaultkeeper import Continuum
from vaultkeeper.briefing.reminders import reminders
from vaultkeeper.hosts.detection import load_settings

HELLO = {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "bench", "version": "1"}}


def report(hub, sets, scratch):
    bench = Bench(scratch / "hooks")
    project = bench.project(hub)
    git(project, "init")
    settings = load_settings({"CONTINUUM_HOME": f"{bench.environment['HOME']}/.continuum"})
    memory = Continuum.open(project, settings=settings, reporter=Warnings())
    for text in MEMORIES:
        memory.remember(text)
    _report_reminders(memory, sets)
    memory.handoffs.create(QUERIES[2], QUERIES[3])
    memory.checklist.add(*QUERIES)
    for number in range(5):
        memory.claims.add([f"held{number}"], "Benchmark", agent="codex" if number else "claude")
    memory.status()
    time.sleep(2)

    def timed(*command, **payload):
        def job(query):
            given = json.dumps({"session_id": "one", "cwd": str(project), "prompt": query, **payload})
            return bench.seconds(*command, cwd=project, given=given.encode())

        return job

    def edit(path, session_id="working"):
        tool = {"tool_name": "Edit", "tool_input": {"file_path": path}}
        return timed(COMMAND, "hook", "pre-tool", session_id=session_id, **tool)

    light = {"hud": timed(COMMAND, "hud"), "pre-tool": edit("held0/a.py"), "pre-tool, denying": edit("held1/a.py")}
    light["post-tool"] = timed(COMMAND, "hook", "post-tool", tool_name="Read")
    heavy = {event: timed(COMMAND, "hook", event) for event in ("session-start", "prompt", "stop", "session-end")}
    # Session "one" starts again in every round, and so has no fences yet.
    heavy["pre-tool, a session's first"] = edit("held0/a.py", session_id="one")
    heavy["session-start"]("warm")
    light["pre-tool"]("warm")
    bases = {"python -c pass": timed(sys.executable, "-c", "pass")}
    bases["recall"] = lambda query: bench.seconds(COMMAND, "recall", query, cwd=project)
    times = bench.medians(bases | light | heavy)
    for name, seconds in times.items():
        base = "python -c pass" if name in light else "recall"
        print(f"hooks: {name:37}{1000 * seconds:9,.0f} ms{seconds / times[base]:8.3f} x {base}")

    def handshake(*command):
        started = time.perf_counter()
        with subprocess.Popen(
            command, env=bench.environment, cwd=project, stdin=subprocess.PIPE, stdout=subprocess.PIPE
        ) as server:
            server.stdin.write(
                json.dumps({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": HELLO}).encode() + b"\n"
            )
            server.stdin.flush()
            server.stdout.readline()
            return time.perf_counter() - started

    importing = "from mcp.server import MCPServer; print(flush=True); input()"
    # The fastest of each, because a second of imports varies by more than the difference that is sought.
    pairs = [(handshake(sys.executable, "-c", importing), handshake(COMMAND, "mcp", "serve")) for _ in range(20)]
    sdk, ours = map(min, zip(*pairs, strict=True))
    print(f"MCP handshake: {ours:.2f} s, against {sdk:.2f} s to import the SDK")


def _report_reminders(memory, sets):
    public = {
        name: [query["q"] for _, queries in sets[name] for query in queries]
        for name in ("aws-docs", "locomo-dev", "xquad en")
    }
    for name, prompts in {"related": list(RELATED), "unrelated coding": UNRELATED, **public}.items():
        answered = sum(bool(reminders(memory._context, prompt, ())) for prompt in prompts)
        print(f"reminders: {answered} of {len(prompts)} {name} prompts got any")
