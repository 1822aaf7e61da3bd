"""Python's parser needs 200 times a text's size in memory, so a long file is parsed in pieces."""

import ast
import re
from contextlib import suppress

PIECE = 50_000  # characters
_BREAK = re.compile(r"\n\n(?=@|def )")


def parse_module(text: str, file: str = "<unknown>") -> ast.Module:
    """As `ast.parse`. A break inside a string or a statement makes the piece before it an error."""
    with suppress(SyntaxError):
        body, start = [], 0
        while start < len(text) > PIECE:
            found = _BREAK.search(text, start + PIECE)
            end = found.end() if found else len(text)
            body += ast.parse("\n" * text.count("\n", 0, start) + text[start:end], file).body
            start = end
        if body:
            return ast.Module(body, [])
    return ast.parse(text, file)
