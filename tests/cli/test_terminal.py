from symcheck.cli.terminal import Printer
from symcheck.results import Example, Result


def test_a_late_result_names_its_file_and_an_unmet_hypothesis_is_noted(capsys):
    printer = Printer("prove", as_json=False)
    met = {"hypotheses": {"h": "x > 0"}, "example": Example({}, {"x": "1"})}
    printer.result(Result("one", "a.py", "proved", **met), cached=False)
    printer.result(Result("two", "b.py", "proved"), cached=False)
    printer.result(Result("late", "a.py", "proved", hypotheses={"h": "x > 0"}), cached=False)
    assert [line.strip() for line in capsys.readouterr().out.splitlines()] == [
        "a.py",
        "proved   one",
        "b.py",
        "proved   two",
        "proved   a.py::late",
        "no input was found that meets its hypotheses, nor a contradiction in them",
    ]
