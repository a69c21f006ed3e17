"""Runtime.record."""

from __future__ import annotations

import dataclasses
import enum
import functools
import itertools
import operator
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple, ParamSpec, TypeAlias, TypeVar

import numpy as np

from . import _arrays, _core
from ._blob import Blob, wrap_data
from ._calls import EMPTY, Consumed, give_back_consumed, number_for
from ._errors import ArgumentError
from ._nested import MAX_DEPTH
from ._varying import Varying, plain

Parameters = ParamSpec("Parameters")
Result = TypeVar("Result")

# A nest without its blobs and numbers: the method of `_Builder` that makes it, and that method's arguments.
Layout: TypeAlias = tuple[Any, ...]

_MOST_LAYOUTS = 64
_UNCHANGING = (type(None), bool, np.bool_, str, bytes, range, enum.Enum, np.dtype, type)
_NUMBERS = (int, float, np.integer, np.floating)


class _Builder:
    """Makes nests of these blobs and numbers."""

    def __init__(self, handles: list[_core.Blob], numbers: list[Any]) -> None:
        self._handles, self._numbers = iter(handles), iter(numbers)
        self.made: list[Any] = []  # one for each handle

    def build(self, layout: Layout) -> Any:
        return layout[0](self, *layout[1:])

    def blob(self, record_bytes: int) -> Blob:
        self.made.append(blob := Blob(next(self._handles), record_bytes))
        return blob

    def array(self, kind: Any, device: Any, dtype: _arrays.DType, shape: tuple[int, ...]) -> Any:
        like = _arrays.full(device._handle, shape, False, dtype)
        self.made.append(array := kind(like.with_elements(next(self._handles)), device))
        return array

    def number(self, kind: type) -> Any:
        return next(self._numbers)

    def fixed(self, kind: type, value: object) -> object:
        return value

    def sequence(self, make: Any, *items: Layout) -> Any:
        return make([self.build(item) for item in items])

    def blobs(self, make: Any, count: int) -> Any:
        self.made += (blobs := list(map(Blob, itertools.islice(self._handles, count))))
        return make(blobs)

    def mapping(self, kind: Any, keys: tuple[Any, ...], key_kinds: object, *items: Layout) -> Any:
        made = kind()
        made.update(zip(keys, map(self.build, items), strict=True))
        return made

    def fields(self, kind: Any, *items: Layout) -> Any:
        made = object.__new__(kind)
        for field, item in zip(dataclasses.fields(kind), items, strict=True):
            object.__setattr__(made, field.name, self.build(item))
        return made


class _Flattener:
    """Takes the blobs out of nests, and the numbers too if they are arguments."""

    def __init__(self, runtime: Any, of_arguments: bool) -> None:
        self._runtime, self._of_arguments = runtime, of_arguments
        self.owners: list[Any] = []  # one for each handle
        self.handles: list[_core.Blob] = []
        self.consumed: list[int] = []
        self.numbers: list[Any] = []

    def _add(self, owner: Any, handle: _core.Blob) -> None:
        self.owners.append(owner)
        self.handles.append(handle)

    def layout(self, value: Any, depth: int = 0) -> Layout:
        kind = type(value)
        if kind is Blob or kind is Consumed:
            if kind is Consumed:
                self.consumed.append(len(self.handles))
            self._add(value, value._handle)
            return _Builder.blob, value._record_bytes
        if depth == MAX_DEPTH:
            raise ArgumentError(f"record: values may be nested {MAX_DEPTH} deep; does one hold itself?")
        if kind is tuple or kind is list:
            return self._layout_of_sequence(value, kind, depth)
        if isinstance(value, tuple) and hasattr(kind, "_make"):
            return self._layout_of_sequence(value, kind._make, depth)
        if isinstance(value, dict):
            keys, items = tuple(map(plain, value)), [self.layout(item, depth + 1) for item in value.values()]
            return _Builder.mapping, kind, keys, tuple(map(type, keys)), *items
        if isinstance(value, _UNCHANGING):
            return _Builder.fixed, kind, value
        if isinstance(value, _NUMBERS):
            if not self._of_arguments or (kind is int and not -(2**63) <= value < 2**64):
                return _Builder.fixed, value.__class__, plain(value)
            self.numbers.append(value)
            return _Builder.number, value.__class__
        return self._layout_of_other(value, depth)

    def _layout_of_sequence(self, items: Any, make: Any, depth: int) -> Layout:
        """Most hold only blobs, which are taken all at once."""
        handles = []
        for item in items:
            if type(item) is not Blob or item._record_bytes:
                return _Builder.sequence, make, *[self.layout(item, depth + 1) for item in items]
            handles.append(item._handle)
        self.owners += items
        self.handles += handles
        return _Builder.blobs, make, len(handles)

    def _layout_of_other(self, value: Any, depth: int) -> Layout:
        if isinstance(handle := getattr(value, "_handle", None), _arrays.Array):
            self._add(value, handle.blob())
            return _Builder.array, type(value), value.device, handle.dtype(), value.shape
        if isinstance(value, np.ndarray):
            return self.layout(self._of_numpy(value))
        if dataclasses.is_dataclass(value):
            items = [self.layout(getattr(value, each.name), depth + 1) for each in dataclasses.fields(value)]
            return _Builder.fields, type(value), *items
        if isinstance(handle, _core.Runtime):
            return _Builder.fixed, type(value), value
        raise ArgumentError(
            f"record: a {type(value).__name__} can't be among a recorded function's "
            f"{'arguments' if self._of_arguments else 'results'}, since a change in it wouldn't show.\n"
            "Use blobs, arrays, numbers and strings, in lists, tuples, dicts or dataclasses."
        )

    def _of_numpy(self, data: Any) -> Any:
        if data.dtype.kind not in "biuf" or data.dtype.name == "float16":
            return wrap_data(self._runtime._handle, data)
        from .array import asarray  # that package imports this one

        return asarray(data, device=self._runtime)


class _Rest(NamedTuple):
    """What a recording needs beside its blobs."""

    results: Layout
    emptied: list[int]  # the arguments' blobs that the function gave to `consume`


def _parts(value: Any) -> Iterator[object]:
    """All objects in a nest, such that any change to it changes one of them."""
    yield value
    if isinstance(value, list | tuple | dict):
        for item in [*value, *value.values()] if isinstance(value, dict) else value:
            yield from _parts(item)
    elif dataclasses.is_dataclass(type(value)):
        for field in dataclasses.fields(value):
            yield from _parts(getattr(value, field.name))
    elif type(value) is not Blob and hasattr(value, "__lazycl_blob__"):
        yield value._handle


def _run(
    runtime: Any, function: Callable[..., object], arguments: _Builder, layout: Layout
) -> tuple[list[_core.Blob], _Rest]:
    nest = arguments.build(layout)
    before = list(_parts(nest))
    results = _Flattener(runtime, of_arguments=False)
    results_layout = results.layout(function(*nest[0], **nest[1]))
    after = list(_parts(nest))
    if len(before) != len(after) or not all(map(operator.is_, before, after)):
        raise ArgumentError(
            "record: the function changed a list, a dict or an array among its arguments, which a replay "
            "wouldn't do.\nReturn the new value instead."
        )
    emptied = [i for i, made in enumerate(arguments.made) if type(made) is Blob and not made._handle]
    return results.handles, _Rest(results_layout, emptied)


def record(runtime: Any, function: Callable[Parameters, Result]) -> Callable[Parameters, Result]:
    if not callable(function):
        raise ArgumentError(f"record takes a function, not a {type(function).__name__}")

    @functools.lru_cache(_MOST_LAYOUTS)
    def recorder_for(layout: Layout) -> _core.Recorder:
        return _core.Recorder(runtime._handle)

    @functools.wraps(function)
    def recorded(*args: Parameters.args, **keywords: Parameters.kwargs) -> Result:
        given = _Flattener(runtime, of_arguments=True)

        def run(handles: list[_core.Blob], numbers: list[_core.VaryingNumber]) -> tuple[Any, _Rest]:
            values = [value._value if type(value) is Varying else value for value in given.numbers]
            return _run(runtime, function, _Builder(handles, list(map(Varying, numbers, values))), layout)

        try:
            layout = given.layout((args, keywords))
            numbers = [
                value.__lazycl_number__ if type(value) is Varying else number_for(place, value)
                for place, value in enumerate(given.numbers)
            ]
            handles, rest = recorder_for(layout).call(given.handles, given.consumed, numbers, run)
        except BaseException:
            give_back_consumed([*given.owners, *args, *keywords.values()])
            raise
        for index in (*given.consumed, *rest.emptied):
            given.owners[index]._handle = EMPTY
        result: Result = _Builder(handles, []).build(rest.results)
        return result

    return recorded
