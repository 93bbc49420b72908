"""Links such as sha256sum beside coreutils on the same input, and where `hashjit sum` goes further."""

import base64
import hashlib
import itertools
import os
import random
import shutil

from support import HASHJIT, ROOT, CommandTest

A = hashlib.sha256(b"a").hexdigest()
B = hashlib.sha256(b"b").hexdigest()
ODD_NAMES = [
    "back\\slash",
    "new\nline",
    "car\rriage",
    "ends\r",
    " lead",
    "*star",
    "a) = (b",
    "-dash",
    "é",
    "\udcff",
]

LINES = [
    *(
        f"{A}{rest}"
        for rest in ["  a", " *a", " a", "\ta", "\t*a", "  b", "  gone", "  dir", "  a/b", "  -", " -"]
    ),
    *(
        f"{A}{rest}"
        for rest in ["", " ", "  ", " *", "   a", "  a ", "  a\r", "  a\r\r", "  a\0b", "0  a", "   lead"]
    ),
    *(f"{start}{A}  a" for start in [" ", "\t", "\\", " \\", "\\ ", "\\\\", "#", " #", "0x"]),
    *(
        f"\\{A}  {name}"
        for name in ["new\\nline", "back\\\\slash", "car\\rriage", "a\\", "a\\t", "a\0b", "x\\ny"]
    ),
    *(
        f"SHA256{middle}{A}"
        for middle in [" (a) = ", "(a)= ", "  (a) = ", " (a)\t=\t", " (a) ", " (a = ", " () = "]
    ),
    *(f"SHA256 (a) = {digest}" for digest in [B, A.upper(), A[2:], A + "00", A + " ", A + "\0x", ""]),
    *(f"{tag} (a) = {A}" for tag in ["sha256", "SHA1", "SHA2560", "\\SHA256", " SHA256", "SHA512/256"]),
    f"SHA256 (a) = (b) = {A}",
    f"\\SHA256 (new\\nline) = {A}",
    f"{A.upper()}  a",
    f"{A[:-1]}g  a",
    f"{A}  back\\slash",
    f"{A}  {'x' * 5000}",
    *["", " ", "\r", "junk", "SHA256", "SHA256 (", "\\"],
]


class BesideCoreutils(CommandTest):
    def setUp(self) -> None:
        super().setUp()
        if (
            not shutil.which("sha256sum")
            or b"coreutils) 9.1\n" not in self.execute(["sha256sum", "--version"]).stdout
        ):
            self.skip("coreutils 9.1 is not installed")
        for name in ["a", *ODD_NAMES]:
            self.write(name, b"a")
        self.write("b", b"b")
        (self.folder / "dir").mkdir()

    def same(self, *arguments: str, stdin: bytes = b"", spec: str = "sha256", shell: str = '"$@"') -> bytes:
        """Both programs must give the same output and status, and complain or keep quiet alike."""
        link = self.folder / f"{spec}sum"
        if not link.exists():
            link.symlink_to(HASHJIT)
        theirs, ours = (
            self.execute(["bash", "-c", shell, "bash", program, *arguments], stdin)
            for program in [link.name, str(link)]
        )
        self.assertEqual(
            (ours.stdout, ours.returncode, bool(ours.stderr)),
            (theirs.stdout, theirs.returncode, bool(theirs.stderr)),
            (arguments, stdin[:1000], shell, ours.stderr, theirs.stderr),
        )
        return ours.stdout

    def test_every_sibling_writes_and_checks_odd_names(self) -> None:
        for spec in ["md5", "sha1", "sha224", "sha256", "sha384", "sha512"]:
            for style in ["-t", "-b", "--tag"]:
                sums = self.same(style, "--", "a", *ODD_NAMES, spec=spec)
                self.assertEqual(self.same("-c", stdin=sums, spec=spec).count(b": OK\n"), 1 + len(ODD_NAMES))
                self.same(style, "-z", "--", "a", *ODD_NAMES, spec=spec)

    def test_every_pair_of_options(self) -> None:
        self.write("list", f"{A}  a\n{A}  b\njunk\n{A}  gone\n".encode())
        options = ["-b", "-t", "-z", "-w", "--tag", "--quiet", "--status", "--strict", "--ignore-missing"]
        for pair in itertools.product(options, repeat=2):
            self.same(*pair, "list")
            self.same("list", *pair, "-c")

    def test_spellings_of_options(self) -> None:
        for line in [
            "--b a",
            "--bin a",
            "--ta a",
            "--t a",
            "--s",
            "-bz a",
            "-x",
            "--tag=1",
            "-- -dash",
            "-dash",
        ]:
            self.same(*line.split())
        self.same("--l", "8", "a")
        self.same("--che", "--stat", "--ig", stdin=f"{A}  a\n".encode())
        self.same("a", "--tag", shell='POSIXLY_CORRECT=1 "$@"')

    def test_standard_input(self) -> None:
        for files in [[], ["-"], ["-", "-"], ["a", "-", "b", "-"], ["--tag"], ["/dev/stdin", "a", "-"]]:
            self.same(*files, stdin=bytes(range(256)) * 1000)
        self.same("-", "a", "-", shell='"$@" < b')
        self.same("-c", self.write("list", f"{A}  -\n{A}  a\n{A}  -\n".encode()), stdin=b"a")

    def test_each_kind_of_line(self) -> None:
        for line in LINES:
            self.same("-c", stdin=line.encode())
            self.same("-c", "--strict", self.write("list", f"{B}  b\n{line}\n".encode()))

    def test_hashjit_sum_gives_the_same_verdicts_but_reads_a_padded_tag(self) -> None:
        sums = "".join(f"{line}\n" for line in LINES if not line.startswith("SHA256  (")).encode()
        theirs, ours = (self.execute([*program, "-c"], sums) for program in (["sha256sum"], [HASHJIT, "sum"]))
        self.assertEqual(ours.stdout, theirs.stdout)

    def test_random_lists(self) -> None:
        choose = random.Random(1)
        for _ in range(100):
            lists = [self.write(name, "\n".join(choose.sample(LINES, 4)).encode()) for name in ["one", "two"]]
            options = choose.sample(
                ["-w", "--quiet", "--status", "--strict", "--ignore-missing"], choose.randrange(3)
            )
            self.same("-c", *options, *lists)

    def test_lists_that_verify_nothing(self) -> None:
        good = self.write("good", f"{A}  a\n".encode())
        for bad in ["gone", "dir", self.write("empty", b""), self.write("missing", f"{A}  gone\n".encode())]:
            self.same("-c", "--ignore-missing", bad, good)

    def test_files_that_cannot_be_read(self) -> None:
        os.symlink("loop", self.folder / "loop")
        # Not even root can read the last two.
        self.same(
            "a", "gone", "dir", "", "b", "loop", "a/", "/proc/self/mem", "/proc/sys/vm/drop_caches", "a"
        )

    def test_files_whose_size_says_nothing(self) -> None:
        self.same(
            "/dev/null", "/proc/version", "a", "/proc/filesystems", shell='"$@" <(echo one) b <(echo two)'
        )

    def test_named_pipes_are_read_in_turn(self) -> None:
        os.mkfifo(self.folder / "fifo1")
        os.mkfifo(self.folder / "fifo2")
        self.same("a", "fifo1", "b", "fifo2", shell='(seq 99999 > fifo1; seq 5 > fifo2) & "$@"')

    def test_closed_and_full_streams(self) -> None:
        self.write("list", f"{A}  a\n".encode())
        for redirection in [">&-", "<&-", "2>&-", ">/dev/full", "2>/dev/full"]:
            for line in [
                "a b",
                "a gone b",
                "a - b a",
                "-c list",
                "-c --status list",
                "-c --quiet list",
                "-c",
            ]:
                self.same(*line.split(), shell=f'"$@" {redirection}')

    def test_a_reader_that_goes_away(self) -> None:
        for start in ["", "trap '' PIPE;"]:
            self.same(*["a"] * 5000, shell=start + 'set -o pipefail; "$@" | head -1')

    def test_the_output_among_the_files(self) -> None:
        self.same("a", "b", "sums", "a", shell='"$@" > sums; cat sums')


class BeyondCoreutils(CommandTest):
    def setUp(self) -> None:
        super().setUp()
        self.write("a", b"a")

    def test_a_byte_order_mark(self) -> None:
        for line in [f"{A}  a", f"SHA256 (a) = {A}", f"# comment\r\n{A} *a\r\n"]:
            self.assertEqual(self.hashjit("sum", "-c", "--strict", stdin=line.encode("utf-8-sig")), "a: OK\n")

    def test_openssl_lines(self) -> None:
        if not shutil.which("openssl"):
            self.skip("openssl is not installed")
        for spec in ["md5", "sha1", "sha224", "sha256", "sha384", "sha512", "sha512-256", "ripemd160"]:
            sums = self.execute(["openssl", "dgst", f"-{spec}", "a"]).stdout
            self.assertEqual(self.hashjit("sum", "-a", spec, "-c", stdin=sums), "a: OK\n")

    def test_a_list_that_is_not_understood_gets_the_cause(self) -> None:
        certutil = "SHA256 hash of a:\r\n{}\r\nCertUtil: -hashfile command completed successfully.\r\n"
        for sums, cause in [
            (f"{A}  a\n".encode("utf-16"), b"UTF-16"),
            (f"{A[:32]}  a\n".encode(), b"32 hex digits"),
            (f"sha256-90r (a) = {A}\n".encode(), b"tagged 'sha256-90r'"),
            (certutil.format(bytes.fromhex(A).hex(" ")).encode(), b"split into pairs"),
            (certutil.format(A).encode(), b"a digest has no file's name"),
            (f"{bytes.fromhex(A).hex(':')}  a\n".encode(), b"split into pairs"),
            (f"a {A}\n".encode(), b"each line must be 'DIGEST  NAME'"),
            (f"# sums\r{A}  a\r".encode(), b"a lone CR"),
            (f"{A}  a\r{A}  a\r".encode(), b"a lone CR"),
            (f"{A}  a \n".encode(), b"blanks at the end of the line"),
            (f"SHA256 (a) = {A} \n".encode(), b"blanks after its digest"),
            (b"# sums\n", b"only comments"),
        ]:
            result = self.execute([HASHJIT, "sum", "-c"], sums)
            self.assertEqual(result.returncode, 1)
            self.assertIn(cause, result.stderr)

    def test_a_checksum_that_goes_unchecked_fails_the_list(self) -> None:
        base64_digest = base64.b64encode(bytes.fromhex(A)).decode()
        for line, cause in [
            (f"SHA512 (a) = {A}{B}", "tagged 'SHA512'"),
            (f"{A}{B}  a", "128 hex digits"),
            (f"{A[1:]}  a", "63 hex digits"),
            (f"SHA256 (a) = {A[1:]}", "63 hex digits"),
            (f"{A[:30]}O{A[31:]}  a", "each line must be"),
            (f"{A} a", "each line must be"),
            (f"\\{A}  a\\q", "each line must be"),
            (f"\ufeff{A}  a", "each line must be"),
            ("ca  a", "2 hex digits"),
            (f"{base64_digest}  a", "each line must be"),
            (f"{base64_digest} a", "each line must be"),
            ("SHA256 (a", "hex digits"),
            ("a 12345678", "each line must be"),
            (f"SHA256 (a) = {base64_digest}", "hex digits"),
            ("TTH   (a) = czquwh3iyxbf5l3bgyugzhassmxu647ip2ike4y", "tagged 'TTH'"),
            ("a E8B7BE43", "each line must be"),
            (f"{A}  -", "standard input is in use"),
            (f"# comment\r{B}  a", "a lone CR"),
            (f"{A}  a\0{B}  a\0", "a zero byte"),
            ("\0" * 100, "a zero byte"),
            (f"{A}  {'x' * (17 << 20)}", "longer than 16 MiB"),
        ]:
            with self.subTest(line[:100]):
                result = self.execute([HASHJIT, "sum", "-c"], f"{A}  a\n{line}\n".encode())
                self.assertEqual(result.returncode, 1)
                self.assertRegex(
                    result.stderr.decode(), f"1 checksum line was NOT checked\n.*line 2: .*{cause}"
                )

    def test_a_list_that_is_cut_within_a_line_fails(self) -> None:
        for line in [f"{A}  a", f"SHA256 (a) = {A}"]:
            for size in range(1, len(line)):
                result = self.execute([HASHJIT, "sum", "-c", "--status"], f"{line}\n{line[:size]}".encode())
                self.assertEqual(result.returncode, 1, line[:size])

    def test_a_signature_hides_no_checksum_and_must_be_closed(self) -> None:
        begin, end = "-----BEGIN PGP SIGNATURE-----\n", "-----END PGP SIGNATURE-----\n"
        for rest in [
            begin,
            f"{begin}SHA512 (a) = {A}{B}\n",
            f"{begin}SHA512 (a) = {A}{B}\n{end}",
            f"untrusted comment: x\n{B[1:]}  a\n",
            f"untrusted comment: x\n{B[1:]}\n",
            f"untrusted comment: x\r{B}  a\n",
        ]:
            result = self.execute([HASHJIT, "sum", "-c"], f"{A}  a\n{rest}".encode())
            self.assertEqual(result.returncode, 1, rest)

    def test_comments_prose_and_signatures_pass(self) -> None:
        line, signature = f"{A}  a\n", "iQIzBAEBCAAdFiEEAAAAAAAAAA0123456789abcdefXYZ\n"
        signed = (
            f"-----BEGIN PGP SIGNED MESSAGE-----\nHash: SHA256\n\n{line}-----BEGIN PGP SIGNATURE-----\n"
            f"Comment: key {B[:40]}\n\n{signature}abcd\n=AbCd\n-----END PGP SIGNATURE-----\n"
        )
        for sums in [
            signed,
            signed.replace("\n", "\r\n"),
            f"untrusted comment: key {B[:16]}\n{signature}{line}",
            f"# {B}  a\n  # {B}\n; {B}\n \n{line}",
            f"Checksums (stable)\nA list for release 1.2\n---------\n{line}",
            f"v1.2.3 (2024-01-31)\nSHA256 (recommended)\nSHA256\n2024\nf: 2147483648 bytes\n{line}",
            f"TIMESTAMP = 1700000000\n{line}SIZE (f) = 2\nSIZE (f-{B[:12]}) = 12345678\n",
            f"{line}untrusted comment: x\n{signature}trusted comment: timestamp:1700000000\n{signature}",
        ]:
            for tail, status in [("", 0), (f"{B[1:]}  a\n", 1)]:
                result = self.execute([HASHJIT, "sum", "-c"], (sums + tail).encode())
                self.assertEqual((result.returncode, result.stdout), (status, b"a: OK\n"), sums)

    def test_a_blank_after_a_name_does_not_make_the_file_missing(self) -> None:
        for name, status in [("a ", 1), ("gone ", 0)]:
            result = self.execute(
                [HASHJIT, "sum", "-c", "--ignore-missing"], f"{A}  a\n{B}  {name}\n".encode()
            )
            self.assertEqual(result.returncode, status)

    def test_the_tags_of_rhash_and_the_bsds(self) -> None:
        for spec, tag in [
            ("md5", "MD5  "),
            ("sha1", "SHA1 "),
            ("ripemd160", "RMD160"),
            ("sha512/256", "SHA512t256"),
        ]:
            digest = self.hashjit("sum", "-a", spec, "a").split()[0]
            line = f"{tag} (a) = {digest}\n"
            self.assertEqual(self.hashjit("sum", "-a", spec, "-c", stdin=line.encode()), "a: OK\n")

    def test_a_changed_spec_has_its_own_tag(self) -> None:
        for spec, tag in [
            ("SHA-256,rounds=64,name=mine", "SHA256"),
            ("sha512_256", "SHA512/256"),
            ("sha256,rounds=90,name=mine", "sha256,rounds=90"),
            ("sha256,rounds=90,constants=wrap", "sha256-90r"),
            ("sha512/256-gjw", "sha512/256-gjw"),
        ]:
            self.assertRegex(
                self.hashjit("sum", "--tag", "-a", spec, "a"), rf"^{tag} \(a\) = [0-9a-f]{{64}}\n$"
            )

    def test_every_spec_passes_its_own_check(self) -> None:
        specs = [
            "sha256,digest_bits=1",
            "sha512/13",
            "md5,rounds=99,iv=1:2:3:4",
            "ripemd320",
            "sha256-90r-v1",
        ]
        for spec in specs + [str(path) for path in (ROOT / "examples/specs").glob("*.toml")]:
            sums = self.hashjit("sum", "-a", spec, "a") + self.hashjit("sum", "-a", spec, "--tag", "a")
            self.assertEqual(
                self.hashjit("sum", "-a", spec, "-c", "--strict", stdin=sums.encode()), "a: OK\n" * 2
            )

    def test_a_changed_spec_gives_its_published_digest(self) -> None:
        digest = "4109b01465a0497e666f43a5cd87904f54ea34059bf23bc7260c7fc90ccf3230"
        self.assertEqual(self.hashjit("sum", "-a", "sha256-90r", stdin=b"abc"), f"{digest}  -\n")

    def test_a_bad_spec_has_its_own_status(self) -> None:
        self.refuses("did you mean 'rounds'", "sum", "-a", "sha256,round=9", "a")
        self.refuses("gone.toml: No such file", "sum", "-a", "gone.toml", "a")
        self.refuses(
            "bad.toml: rounds", "sum", "-a", self.write("bad.toml", b'base = "md5"\nrounds = 0\n'), "a"
        )
        self.refuses("sha-ni", "sum", "-a", "md5", "--backend", "sha-ni", "a")

    def test_a_link_named_after_a_sibling(self) -> None:
        os.symlink(HASHJIT, self.folder / "md5sum")
        self.assertEqual(
            self.execute(["./md5sum", "a"]).stdout.decode(), hashlib.md5(b"a").hexdigest() + "  a\n"
        )
