"""The only importer of z3 and cvc5."""

from .encode import METHODS
from .queries import Algebraic, Model, apart, find_model, linear_cores, reset, satisfiable
from .second import second_opinion

__all__ = [
    "METHODS",
    "Algebraic",
    "Model",
    "apart",
    "find_model",
    "linear_cores",
    "reset",
    "satisfiable",
    "second_opinion",
]
