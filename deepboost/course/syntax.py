"""The Markdown of lessons: CommonMark without HTML, with tables, LaTeX between dollar signs and names in braces."""

import re

from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline
from mdit_py_plugins.dollarmath import dollarmath_plugin
from mdit_py_plugins.front_matter import front_matter_plugin

_NAME_IN_BRACES = re.compile(r"\{ ?([A-Za-z]\w{1,40}(?:@\w{1,8})?) ?\}")


def _name_in_braces(state: StateInline, silent: bool) -> bool:
    found = _NAME_IN_BRACES.match(state.src, state.pos, state.posMax)
    if not found:
        return False
    if not silent:
        state.push("quote", "", 0).content = found[1]
    state.pos = found.end()
    return True


MARKDOWN = MarkdownIt("commonmark", {"html": False}).enable("table").use(front_matter_plugin)
# With no digit after the closing sign, "$5 or $6" is not a formula.
MARKDOWN.use(dollarmath_plugin, allow_labels=False, allow_digits=False, allow_blank_lines=False, double_inline=True)
MARKDOWN.inline.ruler.push("quote", _name_in_braces)
