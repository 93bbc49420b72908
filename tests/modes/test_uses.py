"""Chains, proofs, layouts, Merkle trees and keys, as their definitions have them."""

from library import CHECK_FAILED, TREES, Refusal
from subjects import PROGRAMS, SUBJECTS, Case, edge_sizes, for_each, named, noise

AUTO = ["backend=auto"]
# Each layout is compiled, so most of them meet only the widest backend.
ENDS = ["backend=portable", "backend=auto"]


def chained(judge, value, iterations):
    for _ in range(iterations):
        value = judge.digest(value)
    return value


def by_layout(judge, text, data, counter, digest):
    """A midstate stands for noise."""
    for items in text.split("/"):
        message = b""
        for item in items.split(","):
            kind, _, value = item.partition("=")
            if kind == "input":
                message, data = message + data[: int(value)], data[int(value) :]
            elif kind == "counter":
                message += (counter % 256 ** int(value)).to_bytes(int(value), "big")
            elif kind == "midstate":
                message += noise(int(value))
            else:
                message += digest if kind == "digest" else bytes.fromhex(value)
        digest = judge.digest(message)
    return digest


def merkle_root(judge, tree, leaves):
    digest, tagged = judge.digest, tree in ("rfc6962", "solana")

    def parent(left, right):
        node = digest(b"\1" * tagged + left + right)
        return digest(node) if tree == "bitcoin" else node

    nodes, zeros = [digest(b"\0" + leaf) for leaf in leaves] if tagged else leaves, bytes(judge.digest_size)
    while len(nodes) > 1:
        last = nodes[-1]
        odd = last if tree == "rfc6962" else parent(last, zeros if tree == "ssz" else last)
        nodes = [parent(*pair) for pair in zip(nodes[::2], nodes[1::2])] + [odd] * (len(nodes) % 2)
        zeros = parent(zeros, zeros)
    return nodes[0]


class Chains(Case):
    @for_each(SUBJECTS)
    def test_chains(self, function, judge):
        jobs = [(judge.digest(noise(job % 3)), job % 5) for job in range(19)]
        self.assert_all(function.chain(*zip(*jobs)), [chained(judge, *job) for job in jobs])

    @for_each(SUBJECTS, AUTO)
    def test_proofs(self, function, judge):
        start, mixin = judge.digest(b""), judge.digest(b"mixin")
        proof, end = function.prove(start, 9, 3), chained(judge, start, 9)
        self.assertIn(f"3 {end.hex()}\nend", proof)
        function.verify(proof)
        for iterations in (2, 300):
            mixed = judge.digest(function.chain([end], [iterations - 1])[0] + mixin)
            function.verify(proof.replace("\nend", f"\n{iterations} {mixed.hex()} {mixin.hex()}\nend"))
        with self.assertRaises(Refusal) as caught:
            function.verify(proof.replace(end.hex(), start.hex()))
        self.assertEqual(caught.exception.status, CHECK_FAILED)


class Layouts(Case):
    def check(self, function, judge, text):
        with self.subTest(layout=text[:60]):
            items = [item.split("=") for item in text.replace("/", ",").split(",")]
            size = sum(int(item[1]) for item in items if item[0] == "input")
            befores = [int(item[1]) for item in items if item[0] == "midstate"]
            midstates = b"".join(function.stream().update(noise(each)).midstate() for each in befores)
            inputs, counters = (
                [noise(size, job % 2) for job in range(11)],
                [254 + job % 2 for job in range(11)],
            )
            if "digest" not in text.split("/")[0]:
                expected = [by_layout(judge, text, *job, None) for job in zip(inputs, counters)]
                return self.assert_all(function.layout(text, inputs, counters, midstates), expected)
            start, iterations = judge.digest(b""), [job % 4 for job in range(11)]
            expected = [start] * 11
            for job, count in enumerate(iterations):
                for step in range(count):
                    expected[job] = by_layout(judge, text, inputs[job], counters[job] + step, expected[job])
            values = function.layout(text, inputs, counters, midstates, [start] * 11, iterations)
            return self.assert_all(values, expected)

    @for_each([named("shake256", digest_bits=128)])
    def test_slh_dsa_chain(self, function, judge):
        # FIPS 205's F: the public seed, an address that ends in the step, and the value.
        self.check(function, judge, f"const={noise(16).hex()},input=28,counter=4,digest")

    @for_each(PROGRAMS, ENDS)
    def test_short_layouts(self, function, judge):
        block = judge.block_size
        for text in (
            f"input={block}",
            f"input={block},counter=1",
            f"const={noise(block).hex()}/digest",
            f"const={noise(block + 1).hex()},input=2",
            f"midstate={block},input=3/digest",
            f"midstate={2 * block},counter=2,digest",
        ):
            self.check(function, judge, text)

    @for_each(SUBJECTS, ENDS)
    def test_long_layouts(self, function, judge):
        block = judge.block_size
        for text in (
            f"input={5 * block}",
            f"midstate={block},input={4 * block},counter=1,digest",
            f"const={noise(2 * block).hex()},input={4 * block + 1}",
            f"const={noise(2 * block).hex()}/digest,input={4 * block}",
            f"const={noise(17 * block).hex()}",
            f"input=1/midstate={block},digest,input={4 * block}",
        ):
            self.check(function, judge, text)

    @for_each([judge for judge in SUBJECTS if judge.mode == "blake3_tree"], ENDS)
    def test_layouts_around_a_chunk(self, function, judge):
        for text in (
            "input=1024",
            "input=1025",
            "input=3072/digest",
            "input=1000,digest",
            "midstate=960,input=64",
        ):
            self.check(function, judge, text)


class MerkleTrees(Case):
    @for_each(SUBJECTS, AUTO)
    def test_roots(self, function, judge):
        entries = [noise(size, seed) for seed in range(3) for size in edge_sizes(judge)]
        for tree in TREES:
            leaves = entries if tree in ("rfc6962", "solana") else [judge.digest(entry) for entry in entries]
            for count in (1, 2, 21):
                root = merkle_root(judge, tree, leaves[:count])
                self.assertEqual(function.merkle_root(tree, leaves[:count]), root, (tree, count))
        self.assertEqual(function.merkle_root("rfc6962", []), judge.digest(b""))

    @for_each(SUBJECTS, AUTO)
    def test_a_long_leaf(self, function, _judge):
        leaf = noise(1 << 16) * 5
        self.assertEqual(function.merkle_root("rfc6962", [leaf]), function.digest(b"\0" + leaf))


def keys_for(judge):
    """A long key is hashed, and so needs a digest that fits a block."""
    sizes = [
        size
        for size in edge_sizes(judge)
        if size <= judge.block_size or judge.digest_size <= judge.block_size
    ]
    return [noise(size, 9) for size in sizes]


class Keys(Case):
    @for_each(SUBJECTS)
    def test_hmac(self, function, judge):
        for key in keys_for(judge):
            self.assertEqual(function.hmac(key, b""), judge.hmac(key, b""), len(key))
        stream = function.stream(b"key")
        for size in edge_sizes(judge) + ([959, 960, 961] if judge.mode == "blake3_tree" else []):
            message = noise(size)
            expected = judge.hmac(b"key", message)
            self.assertEqual(function.hmac(b"key", message), expected, size)
            self.assertEqual(stream.reset().update(message[:1], message[1:]).copy().digest(), expected, size)

    @for_each(SUBJECTS, AUTO)
    def test_keyed_streams_together(self, function, judge):
        for messages in ([noise(size) for size in edge_sizes(judge)[:count]] * 3 for count in (8, None)):
            streams = [function.stream(b"key") for _ in messages]
            function.update_many(streams, messages)
            self.assert_all(
                [each.digest() for each in streams], [judge.hmac(b"key", each) for each in messages]
            )

    @for_each(SUBJECTS, ENDS)
    def test_pbkdf2(self, function, judge):
        passwords = keys_for(judge)
        salts = [noise(size) for size in reversed(edge_sizes(judge))][: len(passwords)]
        size = judge.digest_size + 5
        for iterations in (1, 3):
            expected = [judge.pbkdf2(*pair, iterations, size) for pair in zip(passwords, salts)]
            self.assert_all(function.pbkdf2(passwords * 3, salts * 3, iterations, size), expected * 3)
