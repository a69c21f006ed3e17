"""Reductions, scans, products, sorts and layers, against the orders that the manual states."""

import copy
import itertools
import math

import lazycl
import lazycl.array as xp
import numpy as np
import pytest
from array_support import DTYPES, REALS, chains, same, sample, tree
from lazycl.array import nn

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")

LENGTHS = [1, 2, 7, 9, 16, 17, 32, 33, 100, 257, 1025, 4500]


def layouts(lz, a):
    """The same matrix under several strides."""
    yield xp.asarray(a, device=lz)
    yield xp.asarray(a.T, device=lz).T
    yield xp.asarray(np.repeat(a[::-1, ::-1], 2, axis=1), device=lz)[::-1, ::-2]


def test_sums_have_one_tree_whatever_the_strides(lz):
    for length in LENGTHS:
        a = sample(np.random.default_rng(length), (3, length), "f4")
        for x in layouts(lz, a):
            same(xp.sum(x, axis=1), tree(a), length)
            same(xp.sum(x.T, axis=0), tree(a), length)
            same(xp.sum(x), tree(a.ravel()), length)


@pytest.mark.parametrize("dtype", REALS, ids=str)
def test_statistics_follow_their_formulas(ref, dtype):
    a = sample(np.random.default_rng(0), (5, 3, 9), dtype)
    x = xp.asarray(a, device=ref)
    lines = a.transpose(1, 0, 2).reshape(3, 45)
    mean = tree(lines) / 45
    variance = tree((lines - mean[:, None]) ** 2) / 44
    same(xp.mean(x, axis=(2, 0)), mean)
    same(xp.var(x, axis=(0, 2), correction=1), variance)
    same(xp.std(x, axis=(0, 2), correction=1, keepdims=True), np.sqrt(variance)[None, :, None])
    same(xp.prod(x, axis=-1), tree(a, join=np.multiply))
    same(xp.vecdot(x, x), tree(a * a))
    same(xp.vecdot(x, x[0], axis=-2), tree(a * a[0], axis=1))
    same(xp.var(x[0, 0, :1], correction=1), dtype.type(np.nan))
    zeros = xp.asarray([[-0.0, 0.0], [-0.0, -0.0]], dtype=dtype, device=ref)
    same(xp.sum(zeros.T, axis=0), np.array([0.0, -0.0], dtype))
    same(xp.max(zeros, axis=1), np.array([0.0, -0.0], dtype))
    same(xp.min(zeros, axis=1), np.array([-0.0, -0.0], dtype))


@pytest.mark.parametrize("dtype", DTYPES, ids=str)
def test_order_free_reductions_match_numpy(ref, dtype):
    rng = np.random.default_rng(0)
    names = "min max argmin argmax all any count_nonzero" + " sum prod" * (dtype.kind != "f")
    for shape in [(), (1,), (1100,), (3, 40, 2), (0, 3), (2, 0)]:
        a = sample(rng, shape, dtype, 0.05)
        a = np.where(a == 0, np.zeros_like(a), a)  # NumPy doesn't say which zero is the greater
        x = xp.asarray(a, device=ref)
        for name, axis, keepdims in itertools.product(names.split(), [None, *range(a.ndim)], [False, True]):
            try:
                expected = getattr(np, name)(a, axis=axis, keepdims=keepdims)
            except ValueError:
                with pytest.raises(lazycl.ArgumentError, match="no element"):
                    getattr(xp, name)(x, axis=axis)
                continue
            same(getattr(xp, name)(x, axis=axis, keepdims=keepdims), expected, (name, shape, axis))
    same(xp.any(x, axis=()), np.any(a, axis=()))


def test_a_scan_is_the_sum_of_each_prefix(lz):
    for length in LENGTHS:
        a = sample(np.random.default_rng(length), (2, length, 3), "f4")
        got = xp.cumulative_sum(xp.asarray(a, device=lz), axis=1).numpy()
        for end in {*range(1, min(length, 300)), *range(length, 0, -37)}:
            assert got[:, end - 1].tobytes() == tree(a[:, :end], axis=1).tobytes(), (length, end)


def test_a_long_scan_is_the_sum_of_each_prefix(lz):
    length = 7 * 2048 + 5 if lz.device.backend == "reference" else 2051 * 2048 + 5
    a = sample(np.random.default_rng(0), (2, length), "f4")
    got = xp.cumulative_sum(xp.asarray(a, device=lz), axis=1).numpy()
    for end in {1, 2048, 2049, length - 3 * 2048, *range(length, 0, -(length // 9))}:
        assert got[:, end - 1].tobytes() == tree(a[:, :end]).tobytes(), end


def test_many_rows_have_the_bits_of_each_alone(lz):
    if lz.device.backend == "reference":
        pytest.skip("too much to interpret")
    x = xp.random.normal(1, (1024, 1000), device=lz)
    same(nn.layer_norm(x)[-2:], nn.layer_norm(x[-2:].to_device(lazycl.Runtime("reference"))).numpy())


def test_large_expressions_take_four_elements_at_a_time(lz):
    if lz.device.backend == "reference":
        pytest.skip("too much to interpret")
    a = sample(np.random.default_rng(0), (1032, 1032), "f4")
    x, places = xp.asarray(a, device=lz), np.arange(1028)[::-1]
    results = [
        m.where(v[4:, 4:] > v[0, 1:-3], v.T[4:, 4:] * v[4:, :1], m.take(v[4:], places, axis=1) + 0.5)
        for m, v in ((xp, x), (np, a))
    ]
    same(*results)


def test_other_scans(ref):
    rng = np.random.default_rng(0)
    a = sample(rng, (2, 35001), "i4")
    same(xp.cumulative_sum(xp.asarray(a, device=ref), axis=1), np.cumsum(a, axis=1))
    a = 1 + rng.standard_normal(70) / 10
    expected = [1.0, *(tree(a[: end + 1], join=np.multiply) for end in range(70))]
    same(xp.cumulative_prod(xp.asarray(a, device=ref), include_initial=True), expected)
    for dtype in DTYPES[:9]:
        a = sample(rng, (300, 2), dtype, 0.1)
        same(xp.cumulative_sum(xp.asarray(a, device=ref), axis=0), np.cumsum(a, axis=0))
        same(xp.cumulative_prod(xp.asarray(a, device=ref), axis=0, dtype=xp.int8), np.cumprod(a, 0, np.int8))
    same(xp.cumulative_sum(xp.zeros(0, device=ref), include_initial=True), [0.0])


def test_products_are_chains_whatever_the_batch(lz):
    rng = np.random.default_rng(0)
    a, b = sample(rng, (2, 1, 4, 9), "f4"), sample(rng, (3, 9, 5), "f4")
    x, y, expected = xp.asarray(a, device=lz), xp.asarray(b, device=lz), chains(a, b)
    same(x @ y, expected)
    same(x @ y[1], expected[:, 1:2])
    same(x[1, 0, 2] @ y, expected[1, :, 2])
    same(x @ y[0, :, 3], expected[:, :1, :, 3])
    same(x[0, 0, 0] @ y[0, :, 0], expected[0, 0, 0, 0])
    for left, right in itertools.product(layouts(lz, a[0, 0]), layouts(lz, b[0])):
        same(left @ right, expected[0, 0])


def test_large_batched_products_keep_their_bits(lz):
    if lz.device.backend == "reference":
        pytest.skip("too much to interpret")
    x = xp.random.normal(1, (2, 256, 256), device=lz)
    same((x @ x.mT)[:, :3], (x[:, :3] @ x.mT).numpy())


def test_integer_and_empty_products(ref):
    rng = np.random.default_rng(0)
    a, b = sample(rng, (2, 3, 4), "i1", 0.2), sample(rng, (4, 3, 5), "u1", 0.2)
    x, y = xp.asarray(a, device=ref), xp.asarray(b, device=ref)
    same(x @ y[:, 0], a @ b[:, 0])
    same(x[..., :0] @ y[:0, 0], a[..., :0] @ b[:0, 0])
    same(xp.vecdot(x, x), np.vecdot(a, a))
    for axes in (0, 1, ((2, 1), (0, 1))):
        same(xp.tensordot(x, y, axes=axes), np.tensordot(a, b, axes))


def test_sorts_are_stable(lz):
    cases = [(REALS[0], length) for length in [1, 7, 128, 129, 1025, 2048, 2049, 6500]]
    if lz.device.backend == "reference":
        cases += itertools.product(DTYPES, [5, 150])
    for dtype, length in cases:
        a = sample(np.random.default_rng(length), (length, 2), dtype, 0.5)
        x = xp.asarray(a, device=lz)
        rising = np.argsort(a, axis=0, kind="stable")
        falling = length - 1 - np.argsort(a[::-1], axis=0, kind="stable")[::-1]
        same(xp.argsort(x, axis=0), rising)
        same(xp.sort(x, axis=0), np.take_along_axis(a, rising, 0))
        values, indices = xp.top_k(x, (length + 1) // 2, axis=0)
        same(indices, falling[: (length + 1) // 2])
        same(values, np.take_along_axis(a, indices.numpy(), 0))


@pytest.mark.parametrize("dtype", DTYPES, ids=str)
def test_searches_and_sets_match_numpy(ref, dtype):
    for shape in [(), (0, 2), (7, 9)]:
        a = sample(np.random.default_rng(0), shape, dtype, 0.7)
        x, line = xp.asarray(a, device=ref), a.ravel()[:20]
        for side in ("left", "right"):
            got = xp.searchsorted(line, x, side=side, sorter=np.argsort(line))
            same(got, np.searchsorted(np.sort(line), a, side))
        for got, expected in zip(xp.unique_all(x), np.unique_all(a), strict=True):
            same(got, expected)


@pytest.mark.parametrize("dtype", REALS, ids=str)
@pytest.mark.parametrize("n", [1, 64, 65, 256, 300, 768, 2048, 4000])
def test_layers_follow_their_formulas(ref, dtype, n):
    def ours(name, values):
        return getattr(xp, name)(xp.asarray(values, device=ref)).numpy()

    rng = np.random.default_rng(0)
    a, weight, bias = (rng.standard_normal(shape).astype(dtype) * 3 for shape in ((7, n), n, n))
    a[1], a[2], a[3, 0], a[4, -1], a[5, n // 2] = -0.0, -np.inf, np.nan, np.inf, -np.inf
    x = xp.asarray(a, device=ref)
    shifted = a - a.max(1, keepdims=True)
    powers = ours("exp", shifted)
    same(nn.softmax(x), powers / tree(powers)[:, None])
    for got in (nn.log_softmax(x), nn.log_softmax(x.T, axis=0).T):
        same(got, shifted - ours("log", tree(powers))[:, None])
    d = a - (tree(a) / n)[:, None]
    same(nn.layer_norm(x, weight, bias), d / np.sqrt(tree(d * d) / n + 1e-5)[:, None] * weight + bias)
    same(nn.rms_norm(x, eps=0.1), a / np.sqrt(tree(a * a) / n + 0.1)[:, None])
    same(nn.silu(x), a * ours("sigmoid", a))
    same(nn.gelu(x), 0.5 * a * ours("erfc", -math.sqrt(0.5) * a))
    same(nn.gelu(x, "tanh"), a * ours("sigmoid", a * (1.5957691216057308 + 0.07135481627260025 * (a * a))))
    usual = 0.5 * a * (1 + np.tanh(math.sqrt(2 / math.pi) * (a + 0.044715 * a**3)))
    np.testing.assert_allclose(nn.gelu(x, "tanh")[0], usual[0], atol=20 * np.finfo(dtype).eps)


def test_attention_follows_its_formula(ref):
    rng = np.random.default_rng(0)
    q, k, v = (rng.standard_normal(shape).astype("f4") for shape in ((2, 3, 4, 5), (2, 1, 6, 5), (1, 6, 2)))
    x, scores = xp.asarray(q, device=ref), chains(q, k.mT) * (1 / math.sqrt(5))
    same(nn.attention(x, k, v), chains(nn.softmax(xp.asarray(scores, device=ref)).numpy(), v))
    for i in range(4):
        alone = nn.attention(x[..., i : i + 1, :], k[..., : i + 3, :], v[..., : i + 3, :])
        same(nn.attention(x, k, v, causal=True)[..., i : i + 1, :], alone)
    with pytest.raises(lazycl.ArgumentError, match=r"\(2, 3, 4, 5\), \(1, 6, 2\)"):
        nn.attention(x, v, v)


def test_a_cache_gives_the_bits_of_one_call(lz):
    q, k, v = np.random.default_rng(0).standard_normal((3, 2, 140, 4)).astype("f4")
    k[0, -1], v[0, -1] = np.nan, np.inf  # no earlier query may see these
    x = xp.asarray(q, device=lz)
    whole = nn.attention(x, k, v, causal=True).numpy()
    assert np.isfinite(whole[:, :-1]).all()
    cache = nn.AttentionCache()
    for start, stop in itertools.pairwise([0, 1, 2, 127, 128, 129, 140]):
        copy.copy(cache).attend(x[:, :1], v[:, :1], k[:, :1])
        same(cache.attend(x[:, start:stop], k[:, start:stop], v[:, start:stop]), whole[:, start:stop])
    with pytest.raises(lazycl.ArgumentError, match=r"\(2, 140, 4\).*\(1, 1, 4\)"):
        cache.attend(x[:1, :1], k[:1, :1], v[:1, :1])
    assert cache.length == 140


@pytest.mark.parametrize("name", "min max argmin argmax all any count_nonzero sum prod mean var std".split())
def test_a_wrong_axis_is_refused_in_the_reductions_name(ref, name):
    with pytest.raises(IndexError, match=f"^{name}: "):
        getattr(xp, name)(xp.zeros((2, 3), device=ref), axis=2)
