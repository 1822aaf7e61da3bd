"""Times symcheck and a peer on the claims that the peer settles, start-up included."""

from . import inputs
from .bench import cold, compare, judge, show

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
        together = seconds(names)
        singly = [sum(side) for side in zip(*(seconds([name]) for name in names))]
        label = f"{peer}'s {len(names)}"
        compare(f"{label}: one command against one", *together, SHARE)
        compare(f"{label}: one against one a claim", together[0], singly[1], SHARE)
        compare(f"{label}: one a claim on both sides", *singly, 1)
        reading = sum(bench.median(cold("list", each)).seconds for each in inputs.targets(names))
        show(f"{label}: start-up and reading in those", f"{reading:.2f} s")
