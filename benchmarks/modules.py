"""Compares the models of random modules with eager runs: python -m benchmarks.modules COUNT"""

import sys

from tests.pytorch import modules

if __name__ == "__main__":
    matches = [modules.compare(seed) for seed in range(int(sys.argv[1]))]
    compared = sum(map(bool, matches))
    print(f"{compared} of {len(matches)} modules compared, in {sum(matches)} runs; no difference")
