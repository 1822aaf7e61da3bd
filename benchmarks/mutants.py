"""Breaks true claims in small ways, and counts how many of the false results symcheck refutes.

    python -m benchmarks.mutants [--count 400] [--timeout 10] [--seed 0]

A mutant counts as false if plain random testing, written here and sharing no search with the
refuter, sees the exact evaluator fail on it. The others are counted separately. The exit status
is 1 if a false mutant is proved, under 97% are refuted, or a `needs` is not confirmed.
"""

import argparse
import ast
import copy
import random
import shutil
import statistics
import sys
import tempfile
from collections import Counter
from contextlib import suppress
from fractions import Fraction
from pathlib import Path

from symcheck import decide, exact
from symcheck.exact.domains import Empty
from symcheck.language import Claim, Loader, hypotheses, without
from tests.soundness.programs import random_value

ROOT = Path(__file__).resolve().parent.parent
FOLDERS = (ROOT / "tests" / "corpus", ROOT / "specs")
TRIALS = 1500
SIGNS = {ast.Add: ast.Sub, ast.Sub: ast.Add, ast.Mult: ast.Add, ast.Div: ast.Mult}
BOUNDS = {ast.Lt: ast.LtE, ast.LtE: ast.Lt, ast.Gt: ast.GtE, ast.GtE: ast.Gt, ast.Eq: ast.LtE}


def variants(node):
    """The kind of each change to this node, with the attribute to set and its new value."""
    match node:
        case ast.BinOp() if type(node.op) in SIGNS:
            yield "sign", "op", SIGNS[type(node.op)]()
        case ast.Compare():
            for k, op in enumerate(node.ops):
                if type(op) in BOUNDS:
                    yield "bound", "ops", [*node.ops[:k], BOUNDS[type(op)](), *node.ops[k + 1 :]]
        case ast.keyword(arg="dim", value=ast.Constant(value=0 | 1 as axis)):
            yield "axis", "value", ast.Constant(1 - axis)
        case ast.Subscript(slice=ast.Tuple(elts=[first, second])):
            yield "axis", "slice", ast.Tuple([second, first], ast.Load())
        case ast.Constant(value=int() | float() as value) if not isinstance(value, bool):
            yield "constant", "value", value + 1


def changes(tree, name):
    """Each change to a claim's body, or to that of a definition that it names."""
    functions = {node.name: node for node in tree.body if isinstance(node, ast.FunctionDef)}
    named = {node.id for node in ast.walk(functions[name]) if isinstance(node, ast.Name)}
    bodies = [f.body for key, f in functions.items() if key == name or key in named]
    inside = {id(node) for body in bodies for step in body for node in ast.walk(step)}
    for position, node in enumerate(ast.walk(tree)):
        if id(node) in inside:
            yield from ((position, *variant) for variant in variants(node))


def claims_in(path):
    return [claim for claim in Loader().load(path).claims if isinstance(claim, Claim)]


def theorems(folders):
    paths = [path for folder in folders for path in sorted(folder.glob("*.py"))]
    return [(path, claim) for path in paths for claim in claims_in(path) if claim.kind == "theorem"]


def mutants(folders, rng):
    """Well-typed mutants in a random order, each with a label. Writes beside the originals."""
    plans = []
    for path, claim in theorems(folders):
        tree = ast.parse(path.read_bytes())
        plans += [(path, claim, tree, change) for change in changes(tree, claim.name)]
        plans += [(path, claim, None, step.name) for step in hypotheses(claim)]
    rng.shuffle(plans)
    for path, claim, tree, change in plans:
        if tree is None:
            yield f"{claim.name} without {change}", without(claim, [change])
            continue
        position, kind, attribute, value = change
        tree = copy.deepcopy(tree)
        node = list(ast.walk(tree))[position]
        before = ast.unparse(node)
        setattr(node, attribute, value)
        mutated = path.with_name("mutant.py")
        mutated.write_text(ast.unparse(tree), encoding="utf-8")
        for mutant in claims_in(mutated):
            if mutant.name == claim.name:
                yield f"{claim.name}, {kind}: {before} to {ast.unparse(node)}", mutant


def fails_at_random(claim, rng):
    program = exact.Program(claim)
    for _ in range(TRIALS):
        sizes = {name: rng.randrange(4) for name in claim.sizes}
        pool = [
            Fraction(rng.randint(-4, 8), rng.choice((1, 2, 4))) for _ in range(rng.randint(1, 6))
        ]
        with suppress(Empty):
            types = program.types(sizes)
            inputs = {name: random_value(kind, rng, pool) for name, kind in types.items()} | sizes
            if program.accepts(inputs) and program.run(inputs).fails:
                return True
    return False


def measure(count, timeout, seed):
    """The verdicts on false mutants and on the others, and the seconds of each refutation."""
    rng = random.Random(seed)
    false, others, seconds = Counter(), Counter(), []
    with tempfile.TemporaryDirectory() as scratch:
        folders = [Path(shutil.copytree(folder, Path(scratch, folder.name))) for folder in FOLDERS]
        for _, (label, claim) in zip(range(count), mutants(folders, rng)):
            is_false = fails_at_random(claim, random.Random(seed))
            result = decide.check(claim, timeout=timeout, needs=False)
            (false if is_false else others)[result.verdict] += 1
            if result.verdict == "refuted":
                seconds.append(result.seconds)
            elif is_false or result.verdict == "unknown":
                print(f"{result.verdict}{', though false' * is_false}: {label}", flush=True)
    return false, others, seconds


def unconfirmed_needs(timeout):
    drops = [(claim, name) for _, claim in theorems(FOLDERS) for name in claim.needs]
    missed = [
        f"{claim.name} without {name}"
        for claim, name in drops
        if decide.check(claim, [name], timeout=timeout).verdict != "refuted"
    ]
    print(f"needs confirmed: {len(drops) - len(missed)} of {len(drops)}", *missed, sep="\n")
    return missed


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--count", type=int, default=400, help="how many mutants to make")
    parser.add_argument("--timeout", type=float, default=10, help="seconds for each")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    false, others, seconds = measure(options.count, options.timeout, options.seed)
    share = false["refuted"] / false.total()
    print(f"false by random testing: {false.total()} {dict(false)}, {share:.1%} refuted")
    print(f"not judged by random testing: {others.total()} {dict(others)}")
    print(f"median seconds to refute, with the repair: {statistics.median(seconds):.3f}")
    missed = unconfirmed_needs(options.timeout)
    return int(bool(false["proved"] or false["vacuous"] or share < 0.97 or missed))


if __name__ == "__main__":
    sys.exit(main())
