"""Seeded random hash programs. `python3 generator.py NUMBER` prints one.

A program's number picks its design in turn. The first programs of a design have the extreme sizes, and any
128 in a row have every truth table in both word sizes.
"""

import random
import sys
from typing import NamedTuple

from formulas import CHOOSE, MAJORITY, PARITY, Formulas

MOST_BYTES = 256  # of a state, and of a block
MOST_DIGEST_BITS = 512
SHA2_SIGMAS = {
    32: [(2, 13, 22), (6, 11, 25), (7, 18, 3), (17, 19, 10)],
    64: [(28, 34, 39), (14, 18, 41), (1, 8, 7), (19, 61, 6)],
}


class Sizes(NamedTuple):
    bits: int
    state_words: int
    block_words: int


EXTREME_SIZES = [
    Sizes(32, 64, 64),
    Sizes(64, 32, 32),
    Sizes(32, 64, 2),
    Sizes(64, 1, 32),
    Sizes(32, 1, 2),
    Sizes(64, 25, 3),
    Sizes(32, 17, 3),
    Sizes(32, 16, 48),
]


def pick_sizes(rng, turn):
    if turn < len(EXTREME_SIZES):
        return EXTREME_SIZES[turn]
    bits = rng.choice([32, 64])
    most = 8 * MOST_BYTES // bits
    state_words = rng.choice([1, 2, 3, 4, 5, 8, rng.randint(1, 16), rng.randint(1, most)])
    return Sizes(bits, state_words, rng.choice([2, 3, 8, 16, 16, rng.randint(2, 16), rng.randint(2, most)]))


class Draft(Formulas):
    """A program being written. `compress` takes `state` and `w`, and its rounds leave their result in `v`."""

    def __init__(self, rng, sizes, rounds):
        super().__init__(rng, sizes.bits)
        self.state_words, self.block_words, self.rounds = sizes.state_words, sizes.block_words, rounds
        self.body = []

    def write(self, *lines):
        self.body.extend(lines)

    def variables(self):
        return [f"v[{i}]" for i in range(self.state_words)]

    def recurrence(self):
        """The formula of a later message word, from those up to a block before it."""
        rng = self.rng
        distances = [rng.randint(1, self.block_words) for _ in range(rng.randint(1, 3))]
        distances += rng.choice([[], [1], [self.block_words], [self.block_words]])
        taps = [f"w[t - {distance}]" for distance in distances]
        terms = [self.linear(tap) for tap in taps] + rng.choice([[], [], ["K[t]"], ["t"], [self.constant()]])
        kind = rng.choice(["additive", "xor-linear", "nonlinear"])
        if kind == "additive":
            return self.joined("+", terms)
        if kind == "xor-linear":
            return self.linear(self.joined("^", terms))
        return f"{self.joined(rng.choice('+^'), terms)} {rng.choice('+-^')} {self.any(taps, 2)}"

    def schedule(self, formula):
        self.write(f"for t in range({self.block_words}, rounds):", f"    w.append({formula})")

    def ending(self):
        """Mostly one rule for all words, as real hashes have. Some words may then be constants or copies."""
        rng, count = self.rng, self.state_words
        rule = rng.choice(
            [
                *["state[i] + v[i]"] * 4,
                "v[i] ^ state[i]",
                "v[i] - state[i]",
                "v[i]",
                f"state[(i + 1) % {count}] + v[i]",
                f"bswap(v[i]) ^ w[i % {self.block_words}]",
            ]
        )
        self.write(f"out = [{rule} for i in range({count})]")
        for _ in range(rng.choice([0, 0, 0, 1, 2]) if count > 2 else 0):
            i, j = rng.randrange(count), rng.randrange(count)
            copies = [f"state[{i}]", f"state[{j}]", f"out[{j}]", f"w[{j % self.block_words}]"]
            self.write(f"out[{i}] = {rng.choice([self.constant(), *copies])}")
        self.write("return out")

    def text(self):
        rng = self.rng
        most_bits = min(self.bits * self.state_words, MOST_DIGEST_BITS)
        digest_bits = rng.choice([most_bits, most_bits, most_bits, rng.randint(1, most_bits)])
        length_words = min(rng.choice([1, 2, 2, rng.randint(1, self.block_words) - 1]), self.block_words - 1)
        iv = ", ".join(self.constant() for _ in range(self.state_words))
        lines = [
            "# hashjit-program 1",
            f"word_bits = {self.bits}",
            f'byte_order = "{rng.choice(["big", "little"])}"',
            f"mode = merkle_damgard(block_words={self.block_words}, length_words={length_words})",
            f'rounds = param("rounds", {self.rounds}, 1, 1024)',
            f'digest_bits = param("digest_bits", {digest_bits}, 1, {most_bits})',
            f"iv = [{iv}]",
            "K = root_fractions(3, rounds)",
            "",
            "def compress(state, w):",
            *("    " + line for line in self.body),
            *(self.finishing_step() if rng.random() < 0.3 else []),
        ]
        return "\n".join(lines) + "\n"

    def finishing_step(self):
        names, choose = self.variables(), self.rng.choice
        chosen = f"select({choose(names)} & {choose([1, 6, 1 << self.bits - 1])}, {self.any(names, 1)}, t)"
        return [
            "",
            "def finish(v):",
            f"    for t in each_round({self.rng.randint(1, 5)}):",
            f"        v = v[1:] + [v[0] {choose('+^')} {chosen}]",
            "    return v",
            "",
            "finishing_step(finish)",
        ]


def truth_tables(rng, turn):
    """Each of 32 tables is added to a variable, so that none can hide."""
    draft = Draft(rng, Sizes([32, 64][turn // 8 % 2], 4, rng.choice([4, 16])), 1)
    draft.write("v = state[:]")
    for i in range(32):
        target, *others = (f"v[{(i + j) % 4}]" for j in range(4))
        inputs = rng.sample([*others, f"w[{i % draft.block_words}]"], 3)
        table = draft.logic(8 * i + turn % 8, *inputs)
        draft.write(f"{target} = rotl({target} {rng.choice('++^')} {table}, 7) + w[{i % draft.block_words}]")
    draft.write("return v")
    return draft


def shift_register(rng, turn):
    """Each round pushes a new variable in, and takes one word of a recurrence."""
    sizes = pick_sizes(rng, turn)
    is_short = turn >= len(EXTREME_SIZES) and rng.random() < 0.3
    rounds = rng.randint(1, 20) if is_short else sizes.block_words + rng.randint(1, 24)
    draft = Draft(rng, sizes, rounds)
    draft.schedule(draft.recurrence())
    names = draft.variables()
    message = rng.choice([["w[t]", "K[t]"], ["w[t]", "K[t]"], ["w[t]"], ["(w[t] ^ w[t // 2])"]])
    pushed = draft.joined(rng.choice("++^"), [names[-1], draft.any(names, 2), *message])
    changed = rng.choice(names)
    draft.write("v = state[:]", "for t in each_round(rounds):", f"    x = {pushed}")
    if len(names) > 1:
        draft.write(f"    {changed} = {changed} {rng.choice('+-^')} {draft.any(['x', *names], 1)}")
    draft.write("    v = [x] + v[:-1]")
    draft.ending()
    return draft


def tangle(rng, turn):
    """No two steps are alike, and there are no rounds."""
    draft = Draft(rng, pick_sizes(rng, turn), 1)
    draft.write("v = state[:]")
    names, words = draft.variables(), [f"w[{i}]" for i in range(draft.block_words)]
    for step in range(max(len(names), len(words), 12)):
        target = names[step % len(names)]
        mixed = draft.any([*names, rng.choice(words)], rng.choice([1, 2]))
        draft.write(f"{target} = ({target} {rng.choice('+-^')} {mixed}) + {words[step % len(words)]}")
    draft.ending()
    return draft


def degenerate(rng, turn):
    """So little is computed that most inputs are unused, and the loop carries constants and copies."""
    draft = Draft(rng, pick_sizes(rng, turn), 1)
    lists = [
        [f"state[{i}]" for i in range(draft.state_words)],
        [f"w[{i}]" for i in range(draft.block_words)],
    ]
    names = rng.choice([*lists, lists[0] + lists[1], lists[0] + lists[1]])
    outputs = [draft.any(names, rng.choice([0, 0, 1, 2])) for _ in range(draft.state_words)]
    draft.write(f"return [{', '.join(outputs)}]")
    return draft


def sha_draft(rng, bits, state_words):
    block_words = rng.choice([16, 16, 16, 16, 8, rng.randint(2, 32)])
    rounds = rng.choice([rng.randint(1, 24), rng.randint(17, 44), 4 * rng.randint(5, 10)])
    return Draft(rng, Sizes(bits, state_words, block_words), rounds)


def keeps_schedule(draft):
    return draft.block_words >= 16 and draft.rng.random() < 0.5


def sha2(rng, bits):
    """The standard's rounds, which the SHA instructions compute, among other things that they don't."""
    draft = sha_draft(rng, bits, 8)
    big0, big1, small0, small1 = SHA2_SIGMAS[bits]
    taps = [draft.sigma("w[t - 2]", small1, True), "w[t - 7]", draft.sigma("w[t - 15]", small0, True)]
    draft.schedule(draft.joined("+", [*taps, "w[t - 16]"]) if keeps_schedule(draft) else draft.recurrence())
    message = rng.choice([*[["w[t]", "K[t]"]] * 3, ["w[t]"], ["(w[t] ^ K[t])"]])
    t1 = ["h", draft.sigma("e", big1, False), draft.logic(CHOOSE, "e", "f", "g"), *message]
    t2 = [draft.sigma("a", big0, False), draft.logic(MAJORITY, "a", "b", "c")]
    draft.write(
        "a, b, c, d, e, f, g, h = " + rng.choice([*["state"] * 5, "state[3:] + state[:3]"]),
        "for t in each_round(rounds):",
        f"    t1 = {draft.joined('+', t1)}",
        f"    a, b, c, d, e, f, g, h = {draft.joined('+', ['t1', *t2])}, a, b, c, d + t1, e, f, g",
        "v = [a, b, c, d, e, f, g, h]",
    )
    draft.ending()
    return draft


def sha1(rng, _turn):
    draft = sha_draft(rng, 32, 5)
    if rng.random() < 0.3:
        draft.rounds += 44  # This reaches the later stages.
    taps = draft.joined("^", [f"w[t - {distance}]" for distance in (3, 8, 14, 16)])
    standard = rng.choice([draft.rotation(taps, 31), draft.rotation(taps, 31), taps])
    draft.schedule(standard if keeps_schedule(draft) else draft.recurrence())
    stages = ", ".join(draft.logic(table, "b", "c", "d") for table in (CHOOSE, PARITY, MAJORITY, PARITY))
    constant = rng.choice(["K[t]", *["[0x5a827999, 0x6ed9eba1, 0x8f1bbcdc, 0xca62c1d6][stage]"] * 2])
    total = draft.joined("+", [draft.rotation("a", 27), f"[{stages}][stage]", "e", constant, "w[t]"])
    draft.write(
        "a, b, c, d, e = state",
        "for t in each_round(rounds):",
        f"    stage = t // {rng.choice([20, 20, 20, 8, 3])} % 4",
        f"    a, b, c, d, e = {total}, a, {draft.rotation('b', 2)}, c, d",
        "v = [a, b, c, d, e]",
    )
    draft.ending()
    return draft


DESIGNS = [
    truth_tables,
    shift_register,
    lambda rng, _turn: sha2(rng, 32),
    tangle,
    sha1,
    degenerate,
    lambda rng, turn: sha2(rng, 64 if turn % 3 else 32),
    lambda rng, turn: shift_register(rng, turn + len(EXTREME_SIZES)),
]


def random_program(number):
    turn, design = divmod(number, len(DESIGNS))
    return DESIGNS[design](random.Random(number), turn).text()


if __name__ == "__main__":
    print(random_program(int(sys.argv[1])), end="")
