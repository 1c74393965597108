import json
import os
import signal
import subprocess
from pathlib import Path

import pandas as pd
import pytest

ROOT = Path(__file__).resolve().parents[1]
# A shell starts background jobs with Ctrl-C ignored, and some tests send it.
signal.signal(signal.SIGINT, signal.default_int_handler)


class Run:
    """One call of the command line, and what it wrote."""

    def __init__(self, out, process):
        self.out, self.stdout, self.stderr = out, process.stdout, process.stderr

    def csv(self, name="predictions.csv", **options):
        return pd.read_csv(self.out / name, encoding="utf-8-sig", float_precision="round_trip", **options)

    @property
    def summary(self):
        def refuse(word):
            raise ValueError(f"{word} is not JSON")

        return json.loads((self.out / "summary.json").read_text(), parse_constant=refuse)

    @property
    def model(self):
        return self.out / "model.lw"


@pytest.fixture(scope="session")
def ledgerwood(tmp_path_factory):
    """Runs a verb into a new folder and checks its exit status. Data frames are saved as CSV; dicts become --set."""

    def run(*arguments, status=0, out=None):
        folder = tmp_path_factory.mktemp("run")
        out = out or folder / "out"
        command = [ROOT / "build/bin/ledgerwood"]
        for place, argument in enumerate(arguments):
            if isinstance(argument, pd.DataFrame):
                command.append(folder / f"table{place}.csv")
                argument.to_csv(command[-1], index=False)
            elif isinstance(argument, dict):
                command += [f"--set={key}={value}" for key, value in argument.items()]
            else:
                command.append(str(argument))
        process = subprocess.run([*command, "--out", out], capture_output=True, text=True, check=False)
        assert process.returncode == status, process.stderr
        return Run(out, process)

    return run


@pytest.fixture(scope="session")
def shell_environment():
    """The variables of a shell that finds the command line."""
    return os.environ | {"PATH": f"{ROOT / 'build/bin'}:{os.environ['PATH']}"}


@pytest.fixture(scope="session")
def shell(shell_environment):
    """Runs a line of bash, and checks its exit status."""

    def run(line, status=0, cwd=None):
        process = subprocess.run(
            ["bash", "-c", line], capture_output=True, text=True, check=False, cwd=cwd, env=shell_environment
        )
        assert process.returncode == status, process.stderr
        return process

    return run


@pytest.fixture(scope="session")
def real_data():
    """The path of a public data set; the test is skipped where it is absent."""

    def find(name):
        path = Path(os.environ.get("LEDGERWOOD_DATA", ROOT.parent / "shared" / "data")) / name
        if not path.exists():
            pytest.skip(f"{name} is absent: set LEDGERWOOD_DATA to the folder that holds it")
        return path

    return find
