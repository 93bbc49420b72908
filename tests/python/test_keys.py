"""Hashes that are bound to arguments, beside hashlib, PyCryptodome and the blake3 package."""

import copy
import hashlib
import hmac
import pickle
import unittest
from collections.abc import Callable
from functools import partial
from typing import Any

import hashjit
from test_columns import RANDOM, package

KEY = b"a key of thirty-two bytes, or so"
MESSAGES = [RANDOM[:size] for size in (*range(0, 260, 4), 63, 127, 129, 135, 167, 1023, 1024, 1025, 5000)]
BLAKE2B = hashjit.compile("blake2b")


class Rivals(unittest.TestCase):
    def check(self, hash: hashjit.Hash, rival: Callable[[bytes], bytes]) -> None:
        expected = [rival(message) for message in MESSAGES]
        self.assertEqual([hash(message) for message in MESSAGES], expected)
        self.assertEqual(hash.digest_many(MESSAGES), expected)
        self.assertEqual(list(hash.digest_column(MESSAGES)), expected)
        halves = [[message[:9] for message in MESSAGES], [message[9:] for message in MESSAGES]]
        self.assertEqual(list(hash.digest_columns(halves, hex=True)), [each.hex() for each in expected])
        streams = [hash.stream(start).copy() for start in halves[0]]
        hashjit.Stream.update_many(streams, halves[1])
        self.assertEqual([stream.digest() for stream in streams], expected)
        streams[-1].reset()
        self.assertEqual(streams[-1].digest(), expected[0])

    def check_long_output(self, hash: hashjit.Hash, rival: Callable[[bytes, int], bytes]) -> None:
        self.check(hash, lambda message: rival(message, hash.digest_size))
        expected = [rival(message, 400) for message in MESSAGES]
        self.assertEqual([hash.xof(message, 400) for message in MESSAGES], expected)
        self.assertEqual(hash.xof_many(MESSAGES, 400), expected)
        self.assertEqual([hash.stream(message).digest(400) for message in MESSAGES], expected)

    def test_blake2(self) -> None:
        def rival(name: str, arguments: dict[str, Any], message: bytes) -> Any:
            return hashlib.new(name, message, **arguments).digest()

        for name in ("blake2b", "blake2s"):
            for arguments in (
                {"key": KEY},
                {"key": b"", "salt": b"s"},
                {"key": b"k", "salt": KEY[:8], "person": b"p"},
            ):
                with self.subTest(name, **arguments):
                    self.check(hashjit.compile(name).bind(**arguments), partial(rival, name, arguments))

    def test_hmac(self) -> None:
        keyed = hashjit.compile("sha256").bind(hmac_key=KEY)
        self.check(keyed, lambda message: hmac.digest(KEY, message, "sha256"))
        self.assertEqual(keyed.stream().name, hmac.new(KEY, None, "sha256").name)

    def test_blake3(self) -> None:
        blake3, plain = package("blake3").blake3, hashjit.compile("blake3")
        self.check_long_output(plain.bind(key=KEY), lambda data, size: blake3(data, key=KEY).digest(size))
        self.check_long_output(
            plain.bind(context=b"a use"),
            lambda data, size: blake3(data, derive_key_context="a use").digest(size),
        )

    def test_keccak(self) -> None:
        def read(new: Any, data: bytes, size: int) -> Any:
            return new(data=data).read(size)

        def mac(new: Any, data: bytes) -> Any:
            return new(data=data).digest()

        for bits in (128, 256):
            cshake, kmac, turbo = (
                package(f"Crypto.Hash.{name}{bits}").new for name in ("cSHAKE", "KMAC", "TurboSHAKE")
            )
            for custom in (b"", b"an application"):
                ours = hashjit.compile(f"cshake{bits}").bind(custom=custom)
                self.check_long_output(ours, partial(read, partial(cshake, custom=custom)))
                ours = hashjit.compile(f"kmac{bits}").bind(key=KEY, custom=custom)
                self.check(ours, partial(mac, partial(kmac, key=KEY, custom=custom, mac_len=bits // 4)))
            ours = hashjit.compile(f"turboshake{bits},domain=7")
            self.check_long_output(ours, partial(read, partial(turbo, domain=7)))
            self.assertEqual(
                hashjit.new(f"kmac{bits}", b"a", key=KEY, digest_size=20).digest(),
                kmac(key=KEY, data=b"a", mac_len=20).digest(),
            )

    def test_siphash(self) -> None:
        """The example in the appendix of its paper."""
        digest = hashjit.compile("siphash").bind(key=bytes(range(16)))(bytes(range(15)))
        self.assertEqual(int.from_bytes(digest, "little"), 0xA129CA6149BE45E5)

    def test_new_is_as_hashlib(self) -> None:
        cases: list[dict[str, Any]] = [{"digest_size": size} for size in (1, 20, 32)]
        cases += [{"key": RANDOM[size : 2 * size], "digest_size": 16} for size in range(33)]
        cases += [
            {"salt": bytearray(b"s")},
            {"person": b"p", "key": memoryview(KEY), "usedforsecurity": False},
            {},
        ]
        for name in ("blake2b", "blake2s"):
            for options in cases:
                ours, theirs = hashjit.new(name, b"a", **options), hashlib.new(name, b"a", **options)
                self.assertEqual(
                    (ours.name, ours.digest_size, ours.copy().hexdigest()),
                    (theirs.name, theirs.digest_size, theirs.hexdigest()),
                )


class Secrecy(unittest.TestCase):
    keyed = BLAKE2B.bind(key=KEY)

    def test_the_key_is_kept(self) -> None:
        key = bytearray(KEY)
        keyed, expected = BLAKE2B.bind(key=key), hashlib.blake2b(b"a", key=KEY).digest()
        key.clear()
        for each in (keyed, copy.copy(keyed), copy.deepcopy([keyed])[0], keyed.bind()):
            self.assertEqual(each(b"a"), expected)
        self.assertEqual(keyed.layout("input=1").digest(inputs=b"a"), expected)
        self.assertEqual(BLAKE2B(b"a"), hashlib.blake2b(b"a").digest())

    def test_the_key_is_never_given_out(self) -> None:
        keyed = self.keyed
        self.assertEqual((repr(keyed), keyed.spec), ("<hashjit.Hash blake2b bound to key>", "blake2b"))
        for each in (
            keyed,
            keyed.bind(),
            keyed.digest_many,
            keyed.layout("input=1"),
            BLAKE2B.bind(hmac_key=KEY),
        ):
            self.assertRaisesRegex(TypeError, "bound hash can't be pickled", pickle.dumps, each)
        for stream in (keyed.stream(), hashjit.new("blake2b", key=KEY)):
            self.assertRaises(TypeError, pickle.dumps, stream)
            self.assertRaises(hashjit.Error, stream.export_state)
            self.assertRaises(hashjit.Error, stream.midstate)
        self.assertRaises(hashjit.Error, hashjit.initial_state, keyed)
        self.assertRaises(hashjit.Error, keyed.import_state, BLAKE2B.stream().export_state())
        self.assertRaises(hashjit.Error, keyed.prove, bytes(64), 1, 1)

    def test_a_hash_that_needs_a_key_only_compiles_without_it(self) -> None:
        for name in ("kmac128", "kmac256", "siphash"):
            unbound = pickle.loads(pickle.dumps(hashjit.compile(name)))
            for call in (
                partial(unbound, b""),
                unbound.stream,
                partial(unbound.digest_column, ["a"]),
                partial(hashjit.new, name),
            ):
                self.assertRaisesRegex(hashjit.Error, "key", call)
            self.assertEqual(unbound.bind(key=KEY[:16])(b""), hashjit.new(name, key=KEY[:16]).digest())

    def test_bad_arguments_are_named(self) -> None:
        bind: Any = BLAKE2B.bind
        new: Any = partial(hashjit.new, "blake2b")
        for call in (bind, new):
            self.assertRaisesRegex(hashjit.Error, "key.* 64", call, key=bytes(65))
            self.assertRaisesRegex(TypeError, "salt: .*encoded", call, salt="text")
            self.assertRaisesRegex(TypeError, "key: .*NoneType", call, key=None)
        self.assertRaisesRegex(hashjit.Error, "pepper", bind, pepper=b"")
        self.assertRaisesRegex(hashjit.Error, "zero byte", bind, **{"key\0": KEY})
        self.assertRaisesRegex(hashjit.Error, "bound already", self.keyed.bind, salt=b"s")
        self.assertRaisesRegex(hashjit.Error, "key", hashjit.new, "sha256", key=KEY)
        for size in (-1, 0, 65):
            self.assertRaisesRegex(hashjit.Error, "digest_size", new, digest_size=size)
