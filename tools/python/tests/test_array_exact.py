"""Exact sums and scatter-adds, against `math.fsum` and NumPy's integers."""

import math

import lazycl
import lazycl.array as xp
import numpy as np
import pytest
from array_support import INTEGERS, same, sample


def add_at(x, key, values):
    """np.add.at, with each element's terms added by fsum."""
    terms = [[start] for start in x.ravel()]
    places = np.arange(x.size).reshape(x.shape)[key]
    for place, value in zip(places.ravel(), np.broadcast_to(values, places.shape).ravel(), strict=True):
        terms[place].append(value)
    return np.reshape([math.fsum(each) for each in terms], x.shape)


def test_the_ops(lz):
    assert lz.exact_sum(np.float32([2**40, 1, -(2**40), 1, 2, 3]), 2).numpy().tolist() == [1, 6]
    sums = lz.scatter_add(np.float32([1, 2]), np.int32([1, 1, 1]), np.float32([2**40, 1, -(2**40)]))
    assert sums.numpy().tolist() == [1, 3] and sums.why_not_reproducible is None


def test_exact_sums_along_axes(ref):
    a = sample(np.random.default_rng(1), (3, 5, 4), "f8")
    x = xp.asarray(a, device=ref)
    same(xp.exact_sum(x), math.fsum(a.ravel()))
    same(xp.exact_sum(x, axis=(0, 2)), [math.fsum(a[:, i].ravel()) for i in range(5)])
    same(xp.exact_sum(x[::-1], axis=1, keepdims=True), np.apply_along_axis(math.fsum, 1, a[::-1])[:, None])
    same(xp.exact_sum(x[:, :0], axis=1), np.zeros((3, 4)))


@pytest.mark.parametrize("axis", [0, 1, -1])
@pytest.mark.parametrize("shape", [(), (0,), (9,), (2, 5)], ids=str)
def test_scatter_add_undoes_take(ref, axis, shape):
    rng = np.random.default_rng(len(shape))
    a, indices = sample(rng, (3, 3, 4), "f8"), rng.integers(-3, 3, shape)
    key = (slice(None),) * (axis % 3) + (indices,)
    for values in sample(rng, a[key].shape, "f8"), 0.1:
        same(xp.scatter_add(xp.asarray(a, device=ref), indices, values, axis=axis), add_at(a, key, values))


def test_scatter_add_along_an_axis(ref):
    rng = np.random.default_rng(2)
    a, indices, values = sample(rng, (4, 3), "f8"), rng.integers(-4, 4, (20, 3)), sample(rng, (20, 1), "f8")
    x = xp.asarray(a.T, device=ref).T
    same(xp.scatter_add_along_axis(x, indices, values, axis=0), add_at(a, (indices, np.arange(3)), values))


@pytest.mark.parametrize("dtype", INTEGERS, ids=str)
def test_scattered_integers_wrap(ref, dtype):
    rng = np.random.default_rng(3)
    a, values = sample(rng, (3, 2), dtype, 0.5), sample(rng, (30, 2), dtype, 0.5)
    indices = rng.integers(0, 3, 30)
    got = xp.scatter_add(xp.asarray(a, device=ref), indices, values)
    np.add.at(a, indices, values)
    same(got, a)
    assert got.blob.reproducible


def test_mistakes_are_refused_at_once(ref):
    x = xp.zeros((3, 2), dtype=xp.int32, device=ref)
    with pytest.raises(IndexError, match="scatter_add: index 3 is outside axis 0"):
        xp.scatter_add(x, [3], 1)
    with pytest.raises(lazycl.ArgumentError, match=r"\(3,\) and \(1, 2\)"):
        xp.scatter_add(x, [0], [1, 2, 3])
    with pytest.raises(TypeError, match="int32 doesn't take float64"):
        xp.scatter_add(x, [0], 0.5)
    with pytest.raises(TypeError, match="int32"):
        xp.exact_sum(x)
