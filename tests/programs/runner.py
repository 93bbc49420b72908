"""The meaning of a hash program: Python itself runs it, on real words.

This shares nothing with hashjit, so that it can judge it. It can run any Python, so give it only trusted text.
"""

import functools
import itertools
import math

# BLAKE3's tree.
CHUNK_SIZE = 1024
CHUNK_START, CHUNK_END, PARENT, ROOT = 1, 2, 4, 8


def word_type(bits):
    mask = (1 << bits) - 1

    def value_of(x):
        return x.value if type(x) is Word else x

    class Word:
        """A secret value. It never becomes an integer, so it can't index, count or decide."""

        __slots__ = ("value",)

        def __init__(self, x):
            self.value = (x.value if type(x) is Word else x) & mask

        def __add__(self, other):
            return Word(self.value + value_of(other))

        def __sub__(self, other):
            return Word(self.value - value_of(other))

        def __rsub__(self, other):
            return Word(other - self.value)

        def __and__(self, other):
            return Word(self.value & value_of(other))

        def __or__(self, other):
            return Word(self.value | value_of(other))

        def __xor__(self, other):
            return Word(self.value ^ value_of(other))

        def __invert__(self):
            return Word(~self.value)

        def __lshift__(self, amount):
            return Word(self.value << amount)

        def __rshift__(self, amount):
            return Word(self.value >> amount)

        def __bool__(self):
            raise TypeError("a word can't decide anything")

        __radd__, __rand__, __ror__, __rxor__ = __add__, __and__, __or__, __xor__

    return Word


@functools.cache
def root_fraction(degree, prime, bits):
    root = 0
    for bit in reversed(range(bits + 8)):
        if (root | 1 << bit) ** degree <= prime << degree * bits:
            root |= 1 << bit
    return root % (1 << bits)


def first_primes(count):
    primes = (n for n in itertools.count(2) if all(n % d for d in range(2, math.isqrt(n) + 1)))
    return itertools.islice(primes, count)


class Program:
    """A program whose parameters have the values in `keys`, or their defaults. States and blocks are bytes."""

    def __init__(self, text, **keys):
        words = {bits: word_type(bits) for bits in (32, 64)}

        def word(x):
            return words[names["word_bits"]](x)

        def rotr(x, amount):
            bits, value = names["word_bits"], word(x).value
            return words[bits](value >> amount % bits | value << -amount % bits)

        def bswap(x):
            return word(int.from_bytes(word(x).value.to_bytes(names["word_bits"] // 8, "big"), "little"))

        def root_fractions(degree, count):
            return [root_fraction(degree, prime, names["word_bits"]) for prime in first_primes(count)]

        def select(condition, x, y):
            return word(x if word(condition).value else y)

        def finishing_step(function):
            self.finish = function

        self.finish = None
        names = {
            "__builtins__": {"range": range, "len": len},
            "word": word,
            "rotr": rotr,
            "rotl": lambda x, amount: rotr(x, -amount),
            "bswap": bswap,
            "select": select,
            "argument": lambda _name, least, _most: [word(0)] * least,
            "given": lambda _name: 0,
            "finishing_step": finishing_step,
            "each_round": range,
            "root_fractions": root_fractions,
            "param": lambda key, default, *_limits: keys.get(key, default),
            "known": lambda _message, _digest: None,
            "merkle_damgard": lambda block_words, length_words: ("merkle_damgard", block_words, length_words),
            "haifa": lambda block_words: ("haifa", block_words, None),
            "sponge": lambda rate_words, first_pad, last_pad: ("sponge", rate_words, (first_pad, last_pad)),
            "blake3_tree": lambda: ("blake3_tree", 16, None),
        }
        exec(text, names)  # noqa: S102
        self.mode, block_words, self.padding = names["mode"]
        self.word = words[names["word_bits"]]
        self.function = names["permute" if self.mode == "sponge" else "compress"]
        self.word_size, self.byte_order = names["word_bits"] // 8, names["byte_order"]
        self.block_size = self.word_size * block_words
        self.length_size = self.word_size * self.padding if self.mode == "merkle_damgard" else 0
        # Messages that start alike then share their work.
        self.call = functools.cache(self.call)
        self.digest_bits = names["digest_bits"]
        self.digest_size = (self.digest_bits + 7) // 8
        self.iv = self.to_bytes(names["iv"])

    def to_bytes(self, words):
        return b"".join(self.word(x).value.to_bytes(self.word_size, self.byte_order) for x in words)

    def to_words(self, data):
        starts = range(0, len(data), self.word_size)
        return [self.word(int.from_bytes(data[at : at + self.word_size], self.byte_order)) for at in starts]

    def call(self, *arguments):
        """Calls the program's function. Bytes become a list of words, and an integer becomes one word."""
        values = (self.to_words(x) if isinstance(x, bytes) else self.word(x) for x in arguments)
        return self.to_bytes(self.function(*values))

    def blocks(self, data):
        """The last may be short, and an empty message has one empty block."""
        return [data[at : at + self.block_size] for at in range(0, len(data) or 1, self.block_size)]

    def compress(self, state, blocks):
        for at in range(0, len(blocks), self.block_size):
            state = self.call(state, bytes(blocks[at : at + self.block_size]))
        return state

    def merkle_damgard(self, message, _size):
        zeros = bytes((-len(message) - 1 - self.length_size) % self.block_size)
        length = (8 * len(message) % 256**self.length_size).to_bytes(self.length_size, self.byte_order)
        state = self.compress(self.iv, message + b"\x80" + zeros + length)
        return self.to_bytes(self.finish(self.to_words(state))) if self.finish else state

    def haifa(self, message, _size, state=None, count=0):
        """It can go on from a state that has taken `count` bytes."""
        state, total = state or self.iv, count + len(message)
        for block in self.blocks(message):
            count += len(block)
            high, last = count >> 8 * self.word_size, -(count == total)
            state = self.call(state, block.ljust(self.block_size, b"\0"), count, high, last)
        return state

    def sponge(self, message, size):
        first_pad, last_pad = self.padding
        padded = bytearray(message + bytes([first_pad]) + bytes((-len(message) - 1) % self.block_size))
        padded[-1] ^= last_pad
        state = self.iv
        for block in self.blocks(padded):
            mixed = int.from_bytes(state, "little") ^ int.from_bytes(block, "little")
            state = self.call(mixed.to_bytes(len(state), "little"))
        output = state[: self.block_size]
        while len(output) < size:
            state = self.call(state)
            output += state[: self.block_size]
        return output

    def last_call_of_subtree(self, message, chunk):
        if len(message) > CHUNK_SIZE:
            left = 1 << (len(message) - 1).bit_length() - 1
            halves = (message[:left], chunk), (message[left:], chunk + left // CHUNK_SIZE)
            children = b"".join(self.call(*self.last_call_of_subtree(*half))[:32] for half in halves)
            return self.iv, children, 0, 0, 64, PARENT
        state, flags = self.iv, CHUNK_START
        *blocks, last = self.blocks(message)
        for block in blocks:
            state, flags = self.call(state, block, chunk, chunk >> 32, 64, flags)[:32], 0
        return state, last.ljust(64, b"\0"), chunk, chunk >> 32, len(last), flags | CHUNK_END

    def blake3_tree(self, message, size):
        state, block, _, _, length, flags = self.last_call_of_subtree(message, 0)
        numbers = range((size + 63) // 64)
        return b"".join(self.call(state, block, n, n >> 32, length, flags | ROOT) for n in numbers)

    def output(self, message, size):
        """A sponge and a tree give any number of bytes. The other modes end with their state."""
        return getattr(self, self.mode)(bytes(message), size)[:size]

    def digest(self, message):
        digest = bytearray(self.output(message, self.digest_size))
        digest[-1] &= 0xFF << -self.digest_bits % 8
        return bytes(digest)

    def hmac(self, key, message):
        """RFC 2104."""
        key = (self.digest(key) if len(key) > self.block_size else key).ljust(self.block_size, b"\0")
        inner = self.digest(bytes(byte ^ 0x36 for byte in key) + message)
        return self.digest(bytes(byte ^ 0x5C for byte in key) + inner)

    def pbkdf2(self, password, salt, iterations, size):
        """RFC 8018."""
        derived = b""
        while len(derived) < size:
            u, total = salt + (len(derived) // self.digest_size + 1).to_bytes(4, "big"), 0
            for _ in range(iterations):
                u = self.hmac(password, u)
                total ^= int.from_bytes(u, "big")
            derived += total.to_bytes(self.digest_size, "big")
        return derived[:size]
