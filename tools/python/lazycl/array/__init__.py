"""Lazy arrays with the same bits on every backend: the array API standard, without complex types."""

# ruff: noqa: F403
from math import e as e
from math import inf as inf
from math import nan as nan
from math import pi as pi
from typing import NoReturn as _NoReturn

import numpy as _np

from . import _array, _dtypes
from . import nn as nn
from . import random as random
from ._array import Array as Array
from ._creation import *
from ._dtypes import *
from ._elementwise import *
from ._errors import DTypeError as DTypeError
from ._errors import IndexingError as IndexingError
from ._manipulation import *
from ._reductions import *
from ._scatter import *
from ._sorting import *

__array_api_version__ = _array.API_VERSIONS[-1]
newaxis = None

bool = _np.dtype(_np.bool_)
int8, int16, int32, int64 = (_np.dtype(f"int{bits}") for bits in (8, 16, 32, 64))
uint8, uint16, uint32, uint64 = (_np.dtype(f"uint{bits}") for bits in (8, 16, 32, 64))
float32, float64 = _np.dtype(_np.float32), _np.dtype(_np.float64)


def __array_namespace_info__() -> _dtypes.Info:
    return _dtypes.Info()


def __getattr__(name: str) -> _NoReturn:
    reason = ": complex types are left out" if name in ("complex64", "complex128") else ""
    raise AttributeError(f"module 'lazycl.array' has no attribute {name!r}{reason}")
