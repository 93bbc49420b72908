#!/usr/bin/env python3
"""The table of ratios that bench/report.py makes from known times."""

import json
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

REPORT = Path(__file__).resolve().parents[2] / "bench/report.py"


class Ratios(unittest.TestCase):
    def last_cells(self, *others: tuple[str, str, float]) -> list[str]:
        """The rival's name and the ratio, where hashjit takes 2 seconds."""
        entries = [
            {"name": name, "role": role, "seconds": seconds, "samples": 1}
            for name, role, seconds in (("hashjit", "subject", 2), *others)
        ]
        row = {"group": "stream", "name": "md5", "unit": "block", "units": 1, "bytes": 64, "x": 0}
        machine = {"version": "1", "cpu": "CPU", "features": [], "cores": 1, "hertz": 1e9, "compiler": "12"}
        results = {**machine, "peers": [], "seconds": 1, "memory": [], "rows": [{**row, "entries": entries}]}
        file = Path(self.enterContext(tempfile.TemporaryDirectory())) / "results.json"
        file.write_text(json.dumps(results))
        text = subprocess.check_output([sys.executable, "-B", REPORT, file], text=True)
        (line,) = (line for line in text.splitlines() if line.startswith("| stream/md5"))
        return [cell.strip() for cell in line.split("|")[-3:-1]]

    def test_the_fastest_rival_counts(self) -> None:
        cells = self.last_cells(("slow", "rival", 8), ("fast", "rival", 3), ("floor", "floor", 1))
        self.assertEqual(cells, ["fast", "1.50"])

    def test_a_loss_is_marked(self) -> None:
        self.assertEqual(self.last_cells(("fast", "rival", 1)), ["fast", "0.50 loss"])

    def test_a_row_is_shown_without_the_optional_libraries(self) -> None:
        self.assertEqual(self.last_cells(("portable", "aside", 9)), ["none installed", ""])


unittest.main()
