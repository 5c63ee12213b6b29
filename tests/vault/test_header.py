import pytest
from hypothesis import given
from hypothesis import strategies as st

from vaultkeeper.vault.header import below_header, read_header


def typed(text):
    return read_header(text).properties.as_typed()


def test_scalars_stay_as_typed():
    assert typed("---\na: no\nb: 007\nc: 12:30\nd: 1e3\ne:\ncontent: x\nhandler: y\n---\n") == {
        "a": "no",
        "b": "007",
        "c": "12:30",
        "d": "1e3",
        "e": None,
        "content": "x",
        "handler": "y",
    }


def test_unquoted_links_and_template_fields_are_text():
    assert typed("---\nup: [[Pond log]]\nd: {{date}}\nlist:\n  - [[A|b]]\n---\n") == {
        "up": "[[Pond log]]",
        "d": "{{date}}",
        "list": ["[[A|b]]"],
    }


@pytest.mark.parametrize(
    "text", ["---\nSome prose\n---\nMore", '{"a": 1}\ntext', "---\n# Heading\n---\n", "---\n- a\n- b\n---\n", "---"]
)
def test_text_that_only_looks_like_a_header_is_body(text):
    header = read_header(text)
    assert (header.size, header.problem) == (0, None)


@pytest.mark.parametrize(
    ("source", "line"),
    [
        ("id: x\ntitle: Kiln: second firing\n", 3),
        ("id: x\ntags: [kiln\nzone: 3\n", 3),
        ("id: x\na: 1\na: 2\n", 4),
        ("id: x\na: *bold*\n", 3),
        ("id: x\na: " + "[" * 50_000 + "\n", 3),
        ("id: x\na: " + "b" * 200_000 + "\n", 1),
    ],
    ids=range(6),
)
def test_a_broken_header_names_its_line_and_keeps_its_sound_properties(source, line):
    header = read_header(f"---\n{source}---\nText")
    assert header.problem.line == line
    assert header.properties.first("id") == "x"
    assert header.size == 0


def test_aliases_cannot_multiply_a_small_header():
    levels = "".join(f"a{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 9)}]\n" for n in range(1, 12))
    assert "values" in read_header(f"---\na0: &a0 [x, y]\n{levels}---\n").problem.message


@pytest.mark.parametrize(
    "line", ["tags: a, b", "Tags: [a, b]", 'tags: "#a #b"', "tags: #a #b", "tag: a b", "tags:\n- a\n- '#b'\n-"]
)
def test_tags_are_read_however_they_were_typed(line):
    assert read_header(f"---\n{line}\n---\n").properties.tags() == ["a", "b"]


@pytest.mark.parametrize(
    ("text", "private"),
    [
        ("---\nprivate: true\n---\n", True),
        ("---\nPrivate: Yes\n---\n", True),
        ("\n--- \nprivate: 'true'\n---\n", True),
        ("---\nprivate:true\n---\n", True),
        ("---\ntitle: a: b\nprivate: false\n---\n", True),
        ("---\nprivate: true\n\nNo closing rule", True),
        ("<<<<<<< HEAD\n---\nprivate: true\n---\n=======\n>>>>>>> b\n", True),
        ("---\ntitle: x\n\nprivate: true\ntext", True),
        *((f"---\n{line}\n---\n", True) for line in ("private true", "private：true", "- private: true")),
        ('---\n{"a": 1, "private": true\n---\n', True),
        (" ---\nprivate: true\n---\n", True),
        ("\ufeff---\nprivate: true\n---\n", True),
        ("---\ntitle: x\n  private:true\n---\n", True),
        ("---\nscope: private\n---\n", True),
        ("private: true\n\nNo rules at all", True),
        ("Text\n\nprivate:: true\n", True),
        ("+++\ntitle = 'x'\nprivate = true\n+++\n", True),
        ("---\na: 1\n---\n\n# Title\n\n---\nb: 2\nprivate: yes\n---\n", True),
        ("---\n# private: true\na: 1\n---\n", False),
        ("Hide it so:\n\n```\n---\nprivate: true\n---\n```\n", False),
        ("Hide it so:\n\n> ---\n> private: true\n> ---\n", False),
        ("Set `private: true` in its header\n\n---\n", False),
        ('In package.json we have\n\n"private": true,\n\nand that is all', False),
        ("---\nMy private beach\n---\n", False),
        ("---\nprivate: false\n---\n", False),
        ("---\nprivate:\n---\n", False),
        ("---\ntitle: private beach\n---\nprivate: true", True),
        ("---\npriavte: true\n---\n", True),
        ("A session [private:: hr only]", True),
        ("A session (private:: no)", False),
        ("# Title\n\n---\nprivate: always\n---\n", True),
        ("# Title\n---\nscope:\n  - private\n---\n", True),
        *((f"Text\n\n{start}private:: true", True) for start in ("1. ", "+ ", "- [ ] ", "2) [x] ", "> ", "## ")),
        ("> [!info] Meta\n> private:: true", True),
        ("> [!info]- private:: true", True),
        ("Text\n\n> [!info] Meta\n> owner: me\n> private: true", True),
        *((f"Text %% private{colons} true %% and more", True) for colons in (":", "::")),
        *((f"Text\n\n<!-- private{colons} true -->", True) for colons in (":", "::")),
        *((f"Text\n\n{field}", True) for field in ("**private**:: true", 'private :: "yes"', "| private:: ✅ |")),
        ("# Title\nprivate: true\n\nText", True),
        ("# Title\n\ntags: a\nprivate = true\n\nText", True),
        ("# Title\n\nText\nprivate: true\n", True),
        *((f"Text %% private:: {value} %%", False) for value in ("false", '"no"', "")),
        ("Text <!-- private:: -->", False),
        ("Write private:: true to hide a note, or `%% private:: true %%`.", False),
        ("1. `private:: true` hides a note", False),
        ("> [!tip]\n> ```\n> private:: true\n> ```", False),
        ("# Title\n\nPrivate: yes, but only the garden.", False),
        ("# Title\n\nOur repositories.\n\nPublic: 3\nPrivate: 1\n", False),
        *((f"{start}private: true\n- Salary", True) for start in ("- ", "* ", "1. ", "> ", "> - ", "-\t")),
        ("---\na: 1\n---\n# Title\n\n- tags: pay\n- private: true\n- Salary", True),
        *((f"Hide it so:\n\n{start}private: true", False) for start in ("- ", "> ")),
        ("- Hide it with\n  - private: true", False),
        ("- private: true hides a note", False),
        ("```\n- private: true\n```", False),
        ("# The repository\n- Owner: acme\n- Private: yes\n", True),
        ("The repository has these settings.\n- Owner: acme\n- Private: yes\n", False),
    ],
)
def test_privacy_errs_on_the_side_of_hiding(text, private):
    assert read_header(text).private is private


def test_a_field_that_may_be_code_hides_the_note_and_is_a_problem():
    header = read_header("Text\n\nThe sealed trait (private::Sealed) blocks others.")
    assert header.private
    assert header.problem.line == 3
    assert not read_header("[private::true]").problem
    assert not read_header("(scope::private_items)").private


@given(st.text(alphabet="ab:-[]{}\"'#&*!|>? \t\n,\x85\x07é", max_size=60))
def test_no_header_makes_the_reader_raise(source):
    text = f"---\n{source}\n---\nbody"
    assert text[read_header(text).size :].endswith("body")


@pytest.mark.parametrize(
    "text",
    ["---\nid: K-1\ntags: [a]\n---\nSaid\n---\nMore", "Said", "---\nOnly prose\n---\nSaid", "---\nid: K-1\nSaid"],
)
def test_the_text_below_a_header_starts_where_reading_it_ends(text):
    assert below_header(text) == text[read_header(text).size :]
