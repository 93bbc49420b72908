"""The command through a link named b3sum, beside the real one from 1.2 on."""

import os
import random
import shutil
import subprocess

from support import HASHJIT, CommandTest, Result

KEY = b"whats the Elvish word for friend"
OF_ABC = "6437b3ac38465133ffb63b75273a8db548c558465d79db03fd359c6cd5bd9d85"


def complains(result: Result) -> bool:
    return any(b"WARNING" not in line for line in result.stderr.splitlines())


class ThroughLink(CommandTest):
    def setUp(self) -> None:
        super().setUp()
        os.symlink(HASHJIT, self.folder / "b3sum")
        self.write("a", b"abc")
        self.write("b", random.Random(0).randbytes(70_000))

    def b3sum(self, *arguments: str, stdin: bytes = b"") -> bytes:
        result = self.execute(["./b3sum", *arguments], stdin)
        self.assertEqual((result.returncode, result.stderr), (0, b""))
        return result.stdout

    def fails(self, cause: bytes, *arguments: str, stdin: bytes = b"") -> None:
        result = self.execute(["./b3sum", *arguments], stdin)
        self.assertEqual((result.returncode, result.stdout), (1, b""), arguments)
        self.assertIn(cause, result.stderr)


class BesideB3sum(ThroughLink):
    def setUp(self) -> None:
        super().setUp()
        if not shutil.which("b3sum"):
            self.skip("b3sum is not installed")

    def same(self, *arguments: str, stdin: bytes = b"") -> bytes:
        theirs, ours = (self.execute([name, *arguments], stdin) for name in ["b3sum", "./b3sum"])
        # Later versions give 2 for a misused option, and end a failed check with a warning.
        status = 1 if theirs.returncode == 2 else theirs.returncode
        self.assertEqual(
            (ours.stdout, ours.returncode, complains(ours)),
            (theirs.stdout, status, complains(theirs)),
            (arguments, stdin, ours.stderr, theirs.stderr),
        )
        return ours.stdout

    def test_options_and_their_misuse(self) -> None:
        lines = """
            ; - a; a gone . b; -- -l; -l0 a; -l=3 a; a --length 65 b; --length=+1025 a gone b; -l 200000 a
            ; --no-names a b; --raw a; --raw -l 70000 b; --no-mmap a b; --num-threads 1 a b; --num-threads=9 b
            ; --keyed a b; --keyed -l 2000 b; --keyed a - b; --derive-key x a -; --derive-key= a
            ; --derive-key --no-names a; --derive-key=-x a; --derive-key - a
            ; --raw a b; --keyed; --keyed --derive-key x a; --quiet a; -x; --len 3 a; -l; -l 1e3 a; -l1 -l2 a
            ; --num-threads x a; -c --keyed a; -c --derive-key x a; -cl32 a; -c --raw a; -c --no-names a
            """
        for line in lines.split(";"):
            self.same(*line.split(), stdin=KEY)
        for key in [b"", KEY[1:], KEY + b"\n", KEY * 2]:
            self.same("--keyed", "a", stdin=key)

    def test_names(self) -> None:
        plain = ["new\nline", "back\\slash", " two  spaces ", "*star", "naïve", "BLAKE3 (a) = b"]
        broken = [
            b"\xff",
            b"a\xe2\x82z",
            b"\x80\x80",
            b"\xed\xa0\x80",
            b"\xf0\x80\x80",
            b"\xf0\x9f\x98",
            b"\xc3",
        ]
        for names, passed in [(plain, len(plain)), ([os.fsdecode(name) for name in broken], 0)]:
            sums = self.same(*(self.write(name, b"x") for name in names))
            self.assertEqual(self.same("-c", stdin=sums).count(b": OK\n"), passed)

    def test_lists(self) -> None:
        good = f"{OF_ABC}  a\n"
        for line in [
            *(
                f"{OF_ABC}{rest}\n"
                for rest in ["  b", "  gone", "  .", " a", " *a", "  ", "  a\0", "  \ufffd"]
            ),
            *(f"{start}{good}" for start in ["\n", "# note\n", " ", "\ufeff", "\\", "00"]),
            *[good.upper(), good[2:], f"\\{OF_ABC}  a\\x\n", f"{OF_ABC}  \udcff\n"],
        ]:
            self.same("-c", stdin=os.fsencode(good + line + good))
        sums = self.write("sums", f"{good}{OF_ABC}  b".encode())
        for arguments in [["--quiet", sums], [sums, sums], [sums, "gone", sums], [self.write("empty", b"")]]:
            self.same("-c", *arguments)
        self.same("-c", self.write("piped", f"{OF_ABC}  -\n".encode()), stdin=b"abc")

    def test_a_large_file_with_a_key(self) -> None:
        os.truncate(self.folder / "b", (128 << 20) + 1)
        self.same("--keyed", "b", stdin=KEY)


class Alone(ThroughLink):
    """What b3sum 1.2 lacks, and where the two differ."""

    def test_published_vectors(self) -> None:
        self.write("empty", b"")
        context = "BLAKE3 2019-12-27 16:29:52 test vectors context"
        self.assertEqual(self.b3sum("--keyed", "-l8", "empty", stdin=KEY), b"92b2b75604ed3c76  empty\n")
        self.assertEqual(self.b3sum("--derive-key", context, "-l8"), b"2cc39783c223154f  -\n")

    def test_tags_and_carriage_returns(self) -> None:
        sums = self.b3sum("--tag", "a", self.write("c\r) =  d", b"abc"))
        self.assertEqual(sums.decode(), f"BLAKE3 (a) = {OF_ABC}\n\\BLAKE3 (c\\r) =  d) = {OF_ABC}\n")
        self.assertEqual(self.b3sum("-c", stdin=sums.replace(b"\n", b"\r\n")), b"a: OK\n\\c\\r) =  d: OK\n")
        self.assertRegex(
            self.b3sum("--tag", "-l2000", "a").decode(), rf"^BLAKE3 \(a\) = {OF_ABC}\w{{3936}}\n$"
        )

    def test_seek(self) -> None:
        whole = self.b3sum("--raw", "-l", "200000", "a")
        for seek, length in [(1, 32), (64, 1), (70_001, 32), (131_072, 2000)]:
            self.assertEqual(self.b3sum("--raw", f"--seek={seek}", f"-l{length}", "a"), whole[seek:][:length])
        self.assertEqual(self.b3sum("-c", "--seek=9", stdin=self.b3sum("--seek=9", "a")), b"a: OK\n")

    def test_endless_output_starts_at_once_and_stops_with_its_reader(self) -> None:
        command = ["./b3sum", "-l", str(2**64 - 1), "a"]
        with subprocess.Popen(command, stdout=subprocess.PIPE, cwd=self.folder) as process:
            assert process.stdout is not None
            self.assertEqual(process.stdout.read(64).decode(), OF_ABC)
        with open("/dev/full", "wb") as full:
            self.assertIn(b"write error", self.execute(command, stdout=full).stderr)

    def test_limits_and_causes(self) -> None:
        self.fails(b"isn't UTF-8", "--derive-key", os.fsdecode(b"\xff"), "a")
        self.fails(b"--seek is at most 2^35", "--seek", str(2**35 + 1), "a")
        self.fails(b"to 1024", "--derive-key", "x" * 1025, "a")
        self.fails(b"ends in a newline", "--keyed", "a", stdin=KEY + b"\n")
        self.fails(b"line 1 is longer than 16 MiB", "-c", "/dev/zero")
        self.fails(b"line 1: standard input is in use", "-c", stdin=f"{OF_ABC}  -\n".encode())
        self.fails(b"WARNING: 2 computed checksums did NOT match", "-c", stdin=b"\n\n")

    def test_help_and_version(self) -> None:
        self.assertIn(b"--derive-key CONTEXT", self.b3sum("--help"))
        self.assertTrue(self.b3sum("-V").startswith(b"b3sum "))
