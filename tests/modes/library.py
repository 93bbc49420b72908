"""The C interface of the library that HASHJIT_LIBRARY names, through ctypes."""

import ctypes
import mmap
import os
from ctypes import byref, c_char, c_char_p, c_int, c_size_t, c_uint64, c_void_p

CHECK_FAILED, BAD_INPUT, UNSUPPORTED = 1, 2, 3
MAX_PATH_DIGESTS = 65
TREES = ["bitcoin", "rfc6962", "ssz", "solana"]
SSZ = TREES.index("ssz")

library = ctypes.CDLL(os.environ["HASHJIT_LIBRARY"])
library.hashjit_last_error.restype = library.hashjit_spec.restype = c_char_p
Write = ctypes.CFUNCTYPE(c_int, c_void_p, c_void_p, c_size_t)


class Refusal(Exception):
    def __init__(self, status):
        super().__init__(library.hashjit_last_error().decode())
        self.status = status


def call(name, *arguments):
    """Every integer goes as 64 bits."""
    status = getattr(library, "hashjit_" + name)(*(c_uint64(x) if type(x) is int else x for x in arguments))
    if status != 0:
        raise Refusal(status)


def make(name, *arguments):
    handle = c_void_p()
    call(name, *arguments, byref(handle))
    return handle


def text_of(name, *arguments):
    parts = []
    call(name, *arguments, Write(lambda _, text, size: parts.append(ctypes.string_at(text, size)) or 0), None)
    return b"".join(parts).decode()


def numbers(values):
    return (c_uint64 * len(values))(*values)


def pieces(data, size):
    return [bytes(data[at : at + size]) for at in range(0, len(data), size)]


def plain(data):
    return (c_char * len(data)).from_buffer_copy(data)


def guarded(data, at_back):
    """A copy that ends, or starts, next to a page that faults."""
    page = mmap.PAGESIZE
    room = -(-len(data) // page) * page
    pages = mmap.mmap(-1, room + 2 * page)
    start = ctypes.addressof(c_char.from_buffer(pages))
    for guard in (start, start + page + room):
        assert library.mprotect(c_void_p(guard), c_size_t(page), 0) == 0
    copy = (c_char * len(data)).from_buffer(pages, page + (room - len(data) if at_back else 0))
    copy.raw = data
    return copy


class Hash:
    """`place` gives each input and output its memory."""

    def __init__(self, spec, options="", place=plain):
        self.handle, self.place = make("compile", spec.encode(), options.encode()), place
        self.spec = library.hashjit_spec(self.handle).decode()
        self.digest_size = library.hashjit_digest_size(self.handle)
        self.block_size = library.hashjit_block_size(self.handle)
        self.state_size = library.hashjit_state_size(self.handle)

    def __del__(self):
        library.hashjit_free(getattr(self, "handle", None))

    def room(self, size):
        return self.place(b"\xa5" * size)

    def span(self, data):
        return self.place(data), len(data)

    def spans(self, messages):
        pointers = (c_void_p * len(messages))()
        pointers.keep = [self.place(message) for message in messages]
        pointers[:] = [ctypes.addressof(copy) for copy in pointers.keep]
        return pointers, numbers([len(message) for message in messages])

    def digests(self, count, name, *arguments):
        out = self.room(count * self.digest_size)
        call(name, *arguments, out)
        return pieces(out.raw, self.digest_size)

    def output(self, size, name, *arguments, count=1):
        out = self.room(count * size)
        call(name, *arguments, out, size)
        return out.raw

    def digest(self, message):
        return self.digests(1, "digest", self.handle, *self.span(message))[0]

    def digest_many(self, messages):
        return self.digests(len(messages), "digest_many", self.handle, *self.spans(messages), len(messages))

    def digest_fixed(self, messages, in_place=False):
        data, count = self.place(b"".join(messages)), len(messages)
        out = data if in_place else self.room(count * self.digest_size)
        call("digest_fixed", self.handle, data, len(messages[0]), count, out)
        return pieces(out.raw, self.digest_size)[:count]

    def xof(self, message, size):
        return self.output(size, "xof", self.handle, *self.span(message))

    def xof_many(self, messages, size):
        count = len(messages)
        return pieces(
            self.output(size, "xof_many", self.handle, *self.spans(messages), count, count=count), size
        )

    def compress(self, state, blocks):
        result = self.place(state)
        call("compress", self.handle, result, len(state), blocks, len(blocks) // self.block_size)
        return result.raw

    def chain(self, values, iterations):
        data = self.place(b"".join(values))
        call("chain", self.handle, data, numbers(iterations), len(values))
        return pieces(data.raw, self.digest_size)

    def hmac(self, key, message):
        return self.digests(1, "hmac", self.handle, *self.span(key), *self.span(message))[0]

    def pbkdf2(self, passwords, salts, iterations, size):
        count = len(passwords)
        arguments = self.handle, *self.spans(passwords), *self.spans(salts), count, iterations
        return pieces(self.output(size, "pbkdf2_many", *arguments, count=count), size)

    def merkle_root(self, tree, leaves):
        data, sizes = self.place(b"".join(leaves)), numbers([len(leaf) for leaf in leaves])
        return self.digests(1, "merkle_root", self.handle, TREES.index(tree), data, sizes, len(leaves))[0]

    def ssz_roots(self, forest, lists=None):
        """Here and below, a list is its limit and its length."""
        chunks = self.place(b"".join(chunk for tree in forest for chunk in tree))
        counts = numbers([len(tree) for tree in forest])
        pairs = lists and numbers([number for pair in lists for number in pair])
        return self.digests(len(forest), "merkle_roots", self.handle, SSZ, chunks, None, counts, pairs, len(forest))

    def ssz_tree(self, chunks, as_list=None):
        leaves = self.place(b"".join(chunks)), None, len(chunks)
        return MerkleTree(self, make("merkle_tree_new", self.handle, SSZ, *leaves, as_list and numbers(as_list)))

    def ssz_verify(self, root, chunk, index, count, path, as_list=None):
        claim = root, *self.span(chunk), index, count, *self.span(path)
        call("merkle_verify", self.handle, SSZ, *claim, as_list and numbers(as_list))

    def prove(self, start, iterations, segments):
        return text_of("prove", self.handle, start, iterations, segments, None)

    def verify(self, proof):
        call("verify", self.handle, *self.span(proof.encode()), None, None)

    def layout(self, text, inputs, counters, midstates=b"", values=None, iterations=None):
        """With `values` it is a chain."""
        layout = make("layout_compile", self.handle, text.encode())
        jobs = layout, self.place(midstates), self.place(b"".join(inputs)), numbers(counters)
        try:
            if values is None:
                return self.digests(len(inputs), "layout_digest", *jobs, len(inputs))
            data = self.place(b"".join(values))
            call("layout_chain", *jobs, data, numbers(iterations), len(inputs))
            return pieces(data.raw, self.digest_size)
        finally:
            library.hashjit_layout_free(layout)

    def stream(self, key=None):
        if key is None:
            return Stream(self, make("stream_new", self.handle))
        return Stream(self, make("stream_new_hmac", self.handle, *self.span(key)))

    def resume(self, saved):
        return Stream(self, make("stream_import", self.handle, *self.span(saved)))

    def update_many(self, streams, messages):
        handles = (c_void_p * len(streams))(*(stream.handle for stream in streams))
        call("stream_update_many", handles, *self.spans(messages), len(streams))


class MerkleTree:
    def __init__(self, function, handle):
        self.function, self.handle = function, handle

    def __del__(self):
        library.hashjit_merkle_tree_free(self.handle)

    def root(self):
        return self.function.digests(1, "merkle_tree_root", self.handle)[0]

    def path(self, index):
        size = c_size_t(MAX_PATH_DIGESTS * self.function.digest_size)
        out = self.function.room(size.value)
        call("merkle_tree_path", self.handle, index, out, byref(size))
        return out.raw[: size.value]

    def update(self, index, leaf):
        call("merkle_tree_update", self.handle, index, *self.function.span(leaf))


class Stream:
    def __init__(self, function, handle):
        self.function, self.handle = function, handle

    def __del__(self):
        library.hashjit_stream_free(self.handle)

    def update(self, *parts):
        for part in parts:
            call("stream_update", self.handle, *self.function.span(part))
        return self

    def copy(self):
        return Stream(self.function, make("stream_copy", self.handle))

    def reset(self):
        call("stream_reset", self.handle)
        return self

    def digest(self):
        return self.function.digests(1, "stream_digest", self.handle)[0]

    def squeeze(self, size):
        return self.function.output(size, "stream_squeeze", self.handle)

    def midstate(self):
        return self.function.output(self.function.state_size, "stream_midstate", self.handle)

    def export(self):
        size = c_size_t(library.hashjit_stream_saved_size(self.handle))
        out = self.function.room(size.value)
        call("stream_export", self.handle, out, byref(size))
        return out.raw[: size.value]


# SHA instructions have none of these hashes. LLVM and OpenCL start slowly, and tests/outputs has their cases.
LEFT_OUT = ("sha-ni", "arm-sha", "llvm", "opencl")
BACKENDS = [name for name in text_of("backends").strip().split(",") if name not in LEFT_OUT]
