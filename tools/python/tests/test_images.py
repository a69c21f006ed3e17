import pickle

import lazycl
import numpy as np
import pytest

HALVE = """opencl1.2:(read_only image2d_t in, sampler_t sampler, write_only image2d_t out,
                      global const float* gain) {
    int2 at = (int2)(get_global_id(0), get_global_id(1));
    write_imagef(out, at, read_imagef(in, sampler, convert_float2(2 * at + 1)) * (gain ? *gain : 1));
}"""


def halve(lz, picture, gain=None):
    height, width, *channels = picture.shape
    out = lazycl.image(shape=(height // 2, width // 2, *channels))
    arguments = [picture, lazycl.sampler(filter="linear"), out, gain]
    return lz.call(HALVE, arguments, global_size=out.size)


def means(pixels):
    return sum(pixels[i::2, j::2].astype(np.float64) for i in (0, 1) for j in (0, 1)).ravel() / 4


@pytest.mark.parametrize("channels", [(), (1,), (2,), (3,), (4,)])
@pytest.mark.parametrize("dtype", ["f4", ">f4", "f2", "u1", "u2", "i1", "i2"])
def test_an_array_gives_the_size_and_the_format(ref, dtype, channels):
    pixels = np.random.default_rng(1).integers(0, 100, (6, 4, *channels)).astype(dtype).swapaxes(0, 1)
    one = 1 if pixels.dtype.kind == "f" else np.iinfo(dtype).max
    assert halve(ref, lazycl.image(pixels)).numpy() == pytest.approx(means(pixels) / one, rel=1e-6)


def test_a_result_is_an_image_again_and_survives_pickles_and_job_files(lz, ref_as_default, tmp_path):
    pixels = np.random.default_rng(2).integers(0, 100, (8, 12, 4)).astype("f4")
    half = halve(lz, lazycl.image(pixels))
    quarter = halve(lz, lazycl.image(half, (4, 6, 4)), np.float32([3]))
    lazycl.save_job(tmp_path / "job.json", {"y": quarter})
    copies = [quarter, pickle.loads(pickle.dumps(quarter)), lazycl.load_job(lz, tmp_path / "job.json")["y"]]
    assert len(set(lazycl.merkle_ids(copies))) == 1
    for copy in copies:
        assert np.array_equal(copy.numpy(), 3 * means(means(pixels).reshape(4, 6, 4)))


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (lambda: lazycl.image(np.zeros((2, 2, 4))), "float64"),
        (lambda: lazycl.image(np.zeros((3, 8, 8), "f4")), "1 to 4 channels"),
        (lambda: lazycl.image(np.zeros((0, 8), "f4")), "from 1"),
        (lambda: lazycl.image(np.zeros((2, 2, 4), "f4"), order="rg"), "4 channel"),
        (lambda: lazycl.image(np.zeros((2, 2), "f4"), type="unorm8"), "kept as uint8"),
        (lambda: lazycl.image(shape=(2, 2), type="unorm9"), "unorm16"),
        (lambda: lazycl.image((2, 2, 4)), "shape="),
        (lazycl.image, "needs a shape"),
        (lambda: lazycl.sampler("wrap"), "mirrored_repeat"),
    ],
)
def test_bad_images_are_refused(make, words):
    with pytest.raises(lazycl.ArgumentError, match=words):
        make()
