"""Python expressions of the spec language, typeset as MathML."""

from __future__ import annotations

import ast
import re
import unicodedata
from collections.abc import Iterable

from markupsafe import Markup

# How tightly a form binds. An operand that binds less tightly than its place asks gets brackets.
QUANTIFIER, IMPLIES, OR, AND, NOT, COMPARISON, SUM, BIG_OPERATOR, PRODUCT, POWER, ATOM = range(11)
Typeset = tuple[Markup, int]

GREEK = (
    "alpha beta gamma delta epsilon zeta eta theta kappa mu nu xi pi rho sigma tau phi psi omega"
)
LETTERS = {name: unicodedata.lookup(f"GREEK SMALL LETTER {name}") for name in GREEK.split()}
LETTERS |= {"lam": "λ", "lambda_": "λ", "eps": "ε"}
SETS = {"Real": "ℝ", "int": "ℤ", "Nat": "ℕ", "bool": "𝔹"}
COMPARISONS = {
    ast.Eq: "=", ast.NotEq: "≠", ast.Lt: "<", ast.LtE: "≤", ast.Gt: ">", ast.GtE: "≥",
    ast.In: "∈", ast.NotIn: "∉",
}  # fmt: skip
INFIX = {
    ast.Add: ("+", SUM), ast.Sub: ("−", SUM), ast.Mult: ("⋅", PRODUCT), ast.Mod: ("mod", PRODUCT),
    ast.MatMult: ("@", PRODUCT), ast.BitAnd: ("∧", AND), ast.BitOr: ("∨", OR),
}  # fmt: skip
BIG_OPERATORS = {"sum": "∑", "prod": "∏", "min": "min", "max": "max", "argmax": "argmax"}
QUANTIFIERS = {"all": "∀", "forall": "∀", "any": "∃", "exists": "∃"}
FENCES = {"abs": "|", "len": "|", "norm": "‖"}


def element(tag: str, *children: str) -> Markup:
    return Markup("<{0}>{1}</{0}>").format(tag, Markup("").join(children))


def row(*children: str) -> Markup:
    return element("mrow", *children)


def operator(symbol: str) -> Markup:
    if symbol.isalpha():
        return Markup('<mo lspace=".3em" rspace=".3em">{}</mo>').format(symbol)
    return element("mo", symbol)


def name(text: str) -> Markup:
    if text in SETS:
        return Markup('<mi mathvariant="normal">{}</mi>').format(SETS[text])
    if numbered := re.fullmatch(r"([^\W\d_])_?(\d+)", text):
        return element("msub", name(numbered[1]), element("mn", numbered[2]))
    return element("mi", LETTERS.get(text, text))


def joined(parts: Iterable[Markup], symbol: str = ",") -> Markup:
    return operator(symbol).join(parts)


def fenced(content: Markup, left: str = "(", right: str = ")") -> Markup:
    tall = any(tag in content for tag in ("<mfrac>", "<munder", "<mtable>"))
    fence = Markup('<mo stretchy="{}" lspace="0" rspace="0">{}</mo>')
    stretchy = "true" if tall else "false"
    return row(fence.format(stretchy, left), content, fence.format(stretchy, right))


def expression(node: ast.expr, binding: int = QUANTIFIER) -> Markup:
    content, strength = _typeset(node)
    return content if strength >= binding else fenced(content)


def pieces(node: ast.expr) -> list[Markup]:
    """An expression, cut before each comparison sign, where a long line may break."""
    match node:
        case ast.Call(ast.Attribute(ast.Compare() as inner, "all"), [], []):
            return [*pieces(inner), element("mtext", "\N{EN SPACE}in every entry")]
    if not isinstance(node, ast.Compare):
        return [expression(node)]
    signs = (operator(COMPARISONS.get(type(kind), "is")) for kind in node.ops)
    rights = (expression(right, SUM) for right in node.comparators)
    return [expression(node.left, SUM), *(row(*piece) for piece in zip(signs, rights))]


def type_of(node: ast.expr | None) -> Markup:
    """The set of values that an annotation stands for."""
    match node:
        case ast.Subscript(ast.Name("Tensor"), ast.Tuple([item, *shape])):
            sizes = (expression(size, PRODUCT if shape[1:] else SUM) for size in shape)
            return element("msup", type_of(item), row(joined(sizes, "×")))
        case ast.Subscript(ast.Name("Fin"), size):
            return fenced(expression(size), "[", "]")
        case ast.Subscript(ast.Name("list"), item):
            return row(name("list"), fenced(type_of(item)))
        case ast.Subscript(ast.Name("tuple"), ast.Tuple(items)):
            return row(joined(map(_factor, items), "×"))
        case ast.Subscript(ast.Name("Callable"), ast.Tuple([ast.List(params), result])):
            return row(joined(map(_factor, params), "×"), operator("→"), type_of(result))
    return Markup("") if node is None else expression(node)


def _factor(node: ast.expr) -> Markup:
    loose = ast.unparse(node).startswith(("tuple[", "Callable["))
    return fenced(type_of(node)) if loose else type_of(node)


def _typeset(node: ast.expr) -> Typeset:
    match node:
        case ast.Name(text):
            return name(text), ATOM
        case ast.Constant(int() | float() as number):
            return element("mn", repr(number)), ATOM
        case ast.BinOp():
            return _arithmetic(node)
        case ast.UnaryOp(ast.USub(), operand):
            return row(operator("−"), expression(operand, BIG_OPERATOR)), SUM
        case ast.UnaryOp(ast.Not() | ast.Invert(), operand):
            return row(operator("¬"), expression(operand, ATOM)), NOT
        case ast.BoolOp(kind, values):
            symbol, strength = ("∧", AND) if isinstance(kind, ast.And) else ("∨", OR)
            return row(joined((expression(v, strength + 1) for v in values), symbol)), strength
        case ast.Compare():
            return row(*pieces(node)), COMPARISON
        case ast.IfExp():
            return _cases(node), QUANTIFIER
        case ast.Lambda(params, body):
            names = joined(name(param.arg) for param in params.args)
            names = names if len(params.args) == 1 else fenced(names)
            return row(names, operator("↦"), expression(body)), QUANTIFIER
        case ast.Attribute(source, "T"):
            return element("msup", expression(source, ATOM), element("mo", "⊤")), POWER
        case ast.Attribute(source, field):
            return row(expression(source, ATOM), element("mtext", f".{field}")), ATOM
        case ast.Subscript(source, index):
            indices = index.elts if isinstance(index, ast.Tuple) else [index]
            return element("msub", expression(source, ATOM), _listed(indices)), ATOM
        case ast.Slice(lower, upper, step):
            bounds = [lower, upper] if step is None else [lower, upper, step]
            return row(joined((expression(b) if b else Markup("") for b in bounds), ":")), ATOM
        case ast.Tuple(items):
            return fenced(_listed(items)), ATOM
        case ast.List(items):
            return fenced(_listed(items), "[", "]"), ATOM
        case ast.ListComp(item, clauses) | ast.GeneratorExp(item, clauses):
            content = row(expression(item), operator("∣"), joined(map(_clause, clauses)))
            return fenced(content, "[", "]"), ATOM
        case ast.Call():
            return _notation(node) or _application(node)
    return element("mtext", ast.unparse(node)), QUANTIFIER


def _listed(items: Iterable[ast.expr]) -> Markup:
    return row(joined(map(expression, items)))


def _arithmetic(node: ast.BinOp) -> Typeset:
    if isinstance(node.op, ast.Div | ast.FloorDiv):
        fraction = element("mfrac", expression(node.left), expression(node.right))
        return (
            (fraction, POWER) if isinstance(node.op, ast.Div) else (fenced(fraction, *"⌊⌋"), ATOM)
        )
    if isinstance(node.op, ast.Pow):
        return element("msup", expression(node.left, ATOM), expression(node.right)), POWER
    symbol, strength = INFIX.get(type(node.op), ("?", QUANTIFIER))
    left, right = expression(node.left, strength), expression(node.right, strength + 1)
    return row(left, operator(symbol), right), strength


def _cases(node: ast.expr) -> Markup:
    rows = []
    while isinstance(node, ast.IfExp):
        condition = row(element("mtext", "if\N{NO-BREAK SPACE}"), expression(node.test))
        rows.append((expression(node.body), condition))
        node = node.orelse
    rows.append((expression(node), element("mtext", "otherwise")))
    table = (element("mtr", *(element("mtd", cell) for cell in cells)) for cells in rows)
    return row(element("mo", "{"), element("mtable", *table))


def _notation(call: ast.Call) -> Typeset | None:
    """A call that mathematics has a symbol for."""
    if not isinstance(call.func, ast.Name) or call.keywords:
        return None
    match call.func.id, call.args:
        case "sqrt", [operand]:
            return element("msqrt", expression(operand)), POWER
        case "monus", [left, right]:
            return row(expression(left, SUM), operator("∸"), expression(right, PRODUCT)), SUM
        case "implies", [left, right]:
            return row(expression(left, OR), operator("⇒"), expression(right, IMPLIES)), IMPLIES
        case function, [operand] if function in FENCES:
            return fenced(expression(operand), FENCES[function], FENCES[function]), ATOM
        case function, [ast.GeneratorExp(item, clauses)] if function in BIG_OPERATORS:
            signs = (_big_operator(BIG_OPERATORS[function], clause) for clause in clauses)
            return row(*signs, expression(item, BIG_OPERATOR)), BIG_OPERATOR
        case ("all" | "any") as function, [ast.GeneratorExp(item, clauses)]:
            return _quantified(function, joined(map(_clause, clauses)), item)
        case ("forall" | "exists") as function, [domain, ast.Lambda(params, body)]:
            names = joined(name(param.arg) for param in params.args)
            return _quantified(function, row(names, operator("∈"), type_of(domain)), body)
    return None


def _application(call: ast.Call) -> Typeset:
    arguments = [expression(argument) for argument in call.args]
    arguments += [row(name(k.arg or ""), operator("="), expression(k.value)) for k in call.keywords]
    return row(expression(call.func, ATOM), fenced(joined(arguments))), ATOM


def _quantified(function: str, bound: Markup, body: ast.expr) -> Typeset:
    return row(operator(QUANTIFIERS[function]), bound, operator(":"), expression(body)), QUANTIFIER


def _big_operator(symbol: str, clause: ast.comprehension) -> Markup:
    return element("munder", element("mo", symbol), _clause(clause))


def _clause(clause: ast.comprehension) -> Markup:
    target = expression(clause.target)
    match clause.iter:
        case ast.Call(ast.Name("range"), [stop]):
            bound = row(target, operator("<"), expression(stop, SUM))
        case ast.Call(ast.Name("range"), [start, stop]):
            low, high = expression(start, SUM), expression(stop, SUM)
            bound = row(low, operator("≤"), target, operator("<"), high)
        case source:
            bound = row(target, operator("∈"), expression(source, SUM))
    return row(joined([bound, *map(expression, clause.ifs)]))
