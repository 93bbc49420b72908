"""Runs the command in a scratch folder."""

import atexit
import contextlib
import os
import pty
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path
from typing import Any
from unittest import mock

HASHJIT = os.environ["HASHJIT"]
ROOT = Path(__file__).resolve().parents[2]
TERMINAL = {**os.environ, "TERM": "xterm"}
NOBODY = 65534
Result = subprocess.CompletedProcess[bytes]


def keep_wine_up() -> None:
    """Wine's services start with the first program, keep its streams open, and end with the last program."""
    pipe = subprocess.PIPE
    command = [HASHJIT, "sum", "--files0-from", "-"]
    keeper = subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, bufsize=0)
    assert keeper.stdin and keeper.stdout
    keeper.stdin.write(b"NUL\0")
    assert keeper.stdout.readline().endswith(b"  NUL\n")
    atexit.register(keeper.__exit__, None, None, None)


if "HASHJIT_EXE" in os.environ:
    keep_wine_up()


class CommandTest(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.enterContext(mock.patch.dict(os.environ, XDG_CACHE_HOME=str(self.folder / "cache")))

    def write(self, name: str, content: bytes) -> str:
        (self.folder / name).write_bytes(content)
        return name

    def skip(self, why: str) -> None:
        print(f"\nSKIPPED: {self.id()}: {why}")
        self.skipTest(why)

    def execute(self, command: list[str], stdin: bytes = b"", **options: Any) -> Result:
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **options}
        return subprocess.run(command, input=stdin, cwd=self.folder, check=False, **options)

    def unprivileged(self, *arguments: str, **options: Any) -> Result:
        """A run that limits and modes apply to. Under root, the user nobody runs a copy of the command."""
        if os.geteuid() != 0:
            return self.execute([HASHJIT, *arguments], **options)
        os.chown(self.folder, NOBODY, NOBODY)
        copy = shutil.copy(HASHJIT, self.folder)
        return self.execute([copy, *arguments], user=NOBODY, group=NOBODY, extra_groups=[], **options)

    def hashjit(self, *arguments: str, stdin: bytes = b"", status: int = 0) -> str:
        """Standard output, from a run that must have nothing to complain of."""
        result = self.execute([HASHJIT, *arguments], stdin)
        self.assertEqual((result.returncode, result.stderr), (status, b""))
        return result.stdout.decode()

    def refuses(self, cause: str, *arguments: str, stdin: bytes = b"") -> None:
        result = self.execute([HASHJIT, *arguments], stdin)
        self.assertEqual((result.returncode, result.stdout), (2, b""), arguments)
        self.assertIn(cause, result.stderr.decode())

    def on_terminal(self, *arguments: str, until: bytes, then_type: bytes = b"") -> bytes:
        """What a terminal shows up to `until`, where the command is stopped or gets the keys that end it."""
        ours, theirs = pty.openpty()
        shown = b""
        # Keys reach only a command whose controlling terminal this is.
        command = [*(["setsid", "--ctty"] if then_type else []), HASHJIT, *arguments]
        streams: Any = {"stdin": theirs if then_type else None, "stdout": theirs, "stderr": theirs}
        with subprocess.Popen(command, cwd=self.folder, env=TERMINAL, **streams) as process:
            os.close(theirs)
            with contextlib.suppress(OSError):  # the command has ended
                while until not in shown:
                    shown += os.read(ours, 4096)
                os.write(ours, then_type)
                while then_type:
                    shown += os.read(ours, 4096)
            process.kill()
        os.close(ours)
        return shown
