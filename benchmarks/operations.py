"""How many of PyTorch's operations trace, and whether their models agree with eager runs.

    python -m benchmarks.operations [--samples N] [--special] [NAME...]
    python -m benchmarks.operations --core

The operations and their inputs are PyTorch's own OpInfo samples, which need `expecttest`.
"""

from __future__ import annotations

import argparse
import math
import time
import warnings
from collections import Counter
from fnmatch import fnmatch
from fractions import Fraction
from itertools import islice
from pathlib import Path
from random import Random

import torch
from torch.utils._pytree import tree_flatten, tree_unflatten

from symcheck import exact
from symcheck.language import core, walk
from symcheck.pytorch import private
from symcheck.pytorch.comparing.source import NotRunnable, Writer
from symcheck.pytorch.declarations.signature import Signature
from symcheck.pytorch.models.model import emitted, explored
from symcheck.pytorch.standalone import runtime
from symcheck.pytorch.target import Target, workspace_of
from symcheck.pytorch.tracing.aten import dispatch
from symcheck.pytorch.tracing.aten.handlers import HANDLERS
from symcheck.pytorch.tracing.aten.spellings import MOVES, SPELLINGS
from symcheck.tensor.outcomes import Raises, Uncovered, leaves

PLACE = core.Place(str(Path(__file__).parent / "claims" / "spec.py"), 1, 1, "")  # beside no module
REAL = core.ScalarType("Real")
MOST_ENTRIES = 2000  # of a sample's inputs, and of its results
SLOW = 4  # seconds
TOLERANCE = 1e-5  # some kernels keep a float32 constant


def signature_of(types, gives, sizes=(), gradient=None):
    """Of a function of these named tensors, or of its gradient for one of them."""
    params = tuple(map(core.Param, types, types.values()))
    parts = {name: core.Part("leaf", name) for name in types}
    arguments = tuple(core.Argument(part, name) for name, part in parts.items())
    args = tuple(map(core.Var, (*sizes, *types)))
    final = gives if gradient is None else types[gradient]
    call = core.Traced("f", "m:f", (), tuple(sizes), params, gives, final, args, PLACE, arguments)
    if gradient is not None:
        call.wrappers = core.Wrappers((core.Reading("grad", parts[gradient]),))
    return Signature.of(call, Target("m:f", lambda *args: None, workspace_of(PLACE)))


def _type_of(tensor):
    name = "Real" if tensor.is_floating_point() else "bool" if tensor.dtype is torch.bool else "int"
    item = core.ScalarType(name)
    return core.TensorType(item, tuple(map(core.Const, tensor.shape))) if tensor.dim() else item


class Trial:
    """One sample, as a function of its tensors that gives all the numbers of the result."""

    def __init__(self, info, sample, special):
        self.op = info.op
        self.items, self.layout = tree_flatten((sample.input, sample.args, sample.kwargs))
        usual = (torch.float64, torch.int64, torch.bool)
        self.places = [
            k
            for k, item in enumerate(self.items)
            if isinstance(item, torch.Tensor)
            and item.dtype in usual
            and item.layout is torch.strided
        ]
        self.inputs = [self.items[k].detach().contiguous() for k in self.places]
        self.special = special

    def flat(self, *tensors):
        items = list(self.items)
        for k, tensor in zip(self.places, tensors):
            items[k] = tensor.clone() if self.special is None else self._spoilt(k, tensor)
        first, args, kwargs = tree_unflatten(items, self.layout)
        results = tree_flatten(self.op(first, *args, **kwargs))[0]
        parts = [torch.as_tensor(each, dtype=torch.float64).reshape(-1) for each in results]
        joined = torch.cat([torch.zeros(0, dtype=torch.float64), *parts])
        return joined.nan_to_num(-7.5, 8.5, -9.5)

    def _spoilt(self, k, tensor):
        """A spec passes only finite numbers, so the code makes the others."""
        if not tensor.is_floating_point() or k != self.places[self.special[0] % len(self.places)]:
            return tensor.clone()
        is_first = torch.arange(tensor.numel()).view(tensor.shape) % 3 == 0
        return tensor.masked_fill(is_first, self.special[1])

    def total(self, *tensors):
        flat = self.flat(*tensors)
        return (flat * (torch.arange(flat.shape[0]) % 7 + 1)).sum()

    def eager(self, gradient):
        if gradient is None:
            return self.flat(*self.inputs)
        inputs = [x.clone().requires_grad_(k == gradient) for k, x in enumerate(self.inputs)]
        return torch.autograd.grad(self.total(*inputs), inputs[gradient])[0].clone()

    def compare(self, gradient=None):
        """One of "agrees", "unknown function", "differs", "skipped", or why it does not trace."""
        try:
            expected = self.eager(gradient)
        except Exception:
            return "skipped"
        if max(expected.numel(), sum(map(torch.numel, self.inputs))) > MOST_ENTRIES:
            return "skipped"
        if not all(x.isfinite().all() for x in self.inputs):
            return "skipped"
        types = {f"x{k}": _type_of(x) for k, x in enumerate(self.inputs)}
        gives, function = (
            (_type_of(expected), self.flat) if gradient is None else (REAL, self.total)
        )
        signature = signature_of(types, gives, (), None if gradient is None else f"x{gradient}")
        tree = explored(signature, Target("f", function, workspace_of(PLACE)), {}).tree
        model = emitted(signature, tree, {}).definition
        if len(model.params) > len(self.inputs):
            return "draws"
        try:
            got = _value(model, self.inputs)
        except exact.Undecided as stop:
            return stop.message
        except exact.Undefined as stop:
            is_raised = any(isinstance(end, Raises | Uncovered) for end in leaves(tree))
            if expected.isfinite().all():
                return stop.message if is_raised else "differs"
            return "agrees"
        pairs = zip(got, expected.flatten().tolist(), strict=True)
        if not all(math.isclose(a, b, rel_tol=TOLERANCE, abs_tol=TOLERANCE) for a, b in pairs):
            return "differs"
        is_opaque = any(getattr(node, "kernel", "") == "aten" for node in walk.nodes(model))
        return "unknown function" if is_opaque else "agrees"


def _value(model, inputs):
    """In floats, which is quick. Where those fail, the exact evaluator says why."""
    try:
        writer = Writer(tolerant=False)
        function = writer.run(writer.function("model", model.params, model.body), {})
        value = function(*map(runtime.plain, inputs))
        return list(value.entries.values()) if isinstance(value, runtime.Grid) else [value]
    except (AssertionError, ArithmeticError, ValueError, NotRunnable, SyntaxError, MemoryError):
        pass
    values = [exact.Tensor(tuple(x.shape), list(map(_exact, x.flatten().tolist()))) for x in inputs]
    values = [each if each.shape else each.entries[0] for each in values]
    value = exact.evaluate(model.body, dict(zip(model.params, values)))
    return list(map(float, value.entries if isinstance(value, exact.Tensor) else [value]))


def _exact(number):
    return Fraction(number) if isinstance(number, float) else number


def judge(info, count, special=False):
    """What became of some of an operation's samples, in value and in gradient."""
    torch.manual_seed(0)
    random, supported = Random(info.name), info.supported_dtypes("cpu")
    dtypes = [each for each in (torch.float64, torch.int64, torch.bool) if each in supported]
    samples = list(islice(info.sample_inputs("cpu", dtypes[0]), 200)) if dtypes else []
    random.shuffle(samples)
    values, gradients = [], []
    for sample in samples:
        spoiler = (random.randrange(3), random.choice((math.nan, math.inf, -math.inf)))
        trial = Trial(info, sample, spoiler if special else None)
        if (outcome := trial.compare()) == "skipped":
            continue
        values.append((outcome, sample))
        floats = [k for k, x in enumerate(trial.inputs) if x.is_floating_point()]
        if floats and info.supports_autograd and outcome in FINE and not special:
            gradients.append((trial.compare(random.choice(floats)), sample))
        if len(values) == count:
            break
    return values, [each for each in gradients if each[0] != "skipped"]


FINE = ("agrees", "unknown function", "draws")


def samples(names, count, special):
    from torch.testing._internal.common_methods_invocations import op_db

    tally, differing = Counter(), []
    for info in op_db:
        if names and not any(fnmatch(info.full_name, name) for name in names):
            continue
        started = time.process_time()
        try:
            values, gradients = judge(info, count, special)
        except Exception as error:
            values, gradients = [(f"symcheck failed with {error!r}", None)], []
        if (seconds := time.process_time() - started) > SLOW:
            print(f"{info.full_name}: took {seconds:.0f} s")
        outcomes = [outcome for outcome, _ in values]
        traces = bool(outcomes) and all(each in FINE for each in outcomes)
        tally["operations"] += 1
        tally["trace on every sample"] += traces
        tally["of those, as an unknown function"] += traces and FINE[1] in outcomes
        tally["of those, with random draws, and so not compared"] += traces and FINE[2] in outcomes
        tally["of those, with a gradient"] += traces and bool(gradients)
        tally["of those, whose gradient traces"] += (
            traces and bool(gradients) and all(each in FINE for each, _ in gradients)
        )
        if traces and FINE[1] in outcomes:
            print(f"{info.full_name}: an unknown function")
        for label, results in (("", values), (" (gradient)", gradients)):
            faults = [each for each in results if each[0] not in FINE]
            faults.sort(key=lambda each: each[0] != "differs")
            if faults:
                print(f"{info.full_name}{label}: {len(faults)}/{len(results)} {faults[0][0][:150]}")
            if faults and faults[0][0] == "differs":
                differing.append(info.full_name + label)
                print("   ", faults[0][1].summary()[:400])
        if not values:
            print(f"{info.full_name}: no sample of real numbers, or none that is small")
    for label, number in tally.items():
        print(f"{number:5} {label}")
    print(f"{len(differing):5} differ", *differing)
    return not differing


def core_overloads():
    """The overloads of core ATen, and which of them have a rule, a decomposition or a handler."""
    names = (name.split("::") for name in torch._C._dispatch_get_all_op_names())
    parts = (name.partition(".") for space, name in names if space == "aten")
    ops = [getattr(getattr(torch.ops.aten, a), b or "default") for a, _, b in parts]
    ops = [op for op in ops if torch.Tag.core in op.tags]
    lacking = sorted(op.__name__ for op in ops if not _has_meaning(op))
    print(f"{len(ops) - len(lacking)} of {len(ops)} have a meaning. These have none:", *lacking)


def _has_meaning(op):
    name = op.overloadpacket.__name__
    is_written = name in HANDLERS or name in SPELLINGS or op.__name__ in MOVES
    is_decomposed = op._can_decompose() or private.decomposition(op)
    return bool(is_written or is_decomposed or dispatch._rule_of(op)[1])


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("names", nargs="*", help="patterns for the operations; by default, all")
    parser.add_argument("--samples", type=int, default=2, help="for each operation")
    parser.add_argument("--special", action="store_true", help="with NaN and infinities")
    parser.add_argument("--core", action="store_true", help="count the core ATen overloads")
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    torch.set_num_threads(1)
    if options.core:
        return core_overloads()
    raise SystemExit(not samples(options.names, options.samples, options.special))


if __name__ == "__main__":
    main()
