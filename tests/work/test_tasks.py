import dataclasses

import pytest

from tests.support import RANDOM, continuum, data, envelope, write
from vaultkeeper.errors import Blocked, BrokenHeader, Cycle, InvalidInput, NoteChanged, NotFound, SecretRefused


@pytest.fixture
def tasks(memory):
    return memory.tasks


@pytest.fixture
def desk(memory, vault):
    return vault / "Continuum"


def titles(found):
    return [task.title for task in found]


def test_a_task_reads_well_as_a_note(tasks):
    key = tasks.create("Rotate the key", kind="chore")
    task = tasks.create(
        "Cap: retries?",
        kind="Bug",
        priority="P1",
        blocked_by=[key.id[:6]],
        tags=["auth"],
        description="They loop.",
        plan="Count.",
    )
    tasks.add_steps(task.id, "Reproduce", "Cap")
    tasks.complete_step(task.id, "reprodcue")
    tasks.update_step(task.id, 2, state="in progress", text="Cap at three")
    lines = [line for line in task.file.read_text().splitlines() if not line.startswith(("created", "%%"))]
    assert lines == [
        *("---", f"id: {task.id}", "type: task", 'title: "Cap: retries?"', "status: open", "kind: bug", "priority: 1"),
        *(
            "project: billing",
            "tags: [auth]",
            "blocked_by:",
            f'  - "[[Rotate the key ({key.id})]]"',
            "author: ada",
            "---",
        ),
        *(
            "They loop.",
            "",
            "## Intent",
            "",
            "## Plan",
            "Count.",
            "",
            "## Steps",
            "- [x] Reproduce",
            "- [/] Cap at three",
        ),
    ]
    assert (tasks.get(task.id).intent, tasks.get(task.id).blockers) == ("", [key.id])


def test_kinds_come_from_templates_that_the_user_edits(tasks, desk):
    assert [each.kind for each in tasks.templates()] == ["bug", "chore", "epic", "feature", "investigation"]
    write(
        desk,
        "Templates/Tasks/Bug.md",
        "---\npriority: 0\ntags: [triage]\nzone: 3\n---\n## Steps\n- [ ] Reproduce {{title}}\n",
    )
    write(desk, "Templates/Tasks/Spike.md", "## Plan\nTimebox it")
    bug = tasks.create("Leak", kind="bug", tags=["db"])
    assert (bug.priority, bug.tags, bug.steps[0].text) == (0, ("triage", "db"), "Reproduce Leak")
    assert (tasks.create("Try it", kind="spike").plan, len(tasks.list())) == ("Timebox it", 2)


@pytest.mark.parametrize(
    ("error", "fields"),
    [
        (InvalidInput, {"kind": "nope"}),
        (InvalidInput, {"priority": 9}),
        (InvalidInput, {"status": "soon"}),
        (NotFound, {"blocked_by": ["nothing"]}),
        (SecretRefused, {"plan": f"API_KEY={RANDOM}"}),
    ],
)
def test_bad_input_makes_no_task(tasks, error, fields):
    with pytest.raises(error):
        tasks.create("Title", **fields)
    assert tasks.list() == []


def test_ready_is_what_can_start_now_in_order(tasks, desk):
    epic, low = tasks.create("epic", kind="epic", priority=0), tasks.create("low", priority=3)
    first, second = tasks.create("first", parent=epic.id), tasks.create("second")
    tasks.create("after", priority=0, blocked_by=[first.id, second.id])
    tasks.create("theirs", priority=1, assignee="codex")
    write(desk, "Tasks/Elsewhere.md", "---\nproject: shop\npriority: 0\n---\n")
    assert titles(tasks.list(ready=True)) == ["theirs", "first", "second", "low"]
    assert titles(tasks.list(ready=True, all_projects=True, limit=1)) == ["Elsewhere"]
    assert dataclasses.replace(listed := tasks.list()[0]) == listed  # it has every field, and no other
    taken = tasks.next(agent="claude")
    assert (taken.id, taken.status, taken.assignee) == (first.id, "in_progress", "claude")
    tasks.complete(first.id, "Done it")
    tasks.update(second.id, status="canceled")
    assert titles(tasks.list(ready=True)) == ["epic", "after", "theirs", "low"]
    assert titles(tasks.list(status="done")) == titles(tasks.list(parent=epic.id)) == ["first"]
    assert (tasks.get(first.id).outcome, tasks.assign(low.id, "").assignee) == ("Done it", None)


def test_a_task_with_open_blockers_can_neither_start_nor_complete(tasks):
    key = tasks.create("key")
    task = tasks.create("task", blocked_by=[key.id])
    for call in (
        lambda: tasks.update(task.id, status="in_progress"),
        lambda: tasks.complete(task.id),
        lambda: tasks.claim(task.id, ["src"]),
        lambda: tasks.create("other", status="in_progress", blocked_by=[key.id]),
    ):
        with pytest.raises(Blocked, match=key.id):
            call()
    assert tasks.update(task.id, unblock=["key"], status="in_progress").blocked_by == []


@pytest.mark.parametrize("link", [lambda task: {"parent": task}, lambda task: {"blocked_by": [task]}])
def test_commands_refuse_to_make_a_cycle(tasks, link):
    tasks.create("a")
    tasks.create("b", **link("a"))
    tasks.create("c", **link("b"))
    for other in "ac":
        with pytest.raises(Cycle):
            tasks.update("a", **link(other))


def test_tasks_typed_renamed_and_closed_by_hand_are_first_class(memory, tasks, desk):
    key = write(desk, "Tasks/Rotate key.md", "# Rotate key\nSoon.\n## Mine\n[ ] one\n")
    write(desk, "Tasks/Deploy.md", "\ufeff---\r\nPriority: High\r\nBlocked-By: [[Rotate key]]\r\n---\r\n")
    made = tasks.create("Announce", blocked_by=["Rotate key"])
    assert (titles(tasks.list(ready=True)), tasks.get("Deploy").priority) == (["Rotate key"], 1)
    tasks.add_steps("Rotate key", "two")
    tasks.update("Rotate key", description="Now.")
    header = f"---\nid: {made.blocked_by[0]}\ncreated: {memory.show('Rotate key').properties['created']}\n---\n"
    assert key.read_text() == f"{header}# Rotate key\nNow.\n\n## Mine\n[ ] one\n- [ ] two\n"
    key = key.rename(key.with_name("Renamed.md"))
    assert tasks.get("Announce").blockers == made.blocked_by
    key.write_text(key.read_text().replace("---\n#", "Status: Done\n---\n#"))
    assert tasks.get("Announce").ready


def test_validate_finds_what_hands_can_break(tasks, desk):
    tasks.create("Fine", plan="Do it")
    tasks.create("Unplanned")
    write(desk, "Tasks/A.md", '---\nblocked_by: ["[[B]]", "[[Gone]]"]\n---\n- [ ] x')
    write(desk, "Tasks/B.md", "---\nblocked_by: A\nstatus: soon\n---\n- [ ] x")
    write(desk, "Tasks/C.md", "---\npriority: 0\ntitle: a: b\n---\n- [ ] x")
    assert sorted((fault.title, fault.fault) for fault in tasks.validate()) == [
        *(("A", "cycle"), ("A", "dangling_link"), ("B", "bad_value"), ("B", "cycle")),
        *(("Unplanned", "missing_plan"), ("a: b", "bad_file")),
    ]
    assert (tasks.validate("Fine"), tasks.next().title) == ([], "Fine")
    assert len(tasks.update("A", unblock=["Gone"]).blocked_by) == 1
    with pytest.raises(BrokenHeader):
        tasks.update("C", description="Would replace the header")


def test_the_graph_is_a_tree_or_mermaid_and_titles_stay_text(tasks):
    epic = tasks.create("Epic")
    one = tasks.create('One"] --> x', parent=epic.id)
    two = tasks.create("Two", parent=epic.id, blocked_by=[one.id])
    assert tasks.graph().text.splitlines() == [
        f"{epic.id} [open] Epic",
        f'├─ {one.id} [open] One"] --> x',
        f"└─ {two.id} [open] Two  (blocked by {one.id})",
    ]
    assert tasks.graph(two.id, format="mermaid").text.splitlines()[1:] == [
        f'    t1["{one.id}: One#34;#93; --#62; x (open)"]',
        f'    t2["{two.id}: Two (open)"]',
        "    t1 -->|blocks| t2",
    ]


def test_notes_become_knowledge_once(memory, tasks):
    task = tasks.create("Cap the retries")
    continuum("task", "note", "add", task.id, "Three tries\nare enough", "--type", "decision")
    task.file.write_text(task.file.read_text() + "- The gateway\n  retries too\n")
    made = data("task", "notes", "flush", task.id)
    assert [(note["title"], note["category"]) for note in made] == [
        ("Three tries are enough", "decision"),
        ("The gateway", "fact"),
    ]
    assert memory.show(made[1]["id"]).body == "The gateway\nretries too\n"
    assert {link.id for link in memory.links(task.id).backlinks} == {note["id"] for note in made}
    assert (tasks.flush_notes(), all(note.knowledge for note in tasks.notes(task.id))) == ([], True)


def test_deleting_leaves_no_dangling_link_and_can_be_undone(memory, tasks):
    gone = tasks.create("Gone", plan="x")
    other = tasks.create("Other", plan="x", parent=gone.id)
    tasks.create("Later", plan="x", blocked_by=[gone.id])
    tasks.delete(gone.id)
    assert (titles(tasks.list(ready=True)), tasks.validate(), tasks.get(other.id).parent) == (
        ["Other", "Later"],
        [],
        None,
    )
    assert memory.restore(gone.id).hash == gone.hash


def test_every_edit_exits_3_on_a_stale_hash(memory, tasks):
    task = tasks.create("Task")
    tasks.add_steps(task.id, "Step", expect=task.hash)
    claim, _ = memory.claims.add(["x"], "Why"), memory.checklist.add("Item")
    edits = [
        *(
            f"task {verb} {task.id} {rest}"
            for verb, rest in [("update", "--priority 1"), ("assign", "a"), ("claim", "a src")]
        ),
        *(f"task {verb} {task.id}" for verb in ("complete", "delete", "notes flush")),
        *(f"task {verb} {task.id} Step" for verb in ("steps add", "steps complete", "note add")),
        *(
            f"claim {verb} {claim.id} {rest}"
            for verb, rest in [("release", "--reason r"), ("finish", ""), ("handoff", "--next-step n")]
        ),
        *(f"checklist {verb}" for verb in ("add x", "start 1", "done 1", "drop 1", "topic t", "sweep")),
    ]
    before = memory.list()
    for edit in edits:
        assert envelope(*edit.split(), "--expect", task.hash, status=3)["error"]["code"] == "note_changed"
    assert memory.list() == before
    with pytest.raises(NoteChanged):
        tasks.update_step(task.id, 1, text="New", expect=task.hash)


def test_an_unbound_project_has_an_empty_desk_and_reading_sets_nothing_up(home):
    assert [
        data(*command.split())
        for command in ("task list", "claim list", "claim check x", "handoff list", "message list")
    ] == [[]] * 5
    assert (data("checklist")["items"], "Nothing is recorded" in data("summary")["text"], home.exists()) == (
        [],
        True,
        False,
    )
    assert (data("task", "next"), data("env", "list")) == (None, [])


def test_a_subtask_cannot_wait_for_its_parent_but_a_parent_can_for_its_subtask(tasks):
    tasks.create("epic")
    with pytest.raises(Cycle):
        tasks.create("child", parent="epic", blocked_by=["epic"])
    tasks.create("child", parent="epic")
    with pytest.raises(Cycle):
        tasks.update("child", blocked_by=["epic"])
    assert tasks.update("child", parent="", blocked_by=["epic"]).parent is None
    tasks.update("child", parent="epic", unblock=["epic"])
    assert len(tasks.update("epic", blocked_by=["child"]).blockers) == 1


def test_replacing_text_keeps_steps_and_a_summary_adds_to_the_outcome(tasks, desk, warnings):
    write(desk, "Tasks/De.md", "Intro\n- [ ] a\n  why\n## Plan\nOld\n- [x] b\n## Outcome\nSo far")
    after = tasks.update("De", description="Better", plan="New")
    assert (after.description, after.plan, len(set(warnings))) == ("Better\n- [ ] a\n  why", "New\n- [x] b", 2)
    assert tasks.complete("De", "Done").outcome == "So far\n\nDone"


def test_a_link_to_a_hand_made_task_survives_its_rename(tasks, desk):
    key = write(desk, "Tasks/Rotate key.md", "Soon")
    ship = tasks.create("Ship", blocked_by=["Rotate key"])
    key.rename(key.with_name("Rotate signing key.md"))
    assert tasks.get("Ship").blockers == ship.blockers != []


def test_comments_are_neither_steps_nor_notes_and_a_block_id_stays_last(tasks, desk):
    file = write(desk, "Tasks/A.md", "%%\n- [ ] no\n%%\n## Notes\n%%\n- no\n%%\n- found x ^blk1\n")
    assert (tasks.steps("A"), titles(tasks.flush_notes("A")), tasks.flush_notes("A")) == ([], ["found x"], [])
    assert file.read_text().endswith(")]] ^blk1\n")
