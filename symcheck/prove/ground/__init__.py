"""Closing a goal with the solver, from instances of the axioms and the hypotheses."""

from .closing import NONLINEAR_WORK, close, instances_for, linear

__all__ = ["NONLINEAR_WORK", "close", "instances_for", "linear"]
