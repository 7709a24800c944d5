"""Picks, for whatever a user passes as a column, the form that the extension reads best.

Those forms are a list or tuple, a buffer, an Arrow array or stream, and an iterable. NumPy, pandas
and Polars are recognised without being imported.
"""

import sys
from collections.abc import Iterable, Mapping, Sized
from importlib import import_module
from importlib.util import find_spec
from itertools import repeat, tee
from typing import Any

from lakar._times import seconds

_Columns = tuple[Any, Any, Any]

# Polars exports these as private types, or as the objects' addresses.
_NOT_IN_ARROW = ("Object", "Int128", "UInt128")


def untimed(keys: Any, weights: Any, takes_weights: bool) -> _Columns:
    if takes_weights and isinstance(keys, Mapping):
        if weights is not None:
            raise TypeError("a mapping brings its own weights")
        return list(keys), list(keys.values()), None
    return column(keys, "keys"), None if weights is None else column(weights, "weights"), None


def timed(keys: Any, weights: Any, times: Any) -> _Columns:
    keys, weights, _ = untimed(keys, weights, takes_weights=True)
    if is_column(times):
        return keys, weights, column(times, "times")
    time = seconds(times)
    if isinstance(keys, Sized):
        return keys, weights, repeat(time, len(keys))
    keys, pacer = tee(keys)
    return keys, weights, (time for _ in pacer)


def is_column(values: Any) -> bool:
    return not isinstance(values, str) and (isinstance(values, Iterable) or _is_arrow(values))


def column(values: Any, role: str) -> Any:
    if isinstance(values, str | bytes | bytearray):
        raise TypeError(f"{role} must be a collection, not one {type(values).__name__}; use [...]")
    if isinstance(values, Mapping) and role != "keys":
        raise TypeError(f"{role} must be a column; a mapping of keys to weights goes first, alone")
    if len(getattr(values, "shape", (0,))) != 1:
        raise TypeError(f"{role} must be one column, not of shape {values.shape}")
    if _is_from(values, "pandas", "Series", "Index"):
        values = _from_pandas(values.array)
    elif _is_from(values, "pandas.api.extensions", "ExtensionArray"):
        values = _from_pandas(values)
    elif _is_from(values, "polars", "Series") and str(values.dtype) in _NOT_IN_ARROW:
        return iter(values)
    if role == "times" and _is_arrow(values) and _holds_text(values):
        return values.to_pylist() if hasattr(values, "to_pylist") else iter(values)
    return _from_numpy(values, role) if _is_from(values, "numpy", "ndarray") else values


def array_for(keys: Any, answers: bytearray, dtype: str) -> Any:
    """The answers as a NumPy array, if the keys were a column and NumPy is there; else None."""
    if (hasattr(keys, "__array__") or _is_arrow(keys)) and _has("numpy"):
        return import_module("numpy").frombuffer(answers, dtype)
    return None


def _has(module: str) -> bool:
    return find_spec(module) is not None


def _is_arrow(values: Any) -> bool:
    return hasattr(values, "__arrow_c_array__") or hasattr(values, "__arrow_c_stream__")


def _holds_text(values: Any) -> bool:
    """Of a PyArrow or Polars column."""
    name = str(getattr(values, "type", None) or getattr(values, "dtype", "")).lower()
    return "string" in name or name.startswith(("categorical", "enum"))


def _is_from(values: Any, module: str, *classes: str) -> bool:
    loaded = sys.modules.get(module)
    return bool(loaded) and isinstance(values, tuple(getattr(loaded, name) for name in classes))


def _from_pandas(array: Any) -> Any:
    dtype = array.dtype
    if getattr(dtype, "storage", "").startswith("pyarrow"):
        return array.__arrow_array__()
    if dtype.kind == "M":
        return array.to_numpy("datetime64[s]")
    if _is_from(array, "pandas.arrays", "NumpyExtensionArray"):
        return sys.modules["numpy"].asarray(array)
    # Categories of objects may be of mixed types, which Arrow would refuse or convert.
    is_coded = dtype.name == "category" and dtype.categories.dtype.name != "object"
    is_masked = _is_from(array, "pandas.arrays", "IntegerArray", "FloatingArray")
    if (is_coded or is_masked) and _has("pyarrow"):
        return import_module("pyarrow").array(array)
    return array.astype(object)


def _from_numpy(array: Any, role: str) -> Any:
    dtype = array.dtype
    if _is_from(array, "numpy.ma", "MaskedArray"):
        has_times = dtype.kind == "M" and role == "times"  # nanoseconds would be listed as ints
        return (array.astype("datetime64[s]") if has_times else array).tolist()
    if dtype.kind == "M" and role == "times":
        return array.astype("datetime64[s]", copy=False).view("int64")
    if dtype.kind not in "iufSUO" or dtype.char in "eg":
        return iter(array)
    return array if dtype.isnative else array.astype(dtype.newbyteorder("="))
