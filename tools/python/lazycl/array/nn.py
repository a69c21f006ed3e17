"""Layers of neural nets. The manual's page on arrays has their formulas, which fix their bits."""

from __future__ import annotations

from typing import Literal

from .. import _arrays
from .._errors import ArgumentError
from ._arguments import one_axis
from ._array import Array, ArrayLike, array, arrays

__all__ = ["AttentionCache", "attention", "gelu", "layer_norm", "log_softmax", "rms_norm", "silu", "softmax"]


def softmax(x: ArrayLike, /, axis: int = -1) -> Array:
    x = array(x)
    return x._like(_arrays.softmax(x._handle, one_axis(axis)))


def log_softmax(x: ArrayLike, /, axis: int = -1) -> Array:
    x = array(x)
    return x._like(_arrays.log_softmax(x._handle, one_axis(axis)))


def _beside(x: Array, parameter: ArrayLike | None) -> _arrays.Array | None:
    return None if parameter is None else arrays(x, parameter)[1]._handle


def layer_norm(
    x: ArrayLike, /, weight: ArrayLike | None = None, bias: ArrayLike | None = None, eps: float = 1e-5
) -> Array:
    """Along the last axis."""
    x = array(x)
    return x._like(_arrays.layer_norm(x._handle, _beside(x, weight), _beside(x, bias), eps))


def rms_norm(x: ArrayLike, /, weight: ArrayLike | None = None, eps: float = 1e-5) -> Array:
    """Along the last axis."""
    x = array(x)
    return x._like(_arrays.rms_norm(x._handle, _beside(x, weight), eps))


def gelu(x: ArrayLike, /, approximate: Literal["none", "tanh"] = "none") -> Array:
    if approximate not in ("none", "tanh"):
        raise ArgumentError(f"gelu: approximate must be 'none' or 'tanh', not {approximate!r}.")
    x = array(x)
    return x._like(_arrays.gelu_tanh(x._handle) if approximate == "tanh" else _arrays.gelu(x._handle))


def silu(x: ArrayLike, /) -> Array:
    x = array(x)
    return x._like(_arrays.silu(x._handle))


class AttentionCache:
    """The keys and values that one layer has seen. `copy.copy` gives one that goes its own way."""

    def __init__(self) -> None:
        self._handle = _arrays.AttentionCache()

    @property
    def length(self) -> int:
        return self._handle.length()

    def attend(self, q: ArrayLike, k: ArrayLike, v: ArrayLike, /, *, scale: float | None = None) -> Array:
        """Appends k and v, and gives causal attention over all so far."""
        q, k, v = arrays(q, k, v)
        return q._like(self._handle.attend(q._handle, k._handle, v._handle, scale))

    def __deepcopy__(self, memo: object = None) -> AttentionCache:
        twin = AttentionCache()
        twin._handle = self._handle.copy()
        return twin

    __copy__ = __deepcopy__


def attention(
    q: ArrayLike, k: ArrayLike, v: ArrayLike, /, *, causal: bool = False, scale: float | None = None
) -> Array:
    """q is (..., queries, d), k is (..., keys, d) and v is (..., keys, e).

    With `causal`, the queries are those of the last keys, and each sees the keys up to its own.
    """
    q, k, v = arrays(q, k, v)
    return q._like(_arrays.attention(q._handle, k._handle, v._handle, bool(causal), scale))
