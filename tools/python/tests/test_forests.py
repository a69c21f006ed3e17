import os
import pickle
import signal
import time

import dask
import lazycl
import numpy as np
import pytest
from distributed import Client, Nanny, Scheduler, SpecCluster, wait
from lazycl.dask import to_tasks
from numpy.testing import assert_array_equal

ADD = "opencl1.2:(global int* x, int k) { x[get_global_id(0)] += k; }"
SPLIT = """opencl1.2:(global int* low, global int* high, global const int* x, int2 by) {
    int i = get_global_id(0);
    low[i] = x[i] % by.x;
    high[i] = x[i] / by.y;
}"""


@pytest.fixture
def lz(ref_as_default):
    return ref_as_default


def copy_of(blob, protocol=5):
    return pickle.loads(pickle.dumps(blob, protocol))


def mixed_forest(lz):
    """Two outputs of a call, equal calls, `view`, a slice, and code that is a blob."""
    halves = lz.call_all(SPLIT, {"x": np.int32([12, 34]), "by": (10, 5)}, global_size=2)
    twins = [lz.call(ADD, [halves["high"], 1], global_size=2) for _ in range(2)]
    joined = lz.concat([halves["low"], *twins]).view(np.uint32).slice(1, 5).view(np.int32)
    code = lz.concat([ADD[:20].encode(), ADD[20:].encode()])
    return lz.call(code, [joined, 100], global_size=5), [104, 103, 107, 103, 107]


@pytest.mark.parametrize("protocol", [2, 4, 5])
def test_a_pending_blob_pickles_as_its_recipe(lz, protocol):
    blob, expected = mixed_forest(lz)
    copy = copy_of(blob, protocol)
    assert not blob.evaluated and not copy.evaluated
    assert lazycl.merkle_ids([copy]) == lazycl.merkle_ids([blob])
    assert_array_equal(copy, expected)
    assert len(pickle.dumps(lz.random(1, 10**9))) < 1000


def test_an_evaluated_blob_keeps_its_type_and_standing(lz):
    native = lz.call(ADD, [np.int32([1]), 1], global_size=1, math="native")
    assert not copy_of(native).reproducible
    for blob in lz.wrap(b"abc"), lz.wrap(np.float16([])), native, native.view(np.int8):
        facts = blob.digest(), blob.type, blob.reproducible, True
        copy = copy_of(blob)
        assert (copy.digest(), copy.type, copy.reproducible, copy.evaluated) == facts


def test_a_long_chain_needs_no_recursion(lz):
    blob = lz.wrap(np.int32([0]))
    for _ in range(5000):
        blob = lz.call(ADD, [blob, 1], global_size=1)
    data = pickle.dumps(blob)
    assert data.count(b"get_global_id") == 1
    assert_array_equal(pickle.loads(data), [5000])


def test_tasks_are_keyed_by_merkle_id(lz):
    blob, expected = mixed_forest(lz)
    graph, keys = to_tasks([blob, blob])
    assert keys == ["lazycl-" + lazycl.merkle_ids([blob])[0]] * 2
    assert graph.keys() == to_tasks([mixed_forest(lz)[0]])[0].keys()
    launches = lz.stats.launches
    assert_array_equal(dask.get(graph, keys)[0], expected)
    assert lz.stats.launches - launches == 3  # one split, one of the twins, the last call
    assert not blob.evaluated


def test_a_chain_is_one_task_and_branches_stay_apart(lz):
    def add(x, y):
        code = (
            "opencl1.2:(global int* x, global const int* y) { x[get_global_id(0)] += y[get_global_id(0)]; }"
        )
        return lz.call(code, [x, y], global_size=2)

    def chain(x, steps):
        for step in range(steps):
            x = add(add(x, rows.slice(step % 2 * 2, 2)), x)  # with a skip connection
        return x

    def computing_tasks(*blobs):
        graph, keys = copy_of(to_tasks(blobs))
        batches = lz.stats.batches
        results = [blob.numpy().tolist() for blob in dask.get(graph, keys)]
        return lz.stats.batches - batches, results

    rows, start = lz.wrap(np.int32([1, 2, 0, 0])), lz.wrap(np.int32([0, 0]))
    slices = computing_tasks(rows.slice(0, 2), rows.slice(2, 2))[0]
    assert computing_tasks(chain(start, 4)) == (1 + slices, [[10, 20]])
    middle = chain(start, 2)
    assert computing_tasks(chain(middle, 2), middle) == (2 + slices, [[10, 20], [2, 4]])
    assert computing_tasks(add(chain(start, 4), chain(lz.wrap(np.int32([1, 1])), 2))) == (
        3 + slices,
        [[16, 28]],
    )
    long = start
    for _ in range(3000):
        long = lz.call(ADD, [long, 1], global_size=2)
    assert len(to_tasks(long)[0]) == 2
    assert computing_tasks(long) == (1, [[3000, 3000]])


@pytest.mark.parametrize("seed", range(20))
def test_random_forests_give_the_same_results_as_tasks(lz, seed):
    rng = np.random.default_rng(seed)
    mix = "opencl1.2:(global uint* a, global uint* b) { a[0] = a[0] * 3 + b[0]; b[0] ^= a[0]; }"
    pairs = [(lz.wrap(np.uint32([k])), k) for k in range(3)]
    for _ in range(25):
        (x, a), (y, b) = (pairs[-min(rng.geometric(0.6), len(pairs))] for _ in range(2))
        made, a = lz.call_all(mix, [x, y], global_size=1), (a * 3 + b) % 2**32
        pairs += [(made["a"], a), (made["b"], a ^ b)]
    roots = [pairs[-1], pairs[rng.integers(len(pairs))]]
    results = dask.get(*to_tasks([blob for blob, _ in roots]))
    assert [blob.numpy()[0] for blob in results] == [value for _, value in roots]


def faulty(lz, x):
    return lz.call("opencl1.2:(global int* x) { x[x[0] * x[0] + 9] = 1; }", [x], global_size=1)


def run_tasks(*blobs):
    """The first blob, through a graph that has travelled."""
    graph, keys = copy_of(to_tasks(blobs))
    return dask.get(graph, keys[0])


@pytest.mark.parametrize("as_blob", [False, True])
def test_a_task_of_try_falls_back_and_skips_the_rest(lz, as_blob):
    x = lz.call(ADD, [np.int32([1]), 1], global_size=1)
    good, bad = lz.call(ADD, [x, 1], global_size=1), lz.call(ADD, [faulty(lz, x), 1], global_size=1)

    def attempt(*args):
        return lz.call(lz.concat([b"tr", b"y:"]) if as_blob else "try:", args)

    launches = lz.stats.launches
    result = run_tasks(lz.concat([x, attempt(good, bad)]))
    assert (result.numpy().tolist(), result.reproducible) == ([2, 3], True)
    assert lz.stats.launches - launches == 2
    for blobs in [attempt(bad, good)], [attempt(attempt(bad, bad), good)], [attempt(bad, good), bad]:
        result = run_tasks(*blobs)
        assert (result.numpy().tolist(), result.reproducible) == ([3], False)
    with pytest.raises(lazycl.KernelFault):
        run_tasks(attempt(bad, bad))


def test_a_task_of_try_survives_a_check_that_had_to_wait(lz):
    x = lz.call("try:", [np.int32([7])])  # its size is unknown until it is evaluated
    too_long = lz.call(ADD, [x, 1], global_size=2)
    assert_array_equal(run_tasks(lz.concat([x, lz.call("try:", [too_long, x])])), [7, 7])


def test_a_cluster_of_mixed_backends_survives_a_killed_worker(lz, net, tmp_path):
    if not any(entry.backend == "pocl" and entry.device for entry in lazycl.devices()):
        pytest.skip("PoCL is missing")
    weights = lz.wrap(net.weights())
    middles = [net.frame(lz, weights, lz.uniform(seed, net.NODES)) for seed in range(6)]
    result = lz.concat([net.frame(lz, weights, middle) for middle in middles])
    graph, keys = to_tasks([result, *middles])
    expected = result.digest()

    started, gate = tmp_path / "started", tmp_path / "gate"

    def stall(blob):
        """Holds the second half of one chain back, and tells which worker is in it."""
        started.with_suffix(".new").write_text(str(os.getpid()))
        started.with_suffix(".new").replace(started)
        while not gate.exists():
            time.sleep(0.01)
        return blob

    def report():
        runtime = lazycl.default_runtime()
        return runtime.device.backend, runtime.stats.launches > 0

    local = {"host": "127.0.0.1", "dashboard": False, "dashboard_address": "127.0.0.1:0"}
    workers = {
        backend: {"cls": Nanny, "options": local | {"nthreads": 1, "env": {"LAZYCL_BACKEND": backend}}}
        for backend in ("reference", "pocl")
    }
    scheduler = {"cls": Scheduler, "options": local | {"port": 0}}
    with SpecCluster(workers, scheduler) as cluster, Client(cluster) as client:
        # A few short chains might all go to one worker, so each is given one.
        given = [
            client.get(graph, key, workers=[name], sync=False)
            for key, name in zip(keys[1:3], workers, strict=True)
        ]
        wait(given)
        assert client.get(graph, keys[0]).digest() == expected
        assert set(client.run(report).values()) == {("reference", True), ("pocl", True)}
        del given
        while client.run_on_scheduler(lambda dask_scheduler: len(dask_scheduler.tasks)):
            time.sleep(0.01)

        held = graph[keys[1]].substitute({}, key="held")
        graph |= {"held": held, keys[1]: dask.task_spec.Task(keys[1], stall, held.ref())}
        future = client.get(graph, keys[0], sync=False)
        while not started.exists():
            assert not future.done(), future.result()
            time.sleep(0.01)
        victim = int(started.read_text())
        assert victim in client.run(os.getpid).values()
        os.kill(victim, signal.SIGKILL)
        gate.touch()
        assert future.result(timeout=300).digest() == expected
        assert int(started.read_text()) != victim
