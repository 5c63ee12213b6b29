"""What tests of the shared desk need: a teammate, a note's age, a hook, and an agent that keeps running."""

import json
import os
import re
import subprocess
import sys
from contextlib import contextmanager
from dataclasses import replace
from datetime import datetime, timedelta

from tests.support import COMMAND, continuum, write
from vaultkeeper import Continuum
from vaultkeeper.hosts.detection import load_settings

_AGENT = """
import json, subprocess, sys
for line in sys.stdin:
    command, given = json.loads(line)
    print(json.dumps(subprocess.run(command, input=given, capture_output=True, text=True).stdout), flush=True)
"""


def as_user(name):
    """Open the project as another user."""
    return Continuum.open(settings=replace(load_settings(os.environ), user=name))


def backdate(note, days):
    """Make a note so many days old, and return that date."""
    then = datetime.now().astimezone() - timedelta(days=days)
    note.file.write_text(re.sub(r"(?m)^created: .*", f"created: {then:%Y-%m-%dT%H:%M:%S}", note.file.read_text()))
    return f"{then:%Y-%m-%d}"


def told(event, host="claude", session="one", **payload):
    """Return what a hook adds to an agent's context."""
    given = json.dumps({"session_id": session, "cwd": os.getcwd(), **payload})
    done = continuum("hook", event, "--host", host, input=given, env={**os.environ, "CONTINUUM_DEBUG": "1"})
    return _context_in(done.stdout)


def _context_in(output):
    if not output:
        return ""
    return json.loads(output)["hookSpecificOutput"].get("additionalContext", "")


class RunningClaude:
    """A process called `claude`, from which commands and hooks descend as they do from the real one."""

    def __init__(self, process):
        self._process = process

    def run(self, *arguments, given=""):
        print(json.dumps([[str(COMMAND), *arguments], given]), file=self._process.stdin, flush=True)
        return json.loads(self._process.stdout.readline())

    def told(self, event):
        given = json.dumps({"session_id": str(self._process.pid), "cwd": os.getcwd()})
        return _context_in(self.run("hook", event, "--host", "claude", given=given))


@contextmanager
def running_claude(folder):
    command = [sys.executable, write(folder, "claude.py", _AGENT)]
    environ = {**os.environ, "CLAUDE_CODE_SESSION_ID": "any"}
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, env=environ) as process:
        yield RunningClaude(process)
