"""The installed package, beside hashlib. .ci/stages/python also checks this file against the stubs."""

import ast
import hashlib
import hmac
import inspect
import io
import pickle
import re
import subprocess
import sys
import threading
import unittest
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import hashjit
import numpy as np

SHA256 = hashjit.compile("sha256")
START = bytes(range(32))
DATA = np.random.default_rng(1).bytes(10_000)


def chained(value: bytes, times: int) -> bytes:
    for _ in range(times):
        value = hashlib.sha256(value).digest()
    return value


class Programs(unittest.TestCase):
    # Its state is larger than any digest, and its block smaller than any catalogue hash's.
    TEXT = """# hashjit-program 1
word_bits = 64
byte_order = "big"
mode = merkle_damgard(block_words=2, length_words=1)
digest_bits = 64
iv = [0] * 32
def compress(state, block):
    return [block[0]] + state[:-1]
"""

    def test_large_states_and_small_blocks(self) -> None:
        shifter = hashjit.compile(self.TEXT)
        state = DATA[16:24] + DATA[:8] + bytes(240)
        self.assertEqual(hashjit.initial_state(shifter), bytes(256))
        self.assertEqual(shifter.compress(bytes(256), DATA[:32]), state)
        self.assertEqual(shifter.import_state(shifter.stream(DATA[:32]).export_state()).midstate(), state)
        self.assertEqual(len(hashjit.trace(shifter, state, DATA[:32])), 2)

    def test_a_pickle_holds_the_program(self) -> None:
        copy = pickle.loads(pickle.dumps(hashjit.compile(self.TEXT)))
        self.assertEqual(copy(b"abc"), b"abc\x80\0\0\0\0")

    def test_a_last_line_overrides_parameters(self) -> None:
        text = self.TEXT.replace("digest_bits = 64", 'digest_bits = param("bits", 64, 8, 64)')
        short = hashjit.compile(text + ",bits=16")
        self.assertEqual((short(b"abc"), pickle.loads(pickle.dumps(short))(b"abc")), (b"ab", b"ab"))


class Hashlib(unittest.TestCase):
    def test_objects_match(self) -> None:
        for name in ("md5", "sha1", "sha224", "sha256", "sha384", "sha512", "sha512_224", "sha512_256"):
            ours, theirs = hashjit.new(name, b"a"), hashlib.new(name, b"a")
            for field in ("name", "digest_size", "block_size"):
                self.assertEqual(getattr(ours, field), getattr(theirs, field))
            early = ours.copy()
            for size in (0, 1, 63, 129, len(DATA)):
                ours.update(memoryview(DATA)[:size])
                theirs.update(DATA[:size])
                self.assertEqual((ours.digest(), ours.hexdigest()), (theirs.digest(), theirs.hexdigest()))
            self.assertEqual(early.digest(), hashlib.new(name, b"a").digest())

    def test_hmac_and_file_digest(self) -> None:
        spec = "sha256,rounds=90"
        longer = hashjit.compile(spec)
        self.assertEqual(
            hashlib.file_digest(io.BytesIO(b"abc"), lambda: hashjit.new(spec)).hexdigest(),
            "6186307fc058f80b61f08bc930adf9dbe1d4f1319d46732e3c4bdfb6fdad437a",
        )
        with open(__file__, "rb") as file:
            self.assertEqual(
                hashlib.file_digest(file, longer.stream).digest(), longer(Path(__file__).read_bytes())
            )
        for key in (b"key", DATA):
            self.assertEqual(hmac.new(key, DATA, SHA256.stream).digest(), hmac.digest(key, DATA, "sha256"))
            self.assertEqual(hmac.digest(key, DATA, longer.stream), longer.hmac(key, DATA))
        self.assertEqual(SHA256.pbkdf2(b"a", b"b", 9, 70), hashlib.pbkdf2_hmac("sha256", b"a", b"b", 9, 70))

    def test_keywords(self) -> None:
        for stream in (
            hashjit.new(name="sha256", data=b"a", usedforsecurity=False),
            hashjit.new(spec="sha256", data=b"a"),
            SHA256.stream(b"a", usedforsecurity=False),
        ):
            self.assertEqual(stream.digest(), chained(b"a", 1))
        self.assertRaisesRegex(TypeError, "either", hashjit.new)
        self.assertRaisesRegex(TypeError, "either", hashjit.new, "md5", name="sha1")

    def test_calls_by_position_and_by_keyword_agree(self) -> None:
        stream: Any = SHA256.stream(data=b"a")
        stream.update(data=b"b")
        hashjit.Stream.update(stream, bytearray(b"c"))
        self.assertEqual(
            (stream.digest(length=None), stream.hexdigest(None)), (SHA256(b"abc"), SHA256(b"abc").hex())
        )
        self.assertRaisesRegex(TypeError, "encoded", stream.update, "text")
        for call in (
            stream.update,
            partial(stream.update, b"", b""),
            partial(stream.copy, 1),
            partial(stream.digest, size=1),
        ):
            self.assertRaisesRegex(TypeError, "incompatible", call)
        hollow = hashjit.Stream.__new__(hashjit.Stream)
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            self.assertRaises(TypeError, hollow.digest)
            self.assertRaises(TypeError, getattr, hollow, "name")

    def test_new_takes_more_specs_than_it_keeps(self) -> None:
        first = hashjit.new("sha256", b"a")
        digests = {hashjit.new(f"sha256,rounds={rounds}").digest() for rounds in range(1, 71)}
        self.assertEqual(len(digests), 70)
        self.assertEqual((first.digest(), hashjit.new("sha256", b"a").digest()), (SHA256(b"a"),) * 2)

    def test_a_first_digest_loads_little(self) -> None:
        program = (
            "import sys; sys.path.append(sys.argv[1]); before = set(sys.modules); import hashjit; hashjit.new('md5').digest();"
            "print(*set(sys.modules) - before)"
        )
        # Without `site`, nothing else has loaded a module beforehand.
        command = [sys.executable, "-IS", "-c", program, str(Path(hashjit.__file__).parent.parent)]
        loaded = set(subprocess.check_output(command, text=True).split())
        self.assertEqual(loaded - {"atexit", "copyreg"}, {"hashjit", "hashjit._native"})

    def test_enumerations(self) -> None:
        stored = b"(chashjit._native\nTree\n(I2\ntRchashjit._native\nPair\n(I1\ntRl."
        self.assertEqual(pickle.loads(stored), [hashjit.Tree.SSZ, hashjit.Pair.IDENTICAL])
        self.assertEqual(repr(pickle.loads(pickle.dumps(hashjit.Tree.SSZ))), "Tree.SSZ")
        self.assertRaisesRegex(TypeError, "hashjit.Tree", SHA256.merkle_root, hashjit.Pair.COLLISION, START)
        self.assertEqual([name for name in hashjit.__all__ if name not in dir(hashjit)], [])
        self.assertFalse(hasattr(hashjit, "Forest"))
        number: Any = hashjit.Tree.SSZ.value
        self.assertEqual(SHA256.merkle_root(number, START * 2), SHA256(START * 2))

    def test_pickles(self) -> None:
        ours = hashjit.compile("sha256,rounds=90", backend="portable", threads=2)
        for protocol in range(pickle.HIGHEST_PROTOCOL + 1):
            copy, layout = pickle.loads(pickle.dumps((ours, ours.layout("input=3")), protocol))
            self.assertEqual((copy(b"abc"), layout.digest(inputs=b"abc")), (ours(b"abc"), ours(b"abc")))
            self.assertIn("portable", copy.explain("chain"))
            self.assertEqual(pickle.dumps(copy), pickle.dumps(ours))

    def test_results_and_functions_pickle(self) -> None:
        def fields(value: Any) -> object:
            if isinstance(value, list):
                return [fields(item) for item in value]
            names = [name for name, member in vars(type(value)).items() if isinstance(member, property)]
            return {name: fields(getattr(value, name)) for name in names} or value

        proof, state = SHA256.prove(START, 9, 3), hashjit.initial_state(SHA256)
        results = [
            SHA256.digest_column(["a", None], out=bytearray(64)),
            hashjit.SszList(4, 7),
            SHA256.verify(proof),
            SHA256.verify(proof.replace("\n3 ", "\n4 ")),
            SHA256.scan_proof(io.BytesIO(proof.encode())),
            hashjit.compare(SHA256, state, bytes(64), state, START * 2),
            hashjit.avalanche("md5", last_rounds=1, samples=64, flips=True, input_bits=1),
        ]
        functions = (
            SHA256.digest_column,
            hashjit.Hash.hmac,
            hashjit.Hash.stream,
            hashjit.compile,
            hashjit.new,
        )
        for protocol in range(pickle.HIGHEST_PROTOCOL + 1):
            self.assertEqual(fields(pickle.loads(pickle.dumps(results, protocol))), fields(results))
            column, *unbound = pickle.loads(pickle.dumps(functions, protocol))
            self.assertEqual((list(column(["a"])), *unbound), ([SHA256(b"a")], *functions[1:]))
            self.assertEqual(pickle.loads(pickle.dumps(SHA256.stream, protocol))(b"a").digest(), SHA256(b"a"))

    def test_repr_names_the_hash_and_no_key(self) -> None:
        self.assertEqual(
            repr([hashjit.new("md5"), SHA256.hmac_stream(b"key"), SHA256.layout("input=1")]),
            "[<hashjit.Stream md5>, <hashjit.Stream hmac-sha256>, <hashjit.Layout of sha256>]",
        )

    def test_lazy(self) -> None:
        lazy = hashjit.compile("sha256", compile="lazy")
        self.assertEqual((lazy(b"abc"), lazy(bytes(1 << 20))), (SHA256(b"abc"), SHA256(bytes(1 << 20))))
        self.assertIn(b"lazy", pickle.dumps(pickle.loads(pickle.dumps(lazy))))
        self.assertRaisesRegex(hashjit.Error, "eager or lazy", hashjit.compile, "sha256", compile="soon")

    def test_saved_state(self) -> None:
        stream = SHA256.import_state(SHA256.stream(b"a").export_state())
        stream.update(b"bc")
        self.assertEqual(stream.digest(), chained(b"abc", 1))

    def test_threads_share_a_stream(self) -> None:
        stream = SHA256.stream()

        def feed(size: int) -> None:
            for _ in range(300):
                stream.update(b"x" * size)

        sizes = (7, 5001, 70_001)
        threads = [threading.Thread(target=feed, args=(size,)) for size in sizes]
        for thread in threads:
            thread.start()
        for thread in threads:
            thread.join()
        self.assertEqual(stream.digest(), chained(b"x" * 300 * sum(sizes), 1))


class Jobs(unittest.TestCase):
    def test_batches(self) -> None:
        messages = [DATA[:size] for size in range(200)]
        self.assertEqual(SHA256.digest_many(iter(messages)), [chained(message, 1) for message in messages])
        rows = np.frombuffer(DATA, np.uint32).reshape(100, 25)
        expected = [chained(row.tobytes(), 1) for row in rows]
        self.assertEqual(SHA256.digest_many(rows), expected)
        self.assertEqual(hashjit.compile("sha256", threads=2).digest_fixed(rows, 100), b"".join(expected))
        self.assertEqual(
            (SHA256.digest_many([]), SHA256.digest_fixed(b"", 1), SHA256.chain(b"", 1)), ([], b"", b"")
        )

    def test_a_generator_may_reuse_its_buffer(self) -> None:
        def refilled() -> Iterator[memoryview]:
            file, piece = io.BytesIO(DATA), bytearray(300)
            while size := file.readinto(piece):
                yield memoryview(piece)[:size].toreadonly()

        def resized() -> Iterator[bytearray]:
            piece = bytearray()
            for size in (1, 2, 2**26, 3):
                piece[:] = bytes(size)
                yield piece

        for pieces in (refilled, resized):
            self.assertEqual(
                SHA256.digest_many(pieces()), [hashlib.sha256(each).digest() for each in pieces()]
            )

        def segments() -> Iterator[tuple[int, bytearray]]:
            checkpoint = bytearray(START)
            for _ in range(3):
                checkpoint[:] = hashlib.sha256(checkpoint).digest()
                yield 1, checkpoint

        self.assertEqual(SHA256.verify_segments(START, segments()).end, chained(START, 3))

    def test_chains(self) -> None:
        values = np.frombuffer(DATA[:160], np.uint8).reshape(5, 32)
        expected = b"".join(chained(row.tobytes(), 3 * i) for i, row in enumerate(values))
        self.assertEqual(SHA256.chain(values, np.arange(5) * 3), expected)
        self.assertEqual(SHA256.chain(START * 2, np.int64(10)), chained(START, 10) * 2)
        # Longer than one slice.
        far = SHA256.chain(SHA256.chain(START, 2_500_000), 2_500_000)
        self.assertEqual(SHA256.chain(START * 2, [5_000_000, 1]), far + chained(START, 1))

    def test_layouts(self) -> None:
        header = SHA256.layout("midstate=64,input=12,counter=4le/digest")
        self.assertEqual((header.input_size, header.midstate_size), (12, 32))
        self.assertEqual(
            header.digest(
                midstates=SHA256.stream(DATA[:64]).midstate(), inputs=DATA[64:76] * 2, counters=[7, 8]
            ),
            chained(DATA[:76] + b"\7\0\0\0", 2) + chained(DATA[:76] + b"\10\0\0\0", 2),
        )
        self.assertEqual(SHA256.layout("counter=1").digest(counters=np.array([97])), chained(b"a", 1))
        steps = SHA256.layout("input=1,counter=4,digest")
        self.assertEqual(
            steps.chain(START, 2, inputs=b"a", counters=[1]),
            chained(b"a\0\0\0\2" + chained(b"a\0\0\0\1" + START, 1), 1),
        )
        # The counter goes on from one slice to the next.
        half = steps.chain(START, 2_500_000, inputs=b"a", counters=[0])
        self.assertEqual(
            steps.chain(START, 5_000_000, inputs=b"a", counters=[0]),
            steps.chain(half, 2_500_000, inputs=b"a", counters=[2_500_000]),
        )

    def test_merkle_roots(self) -> None:
        self.assertEqual(SHA256.merkle_root(hashjit.Tree.BITCOIN, DATA[:64]), chained(DATA[:64], 2))
        self.assertEqual(SHA256.merkle_root(hashjit.Tree.SSZ, DATA[:64]), chained(DATA[:64], 1))
        a, bc, d = (chained(b"\0" + leaf, 1) for leaf in (b"a", b"bc", b"d"))
        for tree, right in ((hashjit.Tree.RFC6962, d), (hashjit.Tree.SOLANA, chained(b"\1" + d + d, 1))):
            self.assertEqual(
                SHA256.merkle_root(tree, b"abcd", [1, 2, 1]),
                chained(b"\1" + chained(b"\1" + a + bc, 1) + right, 1),
            )

    def test_proofs(self) -> None:
        reports: list[tuple[int, int]] = []
        proof = SHA256.prove(START, 1000, 4)
        good = SHA256.verify(proof, progress=lambda done, total: reports.append((done, total)))
        self.assertTrue(good)
        self.assertEqual((good.start, good.end, good.segments), (START, chained(START, 1000), 4))
        self.assertEqual(reports[-1], (1000, 1000))
        forged = proof.replace(chained(START, 500).hex(), "00" * 32).encode()
        bad = SHA256.verify(np.frombuffer(forged, np.uint8))
        self.assertFalse(bad)
        self.assertEqual((bad.valid, bad.bad_segment, bad.bad_line, bad.iterations), (False, 2, 5, 250))
        mixed = chained(chained(START, 7) + DATA[:32], 1)
        self.assertTrue(SHA256.verify_segments(START, [(5, chained(START, 5)), (3, mixed, DATA[:32])]))
        self.assertEqual(SHA256.verify_segments(START, [(8, mixed, None)]).bad_segment, 1)

    def test_lab(self) -> None:
        block = np.frombuffer(b"abc\x80" + bytes(59) + b"\x18", np.uint8)
        iv = hashjit.initial_state(SHA256)
        self.assertEqual(SHA256.compress(iv, block), chained(b"abc", 1))
        rounds = hashjit.trace(SHA256, iv, block)
        self.assertEqual(
            (len(rounds), rounds[0].schedule, rounds[0].variables[0]), (64, [0x61626380], 0x5D6AEBCD)
        )
        self.assertIs(hashjit.compare(SHA256, iv, block, iv, bytes(64)).pair, hashjit.Pair.DIFFERENT)
        # Eight rounds read only half of the block.
        short = hashjit.compile("sha256,rounds=8")
        self.assertIs(
            hashjit.compare(short, iv, bytes(64), iv, bytes(63) + b"x").pair, hashjit.Pair.COLLISION
        )
        sweep = hashjit.avalanche("sha256", first_rounds=8, last_rounds=8, samples=64, flips=True, svg=True)
        flips = np.asarray(sweep.counts[0].flips)
        self.assertEqual((flips.shape, flips[:256].any(), flips[256:].any()), ((512, 256), True, False))
        self.assertIsNone(sweep.first_random)
        self.assertIn("<svg", sweep.svg)
        self.assertEqual(hashjit.avalanche("sha256", first_rounds=64, samples=256).first_random, 64)
        few = partial(hashjit.avalanche, "sha256", first_rounds=8, last_rounds=8, samples=64, flips=True)
        # Only the last round reads this bit.
        for part in [few(first_input_bit=248, input_bits=1), few(difference=bytes(31) + b"\x80" + bytes(32))]:
            self.assertEqual(np.asarray(part.counts[0].flips).tolist(), [flips[248].tolist()])
            self.assertEqual(part.last_biased, 8)

    def test_bad_input_names_its_cause(self) -> None:
        untyped: Any = SHA256
        cases: list[tuple[type[Exception], str, Callable[[], object]]] = [
            (hashjit.Error, "sha257", lambda: hashjit.new("sha257")),
            (ValueError, "backend", lambda: hashjit.compile("md5", backend="sha-ni")),
            (TypeError, "encoded", lambda: untyped("text")),
            (TypeError, "bytes-like", lambda: untyped.digest_many([b"", 1])),
            (ValueError, "contiguous", lambda: SHA256(np.zeros((4, 4))[:, 1])),
            (hashjit.Error, "whole messages", lambda: SHA256.digest_fixed(bytes(7), 2)),
            (hashjit.Error, "at least 1", lambda: SHA256.digest_fixed(b"", 0)),
            (hashjit.Error, "32 bytes", lambda: SHA256.chain(bytes(33), 1)),
            (hashjit.Error, "one iteration count", lambda: SHA256.chain(START * 2, np.array([1]))),
            (hashjit.Error, "from 0", lambda: SHA256.chain(START, -1)),
            (TypeError, "integer", lambda: untyped.chain(START, [1.5])),
            (hashjit.Error, "one input", lambda: SHA256.layout("input=2").digest(inputs=b"abc")),
            (hashjit.Error, "a counter", lambda: SHA256.layout("counter=1").digest()),
            (hashjit.Error, "counters must", lambda: SHA256.layout("counter=1").digest(counters=[-1])),
            (hashjit.Error, "left over", lambda: SHA256.merkle_root(hashjit.Tree.SSZ, bytes(33))),
            (hashjit.Error, "cut short", lambda: SHA256.verify(SHA256.prove(START, 2, 1)[:-4])),
            (hashjit.Error, "more than 5", lambda: SHA256.prove(START, 6, 1, max_iterations=5)),
            (ZeroDivisionError, "zero", lambda: SHA256.prove(START, 6, 1, progress=lambda done, _: 1 / done)),
        ]
        for kind, cause, call in cases:
            with self.subTest(cause), self.assertRaisesRegex(kind, cause):
                call()

    def test_a_negative_number_is_a_wrong_value(self) -> None:
        shake = hashjit.compile("shake128")
        cases: list[tuple[Callable[..., object], str]] = [
            (shake.stream().digest, "length"),
            (shake.stream().hexdigest, "length"),
            (shake.stream().squeeze, "size"),
            (partial(shake.xof, b""), "size"),
            (partial(shake.xof_many, []), "size"),
            (partial(SHA256.digest_fixed, b""), "size"),
            (partial(SHA256.pbkdf2, b"", b"", 1), "size"),
            (partial(SHA256.pbkdf2_many, [], [], 1), "size"),
            (partial(SHA256.prove, START, 1), "segments"),
            (partial(SHA256.verify, ""), "max_iterations"),
            (partial(hashjit.SszList, 1), "length"),
            (partial(hashjit.compile, "md5"), "threads"),
            (partial(hashjit.avalanche, "md5"), "samples"),
        ]
        for call, name in cases:
            with self.subTest(call), self.assertRaisesRegex(ValueError, f"{name} must be from 0"):
                call(**{name: -1})
        self.assertRaisesRegex(ValueError, r"2\^32 - 1", hashjit.compile, "md5", lanes=2**32)


class Stubs(unittest.TestCase):
    def check(self, body: list[ast.stmt], scope: object) -> None:
        declared = set()
        for node in body:
            match node:
                case ast.ClassDef(name) if not name.startswith("_"):
                    self.check(node.body, getattr(scope, name))
                case ast.FunctionDef(name):
                    # nanobind's docstring starts with a line for each signature.
                    signatures = getattr(scope, name).__doc__.split("\n\n")[0].splitlines()
                    found = [re.findall(r"(\w+): ", signature) for signature in signatures]
                    stated = [
                        each.arg for each in node.args.args + node.args.kwonlyargs if each.arg != "self"
                    ]
                    self.assertIn(stated, found, name)
                case ast.AnnAssign(ast.Name(name)) | ast.Assign([ast.Name(name)]):
                    pass
                case _:
                    continue
            declared.add(name)
        self.assertEqual({name for name in declared ^ set(vars(scope)) if not name.startswith("_")}, set())

    def test_stubs_match_the_extension(self) -> None:
        stubs = Path(hashjit.__file__).with_name("_native.pyi")
        self.check(ast.parse(stubs.read_text()).body, inspect.getmodule(hashjit.Hash))
