"""Makes a built package self-contained, by copying in every library that it needs apart from glibc's.

auditwheel cannot do this: it leaves libstdc++ to the system, and C++23 needs a newer one than most systems have.
"""

import json
import os
import re
import shutil
import subprocess
from pathlib import Path

from elftools.elf.elffile import ELFFile

GLIBC = re.compile(r"(ld-linux.*|linux-vdso|lib(c|m|dl|rt|pthread|resolv|util|mvec))\.so")
STB_GLOBAL, STB_GNU_UNIQUE = 1, 10


def output_of(*command: object) -> str:
    return subprocess.check_output([str(word) for word in command], text=True)


def libraries_of(binary: Path) -> dict[str, Path]:
    """Each library that it loads, directly or not, by the name that it is asked for."""
    found = re.findall(r"^\s*(\S+) => (.+?)(?: \(0x\w+\))?$", output_of("ldd", binary), re.MULTILINE)
    return {name: Path(path).resolve() for name, path in found if not GLIBC.match(Path(name).name)}


def private_name(name: str) -> str:
    """The loader takes a library of the same name that is already loaded, such as PyArrow's libarrow, for this one."""
    return name.replace(".so", "-ledgerwood.so", 1)


def keep_symbols_private(binary: Path) -> None:
    """A "unique" symbol is shared by a whole process, which would entangle our libstdc++ with the system's."""
    with binary.open("r+b") as file:
        table = ELFFile(file).get_section_by_name(".dynsym")
        start, step = table["sh_offset"], table["sh_entsize"]
        symbols = bytearray(table.data())
        for info in range(4, len(symbols), step):
            if symbols[info] >> 4 == STB_GNU_UNIQUE:
                symbols[info] = STB_GLOBAL << 4 | symbols[info] & 15
        file.seek(start)
        file.write(symbols)


def relink(binary: Path, folder: Path) -> None:
    output_of("strip", "--strip-unneeded", binary)
    keep_symbols_private(binary)
    for name in output_of("patchelf", "--print-needed", binary).split():
        if not GLIBC.match(name):
            output_of("patchelf", "--replace-needed", name, private_name(name), binary)
    if binary.parent == folder:
        output_of("patchelf", "--set-soname", binary.name, binary)
    # Unlike RUNPATH, RPATH comes before LD_LIBRARY_PATH.
    output_of("patchelf", "--force-rpath", "--set-rpath", f"$ORIGIN/{os.path.relpath(folder, binary.parent)}", binary)


def copy_licences(libraries: set[Path], environment: Path, folder: Path) -> None:
    """Of each package that a library comes from, and of those whose headers or scripts are compiled in."""
    listed = (Path(__file__).parent.parent / "environment" / "build.txt").read_text()
    named = set(re.findall(r"^[\w-]+", listed, re.MULTILINE)) - {"binutils", "cmake", "gxx", "ninja"}
    index = []
    for file in sorted((environment / "conda-meta").glob("*.json")):
        package = json.loads(file.read_text())
        if package["name"] in named or any(environment / path in libraries for path in package["files"]):
            index.append(f"{package['name']} {package['version']}: {package.get('license', 'see its folder')}\n")
            texts = Path(package["extracted_package_dir"], "info", "licenses")
            if texts.is_dir():
                shutil.copytree(texts, folder / package["name"])
    (folder / "INDEX.txt").write_text("".join(index))


def bundle(binaries: list[Path], home: Path, environment: Path) -> None:
    """Fills `home`/lib and `home`/licences, and points the binaries at them."""
    libraries = {name: path for binary in binaries for name, path in libraries_of(binary).items()}
    if strays := [name for name, path in libraries.items() if not path.is_relative_to(environment)]:
        raise SystemExit(f"These libraries are not from the build environment: {', '.join(strays)}")
    folder = home / "lib"
    folder.mkdir()
    copies = [Path(shutil.copyfile(path, folder / private_name(name))) for name, path in libraries.items()]
    for binary in binaries + copies:
        relink(binary, folder)
    copy_licences(set(libraries.values()), environment, home / "licences")
