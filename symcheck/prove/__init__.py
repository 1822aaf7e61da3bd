"""The search for proofs. It is not trusted: all it can do is call the kernel's rules."""

from .claims import Proof, Stuck, contradiction, prove

__all__ = ["Proof", "Stuck", "contradiction", "prove"]
