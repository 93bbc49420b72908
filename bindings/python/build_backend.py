"""What pip calls to build the package: scikit-build-core, and then the wheel gets its own shared libraries."""

import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from scikit_build_core import build
from scikit_build_core.build import *  # Every hook but `build_wheel` stays as it is.

# C++ spells a namespace in a symbol with its length first.
CARRIED_SYMBOL = re.compile("3fmt|4toml")


def run(*command: str | Path) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def rename_symbols(package: Path, renames: Path) -> None:
    """Gives the carried libraries' symbols names of our own, there and in the extension.

    repairwheel renames only the files. The loader would still prefer a symbol from a copy that the program links or
    has loaded globally, which may be of another version.
    """
    libraries = list(package.glob("hashjit.libs/*"))
    symbols = {
        symbol
        for library in libraries
        for symbol in run("nm", "--dynamic", "--defined-only", "--format=just-symbols", library).split()
        if CARRIED_SYMBOL.search(symbol)
    }
    if symbols:  # There are none where all the libraries are static.
        renames.write_text("".join(f"{symbol} hashjit_{symbol}\n" for symbol in sorted(symbols)))
        run("patchelf", "--rename-dynamic-symbols", renames, *libraries, *package.glob("hashjit/*.so"))


def build_wheel(
    wheel_directory: str,
    config_settings: dict[str, list[str] | str] | None = None,
    metadata_directory: str | None = None,
) -> str:
    with tempfile.TemporaryDirectory() as folder:
        work = Path(folder)
        # The metadata that pip prepared isn't passed on: it lacks the notices, which only CMake can find.
        built = work / build.build_wheel(folder, config_settings)
        # auditwheel's own command would refuse a C library or a compiler that is newer than it knows.
        run(sys.executable, "-m", "repairwheel", "--output-dir", work / "repaired", built)
        (repaired,) = (work / "repaired").iterdir()
        run(sys.executable, "-m", "wheel", "unpack", "--dest", work / "unpacked", repaired)
        (package,) = (work / "unpacked").iterdir()
        rename_symbols(package, work / "renames")
        run(sys.executable, "-m", "wheel", "pack", "--dest-dir", package.parent, package)
        (packed,) = package.parent.glob("*.whl")
        Path(wheel_directory).mkdir(parents=True, exist_ok=True)
        shutil.copy(packed, wheel_directory)
    return packed.name
