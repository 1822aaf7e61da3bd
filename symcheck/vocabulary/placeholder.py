"""What a name of a spec gives when Python runs it: a value that absorbs whatever is done to it."""

from __future__ import annotations

from typing import Any


class Placeholder:
    """A size, a type or a value that only symcheck can compute."""

    def __init__(self, name: str = "...") -> None:
        self._name = name

    def __repr__(self) -> str:
        return self._name

    def __getattr__(self, name: str) -> Placeholder:
        if name.startswith("_") or name == "pytestmark":
            raise AttributeError(name)
        return Placeholder()

    def __iter__(self) -> Any:
        return iter(())

    def __index__(self) -> int:
        return 1

    __len__ = __index__

    def _absorb(self, *_: object, **__: object) -> Placeholder:
        return Placeholder()

    __call__ = __getitem__ = __neg__ = __pos__ = __abs__ = __invert__ = _absorb
    __add__ = __sub__ = __mul__ = __truediv__ = __floordiv__ = __mod__ = __pow__ = _absorb
    __radd__ = __rsub__ = __rmul__ = __rtruediv__ = __rfloordiv__ = __rmod__ = __rpow__ = _absorb
    __matmul__ = __rmatmul__ = __and__ = __rand__ = __or__ = __ror__ = __xor__ = __rxor__ = _absorb
    __lt__ = __le__ = __gt__ = __ge__ = _absorb


UNKNOWN: Any = Placeholder()
