"""Times the package beside hashlib, hmac and polars-hash, in CPU time on one thread.

    python -I benchmark.py [start] [calls] [columns] [rows] [--only REGEX]

`-I` makes it import the installed package, and not the sources beside it. `columns` needs NumPy and pyarrow,
and `rows` NumPy and polars-hash.
Results are compared before anything is timed. The sides take turns, and each keeps its best time.
"""

import argparse
import hashlib
import hmac
import io
import os
import re
import sys
import time
import timeit
from collections.abc import Callable, Iterator
from typing import Any

import hashjit

ROWS = 1_000_000
TURNS = 3
KEY = b"a key of thirty-two bytes, or so"
SHA256 = hashjit.compile("sha256", compile="eager")

Job = Callable[[], Any]

NAMES = ("sha256", "md5", "sha1", "sha512", "sha3_256", "blake2b", "blake2s", "shake_128")
SIZES = (0, 32, 1000, 4096, 1 << 20)

# Our statement, and the standard library's. Each that names `data` runs at every size.
STREAM_CALLS = [
    ("hashjit.new(name, data).hexdigest({length})", "hashlib.new(name, data).hexdigest({length})"),
    ("construct(data).digest({length})", "rival(data).digest({length})"),
    ("stream.update(data)", "other.update(data)"),
    ("hashjit.new(name)", "hashlib.new(name)"),
    ("construct()", "rival()"),
    ("construct(b'a', usedforsecurity=False)", "rival(b'a', usedforsecurity=False)"),
    ("stream.update(view)", "other.update(view)"),
    ("stream.digest({length})", "other.digest({length})"),
    ("stream.hexdigest({length})", "other.hexdigest({length})"),
    ("stream.copy()", "other.copy()"),
    ("stream.name", "other.name"),
    ("stream.block_size", "other.block_size"),
]
XOF_CALLS = [
    ("hash.xof(data, 32)", "rival(data).digest(32)"),
    ("hash.xof(b'a', 4096)", "rival(b'a').digest(4096)"),
    ("hash.xof_many([data] * 16, 32)", "[rival(each).digest(32) for each in [data] * 16]"),
]
DIGEST_CALLS = [
    ("hash(data)", "rival(data).digest()"),
    ("hash.hmac(KEY, data)", "hmac.digest(KEY, data, name)"),
    ("hash.hmac_stream(KEY, data).digest()", "hmac.new(KEY, data, name).digest()"),
    ("hash.pbkdf2(KEY, KEY, 1, 32)", "hashlib.pbkdf2_hmac(name, KEY, KEY, 1, 32)"),
    ("hash.pbkdf2(KEY, KEY, 1000, 32)", "hashlib.pbkdf2_hmac(name, KEY, KEY, 1000, 32)"),
]
BLAKE2_CALLS = [
    ("hashjit.new(name, data, key=KEY).digest()", "hashlib.new(name, data, key=KEY).digest()"),
    ("hashjit.new(name, digest_size=20).digest()", "hashlib.new(name, digest_size=20).digest()"),
    ("hash.bind(key=KEY).stream()", "rival(key=KEY)"),
]
# What these add to the calls above is the same for every hash.
SHA256_CALLS = [
    (
        "hashlib.file_digest(Reader(data), construct).digest()",
        "hashlib.file_digest(Reader(data), rival).digest()",
    ),
    ("hmac.new(KEY, data, construct).digest()", "hmac.new(KEY, data, name).digest()"),
    ("hash.digest_many([data])", "[rival(each).digest() for each in [data]]"),
    ("hash.digest_many([data] * 16)", "[rival(each).digest() for each in [data] * 16]"),
    ("hash.hmac_many(KEY, [data])", "[hmac.digest(KEY, each, name) for each in [data]]"),
    ("hash.pbkdf2_many([KEY], [KEY], 1, 32)", "[hashlib.pbkdf2_hmac(name, KEY, KEY, 1, 32)]"),
    ("hash.digest_fixed(KEY, 16)", "rival(KEY[:16]).digest() + rival(KEY[16:]).digest()"),
    ("hash.digest_packed(KEY, (0, 9, 32))", "rival(KEY[:9]).digest() + rival(KEY[9:]).digest()"),
    ("list(hash.digest_column([KEY] * 16))", "[rival(each).digest() for each in [KEY] * 16]"),
    ("hash.chain(KEY, 2)", "rival(rival(KEY).digest()).digest()"),
    ("layout.digest(inputs=KEY)", "rival(KEY).digest()"),
    ("hash.merkle_root(Tree.SSZ, KEY * 2)", "rival(KEY * 2).digest()"),
    ("Stream.update_many(streams, [data] * 16)", "[each.update(data) for each in others].pop()"),
]


def print_row(title: str, turns: list[list[float]], unit: float, digits: int = 0) -> None:
    """Each turn has the rival's time, and then ours."""
    theirs, ours = map(min, zip(*turns, strict=True))
    print(f"| {title} | {theirs / unit:,.{digits}f} | {ours / unit:,.{digits}f} | {theirs / ours:.2f} |")


def process_seconds(code: str) -> float:
    _, status, usage = os.wait4(
        os.posix_spawn(sys.executable, [sys.executable, "-I", "-c", code], os.environ), 0
    )
    if status != 0:
        raise SystemExit(f"{code}: it failed")
    return usage.ru_utime + usage.ru_stime


def time_start(only: str) -> None:
    print(
        "| Python's start, import and first digest | hashlib, ms | hashjit, ms | Times as fast |\n|---|---:|---:|---:|"
    )
    for name in filter(re.compile(only).search, NAMES):
        digest = f"new({name!r}, b'abc').hexdigest({'32' if 'shake' in name else ''})"
        programs = [f"import {module}; {module}.{digest}" for module in ("hashlib", "hashjit")]
        print_row(name, [[process_seconds(code) for code in programs] for _ in range(20)], 1e-3, 1)


def time_call(title: str, statements: tuple[str, str], scope: dict[str, Any]) -> None:
    """The rival's statement comes first. A statement is timed as it stands, with no function around it."""
    theirs, ours = (eval(statement, scope) for statement in statements)
    if ours != theirs and not isinstance(ours, hashjit.Stream):
        raise SystemExit(f"{title}: the results differ")
    timers = [timeit.Timer(statement, timer=time.process_time, globals=scope) for statement in statements]
    count = 1
    while timers[0].timeit(count) < 2e-4:
        count *= 2
    print_row(title, [[timer.timeit(count) / count for timer in timers] for _ in range(7)], 1e-9)


def time_calls(only: str) -> None:
    """These are the times with the kernels compiled. `time_start` has those of a first call."""
    print("| Call | Standard library, ns | hashjit, ns | Times as fast |\n|---|---:|---:|---:|")
    for name in NAMES:
        hash, length = hashjit.compile(name, compile="eager"), "32" if "shake" in name else ""
        hashjit.new(name, bytes(1 << 24))  # So much work repays a kernel for `new`.
        scope = globals() | {
            "name": name,
            "hash": hash,
            "construct": hash.stream,
            "rival": getattr(hashlib, name),
        }
        scope |= {"view": memoryview(KEY), "layout": SHA256.layout("input=32"), "Tree": hashjit.Tree}
        scope |= {"Stream": hashjit.Stream, "Reader": lambda data: io.BufferedReader(io.BytesIO(data))}
        scope |= {
            "streams": [hash.stream() for _ in range(16)],
            "others": [hashlib.new(name) for _ in range(16)],
        }
        calls = (
            STREAM_CALLS
            + (XOF_CALLS if length else DIGEST_CALLS)
            + (SHA256_CALLS if name == "sha256" else [])
            + (BLAKE2_CALLS if name.startswith("blake2") else [])
        )
        for call in calls:
            ours, theirs = (statement.format(length=length) for statement in call)
            for size in SIZES if "data" in ours else [None]:
                title = f"{name}: `{ours}`" + ("" if size is None else f", {size:,} bytes")
                scope |= {
                    "data": os.urandom(size or 0),
                    "stream": hash.stream(KEY),
                    "other": hashlib.new(name, KEY),
                }
                if re.search(only, title):
                    time_call(title, (theirs, ours), scope)


def contests() -> Iterator[tuple[Job, dict[str, Job]]]:
    """Each rival, and the calls that give the same result.

    A rival is a list comprehension over objects that exist beforehand, so it pays nothing to read a column.
    """
    import numpy as np
    import pyarrow as pa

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
    start = time.process_time()
    result = job()
    taken = time.process_time() - start
    del result  # Freeing it isn't timed.
    return taken


def time_columns(only: str) -> None:
    print("| A million rows | Standard library, ms | hashjit, ms | Times as fast |\n|---|---:|---:|---:|")
    for rival, jobs in contests():
        ours = {name: job for name, job in jobs.items() if re.search(only, name)}
        expected = rival()
        for name, job in ours.items():
            if list(job()) != expected:
                raise SystemExit(f"{name}: the results differ")
        del expected
        turns = [[seconds(job) for job in (rival, *ours.values())] for _ in range(TURNS)]
        theirs, *best = map(min, zip(*turns, strict=True))
        for name, taken in zip(ours, best, strict=True):
            print(f"| {name} | {theirs * 1e3:,.0f} | {taken * 1e3:,.0f} | {theirs / taken:.1f} |")


def time_rows(only: str) -> None:
    """Both sides start from a polars frame, and end with a polars Series of hex strings."""
    os.environ["POLARS_MAX_THREADS"] = "1"
    import numpy as np
    import polars as pl
    import polars_hash

    random = np.random.default_rng(0)

    def words(shortest: int, longest: int) -> list[str]:
        return ["u" * size for size in random.integers(shortest, longest + 1, ROWS).tolist()]

    frame = pl.DataFrame(
        {
            "id": random.permutation(ROWS),
            "name": words(3, 20),
            "email": [f"{word}{row}@example.org" for row, word in enumerate(words(0, 19))],  # 13 to 37 bytes
            "cents": random.integers(-1000, 100_000, ROWS, np.int32),
        }
    )
    md5, salt = hashjit.compile("md5", compile="eager"), "sixteen of salt:"
    salted = polars_hash.concat_str(pl.lit(salt), "email").chash.sha2_256()
    row_key = polars_hash.concat_str(frame.columns, separator="|").nchash.md5()
    jobs: dict[str, tuple[Job, Job]] = {
        "SHA-256 of a salt and a string": (
            lambda: frame.select(salted).to_series(),
            lambda: pl.Series(SHA256.digest_columns([salt, frame["email"]], hex=True)),
        ),
        "MD5 of two strings and two integers": (
            lambda: frame.select(row_key).to_series(),
            lambda: pl.Series(md5.digest_columns(frame.get_columns(), separator="|", hex=True)),
        ),
    }
    print("| A million rows, as hex | polars-hash, ms | hashjit, ms | Times as fast |\n|---|---:|---:|---:|")
    for title in filter(re.compile(only).search, jobs):
        rival, job = jobs[title]
        if not rival().equals(job()):
            raise SystemExit(f"{title}: the results differ")
        print_row(title, [[seconds(rival), seconds(job)] for _ in range(2 * TURNS)], 1e-3, 1)


def main() -> None:
    tables = {"start": time_start, "calls": time_calls, "columns": time_columns, "rows": time_rows}
    parser = argparse.ArgumentParser(description="Times the package beside its rivals.")
    parser.add_argument(
        "tables", nargs="*", metavar="TABLE", help=f"any of {', '.join(tables)}; by default all"
    )
    parser.add_argument("--only", default="", metavar="REGEX", help="the rows whose titles match")
    arguments = parser.parse_args()
    for table in arguments.tables or tables:
        if table not in tables:
            parser.error(f"there is no table {table!r}")
        tables[table](arguments.only)
        print()


if __name__ == "__main__":
    main()
