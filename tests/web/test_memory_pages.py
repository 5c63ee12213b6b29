"""Browsing, reviewing and correcting memories in Chromium, and input that is neither lost nor doubled."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support import eventually, real_vault
from tests.web.memories import leave_decisions, write_memories
from tests.web.server import serving
from vaultkeeper import Continuum
from vaultkeeper.web.guard import token_of

pytestmark = pytest.mark.ui
REFUSAL = {"ok": False, "error": {"code": "invalid_input", "message": "No.", "remedy": ""}, "meta": {"warnings": []}}


def press(within, name):
    within.get_by_role("button", name=name, exact=True).click()


def hold(page, pattern):
    """Keep the page's writes to some address waiting. Returns what lets them, and all later ones, go on."""
    held, released = [], []

    def on_request(route):
        if released or route.request.method == "GET":
            route.continue_()
        else:
            held.append(route)

    def release():
        released.append(True)
        for route in held:
            route.continue_()

    page.route(pattern, on_request)
    return release


def test_a_thousand_memories_are_browsed_filtered_and_searched(memory, client, visit, expect, vault):
    write_memories(vault / "Continuum")
    page = visit(client)
    expect(page.locator(".figures a").first).to_have_text("1,000Memories")
    page.locator(".figures a").first.click()
    expect(page.locator("main h2")).to_have_text(["1 to 50 of 1,000"])
    press(page, "Older")
    expect(page.locator("main h2")).to_have_text(["51 to 100 of 1,000"])
    link = page.locator(".rows a").nth(40)
    link.scroll_into_view_if_needed()
    position = page.evaluate("scrollY")
    assert position > 1000
    link.click()
    press(page, "Forget")
    page.get_by_label("Why is it wrong?").fill("Half typed")
    page.go_back()
    expect(page.locator("dialog")).to_have_count(0)
    expect(page.locator("html")).to_have_js_property("scrollTop", position)
    page.go_forward()
    press(page, "Forget")
    expect(page.get_by_label("Why is it wrong?")).to_have_value("Half typed")
    page.go_back()
    choices = (("From project", "shop", 500), ("Category", "event", 250), ("Tag", "area3", 50), ("Owner", "ada", 17))
    for label, value, total in choices:
        page.get_by_label(label, exact=True).select_option(value)
        expect(page.locator("main h2")).to_have_text([f"1 to {min(50, total)} of {total}"])

    page.get_by_role("link", name="Review").click()
    expect(page.locator("main .card").first).to_be_visible()
    page.get_by_role("link", name="Search").click()
    expect(page.locator(".rows a")).to_have_count(20)
    press(page, "Show more")
    expect(page.locator(".rows a")).to_have_count(40)
    page.get_by_label("tag", exact=True).fill("nothing")
    expect(page.get_by_text("No note fits these filters.")).to_be_visible()
    page.get_by_label("tag", exact=True).fill("")
    page.get_by_label("Search", exact=True).fill("babadafa")
    expect(page.locator(".rows a").first).to_have_text("Service babadafa")
    page.get_by_label("Search", exact=True).evaluate("e => { e.value = 'bamamama'; e.form.requestSubmit(); }")
    expect(page.locator("h1")).to_have_text("Service bamamama")


def test_a_first_memory_is_made_once_corrected_forgotten_and_brought_back(memory, client, visit, expect):
    page = visit(client)
    expect(page.get_by_text("continuum connect")).to_be_visible()
    press(page, "Add a first memory")
    page.get_by_label("What should agents know?").fill("The API timeout is `30s`")
    posts = []
    page.on("request", lambda request: request.method == "POST" and posts.append(request.url))
    release = hold(page, "**/api/memories?*")
    page.keyboard.press("Control+Enter")
    page.keyboard.press("Control+Enter")
    release()
    expect(page.get_by_text("Get started")).to_have_count(0)
    assert len(posts) == 1
    page.keyboard.press("m")
    page.get_by_role("link", name="The API timeout").click()
    press(page, "Correct")
    page.get_by_label("What is true now").fill("The API timeout is `60s`")
    press(page, "Save")
    expect(page.locator("h1")).to_have_text("The API timeout is 60s")
    press(page, "Pin")
    expect(page.get_by_role("button", name="Unpin")).to_be_visible()
    press(page, "Forget")
    page.get_by_label("Why is it wrong?").fill("By mistake")
    page.keyboard.press("Enter")
    expect(page.get_by_role("button", name="Bring back")).to_be_visible()
    press(page, "Undo")
    expect(page.get_by_role("button", name="Unpin")).to_be_visible()

    page.keyboard.press("m")
    press(page, "Remember")
    page.get_by_label("What should agents know?").fill("The API timeout is `90s`")
    page.keyboard.press("Control+Enter")
    expect(page.locator("#warnings")).to_contain_text("is close")
    page.locator("#toast button").click()
    expect(page.locator(".rows a")).to_have_text(["The API timeout is 90s"])


def test_the_servers_warnings_stay_until_they_are_dismissed(memory, client, visit, expect):
    page = visit(client)
    press(page, "Add a first memory")
    page.get_by_label("What should agents know?").fill("---\nprivate: false\n---\nOtters eat fish")
    page.keyboard.press("Control+Enter")
    expect(page.locator("#warnings")).to_contain_text("its properties do not apply")
    page.get_by_role("link", name="Teams").click()
    press(page, "Dismiss")
    expect(page.locator("#warnings")).to_be_hidden()


def test_every_kind_of_decision_is_made_on_one_page(memory, client, visit, expect, project):
    leave_decisions(memory, project)
    page = visit(client)
    page.get_by_role("link", name="2 proposed memories").click()
    expect(page.locator(".version mark")).to_have_text(["5432", "6543"])
    expect(page.locator(".version").first).to_contain_text("by ada")
    press(page.locator(".version", has_text="6543"), "Keep only this")
    expect(page.locator(".pairs")).to_have_count(0)
    press(page, "Still true")
    expect(page.locator(".stale")).to_have_count(0)
    captain = page.locator(".decision", has_text="captain")
    captain.get_by_label("Who it is for").select_option("personal")
    press(captain, "Accept")
    expect(captain).to_have_count(0)
    press(page, "Reject")
    expect(page.get_by_text("Nothing waits for you")).to_be_visible()
    assert {each.title: each.scope for each in memory.memory.live()} == {
        "Uploads are capped in the limits module": "project",
        "The staging database listens on port 6543": "project",
        "Releases are tagged by the captain": "personal",
    }


def test_quick_typing_and_quick_ticks_all_reach_the_checklist(memory, client, visit, expect):
    page = visit(client, [400])
    release = hold(page, "**/api/checklist?*")
    page.get_by_label("Add an item").press_sequentially("First item\n\nS")
    release()
    expect(page.get_by_label("First item")).to_be_visible()
    page.keyboard.type("econd item\n")
    expect(page.locator("label.item")).to_have_text(["First item", "Second item"])
    release = hold(page, "**/api/checklist/*")
    page.get_by_label("First item").check()
    page.get_by_label("Second item").check()
    release()
    expect(page.locator(".item.done")).to_have_count(2)
    expect(page.locator("#toast")).to_be_hidden()
    assert [item.state for item in memory.checklist.show().items] == ["done", "done"]

    page.route("**/api/checklist?*", lambda route: route.fulfill(status=400, json=REFUSAL))
    page.get_by_label("Add an item").press_sequentially("Refused\n")
    expect(page.locator("#toast.bad")).to_have_text("No.")
    expect(page.get_by_label("Add an item")).to_have_value("Refused")


def test_an_old_token_changes_nothing_and_a_page_that_is_signed_out_clears_itself(memory, client, visit, expect):
    memory.remember("Staging listens on 6543")
    page = visit(client, [401])
    expect(page.locator(".figures")).to_contain_text("Memories")
    page.goto(f"{client.base_url}/?token=old#/memories")
    page.get_by_role("link", name="Staging listens").click()
    press(page, "Correct")
    expect(page.locator("dialog")).to_be_visible()
    token = token_of(memory._context.settings, renew=True)
    expect(page.locator("h1")).to_have_text("You are signed out")
    expect(page.locator("dialog")).to_have_count(0)
    assert "6543" not in page.content()
    client.address = f"{client.base_url}/?token={token}"
    visit(client)
    expect(page.locator("h1")).to_have_text("Staging listens on 6543")


def test_a_first_indexing_shows_its_progress(memory, client, visit, expect):
    page = visit(client)
    expect(page.get_by_text("Get started")).to_be_visible()
    waiting = []
    page.route("**/api/revision?*", lambda route: waiting.append(route))
    page.reload()
    expect(page.locator("#progress")).to_have_text("Reading your notes…")
    step = {"activity": "Indexing", "done": 1200, "total": 6000}
    page.route("**/api/progress?*", lambda route: route.fulfill(json={"ok": True, "data": step, "meta": {}}))
    expect(page.locator("#progress")).to_have_text("Indexing: 1,200 of 6,000 notes")
    waiting[-1].continue_()
    expect(page.locator("#progress")).to_be_hidden()


def test_the_server_tells_its_progress_while_it_indexes_a_real_vault(project, tmp_path):
    Continuum.open(project).init(vault=real_vault("obsidian-hub", tmp_path))
    with serving() as client, ThreadPoolExecutor() as pool:
        revision = pool.submit(client.get, "/api/revision", timeout=600)
        eventually(lambda: (client.get("/api/progress").json()["data"] or {}).get("total", 0) > 1000)
        assert not revision.done()
