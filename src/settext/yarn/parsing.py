"""Splits files into nodes, and reads their headers. A fault costs no more than its own line."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from settext.markup import limits
from settext.markup.errors import excerpt
from settext.markup.source import Source, Span
from settext.yarn import faults
from settext.yarn.blocks import Draft, read_body
from settext.yarn.cursor import NAME, Cursor
from settext.yarn.faults import StoryError
from settext.yarn.naming import Namer
from settext.yarn.scanning import Scanner
from settext.yarn.tree import Condition, Node

_HEADER = re.compile(rf"\s*+({NAME.pattern})\s*:\s*")
_FENCE = re.compile(r"\s*+(---|===)(?:-*+|=*+)\s*+(?://|\Z)")
_JOINED = re.compile(r"\s*+={3,}+\ufeff?(?=.)")
"""A node's end with more on its line, as when files with no last line end are joined."""
_LONGEST_TITLE = 1000
_ONLY_ONCE = ("title", "subtitle", "tracking")


def parse(sources: Sequence[Source]) -> Draft:
    draft, namer = Draft(), Namer(sources)
    for source in sources:
        for headers, body in _split(_lines_of(source, draft), draft):
            if headers:
                draft.nodes.append(_node(headers, body, namer, draft))
            else:
                draft.unread.update(name for line in body for name in NAME.findall(line.text))
    if sources and not draft.nodes and not draft.faults:
        cause = "the story has no nodes; a node starts with 'title: Name' and then ---"
        draft.report(cause, Span(sources[0]))
    return draft


def _lines_of(source: Source, draft: Draft) -> Iterator[Source]:
    for number, text in enumerate(re.split(r"\r\n?|\n", source.text), source.line):
        # Files that were joined have a byte order mark further down.
        bare = text.removeprefix("\ufeff")
        line = Source(bare, source.path, number, 1 if number == 1 else 1 + len(text) - len(bare))
        if len(text) > limits.CHARACTERS:
            cause = f"this line is over the limit of {limits.CHARACTERS:,} characters"
            draft.report(cause, Span(line), faults.LIMIT)
        elif joined := _JOINED.match(bare):
            yield line._replace(text=joined[0].removesuffix("\ufeff"))
            yield line._replace(text=bare[joined.end() :], column=line.column + joined.end())
        else:
            yield line


def _split(lines: Iterator[Source], draft: Draft) -> Iterator[tuple[list[Source], list[Source]]]:
    """Yield each node's header lines and body lines. A lack of headers is reported here."""
    headers: list[Source] = []
    body: list[Source] | None = None
    for line in lines:
        found = _FENCE.match(line.text)
        fence = found[1] if found else None
        if body is None:
            if fence and not headers:
                cause = "has no 'title:' above it" if fence == "---" else "ends no node"
                draft.report(f"this {fence} {cause}", Span(line))
            if fence == "---":
                body = []
            elif fence and headers:
                yield _unopened(headers, draft)
                headers = []
            elif not fence and line.text.strip() and not line.text.lstrip().startswith(("//", "#")):
                headers.append(line)
        elif fence == "===":
            yield headers, body
            headers, body = [], None
        elif fence and (following := _take_headers(body)):
            draft.report("the node above is not closed with ===", Span(following[0]))
            yield headers, body
            headers, body = following, []
        else:
            body.append(line)
    if body is not None and headers:
        draft.report("this node is not closed with ===", Span(headers[0]))
        yield headers, body
    elif headers:
        yield _unopened(headers, draft)


def _key_of(line: Source) -> str | None:
    header = _HEADER.match(line.text)
    return header[1] if header else None


def _take_headers(body: list[Source]) -> list[Source]:
    """Remove and return the next node's headers, if that is what a body ends with."""
    for index in reversed(range(len(body))):
        key = _key_of(body[index])
        if key == "title":
            headers, body[index:] = body[index:], []
            return headers
        if not key:
            break
    return []


def _unopened(lines: list[Source], draft: Draft) -> tuple[list[Source], list[Source]]:
    titles = [line for line in lines if _key_of(line) == "title"]
    cause = (
        "this node has no --- between its headers and its body"
        if titles
        else "this is outside any node; a node starts with 'title: Name' and then ---"
    )
    draft.give_up(StoryError(cause, (titles or lines)[0].place()), *lines)
    return titles[:1], []


def _node(headers: list[Source], body: list[Source], namer: Namer, draft: Draft) -> Node:
    pairs: list[tuple[str, str]] = []
    single: dict[str, tuple[str, Span]] = {}
    when: list[Condition] = []
    for line in headers:
        header = _HEADER.match(line.text)
        if not header:
            cause = "expected a header such as 'title: Name', or the --- that starts the body"
            draft.give_up(StoryError(cause, line.place()), line)
            continue
        key, value = header[1], line.text[header.end() :].partition("//")[0].strip()
        span = Span(line, header.end())
        pairs.append((key, value))
        if key == "when":
            when.append(_when(Cursor(line, header.end()), draft))
        elif key in single:
            draft.report(f"this node has a '{key}:' already", Span(line))
        elif key in _ONLY_ONCE:
            single[key] = value[:_LONGEST_TITLE], span
            if len(value) > _LONGEST_TITLE:
                cause = f"this {key} is over the limit of {_LONGEST_TITLE:,} characters"
                draft.report(cause, span, faults.LIMIT)
    title, span = single.get("title", ("", Span(headers[0])))
    if "title" not in single:
        draft.report("this node has no 'title:' header", span)
    elif not NAME.fullmatch(title):
        draft.report(_bad_title(title), span)
    tracking, tracking_span = single.get("tracking", (None, span))
    if tracking not in (None, "always", "never"):
        draft.report("'tracking:' is either 'always' or 'never'", tracking_span)
    name = title
    if when:
        conditions = ("".join(value.split()) for key, value in pairs if key == "when")
        subtitle, _ = single.get("subtitle", ("", span))
        name = f"{title}.{subtitle or namer.name('node', title, *conditions)}"
    when = [replace(it, once=f"node:{name}") if it.once else it for it in when]
    block = read_body(body, Scanner(title, name, namer), draft)
    return Node(title, name, tuple(pairs), tuple(when), tracking, block, span)


def _bad_title(title: str) -> str:
    if not title:
        return "expected the node's title here"
    return f"'{excerpt(title)}' cannot be a title; use letters, digits and _, with no digit first"


def _when(cursor: Cursor, draft: Draft) -> Condition:
    span = cursor.span(cursor.at)
    try:
        word = cursor.accept("always", "once")
        if not word and cursor.peek()[1] in ("", "//"):
            raise cursor.unexpected("'always', 'once' or a condition")
        tested = not word or (word == "once" and cursor.accept("if"))
        test = cursor.expression() if tested else None
        if cursor.peek()[1] not in ("", "//"):
            raise cursor.unexpected("the end of the condition")
    except StoryError as fault:
        draft.give_up(fault, cursor.source)
        return Condition(None, None, span)
    return Condition(test, word if word == "once" else None, span)
