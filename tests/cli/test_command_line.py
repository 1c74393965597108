"""Help, suggestions, completion, and what goes to a terminal or a pipe."""

import contextlib
import json
import os
import pty
import re
import shlex
import shutil
import subprocess

import pytest
from firms import QUICK, cross_section, panel


@pytest.fixture
def firms(tmp_path):
    cross_section().to_csv(tmp_path / "firms.csv", index=False)
    return f"ledgerwood distress {tmp_path}/firms.csv --target y --learner logit --out {tmp_path}/out"


def on_terminal(command, environment):
    screen, device = pty.openpty()
    with subprocess.Popen(["bash", "-c", command], stdout=device, stderr=device, env=environment):
        os.close(device)
        shown = b""
        with contextlib.suppress(OSError):  # which is how a terminal ends
            while piece := os.read(screen, 4096):
                shown += piece
    os.close(screen)
    return shown.decode()


def test_every_verb_has_an_example_that_uses_its_own_options(shell):
    verbs = shell("ledgerwood __complete ''").stdout.split()
    assert {"dossier", "run", "completion"} < set(verbs)
    overview = shell("ledgerwood --help").stdout
    for verb in set(verbs) - {"help"}:
        text = shell(f"ledgerwood help {verb}").stdout
        example = re.search(rf"Example: .*ledgerwood {verb} .*", text)[0]
        assert all(re.search(rf"^ +{flag}\b", text, re.MULTILINE) for flag in re.findall(r"--[\w-]+", example)), verb
        assert verb in overview


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("distress", "distres", "Did you mean 'distress'?"),
        ("--target", "--targte", "Did you mean '--target'?"),
        ("--learner logit", "--test_size=0.2", "Did you mean '--test-size'?"),
        ("--learner logit", "--drop x11", "Did you mean 'x1'?"),
        ("logit", "logti", "Did you mean 'logit'?"),
        ("--learner logit", "--effort quik", "quick"),
        ("--out ", "--seed 1 ", "--out DIR"),
    ],
)
def test_a_slip_gets_a_suggestion(shell, firms, old, new, message):
    assert message in shell(firms.replace(old, new, 1), status=2).stderr


def test_json_is_all_that_is_printed(shell, firms, tmp_path):
    printed = json.loads(shell(firms + " --json").stdout)
    assert sorted(printed.pop("files")) == sorted(map(str, (tmp_path / "out").glob("[!.]*")))
    assert printed == json.loads((tmp_path / "out/summary.json").read_text())
    assert "no column 'z'" in json.loads(shell(firms + " --json --drop z", status=2).stdout)["error"]


def test_only_a_terminal_gets_colour_and_progress(shell, shell_environment, firms):
    piped, quiet = shell(firms), shell(firms + " --quiet")
    assert not re.search(r"[\x1b\r]", piped.stdout + piped.stderr)
    assert quiet.stdout + quiet.stderr == ""
    colour, bar = re.compile(r"\x1b\[[\d;]+m"), re.compile(r"\] \d+%")
    plain = {name: value for name, value in shell_environment.items() if name != "NO_COLOR"} | {"TERM": "xterm"}
    for settings, expected in [
        ({}, (True, True)),
        ({"NO_COLOR": "1"}, (False, True)),
        ({"TERM": "dumb"}, (False, False)),
    ]:
        shown = on_terminal(firms, plain | settings)
        assert (bool(colour.search(shown)), bool(bar.search(shown))) == expected, settings


def test_names_cannot_steer_a_terminal_or_a_shell(shell, ledgerwood, tmp_path):
    name = "\x1b]0;x\x07\x9b2J\u202e$(touch made), 'it'"
    run = ledgerwood(
        "distress", cross_section().rename(columns={"x1": name + "1", "y": name}), "--target", name, *QUICK
    )
    failed = shell(f"ledgerwood inspect {shlex.quote(name)} --out out --json", status=2, cwd=tmp_path)
    assert "touch made" in run.stdout
    assert not re.search("[\x1b\x07\x9b\u202e]", run.stdout + run.stderr + failed.stdout + failed.stderr)
    shell(run.summary["command"], cwd=tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == ["reproduced"]
    assert (tmp_path / "reproduced/report.html").read_bytes() == (run.out / "report.html").read_bytes()


def test_csv_opens_in_a_spreadsheet_with_its_names_intact(ledgerwood):
    names = {"F000": "贵州茅台", "F001": "=cmd()", "F002": "@SUM(A1)", "F003": 'a,"b";c'}
    fit = ledgerwood("distress", panel().replace({"firm": names}), "--target", "y", *QUICK)
    dossier = ledgerwood("dossier", fit.out)
    assert (dossier.out / "watchlist.csv").read_bytes().startswith(b"\xef\xbb\xbf")
    assert {"贵州茅台", "'=cmd()", "'@SUM(A1)", 'a,"b";c'} < set(dossier.csv("watchlist.csv").id)


def complete_in(program, line):
    words = shlex.join(line.split(" "))
    return {
        "bash": f"source <(ledgerwood completion bash); COMP_WORDS=({words}); COMP_CWORD={line.count(' ')};"
        ' _ledgerwood ledgerwood; echo "${COMPREPLY[@]}"',
        # zsh completes only in its line editor, so its two helpers print instead.
        "zsh": "compdef() { :; }; compadd() { echo ${(P)2}; }; source <(ledgerwood completion zsh);"
        f" words=({words}); CURRENT=$#words; _ledgerwood",
        "fish": f"ledgerwood completion fish | source; complete -C '{line}'",
    }[program]


@pytest.mark.parametrize("program", ["bash", "zsh", "fish"])
def test_a_shell_completes_verbs_options_and_choices(shell, program):
    if shutil.which(program) is None and not os.environ.get("CI"):
        pytest.skip("Install the packages in environment/debian.txt")
    for line, expected in [
        ("ledgerwood d", {"distress", "dossier"}),
        ("ledgerwood fraud a.csv --test-", {"--test-size", "--test-from"}),
        ("ledgerwood fraud --effort ", {"quick", "standard", "thorough"}),
        ("ledgerwood train --learner fo", {"forest"}),
    ]:
        assert set(shell(shlex.join([program, "-c", complete_in(program, line)])).stdout.split()) == expected
