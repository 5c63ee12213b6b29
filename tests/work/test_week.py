"""A week of two users with two agents each, in two projects. Every step is a real process, on the day that it names."""

import json
import os
from datetime import date, datetime, time, timedelta

import pytest

from tests.support import continuum, data, git, write

MONDAY, TUESDAY, WEDNESDAY, THURSDAY, FRIDAY = (date.today() - timedelta(back) for back in (7, 6, 5, 4, 3))
CLOCK = """
import os, time, time_machine
time_machine.travel(time.time() + float(os.environ["CLOCK_SHIFT"])).start()
"""


class User:
    """One person's machine, with a checkout of each project."""

    def __init__(self, root, name, week):
        self.root, self.week = root / name, week
        self.variables = {"CONTINUUM_HOME": str(self.root / "home"), "LOGNAME": name, "PYTHONPATH": str(root / "clock")}
        for project in ("api", "web"):
            folder = write(self.root, f"{project}/src/app.py", "").parents[1]
            git(folder, "init", "-b", "main")
            git(folder, "add", ".")
            git(folder, "commit", "-m", "Start")

    def options(self, agent, project):
        variables = {**os.environ, **self.variables, "CLOCK_SHIFT": str(self.week.shift)}
        if agent:
            variables["CONTINUUM_AGENT"] = agent
        return {"cwd": self.root / project, "env": variables}

    def do(self, agent, *arguments, project="api", **options):
        return data(*arguments, **self.options(agent, project), **options)

    def hook(self, host, event, project="api", **payload):
        given = json.dumps({"session_id": f"{project}-{self.week.day}", **payload})
        said = continuum("hook", event, "--host", host, input=given, **self.options(None, project)).stdout
        return said and json.loads(said)["hookSpecificOutput"]["additionalContext"]

    def briefing(self, host, project="api"):
        """Start a session, and return its briefing's sections by their headings, less what is in brackets."""
        parts = self.hook(host, "session-start", project).split("\n## ")[1:]
        return {part.split("\n")[0].split(" (")[0]: part for part in parts}


class Week:
    def __init__(self, root):
        write(root, "clock/sitecustomize.py", CLOCK)
        self.begin(MONDAY)
        self.ada, self.bob = User(root, "ada", self), User(root, "bob", self)
        git(root, "init", "--bare", "remote.git")
        self.ada.do(None, "init", "--name", "shop", "--project", ".", "--project", "../web")
        self.ada.do(None, "sync", "init", root / "remote.git", "--yes")
        self.ada.do(None, "sync")
        self.bob.do(None, "env", "clone", root / "remote.git")
        for project in ("api", "web"):
            self.bob.do(None, "env", "bind", "--env", "shop", "--as", project, project=project)

    def begin(self, day):
        self.day = day
        self.shift = (datetime.combine(day, time(9)) - datetime.now()).total_seconds()

    def sync(self):
        for user in (self.ada, self.bob, self.ada):
            user.do(None, "sync")


@pytest.fixture
def week(tmp_path):
    return Week(tmp_path)


def test_each_briefing_says_when_and_whose(week):
    ada, bob = week.ada, week.bob

    # Monday: Ada's Claude learns things and takes a task. So does Bob's Codex, whose user has habits of his own.
    ruff = ada.do("claude", "remember", "Always run ruff format on the whole repository")
    port = ada.do("claude", "remember", "Staging Postgres listens on 6543")
    ada.do("claude", "remember", "The shop front is built with Vite", project="web")
    ada.do("claude", "remember", "Ask me before pushing", "--category", "preference")
    ada.do("claude", "task", "create", "Cap the retries")
    ada.do("claude", "task", "next")
    ada.do("claude", "handoff", "--task", "Cap the retries", "--next-step", "Count the attempts")
    week.sync()
    bob.do("codex", "remember", "Push straight to main", "--category", "preference")
    bob.do("claude", "task", "create", "Rewrite billing")
    bob.do("claude", "task", "next")
    week.sync()

    week.begin(TUESDAY)
    mine = ada.briefing("claude")
    assert "Next step: Count the attempts" in mine["Handoff"]
    assert "Cap the retries" in mine["My tasks"]
    assert "Rewrite billing" not in mine["My tasks"]
    assert f"Ask me before pushing ({MONDAY})" in mine["Preferences"]
    assert "straight to main" not in str(mine)
    assert "Vite" not in mine["Knowledge"]
    theirs = bob.briefing("claude")
    assert "Rewrite billing" in theirs["My tasks"]
    assert "Cap the retries" not in theirs["My tasks"]
    assert "Handoff" not in theirs
    assert "ada's claude" in theirs["Other handoffs"]
    assert "Ask me" not in str(theirs)
    assert f"listens on 6543 ({MONDAY}, by ada)" in theirs["Knowledge"]

    # Tuesday: two facts are reversed by sessions that do not know it. One takes the hint, and the other does not.
    moved = ada.do("codex", "remember", "Staging Postgres listens on 7000")
    assert [each["id"] for each in moved["similar"]] == [port["id"]]
    again = ada.do("codex", "remember", "Staging Postgres listens on 7000", "--supersedes", port["id"])
    assert again["superseded"] == [port["id"]]
    ada.do("codex", "handoff", "--task", "Move staging", "--next-step", "Close the old port")
    no_ruff = bob.do("codex", "remember", "Do not run ruff format on the whole repository")
    week.sync()

    week.begin(WEDNESDAY)
    claude = ada.briefing("claude")
    assert "Count the attempts" in claude["Handoff"]
    assert "Close the old port" in claude["Other handoffs"]
    assert "6543" not in str(claude)
    assert f"listens on 7000 ({TUESDAY})" in claude["Knowledge"]
    newer = claude["Knowledge"].index(f"Do not run ruff format on the whole repository ({TUESDAY}, by bob)")
    assert newer < claude["Knowledge"].index(f"{ruff['id']} [perhaps replaced by {no_ruff['id']}]")
    assert "Close the old port" in ada.briefing("codex")["Handoff"]
    hits = bob.do("claude", "recall", "always run ruff format")
    assert [(hit["id"], hit["perhaps_replaced_by"]) for hit in hits] == [
        (no_ruff["id"], None),
        (ruff["id"], no_ruff["id"]),
    ]

    # Wednesday: Bob's Codex claims the web project's code, and warns everyone while Ada's Codex is running.
    claim = bob.do("codex", "claim", "add", "src", "--purpose", "New checkout page", project="web")
    bob.do("codex", "message", "post", "Do not deploy today", "--to", "all")
    week.sync()
    assert "Do not deploy today" in ada.hook("codex", "post-tool", tool_name="Read")
    assert "Do not deploy today" not in ada.hook("codex", "post-tool", tool_name="Read")

    week.begin(THURSDAY)
    web = ada.briefing("codex", "web")
    assert claim["id"] in web["Claimed by others: do not edit"]
    assert "bob's codex" in web["Claimed by others: do not edit"]
    assert "Handoff" not in web
    assert "Vite" in web["Knowledge"]
    assert "ruff" not in str(web)
    assert "Ask me before pushing" in web["Preferences"]
    assert claim["id"] in bob.briefing("codex", "web")["My claims"]
    assert claim["id"] in bob.briefing("claude", "web")["Claimed by others: do not edit"]

    # Thursday: Ada settles the pair, and edits a fact by hand.
    ada.do(None, "remember", "Do not run ruff format on the whole repository", "--supersedes", ruff["id"])
    (file,) = ada.root.glob(f"home/environments/shop/Knowledge/*{moved['id']}*")
    file.write_text(file.read_text().replace("listens on 7000\n", "listens on 7100\n"))
    week.sync()

    week.begin(FRIDAY)
    last = bob.briefing("codex")["Knowledge"]
    assert "Always run" not in last
    assert "perhaps replaced" not in last
    assert f"{moved['id']} Staging Postgres listens on 7100 (" in last
    assert "7000" not in last
