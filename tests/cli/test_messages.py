"""What the command makes of its user's text: odd bytes, misnamed spec files and the environment."""

import hashlib
import json
import os
import shutil
from pathlib import Path
from unittest import mock

from support import HASHJIT, NOBODY, CommandTest

ODD = "é\x1b[2J\x9b\udcff"  # a letter, two kinds of control character, and the byte 0xff
SHOWN = r"é\x1b[2J\xc2\x9b\xff"
ZERO = "00" * 32


class OddBytes(CommandTest):
    def check_is_text(self, output: bytes) -> None:
        self.assertIn(b"2j", output.lower())
        self.assertNotRegex(output.decode(), "[\x00-\x09\x0b-\x1f\x7f-\x9f]")

    def test_no_refusal_holds_a_control_character(self) -> None:
        self.write(ODD + ".list", f"{ZERO}  {ODD}\n{ODD} (a) = 0\n".encode(errors="surrogateescape"))
        for line in [
            *["@", "vdf @", "list @", "list --@", "list --json=@", "vdf verify @", "vdf verify a @"],
            *["explain -a @", "explain -a @.toml", "explain -a md5,@=1", "explain --backend @"],
            *["explain --shape @", "explain --shape layout:@", "explain --lanes @"],
            *["emit --as @", "emit --as asm --arch @", "emit --as asm --backend @", "audit --shape @"],
            *["chain -n 1 @", "chain -n 1 --words @", "compress @", "tune --backend @"],
            *["avalanche --rounds @", "avalanche --svg @/plot.svg"],
            *["sum @", "sum --@", "sum --t=@", "sum --threads @", "sum -c @", "sum -c -w @.list"],
        ]:
            with self.subTest(line):
                result = self.execute([HASHJIT, *(word.replace("@", ODD) for word in line.split())])
                self.assertNotEqual(result.returncode, 0)
                self.check_is_text(result.stderr)

    def test_sum_names_the_fault_in_an_option(self) -> None:
        for option, cause in [
            ("-\x1b", r"invalid option -- '\x1b'"),
            ("--" + ODD, f"unrecognized option '--{SHOWN}'"),
            ("--st", "option '--st' is ambiguous; possibilities: '--status' '--strict'"),
            ("--tag=1", "option '--tag' doesn't allow an argument"),
            ("--lanes", "option '--lanes' requires an argument"),
        ]:
            result = self.execute([HASHJIT, "sum", option])
            self.assertEqual(result.returncode, 1)
            self.assertEqual(result.stderr.decode().splitlines()[0], "hashjit sum: " + cause)

    def test_the_cache_path(self) -> None:
        spec = ("-a", "md5,rounds=4", "--backend", "scalar")
        with mock.patch.dict(os.environ, XDG_CACHE_HOME=str(self.folder / ODD)):
            self.check_is_text(self.hashjit("tune", *spec).encode())
            self.assertIn(f"tuning    from {self.folder}/{SHOWN}/hashjit/", self.hashjit("explain", *spec))
            report = self.hashjit("explain", "--json", *spec)
        self.check_is_text(report.encode())
        self.assertIn("/é\x1b[2J\x9b\ufffd/hashjit/", json.loads(report)["tuning"])

    def test_sum_escapes_a_name_only_for_a_terminal(self) -> None:
        digest = hashlib.sha256(b"a").hexdigest()
        sums = self.execute([HASHJIT, "sum", self.write(ODD, b"a")]).stdout
        self.assertEqual(sums, os.fsencode(f"{digest}  {ODD}\n"))
        check = ["-c", self.write("list", sums)]
        for arguments, line in [([ODD], f"{digest}  {SHOWN}"), (check, f"{SHOWN}: OK")]:
            # A slow machine first shows progress, and erases it.
            shown = self.on_terminal("sum", *arguments, until=b"\n").rpartition(b"\r\x1b[K")[2]
            self.assertEqual(shown.decode(), line + "\r\n")


class SpecFiles(CommandTest):
    def test_a_file_with_another_name_gets_the_rule(self) -> None:
        for name in [self.write("mine", b'base = "md5"\n'), "my.spec", "/dev/stdin", "my.spec,rounds=20"]:
            for command in ["sum", "explain"]:
                cause = f"unknown hash '{name.split(',')[0]}'\n-a reads a spec from a file only where"
                self.refuses(cause, command, "-a", name)
        self.refuses("did you mean 'sha512/256'", "sum", "-a", "sha512.256")

    def test_the_ending_may_be_in_capitals(self) -> None:
        self.refuses("MY.TOML: No such file", "sum", "-a", "MY.TOML")
        output = self.hashjit("sum", "-a", self.write("MY.TOML", b'base = "md5"\n'))
        self.assertEqual(output, hashlib.md5().hexdigest() + "  -\n")

    def test_a_file_never_hides_a_hash_of_its_name(self) -> None:
        output = self.hashjit("sum", "-a", self.write("sha1", b'base = "md5"\n'))
        self.assertEqual(output, hashlib.sha1().hexdigest() + "  -\n")


class Environment(CommandTest):
    def test_a_set_group_id_command_ignores_it(self) -> None:
        if (
            os.geteuid() != 0
            or os.statvfs(self.folder).f_flag & os.ST_NOSUID
            or "NoNewPrivs:\t1" in Path("/proc/self/status").read_text()
        ):
            self.skip("no set-group-ID program can be made here")
        copy = shutil.copy(HASHJIT, self.folder)
        emit = [copy, "emit", "--as", "asm", "--arch", "x86-64"]
        environment = {**os.environ, "HASHJIT_BACKEND": "warp"}
        self.assertIn(b"unknown backend 'warp'", self.execute(emit, env=environment).stderr)
        os.chown(copy, -1, NOBODY)
        os.chmod(copy, 0o2750)
        self.assertEqual(self.execute(emit, env=environment).stdout.decode(), self.hashjit(*emit[1:]))
