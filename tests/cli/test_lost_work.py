"""Long work outlives signals, failed writes and files that are replaced."""

import re
import shutil
import signal
import subprocess
from pathlib import Path

from proof_support import HEADER, PARTIAL, PROVE, START, VERIFY, ProofTest, value
from support import HASHJIT

ENDLESS = [*PROVE, "--start", START, "-n", "1e12"]


class LostWork(ProofTest):
    def prover(self, redirected: bool, *options: str) -> subprocess.Popen[bytes]:
        """A prover that has begun `p`, by --output or as its standard output."""
        (self.folder / "p").unlink(missing_ok=True)
        if redirected:
            with open(self.folder / "p", "wb") as file:
                process = self.launch(*ENDLESS, *options, stdout=file)
        else:
            process = self.launch(*ENDLESS, *options, "--output", "p")
        self.wait_until(lambda: self.content().startswith(HEADER))
        return process

    def check_reached(self, message: str) -> None:
        found = re.search(r"had reached (\w+) after (\d+) iterations", message)
        assert found, message
        self.assertEqual(self.hashjit("chain", "-a", "md5", "-n", found[2], START).strip(), found[1])

    def wait_until_catching(self, process: subprocess.Popen[bytes]) -> None:
        status = Path("/proc", str(process.pid), "status")
        mask = 1 << (signal.SIGINT - 1)
        self.wait_until(lambda: int(status.read_text().split("SigCgt:")[1].split()[0], 16) & mask != 0)

    def wait_until_hashing(self, process: subprocess.Popen[bytes]) -> None:
        """A prover reads its header back before it hashes, and only hashing takes two ticks of its time."""

        def user_ticks() -> int:
            return int(Path("/proc", str(process.pid), "stat").read_text().rpartition(")")[2].split()[11])

        before = user_ticks()
        self.wait_until(lambda: user_ticks() >= before + 2)

    def kill_at_first_sync(self, *arguments: str) -> None:
        if not shutil.which("strace") or self.execute(["strace", "true"]).returncode != 0:
            self.skip("strace is missing or can't trace")
        tracer = ["strace", "-f", "-e", "trace=fdatasync", "-e", "inject=fdatasync:signal=KILL"]
        self.assertIn(b"fdatasync(", self.execute([*tracer, HASHJIT, *arguments]).stderr)

    def test_a_signal_loses_nothing(self) -> None:
        for number in [signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGUSR1, signal.SIGRTMAX]:
            for redirected in [False, True]:
                prover = self.prover(redirected, "--segments", "1")
                prover.send_signal(number)
                message = self.outcome(prover, -number)[1]
                report = self.report("--partial")
                self.assertEqual((report["segments"], report["finished"]), (1, False))
                self.assertIn(f"all {report['iterations']:,} iterations", message)

    def test_a_pipe_gets_checkpoints_unasked_and_one_on_a_signal(self) -> None:
        prover = self.launch(*ENDLESS)
        assert prover.stdout
        text = b"".join(prover.stdout.readline() for _ in range(4))
        prover.send_signal(signal.SIGINT)
        self.write("p", text + prover.stdout.read())
        self.outcome(prover, -signal.SIGINT)
        self.assertGreater(self.report("--partial")["segments"], 1)

    def test_a_redirected_prover_holds_the_lock_and_may_be_killed(self) -> None:
        prover = self.prover(True)
        self.refuses("another prover", *PROVE, "--resume", "p", "--for", "1s")
        self.wait_until(lambda: self.content() != HEADER)
        prover.kill()
        prover.wait()
        self.hashjit(*PROVE, "--resume", "p", "--for", "1ms")
        self.assertGreater(self.report()["segments"], 1)

    def test_the_file_is_synced_while_the_prover_runs(self) -> None:
        # A prover that syncs only at its end has written `end` by then.
        self.kill_at_first_sync(*PROVE, "--start", START, "--for", "60s", "--output", "p")
        self.assertNotIn(b"end", self.content())

    def test_a_picture_is_synced_before_it_takes_the_place_of_another(self) -> None:
        sweep = ["avalanche", "-a", "md5", "--rounds", "2", "--samples", "8"]
        self.kill_at_first_sync(*sweep, "--svg", self.write("p", b"old"))
        self.assertEqual(self.content(), b"old")

    def test_a_replaced_file_is_saved(self) -> None:
        for redirected in [False, True]:
            for replacement in [PARTIAL, None]:
                prover = self.prover(redirected)
                self.take_away(replacement)
                message = self.outcome(prover, 2)[1]
                self.assertEqual(self.content(), replacement or b"")
                saved = f"p.saved-{prover.pid}"
                self.assertIn(saved, message)
                end = re.findall(r"end +(\w+)", self.hashjit(*VERIFY, "--partial", saved))[0]
                self.assertIn(f"had reached {end}", message)

    def test_a_moved_file_is_still_written(self) -> None:
        prover = self.prover(False, "--every", "10ms")
        moved = (self.folder / "p").rename(self.folder / "q")
        size = moved.stat().st_size
        self.wait_until(lambda: moved.stat().st_size > size + 500)
        prover.terminate()
        self.assertIn("iterations written", self.outcome(prover, -signal.SIGTERM)[1])

    def test_a_file_that_was_rewritten_in_place_is_left_alone(self) -> None:
        for redirected in [False, True]:
            prover = self.prover(redirected, "--segments", "1")
            self.wait_until_hashing(prover)
            self.write("p", b"mine")
            prover.terminate()
            message = self.outcome(prover, -signal.SIGTERM)[1]
            self.assertIn("changed by another program", message)
            self.check_reached(message)
            self.assertEqual(self.content(), b"mine")

    def test_a_rewrite_that_keeps_the_size_is_noticed(self) -> None:
        for redirected in [False, True]:
            prover = self.prover(redirected, "--every", "10ms")
            self.wait_until(lambda: len(self.content()) > 500)
            with open(self.folder / "p", "r+b") as file:
                file.write(b"mine")
            prover.terminate()
            self.assertIn("changed by another program", prover.communicate()[1].decode())

    def test_a_closed_pipe_leaves_the_last_value_on_standard_error(self) -> None:
        prover = self.launch(*ENDLESS, "--every", "1ms")
        assert prover.stdout
        prover.stdout.readline()
        prover.stdout.close()
        self.check_reached(self.outcome(prover, -signal.SIGPIPE)[1])

    def test_a_stopped_chain_says_how_to_go_on(self) -> None:
        chain = self.launch("chain", "-a", "md5", "-n", "1e12", START, value(1))
        self.wait_until_catching(chain)
        chain.send_signal(signal.SIGINT)
        output, message = self.outcome(chain, -signal.SIGINT)
        notice, *values = message.splitlines()
        done, left = re.findall(r"\d+", notice)
        self.assertEqual((output, int(done) + int(left)), ("", 10**12))
        self.assertEqual(values, self.hashjit("chain", "-a", "md5", "-n", done, START, value(1)).split())

    def test_a_long_chain_that_cannot_be_written_goes_to_standard_error(self) -> None:
        command = ["chain", "-a", "md5", "-n", "1e6", START]
        with open("/dev/full", "wb") as full:
            message = self.outcome(self.launch(*command, stdout=full), 2)[1]
        self.assertIn(":\n" + self.hashjit(*command), message)
