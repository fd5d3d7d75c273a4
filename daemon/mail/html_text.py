"""Turns an HTML body into the text that its reader sees, with quoted lines marked by ">"."""

import re
from collections.abc import Sized

from inscriptis.css_profiles import STRICT_CSS_PROFILE
from inscriptis.html_engine import Inscriptis
from inscriptis.model.config import ParserConfig
from lxml import etree, html

from daemon.mail.html_style import drop_hidden_text
from daemon.mail.limits import MAX_HTML_ATTRIBUTES, MAX_HTML_DEPTH, MAX_HTML_TAGS, check_limit, check_text
from daemon.mail.text_part import Link, TextPart
from daemon.mail.tidy import tidy, tidy_field

# Private-use characters carry the places of quotes and links through the layout.
_OPEN, _CLOSE, _LINK = "\U000f0000", "\U000f0001", "\U000f0002"
_LINK_MARK = re.compile(rf"{_LINK}(\d+){_LINK}")
_QUOTE_MARKS = re.compile(f"([{_OPEN}{_CLOSE}])")
# lxml takes no control characters, written out or as references.
_UNUSABLE = re.compile(f"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff{_OPEN}{_CLOSE}{_LINK}]")
_DOCUMENT_END = re.compile(r"</(?:html|body)\s*>", re.I)
_DEEPEST_QUOTE = 10
_HISTORY_BANNER = "-----Original Message-----"
_HISTORY_IDS = ("divRplyFwdMsg", "OLK_SRC_BODY_SECTION")
_NO_MARGIN = re.compile(r"margin(?:-bottom)?: ?0(?:[a-z]{2})?(?:;|$)")
# Cells side by side would interleave their sentences, so a row becomes a run of words.
_PLAIN_TAGS = {"table": "div", "tr": "div", "td": "span", "th": "span", "dt": "div", "dd": "div", "section": "div"}
_LAYOUT = ParserConfig(css=STRICT_CSS_PROFILE)


class _Limits:
    """Checked before a tree is built, which takes quadratic time over the attributes of a tag."""

    depth = 0

    def start(self, tag: str, attributes: Sized) -> None:
        self.depth += 1
        check_limit(self.depth, MAX_HTML_DEPTH, "levels of HTML")
        check_limit(len(attributes), MAX_HTML_ATTRIBUTES, "attributes in an HTML tag")

    def end(self, tag: str) -> None:
        self.depth -= 1

    def close(self) -> None:
        pass


def html_to_text(source: str) -> TextPart:
    check_limit(source.count("<"), MAX_HTML_TAGS, "HTML tags")
    markup = _DOCUMENT_END.sub("", source).encode()
    checker = etree.HTMLParser(encoding="utf-8", huge_tree=True, target=_Limits())  # type: ignore[call-overload]
    etree.fromstring(markup, checker)
    parser = html.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True)
    root = etree.fromstring(markup, parser)
    if root is None:
        return TextPart("")
    _clean(root)
    coloured = [[tidy_field(piece) for piece in pieces] for pieces in drop_hidden_text(root)]
    anchors = _mark_links(root)
    for element in list(root.iter()):
        _mark_structure(element)
    for element in root.iter():
        # Margins and padding come out as white space, as much of it as the sender likes.
        element.attrib.clear()
    text = check_text(Inscriptis(root, _LAYOUT).get_text())
    lines, links = [], []
    for marked_line in _quote_lines(tidy(text)):
        line = _LINK_MARK.sub("", marked_line)
        lines.append(line)
        words = line.strip()
        links += [Link(*anchors[int(number)], words) for number in _LINK_MARK.findall(marked_line)]
    return TextPart("\n".join(lines), links, coloured)


def _clean(root: html.HtmlElement) -> None:
    for element in root.iter():
        element.text = element.text and _UNUSABLE.sub("", element.text)
        element.tail = element.tail and _UNUSABLE.sub("", element.tail)


def _mark_links(root: html.HtmlElement) -> list[tuple[str, str]]:
    anchors: list[tuple[str, str]] = []
    for anchor in root.iter("a"):
        target = anchor.get("href", "").strip()
        if target.lower().startswith(("http://", "https://")) and anchor.find(".//a") is None:
            label = tidy_field(anchor.text_content())
            if label:
                anchor.text = f"{_LINK}{len(anchors)}{_LINK}{anchor.text or ''}"
                anchors.append((target, label))
    return anchors


def _mark_structure(element: html.HtmlElement) -> None:
    tag, classes = element.tag, element.get("class", "")
    style = element.get("style", "").lower()
    if tag == "blockquote" and _is_quote(element, style):
        element.text = _OPEN + (element.text or "")
        etree.SubElement(element, "span").text = _CLOSE
    elif tag == "p" and ("Mso" in classes or _NO_MARGIN.search(style)):
        # Outlook writes a paragraph for each line, and an empty one for a blank line.
        element.tag = "div"
        if not element.text_content().strip() and element.find(".//br") is None:
            etree.SubElement(element, "br")
    elif tag == "hr":
        element.tag = "p"
        element.text = "_" * 32
    elif tag in _PLAIN_TAGS:
        element.tag = _PLAIN_TAGS[tag]
        element.tail = " " + (element.tail or "")
    elif "gmail_attr" in classes and (following := element.getnext()) is not None and following.tag == "blockquote":
        element.clear(keep_tail=True)
    elif element.get("id", "").endswith(_HISTORY_IDS) or "gmail_attr" in classes:
        # These begin the history in whatever language they are written.
        banner = html.Element("div")
        banner.text = _HISTORY_BANNER
        if element.getparent() is not None:
            element.addprevious(banner)
    if "white-space:pre" in style.replace(" ", "") and "\n" in (element.text or "").strip() and tag != "blockquote":
        element.tag = "pre"


def _is_quote(blockquote: html.HtmlElement, style: str) -> bool:
    """The indent button of most mail programs makes a blockquote too, but one with a margin and no bar."""
    is_indent = "margin" in style and "solid" not in style and "border-left" not in style
    return blockquote.get("type", "").lower() == "cite" or "quote" in blockquote.get("class", "") or not is_indent


def _quote_lines(text: str) -> list[str]:
    lines = []
    depth = 0
    for line in text.split("\n"):
        pieces = _QUOTE_MARKS.split(line)
        for piece in pieces:
            if piece in (_OPEN, _CLOSE):
                depth += 1 if piece == _OPEN else -1
            elif piece.strip() or len(pieces) == 1:
                lines.append("> " * min(depth, _DEEPEST_QUOTE) + piece.strip())
    return lines
