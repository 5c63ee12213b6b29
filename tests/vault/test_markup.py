import re
from urllib.parse import unquote

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support import real_vault
from vaultkeeper.cli.markdown import parse
from vaultkeeper.vault.header import read_header
from vaultkeeper.vault.markup import Link, scan_markup
from vaultkeeper.vault.text import decode

BLOCKS = [
    "# Top [[in heading]]",
    "## Second ##",
    "Underlined\n===",
    "Text with [[A]], *[[B_c_d|label]]* and ![[pic.png]].",
    "Inline `[[not]]` and ``a ` [[nor]]`` but [real](My%20Note.md#Part).",
    "```python\n# comment\n[[fenced]]\n```",
    "~~~\n```\n[[tilde]]\n~~~",
    "````\n```\n# inner\n```\n````",
    "Plain.\n\n    # indented [[code]]",
    "- item [[L]]\n  ```\n  [[in list code]]\n  ```\n- [next](next.md)",
    "1. one\n\n    continued [[M]]",
    "> quote [[Q]]\n> ```\n> [[quoted code]]\n> ```\n> ### Quoted heading",
    "> ```\n> never closed [[x]]",
    "<!-- [[commented]] -->",
    "<!--\n## Commented\n\n[[out]]\n-->",
    r"Escaped \[[not]] and [web](https://example.com/a.md) and [spaced](<a b.md>).",
    "| a | b |\n|---|---|\n| [[T]] | `[[no]]` |",
    "***",
    "#tag is no heading",
]


def by_mistune(text):
    levels, targets = [], []

    def visit(tokens):
        for token in tokens:
            if token["type"] == "heading":
                levels.append(token["attrs"]["level"])
            elif token["type"] == "wikilink":
                targets.append(re.split(r"\\?\||#", token["raw"].lstrip("!")[2:-2])[0].strip())
            elif token["type"] in ("link", "image") and not re.match(r"[\w+.-]+:|//|$", token["attrs"]["url"]):
                targets.append(unquote(token["attrs"]["url"].partition("#")[0]))
            visit(token.get("children", []))

    visit(parse(text))
    return levels, set(targets)


def by_scanner(text):
    markup = scan_markup(text)
    return [heading.level for heading in markup.headings], {link.target for link in markup.links}


@settings(max_examples=400)
@given(st.lists(st.sampled_from(BLOCKS), max_size=6))
def test_the_scanner_finds_the_headings_and_links_that_mistune_finds(blocks):
    text = "\n\n".join(blocks) + "\n"
    assert by_scanner(text) == by_mistune(text)


def test_the_scanner_agrees_with_mistune_on_a_real_vault(tmp_path):
    texts = [decode(file.read_bytes()) for file in sorted(real_vault("obsidian-hub", tmp_path).rglob("*.md"))[::4]]
    bodies = [text[read_header(text).size :] for text in texts]
    # Obsidian sees links and headings right after an HTML tag, and mistune does not.
    assert sum(by_scanner(body) != by_mistune(body) for body in bodies) < len(bodies) / 500


def test_links_keep_their_fragment_label_and_line():
    assert scan_markup("x\n[[dir/A#B#C|see]] ![[D#^b1]]\n| [[E\\|e]] | [[#Top]] [f](F%20g.md#H)", 5).links == [
        Link("dir/A", "B#C", "see", 6),
        Link("D", "^b1", "", 6, embed=True),
        Link("E", "", "e", 7),
        Link("", "Top", "", 7),
        Link("F g.md", "H", "f", 7),
    ]


def test_html_tags_link_to_their_files():
    text = """<img width=80 SRC="a%20b.png?v=2">\n<a href='c.pdf#page=2'>c</a> <video src=d.mp4 poster="e.png">
<img src="https://example.com/no.png"> <a href="#top" title='a src="no.png"'>
`<img src="no.png">` <!-- <img src="no.png"> -->"""
    assert [(link.target, link.line, link.embed) for link in scan_markup(text).links] == [
        ("a b.png", 1, True),
        ("c.pdf", 2, False),
        ("d.mp4", 2, True),
        ("e.png", 2, True),
    ]


def test_tags_count_outside_code_only():
    text = '#a/b, #日本語。 #y1984 #1984 x#no [[N #no]] `#no` <b style="color: #fff"> \\#no\n```\n#no\n```\n# Head #c'
    assert scan_markup(text).tags == ["a/b", "日本語", "y1984", "c"]


def test_block_ids_have_their_lines():
    assert scan_markup("One ^first\n\n- two ^b-2\n\n^table\nx^2\n```\ny ^no\n```").blocks == {
        "first": 1,
        "b-2": 3,
        "table": 5,
    }


@pytest.mark.parametrize(
    "piece", ["[", "[[", "](", "[a](", "`", "` ``", "<!--", "<a ", "> ", "- ", "$$ a", "#", " ", "^"]
)
def test_a_long_run_of_openers_is_scanned_to_its_end(piece):
    assert scan_markup("x" * (piece == "`") + piece * 100_000 + "\n\n\n[[end]]").links[-1].target == "end"
