"""`hashjit sum` with keys and other arguments, beside hashlib, hmac, openssl and the standards' vectors."""

import hashlib
import hmac
import json
import os
import random
import re
import shutil
import subprocess
from collections.abc import Callable
from pathlib import Path

from support import HASHJIT, CommandTest

KEY = b"a key of exactly 32 bytes, shh.."
KEYED = ["--key-file", "key"]
HMAC = ["--hmac-key-file", "key"]


class WithKey(CommandTest):
    def setUp(self) -> None:
        super().setUp()
        self.write("key", KEY)
        self.write("a", b"a")

    def digest(self, *arguments: str, stdin: bytes = b"") -> str:
        return self.hashjit("sum", *arguments, stdin=stdin).split()[0]

    def fails(self, status: int, cause: str, *arguments: str, stdin: bytes = b"") -> None:
        result = self.execute([HASHJIT, "sum", *arguments], stdin)
        self.assertEqual((result.returncode, result.stdout), (status, b""), arguments)
        self.assertIn(cause, result.stderr.decode())
        self.assertNotIn(KEY[:16], result.stderr)
        self.assertNotIn(KEY[:8].hex(), result.stderr.decode())


class Digests(WithKey):
    def test_a_folder_in_lanes_and_on_threads(self) -> None:
        (self.folder / "tree").mkdir()
        sizes = [0, 1, 63, 64, 65, 128, 1025, 70_000, 1_100_000, *range(200, 220)]
        files = {f"tree/{i:02}": random.Random(size).randbytes(size) for i, size in enumerate(sizes)}
        for name, content in files.items():
            self.write(name, content)
        cases: dict[str, Callable[[bytes], str]] = {
            "--hmac-key-file key": lambda m: hmac.new(KEY, m, "sha256").hexdigest(),
            "-a sha3-256 --hmac-key-file key": lambda m: hmac.new(KEY, m, "sha3_256").hexdigest(),
            "-a md5 -a blake2b --key-file key": lambda m: hashlib.blake2b(m, key=KEY).hexdigest(),
            "-a blake2s -l 160 --key-file key --bind salt=a=b --bind person=me": lambda m: hashlib.blake2s(
                m, key=KEY, digest_size=20, salt=b"a=b", person=b"me"
            ).hexdigest(),
        }
        for options, expected in cases.items():
            sums = "".join(f"{expected(content)}  {name}\n" for name, content in files.items())
            self.assertEqual(self.hashjit("sum", *options.split(), "--threads", "3", "-r", "tree"), sums)
            verdicts = self.hashjit("sum", *options.split(), "-c", stdin=sums.encode())
            self.assertEqual(verdicts.count(": OK\n"), len(files))

    def test_published_vectors(self) -> None:
        self.write("siphash", bytes(range(16)))
        self.write("nist", bytes(range(0x40, 0x60)))
        self.write("blake3", b"whats the Elvish word for friend")
        self.write("rfc4231", b"\xaa" * 131)
        four = bytes(range(4))
        for options, message, start in [
            (["-a", "siphash", "--key-file", "siphash"], bytes(range(15)), "e545be4961ca29a1"),
            (["-a", "kmac128", "--key-file", "nist"], four, "e5780b0d3ea6f7d3a429c5706aa43a00"),
            (
                ["-a", "kmac128", "--key-file", "nist", "--bind", "custom=My Tagged Application"],
                four,
                "3b1fba963cd8b0b59e8c1a6d71888b71",
            ),
            (["-a", "cshake128", "--bind", "custom=Email Signature", "-l1024"], four, "c1c36925b6409a04f1b5"),
            (["-a", "blake3", "--key-file", "blake3", "-l1024"], b"", "92b2b75604ed3c761f9d6f62392c8a92"),
            (
                ["--hmac-key-file", "rfc4231"],
                b"Test Using Larger Than Block-Size Key - Hash Key First",
                "60e431591ee0b67f0d8a26aacbf5b77f",
            ),
        ]:
            self.assertEqual(self.digest(*options, stdin=message)[: len(start)], start, options)

    def test_a_length_makes_kmac_and_an_hmac_another_function(self) -> None:
        for spec, key in [("kmac256", KEYED), ("shake128", HMAC)]:
            short = self.digest("-a", spec, *key, "-l", "128", "a")
            self.assertEqual(short, self.digest("-a", f"{spec},digest_bits=128", *key, "a"))
            self.assertNotEqual(short, self.digest("-a", spec, *key, "a")[:32])
            self.fails(1, "KMAC and HMAC give at most 512 bits", "-a", spec, *key, "-l", "520", "a")

    def test_beside_openssl(self) -> None:
        if not shutil.which("openssl"):
            self.skip("openssl is not installed")
        kmac = [
            "openssl",
            "mac",
            "-macopt",
            f"hexkey:{KEY.hex()}",
            "-macopt",
            "size:20",
            "-in",
            "a",
            "KMAC128",
        ]
        theirs = self.execute(kmac).stdout.decode().strip().lower()
        self.assertEqual(self.digest("-a", "kmac128", *KEYED, "-l", "160", "a"), theirs)
        for spec, name in {"sha256": "-sha256", "sha3-256": "-sha3-256", "blake2b": "-blake2b512"}.items():
            line = self.execute(["openssl", "dgst", name, "-hmac", KEY.decode(), "a"]).stdout
            self.assertEqual(self.hashjit("sum", "-a", spec, *HMAC, "-c", stdin=line), "a: OK\n")

    def test_a_large_tree_is_the_same_on_any_threads(self) -> None:
        self.write("large", b"start")
        os.truncate(self.folder / "large", (17 << 20) + 1)
        for key in [KEYED, HMAC]:
            found = {self.digest("-a", "blake3", *key, "--threads", count, "large") for count in "13"}
            self.assertEqual(len(found), 1)


class Lists(WithKey):
    def test_every_spec_gets_the_key(self) -> None:
        sums = self.hashjit("sum", *HMAC, "--also", "md5", "a")
        sha256, md5 = (hmac.new(KEY, b"a", name).hexdigest() for name in ["sha256", "md5"])
        self.assertEqual(sums, f"HMAC-SHA256 (a) = {sha256}\nHMAC-MD5 (a) = {md5}\n")
        self.assertEqual(
            self.hashjit("sum", *HMAC, "--also", "md5", "-c", stdin=sums.encode()), "a: OK\n" * 2
        )
        self.fails(2, "for an HMAC, use --hmac-key-file", "-a", "blake3", "--also", "md5", *KEYED, "a")
        self.fails(2, "sha3-256: this hash has no use", "-a", "blake3", "--also", "sha3-256", *KEYED, "a")

    def test_a_tag_says_what_was_bound(self) -> None:
        for tag, (plain, bound) in {
            "BLAKE3+key": ("-a blake3", "--key-file key"),
            "BLAKE3-512+context": ("-a blake3 -l 512", "--bind context=x"),
            "BLAKE2b-256+key+person+salt": (
                "-a blake2b -l 256",
                "--bind salt=s --key-file key --bind person=p",
            ),
            "HMAC-SHA256": ("", "--hmac-key-file key"),
        }.items():
            options = [*plain.split(), *bound.split()]
            line = self.hashjit("sum", *options, "--tag", "a").encode()
            self.assertEqual(line.decode().split()[0], tag)
            self.assertEqual(self.hashjit("sum", *options, "-c", stdin=line), "a: OK\n")
            self.fails(1, f"tagged '{tag}', not", *plain.split(), "-c", stdin=line)
            unkeyed = self.hashjit("sum", *plain.split(), "--tag", "a").encode()
            self.fails(1, f"not '{tag}'", *options, "-c", stdin=unkeyed)

    def test_no_line_is_checked_without_the_key(self) -> None:
        os.symlink(HASHJIT, self.folder / "b2sum")
        good = self.hashjit("sum", "-a", "blake2b", *KEYED, "a")
        for style in ["-t", "--tag", "-l256"]:
            unkeyed = self.hashjit("sum", "-a", "blake2b", style, "a")
            for command in [[HASHJIT, "sum", "-a", "blake2b"], ["./b2sum"]]:
                result = self.execute([*command, *KEYED, "-c"], (good + unkeyed).encode())
                self.assertEqual((result.returncode, result.stdout.count(b"OK")), (1, 1))

    def test_a_line_cannot_choose_a_keyed_length(self) -> None:
        for spec in ["blake2b", "blake3"]:
            for style in ["-t", "--tag"]:
                line = self.hashjit("sum", "-a", spec, *KEYED, "-l", "128", style, "a").encode()
                self.fails(1, "with -l", "-a", spec, *KEYED, "-c", stdin=line)


class KeyFiles(WithKey):
    def test_a_likely_slip_is_named(self) -> None:
        for content, cause in [
            (KEY + b"\n", "ends in a newline"),
            (KEY + b"\r\n", "ends in a newline"),
            (KEY.hex().encode(), "looks like hex"),
            (KEY.hex().upper().encode() + b"\n", "looks like hex"),
            (KEY[:20], "has 20 bytes, and this hash takes 32\na key is read byte for byte, with nothing"),
        ]:
            self.fails(2, cause, "-a", "blake3", "--key-file", self.write("other", content), "a")

    def test_a_newline_that_fits_is_part_of_the_key(self) -> None:
        found = self.digest("--hmac-key-file", self.write("line", b"key\n"), "a")
        self.assertEqual(found, hmac.new(b"key\n", b"a", "sha256").hexdigest())

    def test_files_that_hold_no_key(self) -> None:
        for option in ["--key-file", "--hmac-key-file"]:
            for name, cause in {
                self.write("empty", b""): "empty is empty",
                "/dev/zero": "longer than 64 KiB",
                "gone": "takes a file's name, and there is no such file",
                ".": "Is a directory",
            }.items():
                self.fails(2, cause, "-a", "blake2b", option, name, "a")

    def test_standard_input_holds_the_key_or_the_rest(self) -> None:
        expected = hmac.new(KEY, b"a", "sha256").hexdigest()
        self.assertEqual(self.digest("--hmac-key-file", "-", "a", stdin=KEY), expected)
        for key in ["-", "/dev/stdin"]:
            for rest in ["", "a -", "/dev/stdin", "-c", "--files0-from -", "--key-file - a"]:
                self.fails(1, "both a key and other input", "--hmac-key-file", key, *rest.split(), stdin=KEY)
        piped = ["--hmac-key-file", "-"]
        for check in [[], ["-c"]]:
            names = ["--files0-from", self.write("names", b"-\0")]
            self.fails(1, "standard input holds the key", *piped, *check, *names, stdin=KEY)
        for name in ["-", "/dev/stdin"]:
            sums = self.write("sums", f"{hmac.new(KEY, b'', 'sha256').hexdigest()}  {name}\n".encode())
            self.fails(1, "standard input is in use", *piped, "-c", sums, stdin=KEY)

    def test_the_key_is_gone_before_the_first_file_is_read(self) -> None:
        command = [HASHJIT, "sum", *HMAC, "-a", "sha256", "--also", "sha512", "a", "-"]
        pipe = subprocess.PIPE
        with subprocess.Popen(command, stdin=pipe, stdout=pipe, cwd=self.folder) as process:
            assert process.stdout is not None
            process.stdout.readline()
            memory = b""
            try:
                maps = Path(f"/proc/{process.pid}/maps").read_text()
                with open(f"/proc/{process.pid}/mem", "rb", buffering=0) as file:
                    for first, last in re.findall(r"^(\w+)-(\w+) rw", maps, re.MULTILINE):
                        start, end = int(first, 16), int(last, 16)
                        if end - start < 32 << 20:  # A sanitizer's shadow is larger.
                            memory += os.pread(file.fileno(), end - start, start)
            except OSError:
                self.skip("a child's memory can't be read here")
            finally:
                process.communicate()
        self.assertTrue(b"--hmac-key-file" in memory)
        self.assertFalse(KEY[16:] in memory)


class Options(WithKey):
    def test_misuse(self) -> None:
        secret = KEY.decode()
        self.fails(1, "use --key-file FILE", "--bind", f"key={secret}")
        self.fails(1, "use --hmac-key-file FILE", "--bind", f"hmac_key={secret}")
        self.fails(1, "--bind needs NAME=TEXT", "--bind", secret)
        self.fails(1, "--key-file FILE is given twice", *KEYED, *KEYED)
        self.fails(1, "--bind salt=TEXT is given twice", "--bind", "salt=1", "--bind", "salt=2")
        self.fails(2, "no use for the argument 'slat'", "-a", "blake2b", "--bind", f"slat={secret}")
        self.fails(2, "'salt' has 32 bytes", "-a", "blake2b", "--bind", f"salt={secret}")

    def test_a_hash_that_needs_a_key_names_the_option(self) -> None:
        self.fails(2, "give it with --key-file FILE", "-a", "siphash", "a")
        self.fails(2, "give it with --key-file FILE", "-a", "kmac128", *HMAC, "--bind", "custom=x", "-c", "a")
        value = "00" * 8
        for command in [["chain", "-n", "1", value], ["stream"], ["compress", value], ["vdf", "verify", "a"]]:
            self.refuses("only `hashjit sum` takes, with --key-file FILE", *command, "-a", "siphash")

    def test_commands_that_need_no_key(self) -> None:
        for spec, standard_rounds in {"kmac128": None, "siphash,rounds=1": 2}.items():
            self.assertIn('argument("key"', self.hashjit("list", spec))
            self.assertIn(spec, self.hashjit("explain", "-a", spec, "--shape", "blocks"))
            report = json.loads(self.hashjit("bench", "-a", spec, "--for", "1ms", "--json"))
            self.assertEqual((report["spec"], report["standard_rounds"]), (spec, standard_rounds))
