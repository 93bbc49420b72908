"""Tells the extension how to read a column. It imports no other package: whoever made the column has."""

from __future__ import annotations

import sys
from typing import Any

from ._native import Digests, Error


def _is(value: object, package: str, *names: str) -> bool:
    # A package that another thread is still importing is listed already, but may lack its classes.
    module = sys.modules.get(package)
    return module is not None and isinstance(value, tuple(getattr(module, name, ()) for name in names))


def _constant(value: Any) -> bytes | None:
    """Gives None for what isn't a constant."""
    if isinstance(value, str):
        return value.encode()
    is_view_of_bytes = isinstance(value, memoryview) and value.ndim == 1 and value.format in ("B", "b", "c")
    if isinstance(value, bytes | bytearray) or is_view_of_bytes:
        return bytes(value)
    if isinstance(value, bool) or _is(value, "numpy", "timedelta64"):
        return None
    if isinstance(value, int) or _is(value, "numpy", "integer"):
        return b"%d" % value
    return None


def _option(name: str, value: object) -> bytes:
    text = _constant(value)
    if text is None or hasattr(value, "__index__"):
        raise TypeError(f"`{name}` must be bytes or a str, not {type(value).__name__}")
    return text


def plan_rows(columns: object, separator: object, null: object) -> tuple[list[Any], bytes | None]:
    """The parts of a row, and the bytes for a null. A part is constant bytes, or a label and a column."""
    if not isinstance(columns, list | tuple):
        raise TypeError(f"`columns` must be a list of columns and constants, not {type(columns).__name__}")
    between = _option("separator", separator)
    parts: list[Any] = []
    waiting: list[bytes] = []  # Constants that are neighbours become one part.
    for index, column in enumerate(columns):
        if index:
            waiting.append(between)
        if (text := _constant(column)) is not None:
            waiting.append(text)
            continue
        name = getattr(column, "name", None)
        label = f"columns[{index}]" + (f" ({name!r})" if name and isinstance(name, str) else "")
        parts += [b"".join(waiting), (label, column)]
        waiting.clear()
    if not parts:
        raise Error("`columns` has no column, but at most constants: pass [column], and not its rows")
    parts.append(b"".join(waiting))
    return [part for part in parts if part], None if null is None else _option("null", null)


def describe(column: Any, takes_integers: bool) -> tuple[Any, ...]:
    """The name of a reader in rows.hpp, and its arguments."""
    if type(column) in (list, tuple):
        return _describe_objects(list(column))
    if _is(column, "numpy", "ndarray"):
        return _describe_array(column, takes_integers)
    if _is(column, "pandas", "Series", "Index"):
        column = column.array
    if _is(column, "pandas.api.extensions", "ExtensionArray"):
        # pandas would need pyarrow to export the others, and would copy them.
        if not _is(column, "pandas.arrays", "ArrowExtensionArray"):
            return _describe_pandas(column, takes_integers)
        column = column.__arrow_array__()
    # polars exports such a column as pointers.
    if _is(column, "polars", "Series") and column.dtype == sys.modules["polars"].Object:
        return _describe_objects(column.to_list())
    if _is(column, "pandas", "DataFrame"):
        raise TypeError("this is a table: pass one of its columns")
    if hasattr(column, "__arrow_c_array__"):
        return "arrow array", *column.__arrow_c_array__()
    if hasattr(column, "__arrow_c_stream__"):
        return "arrow stream", column.__arrow_c_stream__()
    if isinstance(column, list | tuple):
        return _describe_objects(list(column))
    if isinstance(column, memoryview) and column.ndim == 2 and column.format == "B":
        return "V", column, None
    raise TypeError(
        f"a {type(column).__name__} is no column: pass an Arrow array, a Series, a NumPy array or a list"
    )


def _describe_objects(items: list[object], mask: object = None) -> tuple[Any, ...]:
    """`items` is a list that nobody else can change."""
    pandas, masked_arrays = sys.modules.get("pandas"), sys.modules.get("numpy.ma")
    nulls = getattr(pandas, "NA", None), getattr(pandas, "NaT", None), getattr(masked_arrays, "masked", None)
    return "objects", items, mask, nulls


def _describe_pandas(column: Any, takes_integers: bool) -> tuple[Any, ...]:
    if not takes_integers:
        return _describe_objects(column.to_numpy(dtype=object).tolist())
    if column.dtype.kind in "fcbmM":
        raise TypeError(f"a column of {column.dtype} has no one form as text: convert it with astype first")
    if column.dtype.kind in "iu" and hasattr(column.dtype, "numpy_dtype"):
        array = column.to_numpy(column.dtype.numpy_dtype, na_value=0)
        return array.dtype.str[:2], array, column.isna()
    # `to_numpy` would turn a categorical's integers into floats where it has a null.
    return _describe_objects(column.astype(object).tolist())


def _describe_array(column: Any, takes_integers: bool) -> tuple[Any, ...]:
    numpy = sys.modules["numpy"]
    array, dtype = numpy.asarray(column), column.dtype
    if dtype == numpy.uint8 and array.ndim == 2:
        return "V", array, _mask_of(column)
    if dtype.kind not in ("SUVTOiu" if takes_integers else "SUVTO") or dtype.names is not None:
        raise TypeError(
            f"a {array.ndim}-D array of {dtype} has no rows of bytes or text: "
            "convert it with astype(str), or view it as a 2-D array of uint8"
        )
    if array.ndim != 1:
        raise TypeError(f"a column of {dtype} has one dimension, not {array.ndim}: ravel it, or pass a part")
    mask = _mask_of(column)
    if dtype.kind == "O":
        return _describe_objects(array.tolist(), mask)
    if dtype.kind == "T":
        # Where a string stands for missing rows, NumPy treats them as that string.
        missing = getattr(dtype, "na_object", "")
        stand_in = missing.encode() if isinstance(missing, str) else None
        return "StringDType", array, mask, stand_in
    return dtype.str[:2] if dtype.kind in "Uiu" else dtype.kind, array, mask


def _mask_of(column: Any) -> Any:
    if not _is(column, "numpy.ma", "MaskedArray") or column.mask.ndim == 0:
        return None
    mask = column.mask
    if mask.ndim == 2:
        mask, whole = mask.any(axis=1), mask.all(axis=1)
        if (partly := mask & ~whole).any():
            raise Error(f"row {partly.argmax()} is partly masked: mask all of it, or fill it in")
    return sys.modules["numpy"].ascontiguousarray(mask)


def checked_out(out: Any, rows: int, digest_size: int, is_hex: bool) -> memoryview:
    cure = f"pass numpy.empty(({rows}, {digest_size}), numpy.uint8) or bytearray({rows * digest_size})"
    if _is(out, "numpy.ma", "MaskedArray"):
        raise TypeError(f"`out` has a mask, which wouldn't be set: {cure}, and read the result's `nulls`")
    try:
        view = memoryview(out)
    except (TypeError, ValueError) as error:
        raise TypeError(f"`out` is no buffer: {cure}") from error
    if view.format[-1] == "s" and not is_hex:
        raise TypeError(f"`out` holds strings, which lose their last zeros when they are read: {cure}")
    # Digests would ruin the pointers in an array of objects, and make no sense as floats or as text.
    if view.format[-1] not in "sxcbBhHiIlLqQ":
        raise TypeError(f"`out` holds neither bytes nor integers: {cure}")
    if view.readonly:
        raise Error(f"`out` is read-only: {cure}")
    if not view.c_contiguous:
        raise Error(f"`out` is not C-contiguous: {cure}")
    if view.nbytes != rows * digest_size:
        raise Error(f"`out` has {view.nbytes} bytes, and the digests {rows * digest_size}: {cure}")
    if view.shape and view.ndim > 1 and view.shape[0] != rows:
        raise Error(f"`out` has {view.shape[0]} rows, and the column {rows}: {cure}")
    return view


def to_numpy(digests: Digests, dtype: object, copy: bool | None) -> Any:
    if digests.null_count:
        raise Error(
            "a NumPy array would lose the nulls: take the digests' `data` and `nulls`, "
            "or use pyarrow.array or pandas.Series.from_arrow"
        )
    numpy = sys.modules["numpy"]
    if not digests.hex:
        return (numpy.array if copy else numpy.asarray)(digests.data, dtype)
    if copy is False:
        raise Error("NumPy's strings need a copy of the hex: view the digests' `data` as `S`")
    codes = numpy.array(digests.data, numpy.uint32)
    return numpy.asarray(codes.view(f"U{codes.shape[1]}")[:, 0], dtype)
