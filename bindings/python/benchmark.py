"""Times the package beside hashlib and hmac, on one thread. It needs NumPy and pyarrow.

Run it with `python -I`, so that it imports the installed package and not the sources beside it.

Each rival is a list comprehension over objects that exist beforehand, so it pays nothing to read a column.
Results are compared before anything is timed. The sides take turns, and each keeps its best time.
"""

import hashlib
import hmac
import time
from collections.abc import Callable, Iterator
from typing import Any

import hashjit
import numpy as np
import pyarrow as pa

ROWS = 1_000_000
TURNS = 3
KEY = b"a key of thirty-two bytes, or so"
SHA256 = hashjit.compile("sha256")

Job = Callable[[], Any]


def contests() -> Iterator[tuple[Job, dict[str, Job]]]:
    """Each rival, and the calls that give the same result."""
    random = np.random.default_rng(0)
    sizes = random.integers(0, 20, ROWS).tolist()
    texts = [f"{'u' * size}{row}@example.org" for row, size in enumerate(sizes)]  # 13 to 37 bytes
    messages = [text.encode() for text in texts]
    arrow, out = pa.array(texts), np.zeros((ROWS, 32), np.uint8)
    views, narrow = arrow.cast(pa.string_view()), np.array(messages)
    wide, strings, objects = np.array(texts), np.array(texts, "T"), np.array(texts, object)
    column, sha256 = SHA256.digest_column, hashlib.sha256
    yield (
        lambda: [sha256(message).digest() for message in messages],
        {
            "Arrow `string`": lambda: column(arrow),
            "Arrow `string`, into `out`": lambda: column(arrow, out=out),
            "Arrow `string_view`": lambda: column(views),
            "NumPy `S`": lambda: column(narrow),
            "`digest_many` of a list": lambda: SHA256.digest_many(messages),
        },
    )
    yield (
        lambda: [sha256(text.encode()).digest() for text in texts],
        {
            "NumPy `U`": lambda: column(wide),
            "NumPy `StringDType`": lambda: column(strings),
            "NumPy `object`, of `str`": lambda: column(objects),
        },
    )
    holed = [None if row % 10 == 0 else message for row, message in enumerate(messages)]
    nullable = pa.array(holed)
    yield (
        lambda: [None if message is None else sha256(message).digest() for message in holed],
        {"Arrow `binary`, a tenth null": lambda: column(nullable)},
    )
    yield (
        lambda: [hmac.digest(KEY, message, "sha256") for message in messages],
        {"Arrow `string`, with `hmac_key`": lambda: column(arrow, hmac_key=KEY)},
    )


def seconds(job: Job) -> float:
    start = time.perf_counter()
    result = job()
    taken = time.perf_counter() - start
    del result  # Freeing it isn't timed.
    return taken


def main() -> None:
    print("| A million rows | Standard library, ms | hashjit, ms | Times as fast |\n|---|---:|---:|---:|")
    for rival, ours in contests():
        expected = rival()
        for name, job in ours.items():
            if list(job()) != expected:
                raise SystemExit(f"{name}: the results differ")
        del expected
        turns = [[seconds(job) for job in (rival, *ours.values())] for _ in range(TURNS)]
        theirs, *best = map(min, zip(*turns, strict=True))
        for name, taken in zip(ours, best, strict=True):
            print(f"| {name} | {theirs * 1e3:,.0f} | {taken * 1e3:,.0f} | {theirs / taken:.1f} |")


if __name__ == "__main__":
    main()
