"""Messages, one at a time, in batches and in pieces, and their output of any length."""

import functools
import hashlib
import itertools
import random

from library import BACKENDS, Hash, call, guarded
from subjects import SUBJECTS, Case, edge_sizes, for_each, named, noise, sizes_around

EXTENDABLE = [judge for judge in SUBJECTS if judge.mode in ("sponge", "blake3_tree")]
# What happens between kernels is the same on every backend.
DRIVERS = ["backend=auto", "compile=lazy"]


def resealed(saved, length, state):
    """A saved state of one pending block of 64 bytes, with another length and state."""
    length_at = len(saved) - 16 - 64 - len(state) - 8
    body = saved[:length_at] + length.to_bytes(8, "little") + state + saved[length_at + 8 + len(state) : -16]
    return body + hashlib.sha256(body).digest()[:16]


class Digests(Case):
    @for_each(SUBJECTS)
    def test_every_length(self, function, judge):
        messages = [noise(size) for size in sizes_around(judge)]
        self.assert_all(map(function.digest, messages), map(judge.digest, messages))
        random.Random(1).shuffle(messages)
        self.assert_all(function.digest_many(messages), map(judge.digest, messages))

    @for_each(SUBJECTS, DRIVERS)
    def test_one_size(self, function, judge):
        for size in edge_sizes(judge):
            messages = [noise(size, seed % 3) for seed in range(37)]
            expected = [judge.digest(message) for message in messages]
            self.assert_all(function.digest_fixed(messages), expected)
            if size >= judge.digest_size:
                self.assert_all(function.digest_fixed(messages, in_place=True), expected)

    @for_each(SUBJECTS, ["threads=2"])
    def test_a_large_batch_on_two_threads(self, function, judge):
        messages = [noise(judge.block_size, seed) for seed in range(3)]
        many = function.place(b"".join(messages) * 10_000)
        out = function.room(30_000 * judge.digest_size)
        call("digest_fixed", function.handle, many, judge.block_size, 30_000, out)
        self.assert_all([out.raw], [b"".join(map(judge.digest, messages)) * 10_000])

    def test_nothing_is_touched_beyond_a_buffer(self):
        for judge, at_back in itertools.product(SUBJECTS, (True, False)):
            with self.subTest(hash=judge.label, at_back=at_back):
                function = Hash(judge.spec, place=functools.partial(guarded, at_back=at_back))
                messages = [noise(size) for size in edge_sizes(judge)]
                expected = [judge.digest(message) for message in messages]
                self.assert_all(map(function.digest, messages), expected)
                self.assert_all(function.digest_many(messages * 3), expected * 3)
                for message, digest in zip(messages, expected):
                    self.assert_all(function.digest_fixed([message] * 9), [digest] * 9)
                    saved = function.stream().update(message).export()
                    self.assertEqual(function.resume(saved).digest(), digest)
                    self.assertEqual(function.hmac(b"key", message), judge.hmac(b"key", message))
                if judge in EXTENDABLE:
                    outputs = [judge.output(message, 137) for message in messages]
                    self.assert_all([function.xof(message, 137) for message in messages], outputs)
                    self.assert_all(function.xof_many(messages, 137), outputs)

    def test_a_long_tree_on_two_threads(self):
        data = random.Random(2).randbytes((5 << 20) + 777)
        # The blake3 package gave this, since the runner would take a minute.
        expected = "37eef12b19554b5eca0c0b46bb70e256e61be5471c87844cfbd29373e0e6ef87"
        for backend in BACKENDS:
            if backend != "portable":
                function = Hash("blake3", f"backend={backend},threads=2")
                self.assertEqual(function.digest(data).hex(), expected, backend)
        function = Hash("blake3", "threads=2")
        for cut in (1, 1024, 3 * 1024 + 5, 1 << 18, (1 << 18) + 1024, (1 << 21) + 1):
            saved = function.stream().update(data[:cut]).export()
            self.assertEqual(function.resume(saved).update(data[cut:]).digest().hex(), expected, cut)
        self.assertEqual([digest.hex() for digest in function.digest_many([data] * 2)], [expected] * 2)


class Streams(Case):
    @for_each(SUBJECTS, DRIVERS)
    def test_every_split_point(self, function, judge):
        block = judge.block_size
        for size in (2 * block, 2 * block + 1, *([2048 + 1] if judge.mode == "blake3_tree" else [])):
            message, stream = noise(size), function.stream()
            digests = [
                stream.reset().update(message[:cut], message[cut:]).digest() for cut in range(size + 1)
            ]
            self.assert_all(digests, [judge.digest(message)] * (size + 1))

    @for_each(SUBJECTS, DRIVERS[:1])
    def test_copies_and_saved_states_go_on(self, function, judge):
        message = noise(max(sizes_around(judge)))
        stream, done = function.stream(), 0
        for cut in sizes_around(judge):
            stream.update(message[done:cut], b"")
            done = cut
            self.assertEqual(stream.digest(), judge.digest(message[:cut]), cut)
            for twin in (stream.copy(), function.resume(stream.export())):
                self.assertEqual(twin.update(message[cut:]).digest(), judge.digest(message), cut)

    @for_each(SUBJECTS)
    def test_update_many(self, function, judge):
        sizes = edge_sizes(judge)
        for largest in (5 * judge.block_size, max(sizes)):
            cuts = [(cut, size) for size in sizes for cut in sizes if cut <= size <= largest]
            streams = [function.stream() for _ in cuts]
            function.update_many(streams, [noise(cut) for cut, _ in cuts])
            function.update_many(streams, [noise(size)[cut:] for cut, size in cuts])
            self.assert_all(
                [each.digest() for each in streams], [judge.digest(noise(size)) for _, size in cuts]
            )

    @for_each(SUBJECTS)
    def test_a_midstate_is_what_compress_gives(self, function, judge):
        first, blocks = function.stream().midstate(), noise(3 * judge.block_size)
        self.assertEqual(first[: len(judge.iv)], judge.iv)
        self.assertEqual(function.compress(first, blocks), function.stream().update(blocks).midstate())

    @for_each([named("blake2s")])
    def test_blake2s_counts_past_32_bits(self, function, judge):
        # Each message resumes from the IV, as if `before` bytes had led to it. One block is held back.
        saved = function.stream().update(noise(64)).export()
        for before, size in itertools.product((2**32 - 128, 2**32 - 64, 2**33 - 64), (64, 65, 128, 129, 400)):
            state = judge.iv + before.to_bytes(8, "little") + bytes(4)
            expected = judge.haifa(noise(size), 32, judge.iv, before)
            stream = function.resume(resealed(saved, before + 64, state))
            self.assertEqual(stream.update(noise(size)[64:]).digest(), expected, (before, size))
            if before == 2**32 - 64 and size in (65, 400):
                digests = function.layout(f"midstate={before},input={size}", [noise(size)], [0], state)
                self.assertEqual(digests, [expected], size)


class LongOutput(Case):
    @for_each(EXTENDABLE)
    def test_every_size(self, function, judge):
        sizes = [*range(2 * judge.block_size + 2), 1024, 1025, 2100]
        for message in (b"", noise(max(edge_sizes(judge)))):
            output = judge.output(message, max(sizes))
            self.assert_all(
                [function.xof(message, size) for size in sizes], [output[:size] for size in sizes]
            )

    @for_each(EXTENDABLE)
    def test_batches(self, function, judge):
        messages = [noise(size) for size in edge_sizes(judge)]
        for size in (1, 32, 33, judge.block_size, judge.block_size + 1, 3 * judge.block_size):
            expected = [judge.output(message, size) for message in messages]
            self.assert_all(function.xof_many(messages * 5, size), expected * 5)

    @for_each(EXTENDABLE, DRIVERS)
    def test_squeezing_in_pieces(self, function, judge):
        message, total = noise(max(edge_sizes(judge))), 1200
        output, absorbed = judge.output(message, total), function.stream().update(message)
        for cut in range(2 * judge.block_size + 2):
            stream = absorbed.copy()
            parts = stream.squeeze(cut), stream.squeeze(0), stream.squeeze(1), stream.squeeze(total - cut - 1)
            self.assertEqual(b"".join(parts), output, cut)
        absorbed.squeeze(5)
        self.assertEqual(absorbed.copy().squeeze(70), output[5:75])
        self.assertEqual(absorbed.digest(), judge.digest(message))
        self.assertEqual(absorbed.reset().update(b"abc").squeeze(70), judge.output(b"abc", 70))
