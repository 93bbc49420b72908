"""No include runs in a circle, among the core's files or among its folders, and only runtime/ knows the system."""

import graphlib
import re
import unittest
from collections.abc import Callable
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
CORE = ("spec", "runtime", "codegen", "engine")
# A folder of the engine may include only itself and those of a lower rank.
RANKS = {"kernels": 0, "run": 1, "uses": 2, "lab": 3}
SOURCES = (".cpp", ".hpp", ".c", ".h")
SYSTEM = re.compile(r"<(sys/|linux/|(unistd|fcntl|dlfcn|dirent|windows)\.h)|_WIN32|__APPLE__|__linux__|__MINGW|__GLIBC")

Includes = list[tuple[Path, Path]]


def read_includes() -> Includes:
    """Each pair is a file and one that it includes, both relative to the root."""
    includes = []
    for path in sorted(path for top in CORE for path in (ROOT / top).rglob("*.[ch]*")):
        if path.suffix not in SOURCES:
            continue
        for name in re.findall(r'^#include "(.+)"', path.read_text(), re.MULTILINE):
            included = path.parent / name if (path.parent / name).exists() else ROOT / name
            includes.append((path.relative_to(ROOT), included.resolve().relative_to(ROOT)))
    return includes


def find_circle(includes: Includes, node_of: Callable[[Path], Path]) -> str:
    """Describes one circle among the files' nodes, or gives an empty string."""
    graph: graphlib.TopologicalSorter[Path] = graphlib.TopologicalSorter()
    for user, used in includes:
        if node_of(user) != node_of(used):
            graph.add(node_of(user), node_of(used))
    try:
        graph.prepare()
    except graphlib.CycleError as error:
        return " includes ".join(str(node) for node in reversed(error.args[1]))
    return ""


def module_of(path: Path) -> Path:
    return path.with_suffix("")


class IncludesTest(unittest.TestCase):
    def test_a_circle_through_a_source_file_is_found(self) -> None:
        includes = [(Path("a.cpp"), Path("b.hpp")), (Path("b.hpp"), Path("a.hpp"))]
        self.assertEqual(find_circle(includes, module_of), "a includes b includes a")

    def test_files(self) -> None:
        self.assertGreater(len(read_includes()), 100)
        self.assertEqual(find_circle(read_includes(), module_of), "")

    def test_top_folders(self) -> None:
        self.assertEqual(find_circle(read_includes(), lambda path: Path(path.parts[0])), "")

    def test_inner_folders(self) -> None:
        # The files directly in a top folder are its entry points and shared types, so they lie on both sides.
        inner = [pair for pair in read_includes() if all(len(path.parts) > 2 for path in pair)]
        self.assertEqual(find_circle(inner, lambda path: Path(*path.parts[:2])), "")

    def test_only_the_runtime_knows_the_system(self) -> None:
        def knowing(*tops: str) -> list[Path]:
            files = [path for top in tops for path in (ROOT / top).rglob("*.[ch]*") if path.suffix in SOURCES]
            return [path for path in files if SYSTEM.search(path.read_text())]

        self.assertGreater(len(knowing("runtime")), 10)
        self.assertEqual(knowing("spec", "codegen", "engine", "cli", "bindings/python", "bindings/dropins"), [])

    def test_the_order_of_the_engine(self) -> None:
        for user, used in read_includes():
            above, below = user.parts[1], used.parts[1]
            if above != below and above in RANKS and below in RANKS:
                self.assertGreater(RANKS[above], RANKS[below], f"{user} includes {used}")
