"""A stand-in for torchvision, which lightly, open_clip and torchtune import.

The code that the claims are about never calls it, so each name in it is an empty class."""

import sys
from types import ModuleType


class _Anything(type):
    def __getattr__(cls, name):
        if name.startswith("_"):
            raise AttributeError(name)
        return _Anything(name, (), {})


def __getattr__(name):
    return getattr(_Anything("torchvision", (), {}), name)


for _part in ("ops", "ops.misc", "transforms", "transforms.functional", "transforms.v2"):
    _module = sys.modules[f"torchvision.{_part}"] = ModuleType(f"torchvision.{_part}")
    _module.__getattr__ = __getattr__
