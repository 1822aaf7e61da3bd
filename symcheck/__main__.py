"""`python -m symcheck` is the `symcheck` command."""

from symcheck.cli import run

if __name__ == "__main__":
    run()
