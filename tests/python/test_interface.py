"""Long output, keys, trees and proofs in files, beside the standard library and the rules themselves."""

import hashlib
import hmac
import io
import os
import pickle
import threading
import unittest
from collections.abc import Callable
from functools import partial
from typing import Any

import hashjit
import numpy as np
from hashjit import SszList, Stream, Tree

SHA256 = hashjit.compile("sha256")
SHAKE = hashjit.compile("shake128")
START = bytes(range(32))
DATA = np.random.default_rng(4).bytes(2**18 + 1)
MESSAGES = [DATA[:size] for size in (*range(200), len(DATA))]


def sha256(data: bytes) -> bytes:
    return hashlib.sha256(data).digest()


class LongOutput(unittest.TestCase):
    def test_xof(self) -> None:
        for size in (0, 1, 500):
            expected = [hashlib.shake_128(message).digest(size) for message in MESSAGES]
            self.assertEqual([SHAKE.xof(message, size) for message in MESSAGES], expected)
            self.assertEqual(SHAKE.xof_many(iter(MESSAGES), size), expected)

    def test_more_than_a_slice(self) -> None:
        expected = hashlib.shake_128(b"a").digest(2**24 + 5)
        self.assertTrue(
            SHAKE.xof(b"a", len(expected)) == SHAKE.stream(b"a").squeeze(len(expected)) == expected
        )
        self.assertTrue(SHAKE.xof_many([b"a", b"a"], 2**18 + 1) == [expected[: 2**18 + 1]] * 2)

    def test_as_hashlib(self) -> None:
        for name in ("shake_128", "shake_256", "sha3_224", "sha3_512", "blake2s"):
            self.assertEqual(hashjit.new(name).name, hashlib.new(name).name)
        ours, theirs = hashjit.new("shake_256", b"a"), hashlib.shake_256(b"a")
        for length in (300, 0, 7):
            self.assertEqual(
                (ours.digest(length), ours.hexdigest(length=length)),
                (theirs.digest(length), theirs.hexdigest(length)),
            )
            ours.update(b"b")
            theirs.update(b"b")

    def test_squeeze(self) -> None:
        stream = SHAKE.stream(b"a")
        self.assertEqual(stream.squeeze(5) + stream.squeeze(300), hashlib.shake_128(b"a").digest(305))
        self.assertRaisesRegex(hashjit.Error, "begun its output", stream.update, b"b")
        self.assertRaisesRegex(hashjit.Error, "begun its output", stream.copy().digest, 5)
        stream.reset()
        self.assertEqual(stream.digest(5), hashlib.shake_128().digest(5))

    def test_squeeze_many(self) -> None:
        for size in (0, 5, 500, 2**17):
            streams = [SHAKE.stream(message) for message in MESSAGES[:40]]
            starts = Stream.squeeze_many(iter(streams), size)
            outputs = [start + stream.squeeze(9) for start, stream in zip(starts, streams, strict=True)]
            self.assertTrue(
                outputs == [hashlib.shake_128(message).digest(size + 9) for message in MESSAGES[:40]]
            )
        stream = SHAKE.stream()
        self.assertRaisesRegex(hashjit.Error, "twice", Stream.squeeze_many, [stream, stream], 1)
        self.assertRaisesRegex(hashjit.Error, "output", Stream.squeeze_many, [SHA256.stream()], 1)
        self.assertEqual((Stream.squeeze_many([], 1), Stream.squeeze_many([stream], 1)), ([], [b"\x7f"]))
        self.assertRaisesRegex(hashjit.Error, "begun its output", stream.digest, 5)


class Batches(unittest.TestCase):
    def test_packed(self) -> None:
        offsets = np.cumsum([3, *map(len, MESSAGES)])
        data, expected = b"abc" + b"".join(MESSAGES), b"".join(map(sha256, MESSAGES))
        for given in (offsets, offsets.astype(np.int32), offsets.astype(">u8"), np.repeat(offsets, 2)[::2]):
            self.assertEqual(SHA256.digest_packed(data, given), expected)
        self.assertEqual(
            (SHA256.digest_packed(b"", []), SHA256.digest_packed(b"ab", [1, 2])), (b"", sha256(b"b"))
        )

    def test_keys(self) -> None:
        for key in (b"", DATA[:100]):
            expected = [hmac.digest(key, message, "sha256") for message in MESSAGES]
            self.assertEqual(SHA256.hmac_many(key, MESSAGES), expected)
        self.assertEqual(
            SHA256.pbkdf2_many(MESSAGES[:20], (bytearray(i) for i in range(20)), 3, 40),
            [hashlib.pbkdf2_hmac("sha256", MESSAGES[i], bytes(i), 3, 40) for i in range(20)],
        )
        self.assertEqual((SHA256.hmac_many(b"", []), SHA256.pbkdf2_many([], [], 1, 1)), ([], []))

    def test_hmac_streams(self) -> None:
        ours, theirs = SHA256.hmac_stream(b"key", b"a"), hmac.new(b"key", b"a", "sha256")
        self.assertEqual((ours.copy().name, ours.hexdigest()), (theirs.name, theirs.hexdigest()))
        ours.reset()
        ours.update(b"b")
        self.assertEqual(ours.digest(), hmac.digest(b"key", b"b", "sha256"))

    def test_update_many(self) -> None:
        for pieces in (MESSAGES, [DATA] * 70):
            streams = [SHA256.stream(b"a") for _ in pieces]
            Stream.update_many(streams, iter(pieces))
            self.assertEqual([each.digest() for each in streams], [sha256(b"a" + piece) for piece in pieces])

    def test_compress_many(self) -> None:
        states = [DATA[i : i + 32] for i in range(70)]
        blocks = [DATA[-128 - i :][:128] for i in range(70)]
        self.assertEqual(
            SHA256.compress_many(b"".join(states), b"".join(blocks)),
            b"".join(map(SHA256.compress, states, blocks)),
        )
        padded = b"a\x80" + (8).to_bytes(62, "big")
        self.assertEqual(
            SHA256.compress_many(hashjit.initial_state(SHA256) * 3, padded * 3), sha256(b"a") * 3
        )
        self.assertEqual(SHA256.compress_many(b"", b""), b"")
        self.assertRaisesRegex(
            hashjit.Error, "states must be whole", SHA256.compress_many, bytes(33), bytes(64)
        )
        self.assertRaisesRegex(hashjit.Error, "equally many", SHA256.compress_many, bytes(64), bytes(64))

    def test_search(self) -> None:
        layout, mask, target = SHA256.layout("input=3,counter=dec"), b"\xff\xc0" + bytes(30), bytes(32)
        hits = [n for n in range(5000) if sha256(b"abc%d" % n) < b"\0\x40"]
        search = partial(layout.search, mask, target, input=b"abc")
        self.assertEqual(
            (search(), search(first=hits[0] + 1), search(count=hits[0])), (hits[0], hits[1], None)
        )
        midstate = SHA256.stream(DATA[:64]).midstate()
        wanted = sha256(DATA[:64] + (2**40).to_bytes(8, "big"))
        found = SHA256.layout("midstate=64,counter=8").search(
            b"\xff" * 32, wanted, midstates=midstate, first=2**40 - 99
        )
        self.assertEqual(found, 2**40)
        self.assertRaisesRegex(hashjit.Error, "one digest long", layout.search, b"", target, input=b"abc")
        self.assertRaisesRegex(hashjit.Error, "one input", layout.search, mask, target)
        self.assertRaisesRegex(hashjit.Error, "count must be", search, count=-1)

    def test_threads_update_streams_in_opposite_orders(self) -> None:
        streams = [SHA256.stream() for _ in range(8)]

        def feed(step: int) -> None:
            for _ in range(200):
                Stream.update_many(streams[::step], [bytes(5000)] * 8)

        threads = [threading.Thread(target=feed, args=(step,)) for step in (1, -1)]
        for thread in threads:
            thread.start()
        for thread in threads:
            thread.join()
        self.assertEqual({each.digest() for each in streams}, {sha256(bytes(2_000_000))})

    def test_a_secret_stays_out_of_pickles(self) -> None:
        plain = SHA256.layout("secret=4,input=1")
        keyed = pickle.loads(pickle.dumps(plain)).with_secret(b"seed")
        self.assertEqual(keyed.digest(inputs=b"ab"), sha256(b"seeda") + sha256(b"seedb"))
        self.assertRaisesRegex(TypeError, "can't be pickled", pickle.dumps, keyed)
        self.assertRaisesRegex(hashjit.Error, "secret", plain.digest, inputs=b"a")

    def test_a_sweep_reports_each_count(self) -> None:
        seen: list[hashjit.Diffusion] = []
        sweep = hashjit.avalanche(
            "sha256", first_rounds=8, last_rounds=9, samples=64, on_diffusion=seen.append
        )
        self.assertEqual(
            [(each.rounds, each.mean) for each in seen], [(each.rounds, each.mean) for each in sweep.counts]
        )
        self.assertEqual(len(seen), 2)

    def test_a_sweep_counts_an_expected_difference(self) -> None:
        """In den Boer and Bosselaers' differential, each early round of MD5 keeps the top bits half of the time."""

        def count(**options: Any) -> hashjit.Diffusion:
            tops = b"\0\0\0\x80" * 4
            return hashjit.avalanche(
                "md5", first_rounds=4, last_rounds=4, samples=4096, state_difference=tops, **options
            ).counts[0]

        found = count(random_states=True, expected=bytes(16))
        self.assertAlmostEqual(found.matches, 4096 / 16, delta=80)
        self.assertGreater(count(expected=bytes(16), mask=b"\1" + bytes(15)).matches, 2000)
        # The first round keeps the difference only where the third and fourth words have the same top bit.
        self.assertEqual(count(expected=bytes(16), state=bytes(15) + b"\x80").matches, 0)
        self.assertEqual(pickle.loads(pickle.dumps(found)).matches, found.matches)
        reduced: Any = found.__reduce__()
        make, arguments, state = reduced
        del state["matches"]
        stored = make(*arguments)
        stored.__setstate__(state)
        self.assertEqual((stored.matches, stored.mean), (0, found.mean))
        self.assertRaisesRegex(hashjit.Error, "`expected` must be", count, expected=b"")

    def test_bad_input_names_its_cause(self) -> None:
        stream = SHA256.stream()
        foreign: Any = [hashlib.sha256()]
        cases: list[tuple[type[Exception], str, Callable[[], object]]] = [
            (hashjit.Error, "output", lambda: SHA256.xof(b"", 2**25)),
            (hashjit.Error, "output", lambda: SHA256.xof_many([], 1)),
            (hashjit.Error, "output", lambda: stream.digest(5)),
            (MemoryError, "", lambda: SHAKE.xof_many([b""] * 4, 2**62)),
            (hashjit.Error, "fall", lambda: SHA256.digest_packed(b"ab", [2, 1])),
            (hashjit.Error, "beyond", lambda: SHA256.digest_packed(b"ab", [0, 3])),
            (hashjit.Error, "offsets must", lambda: SHA256.digest_packed(b"ab", np.array([-1, 1], np.int32))),
            (hashjit.Error, "one salt", lambda: SHA256.pbkdf2_many([b""], [], 1, 1)),
            (hashjit.Error, "twice", lambda: Stream.update_many([stream, stream], [b"a", b"b"])),
            (hashjit.Error, "one piece", lambda: Stream.update_many([stream], [])),
            (
                hashjit.Error,
                "another hash",
                lambda: Stream.update_many([stream, SHAKE.stream()], [b"a", b"b"]),
            ),
            (TypeError, "hashjit.Stream", lambda: Stream.update_many(foreign, [b""])),
            (hashjit.Error, "keyed stream", lambda: SHA256.hmac_stream(b"key").export_state()),
            (hashjit.Error, "secret", lambda: SHA256.layout("secret=4,input=1").with_secret(b"a")),
            (
                ZeroDivisionError,
                "zero",
                lambda: hashjit.avalanche("md5", samples=64, on_diffusion=lambda _: 1 / 0),
            ),
        ]
        for kind, cause, call in cases:
            with self.subTest(cause), self.assertRaisesRegex(kind, cause):
                call()
        self.assertEqual(stream.digest(), sha256(b""))


class Trees(unittest.TestCase):
    def test_paths_and_updates(self) -> None:
        for kind in Tree:
            leaves = [DATA[32 * i : 32 * i + 32] for i in range(7)]
            tree = SHA256.merkle_tree(kind, b"".join(leaves))
            leaves[6] = START
            tree.update(6, START)
            root = tree.root()
            self.assertEqual(root, SHA256.merkle_root(kind, b"".join(leaves)))
            for i, leaf in enumerate(leaves):
                self.assertIs(SHA256.merkle_verify(kind, root, leaf, i, 7, tree.path(i)), True)
                self.assertIs(SHA256.merkle_verify(kind, root, bytes(32), i, 7, tree.path(i)), False)
            self.assertRaises(hashjit.Error, tree.path, 7)
            self.assertRaisesRegex(hashjit.Error, "index", tree.update, -1, START)

    def test_leaves_of_any_size(self) -> None:
        a, bc, d = (sha256(b"\0" + leaf) for leaf in (b"a", b"bc", b"d"))
        self.assertEqual(SHA256.merkle_tree(Tree.RFC6962, b"abcd", [1, 2, 1]).path(0), bc + d)
        self.assertEqual(
            SHA256.merkle_roots(Tree.RFC6962, b"abcd", np.array([2, 0, 1]), [1, 2, 1]),
            sha256(b"\1" + a + bc) + sha256(b"") + d,
        )

    def test_ssz_lists(self) -> None:
        shape, length = SszList(limit=4, length=7), (7).to_bytes(32, "little")
        root = sha256(sha256(sha256(DATA[:64]) + sha256(bytes(64))) + length)
        tree = SHA256.merkle_tree(Tree.SSZ, DATA[:64], list=shape)
        self.assertEqual((SHA256.merkle_root(Tree.SSZ, DATA[:64], list=shape), tree.root()), (root, root))
        self.assertEqual(SHA256.merkle_roots(Tree.SSZ, DATA[:64] * 2, [2, 2], lists=[shape] * 2), root * 2)
        self.assertTrue(SHA256.merkle_verify(Tree.SSZ, root, DATA[32:64], 1, 2, tree.path(1), list=shape))


class Pipe(io.RawIOBase):
    """It can't seek, and moves a few bytes at a time."""

    def __init__(self, text: bytes = b"") -> None:
        self.text = io.BytesIO(text)

    def read(self, size: int = -1) -> bytes:
        return self.text.read(min(size, 7))

    def write(self, data: Any) -> int:
        return self.text.write(data[:7])


class Proofs(unittest.TestCase):
    PROOF = SHA256.prove(START, 1000, 4).encode()

    def test_files(self) -> None:
        pipe = Pipe()
        SHA256.prove_to(pipe, START, 1000, 4)
        self.assertEqual(pipe.text.getvalue(), self.PROOF)
        file = io.BytesIO(b"before" + self.PROOF)
        file.seek(6)
        for result in (SHA256.verify_from(file), SHA256.verify_from(Pipe(self.PROOF))):
            self.assertEqual(
                (result.valid, result.finished, result.end), (True, True, SHA256.chain(START, 1000))
            )

    def test_many_lines(self) -> None:
        file = io.BytesIO()
        SHA256.prove_to(file, START, 40_000, 40_000)
        self.assertTrue(file.getvalue().decode() == SHA256.prove(START, 40_000, 40_000))

    def test_resume(self) -> None:
        cut = self.PROOF[:-20]
        claim, result = SHA256.scan_proof(io.BytesIO(cut)), SHA256.verify(cut, partial=True)
        self.assertEqual(
            (claim.start, claim.iterations, claim.segments, claim.finished), (START, 750, 3, False)
        )
        self.assertEqual((result.valid, result.end, result.resume_at), (True, claim.end, claim.resume_at))
        self.assertEqual(SHA256.verify_from(io.BytesIO(cut), partial=True).iterations, 750)
        self.assertEqual(
            cut[: claim.resume_at] + SHA256.prove(claim.end, 250, 1, resume=True).encode(), self.PROOF
        )

    def test_by_the_clock(self) -> None:
        result = SHA256.verify(SHA256.prove(START, 0, 1, seconds=0.02, segment_seconds=0.005))
        self.assertTrue(result.valid and result.finished and result.iterations > 0)

    def test_a_stopped_proof_keeps_its_work(self) -> None:
        def stop(done: int, _: int) -> None:
            if done > 0:
                raise KeyboardInterrupt

        forgetful: Callable[..., None] = partial(SHA256.prove_to, keep_work=False)
        for prove_to, segments in ((forgetful, 0), (SHA256.prove_to, 1)):
            file = io.BytesIO()
            with self.assertRaises(KeyboardInterrupt):
                prove_to(file, START, 10**13, 1, progress=stop)
            self.assertEqual(SHA256.scan_proof(io.BytesIO(file.getvalue())).segments, segments)
        self.assertTrue(SHA256.verify(file.getvalue(), partial=True))

    def test_a_file_that_would_block_loses_no_lines(self) -> None:
        source, sink = os.pipe2(os.O_NONBLOCK)
        with open(source, "rb", buffering=0) as reader, open(sink, "wb", buffering=0) as writer:
            self.assertRaises(BlockingIOError, SHA256.verify_from, reader)
            # This proof is more than a pipe holds.
            self.assertRaises(BlockingIOError, SHA256.prove_to, writer, START, 40_000, 40_000)

    def test_a_file_s_failure_is_raised(self) -> None:
        for iterations in (10, 10**13):
            with open("/dev/full", "wb", buffering=0) as full, self.assertRaisesRegex(OSError, "space"):
                SHA256.prove_to(full, START, iterations, 1, keep_work=True)
        with open("/dev/null", "wb") as unreadable:
            self.assertRaises(io.UnsupportedOperation, SHA256.verify_from, unreadable)
        self.assertRaisesRegex(TypeError, "binary mode", SHA256.scan_proof, io.StringIO())
        self.assertRaisesRegex(TypeError, "binary mode", SHA256.prove_to, io.StringIO(), START, 1, 1)
