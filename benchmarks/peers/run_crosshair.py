"""python run_crosshair.py NAME...: prints those false claims that CrossHair refutes.

It has 10 seconds for each, and finite floats. What it reports must also fail exactly.
"""

import os
import re
import sys

from crosshair.core_and_libs import analyze_function, run_checkables
from crosshair.options import AnalysisOptionSet
from false_claims import CLAIMS, fails_exactly

OPTIONS = AnalysisOptionSet(per_condition_timeout=10, max_uninteresting_iterations=sys.maxsize)
CALL = re.compile(r"when calling \w+\((.*?)\)(?: \(which returns|$)")


def refutes(claim):
    reports = run_checkables(analyze_function(claim, OPTIONS))
    calls = filter(None, (CALL.search(report.message) for report in reports))
    return any(fails_exactly(claim, arguments(call[1])) for call in calls)


def arguments(text):
    """CrossHair names a value that occurs twice with `:=`, so this is more than a literal."""
    return eval(f"[{text}]", {})


if __name__ == "__main__":
    os.environ["CROSSHAIR_ONLY_FINITE_FLOATS"] = "1"
    print(*(name for name in sys.argv[1:] if refutes(CLAIMS[name])))
