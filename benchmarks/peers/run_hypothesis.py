"""python run_hypothesis.py NAME...: prints those false claims that Hypothesis refutes.

It has its default 100 examples and shrinks a failure. It draws floats, and runs them exactly.
"""

import sys

from false_claims import CLAIMS, fails_exactly
from hypothesis import HealthCheck, given, settings, strategies

strategies.register_type_strategy(float, strategies.floats(allow_nan=False, allow_infinity=False))


def refutes(claim):
    types = [kind for name, kind in claim.__annotations__.items() if name != "return"]

    @settings(derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
    @given(strategies.tuples(*map(strategies.from_type, types)))
    def holds(arguments):
        assert not fails_exactly(claim, arguments)

    try:
        holds()
    except AssertionError:
        return True
    return False


if __name__ == "__main__":
    print(*(name for name in sys.argv[1:] if refutes(CLAIMS[name])))
