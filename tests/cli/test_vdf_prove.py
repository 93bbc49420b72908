"""Proofs that are written to a file, and resumed."""

import hashlib
import resource

from proof_support import HEADER, LINES, PARTIAL, PROOF, PROVE, START, VERIFY, WRONG, ProofTest, line, value
from support import HASHJIT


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

    def test_every_truncation_resumes_from_its_last_whole_line(self) -> None:
        for size in range(len(PROOF) + 1):
            kept = max(0, PROOF[: min(size, len(PARTIAL))].count(b"\n") - 3)
            expected = HEADER + b"".join(LINES[:kept]) + line(10 * kept, 30) + b"end\n"
            self.assertEqual(self.resumed(PROOF[:size], "-n", "30", "--start", START), expected, size)

    def test_every_truncation_of_a_crlf_header_begins_again(self) -> None:
        header, proof = (text.replace(b"\n", b"\r\n") for text in [HEADER, HEADER + LINES[0] + b"end\n"])
        for size in range(header.index(b"\n"), len(header)):
            self.assertEqual(self.resumed(header[:size], "-n", "10", "--start", START), proof, size)

    def test_zero_bytes_at_the_end_are_taken_away(self) -> None:
        for zeros in [bytes(1), bytes(300_000)]:
            for text in [PARTIAL, PARTIAL + b"10 ab", PROOF]:
                self.assertEqual(self.resumed(text + zeros, "-n", "30"), PARTIAL + line(20, 30) + b"end\n")
            self.assertEqual(self.resumed(PARTIAL + b"# a" + zeros, "-n", "20"), PARTIAL + b"# a\nend\n")
            self.assertEqual(self.resumed(PROOF + zeros, "-n", "20"), PROOF)
            for text in [b"", HEADER[:-5]]:
                begun_again = self.resumed(text + zeros, "-n", "20", "--segments", "2", "--start", START)
                self.assertEqual(begun_again, PROOF)

    def test_a_wrong_last_segment_is_not_extended(self) -> None:
        long = f"2000000 {START}\n".encode()  # checked beside the proving
        for text, options in [
            (PARTIAL + WRONG + b"end\n", "-n 40"),
            (PARTIAL + WRONG, "-n 30"),
            (PARTIAL + WRONG + b"end\n", "-n 30"),
            (PARTIAL + long + b"end\n", "-n 2000020"),
            (PARTIAL + long + LINES[0] + line(10, 11), "-n 2000040"),  # as two killed provers leave it
            (PARTIAL + long + b"end\n# signed\n", "-n 2000021"),
            (PARTIAL + long + b"end\n", "--for 1d --every 1ms"),
        ]:
            prover = self.launch(*PROVE, "--resume", self.write("p", text), *options.split())
            self.assertIn("(line 6) doesn't reach its checkpoint", self.outcome(prover, 1)[1])
            self.assertEqual(self.content(), text)

    def test_a_proof_has_no_end_while_its_check_runs(self) -> None:
        text = HEADER + f"{10**12} {START}\n".encode()
        prover = self.launch(*PROVE, "--resume", self.write("p", text + b"end\n"), "-n", str(10**12 + 10))
        self.wait_until(lambda: LINES[0] in self.content())
        prover.kill()
        prover.wait()
        self.assertEqual(self.content(), text + LINES[0])

    def test_a_last_segment_may_be_long_or_have_a_mixin(self) -> None:
        mixed = hashlib.md5(bytes.fromhex(value(22) + START)).hexdigest()
        self.resumed(PARTIAL + f"3 {mixed} {START}\n".encode(), "-n", "2e6", "--segments", "1")
        self.resumed(self.content(), "-n", "2000001")
        self.assertEqual(self.report()["segments"], 5)

    def test_a_total_that_is_reached_only_finishes_the_proof(self) -> None:
        for text in [PROOF, PARTIAL, PARTIAL + b"en", PARTIAL + b"10 ab"]:
            self.assertEqual(self.resumed(text, "-n", "20"), PROOF)
        self.assertEqual(self.resumed(PROOF + b"# signed\n", "-n", "20"), PROOF + b"# signed\n")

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
            ("line 5: a zero byte", HEADER + LINES[0] + bytes(9) + LINES[1], "-n 30"),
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
            reached = f"; the chain had reached {value(30)} after 30 iterations in all\n"
            self.assertEqual(result.returncode, 2)
            self.assertEqual(result.stderr.decode(), "hashjit: p: File too large" + reached)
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
