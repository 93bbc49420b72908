"""`hashjit sum` with SHA-3, BLAKE2 and BLAKE3, beside b2sum, cksum, openssl and hashlib."""

import hashlib
import os
import random
import shutil
import subprocess

from support import HASHJIT, CommandTest

BLAKE3_OF_ABC = "6437b3ac38465133ffb63b75273a8db548c558465d79db03fd359c6cd5bd9d85"


def blake2b(bits: int) -> str:
    return hashlib.blake2b(b"a", digest_size=bits // 8).hexdigest()


class TwoFiles(CommandTest):
    def setUp(self) -> None:
        super().setUp()
        self.write("a", b"a")
        self.write("b", b"b")

    def fails(self, cause: bytes, *arguments: str, stdin: str = "") -> None:
        result = self.execute([HASHJIT, "sum", *arguments], stdin.encode())
        self.assertEqual((result.returncode, result.stdout), (1, b""), arguments)
        self.assertIn(cause, result.stderr)

    def passes(self, sums: str, *options: str) -> None:
        verdicts = self.hashjit("sum", "-c", "--strict", *options, stdin=sums.encode())
        self.assertEqual(verdicts.count(": OK\n"), sums.count("\n"))


class BesideB2sum(TwoFiles):
    def setUp(self) -> None:
        super().setUp()
        if (
            not shutil.which("b2sum")
            or b"coreutils) 9.1\n" not in self.execute(["b2sum", "--version"]).stdout
        ):
            self.skip("coreutils 9.1 is not installed")
        os.symlink(HASHJIT, self.folder / "b2sum")

    def same(self, *arguments: str, stdin: str = "") -> str:
        theirs, ours = (self.execute([name, *arguments], stdin.encode()) for name in ["b2sum", "./b2sum"])
        self.assertEqual(
            (ours.stdout, ours.returncode, bool(ours.stderr)),
            (theirs.stdout, theirs.returncode, bool(theirs.stderr)),
            (arguments, stdin, ours.stderr, theirs.stderr),
        )
        return ours.stdout.decode()

    def test_one_list_of_every_style_and_length(self) -> None:
        sums = "".join(
            self.same(style, *length.split(), "a", "b")
            for style in ["-t", "--tag"]
            for length in ["", "-l 0", "-l8", "--length=256", "--le 504", "-l 512"]
        )
        self.assertEqual(self.same("-c", stdin=sums).count(": OK\n"), 24)
        self.same("-c", "-l", "128", stdin=sums)

    def test_every_abbreviation_of_every_option(self) -> None:
        sums = self.write("sums", f"{blake2b(256)}  a\njunk\n{blake2b(256)}  gone\n".encode())
        for options, rest in [
            (["length"], ["256", "a"]),
            (["binary", "tag", "text", "zero", "check"], [sums]),
            (["ignore-missing", "quiet", "status", "strict", "warn"], ["-c", sums]),
        ]:
            for start in {option[:size] for option in options for size in range(1, len(option) + 1)}:
                self.same(f"--{start}", *rest)

    def test_bad_lengths(self) -> None:
        for length in ["7", "520", "x", "-8", "", "9" * 30]:
            self.assertEqual(self.same("-l", length, "a"), "")

    def test_lines_whose_length_is_in_doubt(self) -> None:
        short, full = blake2b(256), blake2b(512)
        for line in [
            *(f"{digest}  a" for digest in [short[1:], full[:64], full + "00", "0", ""]),
            *(f"BLAKE2b{size} (a) = {short}" for size in ["", "-", "-512", "-255", "-0", "-256"]),
            *(f"BLAKE2b{size}(a)= {full}" for size in ["", "-512", "-256", "-520"]),
            f"BLAKE2s (a) = {short}",
        ]:
            self.same("-c", "-w", stdin=f"{line}\n{short}  a\n")

    def test_cksum_lines(self) -> None:
        for name, *options in [["blake2b"], ["blake2b", "-l", "160"], ["sm3"]]:
            sums = self.execute(["cksum", "-a", name, *options, "a", "b"]).stdout.decode()
            self.assertEqual(self.hashjit("sum", "--tag", "-a", name, *options, "a", "b"), sums)
            self.passes(sums, "-a", name)


class Lengths(TwoFiles):
    def test_openssl_lines(self) -> None:
        if not shutil.which("openssl"):
            self.skip("openssl is not installed")
        names = ["sha3-224", "sha3-256", "sha3-384", "sha3-512", "blake2b512", "blake2s256"]
        for name, *options in map(str.split, [*names, "shake128 -xoflen 16", "shake256 -xoflen 200"]):
            sums = self.execute(["openssl", "dgst", f"-{name}", *options, "a"], stdin=b"").stdout.decode()
            self.assertIn("(a)= ", sums)
            self.passes(sums, "-a", name, "-l", str(8 * int(options[1])) if options else "0")

    def test_the_line_of_a_newer_openssl_for_keccak(self) -> None:
        self.write("empty", b"")
        digest = "c5d2460186f7233c927e7db2dcc703c0e500b653ca82273b7bfad8045d85a470"
        self.passes(f"KECCAK-256(empty)= {digest}\n", "-a", "keccak256")

    def test_long_output(self) -> None:
        for size in [1, 64, 65, 1000]:
            sums = "".join(
                f"SHAKE128-{8 * size} ({name}) = {hashlib.shake_128(name.encode()).hexdigest(size)}\n"
                for name in "ab"
            )
            self.assertEqual(self.hashjit("sum", "-a", "shake128", f"-l{8 * size}", "--tag", "a", "b"), sums)
            self.passes(sums, "-a", "shake128")
        self.fails(b"2000 hex digits", "-a", "shake128", "-l", "256", "-c", stdin=sums)

    def test_a_digest_that_was_cut_short_is_not_checked(self) -> None:
        for spec in ["shake128", "shake256", "turboshake128", "turboshake256", "ascon-xof128", "blake3"]:
            tag, _, _, digest = self.hashjit("sum", "-a", spec, "--tag", "a").split()
            for part in [digest[:2], digest[:-2]]:
                for line in [f"{part}  a", f"{tag} (a) = {part}", f"{tag}-{4 * len(digest)} (a) = {part}"]:
                    self.fails(b"no properly formatted", "-a", spec, "-c", stdin=line)
                self.passes(f"{part}  a\n{tag} (a) = {part}\n", "-a", spec, "-l", str(4 * len(part)))

    def test_a_very_short_blake2_digest_needs_its_length_stated(self) -> None:
        self.fails(b"2 hex digits", "-a", "blake2b", "-c", stdin=f"{blake2b(8)}  a\n")
        self.passes(f"{blake2b(8)}  a\n", "-a", "blake2b", "-l", "8")
        self.passes(f"{blake2b(128)}  a\nBLAKE2b-8 (a) = {blake2b(8)}\n", "-a", "blake2b")

    def test_a_tag_may_state_the_usual_length(self) -> None:
        self.write("abc", b"abc")
        self.passes(f"BLAKE3-256 (abc) = {BLAKE3_OF_ABC}\n", "-a", "blake3")
        self.passes(f"SHAKE128-256 (a) = {hashlib.shake_128(b'a').hexdigest(32)}\n", "-a", "shake128")

    def test_any_length_that_is_written_is_read(self) -> None:
        for spec in ["shake256", "blake3", "sha3-256", "shake128,rounds=12"]:
            for length in ["160", "1048576", *(["80000000"] if spec == "blake3" else [])]:
                self.passes(self.hashjit("sum", "-a", spec, "-l", length, "a"), "-a", spec, "-l", length)
                self.passes(self.hashjit("sum", "-a", spec, "-l", length, "--tag", "a"), "-a", spec)

    def test_other_hashes_take_a_length_as_their_digest_bits(self) -> None:
        digest = hashlib.sha256(b"a").hexdigest()[:32]
        toml = self.write("mine.toml", b'base = "sha256"')
        for spec in ["sha256", toml, f"{toml},rounds=64", 'base = "sha256"']:
            sums = self.hashjit("sum", "-a", spec, "-l", "128", "--tag", "a")
            self.assertEqual(sums, f"sha256,digest_bits=128 (a) = {digest}\n")
            self.passes(sums, "-a", spec, "-l", "128")
        self.fails(b"more than 512 bits need a sponge", "-l", "520", "a")
        self.fails(b"--length 264 doesn't suit this hash: digest_bits: '264'", "-l", "264", "a")
        self.fails(b"not a multiple of 8", "-l", "12", "a")

    def test_a_list_cannot_shorten_a_hash_of_one_size(self) -> None:
        for spec in ["sha256", "sha3-256", "blake3", "ascon-hash256", "blake2b,digest_bits=256"]:
            short = self.hashjit("sum", "-a", spec.split(",")[0], "-l", "64", "a")
            self.fails(b"16 hex digits", "-a", spec, "-c", stdin=short)

    def test_a_tag_with_a_length_gets_the_hint_that_helps(self) -> None:
        sums = self.hashjit("sum", "-a", "blake2b", "-l", "256", "--tag", "a")
        self.fails(b"tagged 'BLAKE2b-256'; name the list's spec with -a", "-c", stdin=sums)
        self.passes(sums, "-a", "BLAKE2b-256")
        self.fails(b"blanks after its digest", "-a", "blake2b", "-c", stdin=sums.replace("\n", " \n"))
        line = f"SHAKE-128(a)= {hashlib.shake_128(b'a').hexdigest(16)}\n"
        self.fails(b"or its length with -l", "-a", "shake128", "-c", stdin=line)

    def test_b3sum_lines(self) -> None:
        self.write("abc", b"abc")
        self.assertEqual(self.hashjit("sum", "-a", "blake3", "abc"), f"{BLAKE3_OF_ABC}  abc\n")
        self.passes(f"{BLAKE3_OF_ABC}  abc\nBLAKE3 (abc) = {BLAKE3_OF_ABC}\n", "-a", "blake3")
        self.assertRegex(self.hashjit("sum", "-a", "blake3", "-l1024", "abc"), rf"^{BLAKE3_OF_ABC}\w{{192}} ")

    def test_the_lazy_default_gives_the_same_sums(self) -> None:
        usual = {name: value for name, value in os.environ.items() if name != "HASHJIT_STRICT"}
        for size in [100, 12 << 20]:
            content = random.Random(size).randbytes(size)
            self.write("file", content)
            for spec in ["sha256", "blake2s", "blake3"]:
                expected = self.hashjit("sum", "-a", spec, "--backend", "portable", "file")[:64].encode()
                for name, piped in [("file", b""), ("-", content)]:
                    found = self.execute([HASHJIT, "sum", "-a", spec, name], piped, env=usual)
                    self.assertEqual((found.returncode, found.stdout[:64]), (0, expected))

    def test_a_tree_that_gets_threads_by_default_is_the_same(self) -> None:
        self.write("large", b"start")
        os.truncate(self.folder / "large", (128 << 20) + 1)
        expected = self.hashjit("sum", "-a", "blake3", "--threads", "1", "large")
        self.assertEqual(self.hashjit("sum", "-a", "blake3", "large"), expected)

    def test_a_large_tree_is_the_same_on_any_threads(self) -> None:
        content = random.Random(1).randbytes(25 << 20)
        for size in [16 << 20, 24 << 20, len(content) - 1]:
            self.write("large", content[:size])
            # Among other files, it is hashed by one thread.
            expected = self.hashjit("sum", "-a", "blake3", "large", "a")[:64]
            for threads in ["0", "1", "3"]:
                self.assertEqual(
                    self.hashjit("sum", "-a", "blake3", "--threads", threads, "large")[:64], expected
                )
        self.assertEqual(self.hashjit("sum", "-a", "blake3", stdin=content[:-1])[:64], expected)
        # Standard input may be a file that has been read in part. It is left at its end.
        self.write("large", b"skipped" + content[:-1])
        with (self.folder / "large").open("rb", buffering=0) as file:
            file.seek(7)
            line = subprocess.check_output([HASHJIT, "sum", "-a", "blake3", "--threads", "2"], stdin=file)
            self.assertEqual((line.decode()[:64], file.read()), (expected, b""))
