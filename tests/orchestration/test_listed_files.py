"""A file that a record lists, and that is hidden since, is neither named nor found."""

import pytest

from tests.support import continuum, data, write

PRIVATE = "---\nprivate: true\n---\nThe offer is four million.\n"


@pytest.mark.parametrize("question", ["{}", '"{}"', "handoff {}", "tidy {}", "tidy -{}", "type:handoff {}"])
def test_a_search_does_not_tell_the_name_of_a_file_that_a_handoff_lists(memory, agent, project, question):
    write(project, "docs/Lemur.md", "Plain.\n")
    data("handoff", "--task", "Tidy", "--next-step", "Test")
    write(project, "docs/Lemur.md", PRIVATE)
    assert memory.recall(question.format("Lemur")) == memory.recall(question.format("Zebra"))


@pytest.mark.parametrize(
    "line",
    [
        "Done by otter in run R-abcdefgh. Changed: src/api.py, docs/Lemur.md.",
        "Done by otter in run R-abcdefgh. Changed: src/api.py, docs/Lemur.md and 3 more.",
        "otter: these files changed and were not allowed to: src/api.py (and, as allowed: docs/Lemur.md); see run R",
        "Stopped: otter failed with exit status 1, having changed src/api.py, docs/Lemur.md; see `continuum logs R`.",
        "otter: Carrying on although the last attempt changed src/api.py, docs/Lemur.md without leave.",
    ],
)
def test_what_a_step_of_version_0_2_0_listed_is_masked(memory, agent, project, vault, line):
    write(project, "docs/Lemur.md", PRIVATE)
    write(vault, "Continuum/Workflows/Tidy (W-abcdefgh).md", f"## Timeline\n- 2026-01-01 10:00 {line}\n")
    write(vault, "Continuum/Tasks/Step (T-abcdefgh).md", f"## Outcome\n{line}\n")
    reads = [("show", "W-abcdefgh"), ("workflow", "show", "W-abcdefgh"), ("task", "show", "T-abcdefgh")]
    answers = [continuum(*words).stdout for words in (*reads, ("recall", "otter"))]
    assert ["otter" in answer for answer in answers] == [True] * len(answers)
    assert ["src/api.py" in answer for answer in answers[:3]] == [True] * 3
    assert "Lemur" not in "".join(answers)


def test_nor_is_a_path_found_that_its_notes_list_though_a_command_is(memory, agent, project):
    write(project, "docs/Lemur.md", PRIVATE)
    data("handoff", "--task", "Tidy", "--next-step", "Test", "--notes", "- `docs/Lemur.md`\n- `make otter`")
    assert memory.recall("Lemur") == []
    (hit,) = memory.recall("otter")
    assert "Lemur" not in hit.snippet
