"""What users pass, rightly and wrongly."""

import ast
import collections
import copy
import graphlib
import types
from pathlib import Path

import lazycl
import lazycl.array as xp
import numpy as np
import pytest
from numpy.testing import assert_array_equal

ADD = "opencl1.2:(global int* x, int k) { x[get_global_id(0)] += k; }"


class OnlyDLPack:
    def __init__(self, array):
        self.__dlpack__, self.__dlpack_device__ = array.__dlpack__, array.__dlpack_device__


def test_launches_as_pyopencl_spells_them(ref, tmp_path):
    (tmp_path / "my headers").mkdir()
    (tmp_path / "my headers/c.h").write_text("#define C 100\n")
    code = 'opencl1.2:#include "c.h"\nkernel void f(global int* x) { x[get_global_id(0)] = A * (B) + C; }'
    options = ["-DA=2", "-D", "B=3 + 4", "-I", tmp_path / "my headers"]
    for size in (2,), np.array([2]), np.int32(2), np.array(2), range(2, 3):
        y = ref.call(
            code, [lazycl.out(np.int8(2))], global_size=size, local_size=None, offset=None, options=options
        )
        assert y.numpy().tolist() == [114, 114]
    args = types.MappingProxyType({"x": np.int32([1]), "k": True})
    assert ref.call(ADD, args, global_size=1, options=None).numpy().tolist() == [2]


@pytest.mark.parametrize("dtype, real", [("c8", "float"), (">c8", "float"), ("c16", "double")])
def test_bool_and_complex_arrays(ref, dtype, real):
    code = f"""opencl1.2:(global {real}2* y, global const {real}2* x, global const uchar* mask, {real}2 k) {{
        int i = get_global_id(0);
        y[i] = mask[i] ? x[i] + k : x[i];
    }}"""
    x, mask = np.array([1 + 2j, 0, 3 - 4j], dtype)[::2], np.array([True, False])
    for k in 0.5j, np.complex64(0.5j):
        y = ref.call(code, {"x": x, "mask": mask, "k": k}, global_size=2)
        assert_array_equal(y.numpy().view(x.dtype.name), [1 + 2.5j, 3 - 4j])
    assert (ref.wrap(mask).type, ref.wrap([1j], dtype).type) == ("uchar", real)


def test_a_record_is_a_struct_argument(ref):
    code = """opencl1.2:typedef struct { uchar tag; float value; } Record;
    kernel void f(global float* out, Record r) { *out = r.tag + r.value; }"""
    fields = [("tag", "u1"), ("value", "f4")]
    records = np.array([(1, 2.5)], np.dtype(fields, align=True))
    for record in records[0], records.reshape(()), records.view(np.recarray)[0]:
        assert ref.call(code, [lazycl.out(1), record], global_size=1).numpy().tolist() == [3.5]
    with pytest.raises(lazycl.ArgumentError, match="align=True"):
        ref.call(code, [lazycl.out(1), records.astype(fields)[0]], global_size=1)


def test_eval_takes_one_blob_or_any_nesting(ref):
    Pair = collections.namedtuple("Pair", "first second")
    a, b, c, d = (ref.random(seed, 1) for seed in range(4))
    ref.eval(a)
    assert a.evaluated and not b.evaluated
    assert isinstance(ref.remake(Pair(b, c)), Pair)
    ref.eval({"layers": [Pair(b, {"deep": c})], "more": iter([d]), "array": xp.ones(2, device=ref) + 1})
    assert b.evaluated and c.evaluated and d.evaluated and ref.stats.batches == 2


def test_dlpack_goes_both_ways(ref):
    array = np.float32([1, 2, 4])
    copied, summed = ref.wrap(OnlyDLPack(array)), ref.sum(OnlyDLPack(array))
    array[0] = 8
    assert (copied.numpy().tolist(), np.from_dlpack(summed).tolist()) == ([1, 2, 4], [7])
    shared = np.from_dlpack(ref.borrow(OnlyDLPack(array)))
    assert np.shares_memory(shared, array) and not shared.flags.writeable


def test_an_array_keeps_its_standing_through_wrap(ref):
    native = xp.asarray(ref.call(ADD, [np.int32([1]), 1], global_size=1, math="native"), device=ref)
    assert not any(blob.reproducible for blob in (ref.wrap(native), ref.wrap([native]), ref.borrow(native)))


def test_consume_empties_its_handle_and_updates_in_place(lz):
    size = 1 << 16
    x = lz.call(ADD, [lazycl.out(size), 1], global_size=1)
    lz.eval(x)
    args = [lazycl.consume(x), 10]
    y = lz.call(ADD, args, global_size=1)
    lz.eval(y)
    assert lz.stats.peak_device_bytes < 2 * 4 * size
    assert y.numpy()[:2].tolist() == [11, 0] and repr(x) == "<consumed Blob>"
    for use in (
        x.numpy,
        lambda: lazycl.consume(x),
        lambda: lz.sum(x),
        lambda: lz.call(ADD, args, global_size=1),
    ):
        with pytest.raises(lazycl.ArgumentError, match=r"consume\(\)"):
            use()


def test_consume_loses_nothing_else(ref):
    x = ref.call(ADD, [lazycl.out(1), 1], global_size=1)
    for call in ref.call, ref.call_all:
        with pytest.raises(lazycl.ArgumentError, match="'k'"):
            call(ADD, {"k": "one", "x": lazycl.consume(x)}, global_size=1)
    other, view = copy.copy(x), x.numpy()
    assert ref.call_all(ADD, [lazycl.consume(x), 1], global_size=1)["x"].numpy().tolist() == [2]
    assert other.numpy().tolist() == view.tolist() == [1]


def holds_itself():
    items = []
    items.append(items)
    return items


@pytest.mark.parametrize(
    "words, action",
    [
        (r"\.view\(np\.int32\)", lambda lz: lz.call(ADD, [np.float32([1]), 1], global_size=1)),
        ("needs a global_size in", lambda lz: lz.call(ADD, [np.int32([1]), 1])),
        (
            "local_size 2 .* global_size 3",
            lambda lz: lz.call(ADD, [lazycl.out(3), 1], global_size=3, local_size=2),
        ),
        ("local_size has 2 .* global_size has", lambda lz: lz.call(ADD, global_size=3, local_size=(1, 1))),
        ("no 'global' pointer", lambda lz: lz.call("opencl1.2:(int k) {}", [1], global_size=1)),
        (r"lazycl\.out", lambda lz: lz.call(ADD, [1, 1], global_size=1)),
        ("load_code", lambda lz: lz.call(Path("kernel.cl"))),
        ("NoneType", lambda lz: lz.call(None)),
        ("NoneType", lambda lz: lz.call(ADD, None)),
        ("argument 0 .*dict", lambda lz: lz.call(ADD, [{}, 1])),
        ("name must be a str", lambda lz: lz.call(ADD, {0: 1})),
        ("global_size .* 1.5", lambda lz: lz.call(ADD, global_size=[1.5])),
        ("size of an output", lambda lz: lz.call(ADD, [lazycl.out(-1), 1])),
        ("complex", lambda lz: lz.sum(np.complex64([1]))),
        (r"\.numpy\(\)\.view", lambda lz: lz.random(0, 2).view(np.complex64)),
        ("float32", lambda lz: lz.uniform(0, 2, np.complex64)),
        ("count", lambda lz: lz.random(0, 2).slice(0, None)),
        (r"ndarray at \['a'\]\[0\]", lambda lz: lz.eval({"a": [np.ones(2)]})),
        ("str", lambda lz: lz.start("blob")),
        ("itself", lambda lz: lz.eval(holds_itself())),
        ("int", lambda lz: lazycl.merkle_ids([1])),
        ("array, not list", lambda lz: lz.borrow([1])),
        ("make an array", lambda lz: lz.wrap([[1], [2, 3]])),
        ("list of blobs", lambda lz: lz.concat(lz.random(0, 2))),
        ("must be a Blob", lambda lz: lazycl.consume(np.ones(2))),
        ("must be a Runtime", lambda lz: lazycl.load_job("job.json", lz)),
        ("no outputs", lambda lz: lazycl.verify(iter([]))),
        ("must be a str", lambda lz: lz.use(0)),
        ("must be a ChromeTrace", lambda lz: lazycl.Runtime(trace="trace.json")),
    ],
)
def test_messages_speak_python(ref, words, action):
    with pytest.raises(lazycl.ArgumentError, match=words):
        action(ref)


def test_the_packages_modules_import_one_way():
    imports = {}
    for file in Path(lazycl.__file__).parent.glob("*.py"):
        nodes = [node for node in ast.walk(ast.parse(file.read_text())) if isinstance(node, ast.ImportFrom)]
        imports[file.stem] = {node.module or name.name for node in nodes if node.level for name in node.names}
    order = list(graphlib.TopologicalSorter(imports).static_order())
    assert order.index("_blob") < order.index("_runtime") < order.index("_forest")


def test_float16_arrays_and_numbers(lz):
    code = """opencl1.2:(global half* y, global const half* x, half k, half2 v) {
        y[get_global_id(0)] = x[get_global_id(0)] * k + v.y; }"""
    x = np.linspace(-9, 9, 101).astype(np.float16)
    for k in 0.1, np.float16(0.1), np.float16([0.1]), np.float64([0.1]):
        y = lz.call(code, {"x": x, "k": k, "v": (0, 1 / 3)}, global_size=x.size).numpy()
        assert_array_equal(y, x * np.float16(0.1) + np.float16(1 / 3), strict=True)
    nan = np.uint16(0xFE01).view(np.float16)
    code = "opencl1.2:(global half* y, half k) { y[get_global_id(0)] = k; }"
    echo = lz.call(code, {"k": nan}, global_size=1)
    assert echo.numpy().view(np.uint16).tolist() == [0xFE01]
