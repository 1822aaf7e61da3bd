from tests.support import cases


@cases.of("operations")
def test_operations_get_their_verdicts(torch, case):
    cases.check(case)


UNSETTLED = (
    *("sorting_keeps_the_total", "half_of_each_row_is_hidden"),
    *("two_entries_get_the_gradient", "the_gates_of_a_token_add_up_to_one"),
)


@cases.of("layers")
def test_layers_get_their_verdicts(torch, case):
    cases.check(case, UNSETTLED)
