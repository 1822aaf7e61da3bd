"""Specs that once had another meaning than in Python come out as their docstrings say."""

from pathlib import Path

import pytest

from symcheck.language import Loader, Unreadable
from tests.support.cli import symcheck

SPEC = Path(__file__).parents[1] / "cases" / "specs" / "claims.py"
REFUSED = {
    "two_masks_add_up_as_numbers": "is `or` in PyTorch",
    "tilde_negates_a_plain_bool": "write `not`",
    "adding_in_place_leaves_the_other_name_alone": "write `total = total ...`",
    "an_entry_read_earlier_keeps_its_value": "write `y = y ...`",
    "filling_integers_keeps_a_fraction": "use `.float()`",
    "a_nested_list_is_one_index": "as a tuple of indices",
    "a_constant_sees_a_later_rebinding": "`EPS` is defined twice",
    "a_default_sees_a_later_rebinding": "`EPS` is defined twice",
}


@pytest.mark.parametrize(("name", "advice"), REFUSED.items())
def test_an_error_says_what_to_write(name, advice):
    [claim] = [claim for claim in Loader().load(SPEC).claims if claim.name == name]
    assert isinstance(claim, Unreadable) and advice in claim.error.message


def test_every_other_claim_is_as_declared(tmp_path):
    done = symcheck("prove", str(SPEC), "--json", "--jobs", "1", cwd=tmp_path)
    assert len(done.results) == 25
    assert {result["name"] for result in done.results if not result["ok"]} == set(REFUSED)
