"""The results of `scan` and `diff`: one for each function and check."""

from __future__ import annotations

import linecache
import re
import sys
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from symcheck.results import Result, Verdict
from symcheck.runner import Outline, Session, relative

from ..asking.rounds import REAL_RUNS
from ..evidence.witnesses import Evidence
from ..search.candidates import Candidate
from ..specs.text import literal, variable
from ..usage.signature import Usage

NOT_CALLED = "it could not be called: "
UNSHOWN = "a counterexample was found, but the real code did not repeat it outside symcheck"
_IN_OUR_SPEC = re.compile(r" \(at [^()]*symcheck_[0-9a-f]+\.py:\d+\)")
CORRECTION = (
    "if {} cannot hold these values, say in the docstring what is meant, as in "
    '"probabilities" or "positive"'
)


@dataclass
class Place:
    """Makes the results for one function."""

    session: Session
    candidate: Candidate
    roots: Sequence[Path]  # that lines to paste import from
    file: str = ""
    line: int = 0

    def result(self, check: str, verdict: Verdict, usage: Usage | None, reason: str = "") -> Result:
        file = self.session.short(self.file or str(self.candidate.module.file))
        line = self.line or self.candidate.line
        made = Result(self.candidate.target, file, verdict, line, 1, check=check)
        source = f" ({usage.source})" if usage and usage.source else ""
        signature = f"{usage}{source}" if usage else ""
        return replace(made, signature=signature, reason=self.session.short(reason))

    def answered(self, check: str, usage: Usage, answer: Result) -> Result:
        """From the runner's answer, where that is not a finding."""
        verdict: Verdict = "proved" if answer.verdict == "proved" else "unknown"
        reason = answer.reason.partition(": error: ")[2].partition("\n")[0] or answer.reason
        reason = {"refuted": UNSHOWN, "vacuous": "no input is left to ask about"}.get(
            answer.verdict, reason
        )
        if verdict == "unknown" and REAL_RUNS.search(answer.searched):
            # The bounds that a floating-point proof got stuck on are for those who write claims.
            why = "no proof was found" if check == "floating" else reason
            reason = f"no run of the real code failed; {why}"
        own = self.result(check, verdict, usage, _IN_OUR_SPEC.sub("", reason))
        kept = ("name", "file", "verdict", "line", "column", "check", "signature", "reason")
        changes = {key: getattr(own, key) for key in kept}
        return replace(answer, counterexample=None, suggestion="", goal="", advice="", **changes)

    def finding(self, check: str, usage: Usage, answer: Result, seen: Evidence) -> Result:
        assert answer.counterexample is not None and seen.given is not None
        result = replace(self.answered(check, usage, answer), verdict="refuted", reason="")
        explanation = [seen.words]
        if seen.file:
            code = linecache.getline(seen.file, seen.line)
            result.file, result.line = self.session.short(seen.file), seen.line
            result.column = 1 + len(code) - len(code.lstrip())
            explanation += [code.strip()]
        doubtful = [slot.name for slot in usage.slots if slot.is_doubtful]
        if doubtful and check != "arguments" and not usage.source:
            result.advice = CORRECTION.format(" or ".join(doubtful))
        result.counterexample = replace(
            answer.counterexample,
            sizes=seen.given.sizes,
            values=dict(seen.given.values),
            line=result.line,
            column=result.column,
            inputs=[*self._path_lines(), *seen.lines],
            explanation=explanation,
            test="",
        )
        return result

    def _path_lines(self) -> list[str]:
        folder = self.session.folder
        needed = [r for r in dict.fromkeys(self.roots) if r != folder and str(r) not in sys.path]
        ways = [relative(r, folder) if r.is_relative_to(folder) else str(r) for r in needed]
        return [f"import sys; sys.path[:0] = [{', '.join(map(literal, ways))}]"] * bool(ways)


def outline(usage: Usage | None) -> Outline:
    if usage is None:
        return Outline()
    return Outline(usage.sizes, tensors={variable(s): len(s.shape) for s in usage.slots if s.shape})
