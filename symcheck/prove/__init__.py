"""The search for proofs. It is not trusted: all it can do is call the kernel's rules."""

from .claims import Depth, Proof, Stuck, contradiction, prove

__all__ = ["Depth", "Proof", "Stuck", "contradiction", "prove"]
