"""The briefing and the ready list on a crowded desk, beside a recall there."""

import random
import time

from tests.benchmarks.speed import QUERIES, Bench
from tests.support import COMMAND, git, write
from vaultkeeper.vault.ids import derived_id
from vaultkeeper.vault.splice import new_note


def fill(folder, project, tasks=5000):
    """Write tasks, a third of them closed and a third with a blocker, and 800 memories."""
    generator, vocabulary, links = random.Random(1), " ".join(QUERIES).split(), []

    def text(length):
        return " ".join(generator.choices(vocabulary, k=length))

    for number in range(tasks + 800):
        kind, place = ("task", "Tasks") if number < tasks else ("knowledge", "Knowledge")
        note_id = derived_id(place[0], str(number))
        name = f"{text(5)} ({note_id})"
        header = {"id": note_id, "type": kind, "project": project, "author": "ada"}
        header["created"] = f"2026-03-{number % 28 + 1:02}T10:00:00+01:00"
        if kind == "task":
            header |= {"status": generator.choice(["open", "open", "completed"]), "priority": number % 5}
            header |= {"kind": "feature", "blocked_by": generator.sample(links, 1) if number % 3 == 1 else None}
            links.append(f"[[{name}]]")
        write(folder, f"{place}/{name}.md", new_note(header, text(30)))


def report(scratch):
    bench = Bench(scratch / "desk")
    (vault := bench.scratch / "vault").mkdir()
    project = bench.project(vault)
    git(project, "init")
    git(project, "commit", "--allow-empty", "-m", "Start")
    fill(vault / "Continuum", project.name)
    for command in (["handoff", "--task", QUERIES[2], "--next-step", QUERIES[3]], ["checklist", "add", QUERIES[4]]):
        bench.seconds(COMMAND, *command, cwd=project)
    time.sleep(2)
    bench.seconds(COMMAND, "status", cwd=project)
    times = bench.medians(
        {
            "recall": lambda query: bench.seconds(COMMAND, "recall", query, cwd=project),
            "summary": lambda _: bench.seconds(COMMAND, "summary", cwd=project),
            "task list --ready": lambda _: bench.seconds(COMMAND, "task", "list", "--ready", cwd=project),
            "task list --ready --json": lambda _: bench.seconds(
                COMMAND, "task", "list", "--ready", "--json", cwd=project
            ),
        }
    )
    for name, seconds in times.items():
        print(f"desk: {name:38}{1000 * seconds:9,.0f} ms{seconds / times['recall']:8.3f} x recall")
