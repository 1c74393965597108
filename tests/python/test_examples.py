"""The manual's Python examples run as written. Those of one page are one script."""

import os
import re
import subprocess
import sys

import pytest
from conftest import ROOT

SCRIPTS = {
    page.stem: "\n".join(blocks)
    for page in [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
    if (blocks := re.findall(r"^```python\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL))
}


@pytest.mark.parametrize("page", sorted({"python", "export", *SCRIPTS}))
def test_the_examples_of_a_page_run(tmp_path, page):
    done = subprocess.run(
        [sys.executable, "-c", SCRIPTS[page]],
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": str(ROOT / "python")},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
