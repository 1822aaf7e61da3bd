"""Runs the core language on exact values. No float decides anything here."""

from symcheck.exact.blocks import Blocks
from symcheck.exact.codec import from_json, to_json
from symcheck.exact.compiler import Compiler
from symcheck.exact.display import value_text
from symcheck.exact.errors import Stop, Undecided, Undefined
from symcheck.exact.frames import Tally
from symcheck.exact.program import Outcome, Program, evaluate
from symcheck.exact.reals import numbers
from symcheck.exact.reals.notation import decimal_text, number_text, parse_number
from symcheck.exact.reals.roots import real_root
from symcheck.exact.reals.symbolic import Number, Symbolic
from symcheck.exact.values import Abstract, Inputs, Table, Tensor, Value

__all__ = [
    "Abstract",
    "Blocks",
    "Compiler",
    "Inputs",
    "Number",
    "Outcome",
    "Program",
    "Stop",
    "Symbolic",
    "Table",
    "Tally",
    "Tensor",
    "Undecided",
    "Undefined",
    "Value",
    "decimal_text",
    "evaluate",
    "from_json",
    "number_text",
    "numbers",
    "parse_number",
    "real_root",
    "to_json",
    "value_text",
]
