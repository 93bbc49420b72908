"""The hashes under test, each with a judge that shares no code with hashjit."""

import functools
import hashlib
import importlib
import random
import sys
import unittest
from pathlib import Path

from library import BACKENDS, Hash

ROOT = Path(__file__).resolve().parents[2]
sys.path.append(str(ROOT / "tests/programs"))
from runner import Program

NAMES = [
    *("sha3-224", "sha3-256", "sha3-384", "sha3-512", "keccak256", "keccak512"),
    *("shake128", "shake256", "turboshake128", "turboshake256"),
    *("blake2b", "blake2s", "blake3", "ascon-hash256", "ascon-xof128"),
]
NOISE = random.Random(1).randbytes(1 << 16)


def noise(size, seed=0):
    return NOISE[seed : seed + size]


# The hashes that are another's program with other values, as their standards give them.
SHAKE128, SHAKE256 = {"rate_words": 21, "first_pad": 0x1F}, {"first_pad": 0x1F, "digest_bits": 512}
PRESETS = {
    **{f"sha3-{n}": ("sha3-256", {"rate_words": 25 - n // 32, "digest_bits": n}) for n in (224, 384, 512)},
    **{
        f"keccak{n}": ("sha3-256", {"rate_words": 25 - n // 32, "digest_bits": n, "first_pad": 1})
        for n in (256, 512)
    },
    "shake128": ("sha3-256", SHAKE128),
    "shake256": ("sha3-256", SHAKE256),
    "turboshake128": ("sha3-256", {**SHAKE128, "rounds": 12}),
    "turboshake256": ("sha3-256", {**SHAKE256, "rounds": 12}),
    "blake2b": ("blake2s", {"word_bits": 64}),
    "ascon-xof128": ("ascon-hash256", {"algorithm": [0x0000080000CC0003]}),
}


class Judge(Program):
    """Python runs the program."""

    def __init__(self, label, spec, text, **keys):
        super().__init__(text, **keys)
        self.label, self.spec = label, spec
        self.digest = functools.cache(self.digest)


class HashlibJudge(Judge):
    """It takes only sizes from the program. hashlib has SHA-3 from OpenSSL."""

    def output(self, message, size):
        if self.label.startswith("blake2"):
            return getattr(hashlib, self.label[:7])(message, digest_size=size).digest()
        if self.label.startswith("shake"):
            return hashlib.new(self.label[:8].replace("shake", "shake_"), message).digest(size)
        return hashlib.new(self.label[:8].replace("-", "_"), message).digest()[:size]


def named(name, **keys):
    spec = ",".join([name, *(f"{key}={value}" for key, value in keys.items())])
    in_hashlib = name.startswith(("sha", "blake2")) and "rounds" not in keys
    program, values = PRESETS.get(name, (name, {}))
    text = (ROOT / "spec/catalogue" / f"{program}.hj").read_text()
    return (HashlibJudge if in_hashlib else Judge)(spec, spec, text, **{**values, **keys})


def own(mode, word_bits, byte_order, state_words, digest_bits):
    """A user's program. It is cheap, and yet every word that it is given reaches every word of its result."""
    head, inputs = {
        "merkle_damgard": ("compress(s, block)", "s + block"),
        "sponge": ("permute(s)", "s"),
        "haifa": ("compress(s, block, low, high, last)", "s + block + [low, high, last]"),
        "blake3_tree": (
            "compress(s, block, low, high, length, flags)",
            "s + block + [low, high, length, flags]",
        ),
    }[mode.split("(")[0]]
    text = f"""# hashjit-program 1
word_bits = {word_bits}
byte_order = "{byte_order}"
mode = {mode}
iv = root_fractions(3, {state_words})
digest_bits = {digest_bits}
def {head}:
    x = word(0x9e3779b9)
    for w in {inputs}:
        x = rotl(x, 7) + (x >> 3 ^ w)
    out = []
    for t in each_round({16 if mode.startswith("blake3") else state_words}):
        x = rotl(x, 11) + (x >> 5 ^ s[t % len(s)])
        out.append(x)
    return out
"""
    return Judge(f"{mode}, {word_bits} bits, {byte_order}-endian, digest of {digest_bits}", text, text)


PROGRAMS = [
    own("merkle_damgard(block_words=16, length_words=0)", 32, "big", 8, 256),
    own("merkle_damgard(block_words=1, length_words=0)", 64, "little", 1, 61),
    own("sponge(rate_words=3, first_pad=0x0b, last_pad=0x41)", 32, "big", 5, 301),
    own("sponge(rate_words=4, first_pad=0x80, last_pad=0x80)", 64, "big", 4, 256),
    own("haifa(block_words=5)", 32, "big", 3, 91),
    own("haifa(block_words=3)", 64, "little", 8, 512),
    own("blake3_tree()", 32, "big", 8, 251),
    own("blake3_tree()", 32, "little", 8, 509),
]
# Each mode's real functions, with few rounds where the judge is slow.
SUBJECTS = [
    *PROGRAMS,
    named("shake256", digest_bits=128),
    named("blake2b"),
    named("blake2s", digest_bits=160),
    named("blake3", rounds=1),
    named("ascon-hash256", rounds=2),
]


@functools.cache
def compiled(spec, options):
    return Hash(spec, options)


def sizes_around(judge, reach=2):
    """Each size up to a few blocks, and those near the ends of a tree's chunks."""
    sizes = list(range(reach * judge.block_size + 2))
    if judge.mode == "blake3_tree":
        sizes += [chunks * 1024 + more for chunks in (1, 2, 3, 4, 5) for more in (-65, -64, -1, 0, 1, 64, 65)]
    return sizes


def edge_sizes(judge):
    block = judge.block_size
    sizes = [0, 1, block - 1, block, block + 1, 2 * block, 5 * block - 1, 5 * block]
    return sizes + ([1023, 1024, 1025, 2048, 3073] if judge.mode == "blake3_tree" else [])


def for_each(judges, options=tuple(f"backend={name}" for name in BACKENDS)):
    """Runs a test with each hash and its judge. By default that is on every backend."""

    def decorate(test):
        def run(self):
            for judge in judges:
                for each in options:
                    with self.subTest(hash=judge.label, options=each):
                        test(self, compiled(judge.spec, each), judge)

        return run

    return decorate


class Case(unittest.TestCase):
    def peer(self, module):
        try:
            return importlib.import_module(module)
        except ImportError:
            self.skipTest(f"the comparison with {module}, which is not installed")

    def assert_all(self, actual, expected):
        """It names the places that differ. A diff of long lists would take minutes."""
        pairs = enumerate(zip(actual, expected, strict=True))
        self.assertEqual([place for place, (a, b) in pairs if a != b][:10], [])
