"""`hashjit stream`, against hashlib."""

import hashlib
import itertools
import subprocess

from support import HASHJIT, CommandTest


class Stream(CommandTest):
    def stream(self, *options):
        result = self.execute([HASHJIT, "stream", *options])
        self.assertEqual((result.returncode, result.stderr), (0, b""))
        return result.stdout

    def test_a_counter_runs_on_across_batches_and_stops_inside_a_digest(self):
        expected = b"".join(hashlib.sha256(i.to_bytes(8, "little")).digest() for i in range(31_251))
        self.assertEqual(self.stream("--bytes", "1_000_001"), expected[:1_000_001])
        self.assertEqual(self.stream("--bytes", "0"), b"")

    def test_low_weights_come_in_order(self):
        bits = 55 * 8
        sets = itertools.chain.from_iterable(itertools.combinations(range(bits), n) for n in range(4))
        messages = (sum(1 << bits - 1 - bit for bit in ones).to_bytes(55, "big") for ones in sets)
        expected = b"".join(hashlib.md5(message).digest() for message in itertools.islice(messages, 100_000))
        self.assertEqual(self.stream("-a", "md5", "--input", "low-weight", "--bytes", "1.6e6"), expected)

    def test_sac_flips_each_bit_of_random_messages_in_turn(self):
        # This hash's digest is its message and then a byte of padding.
        program = self.write(
            "copy.hj",
            b'# hashjit-program 1\nword_bits = 64\nbyte_order = "little"\niv = [0] * 4\ndigest_bits = 192\n'
            b"mode = sponge(rate_words=3, first_pad=1, last_pad=0)\ndef permute(a):\n    return a\n",
        )
        options = ("-a", program, "--input", "sac", "--bytes", str(48 * 7000))
        output = self.stream(*options)
        messages = [int.from_bytes(output[at : at + 23], "big") for at in range(0, len(output), 24)]
        differences = [a ^ b for a, b in zip(messages[::2], messages[1::2], strict=True)]
        self.assertEqual(differences, [1 << 183 - pair % 184 for pair in range(7000)])
        self.assertEqual(len(set(messages)), 14000)
        self.assertEqual(self.stream(*options), output)
        self.assertNotEqual(self.stream(*options, "--seed", "1"), output)

    def test_a_reader_that_stops_ends_it_quietly(self):
        with subprocess.Popen([HASHJIT, "stream"], stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
            self.assertEqual(process.stdout.read(32), hashlib.sha256(bytes(8)).digest())
            process.stdout.close()
            self.assertEqual((process.wait(), process.stderr.read()), (0, b""))

    def test_refusals(self):
        self.refuses("counter, sac or low-weight, not 'random'", "stream", "--input", "random")
        self.refuses("ends in zeros", "stream", "-a", "sha256,digest_bits=100")
        self.assertIn(b"pipe them", self.on_terminal("stream", until=b"program"))
        with open("/dev/full", "wb") as full:
            result = self.execute([HASHJIT, "stream"], stdout=full)
        self.assertEqual(result.returncode, 2)
        self.assertIn(b"No space left", result.stderr)

    def test_counts_have_four_spellings(self):
        for text, size in {"1000": 1000, "1_000": 1000, "1e3": 1000, "2.5E2": 250, "2^10": 1024}.items():
            self.assertEqual(len(self.stream("--bytes", text)), size, text)
        for text in ["1__0", "_1", "1_", "2^64", "1e20", "1.25e1", "1.5", "e3", "2^", "2^2^2", "1k", "0x10"]:
            self.refuses("--bytes needs a decimal number", "stream", "--bytes", text)
