"""Code whose trace is easily taken for something else than it computes."""

from tests.support import cases


@cases.of("tracer")
def test_it_comes_out_as_labelled(torch, case):
    cases.check(case)
