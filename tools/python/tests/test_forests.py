import os
import pickle
import signal
import time

import dask
import lazycl
import numpy as np
import pytest
from distributed import Client, Nanny, Scheduler, SpecCluster
from lazycl.dask import to_tasks
from numpy.testing import assert_array_equal

ADD = "opencl1.2:(global int* x, int k) { x[get_global_id(0)] += k; }"
SPLIT = """opencl1.2:(global int* low, global int* high, global const int* x, int2 by) {
    int i = get_global_id(0);
    low[i] = x[i] % by.x;
    high[i] = x[i] / by.y;
}"""


@pytest.fixture
def lz(monkeypatch):
    monkeypatch.setenv("LAZYCL_BACKEND", "reference")
    return lazycl.default_runtime()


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
        assert client.get(graph, keys[0]).digest() == expected
        assert set(client.run(report).values()) == {("reference", True), ("pocl", True)}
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
