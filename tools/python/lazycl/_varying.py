"""What a recorded function gets for a number."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable
from typing import Any

import numpy as np

from . import _core


class Varying:
    """Acts as the number does. Every use but passing it to a call ties the recording to its value."""

    # It is no subclass of int or float, whose value C code would read unseen.
    __slots__ = ("__lazycl_number__", "_value")

    def __init__(self, number: _core.VaryingNumber, value: Any) -> None:
        self.__lazycl_number__ = number
        self._value = value

    @property  # type: ignore[misc]
    def __class__(self) -> type:
        """For `isinstance`."""
        return type(self._value)

    def __getattr__(self, name: str) -> Any:
        found = getattr(self._value, name)
        self.__lazycl_number__.tie()
        return found

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Any:
        return np.array(plain(self), dtype)

    def __array_ufunc__(self, ufunc: Any, method: str, *inputs: Any, **options: Any) -> Any:
        if any(hasattr(value, "__lazycl_blob__") for value in inputs):
            return NotImplemented
        # As an array, a Python number would decide the type of the result.
        return getattr(ufunc, method)(*map(plain, inputs), **options)

    def __reduce_ex__(self, protocol: Any) -> Any:
        return operator.getitem, ([plain(self)], 0)

    def __deepcopy__(self, memo: object = None) -> Varying:
        return self

    __copy__ = __deepcopy__


def plain(value: Any) -> Any:
    """The number itself, for a Varying. Anything else stays as it is."""
    if type(value) is not Varying:
        return value
    value.__lazycl_number__.tie()
    return value._value


def varies(value: object) -> bool:
    """Whether it is an argument of the function that is being recorded."""
    return type(value) is Varying and value.__lazycl_number__.varies()


def _method(function: Callable[..., Any], reflected: bool = False) -> Callable[..., Any]:
    def method(self: Varying, *others: Any) -> Any:
        if others and hasattr(others[0], "__lazycl_blob__"):
            return NotImplemented  # the array passes it on to a call
        operands = (*others, self) if reflected else (self, *others)
        return function(*map(plain, operands))

    return method


def _add_methods() -> None:
    functions: dict[str, Callable[..., Any]] = {"divmod": divmod, "pow": pow}
    for name in "add sub mul truediv floordiv mod lshift rshift and or xor".split():
        functions[name] = getattr(operator, f"__{name}__")
    for name, function in functions.items():
        setattr(Varying, f"__r{name}__", _method(function, reflected=True))
    for name in "lt le eq ne gt ge neg pos abs invert index".split():
        functions[name] = getattr(operator, name)
    others: list[Any] = [int, float, complex, bool, hash, str, repr, format, round]
    functions.update({each.__name__: each for each in [*others, math.trunc, math.floor, math.ceil]})
    for name, function in functions.items():
        setattr(Varying, f"__{name}__", _method(function))


_add_methods()
