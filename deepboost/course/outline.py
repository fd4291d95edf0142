"""A lesson file cut into its parts, which are still Markdown; and such parts put together as a file."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import chardet

from deepboost.course.mistakes import LessonError, Mistake
from deepboost.course.syntax import MARKDOWN

FORMAT = 1
MOST_BYTES = 200_000
_VIEW = re.compile(r"\s*(?:\[[^\]]*\]\(\s*<?(?P<marked>[^<>()]*)>?\s*\)|<?(?P<bare>(?:https?://|/)[^\s<>]*)>?)\s*")


@dataclass(frozen=True)
class Part:
    """The lesson's own title and opening words, or a step. Lines count from 1."""

    title: str
    words: str = ""
    link: str = ""
    line: int = 1
    link_line: int = 1
    words_line: int = 1


@dataclass(frozen=True)
class Outline:
    opening: Part
    steps: Sequence[Part]
    front: str = ""  # the lines of "name: value" between two lines of dashes

    def stated(self, name: str) -> str:
        found = re.search(rf"^{name} *:(.*)$", self.front, re.MULTILINE | re.IGNORECASE)
        return found[1].strip().strip("\"'") if found else ""

    def to_markdown(self) -> str:
        front = self.front if self.stated("format") else f"format: {FORMAT}\n{self.front}"
        blocks = [f"---\n{front.strip()}\n---", f"# {self.opening.title}", self.opening.words]
        for step in self.steps:
            blocks += [f"## {step.title}" + f"\n[view]({step.link})" * bool(step.link), step.words]
        return "\n\n".join(block.strip("\n") for block in blocks if block.strip()) + "\n"


def decoded(raw: bytes, file_name: str) -> str:
    _check_size(len(raw), file_name)
    encoding = chardet.detect(raw, max_bytes=MOST_BYTES, include_encodings=["utf-8", "utf-16", "cp1252"])["encoding"]
    if encoding is None:
        raise LessonError(file_name, [Mistake(1, "This is not text. Save the lesson as plain text, in UTF-8.")])
    return raw.decode(encoding, "replace")


def _check_size(size: int, file_name: str) -> None:
    if size > MOST_BYTES:
        raise LessonError(file_name, [Mistake(1, f"A lesson may have {MOST_BYTES // 1000} kB at most.")])


def read_outline(text: str, file_name: str) -> Outline:
    """Refuses only what cannot be cut into parts, so that a draft with mistakes in it can be opened and mended."""
    _check_size(len(text), file_name)
    lines = re.split(r"\r\n|\r|\n", text.removeprefix("\ufeff").replace("\xa0", " "))
    tokens = MARKDOWN.parse("\n".join(lines))
    front = tokens.pop(0).content if tokens and tokens[0].type == "front_matter" else ""
    if (stated := Outline(Part(""), (), front).stated("format")) not in ("", str(FORMAT)):
        message = f"This deepboost reads format {FORMAT}, not “{stated[:20]}”. A newer format needs a newer deepboost."
        line = next(k for k, line in enumerate(lines, 1) if line.lower().startswith("format"))
        raise LessonError(file_name, [Mistake(line, message)])
    if not tokens or tokens[0].tag != "h1":
        line = tokens[0].map[0] + 1 if tokens and tokens[0].map else 1
        raise LessonError(file_name, [Mistake(line, "A lesson starts with its title, as in “# What does λ buy?”.")])

    headings = [
        (inline.content, token.map[0], token.map[1])
        for token, inline in pairwise(tokens)
        if token.type == "heading_open" and token.map and not token.level and (token.tag == "h2" or token is tokens[0])
    ]
    stops = [start for _, start, _ in headings[1:]] + [len(lines)]
    opening, *steps = (
        _part(title, start, lines[end:stop], end, has_link=k > 0)
        for k, ((title, start, end), stop) in enumerate(zip(headings, stops, strict=True))
    )
    return Outline(opening, steps, front)


def _part(title: str, start: int, body: list[str], offset: int, has_link: bool) -> Part:
    filled = [k for k, line in enumerate(body) if line.strip()]
    view = _VIEW.fullmatch(body[filled[0]]) if filled and has_link else None
    link_line = offset + filled.pop(0) if view else start
    first = filled[0] if filled else len(body)
    link = (view["bare"] or view["marked"].strip() or "/") if view else ""
    return Part(
        " ".join(title.split()), "\n".join(body[first:]).rstrip(), link, start + 1, link_line + 1, offset + first + 1
    )
