"""Proves the lemmas of `symcheck.lemmas` whose stored certificates do not replay, and stores them.

python -m benchmarks.lemmas [--all]
"""

import argparse
import json
import sys
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from symcheck import prove
from symcheck.prove.bounds import library

SECONDS = 8


def store(certificates):
    with ZipFile(library.PROOFS, "w") as archive:
        for name, text in sorted(certificates.items()):
            archive.writestr(ZipInfo(name), text, ZIP_DEFLATED)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--all", action="store_true", help="prove each lemma again")
    options = parser.parse_args()
    lemmas = {f"{claim.name}.json": claim for claim in library.lemmas()}
    with ZipFile(library.PROOFS) as archive:
        kept = {name: archive.read(name) for name in archive.namelist() if name in lemmas}
    failed = False
    for name, claim in lemmas.items():
        if options.all or not library.stored(claim):
            proof = prove.prove(claim, SECONDS)
            if isinstance(proof, prove.Proof):
                kept[name] = json.dumps(proof.certificate(), separators=(",", ":"))
                store(kept)
                print(f"stored {claim.name}", flush=True)
            else:
                failed = True
                print(f"NOT PROVED {claim.name}: {proof.goal}", flush=True)
    store(kept)
    return failed


if __name__ == "__main__":
    sys.exit(main())
