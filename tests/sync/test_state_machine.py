"""Three clones and a bare remote, driven through commands, hand edits and syncs."""

import os
import re
import shutil
import tempfile
from contextlib import suppress
from itertools import count
from pathlib import Path

import pytest
from hypothesis import Phase, seed, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, rule, run_state_machine_as_test

from tests.sync.team import Team
from vaultkeeper.errors import Claimed
from vaultkeeper.vault.header import read_header
from vaultkeeper.vault.text import decode

who, pick = st.integers(0, 2), st.integers(0, 50)
WORD = re.compile(r"w\d+x")


class Clones(RuleBasedStateMachine):
    """Every write holds a new word. A word may go only where a machine that had it wrote over it or deleted it."""

    def __init__(self):
        super().__init__()
        self.team = Team(Path(tempfile.mkdtemp(dir=".")).resolve())
        self.numbers, self.written, self.replaced = count(), set(), set()
        first = self.team.add("m0")
        task = first.memory.tasks.create(self.word(), plan=self.word())
        first.memory.tasks.add_steps(task.id, self.word(), self.word())
        first.memory.checklist.add(self.word())
        first.write("Knowledge/Typed.md", f"{self.word()} one\n{self.word()} two\n\n{self.word()} three\n")
        first.sync()
        self.machines = [first, self.team.add("m1"), self.team.add("m2")]

    def word(self):
        self.written.add(word := f"w{next(self.numbers)}x")
        return word

    def words(self, machine, conflicts=()):
        files = machine.files()
        shown = [path for path in files if not path.startswith("Conflicts/")] + [each.path for each in conflicts]
        return set(WORD.findall("".join(path + decode(files[path]) for path in shown)))

    def act(self, number, change):
        machine = self.machines[number]
        before = self.words(machine, machine.memory.sync.conflicts())
        change(machine)
        self.replaced |= before - self.words(machine, machine.memory.sync.conflicts())

    @staticmethod
    def notes(machine):
        return sorted(
            (file for name in ("Tasks", "Knowledge") for file in machine.folder.glob(f"{name}/*.md")),
            key=lambda file: re.sub(r"\(.*\)", "", file.name),
        )

    @rule(number=who)
    def sync(self, number):
        self.machines[number].sync(allow_deletions=True)

    @rule(number=who, other=who)
    def sync_two(self, number, other):
        self.sync(number)
        self.sync(other)

    @rule(number=who, kind=st.sampled_from(["remember", "task", "item", "claim", "typed"]))
    def make(self, number, kind):
        machine = self.machines[number]
        if kind == "claim":
            with suppress(Claimed):
                machine.memory.claims.add(["src"], "Work")
        elif kind == "typed":
            self.act(number, lambda machine: machine.write("Knowledge/Untitled.md", f"{self.word()}\n"))
        else:
            memory = machine.memory
            {"remember": memory.remember, "task": memory.tasks.create, "item": memory.checklist.add}[kind](self.word())

    @rule(number=who, which=pick, field=st.sampled_from(["assignee", "plan", "tags", "untag", "step", "tick", "note"]))
    def edit_task(self, number, which, field):
        def change(machine):
            tasks = machine.memory.tasks
            if found := [file for file in self.notes(machine) if file.parent.name == "Tasks"]:
                task = tasks.get(f"Tasks/{found[which % len(found)].name}")
                if field == "step":
                    tasks.add_steps(task.path, self.word())
                elif field == "note":
                    tasks.add_note(task.path, self.word())
                elif field == "tick" and task.steps:
                    tasks.complete_step(task.path, which % len(task.steps) + 1)
                elif field == "untag":
                    tasks.update(task.path, untag=task.tags[:1])
                elif field != "tick":
                    tasks.update(task.path, **{field: self.word()})

        self.act(number, change)

    @rule(number=who, which=pick)
    def tick_and_sweep(self, number, which):
        checklist = self.machines[number].memory.checklist
        if items := checklist.show().items:
            checklist.done(which % len(items) + 1)
            checklist.sweep() if which % 2 else None

    @rule(
        number=who, which=pick, at=pick, how=st.sampled_from(["insert", "replace", "cut", "rename", "delete", "crlf"])
    )
    def edit_by_hand(self, number, which, at, how):
        def change(machine):
            if not (notes := self.notes(machine)):
                return
            file = notes[which % len(notes)]
            text = decode(file.read_bytes())
            lines, first = text.splitlines(), read_header(text).lines
            line = first + at % (len(lines) - first + 1)
            if how == "rename":
                file.rename(file.with_name(f"{self.word()}.md"))
            elif how == "delete":
                file.unlink()
            else:
                lines[line : line + (how in ("replace", "cut"))] = [self.word()] if how in ("insert", "replace") else []
                file.write_bytes("".join(each + ("\r\n" if how == "crlf" else "\n") for each in lines).encode())

        self.act(number, change)

    @rule(number=who, keep=st.sampled_from(["current", "other"]))
    def resolve(self, number, keep):
        def change(machine):
            for conflict in machine.memory.sync.conflicts()[:1]:
                machine.memory.sync.resolve(conflict.id, keep)

        self.act(number, change)

    def teardown(self):
        for number in (0, 1, 2, 0, 1, 2):
            self.sync(number)
        first, *others = self.machines
        files = first.files()
        assert all(machine.files() == files for machine in others)
        assert sorted(files) == sorted(self.team.shared())
        for path, content in files.items():
            assert not read_header(decode(content)).problem and b"<<<<<<<" not in content, path
        assert not self.written - self.replaced - self.words(first, first.memory.sync.conflicts())
        assert len(first.memory.claims.list()) <= 1
        shutil.rmtree(self.team.root)


@pytest.mark.parametrize("number", range(int(os.environ.get("SYNC_SEEDS", 2))))
def test_clones_converge_and_lose_no_acknowledged_write(number):
    quick = settings(max_examples=6, stateful_step_count=50, phases=[Phase.generate], derandomize=False)
    run_state_machine_as_test(seed(number)(Clones), settings=quick)
