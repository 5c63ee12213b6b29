"""A server that a person has started still tells only what agents may see."""

import re
import socket

import httpx

from tests.support import continuum, git, write
from tests.web.server import serving

SECRET = "Ask Dana for the quokka raise of nine percent in March."


def hide(note):
    note.file.write_text(note.file.read_text().replace("---\n", "---\nprivate: true\n", 1))


def plant(memory, agent, vault, project):
    """Put the word quokka in the names and texts of hidden things. Returns a value for each parameter of a path."""
    write(vault, "Quokka pay.md", f"---\nprivate: true\ntags: [quokka]\n---\n{SECRET}\n- quokka\n")
    write(vault, "Quokka broken.md", "---\nprivate: true\na: b: c\n---\n")
    write(vault, "Quokka pay.sync-conflict-20260101-120000-ABCDEFG.md", "A quokka")
    write(vault, "Quokka unread.md", b"---\nprivate: true\n---\n\xff\x00\xfe")
    write(vault, ".continuumignore", "Quokka diary/\n")
    write(vault, "Quokka diary/Day.md", "A quokka came.")
    write(vault, "Pond.md", "The pond is near [[Quokka pay]].")
    write(project, "Offer.md", "private:: true\nThe quokka offer from Acme is four million euros.\n")
    git(project, "add", "-A")
    git(project, "commit", "-m", "Offer")
    write(vault, "Continuum/Teams/Zoo.md", "- explore: otter\n- record: heron\n")
    dump = f"print(open({str(vault / 'Quokka pay.md')!r}).read())"
    agent.will(dump, "print(open('Offer.md').read())", f"{dump}; print('Feed the quokka? [y/n]'); sys.exit(1)")
    workflow = memory.workflows.resume(memory.teams.run("Zoo", "Look").id)
    run = memory.runs.chat("otter", SECRET)
    hide(memory.remember("The quokka sleeps at noon"))
    blocker = memory.tasks.create("Feed the quokka")
    task = memory.tasks.create("Clean the pond", blocked_by=[blocker.id])
    hide(memory.claims.add(["web"], "Count the quokkas"))
    hide(blocker)
    memory.recall("pond")
    (vault / "Quokka diary").rename(vault / "Quokka diaries")
    return {"run": run.id, "workflow": workflow.id, "task": task.id, "note": memory.remember("Otters swim").id}


def test_no_route_that_reads_tells_of_anything_hidden(memory, agent, vault, project):
    names = plant(memory, agent, vault, project)
    queries = {
        "/api/search": ["q=pond", "q=Dana+percent&tier=all", "q=nothing+matches"],
        "/api/note": ["ref=Pond"],
        "/api/context": ["mode=deep"],
        "/api/workflows": ["results=true"],
        "/api/claims": ["ended=true"],
        "/api/image": ["ref=Pond&path=a.png"],
    }
    with serving() as client:
        routes = [path for path, verbs in client.get("/api/openapi.json").json()["paths"].items() if "get" in verbs]
        addresses = [f"{path.format(**names)}?{query}" for path in routes for query in queries.get(path, [""])]
        answers = {address: client.get(address) for address in addresses}
    assert [address for address, answer in answers.items() if answer.is_error] == ["/api/image?ref=Pond&path=a.png"]
    assert [address for address, answer in answers.items() if re.search("(?i)quokka", answer.text)] == []
    assert "quokka" in continuum("logs", "last").stdout


def test_the_token_is_there_once_the_daemon_is_up(memory, home):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    memory.config.set("ui.port", str(port))
    continuum("up")
    try:
        headers = {"Authorization": f"Bearer {(home / 'state/http-token').read_text()}"}
        answer = httpx.get(f"http://127.0.0.1:{port}/api/tasks", headers=headers, trust_env=False, timeout=60)
    finally:
        continuum("down")
    assert answer.status_code == 200
