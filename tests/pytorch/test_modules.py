"""Random modules against eager runs. `python -m benchmarks.modules` runs many more."""

import pytest

pytest.importorskip("torch", reason="the torch extra is not installed")

from tests.pytorch import modules


@pytest.mark.parametrize("template", modules.TEMPLATES)
def test_each_layer_and_draw_matches_eager_runs(template):
    assert modules.compare(0, template) > 0


def test_random_modules_match_eager_runs():
    assert sum(map(modules.compare, range(6))) > 0
