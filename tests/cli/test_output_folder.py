"""Whatever stops a run, or runs beside it, the folder holds the whole results of one run."""

import resource
import signal
import subprocess
import time

import pytest
from conftest import ROOT
from firms import QUICK, cross_section, panel

MODEL = ROOT / "tests/fixtures/format1/auto.lw"
ACCOUNTS = MODEL.with_name("accounts.csv")


def start(*arguments, **options):
    return subprocess.Popen([ROOT / "build/bin/ledgerwood", *arguments], stderr=subprocess.PIPE, text=True, **options)


def contents(folder, pattern="*"):
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.glob(pattern) if path.is_file()}


@pytest.fixture
def earlier(ledgerwood):
    return ledgerwood("sample", "--firms", 10, "--banks", 10).out


def test_a_full_disk_leaves_the_earlier_results(earlier):
    before = contents(earlier, "**/*")
    run = start("sample", "--out", earlier, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (9999, 9999)))
    assert "File too large" in run.communicate()[1]
    assert run.returncode == 1
    assert contents(earlier, "**/*") == before


@pytest.mark.parametrize("stop", [signal.SIGKILL, signal.SIGINT])
def test_a_run_that_is_stopped_while_writing_leaves_the_earlier_results(ledgerwood, earlier, stop):
    before = contents(earlier, "**/*")
    run = start("sample", "--firms", "20000", "--threads", "1", "--out", earlier)
    while not any(earlier.glob(".*/*.part")):
        assert run.poll() is None
        time.sleep(0.001)
    run.send_signal(stop)
    run.communicate()
    assert run.returncode != 0
    assert contents(earlier) == before
    assert all(name.endswith(".part") for name in contents(earlier, "*/*"))
    assert bool(contents(earlier, "*/*")) == (stop == signal.SIGKILL)
    ledgerwood("sample", "--firms", 10, "--banks", 10, out=earlier)
    assert contents(earlier, "**/*") == before


def test_runs_into_one_folder_never_mix(ledgerwood, tmp_path):
    commands = [["score", MODEL, ACCOUNTS, "--explain"], ["ratios", ACCOUNTS], ["inspect", ACCOUNTS]]
    runs = [start(*command, "--quiet", "--out", tmp_path) for command in commands * 2]
    assert [run.communicate()[1] for run in runs] == [""] * len(runs)
    assert contents(tmp_path, "**/*") in [contents(ledgerwood(*command).out) for command in commands]


def test_a_rerun_removes_stale_files_but_no_input_and_nothing_of_the_users(ledgerwood):
    out = ledgerwood("fraud", panel(60, 4), "--target", "y", "--time", "none", *QUICK).out
    (out / "notes.txt").write_text("mine")
    (out / "review.csv").write_text("my comments")
    rerun = ledgerwood("score", out / "model.lw", cross_section(), "--explain", out=out)
    assert "'report.html'" in rerun.stdout
    ledgerwood("ratios", cross_section(), "--model", out / "model.lw", out=out)
    assert {"notes.txt", "review.csv", "model.lw"} <= set(contents(out))
    assert not {"report.html", "contributions.csv", "predictions.csv"} & set(contents(out))


def test_results_never_replace_an_input(ledgerwood, tmp_path):
    out = ledgerwood("inspect", ACCOUNTS).out
    (tmp_path / "link.csv").symlink_to(out / "table.csv")
    assert "replace this input" in ledgerwood("inspect", tmp_path / "link.csv", status=2, out=out).stderr


def test_a_project_is_replaced_as_a_whole(ledgerwood, tmp_path):
    def run(sections, status=0):
        steps = "".join(f'[{name}]\ntarget = "{target}"\nlearner = "logit"\n' for name, target in sections.items())
        (tmp_path / "p.toml").write_text(f'files = "firms.csv"\ntime = "none"\n{steps}')
        ledgerwood("run", tmp_path / "p.toml", out=tmp_path / "out", status=status)
        return contents(tmp_path / "out", "**/*")

    panel(60, 4).to_csv(tmp_path / "firms.csv", index=False)
    assert "distress/model.lw" in run({"distress": "y", "fraud": "x1"}, status=2)
    both = run({"distress": "y", "fraud": "y"})
    panel(60, 4, seed=1).to_csv(tmp_path / "firms.csv", index=False)
    assert run({"distress": "y", "fraud": "x1"}, status=2) == both
    assert run({"distress": "y"})["distress/model.lw"] != both["distress/model.lw"]
    assert not (tmp_path / "out/fraud").exists()
