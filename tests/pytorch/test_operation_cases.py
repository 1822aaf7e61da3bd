from tests.support import cases


@cases.of("operations")
def test_operations_get_their_verdicts(torch, case):
    cases.check(case)
