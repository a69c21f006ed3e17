"""Blobs, and their passage to and from NumPy."""

from __future__ import annotations

import os
from collections.abc import Iterator
from typing import Any, Protocol

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from . import _core
from ._dlpack import ExportsDLPack, SupportsDLPack, from_dlpack
from ._errors import DTYPE_NAMES, ArgumentError
from ._records import copy_with_padding, copy_with_zero_padding, record_bytes
from ._varying import Varying

_TYPES = {np.dtype(dtype): name for name, dtype in DTYPE_NAMES.items()}
# What a kernel gets for the dtypes that OpenCL C lacks.
_STAND_INS = {np.dtype(dtype): np.dtype(part) for dtype, part in [("?", "u1"), ("c8", "f4"), ("c16", "f8")]}


def type_of(dtype: DTypeLike) -> str:
    """The element type for a dtype. Structures are untyped."""
    dtype = np.dtype(dtype)
    if dtype.kind == "V" and not dtype.hasobject:
        return "bytes"
    if dtype in _STAND_INS:
        raise ArgumentError(f"a blob holds {dtype} as {_STAND_INS[dtype]}; use .numpy().view(np.{dtype})")
    if dtype not in _TYPES:
        raise ArgumentError(f"a blob can't hold {dtype}; convert it to an integer or floating-point dtype")
    return _TYPES[dtype]


def owners(array: NDArray[Any]) -> Iterator[object]:
    """The array, then what it is a view of, and so on."""
    owner: object = array
    while owner is not None:
        yield owner
        owner = owner.base if isinstance(owner, np.ndarray) else None


def is_immutable(array: NDArray[Any]) -> bool:
    # An unpickled array may write to the `bytes` beneath it, so the flags count too.
    *views, root = owners(array)
    writable = any(isinstance(view, np.ndarray) and view.flags.writeable for view in views)
    return isinstance(root, bytes | _core.Bytes) and not writable


def doubt_about(data: object) -> str:
    """Why a blob, any view of its array, or a list that holds either is not reproducible. Else empty."""
    if isinstance(data, list | tuple):
        return "" if set(map(type, data)) <= {int, float} else next(filter(None, map(doubt_about, data)), "")
    if hasattr(data, "__lazycl_blob__"):
        data = data.__lazycl_blob__()
    while data is not None and not isinstance(data, Blob | _core.Bytes):
        data = data.obj if isinstance(data, memoryview) else getattr(data, "base", None)
    if data is None:
        return ""
    return (data._handle if isinstance(data, Blob) else data).why_not_reproducible()


def borrow_array(runtime: _core.Runtime, array: NDArray[Any], doubt: str) -> Blob:
    element = type_of(_STAND_INS.get(array.dtype, array.dtype))
    handle = runtime.borrow(element, array.reshape(-1).view(np.uint8))
    return Blob(handle.not_reproducible(doubt) if doubt else handle, record_bytes(array.dtype))


def private_array(data: ArrayLike, dtype: DTypeLike | None) -> NDArray[Any]:
    """In C order and the host's byte order. Copies, unless nothing can change the data."""
    if isinstance(data, bytes | bytearray):
        data = np.frombuffer(data, "V1" if dtype is None else dtype)
    # Whatever is not an array is copied here.
    try:
        array = np.asarray(data) if isinstance(data, np.ndarray) else np.array(data, dtype)
    except ValueError as error:
        raise ArgumentError(f"NumPy can't make an array of this {type(data).__name__}: {error}") from error
    # One stray complex number, such as (-1) ** 0.5, would double the length of a list.
    if array.dtype.kind == "c" and dtype is None and not hasattr(data, "dtype"):
        raise ArgumentError("complex numbers need a dtype, as in wrap(data, np.complex64)")
    needs_copy = isinstance(data, np.ndarray) and not is_immutable(data)
    native = np.dtype(array.dtype if dtype is None else dtype).newbyteorder("=")
    if not native.names or native.hasobject:
        return array.astype(native, order="C", copy=needs_copy)
    if not isinstance(data, np.ndarray) or array.dtype != native:
        return copy_with_zero_padding(array.astype(native, copy=False))
    return copy_with_padding(array) if needs_copy or not array.flags.c_contiguous else array


def wrap_data(
    runtime: _core.Runtime, data: ArrayLike | SupportsDLPack, dtype: DTypeLike | None = None
) -> Blob:
    if isinstance(data, Blob) and dtype is None:
        same_bytes = wrap_data(runtime, data.numpy().view("V1" if data.type == "bytes" else data.dtype))
        return Blob(same_bytes._handle, data._record_bytes)
    only_dlpack = hasattr(data, "__dlpack__") and not hasattr(data, "__array__")
    source: Any = from_dlpack(data) if only_dlpack else data
    array = _core.in_default_fp_mode(lambda: private_array(source, dtype))
    return borrow_array(runtime, array, doubt_about(data))


class Blob(ExportsDLPack):
    """An immutable, flat array that may not have been computed yet. Reading it evaluates it."""

    # The module's Caller reads the first two by name, and _forest.py registers how a blob is pickled.
    __slots__ = ("_handle", "_record_bytes", "__weakref__")

    def __init__(self, handle: _core.Blob, record_bytes: int = 0) -> None:
        self._handle = handle
        self._record_bytes = record_bytes  # of the structured array that it came from

    @property
    def type(self) -> str:
        """The element type's name in OpenCL C, or "bytes"."""
        return self._handle.type()

    @property
    def dtype(self) -> np.dtype[Any]:
        """Untyped bytes read as uint8."""
        return np.dtype(DTYPE_NAMES.get(self.type, "uint8"))

    @property
    def nbytes(self) -> int:
        return self._handle.size_bytes()

    @property
    def evaluated(self) -> bool:
        return self._handle.evaluated()

    @property
    def reproducible(self) -> bool:
        """False if it comes, at any remove, from a native or order-dependent call."""
        return self._handle.reproducible()

    @property
    def why_not_reproducible(self) -> str | None:
        """That call, and the line in it. None for a blob that is reproducible."""
        return self._handle.why_not_reproducible() or None

    def digest(self) -> str:
        """SHA-256 of the bytes, in hex."""
        return self._handle.digest()

    def numpy(self) -> NDArray[Any]:
        """A read-only view of the blob's own bytes on the host."""
        return np.asarray(self._handle.bytes()).view(self.dtype)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes a `.npy` file, atomically."""
        self._handle.save(os.fspath(path))

    def view(self, dtype: DTypeLike) -> Blob:
        """The same bytes as another type. Lazy."""
        return Blob(self._handle.as_type(type_of(dtype)), record_bytes(np.dtype(dtype)))

    def slice(self, first: int, count: int) -> Blob:
        """In elements. Lazy."""
        count = _core.size_from("a slice's count", count)
        start: object = first
        if type(start) is Varying and not self._record_bytes:
            return Blob(_core.slice_from(self._handle, start.__lazycl_number__, count))
        first = _core.size_from("a slice's first element", first)
        size = self._record_bytes
        whole_records = size and first % size == count % size == 0
        return Blob(self._handle.slice(first, count), size if whole_records else 0)

    def __len__(self) -> int:
        return self.nbytes // self.dtype.itemsize

    def __lazycl_blob__(self) -> Blob:
        return self

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        if copy is False and dtype is not None and np.dtype(dtype) != self.dtype:
            raise ArgumentError(f"a blob of {self.dtype} can't become {np.dtype(dtype)} without a copy")
        return self.numpy().astype(self.dtype if dtype is None else dtype, copy=bool(copy))

    def __repr__(self) -> str:
        if not self._handle:
            return "<consumed Blob>"
        return f"<Blob of {len(self)} {self.type}>" if self.evaluated else "<pending Blob>"

    def __sizeof__(self) -> int:
        """Dask schedules and spills by this."""
        return object.__sizeof__(self) + (self.nbytes if self._handle and self.evaluated else 0)

    def __deepcopy__(self, memo: object = None) -> Blob:
        """Another handle, which stays whole if this one is consumed."""
        return Blob(self._handle, self._record_bytes)

    __copy__ = __deepcopy__


class BlobLike(Protocol):
    """A blob, or what stands for one, as an array of `lazycl.array` does."""

    def __lazycl_blob__(self) -> Blob: ...
