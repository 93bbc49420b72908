"""Compiles hash specs to machine code at run time.

>>> hashjit.new("sha256,rounds=90", b"abc").hexdigest()[:16]
'6186307fc058f80b'
"""

import copyreg

from . import _native
from ._native import (
    Avalanche,
    Comparison,
    Diffusion,
    Digests,
    Error,
    Hash,
    Layout,
    MerkleTree,
    ProofClaim,
    ProofResult,
    Round,
    SszList,
    Stream,
    avalanche,
    backends,
    compare,
    compile,
    devices,
    initial_state,
    new,
    trace,
    version,
)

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

TYPE_CHECKING = False  # `typing` takes longer to import than this whole package.
if TYPE_CHECKING:
    from ._enums import Pair, Tree
else:

    def __getattr__(name: str) -> object:
        if name not in ("Pair", "Tree"):
            raise AttributeError(f"module 'hashjit' has no attribute {name!r}")
        from . import _enums

        return globals().setdefault(name, getattr(_enums, name))

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})

    _native.__getattr__ = __getattr__  # Stored pickles look for the enumerations there.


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
