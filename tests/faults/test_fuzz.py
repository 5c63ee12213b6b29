"""The parsers and the merger, on any mixture of Markdown's and YAML's signs. FUZZ says how many examples each."""

import os

from hypothesis import given, settings
from hypothesis import strategies as st

from vaultkeeper import ContinuumError
from vaultkeeper.sync.merge_notes import merge_note
from vaultkeeper.vault.body import Body, State
from vaultkeeper.vault.header import read_header
from vaultkeeper.vault.parsing import parse_note
from vaultkeeper.vault.splice import set_properties
from vaultkeeper.vault.text import decode

SIGNS = [
    *(
        b"\n",
        b"\n",
        b"\n",
        b"\r\n",
        b"\r",
        b" ",
        b"  ",
        b"\t",
        b"---\n",
        b"...\n",
        b"\xef\xbb\xbf",
        b"\xe9",
        b"\xc2\x85",
    ),
    *(
        b"a: ",
        b"b: 1\n",
        b"tags:",
        b"status: ",
        b"Status: x\n",
        b"created: ",
        b"id: ",
        b"private: ",
        b"2026-02-30",
        b"0000",
    ),
    *(
        b"- ",
        b"- [ ] ",
        b"\n- [ ] i",
        b"\n- [x] j",
        b"1. [/] ",
        b"> ",
        b"# ",
        b"## Steps\n",
        b"```",
        b"%%",
        b"<!--",
        b"-->",
    ),
    *(
        b"[[",
        b"]]",
        b"[",
        b"]",
        b"(",
        b")",
        b"{",
        b"}",
        b"'",
        b'"',
        b"|",
        b">-",
        b"&k ",
        b"*k",
        b"!!",
        b"? ",
        b"#",
        b"^",
        b",",
    ),
    *(b"word", "水\u2028".encode()),
]
texts = st.lists(st.sampled_from(SIGNS), max_size=12).map(b"".join)
notes = texts | st.builds(lambda header, body: b"---\n" + header + b"\n---\n" + body, texts, texts)
fuzz = settings(max_examples=int(os.environ.get("FUZZ") or 200))


def parts(data):
    header = read_header(text := decode(data))
    return header, text[header.size :]


@fuzz
@given(notes)
def test_any_bytes_are_read_as_a_note(own, data):
    assert parse_note(own, "Tasks/Pond.md", data).note.path == "Tasks/Pond.md"


@fuzz
@given(notes)
def test_a_property_edit_is_refused_or_changes_that_property_alone(data):
    try:
        header, body = parts(set_properties(data, {"zone": "north"}, path="a.md"))
    except ContinuumError:
        return
    assert not header.problem and header.properties.first("zone") == "north" and body == parts(data)[1]
    assert all(header.properties.first(key) == parts(data)[0].properties.first(key) for key in ("a", "b", "status"))


@fuzz
@given(notes)
def test_ticking_an_item_changes_one_byte_of_the_checklist(data):
    lines = parts(data)[0].lines
    assert Body(data, lines).to_bytes() == data
    for at, item in enumerate(Body(data, lines).items()):
        (body := Body(data, lines)).change_item(item, State.DROPPED)
        after = body.to_bytes()
        assert sum(old != new for old, new in zip(data, after, strict=True)) <= 1
        assert Body(after, lines).items()[at].state is State.DROPPED


@fuzz
@given(notes, notes, notes)
def test_a_merge_takes_a_change_on_one_side_and_breaks_no_sound_header(base, first, second):
    assert merge_note(base, first, base).kept == merge_note(base, base, first).kept == first
    if not parts(first)[0].problem and not parts(second)[0].problem:
        assert not parts(merge_note(base, first, second).kept)[0].problem
