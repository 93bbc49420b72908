"""Small MD5 proofs, and provers and verifiers that run beside a test."""

import contextlib
import hashlib
import json
import subprocess
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from support import HASHJIT, CommandTest

START = "11" * 16
HEADER = f"hashjit-proof 1\nspec md5\nstart {START}\n".encode()
PROVE = ["vdf", "prove", "-a", "md5"]
VERIFY = ["vdf", "verify", "-a", "md5", "--threads", "1"]
PATIENCE = 120  # seconds, after which a test has hung


def value(iterations: int) -> str:
    digest = bytes.fromhex(START)
    for _ in range(iterations):
        digest = hashlib.md5(digest).digest()
    return digest.hex()


def line(done: int, total: int) -> bytes:
    return f"{total - done} {value(total)}\n".encode()


LINES = [line(0, 10), line(10, 20)]
PARTIAL = HEADER + b"".join(LINES)
PROOF = PARTIAL + b"end\n"
WRONG = f"10 {START}\n".encode()


class ProofTest(CommandTest):
    def content(self) -> bytes:
        path = self.folder / "p"
        return path.read_bytes() if path.exists() else b""

    def resumed(self, text: bytes, *options: str) -> bytes:
        self.assertEqual(self.hashjit(*PROVE, "--resume", self.write("p", text), *options), "")
        return self.content()

    def take_away(self, replacement: bytes | None) -> None:
        """Renames another file over `p`, or deletes it."""
        if replacement is None:
            (self.folder / "p").unlink()
        else:
            (self.folder / self.write("q", replacement)).rename(self.folder / "p")

    def report(self, *options: str, status: int = 0) -> Any:
        return json.loads(self.hashjit(*VERIFY, "--json", "p", *options, status=status))

    def launch(self, *arguments: str, stdout: Any = subprocess.PIPE) -> subprocess.Popen[bytes]:
        pipe = subprocess.PIPE
        # A shell's background job inherits an ignored SIGINT.
        command = ["env", "--default-signal", HASHJIT, *arguments]
        process = self.enterContext(
            subprocess.Popen(command, cwd=self.folder, stdin=pipe, stdout=stdout, stderr=pipe)
        )
        self.addCleanup(process.kill)
        return process

    def wait_until(self, condition: Callable[[], bool]) -> None:
        deadline = time.monotonic() + PATIENCE
        while not condition():
            self.assertLess(time.monotonic(), deadline)
            time.sleep(0.005)

    def outcome(self, process: subprocess.Popen[bytes], status: int) -> tuple[str, str]:
        output, message = process.communicate(timeout=PATIENCE)
        self.assertEqual(process.returncode, status, message)
        return (output or b"").decode(), message.decode()

    def wait_until_reading(self, process: subprocess.Popen[bytes], offset: int) -> None:
        """Until the process has read so far in `p`, and sleeps."""
        proc = Path("/proc", str(process.pid))

        def has_come() -> bool:
            with contextlib.suppress(FileNotFoundError):
                for link in (proc / "fd").iterdir():
                    if link.samefile(self.folder / "p"):
                        there = (proc / "fdinfo" / link.name).read_text().startswith(f"pos:\t{offset}\n")
                        return there and "\nState:\tS" in (proc / "status").read_text()
            return False

        self.wait_until(lambda: process.poll() is not None or has_come())
