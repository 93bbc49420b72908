"""Rows of several columns, and results in hex, beside hashlib and DuckDB."""

import hashlib
import hmac
import pickle
import unittest
from collections.abc import Sequence
from decimal import Decimal
from typing import Any

import hashjit
import numpy as np
from test_columns import RANDOM, TEXT, WHOLE, package

MD5 = hashjit.compile("md5")
SHA256 = hashjit.compile("sha256")
INTEGER_TYPES = [f"{sign}int{bits}" for bits in (8, 16, 32, 64) for sign in ("", "u")]


def numbers(least: int, most: int) -> list[int]:
    """Both limits, both sides of each power of ten, and some of each length with mixed digits."""
    near = [10**power + step for power in range(40) for step in (-1, 0)]
    near += [int.from_bytes(RANDOM[bits : bits + 16], "little") >> bits for bits in range(128)]
    return [each for each in (least, most, *near, *(-each for each in near)) if least <= each <= most]


def numbers_of(dtype: str) -> list[int]:
    return numbers(int(np.iinfo(dtype).min), int(np.iinfo(dtype).max))


def messages(columns: Sequence[Any], separator: bytes, null: bytes | None) -> list[bytes | None]:
    """Each column is a list, or else a constant."""
    count = next(len(column) for column in columns if isinstance(column, list))
    rows = zip(*(column if isinstance(column, list) else [column] * count for column in columns), strict=True)
    pieces = [
        [null if each is None else each if isinstance(each, bytes) else str(each).encode() for each in row]
        for row in rows
    ]
    return [None if None in row else separator.join(each or b"" for each in row) for row in pieces]


class Case(unittest.TestCase):
    def check(self, columns: Sequence[Any], values: Sequence[Any]) -> None:
        for separator, null in ((b"", None), (b"|", b""), (b", ", b"<null>")):
            expected = [
                None if row is None else hashlib.md5(row).digest()
                for row in messages(values, separator, null)
            ]
            self.assertTrue(list(MD5.digest_columns(columns, separator, null)) == expected, "digests differ")
            texts = MD5.digest_columns(columns, separator=separator, null=null, hex=True)
            self.assertTrue(list(texts) == [each and each.hex() for each in expected], "the hex differs")
            self.assertEqual(bytes(texts.data).count(0), 32 * expected.count(None))

    def refuses(self, kind: type[Exception], cause: str, columns: Any, **options: Any) -> None:
        with self.subTest(cause), self.assertRaisesRegex(kind, cause):
            MD5.digest_columns(columns, **options)


class Rows(Case):
    def test_constants(self) -> None:
        constants = [b"salt", "", "é", -12]
        self.check(
            [*constants, TEXT, *constants, TEXT[::-1], b"end"],
            [*constants, TEXT, *constants, TEXT[::-1], b"end"],
        )
        self.check([bytearray(b"a"), memoryview(b"b"), np.uint8(7), TEXT], [b"a", b"b", 7, TEXT])
        self.check((TEXT,), [TEXT])
        self.check([b"a", [], []], [b"a", [], []])
        self.assertEqual(MD5.digest_columns([["a"], [None]], "é", "ü")[0], MD5("aéü".encode()))

    def test_numpy_integers(self) -> None:
        for dtype in INTEGER_TYPES:
            values = numbers_of(dtype)
            array = np.array(values, dtype)
            masked = np.ma.array(array, mask=array % 3 == 0)
            with self.subTest(dtype):
                self.check(
                    [array[::-1], array.astype(array.dtype.newbyteorder()), masked, list(array)],
                    [values[::-1], values, masked.tolist(), values],
                )
        self.check([np.arange(20_000) * 10_001], [list(range(0, 20_000 * 10_001, 10_001))])
        self.check([[2**200, None, "a"]], [[2**200, None, "a"]])

    def test_arrow_integers(self) -> None:
        pa = package("pyarrow")
        for dtype in INTEGER_TYPES:
            values = [1, None, *numbers_of(dtype), None]
            array = pa.array(values, dtype)
            with self.subTest(dtype):
                self.check([array[1:], array.dictionary_encode()[:-1]], [values[1:], values[:-1]])
        wide = numbers(1 - 10**38, 10**38 - 1)
        self.check([pa.array(map(Decimal, wide), pa.decimal128(38))], [wide])

    def test_arrow_chunks_of_unequal_lengths(self) -> None:
        pa, rows = package("pyarrow"), TEXT * 60
        kinds = (pa.string(), pa.large_binary(), pa.string_view(), pa.dictionary(pa.int16(), pa.string()))
        columns = []
        for kind, step in zip(kinds, (7, 4096, 4097, 400), strict=True):
            array = pa.array(rows, kind)
            columns.append(
                pa.chunked_array([array[:0], *(array[i : i + step] for i in range(0, len(rows), step))])
            )
        shifted = rows[1:] + rows[:1]
        self.check([*columns, pa.array(shifted)], [rows] * 4 + [shifted])
        self.check([pa.nulls(2), ["a", "b"]], [[None, None], ["a", "b"]])

    def test_constants_around_a_dictionary(self) -> None:
        pa = package("pyarrow")
        lists: list[list[Any]] = [TEXT * 3, [5, None, -7] * 3]
        for rows in lists:
            for encoding in ("mask", "encode"):
                self.check(["a", pa.array(rows).dictionary_encode(encoding), "b"], ["a", rows, "b"])

    def test_polars(self) -> None:
        pl = package("polars")
        for dtype, values in (
            (pl.Int128, numbers(-(2**127), 2**127 - 1)),
            (pl.UInt128, numbers(0, 2**128 - 1)),
        ):
            self.check([pl.Series([None, *values], dtype=dtype)], [[None, *values]])
        ids = list(range(len(TEXT)))
        self.check(
            [pl.Series(TEXT), pl.Series(TEXT, dtype=pl.Categorical), pl.Series(ids)], [TEXT, TEXT, ids]
        )
        self.refuses(TypeError, r"columns\[1\] \('price'\): .*'g': cast it", ["a", pl.Series("price", [1.0])])

    def test_pandas(self) -> None:
        pd, ids = package("pandas"), [2**62 + 1, None, -3]
        for dtype in ("Int64", "int64[pyarrow]", object):
            self.check([pd.Series(ids, dtype=dtype), pd.Series(["a", "b", None])], [ids, ["a", "b", None]])
        self.check([pd.Series(ids, dtype="Int64").astype("category")], [ids])
        self.check([pd.Series([4, 5, 6], dtype="uint8")[::-1], pd.RangeIndex(3)], [[6, 5, 4], [0, 1, 2]])
        for values in ([1, None], [True], pd.to_datetime(["2020-01-01"])):
            self.refuses(TypeError, r"columns\[0\] \('x'\): .*no one form", [pd.Series(values, name="x")])

    def test_columns_whose_scratch_runs_out_at_different_rows(self) -> None:
        pa, ids = package("pyarrow"), list(range(2500))
        wide, wider = [f"{i}é" * 300 for i in ids], [f"{i}" * 900 for i in ids]
        self.check([np.array(ids), np.array(wide), np.array(wider, "T")], [ids, wide, wider])
        many = list(range(70_000))
        digests = MD5.digest_columns([pa.DictionaryArray.from_arrays(many, many)])
        self.assertTrue(list(digests) == [hashlib.md5(b"%d" % each).digest() for each in many])

    def test_threads_and_rows_too_long_to_join(self) -> None:
        rows = [RANDOM[i : i + i % 50] for i in range(70_000)]
        rows[9] = RANDOM
        digests = hashjit.compile("sha1", threads=2).digest_columns([rows, np.arange(len(rows))], hex=True)
        self.assertTrue(
            list(digests) == [hashlib.sha1(b"%b%d" % (row, i)).hexdigest() for i, row in enumerate(rows)]
        )

    def test_as_duckdb(self) -> None:
        sql = package("duckdb").sql
        table = sql(
            """select *, md5(a || '|' || b || '|' || c || '|' || d) as strict, sha256(concat('salt', a, b, c, d)) as lax
            from (select nullif(i % 256 - 128, 5)::tinyint a, hash(i) b, nullif(repeat('é', i % 40), 'é') c,
                         hash(i)::hugeint * (1500 - i) d from range(3000) t(i))"""
        ).to_arrow_table()
        columns = [table[name] for name in "abcd"]
        self.assertTrue(list(MD5.digest_columns(columns, "|", hex=True)) == table["strict"].to_pylist())
        salted = SHA256.digest_columns(["salt", *columns], null=b"", hex=True)
        self.assertTrue(list(salted) == table["lax"].to_pylist())

    def test_refusals_name_the_column(self) -> None:
        self.refuses(
            hashjit.Error, r"columns\[3\] has 1 rows, and columns\[1\] has 2", ["a", [1, 2], [3, 4], [5]]
        )
        for dtype in ("float64", "bool", "M8[s]"):
            self.refuses(TypeError, r"columns\[1\]: a 1-D array of", [[1], np.zeros(1, dtype)])
        for value in (1.5, True, np.True_):
            self.refuses(TypeError, r"columns\[0\]: row 1 has the type", [[1, value]])
        for constant in (1.5, True, None):
            self.refuses(TypeError, r"columns\[1\]: .* is no column", [[1], constant])
        for wrong in (np.array([1]).data, np.timedelta64(5, "ns")):
            self.refuses(TypeError, r"columns\[1\]", [[1], wrong])
        for column in (["\ud800"], np.array(["\ud800"])):
            self.refuses(hashjit.Error, r"columns\[2\]: row 0 has a surrogate", [[1], "a", column])
        self.refuses(hashjit.Error, "has no column", ["a", "b"])
        self.refuses(hashjit.Error, "has no column", [])
        self.refuses(TypeError, "must be a list", np.array(["a"]))
        self.refuses(TypeError, "`separator` must be", [["a"]], separator=1)
        self.refuses(TypeError, "`null` must be", [["a"]], null=True)
        pa = package("pyarrow")
        for kind in (pa.float32(), pa.bool_(), pa.date32(), pa.decimal128(9, 2), pa.decimal256(50)):
            self.refuses(TypeError, r"columns\[0\]: .*cast it", [pa.nulls(1, kind)])


class Hex(unittest.TestCase):
    def test_every_size_of_digest(self) -> None:
        for size in (1, 6, 7, 15, 16, 17, 33, 64):
            texts = hashjit.compile(f"blake2b,digest_bits={8 * size}").digest_column(WHOLE, hex=True)
            self.assertEqual(
                list(texts), [hashlib.blake2b(row.encode(), digest_size=size).hexdigest() for row in WHOLE]
            )

    def test_arrow_gets_the_kind_of_strings_that_it_gave(self) -> None:
        pa = package("pyarrow")
        kinds = {
            pa.binary(): pa.string(),
            pa.large_string(): pa.large_string(),
            pa.binary_view(): pa.string_view(),
        }
        for given, kind in kinds.items():
            for rows in (TEXT, []):
                texts = MD5.digest_column(pa.array(rows, given), hex=True)
                for array in (pa.array(texts), pa.array(pickle.loads(pickle.dumps(texts)))):
                    array.validate(full=True)
                    self.assertEqual((array.type, array.to_pylist()), (kind, list(texts)))
        short = hashjit.compile("sha256,digest_bits=48").digest_column(
            pa.array(TEXT, pa.string_view()), hex=True
        )
        self.assertEqual(pa.array(short).to_pylist(), list(short))

    def test_frames(self) -> None:
        pl, pd = package("polars"), package("pandas")
        expected = [row if row is None else hashlib.md5(row.encode()).hexdigest() for row in TEXT]
        series = pl.Series(MD5.digest_column(pl.Series(TEXT), hex=True))
        self.assertEqual((series.dtype, series.to_list()), (pl.String, expected))
        series = pd.Series.from_arrow(MD5.digest_column(pd.Series(TEXT), hex=True))
        self.assertTrue(series.equals(pd.Series(expected)))

    def test_numpy(self) -> None:
        out, expected = np.empty(2, "S32"), [hmac.new(b"k", row, "md5").hexdigest() for row in (b"a", b"b")]
        texts = MD5.digest_column(np.array(["a", "b"]), hmac_key=b"k", out=out, hex=True)
        self.assertEqual((np.asarray(texts).tolist(), out.astype(str).tolist()), (expected, expected))
        self.assertEqual(np.asarray(MD5.digest_column([], hex=True)).dtype, "U32")
        self.assertRaisesRegex(hashjit.Error, "need a copy", np.asarray, texts, copy=False)
        with self.assertRaisesRegex(hashjit.Error, "16 bytes, and the digests 32"):
            MD5.digest_column(["a"], out=bytearray(16), hex=True)
