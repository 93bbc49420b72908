"""Columns of every format, beside hashlib."""

import ctypes
import gc
import hashlib
import hmac
import importlib
import subprocess
import sys
import unittest
import uuid
from collections.abc import Sequence
from pathlib import Path
from types import ModuleType
from typing import Any
from unittest import mock

import hashjit
import numpy as np

SHA256 = hashjit.compile("sha256")
RANDOM = np.random.default_rng(3).bytes(1 << 20)
# Every length about a view's twelve bytes and a block's end, and each size of character at its limits.
TEXT: list[str | None] = [None if size % 7 == 3 else str(size).ljust(size, "x")[:size] for size in range(140)]
TEXT += ["a\0b", "\x7f\x80", "\u07ff\u0800", "\ud7ff\ue000\uffff", "\U00010000\U0010ffff", "Ā", None]
WHOLE = [row for row in TEXT if row is not None]


def package(name: str) -> Any:
    try:
        return importlib.import_module(name)
    except ImportError:
        raise unittest.SkipTest(f"{name} isn't installed") from None


def encoded(rows: Sequence[str | bytes | None]) -> list[bytes | None]:
    return [row.encode() if isinstance(row, str) else row for row in rows]


class Case(unittest.TestCase):
    def check(self, column: Any, rows: Sequence[str | bytes | None]) -> None:
        """The digests and the HMACs, in new memory and over old contents."""
        for key in (None, b"key"):
            expected = [
                None
                if row is None
                else hmac.digest(key, row, "sha256")
                if key
                else hashlib.sha256(row).digest()
                for row in encoded(rows)
            ]
            out = np.full((len(rows), 32), 0xEE, np.uint8)
            for digests in (
                SHA256.digest_column(column, key=key),
                SHA256.digest_column(column, key=key, out=out),
            ):
                self.assertTrue(list(digests) == expected, "the digests differ")
                self.assertEqual(digests.null_count, expected.count(None))
                self.assertTrue(digests.nulls.tolist() == [row is None for row in rows])
                self.assertTrue(bytes(digests.data) == b"".join(each or bytes(32) for each in expected))
            self.assertTrue(out.tobytes() == bytes(digests.data))

    def refuses(self, kind: type[Exception], cause: str, column: Any, **options: Any) -> None:
        with self.subTest(cause), self.assertRaisesRegex(kind, cause):
            SHA256.digest_column(column, **options)


class Arrow(Case):
    def setUp(self) -> None:
        self.pa = package("pyarrow")

    def test_every_type_and_its_slices(self) -> None:
        pa = self.pa
        for name in ("string", "binary", "large_string", "large_binary", "string_view", "binary_view"):
            for rows in (TEXT, WHOLE):
                array = pa.array(rows, getattr(pa, name)())
                for start, end in ((0, 999), (1, 2), (3, 4), (11, 77), (64, 999), (9, 9)):
                    with self.subTest(name, start=start):
                        self.check(array[start:end], rows[start:end])

    def test_fixed_sizes_and_nothing_but_nulls(self) -> None:
        pa = self.pa
        for size in (0, 1, 16, 200):
            rows = [None if i % 9 == 8 else RANDOM[i : i + size] for i in range(100)]
            self.check(pa.array(rows, pa.binary(size))[13:], rows[13:])
            self.check(pa.array(rows, pa.binary(size))[9:17], rows[9:17])
        name = uuid.UUID(int=7).bytes
        self.check(pa.array([name, None], pa.uuid()), [name, None])
        self.check(pa.array([None] * 5), [None] * 5)
        self.check(pa.array([None, ""] * 5, pa.string()), [None, ""] * 5)

    def test_chunks(self) -> None:
        pa = self.pa
        array = pa.array(TEXT)
        self.check(pa.chunked_array([array[5:50], array[:0], array[3:4], array]), TEXT[5:50] + [None] + TEXT)
        self.check(pa.chunked_array([], pa.string()), [])
        views = pa.concat_arrays([pa.array(TEXT, pa.string_view()), pa.array(TEXT[::-1], pa.string_view())])
        self.check(views, TEXT + TEXT[::-1])

    def test_dictionaries(self) -> None:
        pa = self.pa
        values = pa.array(TEXT)[2:100]
        places = [None if i % 11 == 0 else i * 5 % 98 for i in range(400)]
        rows = [None if place is None else TEXT[2 + place] for place in places]
        for name in ("int8", "uint8", "int16", "uint16", "int32", "uint32", "int64", "uint64"):
            array = pa.DictionaryArray.from_arrays(pa.array(places, name), values)
            # A short chunk is hashed row by row, and a long one is looked up.
            self.check(
                pa.chunked_array([array[3:20], array[7:], array[:5]]), rows[3:20] + rows[7:] + rows[:5]
            )
        self.check(pa.array([None] * 3, pa.string()).dictionary_encode(), [None] * 3)

    def test_chunks_whose_dictionaries_share_memory(self) -> None:
        pa = self.pa
        for kind in (pa.string(), pa.string_view()):
            values, chunks, rows = pa.array(TEXT, kind), [], []
            for first, end in [(10, 20), (11, 21), (10, 19), (0, 140)] * 4:
                places = [i * 7 % (end - first) for i in range(9)]
                chunks.append(pa.DictionaryArray.from_arrays(places, values[first:end]))
                rows += [TEXT[first + place] for place in places]
            self.check(pa.chunked_array(chunks), rows)

    def test_a_shared_dictionary_is_hashed_once(self) -> None:
        """Once for each chunk would be a terabyte."""
        pa, value = self.pa, bytes(2**26)
        for kind in (pa.binary(), pa.binary_view()):
            chunk = pa.DictionaryArray.from_arrays([0], pa.array([value], kind))
            digests = SHA256.digest_column(pa.chunked_array([chunk] * 2**14))
            self.assertEqual(set(digests), {hashlib.sha256(value).digest()})

    def test_a_short_chunk_reads_only_its_part_of_a_long_dictionary(self) -> None:
        pa, offsets = self.pa, np.arange(7, dtype=np.int32)
        values = pa.Array.from_buffers(pa.binary(), 6, [None, pa.py_buffer(offsets), pa.py_buffer(b"abcdef")])
        offsets[3] = 99
        self.check(pa.DictionaryArray.from_arrays([5, 0], values), ["f", "a"])
        for place in (2, 3):
            self.refuses(hashjit.Error, "offsets fall", pa.DictionaryArray.from_arrays([place], values))

    def test_more_rows_than_a_table_and_long_ones(self) -> None:
        rows = [None if i % 1000 == 999 else RANDOM[i : i + i % 70] for i in range(70_000)]
        rows[5], rows[65_535], rows[65_537] = RANDOM, None, RANDOM[: 2**18 + 1]
        self.check(self.pa.array(rows), rows)

    def test_the_result_is_an_arrow_array_that_outlives_it(self) -> None:
        pa = self.pa
        md5, out = hashjit.compile("md5"), bytearray(16 * len(TEXT))
        arrays = [pa.array(md5.digest_column(TEXT, out=room)) for room in (None, out)]
        out.clear()
        gc.collect()
        expected = [None if row is None else hashlib.md5(row).digest() for row in encoded(TEXT)]
        for array in arrays:
            array.validate(full=True)
            self.assertEqual((array.type, array.to_pylist()), (pa.binary(16), expected))
        self.assertEqual(pa.array(md5.digest_column([])).to_pylist(), [])
        self.check(md5.digest_column(TEXT), expected)

    def test_the_column_is_released(self) -> None:
        before = self.pa.total_allocated_bytes()
        array = self.pa.array(TEXT)
        for column in (array, self.pa.chunked_array([array, array])):
            digests = SHA256.digest_column(column)
            self.refuses(hashjit.Error, "bytes", column, out=bytearray(1))
        del array, column
        gc.collect()
        self.assertEqual((self.pa.total_allocated_bytes(), len(digests)), (before, 2 * len(TEXT)))

    def test_refusals(self) -> None:
        pa = self.pa
        self.refuses(TypeError, "'l': cast it", pa.array([1]))
        self.refuses(TypeError, "cast it", pa.chunked_array([], pa.float32()))
        self.refuses(TypeError, "cast it", pa.array([1]).dictionary_encode())
        self.refuses(TypeError, "cast it", pa.array([["a"]]))
        self.refuses(TypeError, "one of its columns", pa.table({"a": ["b"]}))
        self.refuses(TypeError, "decode", pa.RunEndEncodedArray.from_arrays([2], ["a"]))
        opaque = pa.ExtensionArray.from_storage(pa.opaque(pa.binary(), "a", "b"), pa.array([b"c"]))
        self.refuses(TypeError, "arrow.opaque: pass its storage", opaque)

    def test_damage_is_found_before_anything_is_written(self) -> None:
        pa, out = self.pa, bytearray(64)
        offsets, views = np.array([0, 1, 2], np.int32), np.array([[0] * 4, [13, 0, 0, 0]], np.int32)
        data = pa.py_buffer(bytes(13))
        plain = pa.Array.from_buffers(pa.binary(), 2, [None, pa.py_buffer(offsets), data])
        viewed = pa.Array.from_buffers(pa.binary_view(), 2, [None, pa.py_buffer(views), data])
        offsets[1], views[1, 3] = 3, 1
        self.refuses(hashjit.Error, "offsets fall", plain, out=out)
        self.refuses(hashjit.Error, "outside its buffers", viewed, out=out)
        for index in (1, -1):
            indexed = pa.DictionaryArray.from_arrays([0, index], ["a"], safe=False)
            self.refuses(hashjit.Error, "beyond its dictionary", indexed, out=out)
        self.assertEqual(out, bytes(64))

    def test_out_may_not_overlap_a_buffer(self) -> None:
        pa, memory = self.pa, np.zeros(96, np.uint8)
        fixed = pa.Array.from_buffers(pa.binary(32), 3, [None, pa.py_buffer(memory)])
        self.refuses(hashjit.Error, "overlaps the column", fixed[1:2], out=memory[63:95])
        self.assertEqual(SHA256.digest_column(fixed[1:2], out=memory[64:])[0], SHA256(bytes(32)))
        offsets = pa.Array.from_buffers(pa.binary(), 1, [None, pa.py_buffer(memory), pa.py_buffer(b"")])
        self.refuses(hashjit.Error, "overlaps the column", offsets, out=memory[7:39])


class Frames(Case):
    def test_pandas(self) -> None:
        pd = package("pandas")
        for dtype in (None, object, "string[python]", "category"):
            with self.subTest(dtype):
                series = pd.Series(TEXT, dtype=dtype)
                self.check(series, TEXT)
                self.check(series[5::2], TEXT[5::2])
                self.check(pd.Index(series), TEXT)
        self.check(np.array([pd.NA, pd.NaT, b"a"], object), [None, None, b"a"])
        self.refuses(TypeError, "row 0 has the type int", pd.Series([1]))
        self.refuses(TypeError, "one of its columns", pd.DataFrame({"a": ["b"]}))

    def test_polars(self) -> None:
        pl = package("polars")
        for dtype in (pl.String, pl.Categorical, pl.Enum(WHOLE), pl.Object):
            with self.subTest(str(dtype)[:20]):
                self.check(pl.Series(TEXT, dtype=dtype)[5:], TEXT[5:])
        self.check(pl.concat([pl.Series(encoded(TEXT))] * 2), TEXT * 2)
        digests = SHA256.digest_column(TEXT)
        self.assertEqual(pl.Series(digests).to_list(), list(digests))
        self.refuses(TypeError, "cast it", pl.Series([1]))


class NumPy(Case):
    def arrays(self) -> list[Any]:
        text = np.array(WHOLE)
        grid = np.frombuffer(RANDOM[: 50 * len(WHOLE)], np.uint8).reshape(-1, 50)
        unaligned = np.frombuffer(b"x" + text.tobytes(), text.dtype, offset=1)
        return [
            *(text, text.astype(text.dtype.newbyteorder()), unaligned, text.astype("T"), text.astype(object)),
            *(
                np.array(encoded(WHOLE)),
                np.array(encoded(WHOLE), "S5"),
                text.astype("U2"),
                grid.view("V50")[:, 0],
            ),
            *(grid, np.asfortranarray(grid), grid[:, 3:40], grid[:, ::-3], grid[:, :0]),
        ]

    @staticmethod
    def rows_of(array: Any) -> list[str | bytes | None]:
        return [row if isinstance(row, str) else bytes(row) for row in array]

    def test_every_type_and_its_views(self) -> None:
        for array in self.arrays():
            repeated = np.broadcast_to(array[9:10], array.shape)
            for view in (array, array[::-1], array[7::3], array[:0], repeated):
                with self.subTest(str(array.dtype), strides=view.strides):
                    self.check(view, self.rows_of(view))

    def test_masks(self) -> None:
        for array in self.arrays():
            if array.size == 0:
                continue
            masked, rows = np.ma.array(array), self.rows_of(array)
            self.check(masked, rows)
            masked[::4] = np.ma.masked
            rows[::4] = [None] * len(rows[::4])
            with self.subTest(str(array.dtype), strides=array.strides):
                self.check(masked[::-3], rows[::-3])
        self.check(np.ma.array([1, "a"], object, mask=[True, False]), [None, "a"])

    def test_only_s_and_u_lose_their_last_zeros(self) -> None:
        for dtype, row in (("S4", b"\0a"), ("U4", b"\0a"), ("V4", b"\0a\0\0")):
            self.check(np.array([b"\0a\0\0"]).astype(dtype), [row])
        self.check(np.array(["a\0"], "T"), ["a\0"])

    def test_every_length_in_every_width(self) -> None:
        for width in range(1, 90):
            rows = ["", *("\0" * size + last for size in range(width) for last in "aé\u0100")]
            self.check(np.array(rows, f"U{width}"), rows)
            narrow = [row.encode() for row in rows if row.isascii()]
            self.check(np.array(narrow, f"S{width}"), narrow)

    def test_missing_strings(self) -> None:
        strings: Any = np.dtypes.StringDType
        for missing in (None, np.nan):
            self.check(np.array(["a", missing, ""], strings(na_object=missing)), ["a", None, ""])
        self.check(np.array(["a", "?"], strings(na_object="?")), ["a", "?"])
        self.check(np.empty(2, "T"), ["", ""])

    def test_more_than_the_scratch_holds(self) -> None:
        rows = [f"{i}é" * 100 for i in range(4000)]
        self.check(np.array(rows), rows)
        rows[7] = "é" * 2**20
        self.check(np.array(rows, "T"), rows)

    def test_lists(self) -> None:
        self.check(tuple(TEXT), TEXT)
        self.check(
            [b"a", "é", bytearray(), memoryview(b"b"), np.nan, np.ma.masked], ["a", "é", "", "b", None, None]
        )

    def test_refusals(self) -> None:
        self.refuses(TypeError, "int64 .* astype", np.arange(3))
        self.refuses(TypeError, "1-D array of uint8", np.zeros(3, np.uint8))
        self.refuses(TypeError, "2-D array of uint8", np.zeros((3, 2), np.uint32))
        self.refuses(TypeError, "no rows of bytes", np.zeros(3, "i1,i4"))
        self.refuses(TypeError, "one dimension, not 2", np.array([["a"]]))
        self.refuses(TypeError, "one dimension, not 0", np.array("a"))
        self.refuses(TypeError, "row 1 has the type .*int64", ["a", np.int64(1)])
        self.refuses(TypeError, "row 0 has the type float", np.array([1.5], object))
        self.refuses(
            hashjit.Error, "row 1 is partly", np.ma.masked_equal(np.array([[1, 1], [1, 2]], np.uint8), 2)
        )
        for column in ("abc", b"abc", iter(["a"]), {"a"}):
            self.refuses(TypeError, "is no column", column)
        self.refuses(TypeError, "encoded", ["a"], key="text")

    def test_text_without_utf8_is_found_before_anything_is_written(self) -> None:
        rows, out = ["a"] * 70_000 + ["\ud800"], bytearray(32 * 70_001)
        for column in (rows, np.array(rows)):
            self.refuses(hashjit.Error, "row 70000 has a surrogate", column, out=out)
        self.assertFalse(any(out))
        self.refuses(hashjit.Error, "UTF-8 lacks", np.array([0x110000], np.uint32).view("U1"))


class Results(Case):
    def test_kinds_of_out(self) -> None:
        expected = hashlib.sha256(b"a").digest() * 2
        outs: list[Any] = [
            bytearray(64),
            np.empty(2, "V32"),
            np.empty((2, 4), np.uint64),
            (ctypes.c_char * 64)(),
        ]
        for out in outs:
            SHA256.digest_column(["a", "a"], out=out)
            self.assertEqual(bytes(out), expected)

    def test_a_wrong_out_is_left_alone(self) -> None:
        memory = np.zeros((4, 32), np.uint8)
        cases: list[tuple[type[Exception], str, object]] = [
            (hashjit.Error, r"96 bytes, and the digests 64: pass numpy.empty\(\(2, 32\)", memory[:3]),
            (hashjit.Error, "32 bytes", memory[:1]),
            (hashjit.Error, "32 rows", memory[:2].reshape(32, 2)),
            (hashjit.Error, "contiguous", memory[::2]),
            (hashjit.Error, "read-only", bytes(64)),
            (TypeError, "no buffer", [0] * 64),
            (TypeError, "no buffer", np.empty(4, "T")),
            (TypeError, "neither", np.empty(8, object)),
            (TypeError, "neither", np.empty(4, "O,i8")),
            (TypeError, "last zeros", np.empty(2, "S32")),
            (TypeError, "mask", np.ma.array(memory[:2])),
        ]
        for kind, cause, out in cases:
            self.refuses(kind, cause, ["a", "b"], out=out)
        for column in (memory[1:3], memory[2:0:-1], memory[::3, ::-1], [memory[1].data, b""]):
            self.refuses(hashjit.Error, "overlaps the column", column, out=memory[:2])
        masked = np.ma.array(["a", "b"], mask=memory[0, :2].view(bool))
        self.refuses(hashjit.Error, "overlaps the column", masked, out=memory[:2])
        self.refuses(hashjit.Error, "overlaps the key", ["a", "b"], key=memory[1], out=memory[:2])
        self.assertFalse(memory.any())

    def test_rows_and_arrays(self) -> None:
        digests = SHA256.digest_column(["a", None, "b"])
        self.assertEqual((len(digests), digests[-1], digests[1]), (3, SHA256(b"b"), None))
        for row in (3, -4):
            self.assertRaises(IndexError, digests.__getitem__, row)
        self.assertRaisesRegex(hashjit.Error, "lose the nulls", np.asarray, digests)
        data = SHA256.digest_column(["a"] * 200_000).data
        gc.collect()
        self.assertEqual((data.shape, data.readonly, bytes(data)[-32:]), ((200_000, 32), True, SHA256(b"a")))
        array = np.asarray(SHA256.digest_column(["a", "b"]))
        self.assertEqual((array.shape, array[1].tobytes()), ((2, 32), SHA256(b"b")))
        self.check(array.data, [SHA256(b"a"), SHA256(b"b")])

    def test_other_hashes_and_threads(self) -> None:
        for name in ("md5", "sha512", "sha3_256", "blake2b"):
            digests = hashjit.compile(name, threads=2).digest_column(WHOLE * 50)
            self.assertEqual(list(digests), [hashlib.new(name, row.encode()).digest() for row in WHOLE] * 50)

    def test_a_key_is_ambiguous_where_the_hash_has_its_own(self) -> None:
        for spec in ("blake2b", "BLAKE2s", "blake2b-256", "blake3,rounds=5"):
            blake = hashjit.compile(spec)
            with self.assertRaisesRegex(hashjit.Error, r"ambiguous.*hmac_key=.*\.blake\w+\(row, key="):
                blake.digest_column(["a"], key=b"key")
            self.assertEqual(list(blake.digest_column(["a"], hmac_key=b"key")), [blake.hmac(b"key", b"a")])
        self.refuses(TypeError, "either", ["a"], key=b"", hmac_key=b"")
        program = (Path(__file__).parents[2] / "spec/catalogue/blake2s.hj").read_text()
        with self.assertRaisesRegex(hashjit.Error, "ambiguous, since the program takes one"):
            hashjit.compile(program).digest_column(["a"], key=b"key")
        keyless = hashjit.compile(program.replace('"key"', '"secret_key"'))
        self.assertEqual(list(keyless.digest_column(["a"], key=b"key")), [keyless.hmac(b"key", b"a")])

    def test_a_package_that_is_still_being_imported(self) -> None:
        names = ("numpy", "pandas", "pandas.api.extensions", "polars")
        with mock.patch.dict(sys.modules, {name: ModuleType(name) for name in names}):
            self.assertEqual(list(SHA256.digest_column(["a"])), [SHA256(b"a")])

    def test_no_other_package_is_imported(self) -> None:
        code = (
            "import sys, hashjit; hashjit.compile('md5').digest_column(['a'], out=bytearray(16)).data;"
            "print({'numpy', 'pyarrow'} & set(sys.modules))"
        )
        self.assertEqual(subprocess.check_output([sys.executable, "-c", code], text=True), "set()\n")
