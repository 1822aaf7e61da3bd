"""Whole specs about PyTorch code, through the command line."""

import pytest

from tests.support.cli import REPOSITORY, symcheck
from tests.support.docs import run_page

pytestmark = pytest.mark.usefixtures("torch")


def test_faulty_losses_are_refuted_and_mended_ones_proved():
    done = symcheck("prove", "tests/pytorch/data/claims.py", "--json", cwd=REPOSITORY)
    verdicts = list(done.verdicts.values())
    assert (verdicts.count("proved"), verdicts.count("refuted"), done.status) == (10, 12, 0)


def test_the_examples_are_proved():
    done = symcheck("prove", "examples", "--json", cwd=REPOSITORY)
    assert set(done.verdicts.values()) == {"proved"}
    assert done.status == 0


@pytest.mark.parametrize(
    ("old", "new", "claim"),
    [
        ("target.detach()", "target", "no_gradient_reaches_the_target"),
        ("[masked].mean()", "[masked].sum()", "mae_loss_is_the_mean_over_the_listed_patches"),
        ("grid.transpose(1, 2).flatten(2)", "grid.flatten(2)", "patchify_loses_no_pixel"),
        ("(batch - 1)", "batch", "vicreg_matches_the_paper"),
    ],
)
def test_a_fault_in_the_examples_is_refuted(tmp_path, old, new, claim):
    for file in (REPOSITORY / "examples").glob("*.py"):
        text = file.read_text()
        (tmp_path / file.name).write_text(text.replace(old, new) if "ssl" in file.name else text)
    done = symcheck(
        "prove",
        *(f"{f}::{claim}" for f in tmp_path.glob("*.py") if claim in f.read_text()),
        "--json",
        cwd=tmp_path,
    )
    assert done.verdicts == {claim: "refuted"}


def test_the_manual_page(tmp_path):
    assert run_page(REPOSITORY / "docs" / "pytorch.md", tmp_path) >= 3
