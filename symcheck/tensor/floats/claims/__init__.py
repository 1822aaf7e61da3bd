"""From a claim's hypotheses to the bounds of its calls, and back to a claim over the reals."""
