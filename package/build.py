"""`./run package`: build.py INSTALLER SCRATCH DIST, where SCRATCH holds ledgerwood.git.

It follows the manual's steps for installing from git, bundles what they build into a wheel and a tarball, deletes the
build environment, and then tests both. Only packages that pass reach DIST.
"""

import os
import platform
import re
import shlex
import shutil
import subprocess
import sys
import tarfile
import time
from pathlib import Path

from bundle import bundle, libraries_of

HERE = Path(__file__).resolve().parent
PLAIN_PATH = "/usr/bin:/bin"
# Whatever could lead a build or a test back to an environment or to the checkout.
LEADS = re.compile(
    r"CONDA_(PREFIX|DEFAULT_ENV)|(C|CXX|CPP|LD)FLAGS|CC|CXX|CMAKE_PREFIX_PATH|LD_LIBRARY_PATH|PYTHONPATH"
)


def settings(environment: Path | None = None) -> dict[str, str]:
    """The variables of a plain shell, or of one in which that environment is active."""
    plain = {name: value for name, value in os.environ.items() if not LEADS.fullmatch(name)} | {"PATH": PLAIN_PATH}
    if environment is None:
        return plain
    return plain | {"CONDA_PREFIX": str(environment), "PATH": f"{environment}/bin:{PLAIN_PATH}"}


def call(*command: object, environment: Path | None = None, succeeds: bool = True) -> str:
    words = [str(word) for word in command]
    done = subprocess.run(words, env=settings(environment), stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    if (done.returncode == 0) != succeeds:
        raise SystemExit(f"{done.stdout}\n{shlex.join(words)} {'failed' if succeeds else 'should have failed'}.")
    return done.stdout


def step(text: str) -> None:
    print(f"{time.strftime('%H:%M:%S')} {text}", flush=True)


def environment_from_refusal(installer: str, python: Path, url: str) -> Path:
    """Installs with no libraries, and then runs the one command that the refusal names."""
    refusal = call(python, "-m", "pip", "install", "--no-deps", url, succeeds=False)
    named = re.search(r"conda create --name ledgerwood (.+)", refusal)
    if named is None or "Building CXX" in refusal:
        raise SystemExit(f"{refusal}\nWithout libraries, pip should stop at once and name the command for them.")
    environment = Path("environment").resolve()
    call(installer, "create", "--yes", "--prefix", environment, *shlex.split(named[1]))
    return environment


def check_command(command: Path, name: str) -> None:
    call(command, "sample", "--firms", 400, "--years", 6, "--out", name)
    accounts = f"{name}/simulated_accounts.csv"
    options = ["--target", "failed", "--drop", "misstated", "--test-size", 0.4, "--effort", "quick"]
    call(command, "distress", accounts, *options, "--out", name)
    if Path(name, "predictions.csv").read_bytes() != Path("from-git", "predictions.csv").read_bytes():
        raise SystemExit(f"{command} gives other predictions than the build that it was made from.")


def build_from_git(url: str, environment: Path) -> Path:
    """The wheel that `pip install git+...` builds, which needs the environment."""
    pip = [environment / "bin/python", "-m", "pip"]
    call(*pip, "wheel", "--no-deps", "--wheel-dir", "built", url, environment=environment)
    [wheel] = Path("built").glob("*.whl")
    call(*pip, "install", wheel, environment=environment)
    check_command(environment / "bin/ledgerwood", "from-git")
    call(environment / "bin/python", HERE / "check_installed.py", "from-git")
    return wheel


def make_packages(built: Path, environment: Path) -> tuple[Path, Path]:
    wheel_tool = [sys.executable, "-m", "wheel"]
    call(*wheel_tool, "unpack", built, "--dest", "unpacked")
    [unpacked] = Path("unpacked").resolve().iterdir()
    home = unpacked / "ledgerwood"
    bundle([home / "bin/ledgerwood", *home.glob("_core*.so")], home, environment)
    Path("made").mkdir()
    call(*wheel_tool, "pack", unpacked, "--dest-dir", "made")
    tag = f"manylinux_2_28_{platform.machine()}"  # environment/build.txt pins that glibc
    wheel = Path("made", call(*wheel_tool, "tags", "--remove", "--platform-tag", tag, f"made/{built.name}").strip())

    top = f"{unpacked.name}-linux-{platform.machine()}"
    tarball = Path("made", f"{top}.tar.gz")
    with tarfile.open(tarball, "w:gz", compresslevel=6) as archive:
        for part in ("bin", "lib", "licences"):
            archive.add(home / part, f"{top}/{part}")
        archive.add(HERE.parent / "LICENSE", f"{top}/LICENSE")
    shutil.rmtree("unpacked")
    return wheel, tarball


def check_tarball(tarball: Path) -> None:
    elsewhere = Path("some other place").resolve()
    with tarfile.open(tarball) as archive:
        archive.extractall(elsewhere, filter="data")
    [command] = elsewhere.glob("*/bin/ledgerwood")
    if strays := [name for name, path in libraries_of(command).items() if not path.is_relative_to(elsewhere)]:
        raise SystemExit(f"The tarball loads libraries from outside itself: {', '.join(strays)}")
    check_command(command, "from-tarball")


def check_wheel(wheel: Path, python: Path) -> None:
    call(python, "-m", "pip", "install", wheel, "xgboost-cpu")
    check_command(python.with_name("ledgerwood"), "from-wheel")
    for first in ("ledgerwood._core", "pyarrow.parquet", "xgboost"):
        call(python, HERE / "check_installed.py", "from-wheel", first)


def main(installer: str, scratch: str, dist: str) -> None:
    os.chdir(scratch)
    os.environ["PATH"] = f"{Path(sys.executable).parent}:{PLAIN_PATH}"
    url = f"git+file://{scratch}/ledgerwood.git"
    call(sys.executable, "-m", "venv", "clean")
    python = Path("clean/bin/python").absolute()
    step("Installing from git with no libraries, and then making the environment that it asks for")
    environment = environment_from_refusal(installer, python, url)
    step("Installing from git in that environment, which compiles everything")
    built = build_from_git(url, environment)
    step("Bundling the libraries")
    wheel, tarball = make_packages(built, environment)
    shutil.rmtree(environment)
    step("Testing both packages, with the environment deleted")
    check_tarball(tarball)
    check_wheel(wheel, python)
    Path(dist).mkdir(exist_ok=True)
    for package in (wheel, tarball):
        step(f"Wrote {shutil.copy(package, dist)} ({package.stat().st_size / 1e6:.0f} MB)")


if __name__ == "__main__":
    main(*sys.argv[1:])
