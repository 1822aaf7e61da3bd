"""The names that lightly imports from here."""

StochasticDepth = None
roi_align = None
