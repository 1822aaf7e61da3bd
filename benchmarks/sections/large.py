"""Claims at the sizes of real models, in processor time after start-up."""

import time

from symcheck import decide, language, pytorch

from ..bench import ROOT, judge, show

SECONDS = 1.0


def run(bench):
    claims = language.Loader().load(ROOT / "tests" / "cases" / "large" / "claims.py").claims
    has_torch = pytorch.load()
    for claim in claims:
        if pytorch.is_traced(claim) and not has_torch:
            show(claim.name, "skipped: it needs torch")
            continue
        began = time.process_time()
        result = decide.check(claim, timeout=10)
        seconds = time.process_time() - began
        is_settled = all(each.verdict == "refuted" for each in result.needs or [result])
        figure = f"{result.verdict} in {seconds:.2f} s"
        judge(claim.name, figure, f"settled in {SECONDS:g} s", is_settled and seconds < SECONDS)
