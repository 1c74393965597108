"""The manual's shell commands run as written, on a smaller sample, and its links lead somewhere."""

import re

import pytest
from conftest import ROOT
from small_bert import write_bert

PAGES = sorted((ROOT / "docs").glob("*.md"))
# The sample is smaller, and a tiny model stands in for the one that --text would download.
CHEAPER_RUN = """#!/usr/bin/env bash
case " $* " in
  " sample "*) exec ledgerwood "$@" --firms 150 --banks 30 ;;
  *" --text "*) exec ledgerwood "$@" --text-model small-bert ;;
  *) exec ledgerwood "$@" ;;
esac
"""


def commands_in(page):
    return "".join(re.findall(r"^```sh\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL))


@pytest.mark.parametrize("page", [page for page in PAGES if commands_in(page)], ids=lambda page: page.stem)
def test_the_commands_of_a_page_run(shell, tmp_path, page):
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    (tmp_path / "run").write_text(CHEAPER_RUN)
    (tmp_path / "run").chmod(0o755)
    write_bert(tmp_path / "small-bert")
    for name, text in re.findall(r"^```toml\n# (\S+\.toml)\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL):
        (tmp_path / name).write_text(text)
    shell("set -ex\n" + commands_in(page), cwd=tmp_path)


def test_every_verb_is_shown_and_no_command_escapes_the_test(shell):
    shown = set(re.findall(r"(?:ledgerwood|\./run) (\w+)", "".join(map(commands_in, PAGES))))
    assert set(shell("ledgerwood __complete ''").stdout.split()) - shown == {"help"}
    for page in PAGES:
        outside = re.sub(r"^```sh\n.*?^```", "", page.read_text(), flags=re.MULTILINE | re.DOTALL)
        # The benchmarks' commands need the public data.
        assert page.stem == "benchmarks" or not re.findall(
            r"^[ $]*(?:ledgerwood|\./run) .*--out.*", outside, re.MULTILINE
        ), page.name


@pytest.mark.parametrize("page", [ROOT / "README.md", *PAGES], ids=lambda page: page.stem)
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]
