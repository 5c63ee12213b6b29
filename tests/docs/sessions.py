"""The session that opens each page of the manual: reading it, running it, and comparing its output.

`python -m tests.docs.sessions docs/PAGE.md` runs a page's commands and writes their output into the page.
"""

import re
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
from dataclasses import dataclass
from pathlib import Path

from tests.support import COMMAND, NO_MODEL, ROOT

SESSION = re.compile(r"```console\n(.*?)```", re.DOTALL)
SHOWN_HOME = "/home/ada"
INTERRUPT = "^C\n"
TIMEOUT = 60
# All that a session finds on its PATH beside continuum and python, so it can never start a real agent.
PROGRAMS = ("bash", "cat", "git", "head", "ls", "mkdir", "sh")
# What differs from one run to the next, and what stands for it in a comparison.
VARYING = {
    r"\b([A-Z])-[0-9a-z]{8}\b": r"\1-<id>",
    r"\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d(?::\d\d)?(?:Z|[+-]\d\d:\d\d)?)?": "<time>",
    r"\b[0-9a-f]{7,64}\b": "<hash>",
    r"\b(process|pid) \d+": r"\1 <number>",
    r"127\.0\.0\.1:\d+/\S*token=\S+": "<address>",
    r"(?m)^[A-Z][a-z ]+: \d+ of \d+\n": "",  # progress, which only a slow machine prints
}


@dataclass(frozen=True)
class Step:
    """A command and what it prints. Output that ends with ^C is that of a command which serves until interrupted."""

    command: str
    output: str


def opening_session(page: Path) -> str | None:
    """Return the text of the `console` block above the page's first section, if it has one."""
    text = page.read_text(encoding="utf-8")
    found = SESSION.search(text)
    if not found or "\n## " in text[: found.start()]:
        return None
    return found[1]


def steps(session: str) -> list[Step]:
    found = []
    for text in re.split(r"(?m)^\$ ", session)[1:]:
        command, _, output = text.partition("\n")
        found.append(Step(command, output))
    return found


def comparable(session: str) -> str:
    """Return a session with a placeholder for each id, time, hash, process number and sign-in address."""
    for pattern, placeholder in VARYING.items():
        session = re.sub(pattern, placeholder, session)
    return session


class Terminal:
    """Ada's terminal, in the git repository ~/code/billing. Her ~/Notes is a copy of the sample vault."""

    def __init__(self, home: Path) -> None:
        self.home = home.resolve()
        self.folder = self.home / "code" / "billing"
        self.environ = {
            "HOME": str(self.home),
            "LOGNAME": "ada",
            "PATH": str(self.home / "bin"),
            "LANG": "C.UTF-8",
            "TZ": "UTC",
            "GIT_CONFIG_NOSYSTEM": "1",
            "HF_HUB_OFFLINE": "1",
            **NO_MODEL,
        }
        self._install_programs()
        (self.home / ".gitconfig").write_text(
            "[user]\nname = Ada\nemail = ada@example.com\n[init]\ndefaultBranch = main\n"
        )
        shutil.copytree(ROOT / "docs" / "sample-vault", self.home / "Notes")
        (self.home / "code" / "garden").mkdir(parents=True)
        (self.folder / "src").mkdir(parents=True)
        (self.folder / "src" / "retry.py").write_text("RETRIES = 3\n")
        self._run("git init -q && git add . && git commit -qm 'Retry payments'")

    def play(self, session: str) -> str:
        """Run a session's commands, and return the session with the output that they gave.

        The project has an environment from the start, unless the session itself runs `continuum init`.
        """
        if "$ continuum init" not in session:
            self._run("continuum init")
        played = ""
        try:
            for step in steps(session):
                output = self._output(step).replace(str(self.home), SHOWN_HOME)
                played += f"$ {step.command}\n"
                played += "".join(f"{line.rstrip()}\n" for line in output.splitlines())
        finally:
            if "$ continuum up" in session:
                self._run("continuum down")
        return played

    def _install_programs(self) -> None:
        folder = self.home / "bin"
        folder.mkdir()
        for name in PROGRAMS:
            (folder / name).symlink_to(shutil.which(name))
        (folder / "continuum").symlink_to(COMMAND)
        # Through a link, Python would not find its virtual environment.
        (folder / "python").write_text(f'#!/bin/sh\nexec "{sys.executable}" "$@"\n')
        (folder / "python").chmod(0o755)

    def _output(self, step: Step) -> str:
        if step.command.startswith("cd "):
            self.folder = Path(self._run(f"{step.command} && pwd").strip())
            return ""
        if step.output.endswith(INTERRUPT):
            return self._run_and_interrupt(step.command, lines=step.output.count("\n") - 1)
        return self._run(step.command)

    def _start(self, command: str) -> subprocess.Popen[str]:
        return subprocess.Popen(
            ["bash", "-c", command],
            cwd=self.folder,
            env=self.environ,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
        )

    def _run(self, command: str) -> str:
        return self._start(command).communicate(timeout=TIMEOUT)[0]

    def _run_and_interrupt(self, command: str, lines: int) -> str:
        with self._start(f"exec {command}") as process:
            watchdog = threading.Timer(TIMEOUT, process.kill)
            watchdog.start()
            printed = [process.stdout.readline() for _ in range(lines)]
            process.send_signal(signal.SIGINT)
            process.communicate()
            watchdog.cancel()
        return "".join(printed) + INTERRUPT


def record(page: Path) -> None:
    """Write into a page what its session prints now, if that is not what the page shows."""
    shown = opening_session(page)
    with tempfile.TemporaryDirectory() as home:
        played = Terminal(Path(home)).play(shown)
    if comparable(played) != comparable(shown):
        page.write_text(page.read_text(encoding="utf-8").replace(shown, played, 1), encoding="utf-8")


if __name__ == "__main__":
    for name in sys.argv[1:]:
        record(Path(name))
