"""The keys first_round and feed_forward, against each standard's round as plain Python."""

import hashlib
import math
import random
import struct
from collections.abc import Callable

from support import CommandTest

Words = list[int]
MASK = 2**32 - 1
PRIMES = [n for n in range(2, 312) if all(n % d for d in range(2, n))]
BLAKE_IV = [math.isqrt(p << 64) & MASK for p in PRIMES[:8]]


def rotl(x: int, n: int, bits: int = 32) -> int:
    x %= 2**bits
    return (x << n % bits | x >> -n % bits) % 2**bits


def sha256(v: Words, block: Words, rounds: range) -> Words:
    w = block[:]
    while len(w) < rounds.stop:
        x, y = w[-15], w[-2]
        small = (rotl(x, -7) ^ rotl(x, -18) ^ x >> 3) + (rotl(y, -17) ^ rotl(y, -19) ^ y >> 10)
        w.append((w[-16] + w[-7] + small) & MASK)
    for t in rounds:
        a, b, c, d, e, f, g, h = v
        t1 = h + (rotl(e, -6) ^ rotl(e, -11) ^ rotl(e, -25)) + (e & f | ~e & g) + w[t]
        t1 += int(PRIMES[t] ** (1 / 3) * 2**32)
        t2 = (rotl(a, -2) ^ rotl(a, -13) ^ rotl(a, -22)) + (a & b | a & c | b & c)
        v = [(t1 + t2) & MASK, a, b, c, (d + t1) & MASK, e, f, g]
    return v


def sha1(v: Words, block: Words, rounds: range) -> Words:
    w = block[:]
    while len(w) < rounds.stop:
        w.append(rotl(w[-3] ^ w[-8] ^ w[-14] ^ w[-16], 1))
    for t in rounds:
        a, b, c, d, e = v
        f = [b & c | ~b & d, b ^ c ^ d, b & c | b & d | c & d, b ^ c ^ d][t // 20]
        k = math.isqrt([2, 3, 5, 10][t // 20] << 60)
        v = [(rotl(a, 5) + f + e + k + w[t]) & MASK, a, rotl(b, 30), c, d]
    return v


def md5(v: Words, block: Words, rounds: range) -> Words:
    for t in rounds:
        a, b, c, d = v
        f = [b & c | ~b & d, b & d | c & ~d, b ^ c ^ d, c ^ (b | ~d)][t // 16]
        m = block[[t, 5 * t + 1, 3 * t + 5, 7 * t][t // 16] % 16]
        s = [[7, 12, 17, 22], [5, 9, 14, 20], [4, 11, 16, 23], [6, 10, 15, 21]][t // 16][t % 4]
        v = [d, (b + rotl(a + f + m + int(abs(math.sin(t + 1)) * 2**32), s)) & MASK, b, c]
    return v


def ripemd160_stage_two(state: Words, block: Words) -> Words:
    """Rounds 16 to 31 of both lines, with the tables as the designers print them, and no feed-forward."""

    def line(order: str, shifts: str, k: int, f: Callable[[int, int, int], int]) -> Words:
        a, b, c, d, e = state
        for i, s in zip(order, shifts, strict=True):
            new = (rotl(a + f(b, c, d) + block[int(i, 16)] + k, int(s, 16)) + e) & MASK
            a, b, c, d, e = e, new, b, rotl(c, 10), d
        return [a, b, c, d, e]

    left = line("74d1a6f3c0952eb8", "768db97f7cf9b7dc", 0x5A827999, lambda x, y, z: x & y | ~x & z)
    right = line("6b370d5aef8c4912", "9df7c89b77c76fdb", 0x5C4DD124, lambda x, y, z: x & z | y & ~z)
    return [(left[(i + 2) % 5] + right[(i + 3) % 5]) & MASK for i in range(5)]


def blake_round(v: Words, m: Words) -> Words:
    v = v[:]
    for g, places in enumerate(["048c", "159d", "26ae", "37bf", "05af", "16bc", "278d", "349e"]):
        a, b, c, d = (int(place, 16) for place in places)
        for word, first, second in [(m[2 * g], 16, 12), (m[2 * g + 1], 8, 7)]:
            v[a] = (v[a] + v[b] + word) & MASK
            v[d] = rotl(v[d] ^ v[a], -first)
            v[c] = (v[c] + v[d]) & MASK
            v[b] = rotl(v[b] ^ v[c], -second)
    return v


class MiddleRounds(CommandTest):
    def setUp(self) -> None:
        super().setUp()
        self.random = random.Random(17)

    def words(self, count: int) -> Words:
        return [self.random.getrandbits(32) for _ in range(count)]

    def compress(self, spec: str, state: bytes, block: bytes, *options: str) -> bytes:
        output = self.hashjit("compress", "-a", spec, "--state", state.hex(), block.hex(), *options)
        return bytes.fromhex(output.splitlines()[-1])

    def compress_words(self, spec: str, order: str, state: Words, block: Words, *options: str) -> Words:
        form = f"{order}{len(state)}I"
        output = self.compress(spec, struct.pack(form, *state), struct.pack(f"{order}16I", *block), *options)
        return list(struct.unpack(form, output))

    def digest(self, spec: str, *options: str) -> bytes:
        return bytes.fromhex(self.hashjit("sum", "-a", spec, *options, stdin=b"abc").split()[0])

    def test_rounds_are_those_of_the_whole_hash(self) -> None:
        spans = [range(1, 3), range(7, 30), range(20, 60), range(33, 64), range(63, 64), range(24)]
        hashes = [("sha256", ">", 8, sha256), ("sha1", ">", 5, sha1), ("md5", "<", 4, md5)]
        for name, order, size, run in hashes:
            for span in spans:
                state, block = self.words(size), self.words(16)
                spec = f"{name},first_round={span.start},rounds={len(span)}"
                bare = run(state, block, span)
                fed = [(x + y) & MASK for x, y in zip(state, bare, strict=True)]
                for options in [(), ("--backend", "portable")]:
                    with self.subTest(spec=spec, options=options):
                        self.assertEqual(self.compress_words(spec, order, state, block, *options), fed)
                        dropped = spec + ",feed_forward=0"
                        self.assertEqual(self.compress_words(dropped, order, state, block, *options), bare)

    def test_ripemd_takes_the_tables_of_its_second_stage(self) -> None:
        state, block = self.words(5), self.words(16)
        spec = "ripemd160,first_round=16,rounds=16"
        bare = ripemd160_stage_two(state, block)
        self.assertEqual(self.compress_words(spec + ",feed_forward=0", "<", state, block), bare)
        fed = [(bare[i] + state[(i + 1) % 5]) & MASK for i in range(5)]
        self.assertEqual(self.compress_words(spec, "<", state, block), fed)

    def test_two_parts_and_a_feed_forward_make_the_whole(self) -> None:
        for name, order, size, rounds in [
            ("sha512", ">Q", 8, 80),
            ("sha0", ">I", 5, 80),
            ("sm3", ">I", 8, 64),
            ("md4", "<I", 4, 48),
            ("ripemd256", "<I", 8, 64),
            ("ripemd320", "<I", 10, 80),
        ]:
            word = struct.calcsize(order)
            form = f"{order[0]}{size}{order[1]}"
            state, block = self.random.randbytes(size * word), self.random.randbytes(16 * word)
            for cut in [5, 16, 37]:
                with self.subTest(name=name, cut=cut):
                    middle = self.compress(f"{name},rounds={cut},feed_forward=0", state, block)
                    rest = f"{name},first_round={cut},rounds={rounds - cut},feed_forward=0"
                    last = self.compress(rest, middle, block)
                    pairs = zip(struct.unpack(form, state), struct.unpack(form, last), strict=True)
                    fed = [x ^ y if name == "sm3" else (x + y) % 256**word for x, y in pairs]
                    self.assertEqual(struct.pack(form, *fed), self.compress(name, state, block))

    def test_two_parts_make_a_whole_permutation(self) -> None:
        for name, rate, size, rounds in [("sha3-256", 136, 200, 24), ("ascon-hash256", 8, 40, 12)]:
            state, zeros = self.random.randbytes(size), bytes(rate)
            for start in [0, 2]:
                middle = self.compress(f"{name},first_round={start},rounds=3", state, zeros)
                whole = self.compress(f"{name},rounds={rounds - start}", state, zeros)
                self.assertEqual(self.compress(f"{name},rounds={rounds - start - 3}", middle, zeros), whole)

    def test_blake2_takes_the_word_order_of_its_round(self) -> None:
        h = [BLAKE_IV[0] ^ 0x01010020, *BLAKE_IV[1:]]
        m = [0x636261] + [0] * 15
        v = h + BLAKE_IV[:4] + [BLAKE_IV[4] ^ 3, BLAKE_IV[5], BLAKE_IV[6] ^ MASK, BLAKE_IV[7]]
        v = blake_round(v, [m[i] for i in [9, 0, 5, 7, 2, 4, 10, 15, 14, 1, 11, 12, 6, 8, 3, 13]])
        spec = "blake2s,first_round=4,rounds=1"
        self.assertEqual(self.digest(spec), struct.pack("<8I", *(h[i] ^ v[i] ^ v[i + 8] for i in range(8))))
        bare = struct.pack("<8I", *(v[i] ^ v[i + 8] for i in range(8)))
        self.assertEqual(self.digest(spec + ",feed_forward=0"), bare)
        self.assertEqual(self.digest("blake2b,first_round=10"), hashlib.blake2b(b"abc").digest())

    def test_blake3_feeds_forward_only_into_the_second_half_of_its_output(self) -> None:
        m = [0x636261] + [0] * 15
        v = BLAKE_IV + BLAKE_IV[:4] + [0, 0, 3, 11]
        v = blake_round(v, [m[i] for i in [3, 4, 10, 12, 13, 2, 7, 14, 6, 5, 9, 0, 11, 15, 8, 1]])
        half = [v[i] ^ v[i + 8] for i in range(8)]
        spec = "blake3,first_round=2,rounds=1,digest_bits=512"
        fed = [v[i + 8] ^ BLAKE_IV[i] for i in range(8)]
        self.assertEqual(self.digest(spec), struct.pack("<16I", *half, *fed))
        self.assertEqual(self.digest(spec + ",feed_forward=0"), struct.pack("<16I", *half, *v[8:]))

    def test_a_trace_shows_the_rounds_that_run(self) -> None:
        state, block = self.words(8), self.words(16)
        start, message = struct.pack(">8I", *state).hex(), struct.pack(">16I", *block).hex()
        spec = "sha256,first_round=30,rounds=3"
        lines = self.hashjit("compress", "-a", spec, "--trace", "--state", start, message).splitlines()
        shown = [[int(word, 16) for word in line.split()[2:]] for line in lines[1:-1]]
        self.assertEqual(shown, [sha256(state, block, range(30, end)) for end in [31, 32, 33]])

    def test_a_listed_program_is_the_same_hash_and_takes_the_key(self) -> None:
        for name in ["sha256-90r", "sha1", "md5", "ripemd128", "sm3", "blake3"]:
            spec = f"{name},rounds=5,feed_forward=0,first_round="
            self.write("mine.hj", self.hashjit("list", spec + "20").encode())
            self.assertEqual(self.digest("mine.hj"), self.digest(spec + "20"))
            self.assertEqual(self.digest("mine.hj,first_round=35"), self.digest(spec + "35"))

    def test_a_listed_sponge_still_keeps_its_last_rounds(self) -> None:
        self.write("mine.hj", self.hashjit("list", "shake128,rounds=4").encode())
        self.assertEqual(self.digest("mine.hj,rounds=7"), self.digest("shake128,rounds=7"))
