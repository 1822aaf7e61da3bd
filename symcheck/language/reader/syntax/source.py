"""The text of a spec: decoding, parsing, places and written numbers."""

from __future__ import annotations

import ast
import warnings
from bisect import bisect_right
from fractions import Fraction
from importlib.util import decode_source
from itertools import accumulate
from typing import Protocol
from unicodedata import normalize

from symcheck.language import limits
from symcheck.language.core import Place
from symcheck.language.errors import Misuse, SpecError
from symcheck.language.parsing import parse_module


class Located(Protocol):
    lineno: int
    col_offset: int
    end_lineno: int | None
    end_col_offset: int | None


def identifier(text: str) -> str:
    """A name that is written in quotes, as Python would read it without them."""
    return normalize("NFKC", text)


class Source:
    def __init__(self, file: str, text: str = "") -> None:
        self.file = file
        self.lines = text.split("\n")
        self._offsets: dict[int, list[int]] = {}  # the byte at which each character of a line ends

    @classmethod
    def decode(cls, file: str, data: bytes) -> Source:
        if len(data) > limits.FILE_BYTES:
            raise cls(file).fault(f"the file has more than {limits.FILE_BYTES:,} bytes")
        if b"\0" in data:
            line = data.count(b"\n", 0, data.index(b"\0")) + 1
            raise cls(file).fault("this is not a text file in UTF-8: it holds a null byte", line)
        try:
            return cls(file, decode_source(data))
        except UnicodeDecodeError as error:
            line = data.count(b"\n", 0, error.start) + 1
            raise cls(file).fault(f"this is not text in {error.encoding.upper()}", line) from None
        except (SyntaxError, LookupError, ValueError) as error:
            raise cls(file).fault(f"this is not text in UTF-8: {error}") from None

    def fault(self, message: str, line: int = 1, column: int = 1) -> SpecError:
        text = self.lines[line - 1] if line <= len(self.lines) else ""
        return SpecError(Place(self.file, line, column, ""), message, text)

    def error(self, node: Located, message: str) -> SpecError:
        return SpecError(self.place(node), message, self.lines[node.lineno - 1])

    def place(self, node: Located) -> Place:
        column = self._column(node.lineno, node.col_offset)
        return Place(self.file, node.lineno, column + 1, self.text(node))

    def text(self, node: Located) -> str:
        first, last = node.lineno, node.end_lineno or node.lineno
        start = self._column(first, node.col_offset)
        end = self._column(last, node.end_col_offset or 0)
        if first == last:
            return self.lines[first - 1][start:end]
        middle = self.lines[first : last - 1]
        return "\n".join([self.lines[first - 1][start:], *middle, self.lines[last - 1][:end]])

    def whole(self, node: ast.FunctionDef) -> Place:
        """The place of a `def`, whose text has its decorators too."""
        first = min([node.lineno] + [decorator.lineno for decorator in node.decorator_list])
        text = "\n".join(self.lines[first - 1 : node.end_lineno])
        return Place(self.file, node.lineno, node.col_offset + 1, text)

    def number(self, node: ast.Constant) -> int | Fraction:
        """The number as written. Python's own float is already rounded."""
        text = self.text(node).replace("_", "").lower()
        if len(text) > limits.DIGITS:
            raise Misuse(f"a number has at most {limits.DIGITS:,} digits")
        if isinstance(node.value, int):
            return node.value
        if abs(int(text.partition("e")[2] or 0)) > limits.EXPONENT:
            raise Misuse(f"a number's exponent is at most {limits.EXPONENT:,} either way")
        return Fraction(text)

    def expression(self) -> ast.expr:
        tree = self._parse(self.lines, "eval")
        assert isinstance(tree, ast.Expression)
        return tree.body

    def module(self, lines: list[str]) -> ast.Module:
        """`lines` are the file's, perhaps with some blanked."""
        tree = self._parse(lines, "exec")
        assert isinstance(tree, ast.Module)
        return tree

    def _parse(self, lines: list[str], mode: str) -> ast.AST:
        try:
            with warnings.catch_warnings(action="ignore"):
                text = "\n".join(lines)
                if mode == "exec":
                    return parse_module(text, self.file)
                return ast.parse(text, self.file, mode)
        except SyntaxError as error:
            message = error.msg
            if "integer string conversion" in message:
                message = f"a number has at most {limits.DIGITS:,} digits"
            raise self.fault(message, error.lineno or 1, max(1, error.offset or 1)) from None
        except (RecursionError, MemoryError):
            longest = max(range(len(lines)), key=lambda index: len(lines[index]))
            raise self.fault(
                "an expression is too long or too deeply nested", longest + 1
            ) from None
        except ValueError as error:
            raise self.fault(f"this is not valid text: {error}") from None

    def _column(self, line: int, offset: int) -> int:
        """Python counts bytes."""
        text = self.lines[line - 1]
        if text.isascii():
            return offset
        if line not in self._offsets:
            self._offsets[line] = list(accumulate(len(character.encode()) for character in text))
        return bisect_right(self._offsets[line], offset)
