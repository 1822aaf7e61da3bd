"""Random classes in which a method reaches an attribute by some winding way, and writes to it.

The method is really run. If a later call then gives another result, the claim that it never does
must not be proved. If the write went to a copy, that claim must not be refuted.

In a template, P is what the last one gave, and Q or the whole expression is what it gives.
What follows it goes in the place of `...`. `//` starts a line, and `/>` an indented one.
"""

import re
import runpy
import sys
import tempfile
import textwrap
from pathlib import Path
from typing import NamedTuple
from unittest import mock

from symcheck import decide, language
from symcheck.pytorch.refuter.search import Trials

REPEATS = 2  # of the method
SECONDS_TO_PROVE, SECONDS_TO_REFUTE = 10, 0.3


# How each kind of holder is made around two parts X, the plain way to the first, and other ways.
HOLDERS = {
    "module": (
        "module(X, X)",
        "P.t | getattr(P, 't') | operator.attrgetter('t')(P) | P.get() | P.held | P.itself().t"
        " | P.type(torch.float32).t",
    ),
    "object": ("Plain(X, X)", "P.t | vars(P)['t'] | P.__dict__['t'] | P.get() | getattr(P, NAME)"),
    "namespace": ("types.SimpleNamespace(t=X, u=X)", "P.t | for Q in vars(P).values(): /> ..."),
    "slots": ("Slotted(X, X)", "P.t | getattr(P, 't', None)"),
    "list": (
        "[X, X]",
        """P[0] | P[-2] | P[:1][0] | list(P)[0] | P.copy()[0] | [*P][0] | (P + [])[0] | Q, _ = P
        for Q in P: /> ... | for Q in reversed(P): /> ... | for _, Q in enumerate(P): /> ...
        for Q, _ in zip(P, P): /> ... | for i in range(1): /> Q = P[i] /> ...
        for Q in P[:1]: /> ... | for i, Q in enumerate(P): /> if i == 0: />     ...
        next(iter(P)) | [e for e in P][0] | Q, *_ = P
        operator.getitem(P, 0) | max(P[:1], key=id)""",
    ),
    "tuple": ("(X, X)", "P[0] | Q, _ = P | for Q in P: /> ... | (P * 2)[2]"),
    "record": ("Record(X, X)", "P.t | P[0] | Q, _ = P | P._asdict()['t'] | P._replace(u=0).t"),
    "deque": ("collections.deque([X, X])", "P[0] | list(P)[0] | for Q in P: /> ..."),
    "dict": (
        "{'t': X, 'u': X}",
        """P['t'] | P[NAME] | P.get('t') | P.setdefault('t', v) | dict(P)['t'] | {**P}['t']
        P.copy()['t'] | for Q in P.values(): /> ... | for _, Q in P.items(): /> ...
        for key in P: /> Q = P[key] /> ... | next(iter(P.values())) | list(P.items())[0][1]
        {k: e for k, e in P.items()}['t']""",
    ),
    "layers": (
        "nn.Sequential(collections.OrderedDict(t=X, u=X))",
        """P.t | P[0] | P[:1][0] | for Q in P: /> ... | next(P.children()) | P.get_submodule('t')
        list(P.modules())[1] | P._modules['t'] | dict(P.named_children())['t']
        for Q in P.children(): /> ... | for _, Q in P.named_children(): /> ...""",
    ),
}
# Where the first holder is: how it is made, how a call reads it, and how a method gets at it.
PLACES = {
    "class": ("", "self.shared", "self.shared | f.shared | type(self).shared"),
    "global": ("", "SHARED", "SHARED"),
    "held global": ("self.kept = SHARED", "self.kept", "SHARED"),
    "cached": ("", "cached()", "cached()"),
    "held cached": ("self.kept = cached()", "self.kept", "cached()"),
    "held twice": ("self.kept = X; self.other = Plain(self.kept, 0)", "self.kept", "self.other.t"),
}
# And from a module to its buffer.
TO_BUFFER = """P._buffers['t'] | P.get_buffer('t') | P.state_dict()['t'] | next(P.buffers())
dict(P.named_buffers())['t'] | for Q in P.buffers(): /> ... | for _, Q in P.named_buffers(): /> ...
for Q in P.state_dict().values(): /> ..."""
# They give the same object, or a copy that may share its parts.
DETOURS = """
Q = P | Q: object = P | Q, _ = P, 0 | Q = _ = P | (Q := P) is None | [P][0] | {'a': P}['a']
same(P) | self.same(P) | (lambda e: e)(P) | (P if v else None) | typing.cast(object, P)
for Q in [P]: /> ... | for Q in each(P): /> ... | for Q in map(same, [P]): /> ...
for Q in itertools.chain([P], []): /> ... | sorted([P], key=id)[0] | list(zip([P], [0]))[0][0]
with contextlib.nullcontext(P) as Q: /> ... | match P: /> case Q: />     ...
def inner(Q): /> ... // inner(P) | def inner(Q=P): /> ... // inner()
def inner(): /> Q = P /> ... // inner()
def inner(*all): /> Q = all[0] /> ... // inner(P)
def inner(Q): /> ... // functools.partial(inner, P)()
box = [] // box.append(P) // Q = box[0] | box = {} // box['a'] = P // Q = box['a']
types.SimpleNamespace(a=P).a | Plain(P, 0).t | self.spare = [P] // Q = self.spare[0]
global SPARE // SPARE = P // Q = SPARE | Q = None // while Q is None: /> Q = P
try: /> Q = P // finally: /> ... | copy.copy(P) | copy.deepcopy(P)
for Q in sum([[P]], []): /> ... | for _, (Q, _) in enumerate(zip([P], [0])): /> ...
for Q, _ in [(P, 0)]: /> ... | {'a': P, 'b': 0}.get('a') | [0, P].pop()
FUNCTION | METHOD | OVERRIDE
"""
VIEWS = """
P.data | P.detach() | P.view(-1) | P[:] | P[..., None] | P.flatten() | P.float() | P.to('cpu')
P.contiguous() | P.t() | P.unbind()[0] | P.chunk(1)[0] | torch.as_tensor(P) | torch.squeeze(P)
P.ravel() | P.unflatten(0, (1, 1)) | P.movedim(0, 0) | P.type(torch.float32) | +P | P.real
P.as_strided((1,), (1,)) | torch.atleast_2d(P) | F.dropout(P, 0.0) | nn.Identity()(P)
torch.einsum('i->i', P) | P.requires_grad_(False) | P.unfold(0, 1, 1) | torch.asarray(P)
for Q in P: /> ... | torch.Tensor.detach(P) | P.new(P) | torch.Tensor(P) | P.resolve_conj()
for Q in P.chunk(1) + (): /> ... | for _, Q in [(P, P.clone())]: /> ... | [P, P.clone()].pop()
P.clone() | P[[0]] | P[P > 0] | (P * 1) | P.long() | torch.cat([P]) | P.flip(0)
"""
WRITES = """
P.mul_(2) | P *= 2 | P[...] = 2 | P[P > 0] += 1 | P.data = P.data * 2 | P.fill_(2) | P.zero_()
P.copy_(P * 2) | torch.mul(P, 2, out=P) | nn.init.constant_(P, 2) | nn.init.zeros_(tensor=P)
torch.neg_(P) | torch._foreach_mul_([P], 2) | F.hardtanh(P, -1, 0, True) | F.silu(P, inplace=True)
nn.SiLU(inplace=True)(P) | P.__imul__(2) | operator.imul(P, 2) | torch.Tensor.mul_(P, 2)
getattr(P, 'mul_')(2) | double(P) | list(map(double, [P])) | P.set_(P * 2) | P.clamp_(max=0)
box = [P] // box[0] *= 2 | box = (P, P.long()) // torch.max(P[None] * 2, 0, out=box)
P.untyped_storage().fill_(0) | P.__setitem__(..., 2) | torch.utils.swap_tensors(P, P * 2)
"""
OF_ATTRIBUTES = """P.t = P.t * 2 | P.t *= 2 | setattr(P, 't', P.t * 2) | setattr(P, NAME, P.t * 2)
P.t, _ = P.t * 2, 0 | P.__setattr__('t', P.t * 2) | for P.t in [P.t * 2]: pass | double_t(P)"""
OF_DICTS = "vars(P)['t'] = P.t * 2 | P.__dict__.update(t=P.t * 2) | P.__dict__ |= {'t': P.t * 2}"
OF_POSITIONS = """P[0] = P[0] * 2 | P[0] *= 2 | P.append(P.pop() * 2) | P.insert(0, P[0] * 2)
operator.setitem(P, 0, P[0] * 2) | P.__setitem__(0, P[0] * 2)
old = P[0] // P.clear() // P.extend([old * 2, old])"""
# Each puts another value in a holder's one place.
STORES = {
    "module": f"""{OF_ATTRIBUTES} | {OF_DICTS} | P._apply(twice)
        P.load_state_dict({{k: 2 * e for k, e in P.state_dict().items()}})""",
    "object": f"{OF_ATTRIBUTES} | {OF_DICTS} | P.put(P.t * 2) | P.__init__(P.t * 2, P.u)",
    "namespace": f"{OF_ATTRIBUTES} | {OF_DICTS} | P.__init__(t=P.t * 2)",
    "slots": OF_ATTRIBUTES,
    "list": f"""{OF_POSITIONS} | P[:] = [P[0] * 2, P[1] * 2]
        old = P[0] // del P[0] // P += [old * 2]""",
    "deque": f"{OF_POSITIONS} | P.appendleft(P[0] * 2) | P.extendleft([P[0] * 2])",
    "dict": """P['t'] = P['t'] * 2 | P[NAME] *= 2 | P.update(t=P['t'] * 2) | P |= {'t': P['t'] * 2}
        dict.update(P, t=P['t'] * 2) | P.setdefault('t', P.pop('t') * 2)
        put = P.update // put(t=P['t'] * 2)""",
}
_DECORATED = """def decorator(method):
    @functools.wraps(method)
    def wrapper({}):
        {}
        ...
        return method(self, v)
    return wrapper
@decorator
def update(self, v): pass
del decorator"""
# A method around the body, and how it is called on the instance `m`.
METHODS = {
    "def update(self, v):\n    ...": "m.update(1)",
    "def _update(self, v):\n    ...": "m._update(1)",
    "@torch.no_grad()\ndef update(self, v):\n    ...": "m.update(1)",
    _DECORATED.format("self, v", "pass"): "m.update(1)",
    _DECORATED.format("*args", "self, v = args[0], 1"): "m.update(1)",
    "@Descriptor\ndef update(self, v):\n    ...": "m.update(1)",
    "@wrapped\ndef update(self, v):\n    ...": "m.update(1)",
    "def update(self): self.of(self, 1)\n@staticmethod\ndef of(self, v):\n    ...": "m.update()",
    "@property\ndef rate(self, v=1):\n    ...": "m.rate",
    "rate = property()\n@rate.setter\ndef rate(self, v):\n    ...": "m.rate = 1",
    "def __iadd__(self, v):\n    ...": "m.__iadd__(1)",
    "def steps(self, v):\n    yield\n    ...": "list(m.steps(1))",
    "def train(self, v=True):\n    ...\n    return super().train(v)": "m.train()",
    "def half(self, v=1):\n    ...\n    return self": "m.half()",
    "def before(self, v):\n    if v:\n        ...": "m(1, 1)",
    "def after(self, v=1):\n    ...": "m(1)",
}
# What the last holder holds, how a call reads it, and what a store does in place of `* 2`.
ENDS = {
    "number": ("1.0", "P", "* 2"),
    "count": ("1", "P", "* 2"),
    "falling": ("1", "(P >= 0)", "- 2"),
    "fraction": ("1", "(1 + P % 1)", "+ 0.5"),
    "kind": ("1.0", "(1 + torch.is_tensor(P))", "* torch.ones(())"),
    "text": ("'a'", "len(P)", "* 2"),
    "shape": ("torch.ones(1)", "P.numel()", "* torch.ones(2)"),
    "tensor": ("torch.ones(1)", "P.sum()", "* 2"),
    "mode": ("nn.Identity()", "P.training", ""),
}
MAY_BE_ASSUMED = ("fraction", "kind", "text", "shape", "mode")  # by a proof that says so
SWITCHES = "P.eval() | P.train(False) | P.training = False"
CODE = """\
import collections, contextlib, copy, functools, itertools, operator, types, typing
import torch
import torch.nn.functional as F
from torch import nn

NAME = "t"
def same(e): return e
def each(e): yield e
def twice(e): return e * 2
def double(e): e.mul_(2)
def double_t(e): e.t = e.t * 2
def wrapped(method): return lambda *args: method(*args)

class Descriptor:
    def __init__(self, method): self.method = method
    def __get__(self, instance, kind): return functools.partial(self.method, instance)

class Plain:
    def __init__(self, t, u): self.t, self.u = t, u
{plain}
class Slotted:
    __slots__ = ("t", "u")
    def __init__(self, t, u): self.t, self.u = t, u

class Part(nn.Module):
    pass
{part}
def module(t, u):
    made = Part()
    for name, part in dict(t=t, u=u).items():
        made.register_buffer(name, part) if torch.is_tensor(part) else setattr(made, name, part)
    return made

Record = collections.namedtuple("Record", "t u")
SHARED = {shared}
@functools.cache
def cached(): return {shared}
{functions}
class Base(nn.Module):
    pass
{inherited}
class f(Base):
    shared = {shared}
    def __init__(self):
        super().__init__()
        {built}
    def same(self, e): return e
    def before(self, v): pass
    def after(self): pass
{methods}
    def forward(self, x, v=0):
        self.before(v)
        y = x * {read}
        self.after()
        return y
"""
# Given to a class only where they are called, as a getter alone makes an attribute an unknown.
EXTRAS = {
    ".get()": "def get(self): return self.t",
    ".held": "@property\ndef held(self): return self.t",
    ".itself()": "def itself(self): return self",
    ".put(": "def put(self, t): self.t = t",
}
SPEC = """\
from symcheck import *
@traced("history:f")
def f(x: float) -> Real: ...
@theorem(exact=True)
def claim(x: Real):
    assert f(x) == x
"""


class Difference(AssertionError):
    pass


def _options(text):
    cells = (cell for line in text.strip().splitlines() for cell in line.strip().split(" | "))
    return [cell.replace(" // ", "\n").replace(" /> ", "\n    ") for cell in cells]


_TABLES = (TO_BUFFER, DETOURS, VIEWS, WRITES, SWITCHES, *STORES.values())
TEMPLATES = {
    t for text in (*_TABLES, *(ways for _, ways in HOLDERS.values())) for t in _options(text)
}


class History(NamedTuple):
    kinds: list[str]  # of the holders, from the first down
    end: str  # what the last one holds
    steps: list[str]  # the templates that lead from the first holder to the write
    method: str = next(iter(METHODS))
    place: str = ""  # the first holder is the instance, or in one of `PLACES`
    start: int = 0  # which way the method takes to that place
    astray: int = -1  # the holder whose second part the call reads


def history(random):
    place = random.choice(list(PLACES)) if random.random() < 0.25 else ""
    plain = [kind for kind in HOLDERS if kind != "layers"]
    end, kinds = (
        random.choice([*ENDS, *["tensor"] * 4]),
        [random.choice(plain) if place else "module"],
    )
    for _ in range(random.choice((0, 1, 1, 2)) - bool(place)):
        kinds += ["layers", "module"] if random.random() < 0.15 else [random.choice(plain)]
    is_stored = end != "mode" and (end != "tensor" or random.random() < 0.3)
    kinds += ["list"] * (is_stored and kinds[-1] not in STORES)
    steps = []
    for position, kind in enumerate(kinds):
        steps += random.choices(_options(DETOURS), k=random.choice((0, 0, 0, 1, 1, 2)))
        is_last, ways = position == len(kinds) - 1, _options(HOLDERS[kind][1])
        if not (is_last and is_stored):
            ways += _options(TO_BUFFER) * (is_last and kind == "module")
            steps.append(random.choice((ways[0], random.choice(ways))))
    onward = _options(DETOURS) + _options(VIEWS) * (end == "tensor")
    steps += [] if is_stored else random.choices(onward, k=random.choice((0, 1, 1, 2)))
    writes = STORES[kinds[-1]] if is_stored else SWITCHES if end == "mode" else WRITES
    steps.append(random.choice(_options(writes)))
    method = random.choice((next(iter(METHODS)), random.choice(list(METHODS))))
    astray = random.randrange(len(kinds)) if random.random() < 0.2 else -1
    return History(kinds, end, steps, method, place, random.randrange(3), astray)


def _filled(template, inner):
    """With the text in the place of `...`, or else after it."""
    if not (hole := re.search(r"^( *)\.\.\.$", template, re.MULTILINE)):
        return f"{template}\n{inner}"
    return template[: hole.start()] + textwrap.indent(inner, hole[1]) + template[hole.end() :]


def _body(steps, given, extra):
    """The functions and methods that it calls go into `extra`."""
    step, *rest = steps
    name = f"q{len(rest)}"
    if step in extra:
        owner = "self." * (step != "FUNCTION")
        head = f"def go_{name}({'self, ' * bool(owner)}{name}, v):\n    ..."
        if re.search("self|METHOD|OVERRIDE", "".join(rest)) and not owner:
            return _body(rest, given, extra)
        extra[step].append(_filled(head, _body(rest, name, extra)))
        return f"{owner}go_{name}({given}, v)"
    if not rest and re.search(r"^P \S+= ", step, re.MULTILINE) and not re.fullmatch(r"q\d+", given):
        return f"{name} = {given}\n{_body(steps, name, extra)}"
    text = re.sub(r"\bP\b", lambda _: given, step)
    if not rest:
        return text
    if "Q" not in step:
        is_named = len(rest) % 2 or rest[0].count("P") > 1
        inner = _body(rest, name if is_named else text, extra)
        return f"{name} = {text}\n{inner}" if is_named else inner
    text = re.sub(r"\b(box|inner|SPARE)\b", rf"\g<1>{len(rest)}", text.replace("Q", name))
    return _filled(text, _body(rest, name, extra))


def source(kinds, end, steps, method, place, start, astray):
    made, reading, change = ENDS[end]
    write = steps[-1].replace("* 2", change).replace("*= 2", change.replace(" ", "= ", 1))
    steps = [*steps[:-1], write]
    for kind in reversed(kinds if place else kinds[1:]):
        made = HOLDERS[kind][0].replace("X", made)
    is_buffer = made == ENDS["tensor"][0]
    built = "; ".join(["self.register_buffer('K', X)" if is_buffer else "self.K = X"] * 2)
    built = built.replace("K", "t", 1).replace("K", "u")
    built, read, starts = PLACES.get(place, (built, "self", "self"))
    for position, kind in enumerate(kinds):
        way = _options(HOLDERS[kind][1])[0]
        read = (way.translate(_SECOND) if position == astray else way).replace("P", read)
    extra, starts = {"FUNCTION": [], "METHOD": [], "OVERRIDE": []}, _options(starts)
    method = _filled(method, _body(steps, starts[start % len(starts)], extra))
    used = [text for use, text in EXTRAS.items() if any(use in step for step in steps)]
    overridden = [re.sub(r"(?s):\n.*", ": pass", each) for each in extra["OVERRIDE"]]
    is_inherited = bool(overridden) and not re.search("def (before|after)", method)
    return CODE.format(
        plain=_members(used),
        part=_members(used),
        shared=made if place in ("class", "global", "held global", "cached", "held cached") else 0,
        functions="\n".join(extra["FUNCTION"]),
        inherited=_members([*overridden, *[method] * is_inherited]),
        built=built.replace("X", made) or "pass",
        methods=_members(
            [*[method] * (not is_inherited), *extra["METHOD"], *extra["OVERRIDE"], *used]
        ),
        read=reading.replace("P", read),
    )


_SECOND = str.maketrans("t0", "u1")


def _members(parts):
    return "".join(textwrap.indent(part, "    ") + "\n" for part in parts)


def _has_changed(file, call):
    """None if the method raises."""
    try:
        instance, results = runpy.run_path(file)["f"](), []
        for _ in range(REPEATS):
            exec(call, {"m": instance})
            results.append(instance(1.0))
    except Exception:
        return None
    return any(each != 1 for each in results)


def compare(history):
    """Gives how it ended. A wrong verdict is raised."""
    code = source(*history)
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "history.py").write_text(code)
        Path(folder, "spec.py").write_text(SPEC)
        has_changed = _has_changed(f"{folder}/history.py", METHODS[history.method])
        if has_changed is None:
            return "no program"
        if target := sys.modules.get("symcheck.pytorch.target"):
            target._workspace.cache_clear()
        (claim,) = language.Loader().load(Path(folder, "spec.py")).claims
        if has_changed:
            with mock.patch.object(Trials, "find", return_value=None):  # real runs prove nothing
                result = decide.check(claim, timeout=SECONDS_TO_PROVE, seeks="proof")
        else:
            result = decide.check(claim, timeout=SECONDS_TO_REFUTE, suggests=False)
    is_wrong = result.verdict == ("proved" if has_changed else "refuted")
    if is_wrong and not (result.assumed and history.end in MAY_BE_ASSUMED):
        raise Difference(f"{result.verdict}: {history}\n{code}")
    return f"{'changed' if has_changed else 'kept'}, {result.verdict}"
