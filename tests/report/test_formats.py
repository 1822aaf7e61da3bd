"""JUnit, GitHub and HTML, from results made by hand."""

import ast
from html.parser import HTMLParser
from xml.etree import ElementTree

from symcheck.report import github
from symcheck.report.junit import as_junit
from symcheck.report.page import as_page
from symcheck.report.regression import as_pytest
from symcheck.results import Counterexample, Result
from symcheck.runner import Outline, Run

NASTY = "<script>alert(1)</script> ]]> &amp; \x00\x1b\ud800"
SHOWN = r"<script>alert(1)</script> ]]> &amp; \x00\x1b\ud800"
SOURCE = 'def f(x: Real):\n    """<script>"""\n    assert x > 0'
FOUND = Counterexample({}, {"x": "0"}, line=7, column=5, inputs=["x = 0"], explanation=["50% off"])
FALSE = Result("f", "a,b.py", "refuted", 5, 1, doc=NASTY, source=SOURCE, counterexample=FOUND)
RUN = Run(
    "prove",
    [
        FALSE,
        Result("g", "a,b.py", "proved", steps=[NASTY]),
        Result("h", "<b>.py", "error", reason=f"c.py:1:2: error: {NASTY}"),
    ],
)


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.attributes, self.text = set(), set(), ""
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.attributes.update(attributes)

    def handle_data(self, data):
        self.text += data


def test_junit_counts_and_keeps_text_as_text():
    root = ElementTree.fromstring(as_junit(RUN).encode())
    assert [root.get(key) for key in ("tests", "failures", "errors")] == ["3", "1", "1"]
    false, true, unreadable = root.iter("testcase")
    assert false.findtext("failure") == "a,b.py:7:5: error: f: refuted\n  x = 0\n  50% off"
    assert false.findtext("system-out") == SHOWN
    assert len(true) == 0
    assert unreadable.findtext("error") == f"c.py:1:2: error: {SHOWN}"


def test_an_annotation_is_one_escaped_line():
    assert github.annotation(FALSE, "prove") == (
        "::error file=a%2Cb.py,line=7,col=5,title=symcheck%3A f::f: refuted%0A  x = 0%0A  50%25 off"
    )


def test_the_page_keeps_text_as_text_and_loads_nothing():
    page = Page(as_page(RUN, [Outline()] * 3))
    assert "math" in page.tags
    assert not page.tags & {"script", "link", "img", "b"}
    assert all(value[0] == "#" for name, value in page.attributes if name in ("href", "src"))
    assert page.text.count(SHOWN) == 3


def test_backticks_in_a_docstring_are_code_and_stay_text():
    run = Run("prove", [Result("f", "a.py", "proved", doc="Needs `a<b`.")])
    assert "Needs <code>a&lt;b</code>." in as_page(run, [Outline()])


def test_a_regression_file_keeps_text_as_text_and_names_each_test_apart():
    dropped = Result("f", "it's.py", "refuted", dropped=['x > "0"\n'], counterexample=FOUND)
    tree = ast.parse(as_pytest([dropped, dropped], lambda file: file))
    names = [node.name for node in tree.body if isinstance(node, ast.FunctionDef)]
    assert names == ["test_f_without_x_0_", "test_f_without_x_0__2"]
    constants = {node.value for node in ast.walk(tree) if isinstance(node, ast.Constant)}
    assert {"it's.py", 'x > "0"\n'} <= constants


def test_a_scan_has_one_card_for_each_function_and_keeps_text_as_text():
    found = Counterexample({}, {}, inputs=[f"f({NASTY!r})"], explanation=[NASTY, "return x"])
    results = [
        Result("m:f", "m.py", "refuted", 3, check="value", signature="f(x)", counterexample=found),
        Result("m:f", "m.py", "unknown", 3, check="gradient", signature="f(x)", reason=NASTY),
        Result("m:g", "m.py", "unknown", 9, check="value", reason="it needs a model"),
    ]
    html = as_page(Run("scan", results), [Outline()] * 3)
    page = Page(html)
    assert html.count("<article") == 2 and "script" not in page.tags
    for part in ("f: faulty", "value faulty", "gradient unknown", "m.py:3", "it needs a model"):
        assert part in page.text
