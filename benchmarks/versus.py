"""Times symcheck and a peer on the claims that the peer settles, start-up included."""

from . import inputs
from .bench import cold, compare, judge

SHARE = 0.5  # of the peer's time


def count(bench, names, verdict):
    results = bench.run(cold("prove", *inputs.targets(names), "--json")).results
    settled = sum(result["verdict"] == verdict for result in results)
    judge(f"symcheck: {verdict}", f"{settled} of {len(names)}", "all", settled == len(names))


def race(bench, peer, command, names):
    """`command(names)` runs the peer on those claims."""

    def seconds(group):
        timings = bench.in_turn(cold("prove", *inputs.targets(group)), command(group))
        return [timing.seconds for timing in timings]

    if names:
        label = f"beside {peer} on its {len(names)}"
        compare(f"{label}, in one command", *seconds(names), SHARE)
        singly = [seconds([name]) for name in names]
        compare(f"{label}, a command for each", *map(sum, zip(*singly)), SHARE)
