from symcheck.results import Result
from symcheck.runner import Listener, order


class Recorder(Listener):
    def __init__(self):
        self.heard = []

    def result(self, result, cached):
        self.heard.append(result.name + "*" * cached)


def add(answers, position, **options):
    answers.add(position, Result("abcde"[position], "spec.py", "proved"), **options)


def test_results_wait_for_earlier_ones_even_if_cached(monkeypatch):
    monkeypatch.setattr(order, "PATIENCE", 1000)
    answers = order.InOrder(listener := Recorder(), 3)
    add(answers, 2, cached=True)
    add(answers, 1)
    answers.tick()
    assert listener.heard == []
    add(answers, 0)
    assert listener.heard == ["a", "b", "c*"]


def test_a_slow_result_is_overtaken_and_the_rest_stay_in_order(monkeypatch):
    monkeypatch.setattr(order, "PATIENCE", -1)
    answers = order.InOrder(listener := Recorder(), 5)
    add(answers, 2)
    add(answers, 1)
    answers.tick()
    for position in (4, 3, 0):
        add(answers, position)
    assert listener.heard == ["b", "c", "d", "e", "a"]
    assert [result.name for result in answers.results] == list("abcde")
