import ctypes

import pytest
from z3 import z3core

from symcheck.solver.encode import METHODS, Encoder
from symcheck.solver.native import SolverError, z


def plain(kind):
    """z3's bindings have a class for each kind of pointer, and one for a callback."""
    if kind is not None and issubclass(kind, ctypes._Pointer):
        return ctypes.POINTER(plain(kind._type_))
    is_pointer = kind is not None and issubclass(kind, ctypes.c_void_p | ctypes._CFuncPtr)
    return ctypes.c_void_p if is_pointer else kind


@pytest.mark.parametrize("name", vars(z))
def test_each_signature_is_that_of_the_official_bindings(name):
    ours, wrapper = getattr(z, name), getattr(z3core, name)
    theirs = wrapper.__defaults__[-1].f
    assert list(ours.argtypes) == list(map(plain, theirs.argtypes))
    assert (ours.restype or ctypes.c_int) is (plain(theirs.restype) or ctypes.c_int)
    if "Check" in wrapper.__code__.co_names and name != "Z3_get_error_msg":
        assert ours.errcheck or name == "Z3_get_error_code"


def test_an_error_is_raised_and_the_context_goes_on():
    encoder = Encoder(METHODS["linear"])
    c = encoder.context
    with pytest.raises(SolverError, match=r"(?i)sort"):
        z.Z3_mk_not(c, z.Z3_mk_numeral(c, b"1", z.Z3_mk_real_sort(c)))
    assert z.Z3_get_bool_value(c, z.Z3_mk_true(c)) == 1
    encoder.close()
