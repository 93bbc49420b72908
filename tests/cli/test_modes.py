"""Each command with a sponge, HAIFA and BLAKE3's tree."""

import hashlib
import json

from support import CommandTest

ROUNDS = {"sha3-256": 24, "blake2s": 10, "blake3": 7, "ascon-hash256": 12}
BLOCK_SIZES = {"sha3-256": 136, "blake2s": 64, "blake3": 64, "ascon-hash256": 8}
ZEROS = "00" * 32


class Modes(CommandTest):
    def digest(self, spec: str, message: bytes) -> str:
        return self.hashjit("sum", "-a", spec, stdin=message).split()[0]

    def test_a_padded_block_gives_the_digest(self) -> None:
        state = self.hashjit("compress", "-a", "sha3-256", "61626306" + "00" * 131 + "80").strip()
        self.assertEqual((len(state), state[:64]), (400, hashlib.sha3_256(b"abc").hexdigest()))

    def test_mode_words_mark_a_last_block(self) -> None:
        iv = "6b08e647:bb67ae85:3c6ef372:a54ff53a:510e527f:9b05688c:1f83d9ab:5be0cd19"
        state = b"".join(bytes.fromhex(word)[::-1] for word in f"{iv}:00000000:00000000:ffffffff".split(":"))
        after = self.hashjit("compress", "-a", "blake2s", "--state", state.hex(), "00" * 64)
        self.assertEqual(after, hashlib.blake2s(bytes(64)).hexdigest() + "4000000000000000ffffffff\n")
        self.refuses("ends in 3 mode words", "compress", "-a", "blake2s", "--state", ZEROS, "00" * 64)

    def test_a_trace_has_every_round_and_ends_in_the_state(self) -> None:
        for spec, rounds in ROUNDS.items():
            block = "5a" * BLOCK_SIZES[spec]
            _, *rows, state = self.hashjit("compress", "-a", spec, "--trace", block).splitlines(keepends=True)
            self.assertEqual([int(row.split()[0]) for row in rows], list(range(rounds)))
            self.assertEqual(state, self.hashjit("compress", "-a", spec, block))
            other = self.hashjit("compress", "-a", spec, "--blocks2", "00" + block[2:], block)
            self.assertIn("no collision: the outputs differ", other)

    def test_a_sponges_trace_shows_the_block_with_its_first_round(self) -> None:
        trace = self.hashjit("compress", "-a", "ascon-hash256,rounds=2", "--trace", "0102030405060708")
        head, first, second, _ = (line.split() for line in trace.splitlines())
        self.assertEqual((head, first[1]), (["round", "W", *"abcde"], "0807060504030201"))
        self.assertEqual((len(first), len(second)), (7, 6))

    def test_chains_and_proofs(self) -> None:
        for spec in ROUNDS:
            twice = self.digest(spec, bytes.fromhex(self.digest(spec, bytes(32))))
            self.assertEqual(self.hashjit("chain", "-a", spec, "-n", "2", ZEROS), twice + "\n")
            proof = self.hashjit("vdf", "prove", "-a", spec, "--start", ZEROS, "-n", "2", "--segments", "2")
            verdict = json.loads(
                self.hashjit("vdf", "verify", "-a", spec, "--json", "-", stdin=proof.encode())
            )
            self.assertEqual(verdict["end"], twice)

    def test_one_round_is_biased_and_four_are_not(self) -> None:
        for spec in ROUNDS:
            for rounds, random in [("1", False), ("4", True)]:
                sweep = self.hashjit(
                    "avalanche", "-a", spec, "--rounds", rounds, "--samples", "256", "--json"
                )
                self.assertEqual(json.loads(sweep)["counts"][0]["looks_random"], random, (spec, rounds))

    def test_a_listed_program_is_the_same_hash(self) -> None:
        message = bytes(range(250)) * 9
        for spec in ROUNDS:
            program = self.write("mine.hj", self.hashjit("list", f"{spec},rounds=3").encode())
            self.assertEqual(self.digest(program, message), self.digest(f"{spec},rounds=3", message))

    def test_kernels_are_explained_audited_and_emitted(self) -> None:
        for name in ROUNDS:
            spec = f"{name},rounds=2"
            report = json.loads(self.hashjit("explain", "-a", spec, "--shape", "chain", "--json"))
            self.assertEqual({kernel["fallback"] for kernel in report["shapes"][0]["kernels"]}, {None})
            self.assertIn("chain", self.hashjit("audit", "-a", spec, "--shape", "chain"))
            for form, sign in [
                ("asm", "ret"),
                ("c", "uint8_t"),
                ("opencl", "kernel"),
                ("verilog --stages 2", "endmodule"),
            ]:
                self.assertIn(sign, self.hashjit("emit", "-a", spec, "--as", *form.split()))

    def test_a_trees_long_digest_is_explained_as_one_lane(self) -> None:
        report = self.hashjit("explain", "-a", "blake3,digest_bits=512", "--shape", "chain", "--json")
        (kernel,) = json.loads(report)["shapes"][0]["kernels"]
        self.assertEqual(kernel["lanes"], 1)
        self.assertIn("256 bits of its output", kernel["reason"])

    def test_the_audit_of_a_tree_covers_its_long_output(self) -> None:
        self.assertRegex(self.hashjit("audit", "-a", "blake3,rounds=1"), r"passed .* root output\n")
