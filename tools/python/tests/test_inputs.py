"""Data arrives with its bits, and with what is known of it."""

import contextlib
import ctypes
import pickle
import platform

import dask
import lazycl
import numpy as np
import pytest
from lazycl.dask import to_tasks

PADDED = np.dtype([("tag", "u1"), ("value", "f4")], align=True)
PACKED = np.dtype([("tag", "u1"), ("value", "f4")])
PICK = """opencl1.2:typedef struct { uchar tag; float value; } Record;
kernel void pick(global float* out, global const Record* records, global const int* which) {
    out[0] = records[which[0]].value;
}"""


@pytest.fixture
def lz(ref_as_default):
    return ref_as_default


def echo(lz, kind, value):
    return lz.call(
        f"opencl1.2:(global {kind}* o, {kind} k) {{ o[0] = k; }}", [lazycl.out(1), value], global_size=1
    )


def bits(blob):
    return blob.numpy().view(f"u{blob.dtype.itemsize}").tolist()


def copy_of(blob, protocol=5):
    return pickle.loads(pickle.dumps(blob, protocol))


def soil_the_heap(size):
    np.full(size, 0xEE, "u1")


def test_records_keep_their_own_padding(lz):
    raw = np.arange(6 * 8, dtype="u1").reshape(3, 2, 8)
    records = raw.view(PADDED)[..., 0]
    for view, expected in (records, raw), (records.T, raw.transpose(1, 0, 2)), (records[::-2], raw[::-2]):
        soil_the_heap(view.nbytes)
        assert lz.wrap(view).numpy().tobytes() == expected.tobytes()


def test_converted_records_get_zero_padding(lz):
    rows, expected = [(1, 2.0)] * 5, bytes([1, 0, 0, 0, 0, 0, 0, 0x40]) * 5
    nested = np.dtype([("inner", PADDED, (5,))])
    for data, dtype in [
        (rows, PADDED),
        (np.array(rows, PACKED), PADDED),
        (np.array(rows, PADDED.newbyteorder(">")), None),
        ([(rows,)], nested),
    ]:
        soil_the_heap(len(expected))
        assert lz.wrap(data, dtype).numpy().tobytes() == expected
    with pytest.raises(lazycl.ArgumentError, match="byte order"):
        lz.borrow(np.array(rows, PADDED.newbyteorder(">")))


@pytest.mark.parametrize(
    "route",
    [
        lambda lz, records: records,
        lambda lz, records: lz.borrow(records),
        lambda lz, records: lz.wrap(lz.wrap(records)),
        lambda lz, records: lz.wrap(records.tobytes(), records.dtype),
        lambda lz, records: lz.wrap(records.tobytes()).view(records.dtype),
        lambda lz, records: copy_of(lz.wrap(records)),
        lambda lz, records: copy_of(lz.concat([records, records]).slice(0, records.nbytes)),
    ],
)
def test_records_must_have_the_structs_size(lz, route):
    def pick(code, dtype, named):
        args = {
            "out": lazycl.out(1),
            "records": route(lz, np.array([(1, 2)] * 8, dtype)),
            "which": np.int32([1]),
        }
        return lz.call(code, args if named else list(args.values()), global_size=1).numpy().tolist()

    for code, named in (PICK, True), (PICK, False), (lz.wrap(PICK.encode()), True):
        assert pick(code, PADDED, named) == [2]
        with pytest.raises(lazycl.ArgumentError, match="'records'.* 8 bytes.* have 5"):
            pick(code, PACKED, named)


def test_records_for_vectors_and_bare_bytes(lz):
    def first(kind, data):
        code = f"opencl1.2:(global float* o, global const {kind}* x) {{ *o = *(global const float*)x; }}"
        return lz.call(code, [lazycl.out(1), data], global_size=1).numpy()[0]

    triples = np.ones(4, "f4, f4, f4")
    with pytest.raises(lazycl.ArgumentError, match="16 bytes.* have 12"):
        first("float3", triples)
    assert first("float3", triples.view("V1")) == first("void", triples) == first("float", triples) == 1
    assert first("float4", np.ones(4, "f4, f4")) == 1


@pytest.mark.parametrize("protocol", [0, 5])
def test_a_nan_keeps_its_bits_until_it_is_converted(lz, protocol):
    single, double = np.uint32(0xFFA00001).view("f4"), np.uint64(0xFFF0000000000005).view("f8")
    for kind, value, expected in [
        ("float", single, [0xFFA00001]),
        ("double", double, [0xFFF0000000000005]),
        ("float2", (single, double), [0xFFA00001, 0x7FC00000]),
        ("double2", (single, np.uint16(0xFE01).view("f2")), [0x7FF8000000000000] * 2),
    ]:
        code = lz.wrap(f"opencl1.2:(global {kind}* o, {kind} k) {{ o[0] = k; }}".encode())
        for blob in echo(lz, kind, value), lz.call(code, [lazycl.out(1), value], global_size=1):
            assert bits(copy_of(blob, protocol)) == bits(blob) == expected


@contextlib.contextmanager
def odd_fp_mode(rounding):
    """Flushes subnormals too."""
    libm, saved = ctypes.CDLL("libm.so.6"), (ctypes.c_uint32 * 8)()
    libm.fegetenv(saved)
    libm.fesetenv((ctypes.c_uint32 * 8)(*saved[:7], saved[7] | 0x8040))
    libm.fesetround(rounding)
    try:
        yield
    finally:
        libm.fesetenv(saved)


@pytest.mark.skipif(platform.machine() != "x86_64", reason="sets x86's flags")
@pytest.mark.parametrize("rounding", [0x400, 0x800])  # down, up
@pytest.mark.parametrize("protocol", [0, 5])
def test_the_callers_fp_mode_changes_no_input(lz, rounding, protocol):
    numbers, expected = [0.1, 0.7, 2.0**-140, 2**24 + 1], [0x3DCCCCCD, 0x3F333333, 0x200, 0x4B800000]
    doubles, tiny, thirds = np.array(numbers), np.float32(2.0**-140), np.longdouble([1, -1]) / 3
    with odd_fp_mode(rounding):
        blobs = [lz.wrap(numbers, "f4"), lz.wrap(doubles, "f4"), echo(lz, "float4", numbers)]
        blobs += [echo(lz, "float4", doubles), lz.concat(echo(lz, "float", k) for k in numbers)]
        others = [echo(lz, "float", tiny), echo(lz, "double", tiny), echo(lz, "double2", list(thirds))]
        blobs, others = ([copy_of(blob, protocol) for blob in group] for group in (blobs, others))
    assert [bits(blob) for blob in blobs] == [expected] * len(blobs)
    assert [blob.numpy().tolist() for blob in others] == [[2.0**-140], [2.0**-140], [1 / 3, -1 / 3]]


@pytest.mark.parametrize(
    "route",
    [
        lambda lz, x: lz.wrap(x),
        lambda lz, x: lz.wrap(x, np.float64),
        lambda lz, x: lz.wrap([x, x]),
        lambda lz, x: lz.wrap(np.asarray(x)[::-1]),
        lambda lz, x: lz.wrap(memoryview(x.numpy())),
        lambda lz, x: lz.borrow(x.numpy()),
        lambda lz, x: lz.sum(x.numpy()),
        lambda lz, x: echo(lz, "double", x.slice(0, 1)),
        lambda lz, x: copy_of(lz.concat([np.float32([1, 1]), lz.wrap(x)])),
        lambda lz, x: dask.get(*to_tasks([lz.concat([np.float32([1, 1]), lz.wrap(x)])]))[0],
    ],
)
@pytest.mark.parametrize("math", ["strict", "native"])
def test_no_route_forgets_that_a_result_is_not_reproducible(lz, route, math):
    code = "opencl1.2:(global float* o) { o[get_global_id(0)] = 1; }"
    x = lz.call(code, [lazycl.out(2)], global_size=2, math=math)
    routed = route(lz, x)
    assert routed.reproducible == (math == "strict")
    assert ("'math = native'" in (routed.why_not_reproducible or "")) == (math == "native")


def test_wrap_keeps_a_blobs_type(lz):
    assert [lz.wrap(lz.wrap(data)).type for data in (b"ab", np.uint8([1]))] == ["bytes", "uchar"]
