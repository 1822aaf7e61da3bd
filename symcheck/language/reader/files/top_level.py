"""The top level of a file: which names it declares."""

from __future__ import annotations

import ast
from collections.abc import Callable, Iterator

from symcheck.language import limits
from symcheck.language.errors import Misuse, SpecError, suggestion
from symcheck.language.ops.types import Abstract
from symcheck.language.reader.names import standard
from symcheck.language.reader.names.meanings import (
    Assignment,
    Builtin,
    ClaimDef,
    Declaration,
    Def,
    Meaning,
    Namespace,
    Package,
    Record,
    Size,
    Template,
    Unusable,
)
from symcheck.language.reader.syntax import recovery, trees, unread
from symcheck.language.reader.syntax.source import Located, identifier

Importer = Callable[[Namespace, ast.Import | ast.ImportFrom, ast.alias], dict[str, Meaning]]

_CLAIMS = ("theorem", "refuted")


def declare(home: Namespace, importer: Importer) -> None:
    """Fills in `home`. It reads no type, body or constant yet."""
    tree, damages = recovery.parse(home.source)
    home.doc = ast.get_docstring(tree) or ""
    for statement in tree.body:
        home.evaluated.update(_read_at_once(statement))
        try:
            _statement(home, statement, importer)
        except Misuse as misuse:
            _spoil(home, statement, home.source.error(statement, str(misuse)))
        except SpecError as error:
            _spoil(home, statement, error)
    _find_unread(home, tree)
    for damage in damages:
        home.names |= dict.fromkeys(damage.names, Unusable(damage.error))
        home.declared.append(damage)
    if not tree.body and not home.source.file.endswith("__init__.py"):
        home.errors.append(home.source.fault("the file is empty"))


def _find_unread(home: Namespace, tree: ast.Module) -> None:
    declared = [item for item in home.declared if isinstance(item, Def | ClaimDef)]
    known = {item.node for item in declared}
    for node in trees.statements_in(tree):
        if not isinstance(node, unread.Function) or node in known:
            continue
        if any(_builtin(home, mark) in _CLAIMS for mark in node.decorator_list):
            home.declared.append(unread.misplaced(home.source, node))
    plain = [item.node for item in declared if not item.node.decorator_list]
    home.unused = unread.unused(tree, plain)


def _read_at_once(statement: ast.stmt) -> Iterator[str]:
    """The names that Python looks up as it runs a statement. A function's body waits."""
    pending: list[ast.AST] = [statement]
    while pending:
        match node := pending.pop():
            case ast.Name(id=name, ctx=ast.Load()):
                yield name
            case ast.FunctionDef():
                pending += [node.args, *node.decorator_list, *filter(None, [node.returns])]
            case _:
                pending += ast.iter_child_nodes(node)


def _statement(home: Namespace, statement: ast.stmt, importer: Importer) -> None:
    match statement:
        case ast.FunctionDef():
            _function(home, statement)
        case ast.Import() | ast.ImportFrom():
            _import(home, statement, importer)
        case ast.Assign(targets=[ast.Name(id="__all__")], value=value):
            home.exported = _exported(value)
        case ast.AnnAssign(target=ast.Name(id="__all__"), value=ast.expr() as value):
            home.exported = _exported(value)
        case ast.Assign():
            for target in statement.targets:
                _assignment(home, statement, target, statement.value)
        case ast.AnnAssign(value=ast.expr() as value):
            _assignment(home, statement, statement.target, value)
        case ast.ClassDef():
            _add(home, Record(statement, home))
        case ast.Pass() | ast.Expr(value=ast.Constant(value=str())):
            pass
        case ast.If(test=test, orelse=[]) if _builtin(home, test) == "TYPE_CHECKING":
            before = standard.PYTHON | home.names
            for inner in statement.body:
                _statement(home, inner, importer)
            for name, meaning in before.items():
                if home.names.get(name, meaning) != meaning:
                    message = f"Python skips this block, so `{name}` would keep its meaning"
                    home.errors.append(error := home.source.error(test, message))
                    home.names[name] = Unusable(error)
        case _:
            raise Misuse("the top of a spec holds only imports, constants, records and functions")


def _exported(value: ast.expr) -> list[str]:
    items = value.elts if isinstance(value, ast.List | ast.Tuple) else [ast.Constant(None)]
    written = [getattr(item, "value", None) for item in items]
    found = [identifier(name) for name in written if isinstance(name, str)]
    if len(found) < len(written):
        raise Misuse("`__all__` must be a list of names in quotes")
    return found


def _import(home: Namespace, statement: ast.Import | ast.ImportFrom, importer: Importer) -> None:
    for alias in statement.names:
        try:
            imported = importer(home, statement, alias)
        except Misuse as misuse:
            error = home.source.error(alias, str(misuse))
            home.errors.append(error)
            name = alias.asname or alias.name.partition(".")[0]
            imported = {} if "." in alias.name and name in home.names else {name: Unusable(error)}
        for name, meaning in imported.items():
            _bind(home, name, Size(name) if isinstance(meaning, Size) else meaning, alias)
        if alias.name == "*":
            home.starred.update(imported)


def _function(home: Namespace, node: ast.FunctionDef) -> None:
    decorators = [_builtin(home, decorator) for decorator in node.decorator_list]
    if any(decorator in _CLAIMS for decorator in decorators):
        _add(home, ClaimDef(node.name, node, home))
    elif decorators in ([], ["traced"]):
        function = Def(node.name, node, home)
        function.decorator = "".join(decorators)
        _add(home, function)
    else:
        message = "a function takes only `@theorem`, `@refuted` or `@traced`, from symcheck"
        written = ast.unparse(node.decorator_list[0]).partition("(")[0].rpartition(".")[2]
        advice = "" if written == "traced" else suggestion(written, [*_CLAIMS, "traced"])
        error = home.source.error(node.decorator_list[0], message + advice)
        if not unread.only_checks(node):
            raise error
        home.names[node.name] = Unusable(error)
        home.declared.append(recovery.Damage((), node.name, error))


def _assignment(
    home: Namespace, statement: ast.Assign | ast.AnnAssign, target: ast.expr, value: ast.expr
) -> None:
    maker = _builtin(home, value) if isinstance(value, ast.Call) else ""
    match target, value:
        case _, ast.Call() if maker == "sizes":
            _sizes(home, target, value)
        case ast.Name(id=name), ast.Call(args=[ast.Constant(value=str())], keywords=[]) if (
            maker == "TypeVar"
        ):
            variable = Abstract(name, home.source.file)
            _bind(home, name, Template(variable, (variable,)), target)
        case _ if maker == "TypeVar":
            raise Misuse('write this as in `T = TypeVar("T")`, with no bound or constraint')
        case ast.Name(id=name), _:
            _add(home, Assignment(name, statement, value, home))
        case ast.Tuple(elts=targets), ast.Tuple(elts=values) if len(targets) == len(values):
            for pair in zip(targets, values, strict=True):
                _assignment(home, statement, *pair)
        case _:
            raise Misuse("give each constant a name and a value of its own")


def _sizes(home: Namespace, target: ast.expr, call: ast.Call) -> None:
    targets = target.elts if isinstance(target, ast.Tuple | ast.List) else [target]
    variables = [node.id for node in targets if isinstance(node, ast.Name)]
    match call:
        case ast.Call(args=[ast.Constant(value=str(text))], keywords=[]):
            labels = identifier(text).replace(",", " ").split()
            if labels == variables and len(set(labels)) == len(targets):
                for name in variables:
                    _bind(home, name, Size(name), target)
                return
    raise Misuse('write this as in `n, d = sizes("n d")`, with the same names on both sides')


def _add(home: Namespace, declaration: Assignment | Def | ClaimDef | Record) -> None:
    home.declared.append(declaration)
    earlier = home.names.get(declaration.name)
    if isinstance(declaration, ClaimDef) and isinstance(earlier, ClaimDef) and earlier.home is home:
        line = earlier.node.lineno
        declaration.clash = (
            f"there are two claims named `{earlier.name}`; the first is on line {line}"
        )
        return
    _bind(home, declaration.name, declaration, declaration.node)


def _bind(home: Namespace, name: str, meaning: Meaning, node: Located) -> None:
    """A name means one meaning in a file.

    It may replace a builtin or a name from `*`, unless a constant or default has used that."""
    earlier = home.names.get(name) or standard.PYTHON.get(name)
    is_weak = isinstance(earlier, Builtin) or name in home.starred or _is_symchecks(name, earlier)
    home.starred.discard(name)
    if earlier is None or _is_same(earlier, meaning) or (is_weak and name not in home.evaluated):
        home.names[name] = meaning
        return
    reason = ", and its first meaning is used above; rename one" if is_weak else ""
    error = home.source.error(node, f"`{name}` is defined twice{reason}")
    home.errors.append(error)
    home.names[name] = Unusable(error)


def _is_symchecks(name: str, meaning: Meaning | None) -> bool:
    return meaning is standard.SYMCHECK.get(name)


def _is_same(earlier: Meaning | None, later: Meaning) -> bool:
    if isinstance(earlier, Builtin) and isinstance(later, Builtin):
        return earlier == later
    if (
        isinstance(earlier, Package)
        and isinstance(later, Package)
        and earlier.name in standard.MODULES
    ):
        return earlier.name == later.name
    return earlier is later or (isinstance(earlier, Size) and isinstance(later, Size))


def _spoil(home: Namespace, statement: ast.stmt, error: SpecError) -> None:
    """Reports a statement, and makes unusable whatever it might define or change."""
    home.errors.append(error)
    if isinstance(statement, ast.FunctionDef):
        home.names[statement.name] = Unusable(error)
        return
    for node in ast.walk(statement):
        if isinstance(node, ast.Name):
            if isinstance(node.ctx, ast.Load) and not isinstance(
                home.names.get(node.id), Assignment
            ):
                continue
            home.names[node.id] = Unusable(error)
        elif isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            home.names[node.name] = Unusable(error)
        elif isinstance(node, ast.alias):
            home.names[node.asname or node.name] = Unusable(error)


def _builtin(home: Namespace, node: ast.expr, depth: int = 0) -> str:
    """The name of the builtin that `node` is or calls. One that is not imported counts too."""
    node = node.func if isinstance(node, ast.Call) else node
    meaning: Meaning | None = None
    match node:
        case ast.Name(id=name):
            meaning = home.names.get(name)
            if name in _CLAIMS and not isinstance(meaning, Declaration):
                meaning = standard.SYMCHECK[name]
        case ast.Attribute(value=ast.Name(id=module), attr=name):
            package = home.names.get(module)
            meaning = package.names.get(name) if isinstance(package, Package) else None
    is_alias = isinstance(meaning, Assignment) and isinstance(
        meaning.value, ast.Name | ast.Attribute
    )
    if is_alias and depth < limits.NESTING:  # as in `claim = symcheck.theorem`
        assert isinstance(meaning, Assignment)
        return _builtin(meaning.home, meaning.value, depth + 1)
    return meaning.name if isinstance(meaning, Builtin) else ""
