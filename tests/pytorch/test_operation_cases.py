from tests.support import cases


@cases.of("operations")
def test_operations_get_their_verdicts(torch, case):
    cases.check(case)


@cases.of("layers")
def test_layers_get_their_verdicts(torch, case):
    cases.check(case)
