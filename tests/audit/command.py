#!/usr/bin/env python3
"""Runs `hashjit audit` as a user would. Usage: command.py HASHJIT LEAKY_HASHJIT"""

import json
import os
import subprocess
import sys
import tempfile
import unittest

HASHJIT, LEAKY_HASHJIT = sys.argv.pop(1), sys.argv.pop(1)
SMALL = ("-a", "sha256,rounds=9")


def run(*words: str, program: str = HASHJIT) -> subprocess.CompletedProcess[str]:
    return subprocess.run([program, *words], capture_output=True, text=True, check=False)


class Audit(unittest.TestCase):
    def setUp(self) -> None:
        os.environ["XDG_CACHE_HOME"] = self.enterContext(tempfile.TemporaryDirectory())

    def audit(self, *words: str) -> subprocess.CompletedProcess[str]:
        return run("audit", *SMALL, *words)

    def test_covers_each_kernel_that_the_engine_uses(self) -> None:
        result = self.audit("--shape", "chain", "--json")
        self.assertEqual(result.returncode, 0, result.stderr)
        kernels = json.loads(result.stdout)["kernels"]
        explained = run("explain", *SMALL, "--shape", "chain", "--json").stdout
        for wipe in (False, True):
            plans = [kernel["plan"] for kernel in kernels if kernel["wipe"] == wipe]
            self.assertEqual(len(plans), explained.count('"plan"'))
            for plan in plans:
                self.assertIn(json.dumps(plan), explained)

    def test_reads_code_for_any_cpu(self) -> None:
        for arch, backend in (("aarch64", "neon"), ("x86-64", "avx512")):
            report = json.loads(self.audit("--backend", backend, "--json").stdout)
            self.assertEqual((report["arch"], report["passed"]), (arch, True))
            kinds = {kernel["shape"].split(":")[0] for kernel in report["kernels"]}
            self.assertEqual(kinds, {"blocks", "messages", "fixed", "chain", "pbkdf2", "layout", "search"})
            keyed = {kernel["shape"] for kernel in report["kernels"] if kernel["wipe"]}
            self.assertIn("layout:midstate=64,input=32/midstate=64,digest", keyed)
            self.assertRegex(self.audit("--arch", arch).stdout, rf"\n(\d+) of \1 kernels passed .* {arch}\n$")

    def test_a_finding_is_shown_and_gives_status_1(self) -> None:
        words = ("audit", *SMALL, "--arch", "aarch64", "--shape", "chain")
        finding = {"offset": 0, "instruction": "planted", "cause": "the branch depends on a secret"}
        result = run(*words, program=LEAKY_HASHJIT)
        self.assertEqual(result.returncode, 1, result.stderr)
        self.assertRegex(result.stdout, rf"^result .*\nFAILED .*\n  0x0: planted: {finding['cause']}\npassed ")
        result = run(*words, "--json", program=LEAKY_HASHJIT)
        report = json.loads(result.stdout)
        self.assertEqual((result.returncode, report["passed"]), (1, False))
        failed = [kernel["findings"] for kernel in report["kernels"] if not kernel["passed"]]
        self.assertEqual(failed, [[finding]])

    def test_timing_fails_where_it_misses_its_control(self) -> None:
        result = self.audit("--shape", "chain", "--timing", "--samples", "3")
        self.assertEqual(result.returncode, 1)
        self.assertIn("MISSED", result.stdout)

    def test_refusals_name_the_cause(self) -> None:
        here = json.loads(self.audit("--shape", "chain", "--json").stdout)["arch"]
        for words, cause in (
            (("--timing", "--arch", "aarch64" if here == "x86-64" else "x86-64"), "--timing runs the code"),
            (("--samples", "9"), "--timing"),
            (("--timing", "--samples", "10000001"), "at most 10,000,000"),
            (("--backend", "portable"), "no machine code"),
            (("--arch", "mips"), "x86-64 or aarch64"),
            (("--shape", "cube"), "cube"),
        ):
            result = self.audit(*words)
            self.assertEqual((result.returncode, result.stdout), (2, ""), words)
            self.assertIn(cause, result.stderr)


unittest.main()
