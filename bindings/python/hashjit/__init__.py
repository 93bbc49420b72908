"""Compiles hash specs to machine code at run time.

>>> hashjit.new("sha256,rounds=90", b"abc").hexdigest()[:16]
'6186307fc058f80b'
"""

from __future__ import annotations

import functools
from typing import TYPE_CHECKING

from ._native import (
    Avalanche,
    Comparison,
    Diffusion,
    Error,
    Hash,
    Layout,
    Pair,
    ProofResult,
    Round,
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
    "Error",
    "Hash",
    "Layout",
    "Pair",
    "ProofResult",
    "Round",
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


def new(spec: str, data: _Bytes = b"", *, usedforsecurity: bool = True) -> Stream:
    """As `hashlib.new`, for any spec. `usedforsecurity` changes nothing."""
    return _compiled(spec).stream(data)
