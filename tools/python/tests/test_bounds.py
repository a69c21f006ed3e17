import pickle
import warnings

import lazycl
import numpy as np
import pytest

GATHER = """opencl1.2:kernel void gather(global int* out, global const int* x, global const int* at) {
    out[get_global_id(0)] = x[at[get_global_id(0)]];
}"""


def gather(lz, indices, **launch):
    arguments = {"x": np.array([5, 6], np.int32), "at": np.array(indices, np.int32)}
    return lz.call(GATHER, arguments, global_size=len(indices), **launch)


def test_a_stray_load_warns_once_at_the_callers_line(lz):
    if lz.device.strict:
        with pytest.raises(lazycl.KernelFault):
            gather(lz, [1, 2]).numpy()
        return
    with pytest.warns(lazycl.StrayLoadWarning, match="'gather'.*:2, work-item 1.*buffer 'x'") as caught:
        assert gather(lz, [1, 2]).numpy().tolist() == [6, 0]
        assert gather(lz, [-1, 0]).numpy().tolist() == [0, 5]
    assert [warning.filename for warning in caught] == [__file__]
    assert lz.stats.stray_loads == 2


def test_the_warning_can_be_made_an_error(lz):
    blob = gather(lz, [2])
    with warnings.catch_warnings(), pytest.raises((lazycl.StrayLoadWarning, lazycl.KernelFault)):
        warnings.simplefilter("error")
        lz.eval(blob)


def test_bounds_choose_what_a_stray_load_does(lz):
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        assert gather(lz, [1, 2], bounds="zero").numpy().tolist() == [6, 0]
        assert gather(lz, [1, 0], bounds="off").numpy().tolist() == [6, 5]
        assert gather(lz, [0], bounds=None).numpy().tolist() == [5]
    with pytest.raises(lazycl.KernelFault, match="at byte 8 of buffer 'x'"):
        gather(lz, [1, 2], bounds="fault").numpy()
    with pytest.raises(lazycl.ArgumentError, match="bounds must be one of"):
        gather(lz, [0], bounds=True)


def test_a_pickle_keeps_the_bounds(ref_as_default):
    blob = gather(ref_as_default, [1, 2], bounds="zero")
    restored = pickle.loads(pickle.dumps(blob))
    assert lazycl.merkle_ids([restored]) == lazycl.merkle_ids([blob])
    assert restored.numpy().tolist() == [6, 0]
