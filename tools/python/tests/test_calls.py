import hashlib
import re
import subprocess
import sys
from decimal import Decimal
from pathlib import Path

import lazycl
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal


def test_the_package_holds_its_backends_and_types():
    assert {"icd", "pocl", "reference"} <= {entry.backend.split(":")[0] for entry in lazycl.devices()}
    assert {"opencl1.2", "op", "concat", "try"} <= set(lazycl.languages())
    assert {"py.typed", "_core.pyi"} <= {file.name for file in Path(lazycl.__file__).parent.iterdir()}


def test_the_main_job_equals_a_host_loop(lz, net):
    state = net.first_state()
    for _ in range(net.CYCLES):
        sums = np.add.accumulate(net.weights().reshape(net.NODES, -1) * state, axis=1)[:, -1]
        state = np.float32([1 / (1 + (-Decimal(float(x))).exp()) for x in sums])
    result = net.frame(lz, lz.wrap(net.weights()), lz.wrap(net.first_state()))
    assert not result.evaluated
    assert result.digest() == hashlib.sha256(state.tobytes()).hexdigest()
    assert lz.stats.batches == 1


def test_every_kind_of_argument_and_launch(lz):
    code = """opencl1.2:kernel void other(global int* x) {}
    kernel void f(global long* ids, global ulong* sums, local int* scratch, ulong big, int2 pair) {
        size_t at = (get_global_id(1) - 5) * 2 + get_global_id(0);
        ids[at] = get_global_id(1) * pair.x + get_local_size(1) * pair.y + EXTRA;
        sums[at] += big;
    }"""
    start = np.arange(4, dtype=np.uint64)
    args = [lazycl.out(4), start, lazycl.local(1), 2**64 - 4, (np.int8(-1), 100)]
    outputs = lz.call_all(
        code, args, global_size=(2, 2), local_size=(1, 2), offset=(0, 5), kernel="f", options="-DEXTRA=1000"
    )
    assert outputs["ids"].numpy().tolist() == [1195, 1195, 1194, 1194]
    assert outputs["sums"].numpy().tolist() == [2**64 - 4 + i for i in range(4)]
    assert start.tolist() == [0, 1, 2, 3]


def test_ops():
    lz = lazycl.Runtime("reference")
    a, b = np.arange(6.0).reshape(2, 3), np.arange(12.0).reshape(3, 4)
    assert_array_equal(lz.matmul(a, b, 2, 3, 4), (a @ b).ravel())
    assert_array_equal(lz.matmul(a.T, b, 2, 3, 4, transpose_a=True), (a @ b).ravel())
    assert_array_equal(lz.matmul(a, b.T, 2, 3, 4, transpose_b=True), (a @ b).ravel())
    assert_array_equal(lz.dot(a, a, 2), (a * a).sum(axis=1))
    for name in "sum", "min", "max", "argmax":
        assert_array_equal(getattr(lz, name)(a, 2), getattr(a, name)(axis=1))
    x = a.ravel() / 3
    s, t = 1 / (1 + np.exp(-x)), np.tanh(x)
    for name, value in dict(
        exp=np.exp(x), sigmoid=s, tanh=t, sigmoid_derivative=s * (1 - s), tanh_derivative=1 - t * t
    ).items():
        assert_allclose(getattr(lz, name)(x), value, rtol=1e-14)
    assert lz.random(0, 1).numpy().tolist() == [0x6627E8D5]  # Random123's known answer for Philox
    assert lz.uniform(1, 1000).numpy().mean() == pytest.approx(0.5, abs=0.05)
    assert lz.normal(1, 1000, np.float64).numpy().std() == pytest.approx(1, abs=0.1)
    assert_array_equal(lz.concat([a, b]).slice(5, 3), [5, 0, 1])


def test_blobs_survive_a_change_of_backend(lz):
    done, pending = lz.sum(np.float32([1, 2])), lz.sum(np.float32([4, 8]))
    evaluation = lz.start([done])
    evaluation.wait()
    assert evaluation.ready() and done.evaluated
    lz.use("reference")
    assert lz.device.backend == "reference"
    assert_array_equal(lz.sum(lz.concat([done, pending])), [15])


STORE = "opencl1.2:(global int* x, int at) { x[at * at % 7] = 1; }"


@pytest.mark.parametrize(
    "error, cause, action",
    [
        (lazycl.CompileError, "nothing", lambda lz: lz.call("opencl1.2:(global int* x) { nothing; }")),
        (lazycl.ArgumentError, "'at'", lambda lz: lz.call(STORE, [lazycl.out(1), 2.5], global_size=1)),
        (lazycl.ArgumentError, "'at'.*str", lambda lz: lz.call(STORE, {"at": "1"})),
        (lazycl.ArgumentError, "64 bits", lambda lz: lz.call(STORE, {"at": 2**64})),
        (lazycl.ArgumentError, "list or a dict", lambda lz: lz.call("op:sum", np.ones(2))),
        (lazycl.ArgumentError, "global_size", lambda lz: lz.call(STORE, global_size=-1)),
        (lazycl.ArgumentError, "4 dimensions", lambda lz: lz.call(STORE, global_size=(1, 1, 1, 1))),
        (lazycl.ArgumentError, "fast", lambda lz: lz.call(STORE, math="fast")),
        (lazycl.ArgumentError, "complex", lambda lz: lz.wrap([1j])),
        (lazycl.ArgumentError, "contiguous", lambda lz: lz.borrow(np.ones(4)[::2])),
        (lazycl.BackendUnavailable, "abacus", lambda lz: lz.use("abacus")),
        (lazycl.KernelFault, "'x'", lambda lz: lz.call(STORE, [lazycl.out(1), 2], global_size=1).numpy()),
        (lazycl.OutOfMemory, "memory", lambda lz: lz.random(1, 10**6).numpy()),
        (TypeError, "globl_size", lambda lz: lz.call(STORE, globl_size=1)),
    ],
)
def test_errors_are_typed(error, cause, action):
    with pytest.raises(error, match=cause):
        action(lazycl.Runtime("reference", memory_limit=1 << 20))


@pytest.mark.parametrize("page", ["README.md", "docs/python.md"])
def test_the_manuals_code_runs(root, tmp_path, page):
    blocks = re.findall(r"```python\n(.*?)```", (root / page).read_text(), re.S)
    assert blocks
    (tmp_path / "manual.py").write_text("\n".join(blocks))
    subprocess.run([sys.executable, tmp_path / "manual.py"], check=True, timeout=300)
