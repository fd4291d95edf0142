"""A lesson's Markdown as a tree of words. Every tag in the tree is one that this module chose."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from markdown_it.tree import SyntaxTreeNode

from deepboost.course.latex import mathml
from deepboost.course.mistakes import Mistake
from deepboost.course.quotes import is_count, quote
from deepboost.course.syntax import MARKDOWN
from deepboost.player.prose import Link, Node, Words

_TAGS = {"paragraph": "p", "heading": "h3", "bullet_list": "ul", "ordered_list": "ol", "list_item": "li"}
_TAGS |= {name: name for name in ("em", "strong", "blockquote", "hr", "table", "thead", "tbody", "tr", "th", "td")}
_COUNTED = re.compile(r" (tree|stump|node|round|point|row|mistake)s\b")
_OUTSIDE = {"target": "_blank", "rel": "noopener noreferrer"}


def plain(words: Sequence[Words]) -> str:
    """Without emphasis, layout or quoted numbers."""
    return "".join(
        part if isinstance(part, str) else plain(part.children) if isinstance(part, Node | Link) else ""
        for part in words
    )


@dataclass
class Wording:
    """Reads words that stand beside a page, and adds what is wrong with them to `mistakes`."""

    page: str | None  # None for words that stand beside no run
    mistakes: list[Mistake]
    _first_line: int = 1
    _line: int = 1

    def blocks(self, markdown: str, line: int) -> list[Words]:
        self._first_line = line - 1
        # A line is put first, or a rule at the top would be taken for the file's front matter.
        return self._children(SyntaxTreeNode(MARKDOWN.parse("\n" + markdown)))

    def heading(self, markdown: str, line: int) -> list[Words]:
        self._first_line = line
        return self._children(SyntaxTreeNode(MARKDOWN.parseInline(markdown)))

    def _children(self, parent: SyntaxTreeNode) -> list[Words]:
        words: list[Words] = []
        for node in parent.children:
            if node.map:
                self._line = self._first_line + node.map[0]
            try:
                words += self._words(node)
            except ValueError as mistake:
                self.mistakes.append(Mistake(self._line, str(mistake)))
            self._line += 1 if node.type.endswith("break") else node.content.count("\n") * (not node.children)
        return words

    def _words(self, node: SyntaxTreeNode) -> list[Words]:
        match node.type:
            case "text":
                noun = self._noun(node.previous_sibling)
                content = node.content.removeprefix(f" {noun}s") if noun else node.content
                return [content.replace(" = ", "\xa0=\xa0")]  # a line does not end in the middle of “λ = 0”
            case "softbreak":
                return [" "]
            case "hardbreak":
                return [Node("br")]
            case "quote":
                if self.page is None:
                    raise ValueError("Only a step has a run to read a number from. For a plain brace, write \\{.")
                return [quote(node.content, self.page, self._noun(node))]
            case "code_inline":
                return [Node("code", [node.content])]
            case "fence" | "code_block":
                return [Node("pre", [node.content])]
            case "math_inline" | "math_inline_double" | "math_block":
                return [mathml(node.content, is_block=node.type != "math_inline")]
            case "link":
                return [self._link(node)]
            case "image":
                raise ValueError("A lesson cannot show a picture from a file or the web. Link to it instead.")
            case "heading" if node.tag == "h1":
                raise ValueError("A file holds one lesson, with one title. Start a step with ##.")
            case "blockquote":
                return [Node("blockquote", self._with_answer(self._children(node)))]
            case "ordered_list":
                return [Node("ol", self._children(node), {"start": str(node.attrs.get("start", 1))})]
            case "paragraph" if node.hidden:  # in a tight list
                return self._children(node)
        return [Node(_TAGS[node.type], self._children(node))] if node.type in _TAGS else self._children(node)

    def _noun(self, node: SyntaxTreeNode | None) -> str:
        """What a quoted number counts, if the next word says: one tree is not “1 trees”."""
        if not (node and node.type == "quote" and self.page is not None and is_count(node.content, self.page)):
            return ""
        after = node.next_sibling
        found = _COUNTED.match(after.content) if after and after.type == "text" else None
        return found[1] if found else ""

    def _link(self, node: SyntaxTreeNode) -> Node:
        address = str(node.attrs["href"])
        if not address.lower().startswith(("https://", "http://", "mailto:")):
            raise ValueError("A link in the words starts with https://. A step has one view, on the line under its ##.")
        return Node("a", self._children(node), {"href": address, **_OUTSIDE})

    def _with_answer(self, blocks: list[Words]) -> list[Words]:
        """All that follows the label “Answer.” is folded away, also in the middle of a paragraph."""
        for k, block in enumerate(blocks):
            if not (isinstance(block, Node) and block.tag == "p"):
                continue
            for j, part in enumerate(block.children):
                if isinstance(part, Node) and part.tag == "strong" and plain([part]).strip(" .:").lower() == "answer":
                    before, after = (
                        replace(block, children=half) for half in (block.children[:j], block.children[j + 1 :])
                    )
                    answer = Node("details", [Node("summary", ["Answer"]), after, *blocks[k + 1 :]])
                    return [*blocks[:k], *([before] if plain([before]).strip() else []), answer]
        return blocks
