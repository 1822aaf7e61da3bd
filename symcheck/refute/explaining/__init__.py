"""From a counterexample to the lines that explain it."""
