"""chain, vdf, explain, emit and list, and what every command shares."""

import hashlib
import json
import os
import re

from support import HASHJIT, ROOT, CommandTest

ZERO = "00" * 32
ONES = "ff" * 32


def chain(value: str, iterations: int, spec: str = "sha256") -> str:
    for _ in range(iterations):
        value = hashlib.new(spec, bytes.fromhex(value)).hexdigest()
    return value


class EveryCommand(CommandTest):
    def test_each_help_has_an_example(self) -> None:
        commands = re.findall(r"^  ([a-z]+)  ", self.hashjit("--help"), re.MULTILINE)
        self.assertLessEqual(
            {"sum", "chain", "vdf", "compress", "avalanche", "explain", "emit", "list"}, {*commands}
        )
        for command in [*commands, "vdf prove", "vdf verify"]:
            self.assertRegex(self.hashjit(*command.split(), "--help"), rf"Examples?:\n  hashjit {command}")

    def test_version(self) -> None:
        self.assertRegex(self.hashjit("--version"), r"^hashjit \d+\.\d+\.\d+\n$")

    def test_unusable_command_lines(self) -> None:
        self.refuses("a command must come first")
        self.refuses("a command must come first", "-a", "md5", "sum")
        self.refuses("did you mean 'chain'", "chian")
        self.refuses("did you mean 'verify'", "vdf", "verfy")
        self.refuses("--colour", "list", "--colour")
        self.refuses("is required", "chain", ZERO)
        self.refuses("warp", "explain", "--backend", "warp")
        self.refuses("longer than 64 KiB", "explain", "-a", self.write("big.toml", b"#" * 70_000))
        for number in ["-1", "1e-6", "0x10", "1.5", "", str(2**64)]:
            self.refuses("-n needs a decimal number", "chain", "-n", number, ZERO)

    def test_lost_output_is_an_error(self) -> None:
        for line in [
            "list",
            f"chain -n 1 {ZERO}",
            "emit --as bin",
            f"vdf prove --start {ZERO} -n 999 --segments 999",
        ]:
            with open("/dev/full", "wb") as full:
                result = self.execute([HASHJIT, *line.split()], stdout=full)
            self.assertEqual(result.returncode, 2, line)
            self.assertIn(b"No space left on device", result.stderr)

    def test_long_work_shows_progress_on_a_terminal(self) -> None:
        long = 10**11
        self.write("proof", f"hashjit-proof 1\nspec sha256\nstart {ZERO}\n{long} {ZERO}\nend\n".encode())
        for line in [
            f"chain -n {long} {ZERO}",
            f"vdf prove --start {ZERO} -n {long} --segments 1",
            "vdf verify proof",
            "avalanche --rounds 64 --samples 100000000",
        ]:
            self.assertRegex(
                self.on_terminal(*line.split(), until=b" left"), rb"\r[a-z]+: \d+%, .*H/s, .* left"
            )


class Chain(CommandTest):
    def test_values_come_out_in_order(self) -> None:
        values = [f"{i:064x}" for i in range(13)]
        for count in [0, 1, 7000]:  # the last takes two slices
            self.assertEqual(
                self.hashjit("chain", "-n", str(count), *values).split(), [chain(v, count) for v in values]
            )

    def test_a_leading_zero_is_not_octal(self) -> None:
        self.assertEqual(self.hashjit("chain", "-n", "010", ZERO).strip(), chain(ZERO, 10))

    def test_values_from_standard_input(self) -> None:
        lines = f"0x{'AB' * 16}\r\n\r\n{'00' * 16}".encode("utf-8-sig")
        output = self.hashjit("chain", "-a", "md5", "-n", "3", "-", stdin=lines)
        self.assertEqual(output.split(), [chain("ab" * 16, 3, "md5"), chain("00" * 16, 3, "md5")])

    def test_bad_values(self) -> None:
        self.refuses("value 2 has 4 hex digits, and this spec needs 64", "chain", "-n", "1", ZERO, "abcd")
        self.refuses("value 1: ", "chain", "-n", "1", "g" * 64)
        self.refuses("holds no value", "chain", "-n", "1", "-")


class Vdf(CommandTest):
    def prove(self, *options: str) -> str:
        return self.hashjit("vdf", "prove", "--start", ONES, "-n", "1003", "--segments", "4", *options)

    def test_a_proof_verifies(self) -> None:
        proof = self.prove()
        self.assertEqual(proof.splitlines()[-2:], [f"253 {chain(ONES, 1003)}", "end"])
        report = json.loads(self.hashjit("vdf", "verify", "--json", "-", stdin=proof.encode()))
        expected = {
            "valid": True,
            "spec": "sha256",
            "start": ONES,
            "end": chain(ONES, 1003),
            "iterations": 1003,
        }
        self.assertEqual({key: report[key] for key in expected}, expected)

    def test_the_demo(self) -> None:
        output = self.hashjit("vdf", "verify", str(ROOT / "examples/solana-mainnet.proof"))
        for part in ["OK", "sha256", "45296998a6f8", "8ee20607dcf1", "1600000", "H/s", "rounds="]:
            self.assertIn(part, output)

    def test_a_short_proof_has_fewer_threads_and_a_wider_plan(self) -> None:
        report = json.loads(self.hashjit("explain", "--shape", "chain", "--json"))
        kernels = report["shapes"][0]["kernels"]
        for iterations, most_threads in [(1000, 1), (20_000, 2), (100_000, 4)]:
            proof = self.hashjit("vdf", "prove", "--start", ONES, "-n", str(iterations), "--segments", "4")
            ran = json.loads(
                self.hashjit("vdf", "verify", "--json", "--threads", "8", "-", stdin=proof.encode())
            )
            # How many of those start depends on the machine's cores.
            self.assertIn(ran["threads"], range(1, most_threads + 1))
            share = -(-4 // ran["threads"])
            kernel = next(kernel for kernel in kernels if kernel["min_jobs"] <= share)
            self.assertEqual((ran["lanes"], ran["plan"]), (kernel["lanes"], kernel["plan"]))

    def test_a_wrong_checkpoint_is_named(self) -> None:
        self.write("proof", b"# note\n" + self.prove().replace(chain(ONES, 750), ZERO).encode())
        self.assertIn("FAILED: segment 3 (line 7)", self.hashjit("vdf", "verify", "proof", status=1))
        report = json.loads(self.hashjit("vdf", "verify", "proof", "--json", status=1))
        self.assertEqual((report["valid"], report["bad_segment"], report["bad_line"]), (False, 3, 7))

    def test_unusable_proofs(self) -> None:
        cheap = self.write("cheap", self.prove("-a", "sha256,rounds=8").encode())
        self.assertIn("OK", self.hashjit("vdf", "verify", "-a", "sha256,rounds=8", cheap))
        self.refuses("sha256,rounds=8", "vdf", "verify", cheap)
        self.refuses("cut short", "vdf", "verify", "-", stdin=self.prove().removesuffix("end\n").encode())
        self.refuses("1002", "vdf", "verify", "--max-iterations", "1002", "-", stdin=self.prove().encode())
        self.refuses("gone: No such file", "vdf", "verify", "gone")
        self.refuses("Is a directory", "vdf", "verify", ".")
        self.refuses("segment", "vdf", "prove", "--start", ZERO, "-n", "3", "--segments", "4")


class Inspection(CommandTest):
    def test_list_names_the_backends_that_run(self) -> None:
        report = json.loads(self.hashjit("list", "--json"))
        self.assertIn("sha256-90r", [entry["name"] for entry in report["specs"]])
        self.assertIn("portable", report["backends"])
        for backend in report["backends"]:
            self.assertEqual(
                self.hashjit("chain", "--backend", backend, "-n", "2", ZERO).strip(), chain(ZERO, 2)
            )
        hidden = self.execute([HASHJIT, "list", "--json"], env={**os.environ, "HASHJIT_DISABLE": "sse,neon"})
        self.assertFalse({"avx2", "sha-ni", "neon"} & {*json.loads(hidden.stdout)["backends"]})

    def test_explain_gives_the_canonical_spec(self) -> None:
        spec = "SHA-256,constants=wrap,rounds=90"
        self.assertIn("sha256-90r", self.hashjit("explain", "-a", spec))
        self.assertEqual(json.loads(self.hashjit("explain", "-a", spec, "--json"))["spec"], "sha256-90r")

    def test_emit_serves_any_cpu(self) -> None:
        chain_for = ["emit", "--as", "asm", "--arch", "x86-64", "--shape", "chain"]
        for lanes in [1, 2]:
            code = self.hashjit(*chain_for, "--backend", "sha-ni", "--lanes", str(lanes))
            self.assertEqual(code.count("sha256rnds2"), 32 * lanes)
        self.assertIn("ymm", self.hashjit(*chain_for, "--backend", "avx2"))
        hidden = self.execute(
            [HASHJIT, "emit", "--as", "asm", "--backend", "sha-ni"], env={"HASHJIT_DISABLE": "sse"}
        )
        self.assertIn(b"sha256rnds2", hidden.stdout)

    def test_emit_writes_code_and_then_constants(self) -> None:
        code = self.execute(
            [HASHJIT, "emit", "--as", "bin", "--arch", "x86-64", "--backend", "sha-ni"]
        ).stdout
        self.assertTrue(code.startswith(bytes.fromhex("f30f1efa")))  # endbr64
        self.assertGreater(
            code.index((0x428A2F98).to_bytes(4, "little")), code.rindex(bytes.fromhex("0f38cb"))
        )

    def test_emit_refusals(self) -> None:
        self.assertIn(b"terminal", self.on_terminal("emit", "--as", "bin", until=b"\n"))
        self.refuses("--as", "emit", "--as", "pdf")
        self.refuses("--arch", "emit", "--as", "asm", "--arch", "vax")
        self.refuses("portable", "emit", "--as", "asm", "--backend", "portable")
        self.refuses("neon", "emit", "--as", "asm", "--backend", "neon", "--arch", "x86-64")
        self.refuses("round", "emit", "--as", "asm", "--shape", "round")
