"""What the tests of arrays share: data, a comparison of bits, and the stated orders written out in NumPy."""

import ctypes
import ctypes.util

import lazycl.array as xp
import numpy as np

INTEGERS = [np.dtype(f"{sign}int{bits}") for sign in ("", "u") for bits in (8, 16, 32, 64)]
REALS = [np.dtype("float32"), np.dtype("float64")]
DTYPES = [np.dtype(bool), *INTEGERS, *REALS]


def edges(dtype):
    if dtype.kind == "b":
        return np.array([False, True])
    if dtype.kind == "f":
        info = np.finfo(dtype)
        sizes = [0, info.smallest_subnormal, info.tiny, 0.1, 0.5, 1, 1.5, 2, 2.5, 3, 7, info.max, np.inf]
        return np.array([*sizes, *(-float(size) for size in sizes), np.nan], dtype)
    info = np.iinfo(dtype)
    numbers = [info.min, info.min + 1, -7, -2, -1, 0, 1, 2, 3, 7, info.bits - 1, info.bits, info.max]
    return np.array([number for number in numbers if number >= info.min], dtype)


def sample(rng, shape, dtype, edge_share=0.0):
    dtype = np.dtype(dtype)
    if dtype.kind == "f":
        values = rng.standard_normal(shape) * 10.0 ** rng.integers(-2, 3, shape)
    else:
        values = rng.integers(0, 2, shape) if dtype.kind == "b" else rng.integers(-20, 20, shape)
    return np.where(
        rng.random(shape) < edge_share, rng.choice(edges(dtype), shape), np.asarray(values).astype(dtype)
    )


def same(got, expected, note=""):
    """Equal in shape, type and bits, except that any NaN stands for any other."""
    assert isinstance(got, xp.Array), note
    expected = np.asarray(expected)
    assert (got.shape, got.dtype) == (expected.shape, expected.dtype), note
    got = got.numpy()
    if expected.dtype.kind == "f":
        got, expected = (np.where(np.isnan(x), np.nan, x).view(f"u{x.itemsize}") for x in (got, expected))
    np.testing.assert_array_equal(got, expected, err_msg=str(note))


def tree(x, axis=-1, join=np.add):
    """Neighbours, then neighbouring results; an odd one out goes up unchanged."""
    x = np.moveaxis(x, axis, 0)
    while len(x) > 1:
        even = len(x) // 2 * 2
        x = np.concatenate([join(x[0:even:2], x[1:even:2]), x[even:]])
    return x[0]


def _fma(name, real, dtype):
    function = ctypes.CFUNCTYPE(real, real, real, real)((name, ctypes.CDLL(ctypes.util.find_library("m"))))
    return np.vectorize(function, otypes=[dtype])


FMA = {REALS[0]: _fma("fmaf", ctypes.c_float, "f4"), REALS[1]: _fma("fma", ctypes.c_double, "f8")}


def chains(a, b):
    """a @ b for matrices, with each element one chain of the C library's fma."""
    total = np.zeros_like(a @ b)
    for i in range(a.shape[-1]):
        total = FMA[a.dtype](a[..., :, i, None], b[..., None, i, :], total)
    return total
