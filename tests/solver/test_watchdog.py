import threading
import time

from symcheck import solver
from symcheck.solver import watchdog
from symcheck.terms import build as b
from symcheck.terms.term import Sort, Symbol


def test_waiting_uses_up_none_of_a_limit():
    stopped = threading.Event()
    with watchdog.limit(0.1, stopped.set):
        time.sleep(0.3)
    assert not stopped.is_set()


def test_work_uses_up_a_limit():
    stopped = threading.Event()
    with watchdog.limit(0.01, stopped.set):
        while not stopped.is_set():
            sum(range(1000))


def test_a_query_with_no_bound_on_its_work_is_stopped():
    x, y, z = (b.app(Symbol(name, Sort.INT)) for name in "xyz")
    cubes = b.add(b.mul(x, x, x), b.mul(y, y, y), b.mul(z, z, z))
    assert solver.satisfiable([b.equal(cubes, b.const(33))], "mixed", 0, 0.05) is None
    assert solver.satisfiable([b.lt(b.mul(x, x), b.const(0))], "mixed", 0, 5) is False
