"""What is learnt from text alone: shapes, domains, candidates, scripts and changes."""

import textwrap

import pytest

from symcheck.pytorch.trials.data import Default, Description, Parameter
from symcheck.runner import WrongCall
from symcheck.scan.infer import hints, prose, shapes
from symcheck.scan.search import candidates, changes, modules, scripts
from tests.support.cli import write


def tree(folder, **files):
    for name, text in files.items():
        write(
            folder / f"{name.replace('__', '/').replace('INIT', '__init__')}.py",
            textwrap.dedent(text),
        )
    return folder


@pytest.mark.parametrize(
    ("text", "shape"),
    [
        ("(N, C) scores in [0, 1]", "n c"),
        ("values in [0, 1], of shape [batch_size, dim]", "b dim"),
        ("(Tensor, optional) of shape (N)", "n"),
        ("embeddings, B x D", "b d"),
        ("boxes, Nx4", "n 4"),
        ("the shape should be B1HW[D]", "b 1 h w *"),
        ("(B, C, *) logits", "b c *"),
        ("(2N, D)", "2*n d"),
        ("(B, T-1)", "b t+-1"),
        ("a vector of length B", "b"),
        ("labels in [0, C-1]", None),
        ("corners (x1, y1, x2, y2)", None),
        ("the result of f(a, b) (see the paper, or the code)", None),
    ],
)
def test_shapes_are_read_as_people_write_them(text, shape):
    found = shapes.shape_in(text)
    assert (found and " ".join(axis.replace(" ", "") for axis in found)) == shape


def inputs(doc, *names, source="", annotation=""):
    parameters = [Parameter(name, annotation, Default.NONE) for name in names]
    found = hints.gather(
        "m:f", Description("", [], parameters, [textwrap.dedent(doc)], source, "", 0)
    )
    return {each.name: (each.shape, *each.domains[:1]) for each in found.inputs}


@pytest.mark.parametrize(
    "doc",
    [
        "Args:\n    a: (B, C) logits.\n    b (LongTensor): classes,\n        of shape (B,).",
        "Parameters\n----------\na : Tensor of shape (B, C)\n    Raw scores.\nb : (B,)\n    Ids.",
        ":param a: logits, B x C\n:param b: integer vector of length B\n:returns: (D, E) mask",
        "Shape:\n    - A: :math:`(B, C)`, unnormalised\n    - B: :math:`(B)`, class ids",
        "`a` holds logits [B, C], and `b` has indices [B].",
    ],
)
def test_each_style_of_docstring_gives_the_same(doc):
    assert inputs(doc, "a", "b") == {"a": (("b", "c"), "real"), "b": (("b",), "labels")}


def test_jaxtyping_gives_shape_and_kind():
    assert inputs("", "x", annotation="Bool[Tensor, '*batch n']") == {"x": (("*", "n"), "mask")}


def test_what_a_docstring_goes_on_to_say_is_no_domain():
    assert inputs("The `pred` passes `sigmoid=True` through a binary step.", "pred") == {
        "pred": (None,)
    }


def test_use_counts_only_before_a_name_is_bound_again():
    source = "def f(x, y):\n    x = x.sqrt()\n    return x.softmax(0)[~y]"
    assert inputs("", "x", "y", source=source) == {"x": (None,), "y": (None, "mask")}


@pytest.mark.parametrize(
    ("code", "is_script"),
    [
        ("import torch\nEPS = torch.finfo().eps\nprint('hi')\nlog = logging.getLogger()", False),
        ("def main(): open('x', 'w')\nif __name__ == '__main__':\n    main()", False),
        ("for name in NAMES:\n    REGISTRY.register(name)", False),
        ("def main(): pass\nmain()", True),
        ("args = parser.parse_args()", True),
        ("for x in data:\n    loss(x).backward()", True),
        ("def go():\n    return Trainer().fit()\nhistory = go()", True),
        ("while True:\n    pass", True),
        ("from train import model", True),
    ],
)
def test_a_script_is_told_from_a_module(tmp_path, code, is_script):
    tree(tmp_path, mine=code, train="model = fit()")
    module = modules.module_at(tmp_path / "mine.py", tmp_path)
    assert (scripts.work_at_import(module) is not None) == is_script


def test_a_library_that_is_installed_next_to_a_module_is_no_script(tmp_path):
    (root := tmp_path / "site-packages").mkdir()
    tree(root, mine="from other.core import x", other__INIT="", other__core="x = main()")
    assert scripts.work_at_import(modules.module_at(root / "mine.py", tmp_path)) is None


def test_losses_are_found_and_helpers_and_tests_are_not(tmp_path):
    tree(
        tmp_path,
        pkg__INIT="",
        pkg__losses="def spread(z): return masked_mean(z)\ndef masked_mean(z): return z.mean()",
        pkg__model="def aux_loss(x): return x\ndef embed(x): return x\ndef get_loss(name): pass",
        pkg__arrays="import numpy\ndef l1_loss(x): return x",
        tests__test_losses="def fake_loss(x): return x",
    )
    found = candidates.losses(modules.select(".", tmp_path))
    assert [(each.target, each.is_sure) for each in found] == [
        ("pkg.losses:spread", False),
        ("pkg.model:aux_loss", True),
    ]


@pytest.mark.parametrize("target", ["missing", "missing.py", "a:b:", "", "notes.txt", "no.such:f"])
def test_a_wrong_target_is_a_wrong_call(tmp_path, target):
    write(tmp_path / "notes.txt", "")
    with pytest.raises(WrongCall):
        modules.select(target, tmp_path)


OLD = {
    "m": "from util import scale\nimport other\nK = 2\ndef f(x): return scale(x) * K\n"
    "def g(x): return other.h(x)\ndef plain(x): return x",
    "util": "def scale(x): return x\ndef unused(x): return x",
    "other": "def h(x): return x",
}


@pytest.mark.parametrize(
    ("file", "old", "new", "changed"),
    [
        ("m", "K = 2", "K = 2  # a comment\n", ""),
        ("m", "K = 2", "K = 3", "f"),
        ("m", "K = 2", "K = 2\nK += 1", "f g plain"),
        ("util", "scale(x): return x", "scale(x): return -x", "f"),
        ("util", "unused(x): return x", "unused(x): return -x", ""),
        ("other", "return x", "return -x", "g"),
    ],
)
def test_an_edit_reaches_what_uses_it(tmp_path, file, old, new, changed):
    before = tree(tmp_path / "old", **OLD)
    after = tree(tmp_path / "new", **OLD | {file: OLD[file].replace(old, new)})
    pair = [modules.module_at(folder / "m.py", folder) for folder in (before, after)]
    assert [n for n in ("f", "g", "plain") if not changes.is_unchanged(*pair, n)] == changed.split()


def test_what_a_class_gives_its_base_is_no_option():
    describing = pytest.importorskip("symcheck.pytorch.trials.describing")

    class Base:
        def __init__(self, first, second, third): ...

    class Loss(Base):
        def __init__(self, margin, **more):
            super().__init__(1, second=2, **more)

        def __call__(self, x): ...

    taken = describing.description(Loss, Loss).constructor
    assert [each.name for each in taken] == ["margin", "third"]


def test_the_choices_for_an_option_are_read_from_its_entry():
    doc = "Args:\n    mode: 'binary' or ``\"multiclass\"``\n    reduction: 'mean'"
    assert prose.choices("mode", [doc]) == ["binary", "multiclass"]
