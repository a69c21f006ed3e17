import collections
import dataclasses
import math
import pickle

import lazycl
import lazycl.array as xp
import numpy as np
import pytest

AXPY = """opencl1.2:(global float* out, global const float* x, float k) {
    out[get_global_id(0)] = x[get_global_id(0)] * k; }"""
PUT = "opencl1.2:(global float* out, int at, float2 v) { out[at] = v.x + v.y; }"
X = np.arange(4, dtype=np.float32)


@pytest.fixture
def lz():
    return lazycl.Runtime("reference")


def scale(lz, x, k):
    return lz.call(AXPY, {"x": x, "k": k}, global_size=len(x))


def counted(lz, function):
    runs = []
    return lz.record(lambda *args, **keywords: runs.append(1) or function(*args, **keywords)), runs


def test_a_number_that_is_passed_on_varies_freely(lz):
    step, runs = counted(lz, lambda x, k, at: scale(lz, scale(lz, x, k), k).slice(at, 2))
    for at, k in enumerate([0.5, 3.0, -0.0]):
        y = step(X + at, k=k, at=at)
        assert lz.stats.pending_nodes == 1
        assert y.numpy().tobytes() == ((X + at) * np.float32(k) * np.float32(k))[at : at + 2].tobytes()
    assert len(runs) == 1


@pytest.mark.parametrize(
    "use",
    [
        lambda k: k + 1, lambda k: 7 // k, lambda k: 2**k, lambda k: -k, float, int, math.sqrt, round,
        lambda k: 5 if k > 2 else 6, lambda k: len(range(k)), lambda k: [9, 8, 7, 6][k], np.sqrt,
        lambda k: {2: 5, 3: 6}[k], lambda k: int(f"{k}"), lambda k: int(str(k)), lambda k: k.real, np.float32,
        lambda k: np.array([k, 1]).sum(), lambda k: (X * k)[1], lambda k: len("a" * k),
        lambda k: pickle.loads(pickle.dumps(k)), lambda k: k * isinstance(k, int),
    ],
)  # fmt: skip
def test_any_other_use_of_a_number_records_again(lz, use):
    step, runs = counted(lz, lambda k: scale(lz, X, use(k)))
    for k in (2, 3, 2, 3):
        assert step(k).numpy().tobytes() == (X * np.float32(use(k))).tobytes()
    assert len(runs) == 2


def test_sizes_and_the_kinds_of_numbers_record_again(lz):
    step = lz.record(
        lambda n, k: (lz.call(AXPY, [lazycl.out(n), X, 1], global_size=n), xp.arange(2, device=lz) * k, k)
    )
    for n, k in [(2, 1), (3, 1), (3, 1.0), (3, True), (3, np.float32(1))]:
        blob, array, number = step(n, k)
        assert blob.numpy().tolist() == X[:n].tolist()
        assert array.dtype == (np.arange(2) * k).dtype
        assert number == k and type(number) is type(k)


def test_nests_come_back_as_they_were_made(lz):
    Pair = collections.namedtuple("Pair", "a b")

    @dataclasses.dataclass(frozen=True)
    class State:
        blobs: list
        name: str

    step, runs = counted(lz, lambda s: {s.name: Pair([scale(lz, x, 2) for x in s.blobs], State([], None))})
    for name, first in [("p", 0), ("p", 1), ("q", 2)]:
        made = step(State([lz.wrap(X + first)], name))
        assert made[name].a[0].numpy().tolist() == ((X + first) * 2).tolist()
        assert made[name].b == State([], None)
    assert len(runs) == 2


def test_arrays_keep_their_shapes_and_take_varying_numbers(lz):
    def train(w, x, rate, seed):
        noise = xp.random.normal(seed, w.shape, device=lz)
        return w - rate * (x.T @ (x @ w)) + noise**rate * 0, w > rate

    step, runs = counted(lz, train)
    for kind in (float, np.float32):
        for i in range(3):
            w, x, rate = xp.random.uniform(i, (3, 2), device=lz), np.full((5, 3), i, np.float32), kind(i)
            for got, expected in zip(
                step(w, x, rate, i), train(w, xp.asarray(x, device=lz), rate, i), strict=True
            ):
                assert (got.shape, got.dtype) == (expected.shape, expected.dtype)
                assert got.numpy().tobytes() == expected.numpy().tobytes()
    assert len(runs) == 2


def test_indices_are_checked_when_the_frame_is_evaluated(lz):
    table = xp.asarray(X * 2, device=lz)
    step, runs = counted(lz, lambda indices: table[indices] + table[[0, 1]])
    assert step(np.array([1, -1])).numpy().tolist() == [2, 8]
    assert step(np.array([2, 0])).numpy().tolist() == [4, 2]
    with pytest.raises(IndexError, match="index 4 is outside"):
        step(np.array([4, 0])).numpy()
    assert len(runs) == 1


def test_consuming_empties_the_handle_in_every_frame(lz):
    inside, runs = counted(lz, lambda x, at: lz.call(PUT, [lazycl.consume(x), at, [at, 1]], global_size=1))
    outside = lz.record(lambda xs, at: lz.call(PUT, [xs[0], at, at], global_size=1))
    state = lz.wrap(X * 0)
    for at in range(4):
        before = state
        state = inside(state, at) if at < 2 else outside([lazycl.consume(state)], at)
        assert repr(before) == "<consumed Blob>"
    for refused in (lambda: inside(state, 4), lambda: outside([lazycl.consume(state)], 4)):
        with pytest.raises(lazycl.ArgumentError, match="reaches element 4"):
            refused()
    assert state.numpy().tolist() == [1, 2, 4, 6]
    assert len(runs) == 1


def test_ids_pickles_and_stores_see_the_calls(lz, tmp_path):
    def direct(x, k):
        return [y := scale(lz, x, k), scale(lz, y, 3)]

    step, x = lz.record(direct), lz.wrap(X)
    step(x, 1)
    assert lazycl.merkle_ids(step(x, 2)) == lazycl.merkle_ids(direct(x, 2))
    assert pickle.loads(pickle.dumps(step(x, 2)[1])).numpy().tolist() == (X * 6).tolist()
    store = lazycl.ResultStore(tmp_path)
    assert store.eval(lz, step(x, 2)).stored == 2
    again, launches = step(x, 2), lz.stats.launches
    assert store.eval(lz, again).found == 2
    assert again[1].evaluated and lz.stats.launches == launches


def test_one_recorded_function_calls_another(lz):
    inner = lz.record(lambda x, k: scale(lz, x, k))
    outer, runs = counted(lz, lambda x, k: inner(inner(x, k), 2))
    assert [outer(X, k).numpy()[1] for k in (3, 4)] == [6, 8]
    assert len(runs) == 1


def set_first(values):
    values[0] = 1


@pytest.mark.parametrize(
    ("function", "argument", "message"),
    [
        (lambda x: x.numpy(), X, "can't read"),
        (lambda x: x if x[0] > 0 else -x, X, "can't read"),
        (lambda x: x, object(), "object can't be among a recorded function's arguments"),
        (lambda x: {1}, X, "set can't be among a recorded function's results"),
        (set_first, [X], "changed a list"),
        (set_first, X, "changed a list"),
    ],
)
def test_what_a_replay_could_not_do_is_refused(lz, function, argument, message):
    with pytest.raises(lazycl.ArgumentError, match=message):
        lz.record(function)(argument)
    assert scale(lz, X, 2).numpy()[1] == 2
