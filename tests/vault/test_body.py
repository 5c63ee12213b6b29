from hypothesis import given
from hypothesis import strategies as st

from vaultkeeper.vault.body import Body, State

KNOWN = ("Plan", "Steps", "Notes")
LINES = ["## Steps", "### Notes", "\\## Plan", "# Top", "### Other", "text", "", "---", "```\n## Steps\n```"]


def test_checkboxes_are_read_with_or_without_a_marker_and_not_in_code():
    text = "[ ] a\n- [X] b\n  * [/] c\n1. [-] d\n- [>] e\n- [] f\n"
    text += "[x](link)\n[a] no\n- [[link]]\n- [ ]\n```\n- [ ] no\n```\n"
    assert [(item.text, item.state.mark) for item in Body(text.encode(), 0).items()] == list(
        zip("abcdef", " x/-  ", strict=True)
    )


def test_an_edit_keeps_every_other_byte():
    body = Body(b"\xef\xbb\xbfcaf\xe9\r\n## plan:\r\nold\r\n\r\n## Mine\r\n* [ ] caf\xe9", 0, KNOWN)
    body.change_item(body.items()[0], State.DONE)
    body.set_text("Plan", "new\nplan")
    body.append("Notes", ["- n"])
    assert body.to_bytes() == (
        b"\xef\xbb\xbfcaf\xe9\r\n## plan:\r\nnew\r\nplan\r\n\r\n## Mine\r\n* [x] caf\xe9\r\n\r\n## Notes\r\n- n\r\n"
    )


@given(st.lists(st.sampled_from(LINES), min_size=1, max_size=5).map("\n".join), st.sampled_from([None, "Plan"]))
def test_text_cannot_break_out_of_its_section(text, name):
    body = Body(b"## Plan\n\n## Steps\nsteps\n", 0, KNOWN)
    body.set_text(name, text)
    assert (body.text(name), body.text("Steps"), body.span("Notes")) == (text.strip("\n"), "steps", None)


def test_a_fence_left_open_does_not_swallow_the_next_section():
    body = Body(b"## Plan\n## Steps\n- [ ] a\n", 0, KNOWN)
    body.set_text("Plan", "```sh\nmake")
    assert len(body.items()) == 1


def test_a_step_keeps_its_block_id_and_its_bytes():
    body = Body(b"- [ ] caf\xe9\n- [ ] old ^a1\n", 0)
    body.set_text(None, "About")
    body.change_item(body.items()[1], None, "new")
    assert body.to_bytes() == b"About\n- [ ] caf\xe9\n- [ ] new ^a1\n"
