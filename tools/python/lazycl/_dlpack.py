"""DLPack, by way of NumPy."""

from __future__ import annotations

from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from ._errors import ArgumentError


class SupportsDLPack(Protocol):
    def __dlpack__(self, /, *, stream: None = None) -> Any: ...


def from_dlpack(data: Any) -> NDArray[Any]:
    """A view of another library's memory."""
    try:
        return np.from_dlpack(data)
    except (BufferError, RuntimeError) as error:
        raise ArgumentError(
            f"this {type(data).__name__} can't be read through DLPack: {error}\n"
            "It must be on the CPU, and have a dtype that NumPy knows."
        ) from error


class ExportsDLPack:
    """Hands what `numpy()` gives to other libraries."""

    __slots__ = ()

    def numpy(self) -> NDArray[Any]:
        raise NotImplementedError

    def __dlpack__(
        self,
        /,
        *,
        stream: Any = None,
        max_version: tuple[int, int] | None = None,
        dl_device: tuple[int, int] | None = None,
        copy: bool | None = None,
    ) -> Any:
        if max_version is not None and max_version[0] >= 1:
            return self.numpy().__dlpack__(
                stream=stream, max_version=max_version, dl_device=dl_device, copy=copy
            )
        # Older consumers can't be told that memory is read-only.
        if copy is False or dl_device not in (None, self.__dlpack_device__()):
            raise BufferError("before DLPack 1.0, data can be exported only as a copy on the CPU")
        return self.numpy().copy().__dlpack__(stream=stream)

    def __dlpack_device__(self, /) -> tuple[int, int]:
        return 1, 0  # the CPU
