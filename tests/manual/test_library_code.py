"""The manual's C and C++ compiles without a warning, and its assertions hold."""

import os
import re
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ["HASHJIT_BUILD"])


def blocks(name, language):
    """Each block of a page, behind a line that makes a failure name its place there."""
    page = ROOT / "docs" / name
    text = page.read_text()
    for found in re.finditer(rf"^```{language}\n(.*?)^```", text, re.MULTILINE | re.DOTALL):
        line = text.count("\n", 0, found.start(1)) + 1
        yield f'{{\n#line {line} "{page}"\n{found[1]}}}\n'


class LibraryCode(unittest.TestCase):
    def check(self, language, compiler, headers, start, pages):
        program = "".join(f"#include <{header}>\n" for header in headers) + "int main() {\n" + start
        for page in pages:
            found = "".join(blocks(page, language))
            self.assertIn("assert(", found, page)
            program += found
        program += "}\n"
        with tempfile.TemporaryDirectory() as folder:
            source = Path(folder) / f"manual.{language}"
            source.write_text(program)
            includes = [f"-I{ROOT}/engine/include", f"-I{ROOT}/bindings/dropins/include"]
            libraries = [os.environ["HASHJIT_DROPINS"], f"-L{BUILD}", "-lhashjit", f"-Wl,-rpath,{BUILD}"]
            for command in [*compiler, "-Wall", "-Werror", *includes, source, *libraries], ["./a.out"]:
                done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
                self.assertEqual((done.returncode, done.stderr), (0, ""))

    def test_c(self):
        headers = ["assert.h", "hashjit/hashjit.h", "sha256_90r.h", "stdio.h"]
        self.check("c", ["cc", "-std=c99"], headers, "", ["library.md", "keys.md", "bindings.md"])

    def test_cpp(self):
        headers = ["cassert", "hashjit/hashjit.hpp", "hashjit/lab.hpp", "iostream", "sstream"]
        start = 'const hashjit::Hash hash = hashjit::compile("sha256");\n'
        pages = ["library.md", "keys.md", "trees.md", "experiments.md"]
        self.check("cpp", ["c++", "-std=c++20"], headers, start, pages)
