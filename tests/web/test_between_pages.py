"""What must hold from one page to the next, in Chromium."""

import pytest

from tests.support import write
from tests.web.test_task_pages import PHONE, many, press  # noqa: F401

pytestmark = pytest.mark.ui


def go(page, address):
    page.evaluate("address => { location.hash = address; }", address)


@pytest.mark.usefixtures("many")
def test_the_overviews_figures_lead_to_as_many_tasks(client, visit, expect):
    page = visit(client)
    for figure, count in (("Ready tasks", 39), ("In progress", 37)):
        link = page.locator(".figures a", has_text=figure)
        expect(link.locator("strong")).to_have_text(str(count))
        link.click()
        expect(page.locator(".board li")).to_have_count(count)
        page.go_back()


@pytest.mark.usefixtures("many")
def test_the_board_follows_the_width_of_the_window(client, visit, expect):
    page = visit(client)
    go(page, "#/tasks")
    cards = page.get_by_role("region", name="Open").locator("li")
    expect(cards).to_have_count(50)
    page.set_viewport_size(PHONE)
    expect(cards).to_have_count(5)


@pytest.mark.usefixtures("many")
def test_back_finds_the_timeline_as_it_was_left(client, visit, expect):
    page = visit(client)
    go(page, "#/timeline")
    page.get_by_label("Show", exact=True).select_option("everything")
    press(page, "Show earlier")
    expect(page.locator(".events li")).to_have_count(112)  # those of this project
    link = page.locator(".events a").nth(110)
    link.click()
    expect(page.locator(".prose")).to_be_visible()
    page.go_back()
    expect(link).to_be_in_viewport()


def test_back_finds_the_earlier_workflows_again(memory, vault, agent, client, visit, expect):
    write(vault, "Continuum/Teams/Zoo.md", "- code: otter\n")
    for number in range(21):
        memory.teams.run("zoo", f"Goal {number}")
    page = visit(client)
    go(page, "#/workflows")
    press(page, "Show earlier")
    link = page.locator(".workflow").nth(20).locator("a").first
    link.click()
    expect(page.locator(".prose")).to_be_visible()
    page.go_back()
    expect(link).to_be_in_viewport()


def test_a_double_click_brings_back_one_memory(memory, client, visit, expect):
    for text in ("Walruses eat clams", "Invoices go out as PDF"):
        memory.forget(memory.remember(text).id, "Wrong")
    page = visit(client)
    go(page, "#/memories?retired=true")
    buttons = page.get_by_role("button", name="Bring back")
    buttons.first.click()
    expect(buttons).to_have_count(1)
    writes = []
    page.on("request", lambda request: request.method == "POST" and writes.append(request.url))
    buttons.dispatch_event("click", {"detail": 2})
    go(page, "#/memories")
    expect(page.locator("main h2")).to_have_text(["1 to 1 of 1"])
    assert not writes


def test_every_backlink_is_within_reach_and_a_hidden_notes_title_leaves_the_tab(vault, client, visit, expect):
    pond = write(vault, "Pond.md", "Water.\n")
    for number in range(103):
        write(vault, f"Fish {number}.md", "[[Pond]]\n")
    page = visit(client, [404])
    go(page, "#/note?ref=Pond")
    page.get_by_text("3 more").click()
    expect(page.get_by_role("link", name="Fish")).to_have_count(103)
    expect(page).to_have_title("Pond · Continuum")
    pond.write_text("---\nprivate: true\n---\nWater.\n")
    expect(page).to_have_title("Note · Continuum")
