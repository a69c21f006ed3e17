"""Images and samplers as arguments."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal, SupportsIndex

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._blob import Blob, BlobLike, type_of, wrap_data
from ._dlpack import SupportsDLPack
from ._errors import DTYPE_NAMES, ArgumentError, require

_ORDERS = {1: "r", 2: "rg", 3: "rgb", 4: "rgba"}
# Pictures are nearly always read with read_imagef, so their integers are normalised.
_NORMALIZED = {"uchar": "unorm8", "ushort": "unorm16", "char": "snorm8", "short": "snorm16"}


@dataclass(frozen=True, eq=False)
class Image:
    """What `image` gives. An array is read at each call that takes it, as a bare array is."""

    pixels: BlobLike | NDArray[Any] | SupportsDLPack | None
    shape: tuple[int, ...]
    #: Width, height and depth, as far as there are any.
    size: tuple[int, ...]
    order: str
    type: str

    def _fields(self, runtime: _core.Runtime | None) -> _core.Image:
        fields: _core.Image = {"size": self.size, "order": self.order, "type": self.type}
        if runtime is not None and self.pixels is not None:
            data: Any = self.pixels
            blob = data.__lazycl_blob__() if hasattr(data, "__lazycl_blob__") else wrap_data(runtime, data)
            fields["pixels"] = blob._handle
        return fields


def _element_of(pixels: Any) -> str:
    if isinstance(pixels, Blob):
        return pixels.type
    if hasattr(pixels, "__lazycl_blob__"):
        return _element_of(pixels.__lazycl_blob__())
    array = pixels if isinstance(pixels, np.ndarray) else np.from_dlpack(pixels)
    return type_of(array.dtype.newbyteorder("="))


def image(
    pixels: BlobLike | NDArray[Any] | SupportsDLPack | None = None,
    shape: Sequence[SupportsIndex] | None = None,
    *,
    order: str | None = None,
    type: str | None = None,
) -> Image:
    """An argument for `image2d_t` and the like. Without `pixels` it is a fresh, zeroed output.

    The shape is (width,), (height, width), (height, width, channels) or (depth, height, width, channels), and
    by default that of `pixels`. `order` and `type` follow from the channels and the dtype.
    """
    if pixels is not None and not (hasattr(pixels, "__lazycl_blob__") or hasattr(pixels, "__dlpack__")):
        raise ArgumentError(
            f"an image's pixels are an array or a blob, not a {pixels.__class__.__name__}. "
            "For a fresh output, write image(shape=...)."
        )
    given = getattr(pixels, "shape", None) if shape is None else shape
    if not isinstance(given, Sequence) or not 1 <= len(given) <= 4:
        raise ArgumentError(f"an image needs a shape such as (height, width, channels), not {given!r}")
    lengths = tuple(_core.size_from("an image's size", length) for length in given)
    size, channels = (lengths[-2::-1], lengths[-1]) if len(lengths) > 2 else (lengths[::-1], 1)
    if channels not in _ORDERS:
        raise ArgumentError(f"an image has 1 to 4 channels, last in its shape, but the shape is {lengths}")

    order = _ORDERS[channels] if order is None else order
    require("an image's order", order, str)
    if _core.image_channels(order) != channels:
        raise ArgumentError(f"the shape {lengths} has {channels} channel(s), which doesn't fit {order!r}")
    element = "bytes" if pixels is None else _element_of(pixels)
    if type is None and element in ("double", "long", "ulong"):
        raise ArgumentError(f"an image can't hold {DTYPE_NAMES[element]}; convert it to 32 bits or fewer")
    if type is None:
        type = "float" if element == "bytes" else _NORMALIZED.get(element, element)
    require("an image's type", type, str)
    result = Image(pixels, lengths, size, order, type)
    kept_as = _core.image_element(result._fields(None))
    if element not in ("bytes", kept_as):
        raise ArgumentError(f"{type!r} is kept as {DTYPE_NAMES[kept_as]}, not {DTYPE_NAMES[element]}")
    return result


def sampler(
    addressing: Literal["none", "clamp_to_edge", "clamp", "repeat", "mirrored_repeat"] = "clamp_to_edge",
    filter: Literal["nearest", "linear"] = "nearest",
    *,
    normalized: bool = False,
) -> int:
    """An argument for `sampler_t`."""
    require("the addressing mode", addressing, str)
    require("the filter", filter, str)
    return _core.sampler(addressing, filter, bool(normalized))
