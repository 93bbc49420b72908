"""The experiments, where a digest is more than the start of a state."""

from ctypes import CFUNCTYPE, byref, c_int, c_void_p

from library import Hash, Refusal, call
from subjects import Case

DIFFERENT, FREE_START = 0, 4

# After one block, the state's last word is the second word of the output.
SLOW_SPONGE = """# hashjit-program 1
word_bits = 32
byte_order = "big"
mode = sponge(rate_words=1, first_pad=1, last_pad=0)
iv = [0, 0, 0]
digest_bits = param("digest_bits", 96, 1, 512)
def permute(s): return s[1:] + s[:1]
"""


class Experiments(Case):
    def test_a_collision_of_a_sponge_covers_every_squeeze(self):
        states = bytes(12), bytes(11) + b"\1"
        for bits, expected in ((32, FREE_START), (63, FREE_START), (64, DIFFERENT), (512, DIFFERENT)):
            function, verdict = Hash(f"{SLOW_SPONGE},digest_bits={bits}"), c_int()
            pair = states[0], bytes(4), states[1], bytes(4)
            call("compare", function.handle, *pair, 12, 1, None, None, byref(verdict))
            self.assertEqual(verdict.value, expected, bits)

    def test_an_avalanche_measures_no_more_than_a_state(self):
        ignore = CFUNCTYPE(c_int, c_void_p, c_void_p, c_void_p)(lambda *_: 0)
        for spec, bits in ((b"ascon-xof128,digest_bits=321", 320), (b"blake3,digest_bits=257", 256)):
            with self.assertRaisesRegex(Refusal, f"at most {bits} bits"):
                call("avalanche", spec, None, None, ignore, None, None)
