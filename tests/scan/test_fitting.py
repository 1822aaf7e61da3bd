"""The lengths that trial calls settle on, and how an input of such a length is shown."""

import pytest

from symcheck.scan.evidence.pasting import Input, Script
from symcheck.scan.infer.surveying import survey
from symcheck.scan.usage.signature import Slot, Usage

pytest.importorskip("torch")


@pytest.mark.parametrize(
    ("test", "said"), [("len(z) >= 100", "b >= 100"), ("len(z) % 64 == 0", "[64 * b, d]")]
)
def test_code_that_needs_a_large_batch_keeps_each_length_that_it_allows(tmp_path, test, said):
    code = f"def wide_loss(z):\n    'z: (b, d)'\n    assert {test}\n    return z.sum()\n"
    (tmp_path / "wide.py").write_text(code)
    (usage,) = survey(str(tmp_path), "wide:wide_loss", []).usages
    assert said in str(usage)


def test_a_long_tensor_of_one_number_is_not_written_out():
    usage = Usage("wide:wide_loss", (Slot("z", None, ("b", "2"), "real"),))
    given = Input({"b": 64}, {"z": [[1, 1]] * 64}, None, ("float32",))
    assert Script(usage, given, "float32").inputs("z") == [
        "z = torch.full([64, 2], 1.0, requires_grad=True)"
    ]
