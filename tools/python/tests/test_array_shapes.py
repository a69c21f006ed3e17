"""Creation, indexing and rearranging against NumPy, and arrays' ways in and out."""

import copy
import pickle
import re

import lazycl
import lazycl.array as xp
import numpy as np
import pytest
from array_support import DTYPES, same, sample


def random_key(rng, shape, arrays):
    key, axis, count = [], 0, rng.integers(1, 4)
    while axis < len(shape) and rng.random() < 0.85:
        size, kind = shape[axis], rng.integers(7 if arrays else 4)
        if kind == 0:
            key.append(None)
            continue
        if kind == 1 and not any(item is ... for item in key):
            # What follows counts from the last axis.
            return (
                *key,
                ...,
                *(int(rng.integers(-n, n)) if n else slice(None) for n in shape[axis + 1 :][-1:]),
            )
        if kind == 2 and size:
            key.append(int(rng.integers(-size, size)))
        elif kind in (4, 5) and size:
            key.append(rng.integers(-size, size, [(count,), (2, 1)][kind - 4]))
        elif kind == 6 and not any(isinstance(item, np.ndarray) for item in key):
            key.append(rng.random(shape[axis : axis + rng.integers(3)]) < 0.6)
            axis += key[-1].ndim - 1
            count = key[-1].sum()
            key[-1] = np.asarray(key[-1])
        else:
            ends = (None if rng.random() < 0.4 else int(rng.integers(-7, 7)) for _ in range(2))
            key.append(slice(*ends, int(rng.choice([1, 1, 2, -1, -3]))))
        axis += 1
    return tuple(key)


@pytest.mark.parametrize("arrays", [False, True])
def test_reading_and_writing_by_random_keys(ref, arrays):
    for seed in range(200):
        rng = np.random.default_rng(seed)
        a = sample(rng, tuple(rng.choice([0, 1, 2, 3, 3, 4, 4, 5], rng.integers(5))), rng.choice(DTYPES))
        x, key = xp.asarray(a, device=ref), random_key(rng, a.shape, arrays)
        same(x[key], a[key], key)
        before, a_before = x[...], a.copy()
        value = sample(rng, a[key].shape[rng.integers(3) :], a.dtype)
        x[key] = a[key] = value
        same(x, a, key)
        same(before, a_before)


def test_bad_indices_are_refused_at_once(ref):
    x = xp.zeros((2, 3), device=ref)
    pending = xp.asarray([0, 1], device=ref) * 2
    keys = [2, (0, -4), (0, 0, 0), (..., ...), 1.5, 10**30, pending, np.uint64([2**64 - 1]), [True], x]
    for key in keys:
        with pytest.raises(IndexError):
            x[key]
    with pytest.raises(IndexError, match=r"index 2 is outside axis 0 of the shape \(2, 3\)"):
        xp.take(x, pending, axis=0)
    with pytest.raises(ValueError, match=r"\(2,\) and \(3,\)"):
        x[0] = xp.zeros(2, device=ref)
    with pytest.raises(TypeError, match="int64 doesn't take float64"):
        pending /= 2


def test_indices_from_a_sort_need_no_evaluation(ref):
    a = np.float32([[3, 1, 2], [0, 5, 4]])
    x = xp.asarray(a, device=ref)
    ordered = xp.take_along_axis(x, xp.argsort(x), axis=1)[:, xp.arange(2, device=ref)]
    assert ref.stats.launches == 0
    same(ordered, np.sort(a)[:, :2])


REARRANGEMENTS = [
    lambda m, x: m.concat([x, m.astype(x, m.float32), x[:, :0]], axis=1),
    lambda m, x: m.concat([x, x[::-1]]),
    lambda m, x: m.concat([x, x[0]], axis=None),
    lambda m, x: m.stack([x, x + 1], axis=-1),
    lambda m, x: m.unstack(x, axis=1)[2],
    lambda m, x: m.flip(x, axis=(0, -1)),
    lambda m, x: m.moveaxis(x, (0, 1), (2, 0)),
    lambda m, x: m.squeeze(m.expand_dims(x, axis=-2)[:1], axis=0),
    lambda m, x: m.roll(x, 5),
    lambda m, x: m.roll(x, (1, -7), axis=(1, 2)),
    lambda m, x: m.tile(x, (2, 1, 0, 3)),
    lambda m, x: m.tile(x, (2, 3)),
    lambda m, x: m.repeat(x, 2),
    lambda m, x: m.repeat(x, np.array([2, 0, 3]), axis=1),
    lambda m, x: m.take(x, np.int8([-1, 0, 0]), axis=1),
    lambda m, x: m.take_along_axis(x, np.array([[[2], [-1]]]), axis=1),
    lambda m, x: m.tril(x, k=1) + m.triu(x.mT, k=-1).mT,
    lambda m, x: m.diff(x, axis=1, n=2, prepend=x, append=x[:, :1]),
    lambda m, x: m.clip(x, -3, x[0]),
    lambda m, x: m.reshape(x.mT, (6, -1)),
    lambda m, x: m.stack(m.meshgrid(x[0, 0], x[0, :, 0], x[:, 0, 0])),
    lambda m, x: m.stack(m.broadcast_arrays(x[:, :1], x[0])),
    lambda m, x: m.stack(m.nonzero(x > 0)),
]


@pytest.mark.parametrize("rearrange", REARRANGEMENTS)
def test_rearrangements_match_numpy(ref, rearrange):
    a = sample(np.random.default_rng(0), (2, 3, 4), "i2")
    x = xp.asarray(a, device=ref)
    same(rearrange(xp, x), rearrange(np, a))
    same(rearrange(xp, (x * 2)[::-1, :, ::-1]), rearrange(np, (a * 2)[::-1, :, ::-1]))


def test_large_transposes(lz):
    a = sample(np.random.default_rng(0), (2, 131, 161), "f4", 0.1)
    x = xp.asarray(a, device=lz)
    same(x.mT, a.mT)
    same(x[1, ::-1, 1:].T, a[1, ::-1, 1:].T)


def test_creation_matches_numpy(ref):
    for name, arguments, options in [
        ("arange", (5,), {}),
        ("arange", (10, -10, -3), {"dtype": "i1"}),
        ("arange", (2**64 - 3, 2**64), {"dtype": "u8"}),
        ("arange", (0.5, 3, 0.25), {"dtype": "f4"}),
        ("arange", (3, 1), {}),
        ("linspace", (0.1, 7, 11), {}),
        ("linspace", (0.1, 7, 1), {}),
        ("linspace", (1, -2, 7), {"endpoint": False, "dtype": "f4"}),
        ("eye", (3, 4), {"k": -1, "dtype": bool}),
        ("full", ((2, 0), 7), {}),
        ("full", ((), -0.0), {}),
        ("ones", (3,), {"dtype": "u2"}),
        ("asarray", ([[True], [False]],), {}),
        ("asarray", (np.arange(3, dtype=">i4"),), {"dtype": "f4"}),
    ]:
        same(
            getattr(xp, name)(*arguments, **options, device=ref),
            getattr(np, name)(*arguments, **options),
            name,
        )
    assert int(xp.arange(10**12, device=ref)[-1]) == 10**12 - 1


def test_views_run_nothing(ref):
    a = np.arange(24.0)
    x = xp.reshape(xp.asarray(ref.borrow(a), device=ref), (2, 3, 4), copy=False)
    assert np.shares_memory(x.mT.mT[None].numpy(), a)
    same(x[1, 1:], a[16:].reshape(2, 4))
    assert ref.stats.launches == 0
    with pytest.raises(ValueError, match="without a copy"):
        xp.reshape(x.mT, -1, copy=False)


def test_arrays_go_into_and_out_of_kernels(lz):
    code = "opencl1.2:(global int* y, global const int* x) { int i = get_global_id(0); y[i] = x[i] + 1; }"
    a = np.arange(6, dtype="i4").reshape(2, 3)
    blob = lz.call(code, {"x": xp.asarray(a, device=lz).T * 2}, global_size=6)
    result = xp.reshape(xp.asarray(blob, device=lz), (3, 2))
    assert lz.stats.launches == 0
    lz.eval([result])
    assert result.blob.evaluated
    same(result, a.T * 2 + 1)


def test_pickles_copies_and_dlpack(ref):
    a = np.array([[1.0, np.nan], [-np.inf, 4]])
    x = xp.asarray(a, device=ref)
    same(pickle.loads(pickle.dumps(x.T > -np.inf)), a.T > -np.inf)
    assert np.from_dlpack(x).tobytes() == a.tobytes()
    same(xp.from_dlpack(a, device=ref), a)
    twin = copy.copy(x)
    x += 1
    same(twin, a)
    same(x, a + 1)
    assert xp.asarray(x) is x and xp.asarray(x, copy=True) is not x
    with pytest.raises(ValueError, match="needs a copy"):
        xp.asarray(a, device=ref, copy=False)


def test_every_kind_of_call_travels_as_a_recipe(ref):
    x = xp.random.normal(1, (2, 2100), device=ref)
    parts = [
        xp.cumulative_sum(x, axis=1),
        xp.sort(x) // 0.5,
        xp.nn.layer_norm(x),
        xp.max(x, axis=0)[None] - x,
    ]
    y = xp.concat(parts, axis=1)
    recipe = pickle.dumps(y)
    assert ref.stats.launches == 0
    same(pickle.loads(recipe), y)


def test_results_that_may_differ_stay_marked(ref):
    code = "opencl1.2:(global int* y, global int* n) { y[get_global_id(0)] = atomic_inc(n); }"
    x = xp.asarray(ref.call(code, [lazycl.out(2), lazycl.out(1)], global_size=2), device=ref)
    for y in (xp.sort(x) + 1, xp.asarray([x, x], device=ref), xp.asarray(x.numpy(), device=ref)):
        assert not y.blob.reproducible
    assert not ref.wrap(x).reproducible


def test_random_arrays_are_the_ops(ref):
    same(xp.random.uniform(3, (2, 5), device=ref), ref.uniform(3, 10).numpy().reshape(2, 5))
    same(xp.random.normal(3, 7, dtype=xp.float64, device=ref), ref.normal(3, 7, np.float64).numpy())
    words = ref.random(3, 40).numpy().view("u8").tolist()
    for low, high in ((-3, 4), (-(2**63), 2**63 - 1)):
        same(
            xp.random.integers(3, 20, low, high, device=ref), [low + (w * (high - low) >> 64) for w in words]
        )


def test_the_manual_runs(root):
    blocks = re.findall(r"```python\n(.*?)```", (root / "docs/arrays.md").read_text(), re.S)
    assert blocks
    exec("\n".join(blocks), {})
