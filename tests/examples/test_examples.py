"""Runs each example on its own sample and on real data, and checks what it prints against hashlib."""

import hashlib
import hmac
import json
import os
import random
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path
from typing import Any

SOLANA_PROOF = Path(__file__).parents[2] / "examples" / "solana-mainnet.proof"


def run(name: str, *arguments: str, stdin: str = "") -> tuple[int, str]:
    program = Path(os.environ["HASHJIT_EXAMPLES"]) / name
    done = subprocess.run([program, *arguments], input=stdin, capture_output=True, text=True, check=False)
    return done.returncode, (done.stdout + done.stderr).strip()


def run_on(name: str, lines: list[str]) -> tuple[int, str]:
    return run(name, "/dev/stdin", stdin="\r\n".join(lines))


def sha256(value: bytes, times: int = 1) -> bytes:
    for _ in range(times):
        value = hashlib.sha256(value).digest()
    return value


def keccak256(message: bytes) -> bytes:
    """Follows FIPS 202's algorithms, with the older padding. The message fits one block."""

    def rotated(word: int, bits: int) -> int:
        return (word << bits % 64 | word >> -bits % 64) % 2**64

    block = int.from_bytes(message + b"\1", "little") | 1 << 1087
    a = [[block >> 64 * (x + 5 * y) & 2**64 - 1 for y in range(5)] for x in range(5)]
    register = 1
    for _ in range(24):
        c = [a[x][0] ^ a[x][1] ^ a[x][2] ^ a[x][3] ^ a[x][4] for x in range(5)]
        a = [[word ^ c[x - 1] ^ rotated(c[x - 4], 1) for word in a[x]] for x in range(5)]
        x, y, carried = 1, 0, a[1][0]
        for t in range(24):
            x, y = y, (2 * x + 3 * y) % 5
            a[x][y], carried = rotated(carried, (t + 1) * (t + 2) // 2), a[x][y]
        a = [[a[x][y] ^ ~a[x - 4][y] & a[x - 3][y] for y in range(5)] for x in range(5)]
        for j in range(7):
            a[0][0] ^= (register & 1) << 2**j - 1
            register = register << 1 ^ (register >> 7) * 0x171
    return b"".join(a[x][0].to_bytes(8, "little") for x in range(4))


def sorted_tree_root(claims: list[tuple[int, int]]) -> str:
    leaves = sorted(keccak256(keccak256((who << 256 | amount).to_bytes(64))) for who, amount in claims)
    tree = [b""] * (len(leaves) - 1) + leaves[::-1]
    for i in reversed(range(len(leaves) - 1)):
        tree[i] = keccak256(b"".join(sorted(tree[2 * i + 1 : 2 * i + 3])))
    return "0x" + tree[0].hex()


class Examples(unittest.TestCase):
    def published(self, key: str) -> Any:
        folder = os.environ.get("HASHJIT_VECTORS")
        if not folder:
            print(f"\nSKIPPED: the example on {key}: HASHJIT_VECTORS is not set", flush=True)
            self.skipTest("no vectors")
        return json.loads(Path(folder, "jobs.json").read_text())[key]

    def output_of(self, tool: str, *arguments: str) -> str:
        if not shutil.which(tool):
            print(f"\nSKIPPED: the example beside {tool}: it is not installed", flush=True)
            self.skipTest(f"no {tool}")
        return subprocess.check_output([tool, *arguments], text=True).strip()

    def files_of(self, sizes: list[int]) -> list[str]:
        folder = self.enterContext(tempfile.TemporaryDirectory())
        paths = [Path(folder, str(i)) for i in range(len(sizes))]
        for path, size in zip(paths, sizes, strict=True):
            path.write_bytes(random.Random(size).randbytes(size))
        return list(map(str, paths))

    def test_fsverity_digest(self) -> None:
        # A block holds 128 digests, so these trees have from none to three levels.
        files = self.files_of([0, 1, 4096, 4097, 128 * 4096, 128 * 4096 + 1])
        for salt in ("", "5a", "c3" * 32):
            for file in files:
                expected = self.output_of("fsverity", "digest", *([f"--salt={salt}"] if salt else []), file)
                self.assertEqual(run("fsverity_digest", file, salt), (0, expected))
        self.assertEqual(run("fsverity_digest", files[0], "00" * 33), (2, "a salt has at most 32 bytes"))
        self.assertEqual(run("fsverity_digest", "/")[0], 2)

    def test_git_objects(self) -> None:
        files = self.files_of([i**3 for i in range(70)])
        for name in ("sha1", "sha256"):
            repository = self.enterContext(tempfile.TemporaryDirectory())
            git = ["git", f"--git-dir={repository}"]
            self.output_of(*git, "init", "--quiet", "--bare", f"--object-format={name}")
            expected = self.output_of(*git, "hash-object", "--no-filters", *files)
            self.assertEqual(run("git_objects", name, *files), (0, expected))
        self.assertEqual(run("git_objects", "sha1", "/")[0], 2)

    def test_sorted_tree(self) -> None:
        # The README of @openzeppelin/merkle-tree has this root for the same two claims.
        root = "0xd4dee0beab2d53f2cc83e567171bd2820e49898130a22622b10ead383e90bd77"
        self.assertEqual(run("sorted_tree"), (0, root))
        choose = random.Random(1)
        for count in (1, 3, 8, 45):
            claims = [(choose.getrandbits(160), choose.getrandbits(5 * i + 9)) for i in range(count)]
            lines = [f"{who:#042x} {amount:#x}" for who, amount in claims]
            self.assertEqual(run_on("sorted_tree", lines), (0, sorted_tree_root(claims)))
        self.assertEqual(run_on("sorted_tree", []), (2, "a tree needs a claim"))
        self.assertEqual(run_on("sorted_tree", ["0x11 0x1"]), (2, "claim 1: expected 0xADDRESS 0xAMOUNT"))

    def test_embed(self) -> None:
        status, text = run("embed")
        self.assertEqual(status, 0)
        expected = [
            sha256(b"abc"),
            sha256(b"abc"),
            sha256(b"one") + sha256(b"") + sha256(b"three"),
            sha256(b"seed", 1001),
            hmac.digest(b"key", b"abc", "sha256"),
        ]
        self.assertEqual(text.split()[1::2], [value.hex() for value in expected])
        self.assertEqual(run("embed", "sha257")[0], 2)

    def test_embed_c(self) -> None:
        text = "abc" * 50000
        self.assertEqual(run("embed_c", "sha384", stdin=text), (0, hashlib.sha384(text.encode()).hexdigest()))
        self.assertEqual(run("embed_c", "sha257")[0], 2)

    def test_verify_vdf(self) -> None:
        end = "8ee20607dcf1d9393cf5a2f2c9f7babe167dbdd267491b513c73d2cbf87413f5"
        self.assertEqual(run("verify_vdf", str(SOLANA_PROOF)), (0, f"1600000 iterations lead to {end}"))
        changed = SOLANA_PROOF.read_text().replace("14613", "14612").splitlines()
        self.assertEqual(run_on("verify_vdf", changed), (1, "segment 2 on line 8 is wrong"))

    def test_mmx_proof(self) -> None:
        values = [sha256(word) for word in (b"input", b"prev", b"reward_addr")]
        value = sha256(sha256(values[0] + values[1]) + values[2])
        for _ in range(8):
            value = sha256(value, 250000)
            values.append(value)
        verdict = f"2000000 iterations lead to {value.hex()}"
        lines = [value.hex() for value in values]
        self.assertEqual(run("mmx_proof"), (0, f"synthetic sample\n{verdict}"))
        self.assertEqual(run_on("mmx_proof", lines), (0, verdict))
        self.assertEqual(run_on("mmx_proof", lines[:5] + lines[6:]), (1, "checkpoint 3 is wrong"))

    def test_solana_entries(self) -> None:
        self.assertRegex(run("solana_entries")[1], "^synthetic sample\n16 entries lead to ")
        entries = self.published("solana_entries")["entries"]
        lines = [" ".join([str(e["num_hashes"]), e["hash"], *e["signatures"]]) for e in entries]
        self.assertEqual(run_on("solana_entries", lines), (0, f"16 entries lead to {entries[-1]['hash']}"))
        lines[2] += " " + "00" * 64
        self.assertEqual(run_on("solana_entries", lines), (1, "entry 3 is wrong"))

    def test_solana_entries_follow_agave(self) -> None:
        start, signature = sha256(b"start"), bytes(range(64))
        mixed = sha256(start + sha256(b"\0" + signature)).hex()
        lines = [f"0 {start.hex()}", f"0 {mixed} {signature.hex()}", f"0 {mixed}"]
        self.assertEqual(run_on("solana_entries", lines), (0, f"2 entries lead to {mixed}"))
        unhashed = f"0 {start.hex()} {signature.hex()}"
        self.assertEqual(run_on("solana_entries", [lines[0], unhashed]), (1, "entry 2 is wrong"))
        for count in (0, 1):
            self.assertEqual(run_on("solana_entries", lines[:count]), (0, "no entries to check"))
        self.assertEqual(run("solana_entries", "/"), (2, "can't read /"))

    def test_bitcoin_block(self) -> None:
        self.assertRegex(run("bitcoin_block")[1], "^synthetic sample\n99 transactions have the root ")
        block = self.published("bitcoin")["blocks"][0]
        verdict = f"213 transactions have the root {block['expected_merkle_root']}"
        self.assertEqual(run_on("bitcoin_block", block["raw_txs"]), (0, verdict))

    def test_pow_gate(self) -> None:
        nonce = next(n for n in range(10**6) if sha256(b"a challenge%d" % n) < b"\x00\x04")
        self.assertEqual(run("pow_gate", "14", "a challenge"), (0, str(nonce)))
        self.assertEqual(run("pow_gate", "14", "a challenge", str(nonce)), (0, "open"))
        self.assertEqual(run("pow_gate", "14", "a challenge", str(nonce - 1)), (1, "shut"))
        self.assertEqual(run("pow_gate", "65", "a challenge"), (2, "BITS is at most 64"))
        self.assertEqual(run("pow_gate", "0x10", "a challenge", "1"), (2, "BITS must be a decimal number"))

    def test_lms_chains(self) -> None:
        self.assertEqual(run("lms_chains"), (0, "synthetic sample\nthe signature is valid"))
        chains = self.published("lms_rfc8554")[0]["computed_chains"]
        lines = [f"{c['prefix']} {c['j_from']} {c['j_until']} {c['start']}" for c in chains]
        self.assertEqual(run_on("lms_chains", lines), (0, "\n".join(c["computed_end"] for c in chains)))


if __name__ == "__main__":
    unittest.main()
