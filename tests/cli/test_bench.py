"""What `hashjit bench` reports. No test judges a speed."""

import json

from support import CommandTest

WORK = ["stream", "short", "batch_64", "batch_1024", "chain", "chains"]


class Bench(CommandTest):
    def report(self, spec):
        return json.loads(self.hashjit("bench", "-a", spec, "--for", "1ms", "--json"))

    def test_a_changed_count_stands_beside_the_standard_one(self):
        program = self.write("mine.hj", self.hashjit("list", "sm3").encode())
        for spec, rounds in {"sha256-90r": 64, "blake3,rounds=3": 7, f"{program},rounds=20": 64}.items():
            report = self.report(spec)
            self.assertEqual(report["standard_rounds"], rounds, spec)
            self.assertEqual([row["work"] for row in report["rows"]], WORK)
            for row in report["rows"]:
                self.assertGreater(min(row["compiled"], row["portable"], row["standard"]), 0)

    def test_a_standard_hash_has_only_the_portable_code_beside_it(self):
        report = self.report("md5")
        self.assertEqual((report["spec"], report["standard_rounds"]), ("md5", None))
        self.assertEqual({row["standard"] for row in report["rows"]}, {None})

    def test_the_table_fits_a_terminal_and_nothing_is_saved(self):
        lines = self.hashjit("bench", "-a", "md5,rounds=20", "--for", "0.001s").splitlines()
        self.assertEqual(lines[2].split(), ["work", "compiled", "portable", "ratio", "64", "rounds", "ratio"])
        self.assertLessEqual(max(map(len, lines[2:])), 80)
        self.assertEqual(list(self.folder.iterdir()), [])

    def test_a_duration_needs_its_unit(self):
        for text in ["5", "0s", "-1s", "1w", "s", "1 s", "infs", "nans"]:
            self.refuses("--for needs a number above 0 with ms, s, m, h or d", "bench", f"--for={text}")
