"""Links follow a file that sync renames because of a clash."""

import pytest

from tests.support import git

PRIVATE = "---\nprivate: true\n---\n"
LINKS = "[[API]] [[api]] ![[api#Top|it]] [a](api.md#Top) [b](<./api.md>) [[Other/api]]\n\n```\n[[api]]\n```\n"
RELINKED = (
    "[[API]] [[api-2]] ![[api-2#Top|it]] [a](api-2.md#Top) [b](<./api-2.md>) [[Other/api]]\n\n```\n[[api]]\n```\n"
)


def write_twins(machine):
    for path in ("API.md", "api.md", "Other/api.md"):
        machine.write(path, f"at {path}")
    machine.write("Index.md", LINKS)
    machine.write("Map.canvas", '{"nodes": [{"file": "api.md"}]}')
    machine.write("Own.md", f"{PRIVATE}[[API]] [[api]]")
    machine.sync()


def test_each_link_keeps_the_twin_that_it_spells(team, ada, mac):
    write_twins(ada)
    team.settle()
    assert ada.read("api-2.md") == "at api.md"
    assert ada.read("Index.md") == RELINKED
    assert mac.read("Index.md") == RELINKED
    assert ada.read("Map.canvas") == '{"nodes": [{"file": "api-2.md"}]}'
    assert ada.read("Own.md") == f"{PRIVATE}[[API]] [[api-2]]"


def test_links_follow_twins_that_plain_git_checked_out(team, ada, mac):
    write_twins(ada)
    git(mac.folder, "pull")
    mac.sync()
    team.settle()
    first, second = (link.strip("[]") for link in ada.read("Index.md").split()[:2])
    assert ada.read(f"{first}.md") == "at API.md"
    assert ada.read(f"{second}.md") == "at api.md"


def test_a_link_means_the_twin_that_its_writer_had(team, ada, mac):
    ada.write("Plan.md", "theirs")
    ada.write("Theirs.md", "[[plan]]")
    mac.write("plan.md", "made here")
    mac.write("Ours.md", "[[Plan]]")
    mac.write("Own.md", f"{PRIVATE}[[Plan]]")
    team.settle()
    assert ada.read("Theirs.md") == "[[plan]]"
    assert ada.read("Ours.md") == "[[plan-2]]"
    assert mac.read("Own.md") == f"{PRIVATE}[[plan-2]]"


def test_links_follow_a_file_that_gives_way_to_a_folder(team, ada, bob):
    ada.write("Ideas.md/One.md", "one")
    bob.write("Ideas.md", "a note")
    bob.write("Index.md", "[[Ideas]]")
    team.settle()
    assert ada.read("Index.md") == "[[Ideas-2]]"


@pytest.mark.parametrize(
    ("path", "link", "relinked"),
    [
        ("Ideas.md", "[mine](Ideas.md)", "[mine](Ideas%20%28mine%29.md)"),
        ("Scan.png", "![[Scan.png]]", "![[Scan (mine).png]]"),
    ],
)
def test_unshared_links_follow_a_file_that_is_moved_aside(team, ada, bob, path, link, relinked):
    ada.write(path, "theirs")
    ada.write("Theirs.md", link)
    bob.write(path, f"{PRIVATE}mine")
    bob.write("Own.md", PRIVATE + link)
    team.settle()
    assert bob.read("Own.md") == PRIVATE + relinked
    assert bob.read("Theirs.md") == link
