"""Runtime: calls, ops and devices."""

from __future__ import annotations

import functools
import os
import threading
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from . import _core
from ._blob import Blob, borrow_array, doubt_about, owners, wrap_data
from ._calls import Arguments, Data, Launch, caller, give_back_consumed, plain_value
from ._calls import Space as Space  # users' pickles name these here
from ._devices import ChromeTrace, Device, Stats, from_fields
from ._devices import DeviceEntry as DeviceEntry
from ._dlpack import SupportsDLPack, from_dlpack
from ._errors import ArgumentError, require
from ._nested import Blobs, handles, map_handles
from ._recorded import Parameters, Result, record

if TYPE_CHECKING:
    from typing_extensions import Unpack


def _choice(name: str, value: str, choices: tuple[str, ...]) -> int:
    if value not in choices:
        raise ArgumentError(f"{name} must be one of {choices}, not {value!r}")
    return choices.index(value)


class Runtime:
    """A thread-safe handle to an engine. Blobs may outlive it."""

    def __init__(
        self,
        backend: str | None = "",
        *,
        fusion: Literal["auto", "always", "never"] = "auto",
        memory_limit: int = 0,
        trace: ChromeTrace | None = None,
    ) -> None:
        """With no `backend`: LAZYCL_BACKEND, else a GPU, else `pocl`, else `reference`."""
        name = "" if backend is None else backend
        require("the backend's name", name, str)
        if trace is not None:
            require("trace", trace, ChromeTrace)
        mode = _choice("fusion", fusion, ("auto", "always", "never"))
        limit = _core.size_from("memory_limit", memory_limit)
        self._handle = _core.Runtime(name, mode, limit, None if trace is None else trace._handle)

    def use(self, backend: str) -> None:
        """Evaluations that start from now on run there. Every blob stays valid."""
        require("the backend's name", backend, str)
        self._handle.use(backend)

    @property
    def device(self) -> Device:
        return from_fields(Device, self._handle.device())

    @property
    def stats(self) -> Stats:
        return from_fields(Stats, self._handle.stats())

    def wrap(self, data: ArrayLike | SupportsDLPack, dtype: DTypeLike | None = None) -> Blob:
        """The elements in C order. They are copied, unless nothing can change them."""
        return wrap_data(self._handle, data, dtype)

    def borrow(self, array: NDArray[Any] | SupportsDLPack) -> Blob:
        """Never copies. The array becomes read-only, and you must not write to it through older views."""
        doubt = doubt_about(array)
        if not isinstance(array, np.ndarray):
            if not hasattr(array, "__dlpack__"):
                raise ArgumentError(
                    f"borrow takes an array, not {type(array).__name__}; wrap() takes any data"
                )
            array = from_dlpack(array)
        if not array.flags.c_contiguous:
            raise ArgumentError("only a C-contiguous array can be borrowed; wrap() copies any")
        if array.dtype != array.dtype.newbyteorder("="):
            raise ArgumentError("only an array in the host's byte order can be borrowed; wrap() converts any")
        blob = borrow_array(self._handle, array, doubt)
        for owner in owners(array):
            if isinstance(owner, np.ndarray):
                owner.flags.writeable = False
        return blob

    def load(self, path: str | os.PathLike[str], key: str | None = None) -> Blob:
        """A `.npy` file, or the array `key` of a `.npz` file, flat and in C order."""
        if key is None:
            return Blob(self._handle.load(os.fspath(path)))
        require("the key", key, str)
        return Blob(self._handle.load_key(os.fspath(path), key))

    def call(self, code: str | Blob, args: Arguments = (), **launch: Unpack[Launch]) -> Blob:
        """Checks the call now, runs it later, and gives its main output. `code` is `language:text`."""
        try:
            return Blob(caller.call(self._handle, code, args, launch))
        except BaseException:
            give_back_consumed(args)
            raise

    def call_all(self, code: str | Blob, args: Arguments = (), **launch: Unpack[Launch]) -> dict[str, Blob]:
        """Like `call`, but gives every output, by name."""
        try:
            outputs = caller.call_all(self._handle, code, args, launch)
        except BaseException:
            give_back_consumed(args)
            raise
        return {name: Blob(handle) for name, handle in outputs.items()}

    def record(self, function: Callable[Parameters, Result]) -> Callable[Parameters, Result]:
        """A function with the same results, which runs `function` once and then replays its calls as one.

        It is recorded again for other types or sizes, and for another value of a number that it did more with
        than pass it to a call. What it takes from its surroundings is fixed at recording.
        """
        return record(self, function)

    def eval(self, blobs: Blobs) -> None:
        """Evaluates these blobs together. Their values stay on the device.

        Each call runs on the Runtime that made it, which need not be this one; see `remake`.
        """
        self._handle.eval(handles(blobs))

    def start(self, blobs: Blobs) -> _core.Evaluation:
        """Like `eval`, but returns at once."""
        return self._handle.start(handles(blobs))

    def remake(self, blobs: Blobs) -> Any:
        """The same pending calls, made again on this Runtime: a blob for each, nested in the same way."""
        given = map_handles(lambda _, handle: Blob(handle), blobs)  # a generator can be walked only once
        made = iter(_core.remake(self._handle, handles(given)))
        return map_handles(lambda _, handle: Blob(next(made)), given)

    def concat(self, parts: Iterable[Data]) -> Blob:
        if not isinstance(parts, Iterable):
            raise ArgumentError(f"concat takes a list of blobs, not {type(parts).__name__}")
        values: list[Any] = [plain_value(self._handle, "concat:", i, part) for i, part in enumerate(parts)]
        if not all(isinstance(value, Blob) for value in values):
            raise ArgumentError("concat takes blobs and arrays, not numbers or lists of them")
        sizes = {value._record_bytes for value in values}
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
        batch: int = 1,
        bfloat16: bool = False,
    ) -> Blob:
        """(m x k) times (k x n), all row-major. With `bfloat16`, a factor of uint16 holds such numbers."""
        return self.call("op:matmul", [a, b, m, k, n, transpose_a, transpose_b, batch, bfloat16])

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

    def exact_sum(self, x: Data, rows: int = 1) -> Blob:
        """Each row's exact sum, rounded once."""
        return self.call("op:exact_sum", [x, rows])

    def scatter_add(self, x: Data, indices: Data, values: Data, width: int = 1) -> Blob:
        """`x` after `x[indices[i]] += values[i]` for every i, added exactly and rounded once.

        With a `width`, each index names a row of that many elements, and has as many values.
        """
        return self.call("op:scatter_add", [x, indices, values, width])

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


def _bits_of_real(dtype: DTypeLike) -> int:
    return (32, 64)[_choice("the dtype", np.dtype(dtype).name, ("float32", "float64"))]


_shared_runtime = functools.cache(Runtime)
_opening = threading.Lock()  # or threads that come together would each open a device


def default_runtime() -> Runtime:
    """The process's own Runtime, which unpickled blobs and Dask tasks use."""
    with _opening:
        return _shared_runtime()
