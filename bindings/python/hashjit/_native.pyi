# The types of the extension. Calls mean what they do in C++, and docs/bindings.md has the differences.
import enum
from collections.abc import Callable, Iterable
from typing import Any, Final, Protocol, SupportsIndex, TypeAlias, final

from _typeshed import ReadableBuffer

# Before Python 3.12, a NumPy array's type doesn't say that it is a buffer.
class _Array(Protocol):
    @property
    def __array_interface__(self) -> dict[str, Any]: ...

_Bytes: TypeAlias = ReadableBuffer | _Array
_Segment: TypeAlias = tuple[SupportsIndex, _Bytes] | tuple[SupportsIndex, _Bytes, _Bytes | None]
# Gets the work done and the total. It cancels the call by raising.
_Progress: TypeAlias = Callable[[int, int], object] | None

class Error(ValueError): ...

def compile(
    spec: str,
    *,
    backend: str = "",
    lanes: int = 0,
    threads: int = 1,
    tuned: bool = False,
    device: int = 0,
    compile: str = "eager",
) -> Hash: ...
def backends() -> list[str]: ...
def devices() -> list[str]: ...
def version() -> str: ...

@final
class Hash:
    spec: Final[str]
    digest_size: Final[int]
    block_size: Final[int]
    state_size: Final[int]
    def explain(self, shape: str = "", *, json: bool = False) -> str: ...
    def __call__(self, data: _Bytes) -> bytes: ...
    def digest_many(self, messages: Iterable[_Bytes]) -> list[bytes]: ...
    # These two take and give items that lie back to back.
    def digest_fixed(self, data: _Bytes, size: int) -> bytes: ...
    def chain(self, values: _Bytes, iterations: SupportsIndex | Iterable[SupportsIndex]) -> bytes: ...
    def compress(self, state: _Bytes, blocks: _Bytes) -> bytes: ...
    def hmac(self, key: _Bytes, data: _Bytes) -> bytes: ...
    def pbkdf2(self, password: _Bytes, salt: _Bytes, iterations: SupportsIndex, size: int) -> bytes: ...
    def stream(self, data: _Bytes = b"", *, usedforsecurity: bool = True) -> Stream: ...
    def import_state(self, saved: _Bytes) -> Stream: ...
    def layout(self, text: str) -> Layout: ...
    def merkle_root(self, tree: Tree, leaves: _Bytes, sizes: Iterable[SupportsIndex] = ()) -> bytes: ...
    def prove(
        self,
        start: _Bytes,
        iterations: SupportsIndex,
        segments: int,
        *,
        max_iterations: int = 0,
        progress: _Progress = None,
    ) -> str: ...
    def verify(
        self, proof: str | _Bytes, *, max_iterations: int = 0, progress: _Progress = None
    ) -> ProofResult: ...
    def verify_segments(
        self,
        start: _Bytes,
        segments: Iterable[_Segment],
        *,
        max_iterations: int = 0,
        progress: _Progress = None,
    ) -> ProofResult: ...

@final
class Stream:
    name: Final[str]
    digest_size: Final[int]
    block_size: Final[int]
    def update(self, data: _Bytes) -> None: ...
    def digest(self) -> bytes: ...
    def hexdigest(self) -> str: ...
    def copy(self) -> Stream: ...
    def midstate(self) -> bytes: ...
    def export_state(self) -> bytes: ...

@final
class Layout:
    input_size: Final[int]
    midstate_size: Final[int]
    def digest(
        self, *, midstates: _Bytes = b"", inputs: _Bytes = b"", counters: Iterable[SupportsIndex] = ()
    ) -> bytes: ...
    def chain(
        self,
        values: _Bytes,
        iterations: SupportsIndex | Iterable[SupportsIndex],
        *,
        midstates: _Bytes = b"",
        inputs: _Bytes = b"",
        counters: Iterable[SupportsIndex] = (),
    ) -> bytes: ...

class Tree(enum.Enum):
    BITCOIN = 0
    RFC6962 = 1
    SSZ = 2
    SOLANA = 3

@final
class ProofResult:
    spec: Final[str]
    start: Final[bytes]
    end: Final[bytes]
    iterations: Final[int]
    segments: Final[int]
    bad_segment: Final[int]
    bad_line: Final[int]
    valid: Final[bool]
    def __bool__(self) -> bool: ...

def initial_state(hash: Hash) -> bytes: ...
def trace(hash: Hash, state: _Bytes, blocks: _Bytes) -> list[Round]: ...
def compare(hash: Hash, state: _Bytes, blocks: _Bytes, state2: _Bytes, blocks2: _Bytes) -> Comparison: ...
def avalanche(
    spec: str,
    *,
    first_rounds: int = 1,
    last_rounds: int = 0,
    samples: int = 0,
    seed: int = 0,
    svg: bool = False,
    flips: bool = False,
    progress: _Progress = None,
    backend: str = "",
    lanes: int = 0,
    threads: int = 1,
    first_input_bit: int = 0,
    input_bits: int = 0,
    difference: _Bytes | None = None,
) -> Avalanche: ...

@final
class Round:
    block: Final[int]
    round: Final[int]
    schedule: Final[list[int]]
    variables: Final[list[int]]

class Pair(enum.Enum):
    DIFFERENT = 0
    IDENTICAL = 1
    COLLISION = 2
    SEMI_FREE_START = 3
    FREE_START = 4

@final
class Comparison:
    pair: Final[Pair]
    differences: Final[list[Round]]

@final
class Diffusion:
    rounds: Final[int]
    looks_random: Final[bool]
    samples: Final[int]
    input_bits: Final[int]
    output_bits: Final[int]
    mean: Final[float]
    mean_limit: Final[float]
    worst_bias: Final[float]
    worst_input_bit: Final[int]
    worst_output_bit: Final[int]
    chance_bias: Final[float]
    bias_limit: Final[float]
    speed: Final[float]
    flips: Final[memoryview | None]  # [input bit, output bit]

@final
class Avalanche:
    counts: Final[list[Diffusion]]
    svg: Final[str]
    last_biased: Final[int | None]
    first_random: Final[int | None]
