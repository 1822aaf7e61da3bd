import os
import shutil
import subprocess

import pytest

from tests.support.cli import symcheck, write

CHROMIUM = shutil.which("chromium") or shutil.which("google-chrome")
FLAGS = [
    *("--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"),
    *("--disable-background-networking", "--disable-component-update"),
]
MEASURE = """<script>
const visible = selector => [...document.querySelectorAll(selector)].map(node => {
  const box = node.getBoundingClientRect();
  return box.width > 0 && box.height > 0;
});
const typeset = document.querySelector("munder") instanceof MathMLElement;
const drawn = visible("math, svg");
const fits = document.documentElement.scrollWidth <= innerWidth;
document.title = `typeset ${typeset}, drawn ${drawn.length > 9 && drawn.every(x => x)}, ${fits}`;
</script>"""


@pytest.mark.skipif(CHROMIUM is None, reason="needs Chromium")
def test_the_page_is_laid_out_in_a_browser(tmp_path):
    symcheck("prove", "graphSSLObjective_collapsed_positive", "--html", "r.html", cwd=tmp_path)
    page = (tmp_path / "r.html").read_text(encoding="utf-8")
    # The page forbids scripts, and the test needs one to measure it.
    page = write(tmp_path / "r.html", page.replace("Content-Security-Policy", "") + MEASURE)
    as_root = ["--no-sandbox"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []
    command = [CHROMIUM, *FLAGS, *as_root, f"--user-data-dir={tmp_path / 'profile'}", "--dump-dom"]
    command += ["--window-size=500,900"]  # the narrowest that it allows, which has a phone's styles
    done = subprocess.run([*command, page.as_uri()], capture_output=True, timeout=120)
    assert b"<title>typeset true, drawn true, true</title>" in done.stdout
