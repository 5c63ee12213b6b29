"""A note as HTML in which its text stays text: no tag of its own, no script address and nothing from the network."""

import re
from dataclasses import dataclass
from html import escape, unescape
from typing import Any
from urllib.parse import quote, unquote

import mistune

from vaultkeeper.index.link_resolver import choose_path
from vaultkeeper.search.hits import obsidian_uri
from vaultkeeper.search.links import LinkedNote, Links
from vaultkeeper.search.note_view import ShownNote
from vaultkeeper.vault import ids
from vaultkeeper.vault.markdown import LONGEST_RENDERED, PLUGINS
from vaultkeeper.vault.properties import key_form, means_yes, texts_in
from vaultkeeper.vault.text import caseless

# No SVG, which can hold scripts.
IMAGE_TYPES = {"png": "image/png", "jpg": "image/jpeg", "jpeg": "image/jpeg", "gif": "image/gif", "webp": "image/webp"}
_CALLOUT = re.compile(r"<p>\[!([\w-]{1,30})\]([+-]?)[ \t]*(.*?)(?:<br />\n|</p>\n)", re.DOTALL)
_HAS_SCHEME = re.compile(r"\s*(?:[\w+.-]+:|[/\\]{2})")


@dataclass(frozen=True)
class RenderedNote(ShownNote):
    """`fields` has each property's value as HTML too. `uri` opens the note in Obsidian."""

    html: str
    fields: dict[str, str]
    pinned: bool
    backlinks: list[LinkedNote]
    uri: str
    live: bool = True  # a field here, so that the page is sent it


def rendered(note: ShownNote, links: Links) -> RenderedNote:
    """Render a note whose links have been resolved."""
    renderer = _Renderer(links)
    html = _body_html(note.body, renderer)
    values = {key: list(texts_in(value)) for key, value in note.properties.items()}
    fields = {key: ", ".join(map(renderer.property_value, texts)) for key, texts in values.items() if texts}
    pinned = any(key_form(key) == "pinned" and any(map(means_yes, texts)) for key, texts in values.items())
    backlinks = list({each.file: each for each in links.backlinks}.values())
    return RenderedNote(
        **vars(note),
        html=html,
        fields=fields,
        pinned=pinned,
        backlinks=backlinks,
        uri=obsidian_uri(note),
        live=note.live,
    )


def image_type(path: str) -> str | None:
    """Return the media type of a file that the page shows as a picture."""
    return IMAGE_TYPES.get(path.rpartition(".")[2].lower())


def _body_html(body: str, renderer: "_Renderer") -> str:
    if len(body) > LONGEST_RENDERED:
        return f"<pre>{escape(body)}</pre>"
    markdown = mistune.create_markdown(
        renderer=renderer, hard_wrap=True, plugins=[*PLUGINS, "url", "footnotes", _comments]
    )
    return str(markdown(body))


def _comments(md: mistune.Markdown) -> None:
    md.inline.register(
        "comment",
        r"%%[^%]{0,5000}%%|<!--[^>]{0,5000}-->|(?<=\S) \^[A-Za-z0-9-]+(?=\n|$)",
        lambda _, match, __: match.end(),
        before="inline_html",
    )


class _Renderer(mistune.HTMLRenderer):
    def __init__(self, links: Links) -> None:
        super().__init__(escape=True)
        # `links` has resolved them all. Two links to one name lead apart if their labels hold different ids.
        self._notes = {caseless(each.target): each.path for each in links.outgoing} | {"": links.note.path}
        self._labelled = {(caseless(each.target), each.label.strip()): each.path for each in links.outgoing}
        self._files = [each.target for each in links.attachments]

    def property_value(self, text: str) -> str:
        if re.fullmatch(r"\[\[[^\[\]]+\]\]", text):
            return self.wikilink(text)
        return escape(text)

    def wikilink(self, text: str) -> str:
        target, _, label = text.lstrip("!")[2:-2].replace("\\|", "|").partition("|")
        name, _, fragment = target.partition("#")
        if text.startswith("!") and (picture := self._picture(name.strip(), name)):
            return picture
        shown = label or " › ".join(filter(None, (ids.split_name(name)[0], fragment)))
        return self._inside(name.strip(), fragment, escape(shown), label)

    def link(self, text: str, url: str, title: str | None = None) -> str:
        if re.match(r"(?i)https?://|mailto:", url):
            return f'<a href="{escape(url)}" rel="noopener noreferrer" target="_blank">{text}</a>'
        if _HAS_SCHEME.match(url):
            return text
        name, _, fragment = unquote(url).partition("#")
        return self._inside(name, fragment, text, text)

    def image(self, text: str, url: str, title: str | None = None) -> str:
        alt = unescape(re.sub(r"<[^>]*>", "", text))
        if not _HAS_SCHEME.match(url) and (picture := self._picture(unquote(url), alt)):
            return picture
        return self.link(f"Image: {escape(alt or url[:80])}", url)

    def footnote_ref(self, key: str, index: int) -> str:
        return f"<sup>{index}</sup>"  # an address with a fragment would leave the page

    def footnote_item(self, text: str, key: str, index: int) -> str:
        return f"<li>{text}</li>\n"

    def heading(self, text: str, level: int, **attrs: Any) -> str:
        tag = f"h{min(level + 1, 6)}"  # the page's first heading is the title
        return f"<{tag}>{text}</{tag}>\n"

    def block_html(self, html: str) -> str:
        shown = re.sub(r"(?s)<!--(?:(?!<!--).)*?-->", "", html).strip()
        return f"<p>{escape(shown)}</p>\n" if shown else ""

    def block_quote(self, text: str) -> str:
        if not (callout := _CALLOUT.match(text)):
            return super().block_quote(text)
        kind = callout[1].lower()
        title = callout[3] or kind.capitalize()
        rest = text[callout.end() :]
        if callout[0].endswith("<br />\n"):  # the title's paragraph goes on
            rest = f"<p>{rest}"
        opened = " open"
        if callout[2] == "-":
            opened = ""
        return f'<details class="callout" data-kind="{kind}"{opened}><summary>{title}</summary>{rest}</details>\n'

    def table_cell(self, text: str, align: str | None = None, head: bool = False) -> str:
        tag = "th" if head else "td"  # mistune aligns with a style attribute, which the page's policy forbids
        return f'<{tag} class="{align or "left"}">{text}</{tag}>'

    def _inside(self, name: str, fragment: str, shown: str, label: str) -> str:
        path = self._labelled.get((caseless(name), label.strip())) or self._notes.get(caseless(name))
        if not path:
            return f'<span class="unresolved">{shown}</span>'
        address = f"#/note?ref={quote(path, safe='')}"
        if fragment:
            address += f"&amp;at={quote(fragment)}"
        return f'<a href="{address}">{shown}</a>'

    def _picture(self, target: str, alt: str) -> str | None:
        path = choose_path(self._files, self._notes[""], target) or ""
        if not image_type(path):
            return None
        return f'<img data-path="{escape(path)}" alt="{escape(alt)}">'
