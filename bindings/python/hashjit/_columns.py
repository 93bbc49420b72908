"""Tells the extension how to read a column. It imports no other package: whoever made the column has."""

from __future__ import annotations

import sys
from typing import Any

from ._native import Digests, Error


def _is(value: object, package: str, *names: str) -> bool:
    # A package that another thread is still importing is listed already, but may lack its classes.
    module = sys.modules.get(package)
    return module is not None and isinstance(value, tuple(getattr(module, name, ()) for name in names))


def describe(column: Any) -> tuple[Any, ...]:
    """The name of a reader in rows.hpp, and its arguments."""
    if type(column) in (list, tuple):
        return _describe_objects(list(column))
    if _is(column, "numpy", "ndarray"):
        return _describe_array(column)
    if _is(column, "pandas", "Series", "Index"):
        column = column.array
    if _is(column, "pandas.api.extensions", "ExtensionArray"):
        # pandas would need pyarrow to export the others, and would copy them.
        if not _is(column, "pandas.arrays", "ArrowExtensionArray"):
            return _describe_objects(column.to_numpy(dtype=object).tolist())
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


def _describe_array(column: Any) -> tuple[Any, ...]:
    numpy = sys.modules["numpy"]
    array, dtype = numpy.asarray(column), column.dtype
    if dtype == numpy.uint8 and array.ndim == 2:
        return "V", array, _mask_of(column)
    if dtype.kind not in "SUVTO" or dtype.names is not None:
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
    return ">U" if dtype.str.startswith(">U") else dtype.kind, array, mask


def _mask_of(column: Any) -> Any:
    if not _is(column, "numpy.ma", "MaskedArray") or column.mask.ndim == 0:
        return None
    mask = column.mask
    if mask.ndim == 2:
        mask, whole = mask.any(axis=1), mask.all(axis=1)
        if (partly := mask & ~whole).any():
            raise Error(f"row {partly.argmax()} is partly masked: mask all of it, or fill it in")
    return sys.modules["numpy"].ascontiguousarray(mask)


def checked_out(out: Any, rows: int, digest_size: int) -> memoryview:
    cure = f"pass numpy.empty(({rows}, {digest_size}), numpy.uint8) or bytearray({rows * digest_size})"
    if _is(out, "numpy.ma", "MaskedArray"):
        raise TypeError(f"`out` has a mask, which wouldn't be set: {cure}, and read the result's `nulls`")
    try:
        view = memoryview(out)
    except (TypeError, ValueError) as error:
        raise TypeError(f"`out` is no buffer: {cure}") from error
    if view.format[-1] == "s":
        raise TypeError(f"`out` holds strings, which lose their last zeros when they are read: {cure}")
    # Digests would ruin the pointers in an array of objects, and make no sense as floats or as text.
    if view.format[-1] not in "xcbBhHiIlLqQ":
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
    return (numpy.array if copy else numpy.asarray)(digests.data, dtype)
