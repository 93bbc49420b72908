"""Proofs that are partial, followed or held to a claim."""

import fcntl
import json
import signal
import subprocess

from proof_support import (
    HEADER,
    PARTIAL,
    PATIENCE,
    PROOF,
    PROVE,
    START,
    VERIFY,
    WRONG,
    ProofTest,
    line,
    value,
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

    def test_partial_and_follow_pass_over_zero_bytes_at_the_end(self) -> None:
        self.write("p", PARTIAL + bytes(300_000))
        self.refuses("line 6: a zero byte, as a power failure may leave", *VERIFY, "p")
        self.assertEqual(self.report("--partial")["end"], value(20))
        follower = self.follower(self.content(), len(PARTIAL))
        self.hashjit(*PROVE, "--resume", "p", "-n", "30")
        self.assertEqual(json.loads(self.outcome(follower, 0)[0])["end"], value(30))

    def follower(self, text: bytes, offset: int) -> subprocess.Popen[bytes]:
        process = self.launch(*VERIFY, "--follow", "--json", self.write("p", text))
        self.wait_until_reading(process, offset)
        return process

    def test_follow_waits_at_an_end_that_a_prover_has_locked(self) -> None:
        with open(self.folder / "p", "wb") as prover:
            fcntl.flock(prover, fcntl.LOCK_EX)
            follower = self.follower(PROOF, len(PARTIAL))
            prover.seek(len(PARTIAL))
            prover.write(line(20, 30) + b"end\n")
        self.assertEqual(json.loads(self.outcome(follower, 0)[0])["end"], value(30))

    def test_follow_refuses_text_after_the_end(self) -> None:
        self.refuses("after 'end'", *VERIFY, "--follow", self.write("p", PROOF + b"12"))

    def test_follow_refuses_a_file_that_was_rewritten(self) -> None:
        far = PARTIAL + b"# far from the change\n" * 100
        for text, more in [(PARTIAL, b""), (far, b"end\n")]:
            follower = self.follower(text, len(text))
            with open(self.folder / "p", "r+b") as file:
                file.write(text.replace(b"\n10 ", b"\n11 ", 1) + more)
            self.assertIn("the file was rewritten", self.outcome(follower, 2)[1])

    def test_follow_refuses_a_file_that_was_replaced_or_deleted(self) -> None:
        for replacement in [PROOF, None]:
            follower = self.follower(PARTIAL, len(PARTIAL))
            self.take_away(replacement)
            self.assertIn("replaced or deleted", self.outcome(follower, 2)[1])

    def test_a_stopped_follower_is_not_valid_with_an_unmet_claim(self) -> None:
        self.write("p", PARTIAL)
        for name, wanted in [("end", value(30)), ("min-iterations", "21")]:
            follower = self.launch(*VERIFY, "--follow", "--json", "p", f"--{name}", wanted)
            self.wait_until_reading(follower, len(PARTIAL))
            follower.send_signal(signal.SIGINT)
            report = json.loads(self.outcome(follower, -signal.SIGINT)[0])
            self.assertEqual((report["valid"], report.get("unmet_claim")), (False, name))

    def test_a_stopped_follower_gives_its_verdict_so_far(self) -> None:
        follower = self.follower(PARTIAL, len(PARTIAL))
        follower.send_signal(signal.SIGINT)
        report = json.loads(self.outcome(follower, -signal.SIGINT)[0])
        self.assertEqual((report["end"], report["finished"]), (value(20), False))
        follower = self.follower(HEADER, len(HEADER))
        follower.send_signal(signal.SIGINT)
        self.assertIn("before any segment was checked", self.outcome(follower, -signal.SIGINT)[1])
