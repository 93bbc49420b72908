"""Each name gives the digests of its standard, and of other people's code."""

import hashlib
import hmac
import os
import random
import subprocess

from library import BACKENDS, Hash
from subjects import NAMES, Case, edge_sizes, for_each, named, noise, sizes_around

# A message's size, and the start of its output. Byte i of each message is i modulo 251.
PUBLISHED = {
    # NIST SP 800-232, from the known-answer files of its authors' repository, ascon/ascon-c.
    "ascon-hash256": {
        0: "0b3be5850f2f6b98caf29f8fdea89b64a1fa70aa249b8f839bd53baa304d92b2",
        1: "0728621035af3ed2bca03bf6fde900f9456f5330e4b5ee23e7f6a1e70291bc80",
        7: "3e4d273ba69b3b9c53216107e88b75cdbeedbcbf8faf0219c3928ab62b116577",
        8: "b88e497ae8e6fb641b87ef622eb8f2fca0ed95383f7ffebe167acf1099ba764f",
        9: "94269c30e0296e1ec86655041841823efa1927f520fd58c8e9bce6197878c1a6",
        86: "5629f63e46be5470dd6682ea8e0a3d942de273bcaedd8084f2ee9212b29053e2",
    },
    "ascon-xof128": {
        0: "473d5e6164f58b39dfd84aacdb8ae42ec2d91fed33388ee0d960d9b3993295c6"
        "ad77855a5d3b13fe6ad9e6098988373af7d0956d05a8f1665d2c67d1a3ad10ff",
        7: "7ae562db37212a9acd2673ecfd5b4f1c5cb2e6f64ebf00aa7f6ef8dc82c448d5",
        8: "8d1886f5d3ec4af8d15b44bc62b74da6ea91bc28fb82f9c34079b5ed6e38b6c9",
        65: "439f3bceb9c9313cf5584dfe9abc803bc5d54df8fa95def24041e8a666a0eace",
    },
    # RFC 9861's test vectors, with the domain byte 0x1f.
    "turboshake128": {
        0: "1e415f1c5983aff2169217277d17bb538cd945a397ddec541f1ce41af2c1b74c"
        "3e8ccae2a4dae56c84a04c2385c03c15e8193bdf58737363321691c05462c8df",
        17: "9c97d036a3bac819db70ede0ca554ec6e4c2a1a4ffbfd9ec269ca6a111161233",
        17**2: "96c77c279e0126f7fc07c9b07f5cdae1e0be60bdbe10620040e75d7223a624d2",
        17**3: "d4976eb56bcf118520582b709f73e1d6853e001fdaf80e1b13e0d0599d5fb372",
    },
    "turboshake256": {
        0: "367a329dafea871c7802ec67f905ae13c57695dc2c6663c61035f59a18f8e7db"
        "11edc0e12e91ea60eb6b32df06dd7f002fbafabb6e13ec1cc20d995547600db0",
        17: "b3bab0300e6a191fbe6137939835923578794ea54843f5011090fa2f3780a9e5",
        17**2: "66b810db8e90780424c0847372fdc95710882fde31c6df75beb9d4cd9305cfca",
    },
    # test_vectors/test_vectors.json in BLAKE3-team/BLAKE3.
    "blake3": {
        8193: "bab6c09cb8ce8cf459261398d2e7aef35700bf488116ceb94a36d0f5f1b7bc3b"
        "b2282aa69be089359ea1154b9a9286c4a56af4de975a9aa4a5c497654914d279"
        "bea60bb6d2cf7225a2fa0ff5ef56bbe4b149f3ed15860f78b4e2ad04e158e375"
        "c1e0c0b551cd7dfc82f1b155c11b6b3ed51ec9edb30d133653bb5709d1dbd55f4e1ff6",
        16384: "f875d6646de28985646f34ee13be9a576fd515f76b5b0a26bb324735041ddde4",
        31744: "62b6960e1a44bcc1eb1a611a8d6235b6b4b78f32e7abc4fb4c6cdcce94895c47",
        102400: "bc3e3d41a1146b069abffad3c0d44860cf664390afce4d9661f7902e7943e085",
    },
}
AUTO = ["backend=auto"]


class Answers(Case):
    def test_published_answers(self):
        for name, answers in PUBLISHED.items():
            for backend in BACKENDS:
                function = Hash(name, f"backend={backend}")
                for size, answer in answers.items():
                    with self.subTest(hash=name, backend=backend, size=size):
                        message, output = bytes(i % 251 for i in range(size)), bytes.fromhex(answer)
                        self.assertEqual(function.xof(message, len(output)), output)
                        self.assertEqual(function.digest(message)[:32], output[:32])

    @for_each([named(name) for name in NAMES])
    def test_every_name(self, function, judge):
        block = judge.block_size
        messages = [noise(size) for size in (0, 3, block - 1, block, block + 1, 2 * block)]
        self.assertEqual((function.spec, function.block_size), (judge.spec, block))
        self.assert_all(map(function.digest, messages), map(judge.digest, messages))

    @for_each([named(name) for name in NAMES if name.startswith(("sha", "blake2"))], AUTO)
    def test_hashlib_at_every_length(self, function, judge):
        messages = [noise(size) for size in sizes_around(judge, 3)]
        self.assert_all(function.digest_many(messages), map(judge.digest, messages))

    def test_openssl_hmac_and_pbkdf2(self):
        for name in ("sha3-256", "sha3-512", "blake2b", "blake2s"):
            function, theirs = Hash(name), name.replace("-", "_")
            for key in (b"key", noise(200)):
                with self.subTest(hash=name, key_size=len(key)):
                    self.assertEqual(function.hmac(key, b""), hmac.digest(key, b"", theirs))
                    derived = hashlib.pbkdf2_hmac(theirs, key, b"salt", 5, 100)
                    self.assertEqual(function.pbkdf2([key], [b"salt"], 5, 100), [derived])

    @for_each(
        [
            *(named("sha3-256", rounds=rounds) for rounds in (1, 5, 26)),
            named("sha3-224", rounds=2, digest_bits=509),
            named("shake128", digest_bits=1),
            *(named(name, rounds=rounds) for name in ("blake2b", "blake2s") for rounds in (1, 13)),
            *(named("blake2b", digest_bits=bits) for bits in (8, 256, 504)),
            named("blake3", rounds=2, digest_bits=257),
            named("ascon-xof128", rounds=16, digest_bits=77),
        ],
        AUTO,
    )
    def test_rounds_and_digest_bits(self, function, judge):
        messages = [noise(size) for size in (0, judge.block_size, judge.block_size + 1)]
        self.assert_all(map(function.digest, messages), map(judge.digest, messages))
        self.assertEqual(function.spec, judge.spec)

    def test_fewer_rounds_of_keccak_are_the_last_ones(self):
        self.assertEqual(Hash("shake128,rounds=12").xof(b"", 64).hex(), PUBLISHED["turboshake128"][0])

    def test_an_iv_replaces_only_the_programs_own_words(self):
        for name, words in (("blake2s", 8), ("blake3", 8), ("ascon-hash256", 5)):
            iv = list(range(1, words + 1))
            function = Hash(f"{name},rounds=2,iv=" + ":".join(map(hex, iv)))
            judge = named(name, rounds=2, iv=iv)
            messages = [noise(size) for size in edge_sizes(judge)]
            self.assert_all(map(function.digest, messages), map(judge.digest, messages))

    def test_usual_spellings(self):
        spellings = {"SHA3_256": "sha3-256", "BLAKE2b512": "blake2b", "blake2s-256": "blake2s"}
        spellings |= {"SHAKE-128": "shake128", "shake_256": "shake256", "KECCAK-256": "keccak256"}
        spellings |= {"TurboSHAKE128": "turboshake128", "Ascon-Hash256": "ascon-hash256", "BLAKE3": "blake3"}
        spellings |= {"BLAKE2b-256": "blake2b,digest_bits=256", "blake2s128": "blake2s,digest_bits=128"}
        spellings |= {"blake2b-256,digest_bits=160": "blake2b,digest_bits=160", "BLAKE2b-512": "blake2b"}
        self.assertEqual({spelling: Hash(spelling).spec for spelling in spellings}, spellings)

    def test_pycryptodome(self):
        keccak = self.peer("Crypto.Hash.keccak")
        messages = [noise(size) for size in range(3 * 168 + 2)]
        for bits in (256, 512):
            theirs = [keccak.new(data=message, digest_bits=bits).digest() for message in messages]
            self.assert_all(Hash(f"keccak{bits}").digest_many(messages), theirs)
        for name in ("TurboSHAKE128", "TurboSHAKE256"):
            turboshake = self.peer(f"Crypto.Hash.{name}")
            theirs = [turboshake.new(data=message).read(400) for message in messages]
            self.assert_all(Hash(name).xof_many(messages, 400), theirs)

    def test_ascon_crate(self):
        peer = os.environ.get("HASHJIT_ASCON_PEER")
        if not peer:
            self.skipTest("the comparison with the ascon-hash crate, since HASHJIT_ASCON_PEER is not set")
        messages = [noise(size) for size in range(301)]
        lines = subprocess.check_output([peer], input=messages[-1]).decode().splitlines()
        digests, outputs = zip(*(map(bytes.fromhex, line.split()) for line in lines), strict=True)
        for backend in BACKENDS:
            with self.subTest(backend=backend):
                self.assert_all(Hash("ascon-hash256", f"backend={backend}").digest_many(messages), digests)
                self.assert_all(Hash("ascon-xof128", f"backend={backend}").xof_many(messages, 101), outputs)

    def test_blake3_package(self):
        blake3 = self.peer("blake3").blake3
        data = random.Random(2).randbytes((5 << 20) + 777)
        sizes = [*range(2200), *(chunks * 1024 + more for chunks in range(3, 40) for more in (-1, 0, 1))]
        messages = [data[:size] for size in [*sizes, 1 << 18, (1 << 18) + 1, 1 << 22, len(data)]]
        function = Hash("blake3", "threads=2")
        self.assert_all(map(function.digest, messages), (blake3(each).digest() for each in messages))
        self.assert_all(function.xof_many(messages, 131), (blake3(each).digest(131) for each in messages))
        self.assert_all([function.xof(data, 100_001)], [blake3(data).digest(100_001)])
