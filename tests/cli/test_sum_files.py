"""`hashjit sum` on many files at once: their order, its limits, and files that change under it."""

import hashlib
import json
import os
import random
import subprocess
import time
from pathlib import Path

from support import HASHJIT, CommandTest

PIECE = 64 * 1024 + 128  # what is read of a file in one step


class ManyFiles(CommandTest):
    def make(self, sizes: list[int]) -> list[str]:
        content = random.Random(2).randbytes(max(sizes) + len(sizes))
        return [self.write(f"file{i}", content[i : i + size]) for i, size in enumerate(sizes)]

    def sums(self, spec: str, names: list[str]) -> str:
        return "".join(
            f"{hashlib.new(spec, (self.folder / n).read_bytes()).hexdigest()}  {n}\n" for n in names
        )

    def test_order_is_kept_on_every_backend(self) -> None:
        edges = [size + step for size in [56, 64, 128, 65536, PIECE, 2 * PIECE] for step in [-1, 0, 1]]
        names = self.make([2_000_000, 0, *edges, 700_001, *range(0, 40_000, 777), 900_000])
        for backend in json.loads(self.hashjit("list", "--json"))["backends"]:
            output = self.hashjit("sum", "--backend", backend, "--threads", "3", *names)
            self.assertEqual(output, self.sums("sha256", names), backend)
        for spec, threads in [("md5", "1"), ("sha512", "0"), ("sha1", "100")]:
            self.assertEqual(
                self.hashjit("sum", "-a", spec, "--threads", threads, *names), self.sums(spec, names)
            )

    def test_few_descriptors_are_enough(self) -> None:
        names = self.make([3 * PIECE] * 40)
        sums = self.sums("sha256", names)
        self.write("list", sums.encode())
        for limit in [5, 6, 7, 12]:
            limited = [
                "bash",
                "-c",
                f'ulimit -n {limit}; exec "$@"',
                "bash",
                HASHJIT,
                "sum",
                "--threads",
                "8",
            ]
            self.assertEqual(self.execute(limited + names).stdout.decode(), sums)
            self.assertEqual(self.execute([*limited, "-c", "list"]).stdout.count(b": OK\n"), len(names))

    def test_a_list_longer_than_one_window(self) -> None:
        names = self.make([1, 2, 3]) * 4000
        self.write("list", b"x" * 1_000_000 + b"\n" + self.sums("sha256", names).encode())
        result = self.execute([HASHJIT, "sum", "-c", "list"])
        self.assertEqual(result.stdout.decode(), "".join(f"{name}: OK\n" for name in names))
        self.assertIn(b"1 line is improperly formatted", result.stderr)

    def test_a_piped_list_is_answered_line_by_line(self) -> None:
        command = [HASHJIT, "sum", "-c"]
        with subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, cwd=self.folder
        ) as process:
            assert process.stdin and process.stdout
            for name in self.make([10, 20]):
                process.stdin.write(self.sums("sha256", [name]).encode())
                process.stdin.flush()
                self.assertEqual(process.stdout.readline().decode(), f"{name}: OK\n")

    def test_a_file_that_shrinks_ends_early(self) -> None:
        if not os.path.exists("/proc/self/io"):
            self.skip("the kernel doesn't count the bytes that a process has read")
        path = self.folder / "sparse"
        for others in [[], self.make([5, 6])]:
            path.touch()
            os.truncate(path, 2**40)
            command = [HASHJIT, "sum", "sparse", *others]
            with subprocess.Popen(command, stdout=subprocess.PIPE, cwd=self.folder) as process:
                counters = Path(f"/proc/{process.pid}/io")
                while process.poll() is None and int(counters.read_text().split()[1]) < 10_000_000:
                    time.sleep(0.01)
                os.truncate(path, 0)
                output = process.communicate()[0].decode()
            self.assertEqual(process.returncode, 0)
            self.assertRegex(output, "^[0-9a-f]{64}  sparse\n" + self.sums("sha256", others) + "$")
