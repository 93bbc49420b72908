"""What is particular to the command on Windows. It runs under wine, where SIGINT arrives as Ctrl-C."""

import hashlib
import hmac
import json
import os
import re
import shutil
import signal
import subprocess

from proof_support import HEADER, PARTIAL, PATIENCE, PROVE, START, VERIFY, WRONG, ProofTest
from support import HASHJIT, CommandTest

EXE = os.environ["HASHJIT_EXE"]
WINE = os.path.join(os.path.dirname(HASHJIT), "wine")
# Text mode would drop the CR, and end at the Ctrl-Z.
TRAPS = b"a\r\nb\nc\x1ad\r"
DIGEST = hashlib.sha256(TRAPS).hexdigest()
FOREIGN = "é日本\U0001f600"
CONTROL_C_EXIT = 0xC000013A & 0xFF
ENDLESS = [*PROVE, "--start", START, "-n", "1e12"]
SWEEP = ["avalanche", "-a", "md5", "--rounds", "2", "--samples", "8", "--svg"]


def lines(*names: str) -> str:
    return "".join(f"{DIGEST}  {name}\n" for name in names)


def in_shell(line: str) -> list[str]:
    """A file that wine inherits has neither a name nor a volume, so Windows' own shell must redirect."""
    return ["env", f"WINEPATH={os.path.dirname(EXE)}", WINE, "cmd", "/c", f"hashjit {line}"]


class Files(CommandTest):
    def plant(self, *names: str) -> None:
        for name in names:
            (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
            self.write(name, TRAPS)

    def test_sum_reads_bytes_even_with_the_option_text(self) -> None:
        self.plant("a")
        self.assertEqual(self.hashjit("sum", "--text", "a", "-", stdin=TRAPS), lines("a", "-"))

    def test_a_pipe_of_windows_outlives_an_empty_write(self) -> None:
        result = self.execute([WINE, os.environ["THROUGH_PIPE"], f'"{EXE}" sum'], TRAPS)
        self.assertEqual((result.returncode, result.stdout.decode()), (0, lines("-")))

    def test_names_outside_ascii(self) -> None:
        name = f"{FOREIGN}/{FOREIGN}"
        self.plant(name)
        self.assertEqual(self.hashjit("sum", "-r", FOREIGN, name), lines(name, name))
        self.assertEqual(self.hashjit("sum", "--files0-from", "-", stdin=name.encode()), lines(name))
        self.write(f"{name}.list", lines(name).replace("\n", "\r\n").encode())
        self.assertEqual(self.hashjit("sum", "-c", f"{name}.list"), f"{name}: OK\n")
        self.write(f"{name}.hj", self.hashjit("list", "sha256").encode())
        self.assertEqual(self.hashjit("sum", "-a", f"{name}.hj", name), lines(name))
        keyed = self.hashjit("sum", "--hmac-key-file", name, stdin=b"abc")
        self.assertEqual(keyed.split()[0], hmac.digest(TRAPS, b"abc", "sha256").hex())
        self.write(f"{name}.hex", b"00" * 64)
        self.assertEqual(self.hashjit("compress", f"{name}.hex"), self.hashjit("compress", "00" * 64))
        self.hashjit(*SWEEP, f"{name}.svg")
        self.assertIn("</svg>", (self.folder / f"{name}.svg").read_text())
        self.refuses(f"{name}.gone: No such file", *VERIFY, f"{name}.gone")

    def test_names_that_windows_would_rewrite(self) -> None:
        names = ["t/a", "t/a ", "t/a.", "t/aux.c", "t/b./c", "t/nul"]
        for name in names:
            (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
            self.write(name, name.encode())
        listed = "".join(f"{hashlib.sha256(name.encode()).hexdigest()}  {name}\n" for name in names)
        self.assertEqual(self.hashjit("sum", "-r", "t"), listed)
        (self.folder / "t/a.").unlink()
        result = self.execute([HASHJIT, "sum", "-c", "--quiet"], listed.encode())
        self.assertEqual((result.returncode, result.stdout), (1, b"t/a.: FAILED open or read\n"))
        self.assertEqual(self.hashjit("sum", "NUL"), f"{hashlib.sha256().hexdigest()}  NUL\n")

    def test_a_name_that_is_not_utf8_fails_only_its_line(self) -> None:
        self.plant("a")
        result = self.execute([HASHJIT, "sum", "-c"], lines("\xff", "a").encode("latin-1"))
        self.assertEqual((result.returncode, result.stdout), (1, b"\xff: FAILED open or read\na: OK\n"))

    def test_backslashes_are_separators_and_lists_get_slashes(self) -> None:
        self.plant("new/a")
        self.assertEqual(self.hashjit("sum", "-r", "new\\a", "new\\"), lines("new/a", "new/a"))
        self.assertEqual(self.hashjit("sum", "-c", stdin=lines("new\\a").encode()), "new\\a: OK\n")

    def test_faults_in_options_are_named(self) -> None:
        for option, cause in [
            ("-x", b"invalid option -- 'x'"),
            ("--colour", b"unrecognized option '--colour'"),
            ("--st", b"option '--st' is ambiguous"),
            ("--tag=1", b"option '--tag' doesn't allow an argument"),
            ("--lanes", b"option '--lanes' requires an argument"),
        ]:
            result = self.execute([HASHJIT, "sum", "a", option])
            self.assertEqual(result.returncode, 1)
            self.assertTrue(result.stderr.startswith(b"hashjit sum: " + cause), result.stderr)

    def test_wildcards(self) -> None:
        self.plant("d/a.iso", f"d/{FOREIGN}.iso", "d/b.txt")
        self.assertEqual(self.hashjit("sum", "d\\*.iso"), lines("d/a.iso", f"d/{FOREIGN}.iso"))
        result = self.execute([HASHJIT, "sum", "*.zip", "d"])
        self.assertEqual(result.returncode, 1)
        self.assertRegex(result.stderr, b"'\\*.zip': No such file.*\n.* d: Is a directory\n")

    def test_a_path_past_260_characters(self) -> None:
        name = "/".join(["d" * 100] * 4)
        self.plant(name)
        self.assertEqual(self.hashjit("sum", "-r", name[:100], name), lines(name, name))

    def test_a_walk_leaves_out_its_own_output_and_a_link_to_a_folder(self) -> None:
        self.plant("a", "z")
        (self.folder / "loop").symlink_to(".")
        self.execute(in_shell("sum -r > list"))
        self.assertEqual((self.folder / "list").read_text(), lines("./a", "./z"))

    def test_offsets_past_4_gib(self) -> None:
        # Threads read a long BLAKE3 message by offsets, from where standard input stands.
        tail = TRAPS * 1_000_000
        with open(self.folder / "sparse", "w+b") as file:
            file.seek(2**32 - 1000)
            file.write(tail)
            file.seek(2**32 - 1000)
            command = [HASHJIT, "sum", "-a", "blake3", "--threads", "2"]
            result = subprocess.run(command, stdin=file, stdout=subprocess.PIPE, check=True)
        self.assertEqual(result.stdout.decode(), self.hashjit("sum", "-a", "blake3", stdin=tail))

    def test_a_copy_acts_as_a_link_does_and_needs_no_dll_beside_it(self) -> None:
        self.plant("d/a")
        for name, spec in [("MD5SUM.EXE", "md5"), ("b3sum.exe", "blake3")]:
            shutil.copy(EXE, self.folder / name)
            result = self.execute([WINE, name, "d\\a"], env={**os.environ, "WINEPATH": ""})
            self.assertEqual(result.stdout.decode(), self.hashjit("sum", "-a", spec, "d/a"))

    def test_a_picture_replaces_a_file_in_one_step(self) -> None:
        self.write("plot.svg", b"old")
        os.link(self.folder / "plot.svg", self.folder / "same")
        self.hashjit(*SWEEP, "plot.svg")
        self.assertRegex((self.folder / "plot.svg").read_bytes(), b"^[^\r]*</svg>\n$")
        self.assertEqual((self.folder / "same").read_bytes(), b"old")
        self.hashjit(*SWEEP, "NUL")
        self.assertEqual(sorted(os.listdir(self.folder)), ["plot.svg", "same"])

    def test_tuned_plans_are_saved_and_found(self) -> None:
        spec = ["-a", "md5,rounds=4", "--backend", "scalar"]
        cache = {**os.environ, "XDG_CACHE_HOME": f"Z:{self.folder}/{FOREIGN}"}
        self.assertEqual(self.execute([HASHJIT, "tune", *spec], env=cache).returncode, 0)
        (file,) = (self.folder / FOREIGN / "hashjit").iterdir()
        report = json.loads(self.execute([HASHJIT, "explain", "--json", *spec], env=cache).stdout)
        self.assertEqual(report["tuning"], f"from Z:{file}")

    def test_a_console_shows_names_and_progress(self) -> None:
        self.plant("é")
        self.assertIn("é".encode(), self.on_terminal("sum", "é", until="é".encode()))
        self.assertIn(b"left", self.on_terminal("chain", "-a", "md5", "-n", "1e12", START, until=b"left"))
        self.assertIn(b"program", self.on_terminal("stream", until=b"program"))


class LongWork(ProofTest):
    def prover(self, *options: str) -> subprocess.Popen[bytes]:
        process = self.launch(*ENDLESS, "--output", "p", *options)
        self.wait_until(lambda: self.content().startswith(HEADER))
        return process

    def test_ctrl_c_loses_nothing_of_a_proof(self) -> None:
        prover = self.prover("--segments", "1")
        prover.send_signal(signal.SIGINT)
        message = self.outcome(prover, CONTROL_C_EXIT)[1]
        self.assertIn(f"all {self.report('--partial')['iterations']:,} iterations", message)

    def test_ctrl_c_tells_how_a_chain_goes_on(self) -> None:
        # Progress shows that the chain has begun.
        command = ["chain", "-a", "md5", "-n", "1e12", START]
        shown = self.on_terminal(*command, until=b"left", then_type=b"\x03")
        text = re.sub(r"\x1b\[[\d;?]*[a-zA-Z]|\s", "", shown.decode())
        found = re.search(r"stoppedafter(\d+)iterations.*values:(\w{32})", text)
        assert found, text
        self.assertEqual(self.hashjit("chain", "-a", "md5", "-n", found[1], START).strip(), found[2])

    def test_a_locked_proof_is_followed_but_neither_resumed_nor_replaced(self) -> None:
        prover = self.prover("--every", "10ms")
        self.refuses("another prover", *PROVE, "--resume", "p", "--for", "1s")
        self.refuses("another program has it open", *SWEEP, "p")
        self.wait_until(lambda: self.content() != HEADER)
        follower = self.launch(*VERIFY, "--follow", "--json", "p")
        prover.send_signal(signal.SIGINT)
        self.outcome(prover, CONTROL_C_EXIT)
        self.hashjit(*PROVE, "--resume", "p", "--for", "1ms")
        self.assertEqual(json.loads(self.outcome(follower, 0)[0])["end"], self.report()["end"])

    def test_a_redirected_prover_watches_its_file(self) -> None:
        # The prover outlasts our patience, since it would notice any change at its end.
        options = f"--start {START} --for {PATIENCE + 30}s --every 10ms > p"
        command = in_shell(" ".join([*PROVE, options]))
        with subprocess.Popen(command, cwd=self.folder, stderr=subprocess.PIPE) as shell:
            # Only a second write shows that the prover has read its first one back.
            self.wait_until(lambda: len(self.content()) > len(HEADER))
            size = len(self.content())
            self.wait_until(lambda: len(self.content()) > size)
            # One rewrite may fall between the prover's check and its write.
            self.wait_until(lambda: bool(self.write("p", b"mine")) and shell.poll() is not None)
            self.assertIn(b"changed by another program", shell.communicate()[1])

    def test_a_replaced_proof_is_saved(self) -> None:
        prover = self.prover()
        self.take_away(PARTIAL)
        message = self.outcome(prover, 2)[1]
        (saved,) = self.folder.glob("p.saved-*")
        self.assertIn(saved.name, message)
        self.assertIn("OK so far", self.hashjit(*VERIFY, "--partial", saved.name))

    def test_an_idle_pipe_of_windows_is_checked(self) -> None:
        command = [WINE, os.environ["THROUGH_PIPE"], f'"{EXE}" vdf verify -a md5 -', "--stay-open"]
        result = self.execute(command, PARTIAL + WRONG + b"10 a", timeout=PATIENCE)
        self.assertEqual(result.returncode, 1)
        self.assertIn(b"segment 3 (line 6)", result.stdout)
