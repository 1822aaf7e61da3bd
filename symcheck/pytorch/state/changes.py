"""What each line of a function may change of the attributes that it reaches."""

from __future__ import annotations

import ast
import dis
import re
from collections.abc import Iterable, Iterator
from functools import cache
from typing import NamedTuple

from ..target import is_users_object
from .aliases import TABLES, Body, Callee, Site, body_of
from .assigning import SETTERS, assignments, each_item, name_of, setting_by
from .certainty import is_cast, is_moved, is_narrow_type, is_reached
from .finiteness import Doubts, doubts_about, is_infinity
from .functions import syntax_of
from .growth import Growth, How
from .methods import methods_of
from .paths import EACH, ITEM, LENGTH, MEMBER, MODULE_BELOW, SOME, TENSOR_BELOW, Path

GROWING = {"append", "extend", "add", "setdefault", "add_module"}
REORDERING = {"insert", "pop", "popleft", "popitem", "appendleft", "extendleft", "remove", "clear"}
REORDERING |= {"reverse", "rotate", "move_to_end", "subtract", "discard", "__delitem__"}
REORDERING |= {f"__i{name}__" for name in ("add", "mul", "or", "and", "sub", "xor")}
REORDERING |= {f"{kind}_update" for kind in ("intersection", "difference", "symmetric_difference")}
_OF_NUMPY = {"fill", "sort", "partition", "put", "resize", "itemset"}  # they work in place
_KEEPING = {"requires_grad_", "share_memory_", "detach_"}  # they change no entry
_RESETTING = {"zero_", "fill_", "copy_", "uniform_", "normal_"}
_ARITHMETIC = {"add_", "sub_", "mul_", "div_", "masked_fill_"}  # none is in `nn.init`
_OF_OPTIMISERS = {"add_param_group": (LENGTH,), "load_state_dict": (EACH, EACH)}  # in its groups
_LOSSY = {"half", "bfloat16", "type", "to_empty"}
_COLLECTIVES = {"all_reduce", "broadcast", "reduce", "recv", "all_gather_into_tensor"}
_FIRST_PARAMETERS = ("input", "tensor", "self", "output_tensor")
# With the flag that lets each update its statistics, and its default.
_NORMS = {"batch_norm": ("training", False), "instance_norm": ("use_input_stats", True)}
FLAGS = {"train": "training", "eval": "training", "requires_grad_": "requires_grad"}
_HOOKS = ("", "forward_", "forward_pre_", "backward_", "full_backward_", "full_backward_pre_")
FLAGS |= {f"register_{kind}hook": "hooks" for kind in _HOOKS}
# Of `nn.utils`. They compute a module's weight from others, as a hook would.
_REPARAMETRISING = re.compile(
    r"parametrizations?$|(weight|spectral)_norm$|^orthogonal$|structured$"
)
# What each may set anew in the object that it is called on.
_REFILLING: dict[str, Path] = dict.fromkeys(("load_state_dict", "_apply"), (TENSOR_BELOW,))
_REFILLING |= dict.fromkeys(("__init__", "__setstate__"), (MODULE_BELOW, EACH))
# The methods of containers and modules by which they change what they hold.
WRITERS = {*GROWING, *REORDERING, *_REFILLING, *SETTERS, "update", "sort", "apply"}


class Change(NamedTuple):
    path: Path
    how: How
    reads: frozenset[str] | None  # the attributes that the new value comes from; None: the old one
    sites: tuple[Site, ...] = ()  # in the method, and in each function on the way from it
    method: str = ""
    is_sure: bool = True  # else it may go to a copy, or leave each entry as it was
    literal: float | None = None  # the new value, where that is written out
    strides: frozenset[Path] | None = None  # it leaves a natural number one, if these are
    may_fall: bool = True  # whether the line shows a way to make it negative
    doubts: Doubts = Doubts()  # whether the new value is finite
    is_blind: bool = False  # another object takes its place, and `replacements` does not see which


@cache
def counts_with(kind: type) -> frozenset[str]:
    """The attributes that its methods use where only an integer will do, as in `self.q[self.k]`."""
    places: list[ast.AST] = []
    for _, function in methods_of(kind):
        for node in ast.walk(syntax_of(function) or ast.Pass()):
            match node:
                case ast.Subscript(slice=place):
                    places.append(place)
                case ast.Call(func=ast.Name(id="range"), args=args):
                    places += args
    for part in places:
        is_open = isinstance(part, ast.Slice | ast.Tuple | ast.BinOp | ast.UnaryOp)
        places += ast.iter_child_nodes(part) if is_open else ()
    return frozenset(part.attr for part in places if isinstance(part, ast.Attribute))


def changes_by(callee: Callee) -> list[Change]:
    if syntax_of(callee.function):
        return list(changes_in(body_of(callee)))
    steps = dis.get_instructions(callee.function)
    names = [each.argval for each in steps if each.opname == "STORE_ATTR"]
    holders = (path for paths in callee.roots.values() for path in paths)
    return [Change((*path, name), "any", None) for path in holders for name in names]


def changes_in(body: Body) -> Iterator[Change]:
    return Stores(body).changes(body.nodes)


def _first_operand(call: ast.Call) -> ast.expr | None:
    """What a function that works in place writes to, as in `nn.init.normal_(tensor=self.w)`."""
    named = (each.value for each in call.keywords if each.arg in _FIRST_PARAMETERS)
    return call.args[0] if call.args else next(named, None)


def _is_share(momentum: ast.expr | None, variance: ast.expr | None) -> bool:
    """Whether it is from 0 to 1. A `momentum` beside the variance is looked at once it is built."""
    if momentum is None:
        return True
    if isinstance(momentum, ast.Attribute) and isinstance(variance, ast.Attribute):
        return ast.unparse(momentum) == f"{ast.unparse(variance.value)}.momentum"
    return (number := _literal(momentum)) is not None and 0 <= number <= 1


def _is_text(value: ast.expr) -> bool:
    """Then `key += "/mean"` is about no tensor."""
    return isinstance(value, ast.JoinedStr) or isinstance(getattr(value, "value", 0), str)


def _literal(value: ast.expr) -> float | None:
    is_number = isinstance(value, ast.Constant) and isinstance(value.value, int | float)
    return ast.literal_eval(value) if is_number else None


def on_tensors(changes: Iterable[Change]) -> Iterator[Change]:
    """Those that count if all the roots are tensors."""
    return (each for each in changes if {MEMBER, LENGTH, ITEM}.isdisjoint(each.path))


class Stores:
    def __init__(self, body: Body) -> None:
        self.body = body

    def changes(self, nodes: Iterable[ast.AST]) -> Iterator[Change]:
        for node in nodes:
            for change in self._made_by(node):
                yield change._replace(sites=(self.body.site(node), *change.sites))

    def _made_by(self, node: ast.AST) -> Iterator[Change]:
        if isinstance(node, ast.AugAssign) and not _is_text(node.value):
            value: ast.expr = ast.BinOp(node.target, node.op, node.value)
            is_local = isinstance(node.target, ast.Name)  # then only a tensor is changed
            yield from self._stored(node.target, value, in_place=is_local)
            if isinstance(node.target, ast.Subscript) and self.body.is_gathered(node.target.value):
                yield from self._stored(node.target, value, in_place=True)  # `state_dict()[k] *= 2`
            if isinstance(node.op, ast.BitOr):  # it may be a dict
                yield from self._to_items(node.target, [node.value], [])
        elif isinstance(node, ast.AugAssign):
            yield from () if isinstance(node.target, ast.Name) else self._stored(node.target, None)
        elif isinstance(node, ast.Call):
            yield from self._called(node)
        elif not isinstance(node, ast.comprehension):
            for target, value in assignments(node):
                if not isinstance(target, ast.Name):
                    yield from self._stored(target, value)

    def _stored(
        self, target: ast.expr, value: ast.expr | None, in_place: bool = False, how: How = "any"
    ) -> Iterator[Change]:
        """With no `value`, the new one may be anything, and may come from the old."""
        is_reaching = is_reached(self.body, target, is_stored=not in_place)
        literal = _literal(value) if value else None
        for path in self.body.paths(target) - {()} if in_place else self.body.targets(target):
            reads, is_sure, strides, growth = None, is_reaching, None, Growth(self.body, path)
            if value is not None:
                if is_moved(self.body, path, value) and isinstance(target, ast.Attribute):
                    continue
                is_sure = is_sure and not is_cast(self.body, path, value)
                is_infinite = is_infinity(value)
                how = "infinite" if is_infinite else growth.how(value)
                strides = None if is_infinite else growth.strides(value)
                reads = frozenset(
                    k for n in self.body.behind(value) for p in self.body.paths(n) for k in p
                )
                reads = None if reads & set(path) else reads
            whole = (*path, SOME) if in_place else path
            change = Change(whole, how, reads, is_sure=is_sure, literal=literal, strides=strides)
            yield change._replace(
                may_fall=value is None or growth.may_fall(value),
                doubts=doubts_about(self.body, target, value),
            )

    def _called(self, call: ast.Call) -> Iterator[Change]:
        name = name_of(call)
        args, named = call.args, {keyword.arg: keyword.value for keyword in call.keywords}
        receiver = getattr(call.func, "value", ast.Constant(None))
        first = _first_operand(call)
        if "inplace" in named and first and getattr(named["inplace"], "value", 1) is not False:
            yield from self._stored(first, None, in_place=True)
        is_passed_on = FLAGS.get(name) == FLAGS.get(self.body.syntax.name)  # `super().train(mode)`
        exempt = {()} if is_passed_on else set()
        for path in self.body.contents(receiver) - exempt if name in FLAGS else ():
            below = (MODULE_BELOW,) * (name == "requires_grad_")
            yield Change((*path, *below, FLAGS[name]), "any", frozenset())
        for path in self.body.paths(args[0]) if args and _REPARAMETRISING.search(name) else ():
            yield Change((*path, "hooks"), "any", frozenset())
        for path in self.body.paths(receiver) if self._spoils_buffers(call) else ():
            yield Change((*path, TENSOR_BELOW), "any", None, is_sure=False)
        for path in self.body.paths(receiver) if name in _OF_OPTIMISERS else ():
            groups = (*path, "param_groups", *_OF_OPTIMISERS[name])
            yield Change(groups, "any", None, is_sure=False)
        if setting := setting_by(call):
            yield from self._stored(*setting)
        elif name in _NORMS and ast.unparse(receiver) != "torch":  # its order is another
            yield from self._to_statistics(call)
        elif name.endswith("_") and not name.endswith("__") and name not in _KEEPING:
            is_local = getattr(receiver, "id", "") in self.body.function.__code__.co_varnames
            is_method = self.body.reached(receiver) or (is_local and name in _ARITHMETIC)
            target = receiver if is_method or not first else first
            if name.startswith("_foreach"):
                target = each_item(target)
            value: ast.expr | None = ast.Constant(0) if name == "zero_" else None
            if name in _RESETTING and name != "zero_":
                value = args[0] if name in ("fill_", "copy_") and args else ast.Constant(0.5)
            elif name == "add_" and len(args) == 1 and not named:
                value = ast.BinOp(target, ast.Add(), args[0])
            yield from self._stored(target, value, in_place=True)
        elif name in _OF_NUMPY and isinstance(self.body.parents.get(call), ast.Expr):
            yield from self._stored(receiver, None, in_place=True)
        elif name in _COLLECTIVES and first:
            yield from self._stored(first, None, in_place=True)
        elif name == "update" and self.body.paths(receiver):
            yield from self._to_items(receiver, args, call.keywords)
            yield from self._followed(call)
        elif name in REORDERING and self.body.paths(receiver) - {()}:
            for path in self.body.paths(receiver):  # `pop` may leave most of them in place
                yield Change((*path, ITEM), "any", None, is_sure=False, is_blind=True)
        elif name in GROWING and (holders := self.body.paths(receiver) - {()}):
            yield from (Change((*path, LENGTH), "any", None) for path in holders)
            yield from self._followed(call)
        elif name in _REFILLING and is_users_object(self.body.function):  # not an optimiser's own
            is_capital = ast.unparse(receiver).rpartition(".")[2][:1].isupper()
            is_class = is_capital and not self.body.paths(receiver)  # `self.G` is none
            holder = args[0] if is_class and args else receiver  # `nn.Module._apply(self, halve)`
            is_sure = name == "load_state_dict" and not is_class
            for path in self.body.contents(holder):
                change = Change((*path, *_REFILLING[name]), "any", None, is_sure=is_sure)
                yield change._replace(is_blind=name != "load_state_dict")
            yield from self._followed(call)
        else:
            yield from self._followed(call)
        if "out" in named:
            is_several = self.body.is_gathered(out := named["out"])
            for each in [out, *[each_item(out)] * is_several]:
                yield from self._stored(each, None, in_place=True)

    def _spoils_buffers(self, call: ast.Call) -> bool:
        """As `self.type(torch.int8)` does. On a tensor, such a call is there for its result."""
        given = (*call.args, *(each.value for each in call.keywords))
        name, receiver = name_of(call), getattr(call.func, "value", call)
        is_lossy = name in _LOSSY or (name == "to" and any(map(is_narrow_type, given)))
        is_on_module = isinstance(self.body.parents.get(call), ast.Expr)
        is_on_module |= is_lossy and () in self.body.paths(receiver)
        return is_lossy and is_on_module and is_users_object(self.body.function)

    def _to_items(
        self, holder: ast.expr, sources: list[ast.expr], named: list[ast.keyword]
    ) -> Iterator[Change]:
        """As `update` sets them, in a dict or in `self.__dict__`. An argument may have any key."""
        sources = [*sources, *(each.value for each in named if not each.arg)]
        is_table, keys = self._is_table(holder), {each.arg: False for each in named if each.arg}
        if sources:
            is_free = any(getattr(each, "id", "") in self.body.free for each in sources)
            keys[EACH if is_table else ITEM] = is_free
        for path in self.body.paths(holder) - (set() if is_table else {()}):
            for key, is_sure in (keys | {LENGTH: False}).items():
                yield Change((*path, key), "any", None, is_sure=is_sure, is_blind=True)

    def _to_statistics(self, call: ast.Call) -> Iterator[Change]:
        """`F.batch_norm` only reads them, unless it is told that it is training."""
        flag, default = _NORMS[name_of(call)]
        names = ("input", "running_mean", "running_var", "weight", "bias", flag, "momentum")
        given = dict(zip(names, call.args)) | {
            each.arg or flag: each.value for each in call.keywords
        }
        updates = given.get(flag, ast.Constant(default))
        is_spread = any(isinstance(arg, ast.Starred) for arg in call.args)
        if isinstance(updates, ast.Constant) and not updates.value and not is_spread:
            return
        is_plain = isinstance(updates, ast.Constant) or getattr(updates, "attr", "") == "training"
        is_sure = is_plain or not is_users_object(self.body.function)
        is_mean = _is_share(given.get("momentum"), given.get("running_var")) and not is_spread
        is_mean |= not is_users_object(self.body.function)
        for name in filter(given.__contains__, ("running_mean", "running_var")):
            how: How = "variance" if name == "running_var" else "any"
            for change in self._stored(given[name], None, True, how):
                yield change._replace(is_sure=is_sure and change.is_sure)
                if how == "variance" and not is_mean:
                    yield change._replace(how="any", is_sure=False)

    def _is_table(self, node: ast.expr) -> bool:
        """Whether it may be the dict of an object's attributes, as `self._buffers` is."""
        written = [node, *self.body.values.get(getattr(node, "id", ""), ())]
        names = (name_of(e) if isinstance(e, ast.Call) else getattr(e, "attr", "") for e in written)
        return any(name in TABLES or name == "vars" for name in names)

    def _followed(self, call: ast.Call) -> Iterator[Change]:
        for callee in self.body.callees(call):
            given = (*call.args, *(keyword.value for keyword in call.keywords))
            is_sure = all(is_reached(self.body, arg) for arg in given if self.body.reached(arg))
            for change in changes_by(callee):
                yield change._replace(is_sure=is_sure and change.is_sure)
