"""`hashjit tune`, and what the other commands make of its file."""

import hashlib
import json
import os
import resource
import signal
from pathlib import Path
from typing import Any
from unittest import mock

from support import HASHJIT, CommandTest


class Tune(CommandTest):
    def explain(self, *arguments: str) -> Any:
        return json.loads(self.hashjit("explain", "--json", "--shape", "chain", *arguments))

    def check_ignored(self, cause: str) -> None:
        report = self.explain()
        self.assertRegex(report["tuning"], f"^ignored .*{cause}")
        self.assertNotIn("tuned", report["shapes"][0]["kernels"][0]["reason"])
        self.assertEqual(self.hashjit("sum", stdin=b"abc"), hashlib.sha256(b"abc").hexdigest() + "  -\n")

    def test_winners_are_saved_used_and_ignored_once_damaged(self) -> None:
        self.assertIn("saved no plans", self.explain()["tuning"])
        output = self.hashjit("tune")
        (file,) = (self.folder / "cache/hashjit").iterdir()
        self.assertIn(str(file), output)
        self.assertEqual(output.count("%"), 10)

        saved = file.read_text()
        report = self.explain("-a", "SHA-256")
        self.assertEqual(report["tuning"], f"from {file}")
        kernels = report["shapes"][0]["kernels"]
        self.assertIn(f"plan chain one {kernels[-1]['backend']} {kernels[-1]['plan']}\n", saved)
        self.assertTrue(kernels[0]["reason"].startswith("tuned"))
        self.assertIn(kernels[0]["plan"], self.hashjit("emit", "--as", "asm", "--shape", "chain"))
        values = [bytes([i]) * 32 for i in range(40)]
        chained = self.hashjit("chain", "-n", "1", *(value.hex() for value in values))
        self.assertEqual(chained.split(), [hashlib.sha256(value).hexdigest() for value in values])
        self.assertIn("saved no plans", self.explain("-a", "sha224")["tuning"])

        with self.subTest("another CPU"), mock.patch.dict(os.environ, HASHJIT_DISABLE="sse,neon"):
            if {"sse", "neon"}.isdisjoint(report["features"]):
                self.skip("this CPU has no vectors to hide")
            self.check_ignored("foreign")
        self.assertRegex(saved, f"\nplanner [0-9a-f]{{16}}\ncpu .*\ncore {report['core']} [0-9a-f]{{8}}\n")
        file.write_text(saved.replace("hashjit-plans 2", "hashjit-plans 1"))
        self.check_ignored("from another version")
        file.write_text(saved.replace("streams=", "streams=1", 1))
        self.check_ignored("checksum")
        os.truncate(file, 1 << 30)
        self.check_ignored("too large")
        file.unlink()
        os.mkfifo(file)
        self.check_ignored("no regular file")
        result = self.execute([HASHJIT, "tune"], timeout=120)
        self.assertEqual((result.returncode, result.stdout, file.is_fifo()), (2, b"", True))
        self.assertIn(b"it is no regular file; remove it", result.stderr)

    def test_a_failed_write_leaves_the_old_file(self) -> None:
        def fill_the_disk() -> None:
            signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
            resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))

        words = ("tune", "-a", "md5,rounds=4", "--backend", "scalar")
        self.hashjit(*words)
        (file,) = (self.folder / "cache/hashjit").iterdir()
        saved = file.read_text()
        result = self.execute([HASHJIT, *words], preexec_fn=fill_the_disk)
        self.assertEqual(result.returncode, 2)
        self.assertIn("can't write", result.stderr.decode())
        self.assertEqual((list(file.parent.iterdir()), file.read_text()), ([file], saved))

    def test_refusals(self) -> None:
        self.refuses("no plans to tune", "tune", "--backend", "portable")
        self.refuses("rounds", "tune", "-a", "sha256,rounds=0")
        Path(os.environ["XDG_CACHE_HOME"]).touch()
        self.refuses("can't make the folder", "tune")
        with mock.patch.dict(os.environ, XDG_CACHE_HOME="relative", HOME=""):
            self.refuses("set XDG_CACHE_HOME or HOME", "tune")
            self.assertIn("neither", self.explain()["tuning"])
