"""Whole-process times on a real vault, beside qmd and ripgrep in the same run."""

import compileall
import os
import shutil
import subprocess
import sys
import time
from contextlib import suppress
from statistics import median

import psutil

from tests.support import COMMAND, NO_MODEL, ROOT

QMD = "@tobilu/qmd@2.8.3"
ROUNDS = 3
QUERIES = [
    "kanban board",
    "spaced repetition flashcards",
    "how do I sync my vault with git",
    "dataview query for tasks due this week",
    "which plugin exports notes to PDF",
    "dark theme with high contrast",
    "daily notes template",
    "what is a zettelkasten",
    "obsidian plugin for citations from zotero",
    "calender plugin",
]


class Bench:
    def __init__(self, scratch):
        self.scratch = scratch
        (scratch / "user").mkdir(parents=True)
        compileall.compile_dir(ROOT / "vaultkeeper", quiet=1)  # as an installer does
        self.environment = {"PATH": os.environ["PATH"], "HOME": str(scratch / "user"), **NO_MODEL}
        self.environment["CONTINUUM_HOME"] = str(scratch / "user/.continuum")

    def seconds(self, *command, cwd=None, given=b""):
        started = time.perf_counter()
        done = subprocess.run(command, env=self.environment, cwd=cwd, capture_output=True, input=given)
        assert done.returncode == 0 or command[0] == "rg", done.stderr
        return time.perf_counter() - started

    def seconds_and_megabytes(self, *command, cwd=None):
        """The peak is that of the process and its children together."""
        started, peak = time.perf_counter(), 0
        process = psutil.Popen(
            command, env=self.environment, cwd=cwd, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
        )
        while True:
            with suppress(psutil.Error):
                peak = max(peak, sum(each.memory_info().rss for each in [process, *process.children(recursive=True)]))
            with suppress(psutil.TimeoutExpired):
                assert process.wait(0.05) == 0
                return time.perf_counter() - started, peak / 1e6

    def project(self, vault):
        folder = self.scratch / f"project of {vault.name}"
        folder.mkdir()
        self.seconds(COMMAND, "init", "--vault", vault, cwd=folder)
        return folder

    def first_index(self, project):
        cache = self.scratch / "user/.continuum/cache"
        shutil.rmtree(cache, ignore_errors=True)
        figures = self.seconds_and_megabytes(COMMAND, "recall", QUERIES[0], cwd=project)
        return *figures, sum(file.stat().st_size for file in cache.rglob("*")) / 1e6

    def medians(self, jobs):
        """Run each job on each query in turn, so that a busy moment falls on all of them alike."""
        times = {name: [] for name in jobs}
        for query in QUERIES * ROUNDS:
            for name, job in jobs.items():
                times[name].append(job(query))
        return {name: median(found) for name, found in times.items()}


def report(hub, scratch):
    for tool in ("npm", "rg"):
        shutil.which(tool) or sys.exit(f"The speed benchmark needs {tool} on the PATH, and Node 22 for qmd.")
    subprocess.run(["npm", "install", "--silent", "--ignore-scripts", "--prefix", scratch / "peer", QMD], check=True)
    bench, qmd = Bench(scratch), scratch / "peer/node_modules/.bin/qmd"
    copy = shutil.copytree(hub, scratch / "one")
    for number in range(10):
        shutil.copytree(hub, scratch / "ten" / str(number))
    one, ten = bench.project(copy), bench.project(scratch / "ten")
    os.sync()
    time.sleep(2)

    def row(name, seconds, base, unit="qmd", extra=""):
        print(f"{name:44}{1000 * seconds:9,.0f} ms{seconds / base:8.3f} x {unit}{extra}", flush=True)

    def ours(project, *command):
        return lambda query: bench.seconds(COMMAND, *command, query, cwd=project)

    def after_an_edit(project, vault):
        def job(query):
            (vault / "Scratch.md").write_text(f"{query} {time.time()}")
            return ours(project, "recall")(query)

        return job

    theirs, mine = [], []
    for number in range(ROUNDS):
        theirs.append(
            bench.seconds_and_megabytes(qmd, "--index", f"i{number}", "collection", "add", hub, "--name", "hub")
        )
        mine.append(bench.first_index(one))
    theirs, mine = sorted(theirs)[ROUNDS // 2], sorted(mine)[ROUNDS // 2]
    large = bench.first_index(ten)
    row("qmd: first index", theirs[0], theirs[0], extra=f", peak {theirs[1]:.0f} MB")
    row("first index", mine[0], theirs[0], extra=f", peak {mine[1]:.0f} MB, {mine[2]:.0f} MB on disk")
    row("first index, ten times", large[0], mine[0], "one", f", peak {large[1]:.0f} MB, {large[2]:.0f} MB on disk")

    ours(one, "recall")("warm")
    peers = {
        "qmd search": lambda query: bench.seconds(qmd, "--index", "i0", "search", query),
        "rg -il": lambda query: bench.seconds("rg", "-il", query, hub),
        "python -c pass": lambda _: bench.seconds(sys.executable, "-c", "pass"),
    }
    for jobs in (
        {"recall, no daemon": ours(one, "recall")},
        {"recall after an edit, no daemon": after_an_edit(one, copy)},
        {"remember, no daemon": lambda query: ours(one, "remember")(f"{query} {time.time()}")},
    ):
        times = bench.medians({"qmd search": peers["qmd search"]} | jobs)
        for name in jobs:
            row(name, times[name], times["qmd search"])

    bench.seconds(COMMAND, "up")
    try:
        jobs = {"recall, daemon": ours(one, "recall"), "recall, daemon, ten times": ours(ten, "recall")}
        for job in jobs.values():
            job("warm")
        time.sleep(8)
        times = bench.medians(peers | jobs)
        for name, seconds in times.items():
            row(name, seconds, *((times["recall, daemon"], "one") if "ten" in name else (times["qmd search"],)))
        edits = {"recall after an edit, daemon": after_an_edit(one, copy)}
        edits["recall after an edit, daemon, ten times"] = after_an_edit(ten, scratch / "ten")
        for name, seconds in bench.medians(edits).items():
            row(name, seconds, times["qmd search"])
        _report_idling(bench)
    finally:
        bench.seconds(COMMAND, "down")


def _report_idling(bench):
    said = subprocess.run([COMMAND, "up"], env=bench.environment, capture_output=True, text=True).stdout
    daemon = psutil.Process(int(said.split()[-1].rstrip(".")))
    time.sleep(8)
    idle = daemon.cpu_percent(interval=70)
    print(f"idle daemon, both vaults: {idle:.1f}% of a core, {daemon.memory_info().rss / 1e6:.0f} MB")
