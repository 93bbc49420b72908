"""Long proofs: written to a file, stopped, resumed, followed and held to a claim."""

import hashlib
import json
import resource
import signal
import subprocess
import time
from collections.abc import Callable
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

    def report(self, *options: str, status: int = 0) -> Any:
        return json.loads(self.hashjit(*VERIFY, "--json", "p", *options, status=status))

    def launch(self, *arguments: str) -> subprocess.Popen[bytes]:
        pipe = subprocess.PIPE
        # A shell's background job inherits an ignored SIGINT.
        command = ["env", "--default-signal", HASHJIT, *arguments]
        process = self.enterContext(
            subprocess.Popen(command, cwd=self.folder, stdin=pipe, stdout=pipe, stderr=pipe)
        )
        self.addCleanup(process.kill)
        return process

    def wait_until(self, condition: Callable[[], bool]) -> None:
        deadline = time.monotonic() + PATIENCE
        while not condition():
            self.assertLess(time.monotonic(), deadline)
            time.sleep(0.005)


class Proving(ProofTest):
    def test_output_makes_a_new_file_and_never_overwrites(self) -> None:
        command = [*PROVE, "--start", START, "-n", "20", "--output", "p"]
        self.refuses("segments must be", *command, "--segments", "21")
        self.assertFalse((self.folder / "p").exists())
        self.assertEqual(self.hashjit(*command, "--segments", "2"), "")
        self.refuses("never overwrites", *command)
        self.assertEqual(self.content(), PROOF)

    def test_options_that_contradict_or_are_missing(self) -> None:
        for cause, options in [
            ("--start is required", "-n 1"),
            ("--iterations is required", f"--start {START}"),
            ("write it like 1000000", "-n 1,000,000"),
            ("excludes", "-n 1 --for 1s"),
            ("excludes", "--segments 1 --every 1s"),
            ("excludes", "--output a --resume b"),
            ("No such file", "-n 1 --resume gone"),
            ("not a regular file", "-n 1 --resume /dev/null"),
            ("need a file's name", "-n 1 --resume -"),
        ]:
            self.refuses(cause, *PROVE, *options.split())

    def test_the_clock_ends_segments_and_the_proof(self) -> None:
        instant = "0.000001ms"
        proof = self.hashjit(*PROVE, "--start", START, "-n", "40000", "--every", instant).encode()
        self.assertEqual(proof, HEADER + line(0, 32768) + line(32768, 40000) + b"end\n")
        self.assertEqual(self.resumed(PROOF, "--for", instant), PARTIAL + line(20, 32788) + b"end\n")

    def test_a_file_gets_checkpoints_unasked_and_admits_one_prover(self) -> None:
        self.launch(*PROVE, "--start", START, "--for", "1d", "--output", "p")
        self.wait_until(lambda: self.content().count(b"\n") > 3)
        self.refuses("another prover", *PROVE, "--resume", "p", "--for", "1s")

    def test_a_signal_loses_nothing(self) -> None:
        for number in [signal.SIGINT, signal.SIGTERM, signal.SIGHUP]:
            (self.folder / "p").unlink(missing_ok=True)
            prover = self.launch(*PROVE, "--start", START, "-n", "1e12", "--segments", "1", "--output", "p")
            self.wait_until(lambda: self.content() == HEADER)
            prover.send_signal(number)
            _, message = prover.communicate(timeout=PATIENCE)
            self.assertEqual(prover.returncode, -number)
            report = self.report("--partial")
            self.assertEqual((report["segments"], report["finished"]), (1, False))
            self.assertIn(f"all {report['iterations']:,} iterations", message.decode())

    def test_every_truncation_resumes_from_its_last_whole_line(self) -> None:
        for size in range(len(PROOF) + 1):
            kept = max(0, PROOF[: min(size, len(PARTIAL))].count(b"\n") - 3)
            expected = HEADER + b"".join(LINES[:kept]) + line(10 * kept, 30) + b"end\n"
            self.assertEqual(self.resumed(PROOF[:size], "-n", "30", "--start", START), expected, size)

    def test_a_total_that_is_reached_only_finishes_the_proof(self) -> None:
        for text in [PROOF, PARTIAL, PARTIAL + b"en", PARTIAL + b"10 ab"]:
            self.assertEqual(self.resumed(text, "-n", "20"), PROOF)

    def test_resuming_keeps_comments_and_line_ends(self) -> None:
        more = line(20, 30) + b"end\n"
        for before, after in [
            (b"# a\nend\n", b"# a\n"),
            (b"# the end", b"# the end\n"),
            (b"END\n\n# signed\n", b"   \n\n# signed\n"),
            (b"end\n# signed", b"   \n# signed\n"),
        ]:
            for newline in [b"\n", b"\r\n"]:
                text = self.resumed((b"# mine\n" + PARTIAL + before).replace(b"\n", newline), "-n", "30")
                self.assertEqual(text, (b"# mine\n" + PARTIAL + after + more).replace(b"\n", newline))
                self.assertEqual(self.report()["end"], value(30))

    def test_a_refused_file_is_untouched(self) -> None:
        for cause, text, options in [
            ("already has 20 iterations", PROOF, "-n 19"),
            ("segments must be", PROOF, "-n 21 --segments 2"),
            ("more than 25", PROOF, "-n 30 --max-iterations 25"),
            ("allows no more", PROOF, "--for 1s --max-iterations 20"),
            ("not at --start", PROOF, f"-n 30 --start {value(1)}"),
            ("is for 'md4', not for 'md5'; give -a", PROOF.replace(b"md5", b"md4"), "-n 30"),
            ("line 4", HEADER + b"10 zz\n" + LINES[1], "-n 30"),
            ("line 6", PARTIAL + b"my notes", "-n 30"),
            ("line 6: a zero byte", PARTIAL + bytes(99), "-n 30"),  # as after a power failure
            ("after 'end'", PROOF + b"12", "-n 30"),
            ("hashjit-proof 1", b"my notes", f"-n 30 --start {START}"),
            ("give --start", HEADER[:-5], "-n 30"),
            ("give --start", b"", "-n 30"),
        ]:
            self.refuses(cause, *PROVE, "--resume", self.write("p", text), *options.split())
            self.assertEqual(self.content(), text)

    def test_a_full_disk_loses_at_most_the_last_segment(self) -> None:
        def run_out_at(size: int, *options: str) -> bytes:
            def limit() -> None:
                resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))

            result = self.execute([HASHJIT, *PROVE, "--start", START, *options], preexec_fn=limit)
            self.assertEqual((result.returncode, result.stderr), (2, b"hashjit: p: File too large\n"))
            return self.content()

        self.assertEqual(
            run_out_at(len(PARTIAL) + 9, "--output", "p", "-n", "30", "--segments", "3"), PARTIAL
        )
        for text in [PROOF, PROOF + b"# signed\n"]:
            self.assertEqual(run_out_at(len(text) + 9, "--resume", self.write("p", text), "-n", "30"), text)

    def test_a_log_of_progress_ends_with_the_count_and_the_rate(self) -> None:
        self.write("p", PROOF)
        for command in [[*PROVE, "--resume", "p", "-n", "1234"], [*VERIFY, "p"]]:
            log = self.execute([HASHJIT, *command, "--progress"]).stderr
            self.assertRegex(log, rb"(^|\n)[a-z]+ing: 1,234 hashes, [\d.]+ s, [\d.]+ [kM]H/s\n$")
        prover = self.launch(*PROVE, "--start", START, "-n", "1e12", "--progress")
        assert prover.stderr
        self.assertRegex(
            prover.stderr.readline(), rb"^proving: 0%, [\d,]+ hashes, [\d.]+ s, .*H/s, .* left\n"
        )


class Verifying(ProofTest):
    def test_partial(self) -> None:
        self.write("p", PARTIAL + b"10 ab")
        self.refuses("line 6", *VERIFY, "p")
        self.assertIn("OK so far", self.hashjit(*VERIFY, "--partial", "p"))
        self.assertEqual(self.report("--partial")["end"], value(20))
        self.write("p", PARTIAL + WRONG)
        self.assertEqual(self.report("--partial", status=1)["bad_segment"], 3)
        self.refuses("no segment yet", *VERIFY, "--partial", "-", stdin=HEADER)

    def test_a_refusal_names_the_option_that_helps(self) -> None:
        self.refuses("no 'end'; --partial checks it", *VERIFY, "-", stdin=PARTIAL)
        self.refuses("not for 'sha256'; give -a", "vdf", "verify", "-", stdin=PROOF)

    def test_claims(self) -> None:
        self.write("p", PROOF)
        self.assertTrue(self.report("--start", START, "--end", value(20), "--min-iterations", "20")["valid"])
        for name, wanted in [("start", value(1)), ("end", value(19)), ("min-iterations", "21")]:
            self.assertEqual(self.report(f"--{name}", wanted, status=1)["unmet_claim"], name)
            self.assertIn(wanted, self.hashjit(*VERIFY, f"--{name}", wanted, "-", stdin=PROOF, status=1))
        self.write("p", HEADER + f"{10**12} {START}\nend\n".encode())  # too long to hash first
        self.assertEqual(self.report("--end", value(1), status=1)["unmet_claim"], "end")

    def test_an_idle_pipe_is_checked(self) -> None:
        verifier = self.launch(*VERIFY, "-")
        assert verifier.stdin and verifier.stdout
        verifier.stdin.write(PARTIAL + WRONG + b"10 a")
        verifier.stdin.flush()
        self.assertEqual(verifier.wait(PATIENCE), 1)
        self.assertIn(b"segment 3 (line 6)", verifier.stdout.read())

    def test_follow_outlives_a_prover_that_was_killed_in_a_line(self) -> None:
        follower = self.launch(*VERIFY, "--follow", "--json", self.write("p", PARTIAL + b"77 ab"))
        with self.assertRaises(subprocess.TimeoutExpired):
            follower.wait(0.3)
        self.hashjit(*PROVE, "--resume", "p", "-n", "30")
        self.assertEqual(json.loads(follower.communicate(timeout=PATIENCE)[0])["end"], value(30))

    def test_follow_stops_at_a_bad_segment_a_wrong_start_or_the_end(self) -> None:
        self.write("p", PARTIAL + WRONG)
        self.assertEqual(self.report("--follow", status=1)["bad_line"], 6)
        self.write("p", HEADER)
        self.assertEqual(self.report("--follow", "--start", value(1), status=1)["unmet_claim"], "start")
        self.write("p", PARTIAL + b"end")
        self.assertEqual(self.report("--follow")["iterations"], 20)
