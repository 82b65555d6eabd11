"""The text that a reader would see of HTML, BBCode, shortcodes and Markdown links."""

import html
import re

import pyarrow as pa
import pyarrow.compute as pc

from nearkin.tasks.ingest.cells import each_distinct

# Angle brackets alone are no sign of HTML: `vector<int>` and `<ann@example.com>` are text.
_BARE_TAGS = "br|hr|p|li|ul|ol|div|span|h[1-6]|strong|em|b"
_HTML = re.compile(rf"(?i)</[a-z][\w:-]*\s*>|<({_BARE_TAGS})\s*/?>|<[a-z][\w:-]*\s+[\w:-]+=[^<>]*>|<!--")
_ENTITY = re.compile(r"&#?\w+;")
_CLOSED_CODE = re.compile(r"\[/([a-z][\w-]*)\]", re.IGNORECASE)
_CODE = re.compile(r"\[/?([a-z][\w-]*)([ =][^\[\]]*)?\]", re.IGNORECASE)
_LINK_TARGET = re.compile(r"""\]\((mailto:|#|[\w.:-]*/|[\w-]+\.[a-z])[^\s()]*( "[^"]*")?\)""")
_MAY_BE_MARKUP = r"<[a-zA-Z/!]|&#?\w+;|\[/|\]\("
_INLINE = ["b", "em", "font", "i", "mark", "s", "small", "strong", "sub", "sup", "u", "wbr"]


def without_markup(texts: pa.Array) -> pa.Array:
    marked = pc.match_substring_regex(texts, _MAY_BE_MARKUP).fill_null(False)
    if not marked.true_count:
        return texts
    return pc.replace_with_mask(texts, marked, each_distinct(texts.filter(marked), _visible, pa.string()))


def _visible(text: str) -> str:
    text = text.replace("<![CDATA[", " ").replace("]]>", " ") if "<![CDATA[" in text else text
    if not _HTML.search(text):  # feeds often escape their HTML once more
        text = _ENTITY.sub(lambda entity: html.unescape(entity[0]), text)
    if _HTML.search(text):
        text = _html_text(text)
    if closed := set(_CLOSED_CODE.findall(text)):
        text = _CODE.sub(lambda code: " " if code[1] in closed else code[0], text)
    return _LINK_TARGET.sub("]", text)


def _html_text(text: str) -> str:
    """A tag parts two words, unless it only changes the type, as in `<b>W</b>ool`."""
    from selectolax.lexbor import LexborHTMLParser

    page = LexborHTMLParser(text.replace("</t", " </t"))  # the parser drops the tags of cells that have no table
    page.strip_tags(["script", "style"])
    page.unwrap_tags(_INLINE)
    page.merge_text_nodes()
    return page.text(separator=" ")
