"""The Workflows and Timeline pages. With SHOTS set to a folder, screenshots are kept there."""

import os

import pytest

from tests.orchestration.test_stopping import EDIT, HANG, TWO_STEPS, hanging_agent
from tests.providers.endpoint import said
from tests.support import write
from vaultkeeper.errors import WorkflowFailed, WorkflowStopped
from vaultkeeper.system.processes import is_alive

pytestmark = pytest.mark.ui
# It prints 700 lines, and one more once the file `go` is there.
TALK = """
print(*(f'line {n}' for n in range(699)), 'Do you want to run build_cache?', sep='\\n', flush=True)
while not (here / 'go').exists():
    time.sleep(0.05)
print('the last line')
"""


def press(within, name):
    within.get_by_role("button", name=name, exact=True).click()


def check_fit(page, name):
    for width in (390, 1280):
        page.set_viewport_size({"width": width, "height": 800})
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        if folder := os.environ.get("SHOTS"):
            page.screenshot(path=f"{folder}/{name}-{width}.png")


def test_a_workflow_follows_its_team_and_is_stopped_and_cancelled(memory, vault, agent, client, visit, expect):
    team = write(vault, "Continuum/Teams/Zoo.md", "- code: nobody (edits)\n- record: otter\n")
    memory.teams.run("zoo", "Fix the pond", allow=["src"])
    agent.will(HANG)
    page = visit(client, [409])
    page.get_by_role("link", name="Workflows").click()
    card, dialog = page.locator(".workflow"), page.locator("dialog")
    expect(card).to_contain_text("not set up")
    team.write_text("- code: heron (edits)\n- record: otter\n")
    expect(card).not_to_contain_text("not set up")
    press(card, "Execute")
    expect(dialog).to_contain_text("This starts heron, otter")
    press(dialog, "Run it")
    process = hanging_agent(agent)
    press(card, "Stop")
    expect(card.locator(".problem")).to_contain_text("stopped it, after the step had changed 1 file")
    assert not is_alive(process)
    assert not memory.claims.list()
    press(card, "Cancel")
    press(dialog, "Cancel the workflow")
    expect(card.locator(".tag", has_text="cancelled")).to_have_count(3)
    assert len(agent.told) == 1


def test_a_runs_warnings_are_shown_when_it_ends(memory, vault, agent, client, visit, expect):
    write(vault, "Continuum/Teams/Zoo.md", "- record: otter\n")
    memory.teams.run("zoo", "Fix the pond")
    agent.will("print('Proceed? [y/N]')")
    page = visit(client)
    page.get_by_role("link", name="Workflows").click()
    press(page.locator(".workflow"), "Execute")
    press(page.locator("dialog"), "Run it")
    expect(page.locator("body")).to_contain_text("otter seems to ask for approval")
    expect(page.locator("body")).not_to_contain_text("is at work on")


def test_a_review_a_failure_and_a_checkpoint_can_be_read(memory, vault, agent, endpoint, client, visit, expect):
    write(vault, "Continuum/Teams/Zoo.md", "- advise: mock\n")
    refusal = (401, {"error": {"message": "Bad key"}})
    endpoint.answers = [TWO_STEPS, said("REJECT: the change is <b>WRONG</b>"), TWO_STEPS, refusal]
    agent.will("print('Nothing to do.')", EDIT)
    delegation = {"planner": "mock", "executor": "otter", "scope": ["src"], "execute": True}
    with pytest.raises(WorkflowStopped):
        memory.workflows.instruct("Supervised", mode="supervisor", **delegation)
    memory.workflows.instruct("Checked", mode="checkpoint", **delegation)
    with pytest.raises(WorkflowFailed):
        memory.teams.run("zoo", "Advised", execute=True)
    page = visit(client)
    page.get_by_role("link", name="Workflows").click()
    expect(page.locator(".workflow", has_text="Supervised").locator(".failure")).to_contain_text("is <b>WRONG</b>")
    expect(page.locator(".workflow", has_text="Advised").locator(".failure")).to_contain_text("401")
    check_fit(page, "workflows")
    press(page, "Approve")
    dialog = page.locator("dialog")
    for text in ("Capped it.", "+more", "Next: Test"):
        expect(dialog).to_contain_text(text)
    check_fit(page, "approval")
    press(dialog, "Approve and go on")
    expect(page.locator(".workflow", has_text="Checked").locator(".tag", has_text="completed")).to_have_count(3)
    page.get_by_role("link", name="Timeline").click()
    expect(page.locator(".events li", has_text='Review "Cap": done')).to_contain_text("WRONG")
    expect(page.locator(".events .failure")).to_contain_text("401")
    check_fit(page, "timeline")


def test_the_timeline_reaches_every_event_and_line_and_follows_an_open_run(memory, vault, agent, client, visit, expect):
    for number in range(300):
        write(vault, f"Continuum/Tasks/Task {number}.md", "---\ncreated: 2026-01-01T10:00:00\n---\n")
    write(vault, "Continuum/Teams/Zoo.md", "- code: otter\n")
    memory.teams.run("zoo", "Clear build_cache")
    agent.will(TALK)
    page = visit(client)
    dialog = page.locator("dialog")
    page.get_by_role("link", name="Workflows").click()
    press(page, "Execute")
    press(dialog, "Run it")
    page.get_by_role("link", name="Timeline").click()
    expect(page.get_by_role("button", name="Do you want to run build_cache?")).to_be_visible()
    press(page, 'Step "Code: Clear build_cache": running')
    expect(dialog).to_contain_text("Earlier lines left out: 500.")
    check_fit(page, "output")
    press(dialog, "Show all")
    expect(dialog.locator("pre")).to_contain_text("line 0")
    agent.script.with_name("go").touch()
    expect(dialog.locator("pre")).to_contain_text("the last line")
    expect(dialog.locator(".tag")).to_have_text("done")
    press(dialog, "Close")
    page.get_by_label("Show", exact=True).select_option("everything")
    for count in (100, 200, 300):
        expect(page.locator(".earlier")).to_contain_text(f"These are the latest {count}.")
        press(page, "Show earlier")
    expect(page.locator(".earlier")).to_be_hidden()
    expect(page.locator(".events a", has_text="Task ")).to_have_count(300)
