"""`hashjit sum` with -r, --files0-from and --also."""

import hashlib
import os
import random
import re
import resource
import shutil
import subprocess
import tempfile
from collections.abc import Iterable
from pathlib import Path

from support import HASHJIT, CommandTest


def plain(name: str, content: bytes) -> str:
    return f"{hashlib.sha256(content).hexdigest()}  {name}\n"


def tagged(specs: Iterable[str], name: str, content: bytes) -> str:
    return "".join(f"{spec.upper()} ({name}) = {hashlib.new(spec, content).hexdigest()}\n" for spec in specs)


class TreeTest(CommandTest):
    def plant(self, *names: str) -> str:
        """Makes files that hold their own names, and gives their lines."""
        for name in names:
            (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
            self.write(name, name.encode())
        return "".join(plain(name, name.encode()) for name in names)

    def fails(self, *arguments: str, stdin: bytes = b"") -> tuple[str, str]:
        result = self.execute([HASHJIT, "sum", *arguments], stdin)
        self.assertEqual(result.returncode, 1, arguments)
        return result.stdout.decode(), result.stderr.decode()


class Walks(TreeTest):
    def test_each_folder_is_in_the_byte_order_of_its_names(self) -> None:
        lines = self.plant("t/-", "t/.dot", "t/10", "t/9", "t/B", "t/a/x/y", "t/a/z", "t/a.txt", "t/z", "t/é")
        (self.folder / "t/empty").mkdir()
        for arguments in ["-r t", "-r t/", "--recursive --threads 1 --lanes 1 t", "-r --threads 5 t"]:
            self.assertEqual(self.hashjit("sum", *arguments.split()), lines)
        self.assertEqual(self.hashjit("sum", "-r"), lines.replace("  t/", "  ./t/"))
        self.assertEqual(self.hashjit("sum", "-r", "t/empty"), "")

    def test_operands_keep_their_order(self) -> None:
        lines = self.plant("z/1", "file", "a/1") + plain("-", b"typed")
        self.assertEqual(self.hashjit("sum", "-r", "z", "file", "a", "-", stdin=b"typed"), lines)

    def test_links_and_pipes_are_left_out(self) -> None:
        lines = self.plant("t/file")
        self.plant("outside/other")
        for name, target in {"up": "..", "out": "../outside", "twin": "file", "broken": "gone"}.items():
            (self.folder / "t" / name).symlink_to(target)
        os.mkfifo(self.folder / "t/pipe")
        result = self.execute([HASHJIT, "sum", "-r", "t"], timeout=60)
        self.assertEqual((result.returncode, result.stdout.decode()), (0, lines))
        self.assertRegex(result.stderr.decode(), "^hashjit sum: left out 5 entries: .*symbolic link.*\n$")

    def test_a_link_that_is_named_is_followed(self) -> None:
        self.plant("t/file")
        (self.folder / "link").symlink_to("t")
        self.assertEqual(self.hashjit("sum", "-r", "link"), plain("link/file", b"t/file"))

    def test_it_goes_on_past_what_it_cannot_read(self) -> None:
        first, last = self.plant("t/a"), self.plant("t/z")
        self.plant("t/closed/file", "t/listed/file", "t/secret")
        for name, mode in {"t/closed": 0, "t/listed": 0o444, "t/secret": 0}.items():
            (self.folder / name).chmod(mode)
        result = self.unprivileged("sum", "-r", "gone", "t", stderr=subprocess.STDOUT)
        denied = "".join(
            f"hashjit sum: t/{name}: Permission denied\n" for name in ["closed", "listed/file", "secret"]
        )
        expected = "hashjit sum: gone: No such file or directory\n" + first + denied + last
        self.assertEqual((result.returncode, result.stdout.decode()), (1, expected))

    def test_its_own_output_is_left_out(self) -> None:
        lines = self.plant("t/A", "t/z")
        for lanes in ["0", "1"]:
            with open(self.folder / "t/SUMS", "wb") as output:
                result = self.execute([HASHJIT, "sum", "-r", "--lanes", lanes, "t"], stdout=output)
            self.assertEqual((result.returncode, (self.folder / "t/SUMS").read_text()), (0, lines))
        self.assertEqual(self.hashjit("sum", "-c", "t/SUMS"), "t/A: OK\nt/z: OK\n")

    def test_a_deep_tree_with_long_paths_and_few_descriptors(self) -> None:
        step, depth = "d" * 62, 200
        folder = os.open(self.folder, os.O_RDONLY)
        for level in range(1, depth + 1):
            os.mkdir(step, dir_fd=folder)
            inner = os.open(step, os.O_RDONLY, dir_fd=folder)
            os.close(folder)
            folder = inner
            file = os.open("z" * (1 + level % 3), os.O_WRONLY | os.O_CREAT, dir_fd=folder)
            os.write(file, bytes([level]))
            os.close(file)
        os.close(folder)
        lines = "".join(plain(f"{step}/" * n + "z" * (1 + n % 3), bytes([n])) for n in range(depth, 0, -1))
        result = self.execute(
            [HASHJIT, "sum", "-r", step],
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (10, 10)),
        )
        self.assertEqual((result.stderr, result.returncode), (b"", 0))
        self.assertTrue(result.stdout.decode() == lines)
        self.assertEqual(self.hashjit("sum", "-c", stdin=result.stdout).count(": OK\n"), depth)

    def test_the_paths_that_are_opened_do_not_grow_with_depth(self) -> None:
        if not shutil.which("strace") or self.execute(["strace", "true"]).returncode != 0:
            self.skip("strace can't run")
        depth = 400
        # The walk comes back to each `e` from below.
        lines = self.plant(*("d/" * level + "e/file" for level in [depth, 130, 64, 63, 32, 31, 30, 1]))
        result = self.execute(["strace", "-e", "trace=openat", "-s", "5000", HASHJIT, "sum", "-r", "d"])
        self.assertEqual(result.stdout.decode(), lines)
        steps = sum(path.count(b"/") for path in re.findall(rb'"(.*)".*O_DIRECTORY', result.stderr))
        self.assertTrue(depth < steps < 30 * depth, steps)

    def test_a_deep_folder_that_cannot_be_searched(self) -> None:
        closed = ["d/" * level + "c" for level in [62, 63, 64]]
        self.plant(*(f"{folder}/file" for folder in closed))
        lines = self.plant(*("d/" * level + "e/file" for level in [64, 63, 62, 40]))
        for folder in closed:
            (self.folder / folder).chmod(0)
        result = self.unprivileged("sum", "-r", "d")
        self.assertEqual((result.returncode, result.stdout.decode()), (1, lines))
        self.assertEqual(result.stderr.count(b"/c: Permission denied\n"), 3)

    def test_a_folder_too_large_for_one_pass(self) -> None:
        if os.access("/dev/shm", os.W_OK):  # So many names take seconds to make on a disk.
            self.folder = Path(self.enterContext(tempfile.TemporaryDirectory(dir="/dev/shm")))
        (self.folder / "t").mkdir()
        names = [f"t/{number}" for number in range(128 * 1024 + 100)]
        root = os.open(self.folder, os.O_RDONLY)
        self.addCleanup(os.close, root)
        for number, name in enumerate(names):
            # Hard links are much cheaper to make than files.
            original = f"original{number // 1000}"
            if number % 1000 == 0:
                self.write(original, b"")
            os.link(original, name, src_dir_fd=root, dst_dir_fd=root)
        empty = hashlib.sha256().hexdigest()
        for name in ["t/-link", "t/link"]:
            (self.folder / name).symlink_to("0")
        result = self.execute([HASHJIT, "sum", "-r", "t"])
        self.assertTrue(result.stdout.decode() == "".join(f"{empty}  {name}\n" for name in sorted(names)))
        self.assertIn(b"left out 2 entries", result.stderr)


class NamesFromAFile(TreeTest):
    def test_names_are_taken_as_they_are(self) -> None:
        lines = self.plant("b", " a ", "-c", "b")
        for ending in [b"", b"\0"]:
            names = b"b\0 a \0-c\0b" + ending
            self.assertEqual(self.hashjit("sum", "--files0-from", self.write("names", names)), lines)
            self.assertEqual(self.hashjit("sum", "--files0-from=-", stdin=names), lines)
        self.assertEqual(self.hashjit("sum", "--files0-from=-"), "")
        self.write("new\nline", b"x")
        output = self.hashjit("sum", "-z", "--files0-from=-", stdin=b"new\nline")
        self.assertEqual(output, plain("new\nline", b"x")[:-1] + "\0")

    def test_a_name_may_be_standard_input_a_folder_or_a_list(self) -> None:
        lines = self.plant("t/a", "t/b")
        self.assertEqual(
            self.hashjit("sum", "--files0-from", self.write("names", b"-\0"), stdin=b"x"), plain("-", b"x")
        )
        self.assertEqual(self.hashjit("sum", "-r", "--files0-from=-", stdin=b"t\0"), lines)
        self.write("list", lines.encode())
        self.assertEqual(
            self.hashjit("sum", "-c", "--files0-from=-", stdin=b"list\0list\0"), "t/a: OK\nt/b: OK\n" * 2
        )

    def test_bad_names_are_passed_with_their_number(self) -> None:
        lines = self.plant("a", "b")
        for name, cause in {b"": "zero-length", b"-": "holds the names", b"x" * 300_000: "256 KiB"}.items():
            output, errors = self.fails("--files0-from=-", stdin=b"a\0" + name + b"\0b\0")
            self.assertEqual(output, lines)
            self.assertRegex(errors, f"^hashjit sum: standard input:2: .*{cause}.*\n$")

    def test_refusals(self) -> None:
        self.plant("a", "t/b")
        self.assertIn("find -print0", self.fails("--files0-from=-", stdin=b"a\nt/b\n")[1])
        self.assertIn("gone: No such file", self.fails("--files0-from=gone")[1])
        self.assertIn("t: Is a directory", self.fails("--files0-from=t")[1])
        self.assertIn("extra operand a", self.fails("--files0-from=-", "a")[1])
        self.assertIn("--recursive", self.fails("-c", "-r", "t")[1])

    def test_a_pipe_is_answered_name_by_name(self) -> None:
        command = [HASHJIT, "sum", "--files0-from=-"]
        with subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, cwd=self.folder
        ) as process:
            assert process.stdin and process.stdout
            lines = self.plant("first", "second").splitlines(keepends=True)
            for piece, line in zip([b"first\0sec", b"ond\0"], lines, strict=True):
                process.stdin.write(piece)
                process.stdin.flush()
                self.assertEqual(process.stdout.readline().decode(), line)


class FurtherDigests(TreeTest):
    SPECS = ("sha256", "md5", "sha512")
    ALSO = ("sum", "--also", "md5", "--also", "sha512")

    def test_files_of_every_size(self) -> None:
        data = random.Random(1).randbytes(2_200_000)
        files = {f"f{size}": data[:size] for size in [len(data), 0, 65_537, *range(1, 3000, 97)]}
        lines = "".join(
            tagged(self.SPECS, self.write(name, content), content) for name, content in files.items()
        )
        self.assertEqual(self.hashjit(*self.ALSO, *files), lines)
        verdicts = "".join(f"{name}: OK\n" * 3 for name in files)
        self.assertEqual(self.hashjit(*self.ALSO, "-c", "--strict", stdin=lines.encode()), verdicts)

    def test_standard_input_is_read_once(self) -> None:
        data = bytes(200_000)
        lines = tagged(self.SPECS, "-", data)
        self.assertEqual(self.hashjit(*self.ALSO, stdin=data), lines)
        # The comment makes the list's first window end between the lines.
        for comment in ["", "#" * (256 * 1024 - 100) + "\n"]:
            self.write("list", (comment + lines).encode())
            self.assertEqual(self.hashjit(*self.ALSO, "-c", "list", stdin=data), "-: OK\n" * 3)

    def test_any_wrong_digest_fails(self) -> None:
        self.write("a", b"a")
        for wrong in self.SPECS:
            lines = "".join(tagged([spec], "a", b"b" if spec == wrong else b"a") for spec in self.SPECS)
            output, errors = self.fails(*self.ALSO[1:], "-c", stdin=lines.encode())
            self.assertEqual(
                output, "".join("a: FAILED\n" if spec == wrong else "a: OK\n" for spec in self.SPECS)
            )
            self.assertIn("1 computed checksum did NOT match", errors)

    def test_untagged_lines_go_by_length_and_other_tags_are_improper(self) -> None:
        lines = self.plant("a") + f"{hashlib.md5(b'a').hexdigest()}  a\n" + tagged(["sha1"], "a", b"a")
        output, errors = self.fails(*self.ALSO[1:], "-c", "--strict", stdin=lines.encode())
        self.assertEqual(output, "a: OK\n" * 2)
        self.assertIn("1 line is improperly formatted", errors)

    def test_the_last_algorithm_counts_and_takes_the_length(self) -> None:
        output = self.hashjit("sum", "-a", "sha1", "-a", "shake128", "-l", "80", "--also", "md5")
        self.assertEqual(
            output, f"SHAKE128-80 (-) = {hashlib.shake_128().hexdigest(10)}\n" + tagged(["md5"], "-", b"")
        )

    def test_refusals(self) -> None:
        self.refuses("nonesuch", "sum", "--also", "nonesuch")
        self.assertIn("--text", self.fails("--also", "md5", "--text")[1])


class Spellings(TreeTest):
    def test_abbreviations(self) -> None:
        digest = hashlib.md5().hexdigest()
        self.assertEqual(self.hashjit("sum", "--alg", "md5", "--b", "--la", "1"), f"{digest} *-\n")
        self.assertEqual(self.hashjit("sum", "--als=md5"), tagged(["sha256", "md5"], "-", b""))

    def test_a_verdict_is_escaped_only_for_a_newline_as_in_coreutils_9_1(self) -> None:
        lines = self.hashjit("sum", self.write("a\\b", b""), self.write("c\\\nd", b""))
        self.assertEqual(self.hashjit("sum", "-c", stdin=lines.encode()), "a\\b: OK\n\\c\\\\\\nd: OK\n")
