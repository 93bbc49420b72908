"""What has no meaning for a mode is refused, with the reason."""

import contextlib
from ctypes import byref, c_size_t

from library import BAD_INPUT, UNSUPPORTED, Hash, Refusal, call
from subjects import Case, noise, own


class Refusals(Case):
    @contextlib.contextmanager
    def refused(self, reason, status=BAD_INPUT):
        with self.assertRaises(Refusal) as caught:
            yield
        self.assertIn(reason, str(caught.exception))
        self.assertEqual(caught.exception.status, status)

    def test_a_digest_has_at_most_64_bytes(self):
        for name in ("shake256", "blake3", "ascon-xof128"):
            with self.refused("at most 512 bits; hashjit_xof"):
                Hash(f"{name},digest_bits=520")
        for spec in ("blake2b,digest_bits=520", "BLAKE2b-520"):
            with self.refused("from 8 to 512"):
                Hash(spec)

    def test_a_name_without_its_size_gets_the_choices(self):
        with self.refused("choose one of sha3-224, sha3-256, sha3-384, sha3-512"):
            Hash("SHA3")
        with self.refused("choose one of shake128, shake256"):
            Hash("shake")

    def test_a_wrong_size_leaves_a_large_state_alone(self):
        for name in ("sha3-256", "blake2b"):
            function = Hash(name)
            stream, room = function.stream(), function.room(256)
            with self.refused("what hashjit_state_size gives"):
                call("compress", function.handle, room, 64, noise(function.block_size), 1)
            with self.refused("what hashjit_state_size gives"):
                call("stream_midstate", stream.handle, room, 64)
            self.assertEqual(room.raw, function.room(256).raw)

    def test_a_saved_state_that_outgrows_its_room_writes_nothing(self):
        for name, size in (("sha3-256", 100), ("blake2b", 128), ("blake3", 32 * 1024)):
            function = Hash(name)
            stream, room = function.stream().update(noise(size)), function.room(1024)
            with self.refused(f"needs {len(stream.export())} bytes"):
                call("stream_export", stream.handle, room, byref(c_size_t(256)))
            self.assertEqual(room.raw, function.room(1024).raw)

    def test_a_saved_state_is_for_one_function(self):
        saved = Hash("sha3-256").stream().export()
        for name in ("keccak256", "sha3-256,rounds=23"):
            with self.refused("the saved state"):
                Hash(name).resume(saved)

    def test_blake2_takes_whole_bytes(self):
        with self.refused("multiple of 8"):
            Hash("blake2b,digest_bits=255")
        with self.refused("256"):
            Hash("blake2s,digest_bits=264")

    def test_the_modes_words_count_towards_a_states_limit(self):
        with self.refused("the state has 264 bytes, and the limit is 256"):
            Hash(own("haifa(block_words=1)", 64, "big", 30, 64).spec)

    def test_only_sponges_and_trees_give_long_output(self):
        for function in (Hash("sha256"), Hash("blake2s")):
            with self.refused("only a sponge", UNSUPPORTED):
                function.xof(b"", 1)
            with self.refused("only a sponge", UNSUPPORTED):
                function.xof_many([b""], 1)
            with self.refused("only a sponge", UNSUPPORTED):
                function.stream().squeeze(1)

    def test_long_output_needs_its_buffers(self):
        function = Hash("shake128")
        stream = function.stream()
        with self.refused("data"):
            call("xof", function.handle, None, 1, function.room(1), 1)
        with self.refused("out"):
            call("xof", function.handle, None, 0, None, 1)
        with self.refused("out"):
            call("xof_many", function.handle, *function.spans([b""] * 2), 2, function.room(1), 2**63)
        with self.refused("out"):
            call("stream_squeeze", stream.handle, None, 1)

    def test_a_squeezed_stream_takes_no_more(self):
        for function in (Hash("shake128"), Hash("blake3")):
            fresh, stream = function.stream(), function.stream()
            stream.squeeze(1)
            with self.refused("has begun its output"):
                stream.update(b"x")
            with self.refused("has begun its output"):
                function.update_many([fresh, stream], [noise(2000), b"x"])
            with self.refused("has begun its output"):
                stream.export()
            self.assertEqual(fresh.digest(), function.digest(b""))
            with self.refused("gives one digest"):
                function.stream(b"key").squeeze(1)

    def test_midstates(self):
        blake3 = Hash("blake3")
        with self.refused("1 bytes into one"):
            blake3.stream().update(noise(65)).midstate()
        with self.refused("first chunk"):
            blake3.stream().update(noise(1024)).midstate()
        with self.refused("first chunk"):
            blake3.layout("midstate=960,input=65", [], [])
        for function in (blake3, Hash("blake2s")):
            with self.refused("some bytes must follow a midstate"):
                function.layout("midstate=64", [], [])

    def test_a_long_key_needs_a_digest_that_fits_a_block(self):
        ascon = Hash("ascon-hash256")
        with self.refused("HMAC takes at most 8"):
            ascon.hmac(noise(9), b"")
        with self.refused("HMAC takes at most 8"):
            ascon.pbkdf2([noise(9)], [b""], 1, 1)
