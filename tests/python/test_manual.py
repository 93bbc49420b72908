"""Runs the code in docs/python.md."""

import re
import subprocess
import sys
import tempfile
import unittest
from importlib.util import find_spec
from pathlib import Path

PAGE = Path(__file__).parents[2] / "docs" / "python.md"


class Manual(unittest.TestCase):
    def test_each_example_runs_by_itself(self) -> None:
        examples = re.findall(r"^```python\n(.*?)^```$", PAGE.read_text(), re.DOTALL | re.MULTILINE)
        self.assertTrue(examples)
        for number, example in enumerate(examples, 1):
            with self.subTest(number), tempfile.TemporaryDirectory() as folder:
                for name in re.findall(r"^import (\w+)", example, re.MULTILINE):
                    if find_spec(name) is None:
                        self.skipTest(f"{name} isn't installed")
                command = [sys.executable, "-c", example]
                done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
                self.assertEqual((done.returncode, done.stderr), (0, ""))
