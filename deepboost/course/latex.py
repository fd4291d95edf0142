"""A teacher's LaTeX as a tree of MathML. Only elements and attributes that lay out a formula get through."""

import html
import re
from xml.etree.ElementTree import Element

from latex2mathml.converter import convert_to_element

from deepboost.player.prose import Node, Words

_LONGEST = 1000
_TAGS = {
    *("math", "mrow", "mi", "mn", "mo", "mtext", "mspace", "mstyle", "mpadded", "mphantom", "mfrac", "msqrt", "mroot"),
    *("msub", "msup", "msubsup", "munder", "mover", "munderover", "mtable", "mtr", "mtd"),
}
_ATTRIBUTES = {
    *("display", "displaystyle", "mathvariant", "stretchy", "fence", "form", "accent", "movablelimits"),
    *("width", "lspace", "rspace", "minsize", "maxsize", "linethickness", "columnalign", "scriptlevel"),
}
# Macros that use each other can grow without bound, and the rest reach outside the formula.
_REFUSED = re.compile(r"\\(newcommand|newenvironment|def|DeclareMathOperator|href|style|class)(?![A-Za-z])")


def mathml(latex: str, is_block: bool) -> Node:
    """Raises ValueError, with a message for the lesson's author."""
    if len(latex) > _LONGEST:
        raise ValueError(f"A formula may have {_LONGEST:,} characters at most.")
    if refused := _REFUSED.search(latex):
        raise ValueError(f"A lesson's formulas cannot use {refused[0]}.")
    braces = re.sub(r"\\.", "", latex)
    if braces.count("{") != braces.count("}"):
        raise ValueError("This formula's braces do not match.")
    try:
        root = convert_to_element(latex, display="block" if is_block else "inline")
    except Exception as error:  # the converter's errors share no base class
        raise ValueError("This formula cannot be read as LaTeX.") from error
    return _node(root)


def _node(element: Element) -> Node:
    content = html.unescape(element.text or "")  # the converter writes symbols as character references
    if element.tag == "mi" and re.fullmatch(r"\\[A-Za-z]+", content):
        raise ValueError(f"There is no LaTeX command {content[:40]}.")
    children: list[Words] = [content] if content else []
    attributes = {name: value for name, value in element.attrib.items() if name in _ATTRIBUTES}
    tag = element.tag if element.tag in _TAGS else "mrow"
    if tag == "mi" and content in ("ln", "log", "exp"):
        tag, children = "mtext", [f"{content}\u2009"]
    elif tag == "mo" and content in ("|", "/") and "stretchy" not in attributes:
        tag = "mtext"  # these take no space
    return Node(tag, [*children, *map(_node, element)], attributes)
