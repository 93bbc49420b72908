"""The tables of explain and audit say what their JSON says."""

import json
import re

from support import HASHJIT, CommandTest


def rows_of(table: str) -> list[dict[str, str]]:
    headings, *rows = (re.split(r"  +", line.strip()) for line in table.splitlines())
    return [dict(zip(headings, row)) for row in rows]


class Tables(CommandTest):
    def test_explain(self) -> None:
        words = ["explain", "-a", "sha256,rounds=20", "--shape", "chain"]
        kernels = json.loads(self.hashjit(*words, "--json"))["shapes"][0]["kernels"]
        _, first, reasons, order, legend = self.hashjit(*words).split("\n\n")
        title, _, table = first.partition("\n")
        self.assertEqual(title, "chain (a digest, hashed again and again)")
        for kernel, row, plan in zip(kernels, rows_of(table), rows_of(order), strict=True):
            self.assertEqual(
                [row[heading] for heading in ["backend", "lanes", "fewest jobs", "bytes of code"]],
                [str(kernel[key]) for key in ["backend", "lanes", "min_jobs", "code_size"]],
            )
            self.assertIn(f"{kernel['lanes']} {kernel['reason']}", " ".join(reasons.split()))
            for key, value in (setting.split("=") for setting in kernel["plan"].split(",")):
                self.assertEqual({**row, **plan}[key], value)
                self.assertIn(f"\n  {key}  ", legend)
        self.assertLessEqual(max(map(len, f"{table}\n{reasons}\n{order}\n{legend}".splitlines())), 80)

    def test_explain_leaves_out_what_portable_code_lacks(self) -> None:
        text = self.hashjit("explain", "--backend", "portable", "--shape", "blocks")
        self.assertIn("\n  backend   lanes  fewest jobs\n  portable      1            1\n", text)
        self.assertNotIn("stagger", text)

    def test_audit(self) -> None:
        words = ["audit", "-a", "md5,rounds=8", "--arch", "aarch64", "--shape", "chain"]
        kernels = json.loads(self.hashjit(*words, "--json"))["kernels"]
        expected = [
            {
                "result": "passed",
                "backend": kernel["backend"],
                "lanes": str(kernel["lanes"]),
                "keyed": "yes" if kernel["wipe"] else "no",
                "instructions": f"{kernel['instructions']:,}",
                "job": "chain",
            }
            for kernel in kernels
        ]
        self.assertEqual(rows_of(self.hashjit(*words).partition("\n\n")[0]), expected)

    def test_audit_has_a_column_for_timing(self) -> None:
        words = ["audit", "-a", "md5,rounds=8", "--shape", "chain", "--timing", "--samples", "3"]
        result = self.execute([HASHJIT, *words])
        if b"Zydis" in result.stderr:
            self.skip("this build has no Zydis")
        table, legend, _ = result.stdout.decode().split("\n\n")
        self.assertRegex(rows_of(table)[0]["|t|"], r"^\d+\.\d$")
        self.assertIn("above 10 fails", legend)
