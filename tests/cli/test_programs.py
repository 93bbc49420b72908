"""Hash programs and overrides in every command, and the catalogue's hashes that are only programs."""

import ast
import hashlib
import json
import re
import shutil
import xml.etree.ElementTree as ET

from support import HASHJIT, CommandTest

# Its block of five words is no power of two, and it makes two rounds for each of `rounds`.
TOY = b"""# hashjit-program 1
word_bits = 32
byte_order = "big"
mode = merkle_damgard(block_words=5, length_words=1)
rounds = param("rounds", 6, 1, 50)
iv = [1, 2]
digest_bits = 64

def compress(state, block):
    a, b = state
    for t in each_round(2 * rounds):
        a, b = b, rotl(a + block[t % 5], 7) ^ b
    return [a, b]
"""


def toy_rounds(block: list[int], count: int) -> list[str]:
    a, b, states = 1, 2, []
    for t in range(count):
        total = (a + block[t % 5]) % 2**32
        a, b = b, (total << 7 | total >> 25) % 2**32 ^ b
        states.append(f"{a:08x} {b:08x}")
    return states


class ProgramTest(CommandTest):
    def digest(self, spec: str) -> str:
        return self.hashjit("sum", "-a", spec, stdin=b"abc").split()[0]

    def listed(self, spec: str, name: str = "mine.hj") -> str:
        return self.write(name, self.hashjit("list", spec).encode())


class Files(ProgramTest):
    def test_a_listed_program_is_python_gives_its_hash_and_checks_it(self) -> None:
        names = [entry["name"] for entry in json.loads(self.hashjit("list", "--json"))["specs"]]
        self.assertLessEqual({"sm3", "md4", "sha0"}, {*names})
        for spec in [*names, "SHA-0,rounds=9,digest_bits=12", "sha256,rounds=2,constants=1:2,iv=primes-5"]:
            program = self.hashjit("list", spec)
            ast.parse(program)
            if spec.startswith(("kmac", "siphash")):
                self.refuses("needs the argument 'key'", "sum", "-a", self.listed(spec))
                continue
            self.assertEqual(self.digest(self.listed(spec)), self.digest(spec), spec)
            changed = re.sub(r"rot[lr]\(", lambda call: "rotr(" if call[0] == "rotl(" else "rotl(", program)
            self.refuses("known answer fails", "sum", "-a", self.write("changed.hj", changed.encode()))
        self.refuses("did you mean 'sm3'", "list", "ms3")
        self.refuses("a program already", "list", "mine.hj")
        self.refuses("--json", "list", "sm3", "--json")

    def test_a_listed_program_can_be_edited(self) -> None:
        program = self.hashjit("list", "sha384")
        self.write("a.hj", f"{program}# Mine.\n".encode())
        self.assertEqual(self.digest("a.hj"), self.digest("sha384"))
        self.write("b.hj", f"{program},rounds=20\n".encode())
        self.assertEqual(self.digest("b.hj,digest_bits=8"), self.digest("sha384,rounds=20,digest_bits=8"))
        shorter = re.sub(r"known\(.*", "", program).replace('"digest_bits", 384', '"digest_bits", 128')
        self.assertEqual(self.digest(self.write("c.hj", shorter.encode())), self.digest("sha384")[:32])

    def test_keys_follow_a_file(self) -> None:
        expected = self.digest("sha256,rounds=20")
        toml = b'base = "sha256"\nrounds = 9'
        for name in [self.listed("sha256"), self.listed("sha256", "a,b=c.HJ"), self.write("a.toml", toml)]:
            self.assertEqual(self.digest(f"{name},rounds=20"), expected)
        self.assertEqual(self.digest(self.write("a.toml,b.toml", toml)), self.digest("sha256,rounds=9"))
        self.assertEqual(self.digest("sha256,name=mine.hj,rounds=20"), expected)
        self.assertEqual(self.digest("mine.hj,rounds=20,name=a.toml"), expected)

    def test_errors_name_the_file_and_keep_their_lines(self) -> None:
        self.write("bad.hj", TOY.replace(b"t % 5", b"a"))
        for command in ["sum", "explain", "audit", "tune", "avalanche"]:
            result = self.execute([HASHJIT, command, "-a", "bad.hj"])
            first, shown, *_ = result.stderr.decode().splitlines()
            self.assertEqual(result.returncode, 2)
            self.assertRegex(first, r"bad\.hj: line 12, column \d+: .*index")
            self.assertIn("a, b = b, rotl(a + block[a], 7) ^ b", shown)
        self.refuses("gone.hj: No such file", "sum", "-a", "gone.hj,rounds=2")
        self.refuses("toy.hj: 'rounds' is not KEY=VALUE", "sum", "-a", self.write("toy.hj", TOY) + ",rounds")
        self.refuses("bare.hj: line 1: a program starts with", "sum", "-a", self.write("bare.hj", TOY[20:]))

    def test_a_changed_round_fails_its_known_answer(self) -> None:
        changed = self.hashjit("list", "sha256").replace("[2, 13, 22]", "[2, 13, 21]")
        answer = self.digest("sha256,big_sigma0=2:13:21")
        self.refuses(f"the program gives {answer}", "sum", "-a", self.write("mine.hj", changed.encode()))


class Commands(ProgramTest):
    def test_tagged_lines_of_the_catalogue(self) -> None:
        self.write("abc", b"abc")
        for name, tag in [("sm3", "SM3"), ("md4", "MD4"), ("sha0", "SHA0"), ("sm3,rounds=32",) * 2]:
            digest = self.digest(name)
            ours = self.hashjit("sum", "-a", name, "--tag", "abc")
            self.assertEqual(ours, f"{tag} (abc) = {digest}\n")
            lines = f"{ours}{tag}(abc)= {digest}\n".encode()
            self.assertEqual(self.hashjit("sum", "-a", name, "-c", "--strict", stdin=lines), "abc: OK\n" * 2)

    def test_sm3_lines_of_other_tools(self) -> None:
        self.write("file", bytes(range(256)) * 5)
        for command in (["cksum", "-a", "sm3", "file"], ["openssl", "dgst", "-sm3", "file"]):
            if not shutil.which(command[0]) or (theirs := self.execute(command)).returncode != 0:
                self.skip(f"no {command[0]} with SM3")
            self.assertEqual(self.hashjit("sum", "-a", "SM3", "-c", stdin=theirs.stdout), "file: OK\n")

    def test_a_program_is_tagged_with_its_canonical_text(self) -> None:
        line = self.hashjit("sum", "-a", self.listed("md5"), "--tag", self.write("abc", b"abc"))
        self.assertRegex(line, rf"^program:[0-9a-f]{{64}} \(abc\) = {hashlib.md5(b'abc').hexdigest()}\n$")
        self.assertEqual(self.hashjit("sum", "-a", "mine.hj", "-c", stdin=line.encode()), "abc: OK\n")
        other = self.execute([HASHJIT, "sum", "-a", "mine.hj,rounds=9", "-c"], line.encode())
        self.assertEqual(other.returncode, 1)
        self.assertIn(b"a line is tagged 'program:", other.stderr)

    def test_a_proof_needs_its_program(self) -> None:
        spec, value = self.listed("md5"), bytes(16)
        proof = self.hashjit("vdf", "prove", "-a", spec, "--start", value.hex(), "-n", "9", "--segments", "3")
        for _ in range(9):
            value = hashlib.md5(value).digest()
        self.write("proof", proof.encode())
        report = json.loads(self.hashjit("vdf", "verify", "--json", "-a", spec, "proof"))
        self.assertEqual(report["end"], value.hex())
        self.assertIn(f"spec {report['spec']}\n", proof)
        for others in ([], ["-a", "md5"], ["-a", "mine.hj,rounds=63"]):
            self.refuses("with the same keys: -a FILE.hj", "vdf", "verify", *others, "proof")
        self.refuses("give the program itself", "vdf", "verify", "-a", report["spec"], "proof")

    def test_a_trace_shows_each_round(self) -> None:
        block, spec = [3, 0xFFFFFFFF, 5, 0x80000000, 7], self.write("toy.hj", TOY)
        words = ":".join(f"{word:x}" for word in block)
        heading, *rows, last = self.hashjit("compress", "-a", spec, "--trace", "--words", words).splitlines()
        states = toy_rounds(block, 12)
        self.assertEqual(heading.split(), ["round", "W", "a", "b"])
        self.assertEqual(rows, [f"{t:5}  {block[t % 5]:08x}  {state}" for t, state in enumerate(states)])
        self.assertEqual(last, states[-1].replace(" ", ":"))

    def test_a_state_may_exceed_a_digest(self) -> None:
        wide = TOY.replace(b"iv = [1, 2]", b"iv = [1, 2] + [9] * 38").replace(b"= state", b"= state[:2]")
        spec = self.write("wide.hj", wide.replace(b"return [a, b]", b"return [a, b] + state[2:]"))
        lines = self.hashjit("compress", "-a", spec, "--trace", "--words", "1:2:3:4:5").splitlines()
        self.assertEqual(
            lines[-1].split(":"), toy_rounds([1, 2, 3, 4, 5], 12)[-1].split() + ["00000009"] * 38
        )

    def test_a_sweep_takes_the_rounds_parameter(self) -> None:
        sweep = ["avalanche", "--json", "--samples", "64"]
        report = json.loads(self.hashjit(*sweep, "-a", self.write("toy.hj", TOY), "--svg", "toy.svg"))
        self.assertEqual([count["rounds"] for count in report["counts"]], [1, 2, 3, 4, 5, 6])
        self.assertEqual((report["input_bits"], report["output_bits"]), (160, 64))
        self.assertIn(
            "Avalanche of program:", "".join(ET.parse(self.folder / "toy.svg").getroot().itertext())
        )
        means = [
            [
                count["mean"]
                for count in json.loads(self.hashjit(*sweep, "--rounds", "3..5", "-a", a))["counts"]
            ]
            for a in ["md5", self.listed("md5")]
        ]
        self.assertEqual(means[0], means[1])
        fixed = TOY.replace(b'param("rounds", 6, 1, 50)', b"6")
        self.refuses('param("rounds"', *sweep, "-a", self.write("fixed.hj", fixed))
        growing = TOY.replace(b"digest_bits = 64", b"digest_bits = 8 * rounds")
        self.refuses("don't change with the rounds", *sweep, "-a", self.write("growing.hj", growing))

    def test_a_kernel_that_outgrows_the_stack_gives_way_to_a_narrower_one(self) -> None:
        rounds = b"""    v = [rotl(a, i) + block[i % 5] + i for i in range(700)]
    for t in each_round(1):
        for i in range(700):
            v[i] = rotl(v[i] + v[i - 1], 9) ^ v[(i * 7 + 1) % 700]
    for word in v:
        a, b = b, a + word
    return [a, b]
"""
        self.write("wide.hj", TOY[: TOY.index(b"    for t in")] + rounds)
        target = ["-a", "wide.hj", "--arch", "x86-64", "--backend", "avx512", "--shape", "blocks"]
        lanes = re.findall(r"; lanes +(\d+)", self.hashjit("emit", "--as", "asm", *target))
        self.assertLess(int(lanes[0]), 16)
        audited = json.loads(self.hashjit("audit", "--json", *target))["kernels"]
        self.assertEqual(max(kernel["lanes"] for kernel in audited), int(lanes[0]))

    def test_emitted_code_has_a_short_name(self) -> None:
        spec = self.listed("md4")
        for given, name in [("md4", "md4"), (spec, "program_[0-9a-f]{8}"), (f"{spec},name=toy", "toy")]:
            self.assertTrue(re.search(rf"\b{name}_blocks\(", self.hashjit("emit", "--as", "c", "-a", given)))
            verilog = self.hashjit("emit", "--as", "verilog", "--stages", "2", "-a", given)
            self.assertTrue(re.search(rf"module {name}_", verilog))
