# The types of the extension. Calls mean what they do in C++, and docs/python.md has the differences.
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, Final, Generic, Literal, Protocol, SupportsIndex, TypeAlias, final, overload

from _typeshed import ReadableBuffer, SupportsRead, WriteableBuffer
from typing_extensions import TypeVar

from ._enums import Pair, Tree

# Before Python 3.12, a NumPy array's type doesn't say that it is a buffer.
class _Array(Protocol):
    @property
    def __array_interface__(self) -> dict[str, Any]: ...

class _ArrowArray(Protocol):
    def __arrow_c_array__(self) -> object: ...

class _ArrowStream(Protocol):
    def __arrow_c_stream__(self) -> object: ...

# pandas's Series, Index and arrays.
class _ArrayLike(Protocol):
    def to_numpy(self) -> object: ...

class _Writer(Protocol):
    def write(self, data: bytes, /) -> int | None: ...
    def flush(self) -> object: ...

_Bytes: TypeAlias = ReadableBuffer | _Array
_Column: TypeAlias = (
    _ArrowArray | _ArrowStream | _Array | _ArrayLike | list[Any] | tuple[Any, ...] | memoryview
)
_Text: TypeAlias = bytes | bytearray | memoryview | str
_Row = TypeVar("_Row", bytes, str, default=bytes)
_Counts: TypeAlias = Iterable[SupportsIndex]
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
    compile: str = "",
) -> Hash: ...
@overload
def new(
    spec: str | None = None, data: _Bytes = b"", *, name: str | None = None, usedforsecurity: bool = True
) -> Stream: ...
@overload
def new(
    spec: str | None = None,
    data: _Bytes = b"",
    *,
    name: str | None = None,
    usedforsecurity: bool = True,
    key: _Bytes = ...,
    salt: _Bytes = ...,
    person: _Bytes = ...,
    digest_size: int = ...,
) -> Stream: ...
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
    def bind(self, **arguments: _Bytes) -> Hash: ...
    def __call__(self, data: _Bytes) -> bytes: ...
    def digest_many(self, messages: Iterable[_Bytes]) -> list[bytes]: ...
    @overload
    def digest_column(
        self,
        column: _Column,
        *,
        key: _Bytes | None = None,
        hmac_key: _Bytes | None = None,
        out: WriteableBuffer | _Array | None = None,
        hex: Literal[False] = False,
    ) -> Digests[bytes]: ...
    @overload
    def digest_column(
        self,
        column: _Column,
        *,
        key: _Bytes | None = None,
        hmac_key: _Bytes | None = None,
        out: WriteableBuffer | _Array | None = None,
        hex: Literal[True],
    ) -> Digests[str]: ...
    @overload
    def digest_column(
        self,
        column: _Column,
        *,
        key: _Bytes | None = None,
        hmac_key: _Bytes | None = None,
        out: WriteableBuffer | _Array | None = None,
        hex: bool,
    ) -> Digests[Any]: ...
    @overload
    def digest_columns(
        self,
        columns: Sequence[_Column | _Text | int],
        separator: _Text = b"",
        null: _Text | None = None,
        hex: Literal[False] = False,
    ) -> Digests[bytes]: ...
    @overload
    def digest_columns(
        self,
        columns: Sequence[_Column | _Text | int],
        separator: _Text = b"",
        null: _Text | None = None,
        *,
        hex: Literal[True],
    ) -> Digests[str]: ...
    @overload
    def digest_columns(
        self,
        columns: Sequence[_Column | _Text | int],
        separator: _Text = b"",
        null: _Text | None = None,
        hex: bool = ...,
    ) -> Digests[Any]: ...
    def xof(self, data: _Bytes, size: int) -> bytes: ...
    def xof_many(self, messages: Iterable[_Bytes], size: int) -> list[bytes]: ...
    # These three take and give items that lie back to back.
    def digest_packed(self, data: _Bytes, offsets: _Counts) -> bytes: ...
    def digest_fixed(self, data: _Bytes, size: int) -> bytes: ...
    def chain(self, values: _Bytes, iterations: SupportsIndex | _Counts) -> bytes: ...
    def compress(self, state: _Bytes, blocks: _Bytes) -> bytes: ...
    def compress_many(self, states: _Bytes, blocks: _Bytes) -> bytes: ...
    def hmac(self, key: _Bytes, data: _Bytes) -> bytes: ...
    def hmac_many(self, key: _Bytes, messages: Iterable[_Bytes]) -> list[bytes]: ...
    def pbkdf2(self, password: _Bytes, salt: _Bytes, iterations: SupportsIndex, size: int) -> bytes: ...
    def pbkdf2_many(
        self, passwords: Iterable[_Bytes], salts: Iterable[_Bytes], iterations: SupportsIndex, size: int
    ) -> list[bytes]: ...
    def stream(self, data: _Bytes = b"", *, usedforsecurity: bool = True) -> Stream: ...
    def hmac_stream(self, key: _Bytes, data: _Bytes = b"") -> Stream: ...
    def import_state(self, saved: _Bytes) -> Stream: ...
    def layout(self, text: str) -> Layout: ...
    def merkle_root(
        self, tree: Tree, leaves: _Bytes, sizes: _Counts = (), *, list: SszList | None = None
    ) -> bytes: ...
    def merkle_roots(
        self,
        tree: Tree,
        leaves: _Bytes,
        counts: _Counts,
        sizes: _Counts = (),
        *,
        lists: Sequence[SszList] = (),
    ) -> bytes: ...
    def merkle_tree(
        self, tree: Tree, leaves: _Bytes, sizes: _Counts = (), *, list: SszList | None = None
    ) -> MerkleTree: ...
    def merkle_verify(
        self,
        tree: Tree,
        root: _Bytes,
        leaf: _Bytes,
        index: SupportsIndex,
        count: SupportsIndex,
        path: _Bytes,
        *,
        list: SszList | None = None,
    ) -> bool: ...
    def prove(
        self,
        start: _Bytes,
        iterations: SupportsIndex,
        segments: int,
        *,
        max_iterations: int = 0,
        progress: _Progress = None,
        resume: bool = False,
        seconds: float = 0,
        segment_seconds: float = 0,
    ) -> str: ...
    def prove_to(
        self,
        file: _Writer,
        start: _Bytes,
        iterations: SupportsIndex,
        segments: int,
        *,
        max_iterations: int = 0,
        progress: _Progress = None,
        resume: bool = False,
        seconds: float = 0,
        segment_seconds: float = 0,
        keep_work: bool = True,
    ) -> None: ...
    def verify(
        self,
        proof: str | _Bytes,
        *,
        max_iterations: int = 0,
        progress: _Progress = None,
        partial: bool = False,
    ) -> ProofResult: ...
    def verify_from(
        self,
        file: SupportsRead[bytes],
        *,
        max_iterations: int = 0,
        progress: _Progress = None,
        partial: bool = False,
    ) -> ProofResult: ...
    def scan_proof(self, file: SupportsRead[bytes]) -> ProofClaim: ...
    def verify_segments(
        self,
        start: _Bytes,
        segments: Iterable[_Segment],
        *,
        max_iterations: int = 0,
        progress: _Progress = None,
    ) -> ProofResult: ...

@final
class Digests(Generic[_Row]):
    hex: Final[bool]
    data: Final[memoryview]  # [row, byte]; a null's are zeros
    nulls: Final[memoryview]  # a bool for each row
    null_count: Final[int]
    def __len__(self) -> int: ...
    def __getitem__(self, row: int) -> _Row | None: ...
    def __iter__(self) -> Iterator[_Row | None]: ...
    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Any: ...
    def __arrow_c_array__(self, requested_schema: object = None) -> tuple[object, object]: ...

@final
class Stream:
    name: Final[str]
    digest_size: Final[int]
    block_size: Final[int]
    def update(self, data: _Bytes) -> None: ...
    @staticmethod
    def update_many(streams: Iterable[Stream], data: Iterable[_Bytes]) -> None: ...
    @staticmethod
    def squeeze_many(streams: Iterable[Stream], size: int) -> list[bytes]: ...
    def reset(self) -> None: ...
    def digest(self, length: int | None = None) -> bytes: ...
    def hexdigest(self, length: int | None = None) -> str: ...
    def squeeze(self, size: int) -> bytes: ...
    def copy(self) -> Stream: ...
    def midstate(self) -> bytes: ...
    def export_state(self) -> bytes: ...

@final
class Layout:
    input_size: Final[int]
    midstate_size: Final[int]
    def with_secret(self, secret: _Bytes) -> Layout: ...
    def digest(self, *, midstates: _Bytes = b"", inputs: _Bytes = b"", counters: _Counts = ()) -> bytes: ...
    def chain(
        self,
        values: _Bytes,
        iterations: SupportsIndex | _Counts,
        *,
        midstates: _Bytes = b"",
        inputs: _Bytes = b"",
        counters: _Counts = (),
    ) -> bytes: ...
    def search(
        self,
        mask: _Bytes,
        target: _Bytes,
        *,
        midstates: _Bytes = b"",
        input: _Bytes = b"",
        first: SupportsIndex = 0,
        count: SupportsIndex | None = None,
    ) -> int | None: ...

@final
class SszList:
    limit: Final[int]
    length: Final[int]
    def __init__(self, limit: int, length: int) -> None: ...

@final
class MerkleTree:
    def root(self) -> bytes: ...
    def path(self, index: SupportsIndex) -> bytes: ...
    def update(self, index: SupportsIndex, leaf: _Bytes) -> None: ...

@final
class ProofClaim:
    start: Final[bytes]
    end: Final[bytes]
    iterations: Final[int]
    segments: Final[int]
    finished: Final[bool]
    resume_at: Final[int]

@final
class ProofResult:
    spec: Final[str]
    start: Final[bytes]
    end: Final[bytes]
    iterations: Final[int]
    segments: Final[int]
    bad_segment: Final[int]
    bad_line: Final[int]
    finished: Final[bool]
    resume_at: Final[int]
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
    on_diffusion: Callable[[Diffusion], object] | None = None,
    state: _Bytes | None = None,
    random_states: bool = False,
    state_difference: _Bytes | None = None,
    expected: _Bytes | None = None,
    mask: _Bytes | None = None,
) -> Avalanche: ...

@final
class Round:
    block: Final[int]
    round: Final[int]
    schedule: Final[list[int]]
    variables: Final[list[int]]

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
    matches: Final[int]
    flips: Final[memoryview | None]  # [input bit, output bit]

@final
class Avalanche:
    counts: Final[list[Diffusion]]
    svg: Final[str]
    last_biased: Final[int | None]
    first_random: Final[int | None]
