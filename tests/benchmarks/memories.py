"""Short memories, asked for in other words: by themselves and inside a large vault, through recall and at a prompt."""

import json
import shutil
from statistics import mean

from tests.benchmarks import accuracy
from tests.support import Warnings
from vaultkeeper import Continuum
from vaultkeeper.briefing.reminders import reminders


def report(data, hub, scratch, settings):
    projects = json.loads((data / "coding-memories.json").read_text())["projects"]
    empty = scratch / "memories" / "empty"
    empty.mkdir(parents=True)
    large = shutil.copytree(hub, scratch / "memories" / "hub")
    by_name = accuracy.name_queries(large)

    print("coding-memories: Recall@5, MRR@10; reminded of the right one, unrelated prompts that got any;")
    print("  answers called weak: where the right one is first, unanswerable, unrelated")
    _report_both(_open(empty, settings), projects, "alone")
    memory = _open(large, settings)
    _report_both(memory, projects, "in the hub, not embedded")
    print("{:42}{:.3f}  {:.3f}".format("hub by name, not embedded", *accuracy.scores_of(memory, by_name)), flush=True)
    memory.embeddings.refresh()
    _report_both(memory, projects, "in the hub, embedded")
    print("{:42}{:.3f}  {:.3f}".format("hub by name, embedded", *accuracy.scores_of(memory, by_name)), flush=True)


def report_reversals(data, scratch, settings, title):
    """Remember each project's memories, which replace nothing, and then each reversal by itself."""
    projects = json.loads((data / "coding-memories.json").read_text())["projects"]
    vault = scratch / "reversals" / title
    vault.mkdir(parents=True)
    memory = _open(vault, settings)
    for with_cues, label in ((False, "no cues"), (True, "cues")):
        rows = [_measure_reversals(memory, project, with_cues) for project in projects]
        figures = [mean(value for row in rows for value in row[column]) for column in range(len(rows[0]))]
        print("{:42}{:.3f}  {:.3f};  {:.3f}  {:.3f}".format(f"{title}, {label}", *figures), flush=True)


def _measure_reversals(memory, project, with_cues):
    """Returns a list of outcomes for each column."""
    notes = _remember_all(memory, project, with_cues)
    quiet = [not note.similar for note in notes]
    doubted = {each.id for each in memory.memory.review()}
    wrongly_marked = [note.id in doubted for note in notes]
    named, marked = [], []
    for reversal in project["reversals"]:
        old, new = notes[reversal["memory"]], memory.remember(reversal["text"])
        named.append(any(each.id == old.id for each in new.similar))
        marked.append(any(each.id == old.id and each.very_close for each in new.similar))
        new.file.unlink()
    return named, quiet, marked, wrongly_marked


def _remember_all(memory, project, with_cues):
    """Put one project's memories in the place of any others."""
    for note in memory.list(type="knowledge"):
        note.file.unlink()
    return [memory.remember(each["text"], cues=each["cues"] if with_cues else ()) for each in project["memories"]]


def _open(vault, settings):
    project = vault.with_name(f"{vault.name}-project")
    project.mkdir()
    memory = Continuum.open(project, settings=settings, reporter=Warnings())
    memory.init(vault=vault)
    return memory


def _report_both(memory, projects, title):
    for with_cues, label in ((False, "no cues"), (True, "cues")):
        rows = [_measure(memory, project, with_cues) for project in projects]
        figures = [mean(value for row in rows for value in row[column]) for column in range(len(rows[0]))]
        print(
            "{:42}{:.3f}  {:.3f};  {:.3f}  {:.3f};  {:.2f}  {:.2f}  {:.2f}".format(f"{title}, {label}", *figures),
            flush=True,
        )


def _measure(memory, project, with_cues):
    """Returns a list of outcomes for each column."""
    notes = _remember_all(memory, project, with_cues)
    recalls, reciprocals, reminded, wrongly_weak = [], [], [], []
    for question in project["questions"]:
        right = notes[question["memory"]]
        hits = memory.recall(question["q"])
        recall, reciprocal = accuracy.score(hits, [right.path])
        recalls.append(recall)
        reciprocals.append(reciprocal)
        reminded.append(right.id in reminders(memory._context, question["q"], ()))
        if reciprocal == 1:
            wrongly_weak.append(_is_weak(hits))
    unrelated = project["unrelated_prompts"]
    return (
        recalls,
        reciprocals,
        reminded,
        [bool(reminders(memory._context, prompt, ())) for prompt in unrelated],
        wrongly_weak,
        [_is_weak(memory.recall(question)) for question in project["unanswerable"]],
        [_is_weak(memory.recall(prompt)) for prompt in unrelated],
    )


def _is_weak(hits):
    return not hits or hits[0].weak
