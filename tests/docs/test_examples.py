import re

import pytest

from tests.support.cli import REPOSITORY
from tests.support.docs import run_page

PAGES = [REPOSITORY / "README.md", *sorted((REPOSITORY / "docs").glob("*.md"))]


@pytest.mark.parametrize(
    "page",
    [
        "README.md",
        "docs/tutorial.md",
        "docs/commands.md",
        "docs/gate.md",
        "docs/counterexamples.md",
    ],
)
def test_the_examples_print_what_the_page_shows(page, tmp_path):
    assert run_page(REPOSITORY / page, tmp_path) > 0


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"(?s)```.*?```|`.*?`", "", page.read_text(encoding="utf-8"))
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []
