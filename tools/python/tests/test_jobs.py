"""Files, the store, traces, and checking one backend against another."""

import hashlib
import json
import pickle
import re
import time

import lazycl
import numpy as np
import pytest
from numpy.testing import assert_array_equal

ADD = "opencl1.2:(global int* x, int k) { x[get_global_id(0)] += k; }"


def add(lz, x, k):
    return lz.call(ADD, [x, k], global_size=2)


@pytest.mark.parametrize("dtype", ["i1", "u8", "f2", "f4"])
def test_npy_files_go_both_ways(ref, tmp_path, dtype):
    array = np.arange(6, dtype=dtype).reshape(2, 3)
    np.save(tmp_path / "é.npy", np.asfortranarray(array))
    np.savez(tmp_path / "two.npz", a=array, b=array[::-1])
    ref.load(tmp_path / "é.npy").save(str(tmp_path / "out.npy"))
    assert_array_equal(np.load(tmp_path / "out.npy"), array.ravel(), strict=True)
    assert_array_equal(ref.load(tmp_path / "two.npz", "b"), array[::-1].ravel())
    with pytest.raises(lazycl.FileError, match="none.npy"):
        ref.load(tmp_path / "none.npy")


def test_a_saved_job_loads_with_its_ids(ref, tmp_path):
    y = add(ref, np.int32([1, 2]), 10)
    for outputs, names in [
        ({"y": y, "more": [add(ref, y, 1)]}, ["y", "more_0"]),
        ([y, add(ref, y, 1)], ["out_0", "out_1"]),
        (y, ["out"]),
    ]:
        lazycl.save_job(tmp_path / "job.json", outputs)
        job = lazycl.load_job(lazycl.Runtime("reference"), tmp_path / "job.json")
        assert list(job) == names and not y.evaluated
        assert lazycl.merkle_ids(job) == lazycl.merkle_ids(outputs)
        assert lazycl.merkle_ids(pickle.loads(pickle.dumps(job))) == lazycl.merkle_ids(outputs)
        assert job[names[0]].numpy().tolist() == [11, 12]


def test_a_job_keeps_its_names_and_stays_off_the_network(ref, tmp_path):
    def load(first):
        blobs = {"hidden": first, "y": {"code": "concat:", "args": ["hidden"]}}
        (tmp_path / "job.json").write_text(json.dumps({"lazycl": 1, "blobs": blobs, "outputs": ["y"]}))
        return lazycl.load_job(ref, tmp_path / "job.json")

    assert "hidden" in lazycl.to_dot(ref, load({"code": "op:random", "args": [1, 2]}))
    if "download" in lazycl.languages():
        with pytest.raises(lazycl.InputError, match="allow_download=True"):
            load({"code": "download:http://127.0.0.1:9/"})


def test_code_comes_from_a_file(ref, tmp_path):
    (tmp_path / "k.h").write_text("#define K 7\n")
    (tmp_path / "k.cl").write_text('#include "k.h"\nkernel void seven(global int* x) { *x = K; }')
    code, file = lazycl.load_code(tmp_path / "k.cl"), tmp_path / "k.cl"
    assert ref.call(code, [lazycl.out(1)], global_size=1, file=file).numpy().tolist() == [7]
    assert "kernel" in lazycl.strict_source(code, file=file)


def test_the_store_spares_a_second_run(tmp_path):
    store = lazycl.ResultStore(tmp_path / "store")
    for launches in 2, 0:
        lz = lazycl.Runtime("reference")
        y = add(lz, add(lz, np.int32([1, 2]), 1), 10)
        (name,) = lazycl.merkle_ids(y)
        report = store.eval(lz, {"y": y})
        assert (report.found, report.stored, lz.stats.launches) == (launches == 0, launches, launches)
        assert y.numpy().tolist() == store.find(lz, name).numpy().tolist() == [12, 13]
    assert store.find(lz, "0" * 64) is None
    with pytest.raises(lazycl.ArgumentError, match="99"):
        store.eval(lz, y, trust_strict_version=99)


def test_verify_compares_backends(lz):
    y = add(lz, np.int32([1, 2]), 10)
    result = lazycl.verify({"y": y}, ["reference", lz.device.backend])
    digest = hashlib.sha256(np.int32([11, 12]).tobytes()).hexdigest()
    assert result and result.agree and result.first_difference is None and digest in str(result)
    assert result.outputs == [("y", True, [digest] * 2)] and not y.evaluated
    lz.eval(y)
    with pytest.raises(lazycl.ArgumentError, match="nothing to run"):
        lazycl.verify(y)


def test_verify_names_the_first_call_that_differs(lz):
    if lz.device.backend == "reference":
        pytest.skip("it needs two backends")
    # Only a vendor's compiler defines __clang__, and only native code reaches it.
    code = "opencl1.2:kernel void which(global int* x) {\n#ifdef __clang__\nx[1] = 1;\n#endif\n}"
    y = add(lz, lz.call(code, [lazycl.out(2)], global_size=1, math="native"), 1)
    result = lazycl.verify(y, ["reference", "pocl"])
    first = result.first_difference
    assert not result and (first.code, first.element, first.reproducible) == ("kernel which", 1, False)
    assert first.values == ("0 (0x00000000)", "1 (0x00000001)")


def test_remake_runs_a_recipe_on_the_chosen_runtime(lz):
    other = lazycl.Runtime("reference")
    x = add(lz, np.int32([1, 2]), 1)
    y = add(lz, x, 10).view(np.uint32)
    copies = other.remake({"x": x, "rest": (blob for blob in [y])})
    other.eval(copies)
    assert (lz.stats.launches, other.stats.launches, y.evaluated) == (0, 2, False)
    assert_array_equal(copies["rest"][0].numpy(), np.uint32([12, 13]), strict=True)
    assert other.remake(x).digest() == copies["x"].digest()
    other.eval(y)
    assert lz.stats.launches > 0
    for evaluated in y, x:
        with pytest.raises(lazycl.ArgumentError, match="nothing to run"):
            other.remake(evaluated)


def test_a_trace_has_each_kernel(tmp_path):
    trace, begin = lazycl.ChromeTrace(), time.monotonic()
    lz = lazycl.Runtime("reference", trace=trace)
    lz.eval(
        lz.call("opencl1.2:kernel void traced(global int* x) { *x = 1; }", [lazycl.out(1)], global_size=1)
    )
    (event,) = [event for event in trace.events if event.category == "kernel"]
    assert "traced" in event.name and begin <= event.begin <= event.end <= time.monotonic()
    trace.save(tmp_path / "trace.json")
    saved = json.loads((tmp_path / "trace.json").read_text())["traceEvents"]
    assert [entry["name"] for entry in saved if entry["ph"] == "X"] == [event.name for event in trace.events]


def fields_of(root, header, struct):
    body = re.search(rf"struct {struct}\b.*?\n}};", (root / "include/lazycl" / header).read_text(), re.S)[0]
    return set(re.findall(r"^    (?!enum|//)\S.*? (\w+)(?: = .*|\{.*\})?;", body, re.M))


def test_stats_and_devices_have_every_field_and_unpack_as_released(ref, root):
    stats = fields_of(root, "runtime.hpp", "Stats") | fields_of(root, "opencl.hpp", "DeviceStats")
    assert ref.stats._asdict().keys() == stats
    assert ref.device._asdict().keys() == fields_of(root, "device_info.hpp", "DeviceInfo")
    y = add(ref, np.int32([1, 2]), 1)
    assert (ref.stats.pending_nodes, ref.stats.pending_bytes, ref.stats.plans) == (1, 8, 0)
    evaluation = ref.start(y)
    evaluation.wait()
    assert evaluation.progress() == (1, 1) and pickle.loads(pickle.dumps(ref.stats)).plans == 1
    launches, _, _, _, batches, _, _ = ref.stats
    assert (launches, batches, len(ref.device)) == (1, 1, 8)
