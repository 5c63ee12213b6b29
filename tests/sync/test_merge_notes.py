import pytest
from hypothesis import given
from hypothesis import strategies as st

from vaultkeeper.sync.merge_notes import merge_note
from vaultkeeper.vault.header import read_header
from vaultkeeper.vault.text import decode


def note(header, body="Text\n"):
    return f"---\n{header}\n---\n{body}"


def merge(*versions):
    return merge_note(*(version and version.encode() for version in versions))


CLEAN = {
    "different properties": [note("a: 1\nb: 1"), note("a: 2\nb: 1"), note("a: 1\nb: 2"), note("a: 2\nb: 2")],
    "comments and scalars stay as typed": [
        note("zone: 3 # keep\naisle: 007"),
        note("zone: 3 # keep\naisle: 007\nstatus: open"),
        note("# mine\nzone: 4 # keep\naisle: 007"),
        note("# mine\nzone: 4 # keep\naisle: 007\nstatus: open"),
    ],
    "lists are sets": [note(f"tags: [{tags}]") for tags in ("a, b", "a, b, c", "b, d", "b, c, d")],
    "tags as typed": [note(f"tags: {tags}") for tags in ("a, b", "a, b, c", '"#a"', "[a, c]")],
    "a list removed and added to": [
        note("x: 1\ntags: [a]"),
        note("x: 1"),
        note("x: 1\ntags: [a, b]"),
        note("x: 1\ntags: [b]"),
    ],
    "a value only restyled": [note('a: "x"'), note("a: x"), note("a: y"), note("a: y")],
    "two spellings of a status": [note(f"status: {said}") for said in ("open", "Done", "completed", "Done")],
    "a header on one side": ["Text\n", note("id: K-1"), "Text\nMore\n", note("id: K-1", "Text\nMore\n")],
    "neighbouring lines": ["a\nb\n", "A\nb\n", "a\nB\n", "A\nB\n"],
    "both append": ["a", "a\nb", "a\nc\n", "a\nb\nc\n"],
    "both start a section": ["a\n", "a\n\n## Notes\n- b\n", "a\n\n## Notes\n- c\n", "a\n\n## Notes\n- b\n- c\n"],
    "neighbouring ticks": ["- [ ] a\n- [ ] b\n", "- [x] a\n- [ ] b\n", "- [ ] a\n- [/] b\n", "- [x] a\n- [/] b\n"],
    "a tick follows a move": ["- [ ] a\n- [ ] b\n", "- [ ] b\n- [ ] a\n", "- [x] a\n- [x] b\n", "- [x] b\n- [x] a\n"],
    "respelt and ticked": [
        "- [ ] Cap retires\n",
        "- [ ] Cap retries.\n",
        "- [x] Cap retires\n",
        "- [x] Cap retries.\n",
    ],
    "one item under two headings": [
        "# A\n# B\n",
        "# A\n- [x] i\n# B\n",
        "# A\n# B\n- [ ] i\n",
        "# A\n- [x] i\n# B\n- [ ] i\n",
    ],
    "members keep their types": [
        note(f"x: [{items}]") for items in ('"12"', '"12", true', '"12", 2.5', '"12", true, 2.5')
    ],
    "both add one item": ["- [ ] a\n", "- [ ] b\n- [ ] a\n", "- [ ] a\n- [x] b\n", "- [x] b\n- [ ] a\n"],
    "both sweep and add": ["- [x] a\n", "- [ ] b\n", "- [ ] c\n", "- [ ] b\n- [ ] c\n"],
    "both start a checklist": [
        None,
        "- [ ] a\n",
        note("topic: T", "- [ ] b\n"),
        note("topic: T", "- [ ] a\n- [ ] b\n"),
    ],
    "a Windows save": [
        note("a: 1"),
        "\ufeff" + note("a: 1").replace("\n", "\r\n"),
        note("a: 2"),
        "\ufeff" + note("a: 2").replace("\n", "\r\n"),
    ],
    "a broken header": [note("t: a: b", f"{body}\n") for body in ("a\nb", "A\nb", "a\nB", "A\nB")],
}


@pytest.mark.parametrize("case", CLEAN)
def test_changes_to_different_things_merge(case):
    *versions, expected = CLEAN[case]
    assert merge(*versions) == (expected.encode(), expected.encode(), [])


@pytest.mark.parametrize(
    ("versions", "kept", "other", "about"),
    [
        ([note("a: 1\nb: 1"), note("a: 2\nb: 1"), note("a: 3\nb: 3")], note("a: 2\nb: 3"), note("a: 3\nb: 3"), ["a"]),
        (["a\nb\n", "x\nb\n", "y\nB\n"], "x\nb\n", "y\nB\n", ["the text"]),
        (["a\nb\n", "b\n", "A\nb\n"], "A\nb\n", "b\n", ["the text"]),
        (["- [ ] a\n", "- [x] a\n", "- [-] a\n"], "- [x] a\n", "- [-] a\n", ["the text"]),
        (["- [ ] step 1\n", "- [ ] step 2\n", "- [x] step 1\n"], "- [ ] step 2\n", "- [x] step 1\n", ["the text"]),
        (
            ["- [ ] drop it\n", "- [ ] do not drop it\n", "- [x] drop it\n"],
            "- [ ] do not drop it\n",
            "- [x] drop it\n",
            ["the text"],
        ),
        ([None, "One pond\n", "Another\n"], "One pond\n", "Another\n", ["the text"]),
        ([note("a: 1"), note("a: [1"), note("a: 1\nb: 2")], note("a: 1\nb: 2"), note("a: [1"), ["the text"]),
    ],
)
def test_changes_to_the_same_thing_give_both_versions(versions, kept, other, about):
    assert merge(*versions) == (kept.encode(), other.encode(), about)


def test_bytes_that_are_not_utf8_survive():
    assert merge_note(b"caf\xe9\na\n\nb\n", b"caf\xe9\nA\n\nb\n", b"caf\xe9\na\n\nB\n").kept == b"caf\xe9\nA\n\nB\n"


PIECES = [
    "---",
    "a: 1",
    "a: 2",
    "tags: [x, y]",
    "tags:",
    "  - z",
    "b: &k v",
    "c: *k",
    "# h",
    "",
    "- [ ] i",
    "- [x] i",
    "- [ ] j",
    "p",
    "```",
]
texts = st.lists(st.sampled_from(PIECES), max_size=9).map("\n".join)
notes = st.one_of(texts, st.builds(note, texts, texts)).map(str.encode)


@given(st.none() | notes, notes, notes)
def test_any_merge_gives_a_header_as_sound_as_one_side_had(base, first, second):
    merged = merge_note(base, first, second)
    if base not in (first, second) and not all(read_header(decode(side)).problem for side in (first, second)):
        assert not read_header(decode(merged.kept)).problem
    assert merged.about or merged.kept == merged.other


@given(st.data())
def test_no_new_line_is_lost_and_no_deleted_line_comes_back_unreported(data):
    base = [data.draw(st.sampled_from(["", "- [ ] ", "- [x] "])) + f"old {number}" for number in range(6)]

    def edited(name):
        lines = [line for line in base if data.draw(st.integers(0, 3))]
        for number in range(data.draw(st.integers(0, 3))):
            lines.insert(
                data.draw(st.integers(0, len(lines))), data.draw(st.sampled_from(["", "- [ ] "])) + f"{name} {number}"
            )
        return lines

    first, second = edited("first"), edited("second")
    merged = merge_note(*("".join(f"{line}\n" for line in lines).encode() for lines in (base, first, second)))
    kept, other = (version.decode().splitlines() for version in merged[:2])
    assert {*first, *second} - set(base) <= {*kept, *other}
    assert merged.about or sorted(kept) == sorted({*first, *second} - set(base) | (set(first) & set(second)))
