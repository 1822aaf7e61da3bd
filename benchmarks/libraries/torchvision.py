"""A stand-in for torchvision, which lightly, timm, open_clip and torchtune import.

The code that the claims are about never calls it, so each name in it is an empty class."""

import sys
from importlib.machinery import ModuleSpec

__path__ = []  # so that it passes for a package
__version__ = "0.0"  # transformers asks for it


class _Anything(type):
    def __getattr__(cls, name):
        if name.startswith("_"):
            raise AttributeError(name)
        return _Anything(name, (), {})


def __getattr__(name):
    return getattr(_Anything("torchvision", (), {}), name)


class _Parts:
    """Finds and loads any module under this one."""

    def find_spec(self, name, _path, _target=None):
        return ModuleSpec(name, self, is_package=True) if name.startswith("torchvision.") else None

    def create_module(self, _spec):
        return None

    def exec_module(self, module):
        module.__getattr__ = __getattr__


sys.meta_path.append(_Parts())
