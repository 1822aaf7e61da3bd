"""Files: encodings, imports, limits, and input that is not a spec at all."""

import ast
import pickle
import random
from pathlib import Path

import pytest

from symcheck.language import Loader, SpecError, Unreadable, fingerprint, walk
from tests.language.reading import claim, clean, complaint, errors, load, run, status, value

CORPUS = sorted((Path(__file__).parents[1] / "corpus").glob("*.py"))
CLAIM = "from symcheck import theorem\n@theorem\ndef t():\n    assert {}\n"


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")


@pytest.mark.parametrize("path", CORPUS, ids=lambda path: path.stem)
def test_the_corpus_is_read(path):
    module = Loader().load(path)
    assert module.claims and not errors(module)


def test_encodings_and_line_ends_change_nothing(tmp_path):
    text = CLAIM.format("all(µ > 0.5 for µ in [1,\n    2])")
    forms = [
        text.encode(),
        text.encode("utf-8-sig"),
        text.replace("\n", "\r\n").encode(),
        text.replace("    ", "\t").encode(),
        b"# coding: latin-1\n" + text.encode("latin-1"),
    ]
    prints = set()
    for data in forms:
        (tmp_path / "a spec.py").write_bytes(data)
        prints.add(fingerprint(Loader().load(tmp_path / "a spec.py").claims[0]))
    assert len(prints) == 1


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "empty"),
        (b"\x7fELF\0\0", "null byte"),
        (b"x = 1\n\n\n\xff\xfe", "UTF-8"),
        (b"# coding: rot13\nx = 1", "UTF-8"),
        (b"x = (", "never closed"),
        (b"#" * 8_000_001, "8,000,000 bytes"),
    ],
    ids=range(6),
)
def test_a_file_that_is_no_spec(tmp_path, data, cause):
    (tmp_path / "spec.py").write_bytes(data)
    [error] = Loader().load(tmp_path / "spec.py").errors
    assert cause in error.message


@pytest.mark.parametrize(
    "broken",
    ["@theorem", "@theorem(needs=[", "@theorem\ndef", "K = 1 +", "from a import", ")(", "if x\n y"],
)
def test_a_syntax_error_after_a_claim_hides_nothing(broken):
    module = load(CLAIM.format("True") + f"pass\n{broken}\n")
    assert [claim.name for claim in module.claims if not isinstance(claim, Unreadable)] == ["t"]
    assert len(errors(module)) == 1


@pytest.mark.parametrize("broken", ["relu = 1 +", "a, relu = (", "from a import (\n b c,\n relu)"])
def test_what_a_broken_statement_would_bind_is_unusable(broken):
    module = load(f"{broken}\n@theorem\ndef t():\n    assert relu(1) == 1\n")
    [unreadable] = module.claims
    assert unreadable.error.line in broken
    assert not module.errors


def test_a_path_that_is_no_file(tmp_path):
    assert "not a file" in Loader().load(tmp_path).errors[0].message
    assert "cannot be read" in Loader().load(tmp_path / "missing.py").errors[0].message


@pytest.mark.parametrize(
    ("statement", "use"),
    [
        ("from .near import K", "K"),
        ("from near import K as J", "J"),
        ("from near import *", "K"),
        ("from . import near", "near.K"),
        ("import near as other", "other.K"),
        ("from ..lib.far import K", "K"),
        ("from lib.far import K", "K"),
        ("from lib import far", "far.K"),
        ("import lib.far", "lib.far.K"),
        ("from symcheck.specs.vicreg import varianceFloorPenalty as f", "f(5, 2)"),
        ("from symcheck.specs import vicreg", "vicreg.varianceFloorPenalty(5, 2)"),
        ("import symcheck as s", "s.monus(5, 2)"),
    ],
)
def test_ways_to_import(tmp_path, statement, use):
    files = {"specs/near.py": "from lib.far import K", "lib/far.py": "raise SystemExit\nK = 3"}
    write(tmp_path, {**files, "specs/main.py": f"{statement}\n{CLAIM.format(f'{use} == 3')}"})
    module = Loader([tmp_path]).load(tmp_path / "specs/main.py")
    assert not errors(module)
    assert run(module.claims[0].body.steps[0].condition) is True


def test_sources_and_absent_paths_go_through_all_imports(tmp_path):
    write(tmp_path, {"s/a.py": "from .b import K", "s/b.py": "from c import K", "c.py": "K = 1"})
    module = Loader([tmp_path]).load(tmp_path / "s/a.py")
    assert [path.name for path in module.sources] == ["a.py", "b.py", "c.py"]
    assert tmp_path / "s/c.py" in module.absent


def test_every_file_of_an_import_cycle_reports_it(tmp_path):
    write(tmp_path, {"a.py": "X = 1\nfrom b import Y", "b.py": "Y = 1\nfrom a import X"})
    loader = Loader()
    assert "a.py -> b.py -> a.py" in loader.load(tmp_path / "a.py").errors[0].message
    assert "b.py -> a.py -> b.py" in loader.load(tmp_path / "b.py").errors[0].message


def test_type_variables_of_two_files_never_mix(tmp_path):
    variable = "from typing import TypeVar\nT = TypeVar('T')\n"
    source = CLAIM.format("{}").replace("t()", "t(x: T, y: U)")
    write(tmp_path, {"a.py": variable, "b.py": f"{variable}from a import T as U\n{source}"})
    (tmp_path / "c.py").write_text((tmp_path / "b.py").read_text().format("x == x"))
    (tmp_path / "b.py").write_text((tmp_path / "b.py").read_text().format("x == y"))
    assert isinstance(Loader().load(tmp_path / "b.py").claims[0], Unreadable)
    assert len({p.type.key for p in Loader().load(tmp_path / "c.py").claims[0].params}) == 2


def test_an_expression_refuses_a_name_that_two_specs_define():
    loader = Loader()
    modules = [clean("K = 1", loader), clean("K = 2", loader)]
    with pytest.raises(SpecError, match="defined in both"):
        loader.expression("K", modules)


@pytest.mark.parametrize(
    ("operator", "expected"), [(" + ", 400), (" - ", -398), (" * ", 1), (" / ", 1)]
)
@pytest.mark.parametrize("term", ["x", "z"])
def test_400_written_terms(term, operator, expected):
    total = operator.join([term] * 400)
    body = f"z = x * ones(1)\n    assert ({total}).sum() == {expected}"
    source = f"@theorem\ndef t(x: Real):\n    {body}"
    assert status(source, x=1) == "holds"
    assert pickle.loads(pickle.dumps(claim(source))).name == "t"


@pytest.mark.parametrize(
    ("expression", "cause"),
    [
        ("(" * 5000 + "1" + ")" * 5000, "nested"),
        ("-" * 150 + "1", "nested"),
        ("-" * 50_000 + "1", "nested"),
        (" + ".join(["1"] * 2500), "in a row"),
        ("1e999999999", "exponent"),
        ("1e-999999999", "exponent"),
        ("1" * 2000, "digits"),
        ("1" * 5000, "digits"),
        ("9**9**9**9", "binary digits"),
    ],
    ids=range(9),
)
def test_expressions_past_a_limit(expression, cause):
    assert cause in complaint(f"X = {expression}")


def lines(template, count):
    return "".join(template.format(i=i, j=i + 1) for i in range(count))


def test_what_doubles_at_each_step_is_refused():
    start = "@theorem\ndef t(x: int):\n    f0 = lambda: x\n"
    assert "parts" in complaint(start + lines("    x = (x, x)\n", 60) + "    assert True")
    doubling = lines("    f{j} = lambda: f{i}() + f{i}()\n", 20)
    assert "parts" in complaint(start + doubling + "    assert f20() > 0")


@pytest.mark.parametrize(
    "step",
    [
        "x = x * x + x // 2\n",
        "if x > {i}:\n        x = x - 1\n",
        "z = cat([z[1:], z[:-1]])\n",
        "xs = xs + xs[:x]\n",
    ],
)
def test_the_core_grows_in_step_with_the_source(step):
    def size(count):
        start = "@theorem\ndef t(x: int, xs: list[int], z: Tensor[Real, n]):\n"
        return len(list(walk.nodes(claim(start + lines("    " + step, count) + "    assert x"))))

    assert size(80) < 2.5 * size(40)


def test_a_chain_of_definitions_is_shared():
    chain = "def f0(x: int) -> int:\n    return x\n"
    chain += lines("def f{j}(x: int) -> int:\n    return f{i}(x) + f{i}(x)\n", 1000)
    read = claim(f"{chain}@theorem\ndef t():\n    assert f1000(1) > 0")
    assert len(list(walk.nodes(read))) < 10_000
    assert len(fingerprint(read)) == 64
    assert value("f5(1)", chain) == 32


def test_a_long_chain_may_be_written_in_any_order_but_not_as_a_ring():
    chain = lines("def f{i}(x: int) -> int:\n    return f{j}(x)\n", 500)
    assert clean(chain + "def f500(x: int) -> int:\n    return x\n").errors == []
    assert "recursion" in complaint(chain + "def f500(x: int) -> int:\n    return f0(x)\n")


def test_a_deeply_nested_type_is_checked_at_its_depth():
    def nested(item):
        return "list[" * 30 + item + "]" * 30

    source = f"def f(x: {nested('Nat')}) -> int:\n    return 0\n"
    assert value(f"f({'[' * 30}-1{']' * 30})", source) == "undefined"


def mutants(path, rng, count):
    """Copies of a spec in which some expressions have changed places."""
    text = path.read_text(encoding="utf-8")
    for _ in range(count):
        tree = ast.parse(text)
        holders = [
            (node, name, index)
            for node in ast.walk(tree)
            for name, field in ast.iter_fields(node)
            for index, child in (enumerate(field) if isinstance(field, list) else [(None, field)])
            if isinstance(child, ast.expr) and not isinstance(getattr(child, "ctx", 0), ast.Store)
        ]
        pool = [ast.unparse(node) for node in ast.walk(tree) if isinstance(node, ast.expr)]
        pool = [piece for piece in pool if ":" not in piece or "lambda" in piece]
        for node, name, index in rng.sample(holders, 30):
            other = ast.Name(f"({rng.choice([*pool, *['None', '[]', '()', '-1', '...'] * 20])})")
            if index is None:
                setattr(node, name, other)
            else:
                getattr(node, name)[index] = other
        yield ast.unparse(tree).encode()


def damaged(path, rng, count):
    for _ in range(count):
        data = bytearray(path.read_bytes())
        for _ in range(3):
            at = rng.randrange(len(data))
            data[at : at + rng.randrange(3)] = rng.choice([b"", b"(", b"\r", b"'", b"\xce", b"\f"])
        yield bytes(data)


@pytest.mark.parametrize("path", CORPUS, ids=lambda path: path.stem)
def test_fuzzed_specs_give_claims_or_placed_errors(path, tmp_path):
    rng = random.Random(path.stem)
    for data in [*mutants(path, rng, 6), *damaged(path, rng, 6)]:
        (tmp_path / "spec.py").write_bytes(data)
        module = Loader().load(tmp_path / "spec.py")
        assert module.claims or module.errors
        for error in errors(module):
            assert str(error).startswith(f"{tmp_path / 'spec.py'}:{error.place.line}:")


def test_importing_a_loss_points_to_traced(tmp_path):
    (tmp_path / "losses.py").write_text("import torch\nEPS = 1\ndef mse(x, y):\n    return x - y")
    claims = "@theorem\ndef a():\n    assert mse(1, 1) == 0\n@theorem\ndef b():\n    assert EPS"
    (tmp_path / "spec.py").write_text(f"from symcheck import *\nfrom losses import *\n{claims}")
    first, second = Loader().load(tmp_path / "spec.py").claims
    assert '`@traced("losses:mse")`' in first.error.message
    assert not isinstance(second, Unreadable)
