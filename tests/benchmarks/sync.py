"""A sync of one change in 5,000 notes, beside the plain git commands and a recall."""

import time
from itertools import count

from tests.benchmarks.desk import fill
from tests.benchmarks.speed import Bench
from tests.support import COMMAND, git


def report(scratch):
    bench, numbers = Bench(scratch / "sync"), count()
    (vault := bench.scratch / "vault").mkdir()
    project, folder, plain = bench.project(vault), vault / "Continuum", bench.scratch / "plain"
    fill(folder, project.name, 4200)
    git(bench.scratch, "init", "--bare", "remote.git")
    bench.seconds(COMMAND, "sync", "init", str(bench.scratch / "remote.git"), cwd=project)
    print(f"sync: the first, of 5,000 notes {bench.seconds(COMMAND, 'sync', cwd=project):.1f} s")
    git(bench.scratch, "clone", "--bare", "remote.git", "plain.git")
    git(bench.scratch, "clone", "plain.git", plain)
    time.sleep(2)
    bench.seconds(COMMAND, "status", cwd=project)

    def edit(place):
        with min(place.glob("Knowledge/*.md")).open("a") as stream:
            stream.write(f"Edit {next(numbers)}\n")

    def with_git(_):
        edit(plain)
        identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com"]
        steps = (["add", "-A"], ["commit", "-m", "Edit"], ["pull", "--no-rebase"], ["push"])
        return sum(bench.seconds("git", *identity, *step, cwd=plain) for step in steps)

    def with_continuum(_):
        edit(folder)
        return bench.seconds(COMMAND, "sync", cwd=project)

    def recall(query):
        bench.seconds(COMMAND, "recall", query, cwd=project)  # takes in the edit, so that the timed one is the cheapest
        return bench.seconds(COMMAND, "recall", query, cwd=project)

    times = bench.medians({"git": with_git, "recall": recall, "sync": with_continuum})
    print(*(f"sync: {name:8}{1000 * seconds:7,.0f} ms" for name, seconds in times.items()), sep="\n")
    print(f"sync: {times['sync'] / (2 * times['git'] + times['recall']):.2f} x (twice git, plus a recall)")
