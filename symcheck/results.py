"""What checking a claim gives: plain data, which is all that reports and the cache see."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any, Literal

Verdict = Literal["proved", "refuted", "vacuous", "unknown", "error"]
# What a search is after. For a failure alone, traced code is only run. For a proof alone, no more
# than a few inputs are tried.
Sought = Literal["verdict", "proof", "failure"]
Json = Any


@dataclass
class Example:
    """An input, in the JSON form of the manual."""

    sizes: dict[str, int]
    values: dict[str, Json]


@dataclass
class Counterexample(Example):
    """An input on which the claim has been seen to fail. "floating" is NaN or an infinity in
    float32, on ordinary inputs."""

    failure: Literal["assertion", "undefined", "floating"] = "assertion"
    line: int = 0
    column: int = 0
    inputs: list[str] = field(default_factory=list)  # lines of text that show the input
    explanation: list[str] = field(default_factory=list)  # lines that say what holds and fails
    seed: int | None = None  # for PyTorch code that draws random numbers
    state_dicts: dict[str, dict[str, Json]] = field(default_factory=dict)  # by declaration
    form: str = ""  # for PyTorch code: the one in which it is called, as in "bfloat16"
    test: str = ""  # for PyTorch code: a pytest file that needs torch alone


@dataclass
class Result:
    """The verdict on one claim, with the hypotheses in `dropped` left out."""

    name: str
    file: str
    verdict: Verdict
    line: int = 0
    column: int = 0
    declared: Literal["theorem", "refuted"] = "theorem"
    doc: str = ""
    source: str = ""
    hypotheses: dict[str, str] = field(default_factory=dict)  # the text of each, by name
    dropped: list[str] = field(default_factory=list)
    seconds: float = 0.0
    counterexample: Counterexample | None = None
    example: Example | None = None  # proved: an input that meets the hypotheses, if one was found
    needs: list[Result] = field(default_factory=list)  # one for each hypothesis that `needs` names
    dtypes: list[str] = field(default_factory=list)  # proved of PyTorch code: those it runs in
    left_out: list[str] = field(default_factory=list)  # and the forms that it refuses, with why
    assumed: list[str] = field(default_factory=list)  # and what it takes attributes to be
    floats: list[str] = field(default_factory=list)  # proved with `floating`: in these types
    runs: int | None = None  # and how many real runs it had; None if it asks for none
    clash: list[str] = field(default_factory=list)  # vacuous: the hypotheses that contradict
    suggestion: str = ""  # refuted: a hypothesis with which the claim is proved and not vacuous
    reason: str = ""  # unknown: why it stopped; error: the message
    goal: str = ""  # unknown: what is left to prove
    searched: str = ""  # unknown: the sizes tried for a counterexample
    advice: str = ""  # what may help
    steps: list[str] = field(default_factory=list)  # proved, on request: the proof, to read
    certificate: Json = None  # proved, on request
    depends: list[str] = field(default_factory=list)  # the files behind any PyTorch code
    graph: str | None = None  # a digest of that code as it was recorded, for the cache
    check: str = ""  # scan and diff: what was asked of the function in `name`
    signature: str = ""  # scan and diff: how it was taken to be called
    properties: list[str] = field(default_factory=list)  # scan: what else is proved of it
    migrated: str = ""  # verify: why the theorem was proved again
