"""Compiles hash specs to machine code at run time.

>>> hashjit.new("sha256,rounds=90", b"abc").hexdigest()[:16]
'6186307fc058f80b'
"""

from __future__ import annotations

import copyreg
import functools
from typing import TYPE_CHECKING

from ._native import (
    Avalanche,
    Comparison,
    Diffusion,
    Digests,
    Error,
    Hash,
    Layout,
    MerkleTree,
    Pair,
    ProofClaim,
    ProofResult,
    Round,
    SszList,
    Stream,
    Tree,
    avalanche,
    backends,
    compare,
    compile,
    devices,
    initial_state,
    trace,
    version,
)

if TYPE_CHECKING:
    from ._native import _Bytes

__all__ = [
    "Avalanche",
    "Comparison",
    "Diffusion",
    "Digests",
    "Error",
    "Hash",
    "Layout",
    "MerkleTree",
    "Pair",
    "ProofClaim",
    "ProofResult",
    "Round",
    "SszList",
    "Stream",
    "Tree",
    "avalanche",
    "backends",
    "compare",
    "compile",
    "devices",
    "initial_state",
    "new",
    "trace",
    "version",
]


@functools.lru_cache(maxsize=64)
def _compiled(spec: str) -> Hash:
    return compile(spec)


# Stored pickles name this function and its arguments.
def _unpickle_hash(
    spec: str, backend: str, lanes: int, threads: int, tuned: bool, device: int, when: str = "eager"
) -> Hash:
    return compile(
        spec, backend=backend, lanes=lanes, threads=threads, tuned=tuned, device=device, compile=when
    )


# nanobind's functions pickle as Python's own do, so that a pool of processes can take them. Their types are this
# extension's alone.
copyreg.pickle(type(compile), lambda function: function.__qualname__)
copyreg.pickle(type(Hash.hmac), lambda method: method.__qualname__)
copyreg.pickle(type(Hash.hmac.__get__(object())), lambda method: (getattr, (method.__self__, method.__name__)))


def new(
    spec: str | None = None, data: _Bytes = b"", *, name: str | None = None, usedforsecurity: bool = True
) -> Stream:
    """As `hashlib.new`, for any spec. `name` is hashlib's word for it. `usedforsecurity` changes nothing."""
    text = name if spec is None else spec
    if text is None or (spec is not None and name is not None):
        raise TypeError("new() takes either a spec or a name")
    return _compiled(text).stream(data)
