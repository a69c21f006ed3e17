"""Runtime: calls, ops and devices."""

from __future__ import annotations

import functools
import math
import operator
import threading
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, SupportsIndex, TypeAlias, TypedDict

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from . import _core
from ._blob import Blob, BlobLike, borrow_array, handles, is_reproducible, owners, type_of, wrap_data
from ._errors import ArgumentError
from ._records import check_record_sizes

if TYPE_CHECKING:
    from typing_extensions import Unpack


@dataclass(frozen=True)
class Space:
    """The size of a fresh, zeroed output or of a `local` buffer."""

    amount: int
    in_bytes: bool = False


def out(count: int) -> Space:
    """An output of `count` of what the parameter points to."""
    return Space(count)


def local(count: int) -> Space:
    """A `local` buffer of `count` of what the parameter points to."""
    return Space(count)


Number: TypeAlias = int | float | np.integer[Any] | np.floating[Any]
Data: TypeAlias = BlobLike | NDArray[Any] | bytes
Argument: TypeAlias = Data | Number | Sequence[Number] | Space
Arguments: TypeAlias = Sequence[Argument] | Mapping[str, Argument]
Sizes: TypeAlias = SupportsIndex | Sequence[SupportsIndex]


class Launch(TypedDict, total=False):
    """The keywords of `Runtime.call`."""

    global_size: Sizes
    local_size: Sizes
    offset: Sizes
    kernel: str
    options: str
    math: Literal["strict", "native"]
    file: str
    allow_network: bool


class Device(NamedTuple):
    backend: str
    name: str
    vendor: str
    driver: str
    kind: Literal["cpu", "gpu", "other"]
    compute_units: int
    memory_bytes: int
    doubles: bool


class DeviceEntry(NamedTuple):
    """If `device` is None, `problem` says why and `mend` what to do."""

    backend: str
    device: Device | None
    problem: str
    mend: str


class Stats(NamedTuple):
    launches: int
    compiles: int
    uploads: int
    downloads: int
    batches: int
    device_bytes: int
    peak_device_bytes: int


def devices() -> list[DeviceEntry]:
    """Every device, and every backend that has none to offer."""
    return [DeviceEntry(name, info and Device(*info), *why) for name, info, *why in _core.devices()]


def _choice(name: str, value: str, choices: tuple[str, ...]) -> int:
    if value not in choices:
        raise ArgumentError(f"{name} must be one of {choices}, not {value!r}")
    return choices.index(value)


def _size(name: str, value: Any) -> int:
    if not isinstance(value, int | np.integer) or not 0 <= value < 2**64:
        raise ArgumentError(f"{name} must be a whole number from 0 to 2^64 - 1, not {value!r}")
    return operator.index(value)


def _sizes(name: str, sizes: Any) -> list[int]:
    values = sizes if isinstance(sizes, Sequence) else [sizes]
    if len(values) > 3:
        raise ArgumentError(f"{name} has {len(values)} dimensions, and may have 3")
    return [_size(name, value) for value in values]


def _launch(
    global_size: Sizes = (),
    local_size: Sizes = (),
    offset: Sizes = (),
    kernel: str = "",
    options: str = "",
    math: str = "strict",
    file: str = "",
    allow_network: bool = True,
) -> _core.Launch:
    sizes = _sizes("global_size", global_size), _sizes("local_size", local_size), _sizes("offset", offset)
    native = _choice("math", math, ("strict", "native")) == 1
    return *sizes, str(kernel), str(options), native, str(file), bool(allow_network)


def _number(label: str, value: object) -> _core.Number:
    if isinstance(value, float):
        return float(value)
    if isinstance(value, np.float32):
        return value.tobytes()
    if isinstance(value, np.floating):
        return math.nan if np.isnan(value) else _core.in_default_fp_mode(lambda: float(value))
    if not isinstance(value, int | np.integer | np.bool_):
        raise ArgumentError(f"{label} can't be or hold a {type(value).__name__}")
    if not -(2**63) <= int(value) < 2**64:
        raise ArgumentError(f"{label} doesn't fit in 64 bits")
    return int(value)


class Runtime:
    """A thread-safe handle to an engine. Blobs may outlive it."""

    def __init__(
        self, backend: str = "", *, fusion: Literal["auto", "always", "never"] = "auto", memory_limit: int = 0
    ) -> None:
        """With no `backend`: LAZYCL_BACKEND, else a GPU, else `pocl`, else `reference`."""
        mode = _choice("fusion", fusion, ("auto", "always", "never"))
        self._handle = _core.Runtime(backend, mode, _size("memory_limit", memory_limit))

    def use(self, backend: str) -> None:
        """Evaluations that start from now on run there. Every blob stays valid."""
        self._handle.use(backend)

    @property
    def device(self) -> Device:
        return Device(*self._handle.device())

    @property
    def stats(self) -> Stats:
        return Stats(*self._handle.stats())

    def wrap(self, data: ArrayLike, dtype: DTypeLike | None = None) -> Blob:
        """The elements in C order. They are copied, unless nothing can change them."""
        return wrap_data(self._handle, data, dtype)

    def borrow(self, array: NDArray[Any]) -> Blob:
        """Never copies. The array becomes read-only, and you must not write to it through older views."""
        if not array.flags.c_contiguous:
            raise ArgumentError("only a C-contiguous array can be borrowed; wrap() copies any")
        if array.dtype != array.dtype.newbyteorder("="):
            raise ArgumentError("only an array in the host's byte order can be borrowed; wrap() converts any")
        blob = borrow_array(self._handle, array, is_reproducible(array))
        for owner in owners(array):
            if isinstance(owner, np.ndarray):
                owner.flags.writeable = False
        return blob

    def call(self, code: str | Blob, args: Arguments = (), **launch: Unpack[Launch]) -> Blob:
        """Checks the call now, runs it later, and gives its main output. `code` is `language:text`."""
        outputs, main = self._call(code, args, launch)
        return Blob(outputs[main][1])

    def call_all(self, code: str | Blob, args: Arguments = (), **launch: Unpack[Launch]) -> dict[str, Blob]:
        """Like `call`, but gives every output, by name."""
        return {name: Blob(handle) for name, handle in self._call(code, args, launch)[0]}

    def eval(self, blobs: Iterable[BlobLike]) -> None:
        """Evaluates these blobs together. Their values stay on the device."""
        self._handle.eval(handles(blobs))

    def start(self, blobs: Iterable[BlobLike]) -> _core.Evaluation:
        """Like `eval`, but returns at once."""
        return self._handle.start(handles(blobs))

    def concat(self, parts: Iterable[Data]) -> Blob:
        values = [self._as_blob(part) for part in parts]
        sizes = {_record_bytes(value) for value in values}
        return Blob(self.call("concat:", values)._handle, sizes.pop() if len(sizes) == 1 else 0)

    def matmul(
        self,
        a: Data,
        b: Data,
        m: int,
        k: int,
        n: int,
        *,
        transpose_a: bool = False,
        transpose_b: bool = False,
    ) -> Blob:
        """(m x k) times (k x n), all row-major."""
        return self.call("op:matmul", [a, b, m, k, n, transpose_a, transpose_b])

    def sum(self, x: Data, rows: int = 1) -> Blob:
        return self.call("op:sum", [x, rows])

    def dot(self, x: Data, y: Data, rows: int = 1) -> Blob:
        return self.call("op:dot", [x, y, rows])

    def min(self, x: Data, rows: int = 1) -> Blob:
        return self.call("op:min", [x, rows])

    def max(self, x: Data, rows: int = 1) -> Blob:
        return self.call("op:max", [x, rows])

    def argmax(self, x: Data, rows: int = 1) -> Blob:
        return self.call("op:argmax", [x, rows])

    def exp(self, x: Data) -> Blob:
        return self.call("op:exp", [x])

    def sigmoid(self, x: Data) -> Blob:
        return self.call("op:sigmoid", [x])

    def tanh(self, x: Data) -> Blob:
        return self.call("op:tanh", [x])

    def sigmoid_derivative(self, x: Data) -> Blob:
        return self.call("op:sigmoid_derivative", [x])

    def tanh_derivative(self, x: Data) -> Blob:
        return self.call("op:tanh_derivative", [x])

    def random(self, seed: int, count: int) -> Blob:
        """Philox 4x32-10 words, as uint32."""
        return self.call("op:random", [seed, count])

    def uniform(self, seed: int, count: int, dtype: DTypeLike = np.float32) -> Blob:
        """In [0, 1)."""
        return self.call("op:uniform", [seed, count, _bits_of_real(dtype)])

    def normal(self, seed: int, count: int, dtype: DTypeLike = np.float32) -> Blob:
        """With mean 0 and variance 1."""
        return self.call("op:normal", [seed, count, _bits_of_real(dtype)])

    def _call(
        self, code: str | Blob, args: Arguments, launch: Launch
    ) -> tuple[list[tuple[str, _core.Blob]], int]:
        if not isinstance(args, Mapping | list | tuple):
            raise ArgumentError(f"the arguments must be a list or a dict, not a {type(args).__name__}")
        pairs = args.items() if isinstance(args, Mapping) else [("", value) for value in args]
        values = [(name, self._as_blob(value)) for name, value in pairs]
        fields = _launch(**launch)
        if any(_record_bytes(value) for _, value in values):
            text = code.numpy().tobytes() if isinstance(code, Blob) else code.encode()
            check_record_sizes(text, fields, [(name, _record_bytes(value)) for name, value in values])
        arguments = [
            (name, _value(f"argument {name or i!r}", value)) for i, (name, value) in enumerate(values)
        ]
        return self._handle.call_all(
            code._handle if isinstance(code, Blob) else code.encode(), fields, arguments
        )

    def _as_blob(self, value: Argument) -> Argument:
        if hasattr(value, "__lazycl_blob__"):
            return value.__lazycl_blob__()
        return wrap_data(self._handle, value) if isinstance(value, np.ndarray | bytes) else value


def _record_bytes(value: Argument) -> int:
    return value._record_bytes if isinstance(value, Blob) else 0


def _value(label: str, value: Argument) -> _core.Constant | _core.Blob:
    if isinstance(value, Blob):
        return value._handle
    if isinstance(value, Space):
        return _size(label, value.amount), bool(value.in_bytes)
    if isinstance(value, list | tuple):
        return [_number(label, lane) for lane in value]
    return _number(label, value)


def _bits_of_real(dtype: DTypeLike) -> int:
    return (32, 64)[_choice("the type", type_of(dtype), ("float", "double"))]


_shared_runtime = functools.cache(Runtime)
_opening = threading.Lock()  # or threads that come together would each open a device


def default_runtime() -> Runtime:
    """The process's own Runtime, which unpickled blobs and Dask tasks use."""
    with _opening:
        return _shared_runtime()
