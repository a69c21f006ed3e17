"""What goes into a call."""

from __future__ import annotations

import math
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal, SupportsIndex, TypeAlias, TypedDict

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._blob import Blob, BlobLike, wrap_data
from ._dlpack import SupportsDLPack
from ._errors import ArgumentError, require
from ._images import Image
from ._varying import plain, varies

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


class Consumed:
    """What `consume` gives. It serves one call."""

    __slots__ = ("_handle", "_record_bytes", "_owner")

    def __init__(self, owner: Blob) -> None:
        self._owner, self._record_bytes = owner, owner._record_bytes
        self._handle, owner._handle = owner._handle, EMPTY


EMPTY = _core.Blob()


def consume(blob: Blob) -> Consumed:
    """Empties `blob`, and makes its value an output's starting contents.

    They are updated in place if nobody else holds them by then. A call that is refused fills `blob` again.
    If the evaluation fails, the value is gone.
    """
    require("what is consumed", blob, Blob)
    if not blob._handle:
        raise ArgumentError("this blob was given to consume() before, which emptied it")
    return Consumed(blob)


def give_back_consumed(args: object) -> None:
    """For a call that was refused."""
    values = (
        args.values() if isinstance(args, Mapping) else args if isinstance(args, list | tuple) else [args]
    )
    for value in values:
        if isinstance(value, Consumed) and value._handle:
            value._owner._handle, value._handle = value._handle, EMPTY


Number: TypeAlias = int | float | np.integer[Any] | np.floating[Any] | np.bool_
Data: TypeAlias = BlobLike | NDArray[Any] | SupportsDLPack | bytes
Argument: TypeAlias = (
    Data | Number | complex | np.generic | Sequence[Number] | Space | Consumed | Image | None
)
Arguments: TypeAlias = Sequence[Argument] | Mapping[str, Argument]
Sizes: TypeAlias = SupportsIndex | Sequence[SupportsIndex]


class Launch(TypedDict, total=False):
    """The keywords of `Runtime.call`."""

    global_size: Sizes
    local_size: Sizes | None
    offset: Sizes | None
    kernel: str
    options: str | Sequence[str | os.PathLike[str]] | None
    math: Literal["strict", "native"]
    bounds: Literal["fault", "zero", "off"] | None
    file: str | os.PathLike[str]
    allow_network: bool


def strict_source(code: str, **launch: Unpack[Launch]) -> str:
    """The portable OpenCL C that stands for `opencl1.2:` code."""
    require("the code", code, str)
    return _core.strict_source(code, launch)


def number_for(place: str | int, value: object) -> _core.Number:
    value = plain(value)
    if isinstance(value, np.float32):
        return value.tobytes()
    if isinstance(value, float):
        return float(value)
    if isinstance(value, np.floating):
        return math.nan if np.isnan(value) else _core.in_default_fp_mode(lambda: float(value))
    if not isinstance(value, int | np.integer | np.bool_) or isinstance(value, np.timedelta64):
        raise ArgumentError(f"argument {place!r} can't be or hold a {type(value).__name__}")
    if not -(2**63) <= int(value) < 2**64:
        raise ArgumentError(f"argument {place!r} doesn't fit in 64 bits")
    return int(value)


def plain_value(runtime: _core.Runtime, code: object, place: str | int, value: Any) -> _core.Constant | Blob:
    """For an argument that the Caller doesn't know."""
    if varies(value):
        return Blob(value.__lazycl_number__.token())
    if isinstance(value, list | tuple) and any(map(varies, value)):
        lanes = [lane.__lazycl_number__ if varies(lane) else number_for(place, lane) for lane in value]
        return Blob(_core.token_for_lanes(lanes))
    value = plain(value)
    is_kernel = isinstance(code, str) and code.lstrip().startswith("opencl1.2:")
    if is_kernel and isinstance(value, np.float16) and np.isnan(value) and value.tobytes() != b"\x00\x7e":
        return wrap_data(runtime, np.array([value]))  # no number can hold this NaN's bits
    if value is None:
        return "null"
    if isinstance(value, Image):
        return value._fields(runtime)
    if isinstance(value, np.integer | np.floating | np.bool_):
        return number_for(place, value)
    if isinstance(value, list | tuple):
        return [number_for(place, lane) for lane in value]
    if hasattr(value, "__lazycl_blob__"):
        blob: Blob = value.__lazycl_blob__()
        return blob
    if isinstance(value, complex):
        value = np.complex128(value)
    if not isinstance(value, bytes | np.void | np.complexfloating) and not hasattr(value, "__dlpack__"):
        return number_for(place, value)
    # An op would take the parts for so many real numbers.
    if isinstance(code, str) and code.startswith("op:") and "complex" in str(getattr(value, "dtype", "")):
        raise ArgumentError(f"call to '{code}': argument {place!r} is complex, and ops take real numbers")
    return wrap_data(runtime, value)


caller = _core.Caller(Blob, Consumed, Space, plain_value)
