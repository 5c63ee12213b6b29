import pytest

from tests.support import paths, write


@pytest.mark.parametrize(
    ("one", "two"),
    [
        ("login", "log in"),
        ("login", "Log-in"),
        ("login", "logged in"),
        ("logins", "log in"),
        ("setup", "setting up"),
        ("backend", "back end"),
        ("timeout", "timed out"),
        ("filename", "file name"),
    ],
)
def test_a_word_is_found_whether_it_is_written_as_one_or_as_two(folder, vault, one, two):
    for text, query in ((one, two), (two, one)):
        write(vault, "a.md", f"First line\n\nAbout {text} here")
        assert [(hit.path, hit.line) for hit in folder.recall(query)] == [("a.md", 3)]


def test_the_parts_of_a_word_count_only_side_by_side(folder, vault):
    for number in range(30):
        write(vault, f"{number}.md", "The log is in the catalog in the log index")
    write(vault, "two.md", "Users log\nin with a badge")
    write(vault, "one.md", "Users login with a badge")
    write(vault, "How to log in.md", "With a badge")
    assert sorted(paths(folder.recall("login"))) == ["How to log in.md", "one.md", "two.md"]
    assert sorted(paths(folder.recall("log in", limit=3))) == ["How to log in.md", "one.md", "two.md"]


def test_function_words_are_not_the_parts_of_a_word(folder, vault):
    write(vault, "a.md", "It was her idea")
    assert folder.recall("washer") == []
