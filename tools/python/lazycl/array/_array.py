"""The array object, and its passage to and from NumPy."""

from __future__ import annotations

import operator
import sys
from collections.abc import Callable, Iterator
from types import ModuleType
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import DTypeLike, NDArray

from .. import _arrays, _core
from .._blob import Blob, doubt_about
from .._dlpack import ExportsDLPack
from .._errors import ArgumentError
from .._runtime import Runtime
from .._varying import varies
from . import _keys
from ._arguments import DTYPES, DType, code_of, device_or_default
from ._errors import DTypeError, IndexingError

API_VERSIONS = ("2021.12", "2022.12", "2023.12", "2024.12")

# NumPy's names for our functions, where they differ.
_UFUNCS = dict(
    absolute="abs", arccos="acos", arccosh="acosh", arcsin="asin", arcsinh="asinh", arctan="atan",
    arctan2="atan2", arctanh="atanh", conjugate="conj", fabs="abs", invert="bitwise_invert",
    left_shift="bitwise_left_shift", power="pow", right_shift="bitwise_right_shift", rint="round",
)  # fmt: skip
_UFUNC_REDUCTIONS = dict(
    add="sum", multiply="prod", minimum="min", maximum="max", logical_and="all", logical_or="any"
)


def _operators(name: str) -> tuple[Callable[[Array, Operand], Array], ...]:
    """The plain, the reflected and the in-place method."""

    def plain(self: Array, other: Operand, /) -> Array:
        return _operate(name, self, other) if isinstance(other, _OPERANDS) else NotImplemented

    def reflected(self: Array, other: Operand, /) -> Array:
        return _operate(name, other, self) if isinstance(other, _OPERANDS) else NotImplemented

    def in_place(self: Array, other: Operand, /) -> Array:
        result = _operate(name, self, other)
        if result.shape != self.shape:
            raise ArgumentError(f"{name}: a result of the shape {result.shape} can't replace {self.shape}.")
        self[...] = result
        return self

    return plain, reflected, in_place


def _operate(name: str, a: Operand, b: Operand) -> Array:
    if name != "matmul":
        return apply(name, a, b)
    left, right = arrays(a, b)
    return left._like(_arrays.matmul(left._handle, right._handle))


class Array(ExportsDLPack):
    """A lazy array. Writing to one gives this object new contents, and leaves its views as they were."""

    __slots__ = ("_handle", "_device", "__weakref__")

    def __init__(self, handle: _arrays.Array, device: Runtime) -> None:
        self._handle = handle
        self._device = device

    def _like(self, handle: _arrays.Array) -> Array:
        return Array(handle, self._device)

    @property
    def dtype(self) -> DType:
        return DTYPES[self._handle.dtype()]

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(self._handle.shape())

    @property
    def ndim(self) -> int:
        return len(self._handle.shape())

    @property
    def size(self) -> int:
        return self._handle.size()

    @property
    def device(self) -> Runtime:
        return self._device

    @property
    def T(self) -> Array:
        if self.ndim != 2:
            raise ArgumentError(f"T needs two axes, but the shape is {self.shape}; see mT and permute_dims.")
        return self.mT

    @property
    def mT(self) -> Array:
        return self._like(_arrays.matrix_transpose(self._handle))

    @property
    def blob(self) -> Blob:
        """The elements in C order, with bool as uchar. Lazy."""
        return Blob(self._handle.blob())

    def numpy(self) -> NDArray[Any]:
        """Evaluates the array, and gives a read-only view of it on the host."""
        return self.blob.numpy().view(self.dtype).reshape(self.shape)

    def to_device(self, device: Runtime, /, *, stream: Any = None) -> Array:
        """The same array, whose further work is done by `device`."""
        if stream is not None:
            raise ArgumentError("to_device: there are no streams.")
        device = device_or_default(device)
        return Array(self._handle.on(device._handle), device)

    def __array_namespace__(self, /, *, api_version: str | None = None) -> ModuleType:
        if api_version not in (None, *API_VERSIONS):
            raise ArgumentError(f"the array API's version must be one of {API_VERSIONS}, not {api_version!r}")
        return sys.modules["lazycl.array"]

    def __lazycl_blob__(self) -> Blob:
        return self.blob

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        if copy is False and dtype is not None and np.dtype(dtype) != self.dtype:
            raise ArgumentError(f"an array of {self.dtype} can't become {np.dtype(dtype)} without a copy")
        return self.numpy().astype(self.dtype if dtype is None else dtype, copy=bool(copy))

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **options: Any) -> Any:
        """NumPy's operators and ufuncs become ours, so that `ndarray + array` stays lazy and exact."""
        if "out" in options:
            raise DTypeError("a lazy result can't go into an existing array; write a = a + x, not a += x.")
        name = ufunc.__name__
        if method == "reduce":
            name, options = _UFUNC_REDUCTIONS.get(name, ""), {"axis": 0, **options}
            if options.get("dtype") is None or name in ("all", "any"):
                options.pop("dtype", None)
        elif method != "__call__":
            return NotImplemented
        function = getattr(self.__array_namespace__(), _UFUNCS.get(name, name), None)
        return NotImplemented if function is None else function(*inputs, **options)

    def _item(self) -> Any:
        if self.ndim != 0:
            raise DTypeError(
                f"an array of the shape {self.shape} is not one number; index or reduce it first."
            )
        return self.numpy().item()

    def __bool__(self, /) -> bool:
        return bool(self._item())

    def __int__(self, /) -> int:
        return int(self._item())

    def __float__(self, /) -> float:
        return float(self._item())

    def __complex__(self, /) -> complex:
        number = float(self)
        return complex(number, number if number != number else 0)

    def __index__(self, /) -> int:
        if self.dtype.kind not in "iu":
            raise DTypeError(f"an index must be an integer, but the array holds {self.dtype}.")
        return int(self)

    def __len__(self) -> int:
        if self.ndim == 0:
            raise DTypeError("an array with no axes has no length.")
        return self.shape[0]

    def __iter__(self) -> Iterator[Array]:
        return (self[i] for i in range(len(self)))

    def _key(self, key: Any) -> list[_keys.Item]:
        return [_key_item(item, self._device) for item in (key if isinstance(key, tuple) else [key])]

    def __getitem__(self, key: Any, /) -> Array:
        return self._like(_keys.read(self._device._handle, self._handle, self._key(key)))

    def __setitem__(self, key: Any, value: Operand, /) -> None:
        operand = as_operand(value, self._device)
        self._handle = _keys.write(self._device._handle, self._handle, self._key(key), operand)

    def __repr__(self) -> str:
        return f"Array({np.array2string(self.numpy(), separator=', ', prefix='Array(')}, dtype={self.dtype})"

    def __deepcopy__(self, memo: object = None) -> Array:
        return self._like(self._handle)

    __copy__ = __deepcopy__

    def __reduce__(self) -> tuple[Any, ...]:
        return _restore, (self.blob, self.shape, self.dtype.name)

    def __abs__(self, /) -> Array:
        return apply("abs", self)

    def __neg__(self, /) -> Array:
        return apply("negative", self)

    def __pos__(self, /) -> Array:
        return apply("positive", self)

    def __invert__(self, /) -> Array:
        return apply("bitwise_invert", self)

    __add__, __radd__, __iadd__ = _operators("add")
    __sub__, __rsub__, __isub__ = _operators("subtract")
    __mul__, __rmul__, __imul__ = _operators("multiply")
    __truediv__, __rtruediv__, __itruediv__ = _operators("divide")
    __floordiv__, __rfloordiv__, __ifloordiv__ = _operators("floor_divide")
    __mod__, __rmod__, __imod__ = _operators("remainder")
    __pow__, __rpow__, __ipow__ = _operators("pow")
    __matmul__, __rmatmul__, __imatmul__ = _operators("matmul")
    __and__, __rand__, __iand__ = _operators("bitwise_and")
    __or__, __ror__, __ior__ = _operators("bitwise_or")
    __xor__, __rxor__, __ixor__ = _operators("bitwise_xor")
    __lshift__, __rlshift__, __ilshift__ = _operators("bitwise_left_shift")
    __rshift__, __rrshift__, __irshift__ = _operators("bitwise_right_shift")
    __lt__ = _operators("less")[0]
    __le__ = _operators("less_equal")[0]
    __gt__ = _operators("greater")[0]
    __ge__ = _operators("greater_equal")[0]
    __eq__ = _operators("equal")[0]  # type: ignore[assignment]
    __ne__ = _operators("not_equal")[0]  # type: ignore[assignment]


ArrayLike: TypeAlias = Array | Blob | NDArray[Any] | np.generic
Operand: TypeAlias = ArrayLike | bool | int | float
_OPERANDS = (Array, float, int, np.ndarray, np.generic, Blob, list, tuple)


def _restore(blob: Blob, shape: tuple[int, ...], dtype: str) -> Array:
    x = from_data(blob, device_or_default(None))
    return x._like(_arrays.astype(_arrays.reshape(x._handle, shape), code_of(dtype)))


def from_data(data: Any, device: Runtime, dtype: DTypeLike | None = None) -> Array:
    """An array of a blob, or of what NumPy makes of `data`."""
    if isinstance(data, Blob):
        return Array(_arrays.from_blob(device._handle, data._handle, [-1]), device)
    if varies(data) and dtype is None and data.__class__ is not np.float16:
        return Array(_arrays.full(device._handle, [], data, code_of(data.__class__)), device)
    host = _core.in_default_fp_mode(lambda: np.asarray(data, dtype))
    code = code_of(host.dtype)
    blob = device.wrap(host.view(np.uint8) if code is _arrays.DType.bool else host)._handle
    if doubt := doubt_about(data):
        blob = blob.not_reproducible(doubt)
    return Array(_arrays.astype(_arrays.from_blob(device._handle, blob, host.shape), code), device)


def _device_of(values: tuple[Any, ...]) -> Runtime:
    for value in values:
        if isinstance(value, Array):
            return value._device
    return device_or_default(None)


def arrays(*values: Any) -> list[Array]:
    """Each as an Array. What is not one yet goes to the device of the first that is."""
    return [value if isinstance(value, Array) else from_data(value, _device_of(values)) for value in values]


def array(value: Any) -> Array:
    return value if isinstance(value, Array) else from_data(value, device_or_default(None))


def is_number(value: object) -> bool:
    """One of Python's own, which has no dtype."""
    return isinstance(value, float | int) and not isinstance(value, np.generic)


def as_operand(value: Any, device: Runtime) -> _arrays.Operand:
    if isinstance(value, Array):
        return value._handle if value._device is device else value._handle.on(device._handle)
    return value if is_number(value) else from_data(value, device)._handle


def apply(name: str, *operands: Any) -> Array:
    """The element-wise function of that name."""
    device = _device_of(operands)
    return Array(_arrays.elementwise(name, [as_operand(operand, device) for operand in operands]), device)


def _key_item(item: Any, device: Runtime) -> _keys.Item:
    if item is None or item is ... or isinstance(item, slice):
        return item
    if isinstance(item, Array):
        return item._handle
    if isinstance(item, list | tuple) and not item:
        return from_data(np.zeros(0, np.int64), device)._handle
    if isinstance(item, bool | np.bool_ | np.ndarray | list | tuple):
        return from_data(item, device)._handle
    try:
        return operator.index(item)
    except TypeError:
        raise IndexingError(f"indexing: an index can't be a {type(item).__name__}.") from None
