"""What the styles of an HTML mail do to its text: hide it, or set it apart in colour."""

import re
from collections import defaultdict
from dataclasses import dataclass

from lxml.html import HtmlElement

_CSS_COMMENT = re.compile(r"/\*.*?(?:\*/|\Z)|<!--|-->", re.S)
_SIMPLE_SELECTOR = re.compile(r"\w*([.#][\w-]+)")
_NOTHING = re.compile(r"(?:0?\.)?0+[a-z%]*")
_TINY = re.compile(r"(?:0?\.)?0+[a-z%]*|[01](?:\.\d+)?p[xt]")
_OFF_SCREEN = re.compile(r"-\d{4,}|-[5-9]\d\d")
_WHITE = re.compile(r"white|transparent|#fff|#f[ef]f[ef]f[ef]|rgb\(255,255,255\)")
_UNCOLOURED = re.compile(r"black|windowtext|inherit|initial|#(\w\w?)\1\1|rgb\((\d+),\2,\2\)|")
_SIZES = ("height", "max-height", "width", "max-width")
_OFFSETS = ("left", "top", "text-indent", "margin-left")
_RELEVANT = {
    "display", "visibility", "opacity", "overflow", "font-size", "color", "background", "background-color",
    *_SIZES, *_OFFSETS,
}  # fmt: skip

type Style = dict[str, str]


@dataclass(frozen=True, slots=True)
class _Look:
    """The styles that an element passes on to its children, which may undo them."""

    tiny: bool = False
    invisible: bool = False
    colour: str = ""
    on_background: bool = False

    @property
    def readable(self) -> bool:
        return not (self.tiny or self.invisible or (_WHITE.fullmatch(self.colour) and not self.on_background))


def drop_hidden_text(root: HtmlElement) -> list[list[str]]:
    """Remove what a reader would not see. Returns the coloured pieces of text that remain, a list for each colour."""
    rules = _style_rules(root)
    coloured: dict[str, list[str]] = defaultdict(list)

    def shown(text: str | None, look: _Look) -> str | None:
        if not text or text.isspace():
            return text
        if not look.readable:
            return None
        if not _UNCOLOURED.fullmatch(look.colour):
            coloured[look.colour].append(text)
        return text

    def visit(element: HtmlElement, inherited: _Look) -> None:
        style = _style(element, rules)
        if "hidden" in element.attrib or _removes_element(style):
            element.clear(keep_tail=True)
            element.tag = "span"
            return
        look = _look(element, style, inherited) if element.attrib or element.tag == "a" else inherited
        element.text = shown(element.text, look)
        for child in element:
            visit(child, look)
            child.tail = shown(child.tail, look)

    visit(root, _Look())
    return list(coloured.values())


def _declarations(text: str) -> Style:
    pairs = (part.partition(":") for part in "".join(text.lower().split()).replace("!important", "").split(";"))
    return {name: value for name, _, value in pairs if value}


def _style_rules(root: HtmlElement) -> dict[str, Style]:
    """The rules for one class or id. Those inside @media hold only on some screens, and are passed over."""
    rules: dict[str, Style] = defaultdict(dict)
    sheet = _CSS_COMMENT.sub("", "".join(element.text or "" for element in root.iter("style")))
    depth = 0
    for block in sheet.split("}"):
        selectors, *inner = block.split("{")
        if depth == 0 and len(inner) == 1:
            style = {name: value for name, value in _declarations(inner[0]).items() if name in _RELEVANT}
            for selector in selectors.split(","):
                if match := _SIMPLE_SELECTOR.fullmatch(selector.strip()):
                    rules[match[1]].update(style)
        depth = max(0, depth + len(inner) - 1)
    return rules


def _style(element: HtmlElement, rules: dict[str, Style]) -> Style:
    style: Style = {}
    if rules:
        for selector in (*(f".{name}" for name in element.get("class", "").split()), f"#{element.get('id')}"):
            style |= rules.get(selector, {})
    return style | _declarations(element.get("style", "")) if "style" in element.attrib else style


def _removes_element(style: Style) -> bool:
    if not style:
        return False
    clipped = style.get("overflow") == "hidden" and any(_TINY.fullmatch(style.get(name, "")) for name in _SIZES)
    moved_away = any(_OFF_SCREEN.match(style.get(name, "")) for name in _OFFSETS)
    return style.get("display") == "none" or bool(_NOTHING.fullmatch(style.get("opacity", ""))) or clipped or moved_away


def _look(element: HtmlElement, style: Style, inherited: _Look) -> _Look:
    background = style.get("background-color") or style.get("background") or element.get("bgcolor", "").lower()
    return _Look(
        tiny=bool(_TINY.fullmatch(style["font-size"])) if "font-size" in style else inherited.tiny,
        invisible=style["visibility"] == "hidden" if "visibility" in style else inherited.invisible,
        colour="" if element.tag == "a" else style.get("color") or element.get("color", inherited.colour).lower(),
        on_background=not _WHITE.fullmatch(background) if background else inherited.on_background,
    )
