"""Long calls give the right results, hear signals, and let the interpreter exit."""

import hashlib
import hmac
import io
import itertools
import json
import mmap
import operator
import os
import signal
import subprocess
import sys
import threading
import time
import unittest
from collections.abc import Callable
from functools import partial

import hashjit
import numpy as np

SHA256 = hashjit.compile("sha256")
START = bytes(range(32))
ENDLESS = 10**13


def sha256(data: bytes) -> bytes:
    return hashlib.sha256(data).digest()


class Results(unittest.TestCase):
    """The library stops for signals about every 2^15 blocks, and a table has 2^16 messages."""

    data = np.random.default_rng(2).bytes(2**24 + 2**20)

    def test_one_message(self) -> None:
        odd = self.data[:-3]
        self.assertEqual((SHA256(odd), SHA256.stream(odd).digest()), (sha256(odd), sha256(odd)))
        self.assertEqual(SHA256.hmac(odd, self.data), hmac.digest(odd, self.data, "sha256"))
        self.assertEqual(SHA256.merkle_root(hashjit.Tree.RFC6962, odd, [len(odd)]), sha256(b"\0" + odd))
        padding = b"\x80" + (8 * len(self.data)).to_bytes(63, "big")
        self.assertEqual(
            SHA256.compress(hashjit.initial_state(SHA256), self.data + padding), sha256(self.data)
        )

    def test_pbkdf2(self) -> None:
        salt = self.data[: 2**21 + 1]
        for iterations in (16_385, 40_000):
            self.assertEqual(
                SHA256.pbkdf2(b"a", salt, iterations, 70),
                hashlib.pbkdf2_hmac("sha256", b"a", salt, iterations, 70),
            )

    def test_pbkdf2_many(self) -> None:
        passwords = [self.data[i : i + 2**18] for i in range(70)]
        salts = [bytes(i) for i in range(70)]
        self.assertEqual(
            SHA256.pbkdf2_many(passwords, salts, 2, 5),
            [hashlib.pbkdf2_hmac("sha256", passwords[i], salts[i], 2, 5) for i in range(70)],
        )

    def test_batches(self) -> None:
        messages = [self.data[i : i + 300] for i in range(70_000)]
        messages[5:8] = [self.data, b"", self.data[: 2**18 + 1]]
        self.assertEqual(SHA256.digest_many(messages), [sha256(message) for message in messages])
        for size in (2**10, 2**20):
            expected = b"".join(sha256(self.data[at : at + size]) for at in range(0, len(self.data), size))
            self.assertEqual(SHA256.digest_fixed(self.data, size), expected)

    def test_layouts(self) -> None:
        count = 2**18 + 5
        inputs = self.data[:count]
        prefixes = [inputs[i : i + 1] + i.to_bytes(4, "big") for i in range(count)]
        self.assertEqual(
            SHA256.layout("input=1,counter=4").digest(inputs=inputs, counters=range(count)),
            b"".join(map(sha256, prefixes)),
        )
        steps = SHA256.layout("input=1,counter=4,digest")
        self.assertEqual(
            steps.chain(START * count, 1, inputs=inputs, counters=range(count)),
            b"".join(sha256(prefix + START) for prefix in prefixes),
        )


class Signals(unittest.TestCase):
    def setUp(self) -> None:
        # Zeros that take no memory, and far too long to hash on the portable backend.
        self.zeros = memoryview(mmap.mmap(-1, 2**33, flags=mmap.MAP_PRIVATE, prot=mmap.PROT_READ))
        self.slow = hashjit.compile("sha256", backend="portable")
        self.addCleanup(signal.signal, signal.SIGUSR1, signal.getsignal(signal.SIGUSR1))

    def interrupt(
        self, call: Callable[[], object], handler: Callable[[], object] = lambda: None
    ) -> threading.Thread:
        """Another thread must get to run, and the signal that it sends must stop the call before its end."""

        def stop(*_: object) -> None:
            handler()
            raise KeyboardInterrupt

        def send() -> None:
            with gate:
                time.sleep(0.03)
                signal.raise_signal(signal.SIGUSR1)

        signal.signal(signal.SIGUSR1, stop)
        results: list[object] = []
        gate, timer = threading.Lock(), threading.Thread(target=send)
        gate.acquire()
        timer.start()
        with self.assertRaises(KeyboardInterrupt):
            # No Python code, and so no early or late handler, runs from the gate's opening to the call's result.
            results.extend(map(operator.call, [gate.release, call]))
        self.assertEqual(len(results), 1)
        return timer

    def test_every_long_call_stops(self) -> None:
        slow, zeros, iv = self.slow, self.zeros, hashjit.initial_state(SHA256)
        threaded = hashjit.compile("sha256", backend="portable", threads=2)
        shake = hashjit.compile("shake128")
        rows = np.frombuffer(zeros, np.uint8).reshape(-1, 2**13)
        tree = slow.merkle_tree(hashjit.Tree.RFC6962, START)
        proof = f"hashjit-proof 1\nspec sha256\nstart {START.hex()}\n{ENDLESS} {START.hex()}\nend\n"
        calls: list[Callable[[], object]] = [
            partial(slow, zeros),
            partial(slow.compress, iv, zeros),
            partial(slow.compress_many, iv * 4, zeros),
            partial(SHA256.layout("counter=dec").search, b"\xff" * 32, START),
            partial(threaded.layout("counter=8").search, b"\xff" * 32, START),
            partial(hashjit.Stream.squeeze_many, [shake.stream(), shake.stream()], 2**30),
            partial(slow.hmac, b"key", zeros),
            partial(slow.hmac, zeros, b""),
            partial(SHA256.pbkdf2, b"a", b"b", ENDLESS, 32),
            partial(threaded.pbkdf2, b"a", b"b", ENDLESS, 64),
            partial(slow.pbkdf2, b"a", b"b", 9999, 2**24),
            partial(slow.pbkdf2, b"a", zeros, 1, 32),
            partial(slow.digest_many, [zeros, zeros]),
            partial(slow.digest_many, itertools.repeat(bytes(2**16))),
            partial(slow.digest_fixed, zeros, 2**16),
            partial(slow.digest_fixed, zeros, 2**32),
            partial(slow.layout("input=512").digest, inputs=zeros),
            partial(threaded.merkle_root, hashjit.Tree.SSZ, zeros),
            partial(slow.merkle_root, hashjit.Tree.RFC6962, zeros, [len(zeros)]),
            partial(SHA256.chain, START, ENDLESS),
            partial(SHA256.chain, START * 100_000, ENDLESS),
            partial(slow.layout("counter=4,digest").chain, START * 9999, ENDLESS, counters=range(9999)),
            partial(SHA256.prove, START, ENDLESS, 1),
            partial(SHA256.verify, proof),
            partial(SHA256.prove_to, io.BytesIO(), START, ENDLESS, 1),
            partial(SHA256.verify_from, io.BytesIO(proof.encode())),
            partial(shake.xof, zeros, 1),
            partial(shake.xof, b"", 2**31),
            partial(shake.xof_many, [b""] * 2**15, 2**16),
            partial(shake.xof_many, [b""], 2**31),
            partial(shake.stream().digest, 2**31),
            partial(slow.hmac_stream, zeros),
            partial(slow.hmac_many, b"key", [zeros[: 2**17]] * 2**16),
            partial(slow.hmac_many, b"key", [zeros]),
            partial(slow.pbkdf2_many, [zeros[: 2**17]] * 2**16, [b""] * 2**16, 1, 32),
            partial(slow.digest_packed, zeros, [0, 1, len(zeros)]),
            partial(slow.digest_column, rows),
            partial(slow.digest_column, rows.view("S8192")[:, 0]),
            partial(slow.digest_column, rows.view("U2048")[:, 0]),
            partial(slow.digest_column, rows[:, ::2], key=b"key"),
            partial(slow.digest_columns, ["salt", rows, np.arange(len(rows))], hex=True),
            partial(slow.bind(hmac_key=b"key"), zeros),
            partial(slow.bind, hmac_key=zeros),
            partial(hashjit.compile("blake2b", backend="portable").bind(key=b"key").digest_column, rows),
            partial(hashjit.new, "blake2b", zeros, key=b"key", digest_size=20),
            partial(slow.merkle_roots, hashjit.Tree.SSZ, zeros[: 2**31], np.full(2**16, 2**10)),
            partial(slow.merkle_tree, hashjit.Tree.RFC6962, zeros, [len(zeros)]),
            partial(slow.merkle_verify, hashjit.Tree.RFC6962, START, zeros, 0, 1, b""),
            partial(tree.update, 0, zeros),
            partial(hashjit.trace, SHA256, iv, zeros[: 2**22]),
            partial(hashjit.compare, SHA256, iv, zeros[: 2**22], iv, zeros[: 2**22]),
            partial(hashjit.avalanche, "sha256", samples=2**31),
        ]
        for number, call in enumerate(calls):
            with self.subTest(number):
                self.interrupt(call)
        self.assertEqual(tree.root(), sha256(b"\0" + START))

    def test_an_interrupted_update_changes_nothing(self) -> None:
        stream = self.slow.stream(b"a")

        def use_the_stream() -> None:
            self.assertEqual(stream.digest(), sha256(b"a"))
            self.assertRaisesRegex(RuntimeError, "handler", stream.update, b"x")

        self.interrupt(partial(stream.update, self.zeros), use_the_stream)
        self.interrupt(partial(hashjit.Stream.update_many, [stream], [self.zeros]), use_the_stream)
        stream.update(b"bc")
        self.assertEqual(stream.digest(), sha256(b"abc"))

    def test_pbkdf2_fills_lanes_before_it_starts_threads(self) -> None:
        vectors = {"sse", "neon"} & set(hashjit.backends())
        if len(os.sched_getaffinity(0)) < 2 or not vectors:
            self.skipTest("this needs two cores and vectors")
        (backend,) = vectors

        # A signal's handler is a way to look at the process in the middle of a call.
        def threads_started(threads: int, fillings: int) -> int:
            md5 = hashjit.compile("md5", backend=backend, lanes=4, threads=threads)
            (shape,) = json.loads(md5.explain("pbkdf2", json=True))["shapes"]
            lanes = max(kernel["lanes"] for kernel in shape["kernels"])
            if lanes < 2:
                self.skipTest("this CPU's plan has one lane")
            during: set[str] = set()

            def look() -> None:
                during.update(os.listdir("/proc/self/task"))

            before = set(os.listdir("/proc/self/task"))
            size = fillings * lanes * md5.digest_size
            timer = self.interrupt(partial(md5.pbkdf2, b"a", b"b", ENDLESS, size), look)
            return len(during - before - {str(timer.native_id)})

        self.assertEqual(threads_started(threads=0, fillings=1), 0)
        self.assertEqual(threads_started(threads=2, fillings=2), 1)


DAEMONS = """
import hashjit, threading, time
sha256 = hashjit.compile("sha256")
stream = sha256.stream()

def pieces():
    while True:
        time.sleep(0.001)
        yield b"a"

class Slow:
    def read(self, size):
        while True:
            time.sleep(0.001)

def repeat(call):
    started.release()
    while True:
        call()

# This holds the exit up for long enough that every thread asks for the GIL meanwhile.
class Lingering:
    def __del__(self, sleep=time.sleep):
        sleep(0.3)

started = threading.Semaphore(0)
for call in (
    lambda: time.sleep(99),
    lambda: sha256(bytes(65536)),
    lambda: stream.update(bytes(65536)),
    lambda: sha256.digest_many(pieces()),
    lambda: sha256.digest_column([bytes(65536)], out=bytearray(32)),
    lambda: sha256.scan_proof(Slow()),
    lambda: sha256.pbkdf2(b"a", b"b", 10**13, 32),
    lambda: sha256.prove(bytes(32), 10**13, 1, progress=lambda *_: time.sleep(0.2)),
):
    threading.Thread(target=repeat, args=(call,), daemon=True).start()
    started.acquire()
time.sleep(0.1)
hashjit.lingering = Lingering()
"""


class Exit(unittest.TestCase):
    def test_daemon_threads_leave_in_silence(self) -> None:
        done = subprocess.run([sys.executable, "-c", DAEMONS], capture_output=True, text=True, check=False)
        self.assertEqual((done.returncode, done.stdout + done.stderr), (0, ""))
