"""Random specs on the forms in which Python and PyTorch are easily mistaken.

Each theme has statements and expressions of its own, beside those of `COMMON`. A hole such as
`{num}` is filled with a form of that kind, or with a leaf. The variables of `START` may change,
and the last line shows them all."""

import re

HEADER = """\
import torch
from dataclasses import dataclass
from typing import Callable
from symcheck import *
n, d = sizes("n d")
"""
PARAMETERS = {
    "a": "int", "b": "int", "r": "Real", "p": "bool", "xs": "list[int]", "bits": "list[bool]",
    "x": "Tensor[Real, n]", "y": "Tensor[Real, n]", "z": "Tensor[Real, n, d]",
    "k": "Tensor[int, n]", "keep": "Tensor[bool, n]", "drop": "Tensor[bool, n]",
}  # fmt: skip
DEFINITIONS = {
    "same": "def same(t: Real) -> Real:\n    return t",
    "plus": "def plus(t: Real, other: Real) -> Real:\n    return t + other",
    "bump": "def bump(t: Real) -> Real:\n    t += 1\n    return t",
    "total": "def total(t: Tensor[Real, n]) -> Real:\n    out = t.sum()\n    return out",
    "view": "def view(t: Tensor[Real, n]) -> Tensor[Real, n]:\n    return t",
    "both": "def both(t: Tensor[Real, n], other: Tensor[Real, n]):\n    return t + other",
    "halved": "def halved(t: Tensor[Real, n]):\n    return t.masked_fill(t > 0, 0.5)",
    "raised": "def raised(t: Real, by: Tensor[int, n]):\n    return t**by",
    "peaks": "def peaks(t: Tensor[Real, n, d]) -> Tensor[Real, n]:\n    return t.max(1)",
    "first": "def first(t: Tensor[Real, n]) -> Real:\n    return t[0].sum()",
    "xlogx": "def xlogx(t: Tensor[Real, n]) -> Tensor[Real, n]:\n    return t * t.log()",
    "twice": "def twice(f: Callable[[Real], Real], t: Real) -> Real:\n    return f(t) + f(t)",
    "Box": "@dataclass(frozen=True)\nclass Box:\n    item: Real",
    "find": "def find(row: list[int], wanted: int) -> int:\n    for i, item in enumerate(row):\n"
    "        for j in range(item):\n            if j == wanted:\n                return i + j\n"
    "    return -1",
}
# What each variable starts as, and the list of numbers that shows it.
START = {
    "s": ("{num}", "[float(s)]"),
    "t": ("{num}", "[float(t)]"),
    "c": ("{int}", "[float(c)]"),
    "ok": ("{flag}", "[float(ok)]"),
    "u": ("{vec}", "(u * 1.0).tolist()"),
    "w": ("{vec}", "(w * 1.0).tolist()"),
    "out": ("{nums}", "[float(each) for each in out]"),
    "log": ("[]", "[float(each) for each in log]"),
}


def _table(**texts):
    """A line may hold several forms, with `;` between. `|>` starts a line, and `>>` indents it."""
    return {kind: re.split(r"\s*[;\n]\s*", text.strip()) for kind, text in texts.items()}


LEAVES = _table(
    int="a; b; 0; 1; 2; (-1); n",
    num="r; 0; 1; 0.5; a; x.sum(); y.sum()",
    flag="p; (a < b); True; False; keep.any()",
    vec="x; y; (x + 0); (y * 2)",
    mask="keep; drop; (x > 0)",
    whole="k; arange(n)",
    nums="[]; [r]; [0, 1]",
    ints="xs; xs; [1, 2, 3]",
    matrix="z",
    pair="z.max(1); z.min(1); z.T.max(dim=0)",
)
COMMON = _table(
    int="({int} + {int}); ({int} - {int}); len({ints})",
    num="({num} + {num}); ({num} * {num}); {vec}.sum(); ({num} if {flag} else {num}); {int}",
    flag="({num} > {num}); (not {flag})",
    vec="({vec} + {vec}); ({vec} * {num})",
    statement="s = {num}; u = {vec}",
)
THEMES = {
    "masks": _table(
        num="""
        ({flag} + {flag}); ({flag} * {flag} + {flag}); plus({flag}, {flag}); (~{flag}); int({flag})
        (same({flag}) + same({flag})); ({bit} + {bit}); sum([{flag}, {flag}], {flag}); {mask}.sum()
        sum({mask}); sum(bit + bit for bit in {mask}); sum(bit + bit for bit in bits)
        sum(i + (~bit) for i, bit in enumerate({mask})); twice(lambda e: e + e, {flag})
        twice(lambda e: {flag}, r); (Box({flag}).item + {flag}); (max({flag}, {flag}) + {flag})
        (abs({flag}) + {flag}); ((+{flag}) + {flag})
        """,
        bit="({flag} if {flag} else 1); [{flag}, 2][0]; ({flag}, 1)[0]; same({flag}); {flag}",
        flag="""
        {mask}.any(); {mask}.all(); {mask}[0]; {mask}[-1].item(); (~{flag}); ({flag} & {flag})
        ({flag} or {flag}); all({mask}); {mask}.max(); bool({flag}); torch.equal({mask}, {mask})
        """,
        mask="(~{mask}); ({mask} * {mask}); ({mask} | {flag}); {mask}.masked_fill({mask}, 0)",
        vec="""
        ({mask} + {mask}); ({mask} + {flag}); both({mask}, {mask}); both({mask}, {vec})
        view({mask})
        (view({mask}) + view({mask})); ({mask}.long() + {mask}); {mask}.add({mask})
        (({mask} if {flag} else {vec}) + {mask}); (where({mask}, {mask}, {mask}) + {mask})
        {mask}.masked_fill({mask}, 2); (maximum({mask}, {mask}) + {mask}); {mask}.cumsum(0)
        (view({mask}) * {mask} + {mask}); (stack([{mask}, {mask}])[0] + {mask})
        ({mask}.sign() + {mask}); ({mask}.square() + {mask}); (zeros_like({mask}) + {flag} + {mask})
        """,
        statement="s = {num}; u = {vec}; t = {bit} |> s = t + {bit}; ok = {flag} |> s = ok + ok",
    ),
    "integers": _table(
        whole="({whole} * 2); (-{whole}); {whole}.masked_fill({mask}, -3); ({vec}).long()",
        num="""
        (2 ** {int}); (4 ** -1); ((r * r + 1) ** {int}); (2 ** {whole}[0]); ((2 ** {int}) // 1)
        """,
        vec="""
        {whole}.masked_fill({mask}, 0.5); {whole}.masked_fill({mask}, r); halved({whole})
        halved({vec}); {whole}.float().masked_fill({mask}, r); (2 ** {whole}); (2.0 ** {whole})
        raised(2, {whole}); raised(0.5, {whole}); view({whole}).masked_fill({mask}, r); {whole}
        torch.full_like({whole}, r); where({mask}, {whole}, r); {whole}.clamp(min=0.5)
        ({whole} // 2); ({whole} % 3); ({whole} / 2); torch.pow(2, {whole}); (-{whole} * 0.5).long()
        (({whole} if {flag} else {vec}) * 1).masked_fill({mask}, 0.5)
        """,
        statement="""
        s = {num}; u = {vec}; u = {whole} * 1 |> u[0] = r; u = view({whole}) * 1 |> u[-1] = r
        """,
    ),
    "undefined": _table(
        num="where(x.sum() > 0, x.sum().log(), y.sum()); where(y.sum() == 0, 0, x.sum() / y.sum())",
        vec="""
        where(x > 0, x * x.log(), {vec}); where(y == 0, {vec}, x / y); where(x > 0, xlogx(x), 0)
        (x / y).masked_fill(y == 0, 1); where(x < 0, 0, where(y > 0, x.sqrt() / y, x))
        where(y.sum() != 0, x / y.sum(), x); x.sqrt().where(x >= 0, y)
        """,
    ),
    "empty": _table(
        matrix="""
        {rows}; {rows}; ({matrix} * 2); ({matrix} + z); {matrix}[:1]; ({matrix} @ z.T @ z)
        {matrix}.T.T; {matrix}.abs(); ({matrix} - z.sum(0))
        """,
        rows="tensor([[r + i * j for j in range(d)] for i in range(n)]); tensor(z.tolist())",
        square="tensor([[r + i * j for j in range(n)] for i in range(n)])",
        added="sum(z); sum(row * 2 for row in z); ({added} + 1); sum(z, zeros(d)); sum(z, r)",
        num="""
        {matrix}.ndim; {matrix}.sum(); len({matrix}.T); ({matrix}.sum(0) + 1).sum(); len({matrix})
        ({matrix}.sum(-1) + 1).sum(); ({matrix}.sum(1) + 1).sum(); ({added} + x.sum() + 1).sum()
        ({added} + z.sum(0)).sum(); ({added} + 1).sum(); (({matrix} @ z.sum(0)) + 1).sum()
        ({matrix} @ z.T == z @ z.T).all(); (x @ {matrix} + 1).sum(); {matrix}.shape[-1]
        len(x[bits[:0]]); len({square}.diag()); ({square}.sum(0) + x).sum()
        ({square}.sum(-1) == 1).all()
        ({square}.sum(0, keepdim=True) + 1).sum(); ({square} == {square}.T).all()
        {square}.diag().sum()
        """,
        statement="""
        s = {num}; e = 0 |> for row in z: |>>> e = e + row |> s = (e + y.sum() + 1).sum()
        """,
    ),
    "aliasing": _table(
        num="s; s; t; u[0]; same({num}); bump({num}); total({vec}); max({num}, {num}); (+{num})",
        vec="u; u; w; view({vec}); {vec}[:]; {vec}.view(-1); {vec}.float(); {vec}.clone(); {vec}.T",
        nums="out; [{num}]; ({nums} + {nums}); list({vec}); list({nums}); ([{num}] * 2); {nums}[:]",
        statement="""
        t = {num}; t = s |> {change}; w = {vec} |> {change}; {change}; {change}
        log = out |> {change}
        s, t = {num}, {num} |> {change}; s = t = {num} |> {change}; log = {nums} |> {change}
        t = u[0] |> {change}; log.append({num}) |> {change}
        box = Box(s) |> {change} |> t = box.item
        f = lambda kept=s: kept |> {change} |> t = f(); f = u.sum |> {change} |> t = f()
        s, t = [{num}] * 2 |> {change}; if {flag}: |>>> t = s |> {change}; t = bump(s)
        f = (lambda kept: lambda: kept)(s) |> {change} |> t = f(); t = same(s) |> {change}
        def add(e: Real): |>>> e += 1 |>>> return e |> t = add(s); w = view(u) |> {change}
        both_ = zip(out, out) |> {change} |> t = sum(e for e, _ in both_); t = twice(bump, s)
        """,
        change="""
        s += 1; s *= 2; s -= {num}; t += 1; u += 1; u *= 2; w -= 1; u[0] = {num}; u[-1] += 1
        out += [1]; out.append({num}); log.append(2); out[0] = 3; out[0] += 1; out.reverse()
        u[1:] = 0; u[{mask}] = 1; u[:] = {vec}; out.extend({nums}); out.insert(0, {num})
        """,
    ),
    "extremes": _table(
        pair="({pair} if {flag} else {pair}); z.abs().min(dim=-1); torch.max(z, 1); peaks(z)",
        vec="{pair}[0]; {pair}[1]; {pair}.values; {pair}.indices; {pair}[-2]; {pair}[-1]",
        num="""
        len({pair}); {pair}[0].sum(); sum({pair}).sum(); len({pair} * 2); len({pair} + {pair})
        x.max(0)[0]; x.min(0).indices; first({pair}); len(list({pair})); len({pair}[:1])
        x.max(y.max()).sum()
        (x.max(0) == x.max()); (1 if (x * 0).max(0) else 2); [{pair}][0][0].sum()
        len([e for e in {pair}])
        ({pair} == z.amax(1)) * 1; z.max(1, keepdim=True)[1].ndim; (x.max(0) >= y.max(0))
        len([*{pair}])
        """,
        statement="""
        s = {num}; u, w = {pair}; e = {pair} |> u = e[1]; e = {pair} |> s = e[0].sum()
        s, t = x.min(0)
        s = len({pair} * 2); s = len({pair} + {pair})
        for e in {pair}: |>>> s = s + e.sum(); e = z.max(1) |> z = -z |> u = e.indices
        """,
    ),
    "indices": _table(
        int="""
        {ints}[{int}]; (a, b, 2)[{int}]; (n - 1); (n - 2); sum({ints}[i - 1] for i in range({int}))
        """,
        num="""
        {vec}[{int}]; z[{int}, {int}]; z[{int}].sum(); z[:, {int}].sum(); x[{ints}].sum()
        z[k, {int}].sum()
        z[[[0, 1], [1, 0]]].sum(); z[[k[0] * 0, k[0] * 0]].sum(); sum(x[i - 2] for i in range(1, n))
        sum(x[i - 1] for i in range(1, n)); x[len(x) - 1]; z[[k, k]].sum(); z[{ints}, ...].sum()
        sum(xs[i - 1] for i in range(len(xs), 0, -1)); x[n - 2]; z[n - 2].sum(); z[:, d - 2].sum()
        """,
        vec="{vec}[k]; {vec}[arange(n) - 1]; {vec}[-arange(n)]; {vec}[(k % 2) - 1]",
        statement="""
        s = {num}; u = {vec}; c = {int}; u = x + 0 |> u[{int}] = r; out = [1, 2] |> out[{int}] = 5
        """,
    ),
    "loops": _table(
        int="c; find({ints}, {int})",
        num="s; t; c",
        flag="ok",
        item="v; v; i; (v * i); {num}; (v + {num}); len(out); u.sum()",
        test="(v > {item}); (i % 2 == 0); (v <= {num}); {flag}",
        header="""
        for i, v in enumerate({ints}):; for i, v in enumerate({vec}):; for i, v in zip(range(n), x):
        for i, v in enumerate([e for e in xs if e > 0]):; for i in reversed(range(n)): |>>> v = x[i]
        for i in range({int}): |>>> v = i - 1; for i, v in enumerate(xs + [a], 1):
        """,
        step="""
        s = s + {item}; s = s - {item}; s = s * {item}; s = max(s, {item}); t = min({item}, t)
        t = {item}; s, t = t, s; s = s / 2 + {item}; t = t + r * ({item} - t); c += 1; c = i
        s += {item}; ok = ok and {test}
        ok = {test} or ok; ok = not ok; log.append({item}); log.insert(0, {item})
        out.append({item})
        log = log + [{item}, i]; out = [{item}] + out; log.append(s); u = u + {item}
        u = u.flip(0) * 2
        u[i] = {item}; u[i - 1] += {item}; w = w * 0.5 + u; out = out[1:] + [v]
        e = {item} |> t = e + t
        if v > s: |>>> s = v; if {test} and v <= t: |>>> t = v; if v > s: |>>> s, c = v, i
        if {test}: |>>> {step}; if {test}: |>>> {step} |> else: |>>> {step}
        if {test}: |>>> continue
        if {test}: |>>> break; if {test}: |>>> ok = False; assert v < 3; log.extend(range(i))
        for j in range(i): |>>> {step}; for j in xs: |>>> v = v + j |>>> {step}
        """,
        statement="""
        {header} |>>> {step}; {header} |>>> {step} |>>> {step}; {header} |>>> {step} |> t = v
        {header} |>>> {step}; {header} |>>> {step} |>>> {step}; {header} |>>> {step} |>>> {step}
        {header} |>>> {step} |>>> {step} |>>> {step}; {header} |>>> {step} |> else: |>>> c = 7
        {header} |>>> s = s / 2 + {item} |> t = 2**n
        {header} |>>> s += v |>>> log.append(s)
        for v in out: |>>> if len(out) < 4: |>>>>> out.append(v)
        """,
    ),
}
# A NaN that a `where` drops would be undefined once another theme had moved it.
_MIXED = [theme for name, theme in THEMES.items() if name != "undefined"]
THEMES["mixed"] = {
    kind: [form for theme in _MIXED for form in theme.get(kind, ())]
    for kind in set().union(*_MIXED)
}
IMPORTS = (
    "from base import *", "from base import *", "EPS = 5", "SCALE = EPS * 2", "SCALE = abs(-3)",
    "def shifted(by: Real = EPS) -> Real:\n    return by",
    "def abs(e: Real) -> Real:\n    return 7",
    "def late() -> Real:\n    return EPS + abs(-1)",
    "if TYPE_CHECKING:\n    from base import abs",
)  # fmt: skip
EXPORTS = ("", '__all__ = ["EPS"]', '__all__ = ("EPS", "abs", "_HIDDEN")')
BASE = "from symcheck import Real\nEPS = 1\n_HIDDEN = 2\ndef abs(e: Real) -> Real:\n    return 0\n"


class Writer:
    def __init__(self, rng, theme):
        self.rng, self.theme = rng, theme

    def form(self, kind, depth):
        own, common = self.theme.get(kind), COMMON.get(kind)
        if kind in LEAVES and (depth <= 0 or self.rng.random() < 0.2 or not (own or common)):
            return self.rng.choice(LEAVES[kind])
        forms = own if own and (not common or self.rng.random() < 0.8) else common
        flat = [form for form in forms if f"{{{kind}}}" not in form]
        return self.fill(self.rng.choice(forms if depth > 0 else flat), depth - 1)

    def fill(self, form, depth):
        lines = []
        for indent, text in re.findall(r"(?:^|\|>)((?:>>)*) *(.*?) *(?=\|>|$)", form):
            filled = re.sub(r"\{(\w+)\}", lambda hole: self.form(hole[1], depth), text)
            lines += ["  " * len(indent) + line for line in filled.split("\n") if line]
        return "\n".join(lines)


def _words(text):
    return set(re.findall(r"\w+", text))


def _claim(lines, before=""):
    words = _words("\n".join(lines))
    params = [f"{name}: {kind}" for name, kind in PARAMETERS.items() if name in words]
    head = f"@theorem\ndef subject({', '.join([*params, 'seen: Callable[[list[Real]], bool]'])}):\n"
    definitions = "".join(f"{text}\n" for name, text in DEFINITIONS.items() if name in words)
    body = "".join(f"    {line}\n" for line in "\n".join(lines).split("\n"))
    return HEADER + before + definitions + head + body


def files(rng, theme):
    """The text of each file of one program, whose claim is in `spec`."""
    if theme == "imports":
        lines = ["from base import *", *rng.sample(IMPORTS, rng.randint(1, 4))]
        top = "from typing import TYPE_CHECKING\n" + "".join(f"{line}\n" for line in lines)
        uses = [use for use in ("SCALE", "shifted()", "late()") if use.strip("()") in _words(top)]
        spec = _claim([f"assert seen([{', '.join(['EPS', 'abs(-2)', *uses])}])"], top)
        return {"base": BASE + rng.choice(EXPORTS), "spec": spec}
    writer = Writer(rng, THEMES[theme])
    lines = [writer.form("statement", rng.randint(2, 3)) for _ in range(rng.choice((1, 1, 2)))]
    used = [name for name in START if name in _words(re.sub(r"\.\w+", "", "\n".join(lines)))]
    starts = [f"{name} = {writer.fill(START[name][0], 0)}" for name in used]
    shown = [START[name][1] for name in used] + ["x.tolist()"] * (theme in ("aliasing", "mixed"))
    return {"spec": _claim([*starts, *lines, f"assert seen({' + '.join(shown) or '[]'})"])}
