"""Compares verdicts on random classes with what their methods really do.

    python -m benchmarks.histories COUNT [SEED]

It stops at the first wrong verdict, with the class that shows it and the exit status 1.
"""

import sys
from collections import Counter
from random import Random

from tests.pytorch import histories

if __name__ == "__main__":
    count, random = int(sys.argv[1]), Random(int([*sys.argv, 0][2]))
    endings = Counter(histories.compare(histories.history(random)) for _ in range(count))
    print("; ".join(f"{n:,} {ending}" for ending, n in sorted(endings.items())))
    print("no wrong verdict")
