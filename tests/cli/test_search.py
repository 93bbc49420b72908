"""`hashjit search` against plain loops over hashlib."""

import hashlib
import itertools
import re
import signal
from collections.abc import Callable
from pathlib import Path

from proof_support import ProofTest

DECIMAL = ("search", "--layout", "input=3,counter=dec", "--input", "616263")


def first_hit(digest_of: Callable[[int], bytes], is_hit: Callable[[bytes], bool], first: int = 0) -> str:
    counter = next(n for n in itertools.count(first) if is_hit(digest_of(n)))
    return f"{counter} {digest_of(counter).hex()}\n"


def decimal(name: str) -> Callable[[int], bytes]:
    return lambda n: hashlib.new(name, b"abc%d" % n).digest()


class Search(ProofTest):
    def test_zero_bits_count_from_the_left(self) -> None:
        for name, first in [("sha256", 0), ("md5", 99_990), ("sha512", 10**19 - 50)]:
            expected = first_hit(decimal(name), lambda digest: int.from_bytes(digest[:2]) < 8, first)
            found = self.hashjit(*DECIMAL, "-a", name, "--zero-bits", "13", "--from", str(first))
            self.assertEqual(found, expected)

    def test_matches_the_start_of_the_digest_in_the_bits_of_a_mask(self) -> None:
        expected = first_hit(decimal("sha256"), lambda digest: digest.startswith(b"\xca\xfe"))
        self.assertEqual(self.hashjit(*DECIMAL, "--match", "cafe", "--threads", "3"), expected)
        expected = first_hit(decimal("sha256"), lambda digest: digest.hex().endswith("abc"))
        self.assertEqual(
            self.hashjit(*DECIMAL, "--match", "ff" * 30 + "fabc", "--mask", "00" * 30 + "0fff"), expected
        )

    def test_finds_the_nonce_of_the_first_bitcoin_block(self) -> None:
        root = "3ba3edfd7a7b12b27ac72c3e67768f617fc81bc3888a51323a9fb8aa4b1e5e4a"
        header = "01000000" + "00" * 32 + root + "29ab5f49ffff001d"
        wanted = ("--match", "00" * 32, "--mask", "00" * 28 + "ff" * 4, "--from", "2083000000")
        found = self.hashjit("search", "--layout", "input=76,counter=4le/digest", "--input", header, *wanted)
        self.assertRegex(found, "^2083236893 6fe28c0ab6f1b372.*00000000\n$")

    def test_no_match_gives_status_1(self) -> None:
        counter, digest = self.hashjit(*DECIMAL, "--zero-bits", "10").split()
        self.assertEqual(
            self.hashjit(*DECIMAL, "--match", digest, "-n", str(int(counter) + 1)).split()[0], counter
        )
        for words, tried in [
            ((*DECIMAL, "-n", counter), int(counter)),
            ((*DECIMAL, "-n", "0"), 0),
            ((*DECIMAL, "--from", str(2**64 - 5)), 5),
            (("search", "--layout", "counter=2"), 65536),
        ]:
            output, message = self.outcome(self.launch(*words, "--match", digest), 1)
            self.assertEqual(output, "")
            self.assertIn(f"no match among {tried} counters", message)

    def test_a_stopped_search_says_how_to_go_on(self) -> None:
        search = self.launch(*DECIMAL, "--zero-bits", "200", "--from", "7", "-n", "1e15")
        status = Path("/proc", str(search.pid), "status")
        caught = 1 << (signal.SIGINT - 1)
        self.wait_until(lambda: int(status.read_text().split("SigCgt:")[1].split()[0], 16) & caught != 0)
        search.send_signal(signal.SIGINT)
        output, message = self.outcome(search, -signal.SIGINT)
        [(first, left)] = re.findall(r"--from (\d+) -n (\d+) goes on", message)
        self.assertEqual((output, int(first) + int(left)), ("", 10**15 + 7))
        self.assertGreater(int(first), 7)

    def test_shows_progress_on_a_terminal(self) -> None:
        self.assertIn(b"searching: ", self.on_terminal(*DECIMAL, "--zero-bits", "200", until=b"H/s"))

    def test_refusals_name_the_cause(self) -> None:
        self.refuses("--zero-bits or --match is required", *DECIMAL)
        self.refuses("the digest has 256 bits", *DECIMAL, "--zero-bits", "257")
        self.refuses("excludes", *DECIMAL, "--zero-bits", "1", "--match", "00")
        self.refuses("--match has 33 bytes", *DECIMAL, "--match", "00" * 33)
        self.refuses("--mask", *DECIMAL, "--match", "0000", "--mask", "ff")
        self.refuses("nothing can match", *DECIMAL, "-a", "md5,digest_bits=9", "--match", "ffff")
        for layout, cause in {
            "input=3,counter=4": "needs 3 bytes of --input",
            "const=00": "no `counter`",
            "digest,counter=4": "is a chain",
            "secret=4,counter=4": "no midstate or secret",
            "counter=21dec": "from 1 to 20",
        }.items():
            self.refuses(cause, "search", "--layout", layout, "--zero-bits", "1")

    def test_other_commands_take_a_search_or_say_why_not(self) -> None:
        self.assertIn(
            "search:0+4:counter=9dec", self.hashjit("explain", "--shape", "search:0+4:counter=9dec")
        )
        self.assertIn("output[0..3]", self.hashjit("emit", "--as", "ir", "--shape", "search:0+4:counter=4"))
        kernel = self.hashjit("emit", "--as", "opencl", "--shape", "search:0+4:counter=9dec")
        self.assertIn("__kernel void sha256_search(", kernel)
        self.refuses("as in counter=8dec", "explain", "--shape", "layout:counter=dec")
        self.refuses("takes no decimal counter", "emit", "--as", "c", "--shape", "layout:counter=8dec")
        self.refuses("asm, bin, ir and opencl", "emit", "--as", "c", "--shape", "search:0+4:counter=4")
        self.refuses("from 1 to 2", "explain", "--shape", "search:30+4:counter=4")
